// In plain words: what a Rollout waits for, since when, what lies under that, and what a person can do.

import { isOutcome } from '../api/analysis.ts';
import { parseTime, timestamp } from '../api/time.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { BOTH_CRASHING, CRASHING, STABLE_CRASHING } from '../core/model/guard.ts';
import { deploymentOf } from '../core/model/in-place.ts';
import { deadlineMsOf } from '../core/model/strategy.ts';
import { LIST_FAILED } from '../core/model/unread.ts';
import { withDeployment } from '../workloads/deployment/settings.ts';
import { withPodOwner } from '../workloads/pod-owner/settings.ts';
import { metricCauses, podCauses } from './causes.ts';
import { ABORT, type Advice, type Case, type Explanation, type Finding, sentenceOf } from './finding.ts';
import { type RolloutObjects, workloadIn } from './state/objects.ts';
import { awaitsControllerRevision, podOwnerOf } from './state/pod-owner.ts';
import { isInconclusive, unanswered } from './state/standing.ts';
import { type RolloutView, rolloutView } from './view/rollout.ts';
import { configDifference, configRemarks, settling } from './why-config.ts';
import { crashing, stableCrashing } from './why-crashing.ts';
import { faultyWorkload, pausedDeployment, withoutPolicies } from './why-in-place.ts';
import { abortedInPlace, withReplacementRemarks } from './why-pod-owner.ts';
import { heldByPolicy, withPolicyRemarks } from './why-policy.ts';

const PROMOTE_FULL: Advice = { text: 'Skip all remaining steps', action: 'promoteFull' };

/** The first that applies is the answer. */
const FINDERS = [
  settling,
  unseen,
  withoutPolicies,
  stableLost,
  aborted,
  faultyWorkload,
  invalid,
  unread,
  pausedDeployment,
  crashing,
  held,
  inconclusive,
  heldByPolicy,
  paused,
  timedOut,
  atRestAndCrashing,
  healthy,
  experimenting,
  analysing,
];

export function why(objects: RolloutObjects, view: RolloutView = rolloutView(objects)): Explanation {
  const rollout = objects.subject;
  const { analysisRuns = [], experiments = [] } = view.revisions.find(({ current }) => current) ?? {};
  const { index = 0, count = 0 } = view.step ?? {};
  const subject: Case = {
    objects,
    rollout,
    view,
    progressing: conditionOf(rollout.status?.conditions, 'Progressing'),
    runs: [...analysisRuns, ...experiments.flatMap((experiment) => experiment.analysisRuns)],
    config: configDifference(objects),
    atStep: view.updating && index < count ? ` at step ${index + 1} of ${count}` : '',
  };
  const found = FINDERS.reduce<Finding | undefined>((first, find) => first ?? find(subject), undefined);
  const { runs = subject.runs.filter(({ phase }) => !isOutcome(phase)), ...finding } = withReplacementRemarks(
    subject,
    withPolicyRemarks(subject, found ?? underWay(subject)),
  );
  // Requests may be failing, which matters whatever the update is waiting for.
  const stable = finding.state === 'stable-crashing' ? undefined : stableCrashing(subject);
  const alike = conditionOf(rollout.status?.conditions, CRASHING);
  const besides = [
    conditionOf(rollout.status?.conditions, 'ServiceSelectsNoPods')?.message,
    stable && conditionOf(rollout.status?.conditions, STABLE_CRASHING)?.message,
    alike?.reason === BOTH_CRASHING ? alike.message : undefined,
  ].filter((message) => message && !finding.detail?.includes(message));
  const detail = [finding.detail, ...besides].filter(Boolean).join('; ') || undefined;
  const remarks = configRemarks(subject, finding);
  const advice = [...finding.advice, ...(stable?.advice ?? []), ...remarks.advice];
  const notes = [...(finding.notes ?? []), ...remarks.notes];
  return {
    ...finding,
    detail,
    config: subject.config,
    notes: notes.length > 0 ? notes : undefined,
    advice,
    causes: [...podCauses(view), ...runs.flatMap(metricCauses)],
  };
}

function unseen({ objects, rollout }: Case): Finding | undefined {
  const change = unanswered(rollout, workloadIn(objects), objects.originals);
  if (!change) return undefined;
  if (awaitsControllerRevision(rollout))
    return {
      state: 'unseen',
      summary: 'Kubernetes has yet to make a ControllerRevision of the new template.',
      advice: [{ text: 'If this lasts, check that kube-controller-manager is running, and that no quota refuses one' }],
    };
  return {
    state: 'unseen',
    summary: `No controller has seen ${change} yet.`,
    since: rollout.status?.observedGeneration ? undefined : rollout.metadata.creationTimestamp,
    advice: [
      { text: "If this lasts, check that a controller is running, and that its --instance-id is the Rollout's" },
    ],
  };
}

function stableLost({ rollout, view }: Case): Finding | undefined {
  const condition = conditionOf(rollout.status?.conditions, 'StableLost');
  if (!condition) return undefined;
  const accept: Advice = { text: `Accept revision ${view.revision} without its steps`, action: 'promoteFull' };
  return {
    state: 'stable-lost',
    summary: `The stable revision is gone, so revision ${view.revision} is ${view.aborted ? 'aborted with nothing to return to' : 'held'}.`,
    detail: view.message?.replace(/^StableLost: /, ''),
    since: condition.lastTransitionTime,
    advice: [{ text: "To go back, apply the stable revision's template again" }, ...offered(view, accept)],
  };
}

function unread({ rollout, view }: Case): Finding | undefined {
  const condition = conditionOf(rollout.status?.conditions, LIST_FAILED);
  if (!condition || rollout.status?.abort) return undefined;
  return {
    state: 'held',
    summary: 'The controller cannot list a kind that it needs, so it passes no step and starts no revision.',
    detail: condition.message,
    since: condition.lastTransitionTime,
    advice: [{ text: 'It goes on by itself once the list succeeds' }, ...(view.updating ? [ABORT] : [])],
  };
}

function invalid({ rollout, view }: Case): Finding | undefined {
  const condition = conditionOf(rollout.status?.conditions, 'InvalidSpec');
  if (!condition) return undefined;
  const withdraw: Advice = { text: 'Withdraw the abort', action: 'retry' };
  const abortWaits = rollout.status?.abort
    ? ' Its template is aborted, and will not start once that is corrected.'
    : '';
  return {
    state: 'invalid',
    summary: `It cannot run as written, so it passes no step and starts no revision.${abortWaits}`,
    detail: condition.message,
    since: condition.lastTransitionTime,
    advice: rollout.status?.abort
      ? [withdraw]
      : [{ text: 'Correct that, and it goes on from where it was' }, ...(view.updating ? [ABORT] : [])],
  };
}

function offered({ actions }: RolloutView, advice: Advice): Advice[] {
  return actions.some((action) => action === advice.action) ? [advice] : [];
}

function aborted(subject: Case): Finding | undefined {
  const { rollout, view, runs, config } = subject;
  if (!view.aborted) return undefined;
  const stable = view.revisions.find(({ roles }) => roles.includes('stable'));
  const back = stable?.share === 100 && !view.onAbort ? `, and revision ${stable.number} has all the traffic` : '';
  const attempt = parseTime(rollout.status?.duration?.rolloutStartedAt) ?? 0;
  const { cause } = view;
  const differing = config ? (config.alone ? 'configuration' : 'template and configuration') : 'template';
  // Only what follows the bare fact is news. Under another controller, that has the cause too.
  const rest = view.message
    ?.replace(cause ?? '', '')
    .replace(/^RolloutAborted: Rollout aborted update to revision \d+[:; ]*/, '');
  const finding: Finding = {
    state: 'aborted',
    summary: afterCause(cause, `The update to revision ${view.revision} was aborted${back}.`),
    detail: rest || undefined,
    since: rollout.status?.abortedAt,
    runs: runs.filter((run) => /Failed|Error/.test(run.phase) && (parseTime(run.createdAt) ?? 0) >= attempt).slice(-1),
    advice: [
      ...(conditionOf(rollout.status?.conditions, 'InvalidSpec')
        ? [{ text: 'Its spec is invalid too, and a retry waits until that is corrected' }]
        : []),
      { text: 'Try the same revision again', action: 'retry' },
      { text: `Put the stable ${differing} back`, action: 'undo', toRevision: stable?.number },
    ],
  };
  return view.onAbort ? abortedInPlace(subject, finding) : finding;
}

function held({ rollout, atStep }: Case): Finding | undefined {
  if (!rollout.spec.paused) return undefined;
  return {
    state: 'held',
    summary: `Someone paused it${atStep}: spec.paused is set.`,
    since: conditionOf(rollout.status?.conditions, 'Paused')?.lastTransitionTime,
    advice: [{ text: 'Let it go on', action: 'resume' }],
  };
}

function inconclusive({ rollout, runs, atStep }: Case): Finding | undefined {
  const condition = rollout.status?.pauseConditions?.find(isInconclusive);
  if (!condition) return undefined;
  const run = runs.findLast(({ phase }) => phase === 'Inconclusive');
  return {
    state: 'inconclusive',
    summary: `${run ? `Analysis ${run.name}` : 'An analysis'} was inconclusive${atStep}, so a person must decide.`,
    since: condition.startTime,
    runs: run && [run],
    advice: [{ text: 'Go on all the same', action: 'promote' }, ABORT],
  };
}

function paused({ rollout, view, atStep }: Case): Finding | undefined {
  const [condition] = rollout.status?.pauseConditions ?? [];
  if (!condition) return undefined;
  const until = view.steps.find(({ state }) => state === 'current')?.endsAt;
  const blueGreen = view.strategy === 'blueGreen';
  const where = `Revision ${view.revision} is paused${blueGreen ? ' in preview' : atStep}`;
  const promote = blueGreen ? 'Switch the traffic to it' : 'Go on to the next step';
  return {
    state: 'paused',
    summary: until ? `${where}, and will go on by itself.` : `${where} until someone promotes it.`,
    since: condition.startTime,
    until,
    advice: [
      { text: until ? `${promote} now` : promote, action: 'promote' },
      ...(blueGreen ? [] : [PROMOTE_FULL]),
      ABORT,
    ],
  };
}

function timedOut({ rollout, view, progressing, atStep }: Case): Finding | undefined {
  if (progressing?.reason !== 'ProgressDeadlineExceeded') return undefined;
  return {
    state: 'timed-out',
    summary: afterCause(
      view.cause,
      `Revision ${view.revision} has passed its progress deadline${atStep}. It goes on if the cause is put right.`,
    ),
    detail: view.message?.replace(/^ProgressDeadlineExceeded: .*? has timed out progressing[.;]? ?/, '') || undefined,
    since: rollout.status?.serin?.progress?.at ?? progressing.lastTransitionTime,
    advice: view.updating ? [ABORT] : [],
  };
}

function afterCause(cause: string | undefined, summary: string): string {
  return cause ? `${sentenceOf(cause)} ${summary}` : summary;
}

function atRestAndCrashing(subject: Case): Finding | undefined {
  return subject.view.updating ? undefined : stableCrashing(subject);
}

function healthy({ rollout, view }: Case): Finding | undefined {
  if (view.phase !== 'Healthy') return undefined;
  const { available, desired } = view.replicas;
  return {
    state: 'healthy',
    summary: `It waits for nothing: revision ${view.revision} is stable, with ${available} of ${desired} pods available.`,
    since: conditionOf(rollout.status?.conditions, 'Healthy')?.lastTransitionTime,
    advice: [],
  };
}

function experimenting({ rollout, view, atStep }: Case): Finding | undefined {
  const experiment = view.revisions
    .flatMap(({ experiments }) => experiments)
    .find(({ name, phase }) => name === rollout.status?.canary?.currentExperiment && !isOutcome(phase));
  if (!experiment) return undefined;
  return {
    state: 'experiment',
    summary: `Revision ${view.revision} is waiting for experiment ${experiment.name}${atStep}.`,
    detail: experiment.phase === 'Running' ? undefined : experiment.message,
    since: experiment.createdAt,
    until: experiment.endsAt,
    advice: [{ text: 'Skip the experiment', action: 'promote' }, ABORT],
  };
}

function analysing({ view, runs, atStep }: Case): Finding | undefined {
  const run = runs.findLast(({ type, phase }) => type && type !== 'Background' && !isOutcome(phase));
  if (!run) return undefined;
  const progress = run.metrics.map(({ name, count, successful, failed, inconclusive }) => {
    return `Metric ${name} has taken ${successful + failed + inconclusive}${count ? ` of ${count}` : ''} measurements`;
  });
  return {
    state: 'analysis',
    summary: `Revision ${view.revision} is waiting for analysis ${run.name}${atStep}.`,
    detail: progress.join('; '),
    since: run.createdAt,
    advice: [{ text: 'Skip the analysis', action: view.strategy === 'canary' ? 'promote' : 'promoteFull' }, ABORT],
  };
}

function underWay({ objects, rollout, view, progressing, atStep }: Case): Finding {
  const { status } = rollout;
  const referenced = workloadIn(objects);
  const [deployment, owner] = [deploymentOf({ referenced }), podOwnerOf(referenced)];
  const own = owner ? withPodOwner(rollout, owner, view.replicas.desired, owner.spec.template) : rollout;
  const deadlineMs = deadlineMsOf(deployment ? withDeployment(rollout, deployment) : own);
  const running = progressing?.reason !== 'NewReplicaSetAvailable';
  const lastProgress = parseTime(status?.serin?.progress?.at ?? (running ? progressing?.lastUpdateTime : undefined));
  const doing = view.updating ? `is rolling out${atStep}` : 'is not yet at rest';
  return {
    state: 'progressing',
    summary: `${view.revision ? `Revision ${view.revision}` : 'It'} ${doing}.`,
    detail: view.message,
    since: lastProgress ? timestamp(lastProgress) : conditionOf(status?.conditions, 'Healthy')?.lastTransitionTime,
    deadline: lastProgress ? timestamp(lastProgress + deadlineMs) : undefined,
    advice: view.updating ? [ABORT] : [],
  };
}
