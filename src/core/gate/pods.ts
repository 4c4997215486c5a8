// How many pods there will be once some moves have been made.

import type { Revision } from '../../workloads/workload.ts';
import { targetOf } from '../model/intent.ts';
import { mostPods, sum } from '../model/limits.ts';
import { mustRetreatBySelector } from '../model/selection.ts';
import { allSettled } from '../model/shares.ts';
import type { ObservedState } from '../model/state.ts';
import { availableAt } from '../observe/pods.ts';
import { type GateState, type Move, movesOf } from './moves.ts';

export function sizeAfter(moves: readonly Move[], revision: Revision): number {
  let { size } = revision;
  for (const move of moves) if (move.kind === 'resize' && move.revision === revision) size = move.size;
  return size;
}

/** Kubernetes removes the pods that are not available first. A pod that a move adds does not count until it is available. */
export function availableAfter(moves: readonly Move[], revision: Revision): number {
  const evicted = movesOf(moves, 'evict').filter(
    (move) => move.revision === revision && availableAt(move.pod, revision) <= move.state.now,
  );
  return Math.min(sizeAfter(moves, revision), revision.available) - evicted.length;
}

export function countsTowardSurge(state: GateState, revision: Revision): boolean {
  const { strategy, intent, current, stable, now } = state;
  if (!strategy.capped || !strategy.routed) return strategy.capped;
  const { pinned, scaleDownAt = 0 } = targetOf(intent, revision);
  // The manifest itself asks for a pin's pods, and for those that an aborted canary keeps.
  if (pinned || (revision === current && scaleDownAt > now)) return false;
  // Traffic that can only move all at once needs all of the stable's pods beside the canary's.
  return revision === stable || !mustRetreatBySelector(state);
}

/** How many more pods maxSurge allows, given each revision's size. It is negative after N has fallen. */
export function roomWith(state: GateState, sizeOf: (revision: Revision) => number): number {
  return (
    mostPods(state.limits) -
    sum(state.revisions, (revision) => (countsTowardSurge(state, revision) ? sizeOf(revision) : 0))
  );
}

/** Whether maxSurge allows no more pods and there is nothing to wait for, so that only traffic can make the next move. */
export function isBlockedBySurge({ strategy, limits, traffic, revisions }: ObservedState): boolean {
  if (!strategy.routed || !strategy.capped || sum(revisions, ({ size }) => size) < mostPods(limits)) return false;
  const hasCaughtUp = revisions.every(({ object, reported, size }) => object && reported.pods <= size);
  return hasCaughtUp && allSettled(traffic.splitters) && allSettled(traffic.selectors);
}
