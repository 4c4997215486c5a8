// What lies under a Rollout's standing, and what a person can do about it.

import { isOutcome } from '../../api/analysis.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import { counted } from '../../api/words.ts';
import { conditionOf } from '../../core/model/conditions.ts';
import { BOTH_CRASHING, CRASHING } from '../../core/model/guard.ts';
import { deploymentOf } from '../../core/model/in-place.ts';
import { deadlineMsOf } from '../../core/model/strategy.ts';
import { LIST_FAILED } from '../../core/model/unread.ts';
import { deploymentHold } from '../../status/in-place.ts';
import { awaitsControllerRevision, podOwnerOf } from '../../status/pod-owner.ts';
import { lastProgressOf, type State } from '../../status/standing.ts';
import { withDeployment } from '../../workloads/deployment/settings.ts';
import { withPodOwner } from '../../workloads/pod-owner/settings.ts';
import { type RolloutObjects, workloadIn } from '../state/objects.ts';
import type { MetricView } from '../view/analysis.ts';
import { type RolloutView, rolloutView } from '../view/rollout.ts';
import { metricCauses, podCauses } from './causes.ts';
import { configDifference, configRemarks, settling } from './config.ts';
import { withCrashingStable } from './crashing.ts';
import { ABORT, type Addition, type Advice, type Case, type Explanation } from './finding.ts';
import { mendingOfWorkload, resumingOfDeployment, withoutPolicies } from './in-place.ts';
import { abortedInPlace, withReplacementRemarks } from './pod-owner.ts';
import { heldByPolicy, withPolicyRemarks } from './policy.ts';
import { withUnavailableStable } from './unavailable-stable.ts';

const GO_ON: Advice = { text: 'Go on all the same', action: 'promote' };

const ADDITIONS: Record<State, (subject: Case) => Addition> = {
  settling,
  unseen,
  'policies-missing': withoutPolicies,
  'stable-lost': stableLost,
  aborted,
  invalid,
  held,
  crashing: () => ({ advice: [ABORT, GO_ON] }),
  inconclusive,
  frozen: heldByPolicy,
  'approval-required': heldByPolicy,
  'policy-unusable': heldByPolicy,
  paused,
  'timed-out': ({ view }) => ({ advice: [{ text: 'It goes on if the cause is put right' }, ...abortOf(view)] }),
  'stable-crashing': () => ({ advice: [] }),
  healthy: () => ({ advice: [] }),
  experiment,
  analysis,
  progressing,
};

export function why(objects: RolloutObjects, view: RolloutView = rolloutView(objects)): Explanation {
  const rollout = objects.subject;
  const { analysisRuns = [], experiments = [] } = view.revisions.find(({ current }) => current) ?? {};
  const subject: Case = {
    objects,
    rollout,
    view,
    runs: [...analysisRuns, ...experiments.flatMap((each) => each.analysisRuns)],
    config: configDifference(objects),
  };
  const { sentence: summary, ...standing } = view.standing;
  const found = { ...standing, summary, ...ADDITIONS[standing.state](subject) };
  const { runs = subject.runs.filter(({ phase }) => !isOutcome(phase)), ...finding } = withReplacementRemarks(
    subject,
    withPolicyRemarks(subject, withUnavailableStable(subject, found)),
  );
  const crashes = conditionOf(rollout.status?.conditions, CRASHING);
  const alike = crashes?.reason === BOTH_CRASHING && !finding.detail?.includes(crashes.message) && crashes.message;
  const remarks = configRemarks(subject, finding);
  const notes = [...(finding.notes ?? []), ...remarks.notes];
  return {
    ...finding,
    detail: joined(finding.detail, alike),
    config: subject.config,
    notes: notes.length > 0 ? notes : undefined,
    advice: [...withCrashingStable(subject, finding.advice), ...remarks.advice],
    causes: [...podCauses(view), ...runs.flatMap((run) => metricCauses(run, finding.summary))],
  };
}

function joined(...details: (string | false | undefined)[]): string | undefined {
  return details.filter(Boolean).join('; ') || undefined;
}

function abortOf({ updating }: RolloutView): Advice[] {
  return updating ? [ABORT] : [];
}

function unseen({ rollout }: Case): Addition {
  const check = awaitsControllerRevision(rollout)
    ? 'kube-controller-manager is running, and that no quota refuses one'
    : "a controller is running, and that its --instance-id is the Rollout's";
  return { advice: [{ text: `If this lasts, check that ${check}` }] };
}

function stableLost({ view }: Case): Addition {
  const accept: Advice = { text: `Accept revision ${view.revision} without its steps`, action: 'promoteFull' };
  const back: Advice = { text: "To go back, apply the stable revision's template again" };
  return { advice: view.actions.includes('promoteFull') ? [back, accept] : [back] };
}

function aborted(subject: Case): Addition {
  const { rollout, view, runs, config } = subject;
  const stable = view.revisions.find(({ roles }) => roles.includes('stable'));
  const back = stable?.share === 100 ? ` Revision ${stable.number} has all the traffic.` : '';
  const attempt = parseTime(rollout.status?.duration?.rolloutStartedAt) ?? 0;
  const differing = config ? (config.alone ? 'configuration' : 'template and configuration') : 'template';
  const addition: Addition = {
    summary: view.standing.sentence + back,
    runs: runs.filter((run) => /Failed|Error/.test(run.phase) && (parseTime(run.createdAt) ?? 0) >= attempt).slice(-1),
    advice: [
      ...(conditionOf(rollout.status?.conditions, 'InvalidSpec')
        ? [{ text: 'Its spec is invalid too, and a retry waits until that is corrected' }]
        : []),
      { text: 'If the revision is at fault, apply a fix, which runs the steps' },
      { text: `Put the stable ${differing} back`, action: 'undo', toRevision: stable?.number },
      { text: 'Try it again, if the cause lay elsewhere', action: 'retry' },
    ],
  };
  return view.onAbort ? abortedInPlace(subject, addition) : addition;
}

function invalid(subject: Case): Addition {
  if (subject.rollout.status?.abort)
    return {
      notes: ['Its template is aborted, and will not start once that is corrected.'],
      advice: [...(mendingOfWorkload(subject) ?? []), { text: 'Withdraw the abort', action: 'retry' }],
    };
  return {
    notes: ['Until that is corrected, it passes no step and starts no revision. It then goes on from where it was.'],
    advice: mendingOfWorkload(subject) ?? abortOf(subject.view),
  };
}

function held(subject: Case): Addition {
  const { objects, rollout, view } = subject;
  if (conditionOf(rollout.status?.conditions, LIST_FAILED) && !rollout.status?.abort)
    return { advice: [{ text: 'It goes on by itself once the list succeeds' }, ...abortOf(view)] };
  const isOwn = rollout.spec.paused && !deploymentHold(workloadIn(objects));
  return { advice: isOwn ? [{ text: 'Let it go on', action: 'resume' }] : resumingOfDeployment(subject) };
}

function inconclusive({ runs }: Case): Addition {
  const run = runs.findLast(({ phase }) => phase === 'Inconclusive');
  return { runs: run && [run], advice: [GO_ON, ABORT] };
}

function paused({ view: { strategy, standing } }: Case): Addition {
  const promote = strategy === 'blueGreen' ? 'Switch the traffic to it' : 'Go on to the next step';
  const skip: Advice[] = strategy === 'canary' ? [{ text: 'Skip all remaining steps', action: 'promoteFull' }] : [];
  return { advice: [{ text: standing.until ? `${promote} now` : promote, action: 'promote' }, ...skip, ABORT] };
}

function experiment({ rollout, view }: Case): Addition {
  const { phase, message, createdAt, endsAt } =
    view.revisions
      .flatMap(({ experiments }) => experiments)
      .find(({ name }) => name === rollout.status?.canary?.currentExperiment) ?? {};
  return {
    detail: joined(phase !== 'Running' && message, view.standing.detail),
    since: createdAt ?? view.standing.since,
    until: endsAt,
    advice: [{ text: 'Skip the experiment', action: 'promote' }, ABORT],
  };
}

function analysis({ view, runs }: Case): Addition {
  const run = runs.findLast(({ type, phase }) => type && type !== 'Background' && !isOutcome(phase));
  // Blue-green has no steps to skip one by one, so before the switch a full promotion passes much more than this analysis.
  const switchNow: Advice = { text: 'Switch all the traffic, with no pause or analysis', action: 'promoteFull' };
  const skip: Advice = { text: 'Skip the analysis', action: view.strategy === 'canary' ? 'promote' : 'promoteFull' };
  const skipsOnlyIt = view.strategy === 'canary' || run?.type === 'PostPromotion';
  return {
    detail: joined(...(run?.metrics ?? []).map(progressOf), view.standing.detail),
    since: run?.createdAt ?? view.standing.since,
    advice: skipsOnlyIt ? [skip, ABORT] : [ABORT, switchNow],
  };
}

function progressOf({ name, count, successful, failed, inconclusive, provider, measurements }: MetricView): string {
  const taken = successful + failed + inconclusive;
  const tally = count ? `${taken} of ${counted(count, 'measurement')}` : counted(taken, 'measurement');
  const counts = provider === 'compare' && measurements.findLast(({ value }) => value)?.value;
  return `Metric ${name} has taken ${tally}${counts ? ` (bad requests so far: ${counts})` : ''}`;
}

function progressing({ objects, rollout, view }: Case): Addition {
  const referenced = workloadIn(objects);
  const [deployment, owner] = [deploymentOf({ referenced }), podOwnerOf(referenced)];
  const own = owner ? withPodOwner(rollout, owner, view.replicas.desired, owner.spec.template) : rollout;
  const deadlineMs = deadlineMsOf(deployment ? withDeployment(rollout, deployment) : own);
  const lastProgress = parseTime(lastProgressOf(rollout));
  return { deadline: lastProgress ? timestamp(lastProgress + deadlineMs) : undefined, advice: abortOf(view) };
}
