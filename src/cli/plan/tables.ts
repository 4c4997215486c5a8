// A plan's tables, whatever the format. Users' text in them has passed through `printable`.
import { sidesOf } from '../../plan/labels.ts';
import type { AbortPlan, Forecast, Mark, PlannedUpdate, Range, Standing, StepPlan } from '../../plan/report.ts';
import { duration, percent, printable } from '../terminal/text.ts';
import { crashEvents } from './crashes.ts';
import { describePlacement, placementHeading } from './placement.ts';
import { approvalStops } from './policies.ts';
import { describeWhatIf, stepLabel, stepNumber } from './wording.ts';

export interface Cell {
  text: string;
  /** `off` is a real share that is far from the asked one. `share` is shown as a bar too, where there can be one. */
  off?: boolean;
  share?: number;
  /** It names ordinals or zones, and so may hold users' text. It is the last of its row, and is set to the left. */
  isPlacement?: boolean;
}

export interface Row {
  /** A `detail` belongs to the row above it. An `event` has no cells, nor has a step that is never completed. */
  kind: 'step' | 'detail' | 'event' | 'total';
  /** A step's, from 1. */
  number?: number;
  label: string;
  cells: Cell[];
}

export interface Table {
  /** Those of the cells. */
  headings: string[];
  rows: Row[];
  /** Whether the last column has the placements. */
  hasPlacements?: boolean;
}

const NOW = 'now';
export const MANUAL = '*';
export const ASSUMED = '†';

export function stepTable(plan: Forecast): Table {
  const { steps, end, outcome, live } = plan;
  const { canary, stable } = sidesOf(plan.strategy);
  const rows: Row[] = [];
  if (live && live.state !== 'resting') rows.push(...rowsOf({ label: NOW }, live.start, null));
  for (const [i, step] of steps.entries()) {
    rows.push(...eventsAfter(i, plan));
    rows.push(...rowsOf({ number: stepNumber(step.index), label: labelOf(step, plan) }, step, step.askedWeight));
  }
  rows.push(...eventsAfter(steps.length, plan));
  rows.push(...rowsOf({ label: outcome }, end, outcome === 'promoted' ? 100 : null));
  if (!end.placement) return { headings: [canary, stable, 'asked', 'real', 'time', 'abort'], rows };
  const where = placementHeading(end.placement);
  const headings = [canary, stable, 'asked', 'share', 'fewest available', 'time', 'abort', ...(where ? [where] : [])];
  return { headings, rows, hasPlacements: where !== undefined };
}

export function withBarHeading(headings: string[]): string[] {
  return headings.flatMap((heading) => (heading === 'real' ? [heading, 'traffic'] : heading));
}

export function labelOf({ step, manual, analysisAssumed }: StepPlan, plan: Forecast): string {
  return [stepLabel(step, plan), manual && MANUAL, analysisAssumed && ASSUMED].filter(Boolean).join(' ');
}

function rowsOf(
  head: Pick<Row, 'number' | 'label'>,
  standing: Standing & Partial<AbortPlan>,
  asked: number | null,
): Row[] {
  const { canary, stable, weight, seconds, placement, superseded, experiment = [] } = standing;
  const bar = (share: number): Pick<Cell, 'share'> => (placement ? {} : { share });
  const cells = [
    ...texts(canary, stable, asked === null ? '-' : percent(asked)),
    { text: percent(weight), off: isFarOff(weight, asked), ...bar(weight) },
    ...(placement ? texts(placement.minAvailable) : []),
    ...texts(duration(seconds), describeAbort(standing)),
    ...(placement && placementHeading(placement)
      ? [{ text: describePlacement(placement, head.label === NOW), isPlacement: true }]
      : []),
  ];
  const details = [...(superseded ? [{ name: 'superseded', ...superseded }] : []), ...experiment].map(
    ({ name, pods, weight: share }): Row => ({
      kind: 'detail',
      label: printable(name),
      cells: [
        ...texts(pods, '', ''),
        { text: percent(share), ...bar(share) },
        ...cells.slice(4).map(() => ({ text: '' })),
      ],
    }),
  );
  return [{ kind: head.number === undefined ? 'total' : 'step', ...head, cells }, ...details];
}

/** What comes between so many completed steps and the next row. */
function eventsAfter(count: number, plan: Forecast): Row[] {
  const { whatIf, missedDeadline, abort, stoppedIn, steps } = plan;
  const event = (at: Mark | null, label: string): Row[] =>
    at?.afterSteps === count ? [{ kind: 'event', label: `${label}, at ${duration(at.seconds)}`, cells: [] }] : [];
  const begun: Row[] =
    stoppedIn && count === steps.length
      ? [{ kind: 'step', number: stepNumber(stoppedIn.index), label: stepLabel(stoppedIn.step, plan), cells: [] }]
      : [];
  const later = [
    ...crashEvents(plan),
    ...(missedDeadline ? [{ at: missedDeadline, text: 'the progress deadline passes' }] : []),
    ...(abort && whatIf?.type !== 'abort' && !plan.crashes?.stopped
      ? [{ at: abort, text: 'the controller aborts' }]
      : []),
  ];
  return [
    ...(whatIf ? event(whatIf.at, `what if: ${describeWhatIf(whatIf)}`) : []),
    ...approvalStops(plan).flatMap((at) => event(at, 'waits for approval')),
    ...begun,
    ...later.sort((a, b) => a.at.seconds - b.at.seconds).flatMap(({ at, text }) => event(at, text)),
  ];
}

/** A column for each size, and a row for each step that changes pods or traffic at any of them. */
export function rangeTable({ sizes }: Range, plan: Forecast): Table {
  const longest = sizes.map(({ steps }) => steps).reduce((a, b) => (b.length > a.length ? b : a), []);
  const cellsAt = (i: number): Cell[] => sizes.map(({ steps }) => splitCell(steps[i]));
  const steps = longest.flatMap((step, i): Row[] => {
    const cells = cellsAt(i);
    if (JSON.stringify(cells) === JSON.stringify(cellsAt(i - 1))) return [];
    return [{ kind: 'step', number: stepNumber(step.index), label: stepLabel(step.step, plan), cells }];
  });
  const total = (label: string, of: (update: PlannedUpdate) => string | number): Row => ({
    kind: 'total',
    label,
    cells: texts(...sizes.map(of)),
  });
  const totals = [
    total('peak pods', ({ peakPods }) => peakPods),
    total('lowest availability', ({ minAvailable }) => minAvailable),
    total('slowest abort', (update) => abortTime(slowestAbort(update)?.abortSeconds ?? null)),
    total('time', ({ end }) => duration(end.seconds)),
    ...(sizes.some(({ outcome, crashes }) => outcome !== 'promoted' || crashes)
      ? [total('outcome', ({ outcome }) => outcome)]
      : []),
  ];
  return { headings: sizes.map(({ replicas }) => `at ${replicas}`), rows: [...steps, ...totals] };
}

function splitCell(step: StepPlan | undefined): Cell {
  if (!step) return { text: '-' };
  const { canary, stable, weight, askedWeight } = step;
  return { text: `${canary}/${stable} (${percent(weight)})`, off: isFarOff(weight, askedWeight) };
}

/** The first of the steps from which an abort takes longest. */
export function slowestAbort({ steps }: PlannedUpdate): StepPlan | undefined {
  return steps
    .filter(({ abortSeconds }) => abortSeconds !== null)
    .sort((a, b) => Math.round(b.abortSeconds ?? 0) - Math.round(a.abortSeconds ?? 0))[0];
}

/** Off by more than a quarter of the smaller side. */
export function isFarOff(real: number, asked: number | null): boolean {
  return asked !== null && Math.abs(real - asked) > Math.min(asked, 100 - asked) / 4;
}

function describeAbort({ abortSeconds, abortKeeps }: Partial<AbortPlan>): string {
  if (abortKeeps) return `keeps ${abortKeeps}`;
  return abortSeconds === undefined ? '' : abortTime(abortSeconds);
}

function abortTime(seconds: number | null): string {
  return seconds === null ? '-' : duration(seconds);
}

function texts(...values: (string | number)[]): Cell[] {
  return values.map((value) => ({ text: String(value) }));
}
