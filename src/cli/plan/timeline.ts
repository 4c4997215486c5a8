// The chart's time axis. On an even one, an hour's pause would squeeze the seconds in which things move into a line. So each
// step has a band, whose width grows with the logarithm of its length, and time is even only within a band.
import type { Forecast, Mark } from '../../plan/report.ts';
import { labelOf } from './tables.ts';
import { stepLabel, stepNumber } from './wording.ts';

export interface Band {
  label: string;
  /** The step's, from 1. Undefined for the band after the last step. */
  number: number | undefined;
  askedWeight: number | null;
  seconds: [from: number, to: number];
  /** In percent of the chart's width. */
  x: [from: number, to: number];
}

const NARROWEST = 2;
const MANUAL_SECONDS = 60;

export function bandsOf(plan: Forecast): Band[] {
  const { steps, end, outcome, strategy, stoppedIn } = plan;
  const promoted = outcome === 'promoted';
  const ending = promoted && strategy === 'canary' ? 'promotion' : outcome;
  const last = { label: stoppedIn ? stepLabel(stoppedIn.step, plan) : ending, index: stoppedIn?.index, manual: false };
  const spans = [
    ...steps.map((step) => ({ ...step, label: labelOf(step, plan) })),
    { ...last, askedWeight: promoted ? 100 : null, seconds: end.seconds },
  ].map(({ label, index, manual, askedWeight, seconds: to }, i) => {
    const from = steps[i - 1]?.seconds ?? 0;
    const width = NARROWEST + Math.log10(1 + (manual ? MANUAL_SECONDS : to - from));
    const number = index === undefined ? undefined : stepNumber(index);
    return { label, number, askedWeight, seconds: [from, to] as Band['seconds'], width };
  });
  const scale = 100 / spans.reduce((sum, { width }) => sum + width, 0);
  let x = 0;
  return spans.map(({ width, ...band }) => {
    const from = x;
    x += width * scale;
    return { ...band, x: [from, x] };
  });
}

/** What a step ends with is drawn a little before its end, so that it can be seen to belong to that step. */
const USED = 0.85;

export function xOf(bands: Band[], { seconds, afterSteps }: Mark): number {
  const { seconds: span, x } = bands[Math.min(afterSteps, bands.length - 1)] as Band;
  const part = span[1] > span[0] ? (seconds - span[0]) / (span[1] - span[0]) : 0;
  return x[0] + part * USED * (x[1] - x[0]);
}
