// What the strategies want alike.

import type { Revision } from '../../workloads/workload.ts';
import { isHeld } from '../model/holds.ts';
import { mostPods, sum } from '../model/limits.ts';
import { hasIdleService } from '../model/selection.ts';
import { touches } from '../model/shares.ts';
import { type ObservedState, oldRevisions, updating } from '../model/state.ts';

/** With no update under way the stable has every pod, unless the Rollout has been held since it was created. */
export function restingSize(state: ObservedState): number {
  const { stable, limits } = state;
  return isHeld(state, 'start') && stable.sizedFor === undefined && stable.size === 0 ? 0 : limits.replicas;
}

/** The canary backend falls back on the stable rather than select a revision without pods, unless its Service is idle. */
export function canaryBackend(state: ObservedState, canarySize: number): Revision {
  const { current, stable, traffic, limits } = state;
  if (limits.replicas === 0) return current;
  const mayHaveIt = current.available > 0 || touches(traffic, 'canary', current.hash) || hasIdleService(state);
  return canarySize > 0 && mayHaveIt ? current : stable;
}

/** Pods that an unhealthy stable cannot start must not take the room that its replacement needs under maxSurge. */
export function yieldIfUnhealthy(state: ObservedState, stableSize: number, canarySize: number): number {
  if (!updating(state)?.stableUnhealthy || !state.strategy.capped) return stableSize;
  return Math.min(stableSize, Math.max(state.stable.available, roomForStable(state, canarySize)));
}

export function roomForStable(state: ObservedState, canarySize: number): number {
  return mostPods(state.limits) - canarySize - sum(oldRevisions(state), (revision) => revision.size);
}
