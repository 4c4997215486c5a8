import { sidesOf } from '../../plan/labels.ts';
import type { Forecast, Frame, Identity, StepPlan } from '../../plan/report.ts';
import { isManual } from '../../plan/steps.ts';
import { bar, CANARY, columns, type Paint, STABLE } from '../terminal/style.ts';
import { duration, percent, printable } from '../terminal/text.ts';
import { headingLines, stepLabel, stepNumber, title } from './wording.ts';

export interface Size {
  width: number;
  height: number;
}

const WIDEST_BAR = 40;
const BESIDE_BAR = 34;

/** A moment of an update as a screen of at most `height` lines. */
export function renderScreen(plan: Identity & Forecast, frame: Frame, { width, height }: Size, paint: Paint): string[] {
  const barWidth = Math.max(Math.min(width - BESIDE_BAR, WIDEST_BAR), 10);
  const top = [title(plan, paint), ...headingLines(plan), ''];
  const pods = (side: 'canary' | 'stable'): string[] => [
    sidesOf(plan.strategy)[side],
    paint(side === 'canary' ? CANARY : STABLE, dots(frame.available[side], frame[side], plan.replicas, barWidth)),
    `${frame.available[side]} of ${frame[side]} available`,
  ];
  const target = plan.strategy === 'blueGreen' ? 'new pods' : 'the canary';
  const share = `${percent(frame.weight)} ${plan.workload ? 'of the available pods' : `to ${target}`}`;
  const traffic = [shareLabel(plan), bar(frame.weight, barWidth, paint), share];
  const bottom = [
    '',
    ...columns([pods('stable'), pods('canary'), traffic], 'lll'),
    '',
    `  ${duration(frame.seconds).padEnd(7)}  ${paint('bold', frame.phase)}`,
    `  ${paint('dim', printable(explain(plan, frame)))}`,
  ];
  const steps = renderSteps(plan, frame, Math.max(height - top.length - bottom.length, 1), paint);
  return [...top, ...steps, ...bottom].slice(-height);
}

function explain(plan: Forecast, { phase, message, stepIndex, crashes }: Frame): string {
  const { steps, stoppedIn, outcome } = plan;
  // Without the what-if, a plan ends in the guard's pause only if it began there.
  if (crashes === 'paused' || (outcome === 'paused' && !plan.crashes))
    return 'the guard has paused it, until someone aborts or promotes';
  if (phase !== 'Paused') return message;
  if (crashes === 'held') return 'crashes hold the update';
  const step = steps[stepIndex]?.step ?? stoppedIn?.step ?? {};
  return isManual(step) ? 'waiting for a person to promote it' : 'waiting for the pause to end';
}

/** The same as one line, for a pipe. */
export function renderLine(plan: Forecast, frame: Frame): string {
  const pods = (side: 'canary' | 'stable'): string =>
    `${sidesOf(plan.strategy)[side]} ${`${frame.available[side]}/${frame[side]}`.padStart(2 * String(plan.replicas).length + 1)}`;
  const traffic = `${shareLabel(plan)} ${percent(frame.weight).padStart(6)}`;
  const step = `${stepLabels(plan)[positionOf(plan, frame)] ?? ''}${frame.crashes === 'held' ? ', held by crashes' : ''}`;
  return [duration(frame.seconds).padStart(7), pods('stable'), pods('canary'), traffic, step].join('  ');
}

function shareLabel({ workload }: Forecast): string {
  return workload ? 'share' : 'traffic';
}

function stepLabels(plan: Forecast): string[] {
  // A canary has yet to be promoted after its last step.
  const last = plan.outcome === 'promoted' && plan.strategy === 'canary' ? 'promotion' : plan.outcome;
  const numbered = ({ index, step }: Pick<StepPlan, 'index' | 'step'>): string =>
    `${stepNumber(index)}. ${stepLabel(step, plan)}`;
  const begun =
    plan.crashes && plan.outcome !== 'promoted' ? [plan.stoppedIn ? numbered(plan.stoppedIn) : 'promotion'] : [];
  return [...plan.steps.map(numbered), ...begun, last];
}

/** The index among the labels. Crashes take a while to stop an update, which is in its step until they do. */
function positionOf({ steps }: Forecast, { stepIndex, crashes }: Frame): number {
  return crashes === 'aborted' || crashes === 'paused' ? steps.length + 1 : stepIndex;
}

/** As many steps as fit, around the current one. */
function renderSteps(plan: Forecast, frame: Frame, height: number, paint: Paint): string[] {
  const stepIndex = positionOf(plan, frame);
  const lines = stepLabels(plan).map((label, i) => {
    if (i < stepIndex) return `  ${i < frame.stepIndex ? paint('green', '✓') : paint('red', '✗')} ${label}`;
    return i === stepIndex ? paint('bold', `  ▸ ${label}`) : paint('dim', `    ${label}`);
  });
  const first = Math.max(0, Math.min(stepIndex - Math.floor(height / 2), lines.length - height));
  return lines.slice(first, first + height);
}

/** A full dot for each available pod and an empty one for each that is starting; with many, a dot stands for several. */
function dots(available: number, size: number, replicas: number, width: number): string {
  const podsPerDot = Math.ceil(Math.max(replicas, size, 1) / Math.floor(width / 2));
  const full = Math.ceil(available / podsPerDot);
  return '● '.repeat(full) + '○ '.repeat(Math.ceil(size / podsPerDot) - full);
}
