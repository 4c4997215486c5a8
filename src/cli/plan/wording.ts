import { describePlace } from '../../manifests/source.ts';
import { describeStep } from '../../plan/labels.ts';
import {
  type Forecast,
  type Identity,
  IN_CLUSTER,
  type Live,
  type PlacedProblem,
  type Step,
  type WhatIf,
} from '../../plan/report.ts';
import type { Paint } from '../terminal/style.ts';
import { counted, duration, printable } from '../terminal/text.ts';
import { describeWorkload } from './placement.ts';

/** `shop/web  rollout.yaml:2` */
export function title(plan: Identity, paint: Paint): string {
  return `${paint('bold', fullName(plan))}  ${paint('dim', origin(plan))}`;
}

export function fullName({ name, namespace }: Identity): string {
  return printable(namespace ? `${namespace}/${name}` : name || '(no name)');
}

export function origin({ source: { file, line } }: Identity): string {
  return file === IN_CLUSTER ? 'in the cluster' : printable(`${file}:${line}`);
}

export function describeProblem(problem: PlacedProblem): string {
  return printable(problem.file === IN_CLUSTER ? problem.message : `${describePlace(problem)}: ${problem.message}`);
}

const LIVE: Record<Live['state'], string> = {
  updating: 'The rest of the update under way',
  aborted: 'A retry of the aborted update',
  resting: 'The next update',
};

export function subtitle(plan: Forecast): string {
  const words = plan.workload ? describeWorkload(plan.workload, plan) : describeRouting(plan);
  return plan.live ? `${LIVE[plan.live.state]}: ${words}` : words;
}

function describeRouting({ strategy, replicas, deployment, routers, routersAssumed }: Forecast): string {
  const names = routers.map((name) =>
    routersAssumed.includes(name) ? `the plugin ${printable(JSON.stringify(name))} (planned as any router)` : name,
  );
  const traffic = routers.length > 0 ? `routed by ${names.join(' and ')}` : 'no router, so traffic follows the pods';
  const owner = deployment === undefined ? '' : ` of Deployment ${printable(JSON.stringify(deployment))}`;
  return `${counted(replicas, 'replica')}${owner}, ${strategy === 'blueGreen' ? 'blue-green' : traffic}`;
}

export function describeWhatIf(whatIf: WhatIf): string {
  if (whatIf.type === 'scale') return `scaled to ${counted(whatIf.replicas, 'replica')}`;
  if (whatIf.type === 'crashes') return `new pods crash ${duration(whatIf.afterSeconds)} after they are ready`;
  return {
    abort: 'aborted',
    secondUpdate: 'a second update',
    failedAnalysis: 'measurements fail',
    neverStarts: 'new pods never start',
  }[whatIf.type];
}

/** People count steps from 1. An index, as in JSON, counts from 0. */
export function stepNumber(index: number): number {
  return index + 1;
}

/** The line of the heading that says what was asked. It gives the step's text too, so that a wrong number shows. */
export function whatIfHeading(plan: Forecast): string | undefined {
  const { whatIf, steps, stoppedIn } = plan;
  if (!whatIf) return undefined;
  if (!('step' in whatIf)) return `What if ${describeWhatIf(whatIf)}?`;
  const known = [...steps, stoppedIn].find((each) => each?.index === whatIf.step);
  const text = known ? `, ${printable(JSON.stringify(describeStep(known.step, plan.strategy)))}` : '';
  const step = `step ${stepNumber(whatIf.step)}${text}`;
  if (whatIf.type === 'scale') return `What if it is ${describeWhatIf(whatIf)} at the start of ${step}?`;
  return {
    abort: `What if someone aborts at the end of ${step}?`,
    secondUpdate: `What if a second update comes at the end of ${step}?`,
    failedAnalysis: `What if every measurement fails from the start of ${step}?`,
  }[whatIf.type];
}

/** The lines below the title. */
export function headingLines(plan: Forecast): string[] {
  return [subtitle(plan), whatIfHeading(plan) ?? []].flat();
}

export function stepLabel(step: Step, { strategy }: Forecast): string {
  return printable(describeStep(step, strategy));
}
