// What a plan comes to, in words, whatever the format. Users' text has passed through `printable`.
import { sidesOf } from '../../plan/labels.ts';
import type { Forecast, Range, Requests, RolloutPlan, StepPlan } from '../../plan/report.ts';
import { counted, duration, percent, printable } from '../terminal/text.ts';
import { assumptionsOnConfig } from './config.ts';
import { assumptionsOnCrashes, crashSentence, warningsOnCrashes } from './crashes.ts';
import { describeAborts } from './placement.ts';
import { approvalStops, assumptionsOnPolicies, isFrozen, warningsOnPolicies } from './policies.ts';
import { ASSUMED, isFarOff, MANUAL, slowestAbort } from './tables.ts';
import { stepNumber } from './wording.ts';

export interface Verdict {
  good: boolean;
  word: string;
  sentence: string;
  /** The controller's own words. */
  quote: string | undefined;
}

export interface Figure {
  name: string;
  value: string;
  detail: string;
}

const MOST_WARNINGS = 3;

const WORDS = {
  promoted: 'Promoted',
  aborted: 'Aborted',
  paused: 'Paused',
  stalled: 'Stalled',
  unfinished: 'Unfinished',
};

export function verdictOn(plan: Forecast): Verdict {
  const { outcome, message, steps, end, abort, live, stoppedIn, whatIf } = plan;
  const word = WORDS[outcome];
  const drained = abort ? describeDrain(abort.abortSeconds, plan) : '';
  const last = steps.at(-1);
  const after = last ? `after step ${stepNumber(last.index)}` : 'short of its promotion';
  const place = stoppedIn ? `in step ${stepNumber(stoppedIn.index)}` : after;
  if (plan.crashes && plan.replicas > 0 && outcome !== 'unfinished') {
    // Where the guard has acted, the sentence begins with the cause.
    const cause = plan.crashes.stopped ? null : (plan.crashes.cause ?? message);
    const sentence = crashSentence(plan, plan.crashes) + drained;
    return { good: false, word, sentence, quote: cause === null ? undefined : printable(cause) };
  }
  if (outcome === 'promoted' && whatIf && 'step' in whatIf) {
    // Neither of these is good news, however well the update itself goes.
    if (!whatIf.at)
      return {
        good: false,
        word: 'The what-if never happens',
        sentence: whyNever(whatIf.step, plan),
        quote: undefined,
      };
    const sentence = `No analysis stops a version that goes bad at step ${stepNumber(whatIf.step)}, so it is promoted and gets all the ${plan.workload ? 'pods' : 'traffic'}.`;
    if (whatIf.type === 'failedAnalysis') return { good: false, word: 'Not caught', sentence, quote: undefined };
  }
  if (outcome === 'promoted') {
    const manual = steps.filter((step) => step.manual).length;
    const approvals = approvalStops(plan).length;
    const each = [
      isFrozen(plan) && 'the rest of the freeze',
      manual > 0 && `${counted(manual, 'wait')} for a person (${MANUAL})`,
      approvals > 0 && `${counted(approvals, 'wait')} for approval`,
    ].filter(Boolean);
    const waits = each.length > 0 ? `, plus ${each.join(' and ')}` : '';
    const sentence = `${live?.state === 'updating' ? 'The rest' : 'The update'} takes ${duration(end.seconds)}${waits}.`;
    return { good: true, word, sentence, quote: undefined };
  }
  const sentence =
    outcome === 'paused'
      ? `The guard has paused it ${place}, until someone aborts or promotes.`
      : `It stops ${place}.${drained}`;
  return { good: false, word, sentence, quote: printable(message ?? 'no progress') };
}

function whyNever(index: number, { steps, outcome }: Forecast): string {
  const number = stepNumber(index);
  if (steps.some((step) => step.index === index)) return `By the end of step ${number} the new revision is promoted.`;
  if (outcome !== 'promoted') return `The update does not come to step ${number}.`;
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last) return 'No step is ahead of the update.';
  if (index < first.index) return `The update is past step ${number} already.`;
  return `There is no step ${number}. The last is step-${stepNumber(last.index)}.`;
}

function describeDrain(seconds: number | null, { workload, end }: Forecast): string {
  if (seconds === null && workload) {
    const left = end.canary + (end.superseded?.pods ?? 0);
    if (workload.onAbort === 'Hold') return ` The new revision keeps ${counted(left, 'pod')}.`;
    return ` The stable never gets all its pods back, and the new revision keeps ${left}.`;
  }
  if (seconds === null) return ' Traffic never returns to the stable.';
  return ` ${workload ? 'Every pod' : 'All traffic'} is back on the stable ${seconds < 0.5 ? 'at once' : `${duration(seconds)} after the abort`}.`;
}

export function figuresOf(plan: Forecast): Figure[] {
  const { replicas, peakPods, minAvailable, peakRequests, endRequests, whatIf } = plan;
  const sizes = [replicas, whatIf?.type === 'scale' && whatIf.at ? whatIf.replicas : replicas];
  const pods = (name: string, count: number, of: number): Figure => {
    return { name, value: counted(count, 'pod'), detail: of > 0 ? `${percent((100 * count) / of)} of ${of}` : '' };
  };
  const figures = [pods('Peak', peakPods, Math.max(...sizes))];
  if (describeRequests(peakRequests)) {
    const detail = `${describeRequests(endRequests) || 'none'} at rest`;
    figures.push({ name: 'Peak requests', value: describeRequests(peakRequests), detail });
  }
  figures.push(pods('Lowest availability', minAvailable, Math.min(...sizes)));
  const slowest = slowestAbort(plan);
  if (slowest && plan.workload?.onAbort !== 'Hold') {
    figures.push({ name: 'Slowest abort', value: duration(slowest.abortSeconds ?? 0), detail: whence(slowest, plan) });
  }
  return figures;
}

/** It speaks only of the steps from which an abort was played. */
function whence(slowest: StepPlan, { steps, outcome }: Forecast): string {
  const tooLate = steps.find(({ step }) => step.scaleDown);
  const limit = tooLate ? `; step ${stepNumber(tooLate.index)} is too late for one` : '';
  if (Math.round(slowest.abortSeconds ?? 0) > 0) return `from step ${stepNumber(slowest.index)}${limit}`;
  const timed = steps.filter(({ abortSeconds }) => abortSeconds !== null);
  if (outcome === 'promoted' && timed.length === steps.length) return 'from any step';
  return `up to step ${stepNumber(Math.max(...timed.map(({ index }) => index)))}${limit}`;
}

function describeRequests({ cpu, memory }: Requests): string {
  return [cpu && `${rounded(cpu)} CPU`, memory && bytes(memory)].filter(Boolean).join(' and ');
}

function bytes(amount: number): string {
  const power = Math.min(Math.max(Math.floor(Math.log2(amount) / 10), 2), 4);
  return `${rounded(amount / 1024 ** power)} ${'MGT'[power - 2]}iB`;
}

function rounded(amount: number): number {
  return amount >= 100 ? Math.round(amount) : Number(amount.toPrecision(3));
}

/** What a reader might not expect. */
export function warningsOn(plan: Forecast): string[] {
  const off = plan.steps
    .filter(({ canary, stable }) => canary + stable > 0)
    .filter(
      ({ weight, askedWeight }, i, all) => isFarOff(weight, askedWeight) && askedWeight !== all[i - 1]?.askedWeight,
    )
    .map(({ index, askedWeight, weight }) => {
      return `Step ${stepNumber(index)} asks for ${percent(askedWeight ?? 0)} of the ${plan.workload ? 'pods' : 'traffic'} and gets ${percent(weight)}.`;
    });
  return [...warningsOnPolicies(plan), ...[...new Set(off)].slice(0, MOST_WARNINGS), ...warningOnWhatIf(plan)];
}

function warningOnWhatIf(plan: Forecast): string[] {
  const { whatIf, outcome, crashes } = plan;
  if (!whatIf || whatIf.type === 'neverStarts') return [];
  if (whatIf.type === 'crashes') return crashes ? warningsOnCrashes(plan, crashes, whatIf.afterSeconds) : [];
  // For an update that is promoted, the verdict says so.
  return whatIf.at || outcome === 'promoted' ? [] : [`The what-if never happens. ${whyNever(whatIf.step, plan)}`];
}

export function assumptionsOf(plan: Forecast): string[] {
  const { podStartupSeconds, analysisAssumed, steps, notes, whatIf } = plan;
  const marked = steps.some((step) => step.analysisAssumed) ? ` (${ASSUMED})` : '';
  const until = whatIf?.type === 'failedAnalysis' ? ' until the what-if' : '';
  return [
    ...(analysisAssumed ? [`Analysis is assumed to pass${marked}${until}. Nothing was measured.`] : []),
    ...(plan.workload ? [describeAborts(plan.workload)] : []),
    `Pods are assumed to ${plan.workload ? 'stop at once, and to ' : ''}be ready ${podStartupSeconds}s after they are created.`,
    ...(whatIf?.type === 'crashes' ? assumptionsOnCrashes(plan, whatIf.afterSeconds) : []),
    ...assumptionsOnConfig(plan),
    ...assumptionsOnPolicies(plan),
    ...notes.map(printable),
  ];
}

export function rangeCaption({ min, max, autoscaler }: Range, plan: Forecast): string {
  const { canary, stable } = sidesOf(plan.strategy);
  const source = autoscaler ? ` of ${autoscaler.kind} ${printable(JSON.stringify(autoscaler.name))}` : '';
  return `Across the ${min} to ${max} replicas${source}, as ${canary}/${stable} pods (and real share):`;
}

export function tally(plans: RolloutPlan[]): string {
  const counts = new Map<string, number>();
  for (const { outcome } of plans) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  return `${counted(plans.length, 'Rollout')}: ${[...counts].map(([outcome, n]) => `${n} ${outcome}`).join(', ')}`;
}
