// The progress deadline, and what Serin concludes about a stable that makes no progress.

import type { RolloutStatus } from '../../api/rollout.ts';
import type { Memory } from '../../api/schema/memory.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import type { Blocker } from '../model/blockers.ts';
import { isHeld } from '../model/holds.ts';
import { type Intent, targetOf } from '../model/intent.ts';
import { need } from '../model/limits.ts';
import { isSelected } from '../model/selection.ts';
import { shareOf } from '../model/shares.ts';
import { isLost, type ObservedState } from '../model/state.ts';
import { deadlineMsOf } from '../model/strategy.ts';
import { NOT_ACTED_ON } from '../model/unread.ts';
import { hasNewSteps } from './commands.ts';
import { isLastingHold } from './holds.ts';

export type Progress = NonNullable<Memory['progress']>;

/** The record of progress to keep, or undefined when there is no deadline: after an abort, and once the update is done. */
export function progressOf(state: ObservedState, intent: Intent, blocker: Blocker | undefined): Progress | undefined {
  const { rollout, current, stable, update, limits } = state;
  const status = rollout.status ?? {};
  const last = status.serin?.progress;
  const isNew = status.currentPodHash !== current.hash || state.faults.lostStatus !== undefined;
  if (update.phase === 'aborted' || (update.phase === 'completed' && (!blocker || !(last || isNew)))) return undefined;

  const fresh = {
    at: timestamp(state.now),
    step: update.step,
    replicas: limits.replicas,
    // Kubernetes' own count is used, since the one from a watch on pods would rise again after each eviction.
    current: Math.min(current.size, current.reported.available),
    stable: Math.min(stable.size, stable.reported.available),
    // While a route is leaving or a change is settling, no condition tells of a pause.
    stopped:
      Boolean(isChecking(state) || ((state.leaving || state.isSettling) && isHeld(state, 'deadline'))) || undefined,
  };
  if (!last || isNew || hasNewSteps(rollout) || update.start || update.step !== last.step) return fresh;
  if (fresh.stopped !== last.stopped) return fresh;
  if (isHeld(state, 'deadline') || last.stopped) return last;
  if (wasStopped(status) || limits.replicas > last.replicas || parseTime(last.at) === undefined) return fresh;

  // Only a new high counts, so a pod that flaps cannot put the deadline off for ever.
  const grew = fresh.current > last.current;
  const regrew = fresh.stable > last.stable && targetOf(intent, stable).size > last.stable;
  return {
    ...fresh,
    at: grew || regrew ? fresh.at : last.at,
    current: Math.max(last.current, fresh.current),
    stable: Math.max(last.stable, fresh.stable),
  };
}

/** A check that has passed stops the deadline no longer, if it is the guard that the step waits for. */
function isChecking({ checks: { step }, holds, guard }: ObservedState): boolean {
  // Under the guard's pause, a controller that has yet to list the pods cannot tell whether they have recovered.
  const waitsForGuard = holds.some(isLastingHold) || guard.record?.paused === true;
  return Boolean(step?.phase) && !(step?.phase === 'Successful' && waitsForGuard);
}

function wasStopped({ conditions = [] }: RolloutStatus): boolean {
  return conditions.some(({ type, status }) => status === 'True' && (type === 'Paused' || NOT_ACTED_ON.includes(type)));
}

/** When the given part of the deadline runs out. Infinity while it is not running. */
export function dueAt(state: ObservedState, progress: Progress | undefined, part = 1): number {
  const since = isHeld(state, 'deadline') || progress?.stopped ? undefined : parseTime(progress?.at);
  return since === undefined ? Number.POSITIVE_INFINITY : since + deadlineMsOf(state.rollout) * part;
}

/** An update waits half the deadline for the stable, which leaves the other half for going on without it. */
export const PATIENCE = 0.5;

/**
 * Whether to stop counting on the stable for the rest of this update: it is broken as the steps start, or the pods that it
 * was asked for do not come. Pods that are merely starting must not qualify, or a new revision would inherit traffic.
 */
export function isStableUnhealthy(state: ObservedState, progress: Progress | undefined): boolean {
  const { stable, limits, update, traffic, strategy } = state;
  if (isLost(stable) || !isSelected(state, 'stable', stable)) return !isHeld(state, 'discard');
  if (stable.available >= Math.min(stable.size, limits.replicas)) return false;
  // With dynamicStableScale the stable has already given up pods. At 10 replicas and weight 60 it needs only 4, so 4
  // available pods count as healthy.
  const due = update.stableShrunk && strategy.routed ? need(limits, shareOf(traffic, stable.hash)) : limits.replicas;
  const expected = Math.min(stable.size, due);
  const broken = stable.available < Math.max(Math.min(1, expected), expected - limits.maxUnavailable);
  return (broken && update.start !== undefined) || state.now >= dueAt(state, progress, PATIENCE);
}

/** Whether the stable has given up pods and not yet got them all back. It is saved before the first of them goes. */
export function isStableShrunk({ stable, limits, strategy, update, current }: ObservedState, intent: Intent): boolean {
  const { size } = targetOf(intent, stable);
  if (stable.available >= limits.replicas && size >= limits.replicas) return false;
  const mayShrink = strategy.dynamic || !strategy.routed || !stable.object;
  const shrinks = mayShrink && current !== stable && Math.min(size, stable.size) < limits.replicas;
  return shrinks || update.stableShrunk === true;
}
