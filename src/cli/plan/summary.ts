// Plans as text. Everything that came from a user's file passes through `printable`.
import { describePlace } from '../../plan/input/source.ts';
import type { Forecast, Refusal, RolloutPlan, Standing, StepPlan } from '../../plan/report.ts';
import { counted, duration, percent, printable } from '../text.ts';
import { bar, CANARY, columns, type Paint, STABLE } from './style.ts';
import { describeStep, sidesOf, subtitle, title } from './wording.ts';

const BAR_WIDTH = 10;

export function renderPlans(plans: RolloutPlan[], paint: Paint): string[] {
  const blocks = plans.map((plan) => [
    title(plan, paint),
    ...(plan.outcome === 'invalid' ? renderRefusal(plan, paint) : renderForecast(plan, paint)),
  ]);
  if (plans.length > 1) blocks.push([paint('bold', tally(plans))]);
  return blocks.flatMap((block, i) => (i === 0 ? block : ['', ...block]));
}

function tally(plans: RolloutPlan[]): string {
  const counts = new Map<string, number>();
  for (const { outcome } of plans) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  return `${counted(plans.length, 'Rollout')}: ${[...counts].map(([outcome, n]) => `${n} ${outcome}`).join(', ')}`;
}

function renderRefusal({ problems }: Refusal, paint: Paint): string[] {
  return [
    `${paint('red', '✗ Invalid.')} The controller would not run it:`,
    ...problems.map((problem) => `  ${printable(`${describePlace(problem)}: ${problem.message}`)}`),
  ];
}

function renderForecast(plan: Forecast, paint: Paint): string[] {
  const { replicas, peakPods, minAvailable, podStartupSeconds, notes } = plan;
  const ofReplicas = (pods: number): string => (replicas > 0 ? ` (${percent((100 * pods) / replicas)})` : '');
  const assumptions = [`Pods are assumed to be ready ${podStartupSeconds}s after they are created.`, ...notes];
  return [
    subtitle(plan),
    '',
    ...renderTable(plan, paint),
    '',
    renderOutcome(plan, paint),
    `  Peak: ${counted(peakPods, 'pod')}${ofReplicas(peakPods)}. ` +
      `Lowest availability: ${counted(minAvailable, 'pod')}${ofReplicas(minAvailable)}.`,
    ...assumptions.map((note) => paint('dim', `  ${printable(note)}`)),
  ];
}

function renderOutcome({ outcome, message, steps, end }: Forecast, paint: Paint): string {
  if (outcome !== 'promoted') {
    const word = { aborted: 'Aborted', stalled: 'Stalled', unfinished: 'Unfinished' }[outcome];
    return `${paint('red', `✗ ${word}`)} after ${counted(steps.length, 'step')}: ${printable(message ?? 'no progress')}`;
  }
  const manual = steps.filter((step) => step.manual).length;
  const waits = manual > 0 ? `, plus ${counted(manual, 'wait')} for a person (*)` : '';
  return `${paint('green', '✓ Promoted.')} The update takes ${duration(end.seconds)}${waits}.`;
}

function renderTable(forecast: Forecast, paint: Paint): string[] {
  const { steps, end, outcome } = forecast;
  const sides = sidesOf(forecast);
  const dim = (text: string): string => paint('dim', text);
  const cells = ({ canary, stable, weight, seconds }: Standing, asked: number | null): string[] => [
    String(canary),
    String(stable),
    asked === null ? '-' : percent(asked),
    asked !== null && isFarOff(weight, asked) ? paint('yellow', percent(weight)) : percent(weight),
    bar(weight, BAR_WIDTH, paint),
    duration(seconds),
  ];
  const stepRow = (plan: StepPlan): string[] => [
    dim(String(plan.index)),
    describeStep(plan.step, forecast) + (plan.manual ? ' *' : ''),
    ...cells(plan, plan.askedWeight),
  ];
  const pods = [paint(CANARY, sides.canary), paint(STABLE, sides.stable)];
  const heading = [dim('#'), dim('step'), ...pods, ...['asked', 'real', 'traffic', 'time'].map(dim)];
  const last = ['', outcome, ...cells(end, outcome === 'promoted' ? 100 : null)];
  return columns([heading, ...steps.map(stepRow), last], 'rlrrrrlr');
}

/** Off by more than a quarter of the smaller side. */
function isFarOff(real: number, asked: number): boolean {
  return Math.abs(real - asked) > Math.min(asked, 100 - asked) / 4;
}
