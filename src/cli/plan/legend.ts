// What the columns of a plan's table mean, for a reader who was sent the page and has never run `serin plan`.
import { sidesOf } from '../../plan/labels.ts';
import type { Forecast } from '../../plan/report.ts';
import { MANUAL } from './tables.ts';

export type Definition = [columns: string, meaning: string];

const WAIT: Definition = [MANUAL, 'The step waits until a person promotes.'];

export function legendOf(plan: Forecast): Definition[] {
  const { canary, stable } = sidesOf(plan.strategy);
  return [
    [`${canary}, ${stable}`, 'The pods of the new and of the old revision at the end of the step.'],
    ...(plan.workload ? ofReplacement(plan) : ofTraffic(plan)),
    ['time', 'From the start of the update to the end of the step.'],
    ['abort', `How long an abort at the end of the step takes to ${describeAbort(plan)}`],
    ...(plan.steps.some(({ manual }) => manual) ? [WAIT] : []),
  ];
}

function ofTraffic({ strategy, routers }: Forecast): Definition[] {
  const [requests, source] =
    strategy === 'blueGreen'
      ? ["the active Service's requests", '']
      : [
          'requests',
          routers.length > 0 ? ' through the router' : ', which without a router is their share of the pods',
        ];
  return [
    ['asked', `The share of ${requests} that the steps so far ask to send to the new pods.`],
    ['real', `The share that reaches them${source}.`],
  ];
}

function ofReplacement({ end: { placement } }: Forecast): Definition[] {
  const legend: Definition[] = [
    [
      'asked',
      'The share of the pods that the steps so far ask to update. A dash is for a step that names nodes or a count.',
    ],
    ['share', 'The share of the available pods that are really updated.'],
    ['fewest available', 'The fewest available pods at any moment of the step.'],
  ];
  if (placement?.ordinals) legend.push(['canary ordinals', 'The pods that run the new revision.']);
  if (placement?.zones)
    legend.push([
      'canary by zone',
      'The zones in which the step replaces pods, each with its updated pods and its nodes.',
    ]);
  return legend;
}

function describeAbort({ strategy, workload }: Forecast): string {
  if (workload?.onAbort === 'Hold') return 'stop the update. "keeps 3" means that three pods stay updated.';
  if (workload) return 'have every pod available on the old revision.';
  return `get all traffic back to the old pods.${strategy === 'blueGreen' ? ' A dash means that it is too late.' : ''}`;
}
