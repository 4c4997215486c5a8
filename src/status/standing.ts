// Where a Rollout stands, in one sentence. The dashboard's list and page, `why`, `get`, `status` and notifications all show this
// one, so it is made from the Rollout and its workload alone.

import { isOutcome } from '../api/analysis.ts';
import { durationMs } from '../api/duration.ts';
import { inPlaceRefOf } from '../api/in-place/rollout.ts';
import type { Rollout, RolloutCondition } from '../api/rollout.ts';
import { parseTime, timestamp } from '../api/time.ts';
import { counted, duration, sentenceOf } from '../api/words.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { isSettling } from '../core/model/config.ts';
import { CANDIDATE_CRASHING, CRASHING, GUARD_PAUSE, guardSettingsOf, STABLE_CRASHING } from '../core/model/guard.ts';
import { POLICIES_MISSING } from '../core/model/in-place.ts';
import { recordedStep, stepsOf } from '../core/model/strategy.ts';
import { LIST_FAILED } from '../core/model/unread.ts';
import { abortedByHand } from '../core/report/cause.ts';
import { isAbortedAhead, type Originals, settleMsOf } from './config.ts';
import { deploymentHold, isLeftToKubernetes } from './in-place.ts';
import { awaitsControllerRevision, type SeenWorkload } from './pod-owner.ts';
import { bindingsInForce, policyHoldsOf, policyRecordIn } from './policy.ts';
import { causeOf, isAborted, isInconclusive, isUpdating, revisionNumberOf, stepOf, unanswered } from './update.ts';

export type State =
  | 'healthy'
  | 'unseen'
  | 'settling'
  | 'invalid'
  | 'policies-missing'
  | 'stable-lost'
  | 'aborted'
  | 'held'
  | 'frozen'
  | 'approval-required'
  | 'policy-unusable'
  | 'crashing'
  | 'stable-crashing'
  | 'inconclusive'
  | 'paused'
  | 'timed-out'
  | 'analysis'
  | 'experiment'
  | 'progressing';

export interface Standing {
  state: State;
  /** What it waits for, or why it has failed. A failure's cause comes first. */
  sentence: string;
  /** The controller's own words, where they add to that. */
  detail?: string | undefined;
  /** Nothing more will happen until somebody acts, or requests may be failing. */
  needsPerson: boolean;
  /** Set if requests may be failing, whatever the state. */
  urgent?: true | undefined;
  since?: string | undefined;
  /** When the wait ends by itself. */
  until?: string | undefined;
}

interface Facts {
  rollout: Rollout;
  workload: SeenWorkload | undefined;
  originals: Originals | undefined;
  status: NonNullable<Rollout['status']>;
  revision: number | undefined;
  /** ` at step 2 of 5`, or empty. */
  atStep: string;
  condition(type: string): RolloutCondition | undefined;
}

type Finder = (facts: Facts) => Standing | undefined;

/** The first that applies is the answer. */
const FINDERS: Finder[] = [
  settling,
  unseen,
  withoutPolicies,
  stableLost,
  aborted,
  invalid,
  unlisted,
  pausedDeployment,
  crashing,
  pausedRollout,
  inconclusive,
  heldByPolicy,
  atPause,
  timedOut,
  stableCrashing,
  healthy,
  experimenting,
  analysing,
];

export function standingOf(rollout: Rollout, workload?: SeenWorkload, originals?: Originals): Standing {
  const { status = {} } = rollout;
  const { index = 0, count = 0 } = stepOf(rollout) ?? {};
  const facts: Facts = {
    rollout,
    workload,
    originals,
    status,
    revision: revisionNumberOf(rollout),
    atStep: isUpdating(rollout) && index < count ? ` at step ${index + 1} of ${count}` : '',
    condition: (type) => conditionOf(status.conditions, type),
  };
  return withFailingRequests(facts, firstOf(FINDERS, facts));
}

function firstOf(finders: Finder[], facts: Facts): Standing {
  return finders.reduce<Standing | undefined>((first, find) => first ?? find(facts), undefined) ?? progressing(facts);
}

/** Requests may be failing, which needs a person whatever the update is waiting for. */
function withFailingRequests({ condition }: Facts, standing: Standing): Standing {
  const troubles = [
    condition('ServiceSelectsNoPods')?.message,
    standing.state !== 'stable-crashing' && condition(STABLE_CRASHING)?.message,
  ].flatMap((message) => message || []);
  if (troubles.length === 0) return standing;
  const untold = troubles.filter((message) => !standing.detail?.includes(message));
  return {
    ...standing,
    needsPerson: true,
    urgent: true,
    detail: [standing.detail, ...untold].filter(Boolean).join('; '),
  };
}

function settling({ rollout, status, revision }: Facts): Standing | undefined {
  if (!isSettling(rollout)) return undefined;
  const quiet = duration(settleMsOf(rollout) / 1000);
  const sentences = [
    `The template or its configuration has changed, and becomes a revision once both have been unchanged for ${quiet}.`,
    isAbortedAhead(rollout) && 'That revision has been aborted already, so it will get no pods.',
    isUpdating(rollout) &&
      `The update to revision ${revision} ${isAborted(rollout) ? 'stays aborted' : 'goes no further'}.`,
  ];
  const sentence = sentences.filter(Boolean).join(' ');
  return { state: 'settling', sentence, detail: status.message, needsPerson: false };
}

function unseen(facts: Facts): Standing | undefined {
  const { rollout, workload, originals, status } = facts;
  const change = unanswered(rollout, workload, originals);
  if (!change) return undefined;
  return {
    state: 'unseen',
    sentence: awaitsControllerRevision(rollout)
      ? 'Kubernetes has yet to make a ControllerRevision of the new template.'
      : `No controller has seen ${change} yet.`,
    // What needed a person has not been put right until a controller has answered, and none may be running.
    needsPerson: firstOf(FINDERS.slice(FINDERS.indexOf(unseen) + 1), facts).needsPerson,
    since: status.observedGeneration ? undefined : rollout.metadata.creationTimestamp,
  };
}

function withoutPolicies({ rollout, condition }: Facts): Standing | undefined {
  const since = condition(POLICIES_MISSING)?.lastTransitionTime;
  const isHeld = !isLeftToKubernetes(rollout);
  if (!condition(POLICIES_MISSING) || (isHeld && isAborted(rollout))) return undefined;
  const ref = inPlaceRefOf(rollout);
  const workload = `${ref?.kind.kind} ${ref?.name}`;
  const effect = isHeld
    ? `${workload} is held: no update starts or goes further, and an abort still works`
    : `Kubernetes updates ${workload} by itself, with no steps and no abort`;
  const sentence = `Serin's admission policies are not in force in this namespace, so ${effect}.`;
  return { state: 'policies-missing', sentence, needsPerson: true, since };
}

function stableLost({ rollout, status, revision, condition }: Facts): Standing | undefined {
  const lost = condition('StableLost');
  if (!lost) return undefined;
  const fate = isAborted(rollout) ? 'aborted with nothing to return to' : 'held';
  return {
    state: 'stable-lost',
    sentence: `The stable revision is gone, so revision ${revision} is ${fate}.`,
    detail: status.message?.replace(/^StableLost: /, ''),
    needsPerson: true,
    since: lost.lastTransitionTime,
  };
}

function aborted({ rollout, status, revision = 0 }: Facts): Standing | undefined {
  if (!isAborted(rollout)) return undefined;
  const cause = causeOf(rollout);
  // The message repeats the cause. Under Argo Rollouts, which records none, it is the only place that has it.
  const rest = status.message
    ?.replace(cause ?? '', '')
    .replace(/^RolloutAborted: Rollout aborted update to revision \d+[:; ]*/, '');
  const last = status.serin?.commands?.findLast(({ command }) => command === 'abort');
  const user = last?.revision === revision && last.user !== undefined ? JSON.stringify(last.user) : 'hand';
  const byHand = abortedByHand(revision);
  const reason = cause ?? rest;
  return {
    state: 'aborted',
    sentence: sentenceOf(
      cause?.startsWith(`${byHand} `)
        ? `aborted by ${user}${cause.slice(byHand.length)}`
        : `aborted${reason ? `: ${reason}` : ''}`,
    ),
    detail: (cause && rest) || undefined,
    needsPerson: true,
    since: status.abortedAt,
  };
}

function invalid({ condition }: Facts): Standing | undefined {
  const fault = condition('InvalidSpec');
  if (!fault) return undefined;
  const sentence = sentenceOf(`it cannot run as written: ${fault.message}`);
  return { state: 'invalid', sentence, needsPerson: true, since: fault.lastTransitionTime };
}

function unlisted({ status, condition }: Facts): Standing | undefined {
  const fault = condition(LIST_FAILED);
  if (!fault || status.abort) return undefined;
  return {
    state: 'held',
    sentence: 'The controller cannot list a kind that it needs, so it passes no step and starts no revision.',
    detail: fault.message,
    needsPerson: true,
    since: fault.lastTransitionTime,
  };
}

function pausedDeployment(facts: Facts): Standing | undefined {
  const { rollout, workload, status, atStep } = facts;
  const { paused } = rollout.spec;
  // Someone who may not read the Deployment can tell by the status.
  const isPaused = workload ? deploymentHold(workload) : !paused && status.message?.startsWith('manually paused');
  const name = inPlaceRefOf(rollout)?.name;
  if (!isPaused || !name) return undefined;
  const effect = isUpdating(rollout) ? `the update is held${atStep}` : 'no new template starts';
  const sentence = `Someone paused Deployment ${name}${paused ? ' and its Rollout' : ''}, so ${effect}.`;
  return { state: 'held', sentence, needsPerson: true, since: heldSince(facts) };
}

function pausedRollout(facts: Facts): Standing | undefined {
  if (!facts.rollout.spec.paused) return undefined;
  const sentence = `Someone paused it${facts.atStep}: spec.paused is set.`;
  return { state: 'held', sentence, needsPerson: true, since: heldSince(facts) };
}

/** A hold may begin in the middle of a pause step. The Paused condition does not change then, but the Progressing one does. */
function heldSince({ condition }: Facts): string | undefined {
  const { reason, lastUpdateTime } = condition('Progressing') ?? {};
  return reason === 'RolloutPaused' ? lastUpdateTime : condition('Paused')?.lastTransitionTime;
}

function crashing({ rollout, status, atStep, condition }: Facts): Standing | undefined {
  const crashes = condition(CRASHING);
  const pause = status.pauseConditions?.find(({ reason }) => reason === GUARD_PAUSE);
  if (!pause && crashes?.reason !== CANDIDATE_CRASHING) return undefined;
  const cause = crashes?.message ?? causeOf(rollout) ?? 'its pods have crashed';
  const up = duration((guardSettingsOf(rollout)?.upMs ?? 0) / 1000);
  const fate = pause
    ? `The crash guard has paused the update${atStep}, so a person must decide.`
    : `The update is held${atStep} until the pods that crashed have been ready for ${up}.`;
  const isOverdue = status.phase === 'Degraded';
  return {
    state: 'crashing',
    sentence: `${sentenceOf(cause)} ${fate}`,
    detail: isOverdue ? 'It has passed its progress deadline' : undefined,
    needsPerson: pause !== undefined || isOverdue || rollout.spec.paused === true,
    since: pause?.startTime ?? crashes?.lastTransitionTime,
  };
}

function inconclusive({ status, atStep }: Facts): Standing | undefined {
  const pause = status.pauseConditions?.find(isInconclusive);
  if (!pause) return undefined;
  const runs = [...gatingRuns(status), status.canary?.currentBackgroundAnalysisRunStatus];
  const reason = runs.find((run) => run?.status === 'Inconclusive')?.message;
  const what = pause.reason === 'InconclusiveExperiment' ? 'An experiment' : 'An analysis';
  const sentence = sentenceOf(
    `${what} was inconclusive${atStep}, so a person must decide${reason ? `: ${reason}` : ''}`,
  );
  return { state: 'inconclusive', sentence, needsPerson: true, since: pause.startTime };
}

function heldByPolicy(facts: Facts): Standing | undefined {
  const { rollout, status, revision, atStep } = facts;
  const holds = policyHoldsOf(rollout);
  if (holds.length === 0) return undefined;
  const record = policyRecordIn(rollout);
  const bindings = bindingsInForce(record);
  const isUnusable = record.unreadable !== undefined || bindings.some(({ problem }) => problem);
  const ends = bindings.flatMap(({ freeze }) => (freeze ? [freeze.until] : []));
  const areAllTimed = !isUnusable && ends.length === holds.length && !ends.includes(undefined);
  const endsByItself = areAllTimed && !status.pauseConditions?.length;
  const what = record.firstDeploy ? 'Its first revision gets no pods' : `Revision ${revision} waits${atStep}`;
  return {
    state: isUnusable ? 'policy-unusable' : ends.length > 0 ? 'frozen' : 'approval-required',
    sentence: `${what}, since ${holds[0]}.`,
    // While a freeze with an end is all that holds it, nobody can pass the pause beneath either.
    needsPerson: !areAllTimed,
    since: heldSince(facts),
    until: endsByItself ? ends.toSorted().at(-1) : undefined,
  };
}

function atPause({ rollout, status, revision, atStep }: Facts): Standing | undefined {
  const since = status.pauseConditions?.[0]?.startTime;
  if (since === undefined) return undefined;
  const [steps, { blueGreen }] = [stepsOf(rollout), rollout.spec.strategy ?? {}];
  const length = (blueGreen ? steps.find(({ pause }) => pause) : steps[recordedStep(rollout)])?.pause?.duration;
  const [start, ms] = [parseTime(since), length === undefined ? undefined : durationMs(length)];
  const where = `Revision ${revision} is paused${blueGreen ? ' in preview' : atStep}`;
  if (start === undefined || ms === undefined)
    return { state: 'paused', sentence: `${where} until someone promotes it.`, needsPerson: true, since };
  const sentence = `${where} for ${duration(ms / 1000)}, and will go on by itself.`;
  return { state: 'paused', sentence, needsPerson: false, since, until: timestamp(start + ms) };
}

function timedOut({ rollout, status, revision, atStep, condition }: Facts): Standing | undefined {
  const progress = condition('Progressing');
  if (progress?.reason !== 'ProgressDeadlineExceeded') return undefined;
  const cause = causeOf(rollout);
  return {
    state: 'timed-out',
    sentence: `${cause ? `${sentenceOf(cause)} ` : ''}Revision ${revision} has passed its progress deadline${atStep}.`,
    detail: status.message?.replace(/^ProgressDeadlineExceeded: .*? has timed out progressing[.;]? ?/, '') || undefined,
    needsPerson: true,
    since: status.serin?.progress?.at ?? progress.lastTransitionTime,
  };
}

function stableCrashing({ rollout, condition }: Facts): Standing | undefined {
  const crashes = condition(STABLE_CRASHING);
  if (!crashes || isUpdating(rollout)) return undefined;
  const sentence = `${sentenceOf(crashes.message)} It has been promoted, so there is nothing to abort.`;
  return { state: 'stable-crashing', sentence, needsPerson: true, urgent: true, since: crashes.lastTransitionTime };
}

function healthy({ status, revision, condition }: Facts): Standing | undefined {
  if (status.phase !== 'Healthy') return undefined;
  const pods = counted(status.availableReplicas ?? 0, 'pod');
  const sentence = `It waits for nothing: revision ${revision} is stable, with ${pods} available.`;
  return { state: 'healthy', sentence, needsPerson: false, since: condition('Healthy')?.lastTransitionTime };
}

function experimenting(facts: Facts): Standing | undefined {
  const { status, revision, atStep } = facts;
  const name = status.canary?.currentExperiment;
  if (!name || isOutcome(status.serin?.experimentPhase)) return undefined;
  const { duration: length, analyses = [] } = stepsOf(facts.rollout)[recordedStep(facts.rollout)]?.experiment ?? {};
  const isEndless = !length && !analyses.some(({ requiredForCompletion }) => requiredForCompletion);
  const sentence = isEndless
    ? `Revision ${revision} runs experiment ${name}${atStep} until someone promotes it.`
    : `Revision ${revision} is waiting for experiment ${name}${atStep}.`;
  return { state: 'experiment', sentence, needsPerson: isEndless, since: lastProgressOf(facts.rollout) };
}

function analysing(facts: Facts): Standing | undefined {
  const { status, revision, atStep } = facts;
  const run = gatingRuns(status).find((each) => each && !isOutcome(each.status));
  if (!run) return undefined;
  const sentence = `Revision ${revision} is waiting for analysis ${run.name}${atStep}.`;
  return { state: 'analysis', sentence, needsPerson: false, since: lastProgressOf(facts.rollout) };
}

function gatingRuns({
  canary,
  blueGreen,
}: Facts['status']): NonNullable<typeof canary>['currentStepAnalysisRunStatus'][] {
  return [
    canary?.currentStepAnalysisRunStatus,
    blueGreen?.prePromotionAnalysisRunStatus,
    blueGreen?.postPromotionAnalysisRunStatus,
  ];
}

function progressing({ rollout, status, revision, atStep, condition }: Facts): Standing {
  const doing = isUpdating(rollout) ? `is rolling out${atStep}` : 'is not yet at rest';
  return {
    state: 'progressing',
    sentence: `${revision ? `Revision ${revision}` : 'It'} ${doing}.`,
    detail: status.message || undefined,
    needsPerson: false,
    since: lastProgressOf(rollout) ?? condition('Healthy')?.lastTransitionTime,
  };
}

/** The progress deadline counts from this. Undefined if none is running. */
export function lastProgressOf({ status }: Rollout): string | undefined {
  const { reason, lastUpdateTime } = conditionOf(status?.conditions, 'Progressing') ?? {};
  const at = parseTime(
    status?.serin?.progress?.at ?? (reason === 'NewReplicaSetAvailable' ? undefined : lastUpdateTime),
  );
  return at ? timestamp(at) : undefined;
}
