// The crash guard, as docs/reference/guard.md states it: a crash holds an update, a crash loop stops it, and nothing else does either.

import { attemptOf, endsGuardPause, promotedAt } from '../attempt.ts';
import type { Breach } from '../change.ts';
import { crashesOf, type PodLife, seemingCrashesOf, servingIn, upFor } from '../crashes.ts';
import { guardOf, isPausedByGuard, isUpdating, type Status, stepIndexOf } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import type { Write } from '../write.ts';
import { isAdoption } from './deployment.ts';

const SHORT_RUN_MS = 120_000;
const LONGEST_RUN_IN_A_LOOP_MS = 600_000;
const USUAL_SHARE = 0.1;
/** The guard's wait for the stable, and as long again for it to act. */
const ACTS_WITHIN_MS = 20_000;

export function* guardHolds(write: Write): Iterable<Breach> {
  const { version, before, after } = write;
  if (!version.records) return;
  yield* abortIsExplained(write);
  if (isPausedByGuard(after.status) && !isPausedByGuard(before.status) && !mayStop(write, 'Pause'))
    yield { promise: 7, rule: 'paused-without-crashes', detail: 'the guard paused an update with too few crashes' };
  const goesOn = after.status.currentPodHash === before.status.currentPodHash && !after.status.abort;
  if (!goesOn || !isGuarded(before) || isAdoption(write)) return;
  yield* countIsTrue(write);
  if (isUpdating(after.status) && stepIndexOf(after.rollout) <= stepIndexOf(before.rollout)) return;
  const hold = whyHeld(write);
  if (hold) yield { promise: 6, rule: 'crash-ignored', detail: `the update went on though ${hold}` };
}

function isGuarded({ status, rollout }: ObservedState): boolean {
  return isUpdating(status) && !status.abort && !status.promoteFull && guardOf(rollout).action !== 'Off';
}

function countIn(status: Status | undefined): number {
  return status?.serin?.guard?.crashes ?? 0;
}

function* abortIsExplained({ before: { status: was }, after: { status: is } }: Write): Iterable<Breach> {
  const isOwn = was.abortedAt === undefined || was.serin?.cause !== undefined;
  if (is.abort && isUpdating(is) && is.abortedAt !== undefined && isOwn && !is.serin?.cause)
    yield { promise: 7, rule: 'abort-unexplained', detail: 'an abort is on record with no status.serin.cause' };
}

/** The earliest time by a node's clock at which a crash may have come in this attempt. */
function startOf(state: ObservedState): number {
  const { clockAheadMs = 0, clockBehindMs = 0, toleranceMs } = state.settings;
  return (
    (attemptOf(state, 'across a lost status')[0]?.sentAt ?? state.now) -
    clockAheadMs -
    clockBehindMs -
    toleranceMs -
    1000
  );
}

/** Whether the candidate has truly had the crashes that the action takes, beyond those that a person has promoted it past. */
export function mayStop({ before, pods }: Write, action: 'Abort' | 'Pause'): boolean {
  const guard = guardOf(before.rollout);
  if (guard.action !== action || !isGuarded(before)) return false;
  const passed = attemptOf(before)
    .filter(endsGuardPause)
    .reduce((sum, { object }) => sum + countIn(object.status), 0);
  return seemingCrashesOf(before.status.currentPodHash, pods.all(), startOf(before)).length >= passed + guard.restarts;
}

function* countIsTrue({ before, after, pods }: Write): Iterable<Breach> {
  const [was, is] = [countIn(before.status), countIn(after.status)];
  const most = is > was ? seemingCrashesOf(before.status.currentPodHash, pods.all(), startOf(before)).length : is;
  if (is > most) yield { promise: 7, rule: 'crashes-invented', detail: `${is} crashes are on record, of ${most}` };
  if (is >= was || !isUpdating(after.status)) return;
  const attempt = attemptOf(before);
  if (attempt.findLastIndex(endsGuardPause) > attempt.findLastIndex(({ records }) => records)) return;
  yield { promise: 6, rule: 'crashes-forgotten', detail: `the count of crashes fell from ${was} to ${is}` };
}

function whyHeld({ version, before, pods }: Write): string | undefined {
  const { status, settings, rollout } = before;
  const { action, upMs } = guardOf(rollout);
  if (action === 'Pause' && isPausedByGuard(status)) return 'the guard had paused it';
  const lives = pods.delivered();
  const now = before.now + settings.toleranceMs;
  const passedUntil = promotedAt(attemptOf(before)) + 1000;
  const current = before.revision(status.currentPodHash);
  // The guard begins with the candidate's first pod. A restore of etcd can leave pods to a ReplicaSet that has yet to have one.
  const candidate = current.size > 0 ? servingIn(current, lives) : [];
  const recovering = candidate.filter((pod) => {
    const last = pod.exits.at(-1);
    if (last?.cause !== 'crash' || last.at <= passedUntil) return false;
    // A status has only the last change of readiness, so a pod may have been up for long enough before a late one.
    const isLate = pod.readyChangedAt - last.at > upMs + (pod.readySince === undefined ? 0 : LONGEST_RUN_IN_A_LOOP_MS);
    return !isLate && upFor(pod, now) < upMs;
  });
  // A pod that has gone shows nothing, so its crash is known only if it was counted. That one came no earlier than this.
  const counted = seemingCrashesOf(status.currentPodHash, lives, startOf(before))[countIn(status) - 1];
  const isRecent = counted !== undefined && counted.at > passedUntil && now - counted.at < upMs;
  if (recovering.length === 0 && !isRecent) return undefined;
  if (Math.max(1, recovering.length) / Math.max(1, candidate.length) <= stableShare(before, lives, version.sentAt))
    return undefined;
  return `${recovering.length > 0 ? 'a crashed pod had yet to be up for' : 'the last crash was within'} ${upMs / 1000} s`;
}

/** The most that the share of the stable's recovering pods can seem, to a controller that has not seen why each restarted. */
function stableShare(state: ObservedState, lives: readonly PodLife[], sentAt: number): number {
  const { status, rollout, settings } = state;
  const { upMs } = guardOf(rollout);
  // A write may wait or be slow, and the pods were weighed before that. The guard dates a recovery from when it hears of it.
  const now = sentAt - (settings.clockBehindMs ?? 0) - (settings.podLagMs ?? 0) - settings.toleranceMs;
  const stable = servingIn(state.revision(status.stableRS), lives);
  const weightOf = (pod: PodLife): number => {
    const last = pod.exits.at(-1);
    if (!last || last.cause === 'reboot') return 0;
    const isLoop = pod.exits.length > 1 && last.ranMs < LONGEST_RUN_IN_A_LOOP_MS;
    return isLoop && upFor(pod, now) < last.ranMs + upMs ? 2 : Number(upFor(pod, now) < upMs);
  };
  const share = stable.reduce((sum, pod) => sum + weightOf(pod), 0) / Math.max(1, stable.length);
  return Math.max(share, crashesOf(status.stableRS, lives, startOf(state)).length > 0 ? USUAL_SHARE : 0);
}

/** For a Rollout whose controller has been free to act since `since`, by the nodes' clock. */
export function* unansweredLoops(state: ObservedState, lives: readonly PodLife[], since: number): Iterable<Breach> {
  const { status, rollout, settings } = state;
  const { action, restarts } = guardOf(rollout);
  if (action === 'Off') return;
  const now = state.now - (settings.clockAheadMs ?? 0);
  const isLooping = ({ exits }: PodLife): boolean =>
    exits.filter(({ at, cause, ranMs }) => cause === 'crash' && at >= since && ranMs < SHORT_RUN_MS).length >= 2;
  const stable = servingIn(state.revision(status.stableRS), lives);
  const isReported = status.conditions?.some(({ type }) => type === 'StableCrashing');
  if (stable.length > 0 && stable.every(isLooping) && !isReported)
    yield { promise: 7, rule: 'stable-loop-unreported', detail: 'every stable pod is in a crash loop' };

  if (!isGuarded(state) || isPausedByGuard(status)) return;
  const candidate = servingIn(state.revision(status.currentPodHash), lives);
  // Crashes beside a stable that crashes too are not held against the release, even once the stable's pods have gone.
  const aloneSince = crashesOf(status.stableRS, lives, since).at(-1)?.at ?? Number.NEGATIVE_INFINITY;
  const crashes = crashesOf(status.currentPodHash, candidate, since).filter(
    ({ at }) => at > aloneSince && at < now - ACTS_WITHIN_MS,
  );
  const isStableWell = stable.every((pod) => pod.exits.length === 0 || upFor(pod, since) >= 0);
  if (isStableWell && crashes.length >= restarts && candidate.every(isLooping))
    yield { promise: 7, rule: 'loop-not-stopped', detail: `the update goes on after ${crashes.length} crashes` };
}

/** At rest, nothing has crashed for a long time. */
export function* guardGaps({ status }: ObservedState): Iterable<string> {
  for (const { reason } of status.conditions ?? []) {
    if (reason === 'StableCrashing' || (reason === 'CandidateCrashing' && !isPausedByGuard(status)))
      yield `${reason} is still reported`;
  }
}
