import { isSettling } from './config.ts';
import { backFrom, type Version } from './history.ts';
import { isRefused, type Rollout } from './manifest.ts';
import type { ObservedState } from './observed-state.ts';

export type Recorded = Version<Rollout> & { object: Rollout };

/** Whether the Rollout has no status here though it had one, because that was wiped or the Rollout was created again. */
function losesStatus({ object, previous, bySerin }: Version<Rollout>): boolean {
  if (bySerin || !previous || object?.status?.stableRS !== undefined) return false;
  return !previous.object || previous.object.status?.stableRS !== undefined;
}

/** The resourceVersion at which the status was last lost, or 0. */
export function statusLostAt({ version }: ObservedState): number {
  for (const each of backFrom(version)) if (losesStatus(each)) return each.resourceVersion;
  return 0;
}

/** The versions in which Serin recorded what it had seen, newest first, back to where the status was last lost. */
export function* recordsBefore({ version }: ObservedState): Generator<Recorded> {
  for (const each of backFrom(version)) {
    if (!each.object || losesStatus(each)) return;
    // A Rollout that was there before the history began brings its record with it.
    if (each.records || (!each.previous && each.object.status?.currentPodHash !== undefined)) yield each as Recorded;
  }
}

export function lastRecord(state: ObservedState): Rollout | undefined {
  for (const { object } of recordsBefore(state)) if (object.status?.stableRS !== undefined) return object;
  return undefined;
}

/**
 * The records whose `currentPodHash` stands for their template. A new one is not taken up under a fault, before it has settled,
 * or by a pass that has missed it because of a restore of etcd.
 */
export function* templateRecords(state: ObservedState): Generator<Rollout> {
  for (const { object, previous, isUnaware } of recordsBefore(state)) {
    if (object.status?.currentPodHash === undefined) continue;
    const was = previous?.object?.status?.currentPodHash;
    if (
      !(isRefused(object.status) || isSettling(object.status) || isUnaware) ||
      (was !== undefined && was !== object.status?.currentPodHash)
    )
      yield object;
  }
}
