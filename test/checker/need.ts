// How many pods a share of the traffic needs, with each exception that the promises make.

import { backFrom } from './history.ts';
import { isInPlace } from './in-place.ts';
import type { ObservedState } from './observed-state.ts';
import { isStableOut } from './roles.ts';
import { workloadPods } from './workload.ts';
import { EPSILON, type Gain, type Write } from './write.ts';

export function fullNeed({ limits }: ObservedState, share: number): number {
  return Math.max(0, Math.ceil(limits.replicas * share - EPSILON));
}

/** The size at which a `setCanaryScale` holds a revision of a routed canary. */
export function pinnedSize(state: ObservedState, hash: string): number | undefined {
  const pin = state.stage?.pin;
  if (!pin || hash !== state.status.currentPodHash) return undefined;
  return pin.replicas ?? fullNeed(state, (pin.weight ?? 0) / state.limits.total);
}

/** The size below which a revision with this share may not shrink. */
export function needToKeep(state: ObservedState, hash: string, share: number): number {
  const others = new Set([
    state.status.stableRS,
    state.status.currentPodHash,
    ...state.revisions.map((each) => each.hash),
  ]);
  others.delete(hash);
  const wanted = [...others].reduce((sum, other) => sum + roomWanted(state, other), 0);
  return needBeside(state, hash, share, wanted);
}

/** The most room under the cap that a revision may be about to take. */
function roomWanted(state: ObservedState, hash: string | undefined): number {
  const { status, stage, limits } = state;
  const { size } = state.revision(hash);
  if (hash === status.stableRS) return Math.max(size, limits.replicas);
  if (hash !== status.currentPodHash || status.abort) return size;
  if (!stage) return Math.max(size, limits.replicas);
  const live = state.traffic.splitters.map((splitter) => state.traffic.backendShare(splitter, 'canary'));
  return Math.max(size, fullNeed(state, Math.max(stage.weight / limits.total, ...live)), stage.floor, 1);
}

/** A cap lowers the need only when the full one does not fit beside the other revisions' pods. */
function needBeside(state: ObservedState, hash: string, share: number, others: number): number {
  const { replicas, capped, maxSurge, maxUnavailable } = state.limits;
  if (replicas === 0 || share === 0) return 0;
  const full = fullNeed(state, share);
  const isForced = capped && full + others > replicas + maxSurge;
  const need = isForced ? Math.floor(replicas * share + EPSILON) - maxUnavailable : full;
  return Math.max(1, Math.min(need, pinnedSize(state, hash) ?? need));
}

/** The available pods without which a revision may not gain share. */
export function needToGain(write: Write, gain: Gain): number {
  const { before } = write;
  const need = needBeside(before, gain.hash, gain.to, before.sum('size') - before.revision(gain.hash).size);
  if (need <= 1) return need;
  if (gain.hash !== before.status.stableRS && isStableOut(before)) return 1;
  if (isUnitBeyondCap(before, gain, need)) return 1;
  if (before.blueGreen && !isMigrating(before)) return blueGreenNeed(write, gain);
  const lower = gain.hash === before.status.stableRS ? stableNeed(write) : thresholdNeed(before, gain);
  return Math.max(1, Math.min(need, lower ?? need));
}

function blueGreenNeed(write: Write, { hash }: Gain): number {
  const { limits, status } = write.before;
  const lower = hash === status.stableRS ? stableNeed(write) : undefined;
  return Math.max(1, lower ?? limits.replicas - limits.maxUnavailable);
}

/** The stable backend's first hash takes the workload's pods out of service. */
function isMigrating({ rollout, workload, traffic }: ObservedState): boolean {
  return !isInPlace(rollout) && !traffic.backends.stable.adopted && workloadPods(workload?.object) > 0;
}

function isUnitBeyondCap(state: ObservedState, { hash, from, to }: Gain, need: number): boolean {
  const { capped, replicas, maxSurge, total } = state.limits;
  const { size, available } = state.revision(hash);
  const room = replicas + maxSurge - (state.sum('size') - size);
  return capped && to - from < 1 / total + EPSILON && need > room && available >= room;
}

function thresholdNeed(state: ObservedState, { hash, to }: Gain): number | undefined {
  const threshold = state.canary.replicaProgressThreshold;
  if (threshold?.type !== 'Percent') return threshold?.value;
  const wanted = Math.min(fullNeed(state, to), pinnedSize(state, hash) ?? Number.POSITIVE_INFINITY);
  return Math.ceil((wanted * threshold.value) / 100);
}

function stableNeed({ before, stableShrunk }: Write): number | undefined {
  const { limits, status, traffic } = before;
  // At first adoption the stable takes traffic for the first time, not back.
  if (!traffic.backends.stable.adopted) return undefined;
  if (!stableShrunk) return status.abort ? 1 : limits.replicas - limits.maxUnavailable;
  return status.abort && before.hasWaited(abortedAt(before), limits.deadlineMs) ? 1 : undefined;
}

/** A retry that a new abort undid before Serin wrote anything does not restart the count. */
function abortedAt({ version }: ObservedState): number {
  let since = version.sentAt;
  for (const { object, sentAt, records } of backFrom(version)) {
    if (object?.status?.abort) since = sentAt;
    else if (records) break;
  }
  return since;
}
