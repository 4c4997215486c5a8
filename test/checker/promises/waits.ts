// Promise 7: every wait says why, and the progress deadline passes neither early nor late.

import type { Breach } from '../change.ts';
import { hasFailed, namedChecks } from '../checks.ts';
import { isSettling } from '../config.ts';
import { backFrom, type Version } from '../history.ts';
import { isInPlace } from '../in-place.ts';
import {
  awaitsAdoption,
  isHeldByPolicy,
  isInvalid,
  isPausedAtStep,
  isPausedByCheck,
  isPausedByGuard,
  isRefused,
  isUpdating,
  limitsOf,
  pauseMs,
  type Rollout,
  type Status,
  stepIndexOf,
} from '../manifest.ts';
import { availableIn, type ObservedState } from '../observed-state.ts';
import { demandsAt } from '../policies/demands.ts';
import { recordsBefore } from '../recorded.ts';
import { outcomeOn } from '../roles.ts';
import { confirmedGeneration } from '../routes.ts';
import type { Write } from '../write.ts';
import { isRecovery } from './evidence.ts';
import { experimentBackendsOf } from './experiment-backends.ts';
import { isServed } from './gates.ts';
import { mayStop } from './guard.ts';
import { hasPluginFailed } from './plugins.ts';
import { momentOf } from './policies.ts';
import { isOnFormerStrategy } from './strategy.ts';

export function* waitsEnd(write: Write): Iterable<Breach> {
  const { version, before, after } = write;
  if (!version.records) return;
  const { phase, message, abort } = after.status;
  if (phase !== undefined && phase !== 'Healthy' && !message) {
    yield { promise: 7, rule: 'silent-wait', detail: `the phase is ${phase} with no message` };
  }
  if (abort && isUpdating(after.status) && phase !== 'Degraded' && !isSettling(after.status)) {
    yield { promise: 7, rule: 'abort-not-degraded', detail: `the update is aborted and the phase is ${phase}` };
  }
  const abortedItself = abort === true && !before.status.abort;
  if (abortedItself && isRecovery(write) && outcomeOn(before.revision(after.status.currentPodHash)) === 'Aborted')
    return;
  if (abortedItself && (namedChecks(before).some(hasFailed) || hasPluginFailed(write) || isExperimentRejected(before)))
    return;
  if (abortedItself && (mayStop(write, 'Abort') || after.rollout.metadata.deletionTimestamp)) return;
  if (abortedItself && !after.rollout.spec.progressDeadlineAbort) {
    yield {
      promise: 7,
      rule: 'abort-without-cause',
      detail: 'aborted with no failed check, too few crashes and no progressDeadlineAbort',
    };
  }
  const newlyLate = isPastDeadline(after.status) && !isPastDeadline(before.status) && !before.status.abort;
  // Aborting returns the step index to 0, which is no progress.
  const objection = (abortedItself || newlyLate) && whyNotLate(before, after);
  if (objection) yield { promise: 7, rule: 'early-deadline', detail: `the progress deadline passed ${objection}` };
}

function isExperimentRejected(state: ObservedState): boolean {
  const hasWeights = experimentBackendsOf(state).some(
    ({ service }) => state.traffic.experimentShare(service, 'written') > 0,
  );
  const hasEnded = namedChecks(state).some(({ object, outcome }) => object?.kind === 'Experiment' && outcome);
  const isRejected = (version: Version): boolean => {
    const written = [...backFrom(version)].find(({ bySerin }) => bySerin);
    const hasLasted = written !== undefined && state.hasWaited(written.sentAt, 10_000);
    return version.object !== undefined && confirmedGeneration(version.object) === 0 && (hasLasted || hasEnded);
  };
  return hasWeights && state.all('HTTPRoute').some(isRejected);
}

function isPastDeadline(status: Status): boolean {
  return status.conditions?.some(({ reason }) => reason === 'ProgressDeadlineExceeded') ?? false;
}

/** A pause that is over keeps its condition while the crash guard holds the step, but the Rollout no longer reads `Paused`. */
function isOutlasted(status: Status | undefined): boolean {
  return isPausedAtStep(status) && status?.phase !== 'Paused' && !isInvalid(status);
}

function isPaused({ spec, status }: Rollout): boolean {
  return (
    spec.paused === true ||
    (isPausedAtStep(status) && !isOutlasted(status)) ||
    isPausedByCheck(status) ||
    isPausedByGuard(status) ||
    isHeldByPolicy(status) ||
    (isInvalid(status) && !isRefused(status))
  );
}

function isInCheck(state: ObservedState): boolean {
  const atStep = (gate: string): boolean =>
    gate.endsWith('Promotion') || gate === String(state.status.currentStepIndex);
  return namedChecks(state).some(({ gate, outcome }) => atStep(gate) && !outcome);
}

function whyNotLate(before: ObservedState, after: ObservedState): string | undefined {
  const pause = isOutlasted(after.status) ? after.canary.steps?.[stepIndexOf(after.rollout)]?.pause : undefined;
  if (isPaused(after.rollout) || (pause && !isServed(before, pauseMs(pause)))) return 'in a pause';
  const { freeze, unusable } = demandsAt(momentOf(after, after.version), 'must');
  if (isUpdating(before.status) && (freeze ?? unusable)) return 'under a policy that holds the update';
  if (isInCheck(before)) return 'in an analysis or experiment';
  if (wasCompleted(before, after.status.currentPodHash)) return 'after completion';
  if (hasNewHigh(after)) return 'too soon after a new high in available pods';
  let later = { object: after.rollout, sentAt: after.now };
  for (const record of recordsBefore(before)) {
    if (after.hasWaited(later.sentAt, after.limits.deadlineMs)) return undefined;
    const restart = restartBetween(record.object, later.object);
    if (restart) return `too soon after ${restart}`;
    later = record;
  }
  return after.hasWaited(later.sentAt, after.limits.deadlineMs) ? undefined : 'too soon after the first deploy';
}

function wasCompleted(state: ObservedState, hash: string | undefined): boolean {
  for (const version of recordsBefore(state)) {
    const { object } = version;
    // A Deployment that is adopted again waits for its pods as at first.
    const wasReleased = version.previous && awaitsAdoption(version.previous.object?.status);
    if (object.status?.currentPodHash !== hash || wasReleased) return false;
    if (object.status?.phase === 'Healthy') return true;
  }
  return false;
}

function restartBetween(earlier: Rollout, later: Rollout): string | undefined {
  const [was = {}, is = {}] = [earlier.status, later.status];
  if (is.currentPodHash !== was.currentPodHash) return 'a new template';
  if (stepIndexOf(later) > stepIndexOf(earlier)) return 'a step';
  if (isPaused(earlier) && !isPaused(later)) return 'a resume';
  // An abort of a change that was taken back before it started has stopped nothing.
  if (was.abort && !is.abort && (isUpdating(was) || !was.serin?.abortedTemplate)) return 'a retry';
  if (isInPlace(earlier))
    return (is.serin?.replicas ?? 0) > (was.serin?.replicas ?? 0) ? 'a rise of replicas' : undefined;
  if (earlier.spec.workloadRef && earlier.spec.replicas === undefined) return undefined;
  return limitsOf(later).replicas > limitsOf(earlier).replicas ? 'a rise of replicas' : undefined;
}

/** Whether the current revision has more available pods than it ever had up to one deadline ago. */
function hasNewHigh(state: ObservedState): boolean {
  const { available, version } = state.revision(state.status.currentPodHash);
  const old = [...backFrom(version)].filter(({ at }) => state.hasWaited(at, state.limits.deadlineMs));
  return available > Math.max(0, ...old.map(({ object }) => (object ? availableIn(object) : 0)));
}

/** For an update in which nothing has changed since `quietSince`, though the controller was free to act. */
export function* overdue(state: ObservedState, quietSince: number): Iterable<Breach> {
  const { status, limits, now } = state;
  const running =
    isUpdating(status) &&
    !isPaused(state.rollout) &&
    // A pause step stops the deadline, also while a route that is leaving keeps the phase from showing it.
    !(isPausedAtStep(status) && isOnFormerStrategy(state.rollout)) &&
    !isInvalid(status) &&
    !isInCheck(state) &&
    status.phase !== 'Degraded';
  if (running && now - quietSince > limits.deadlineMs + state.settings.toleranceMs + 1000) {
    const detail = `still ${status.phase} after ${Math.round((now - quietSince) / 1000)} s without progress: ${status.message}`;
    yield { promise: 7, rule: 'late-deadline', detail };
  }
}
