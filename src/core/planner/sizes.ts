import type { Revision } from '../../workloads/workload.ts';
import { idleServiceToMove } from '../gate/backends.ts';
import type { Gate } from '../gate/gate.ts';
import type { GateState } from '../gate/moves.ts';
import { podsToKeep } from '../gate/need.ts';
import { countsTowardSurge, roomWith, sizeAfter } from '../gate/pods.ts';
import { type Target, wantedSize } from '../model/intent.ts';
import { clamp, sum } from '../model/limits.ts';
import { furthest } from './furthest.ts';

/** Shrinks first, since growth may need the room. */
export function planSizes(gate: Gate, state: GateState): void {
  const { intent, limits, now } = state;
  const sizeOf = (revision: Revision): number => sizeAfter(gate.moves, revision);
  const wantedOf = (target: Target): number => (awaitsIdleService(state, target) ? 0 : wantedSize(target));
  const shortfall = (target: Target): number => Math.max(0, wantedOf(target) - sizeOf(target.revision));
  const shrink = ({ revision }: Target, goal: number): void => {
    const from = sizeOf(revision);
    const size = furthest(
      from,
      clamp(goal, 0, from),
      (size) => !gate.refusalOf({ kind: 'resize', state, revision, size }),
    );
    if (size !== from) gate.admit({ kind: 'resize', state, revision, size });
  };

  for (const target of intent.targets.toReversed()) {
    const isDelayed = (target.scaleDownAt ?? 0) > now && limits.replicas > 0;
    if (isDelayed || target.revision.size <= wantedOf(target)) continue;
    shrink(target, Math.max(wantedOf(target), podsToKeep(state, target.revision, gate.moves).normal));
  }
  // Where maxSurge keeps one revision from growing, the others make do with less, and an old revision's delay is cut short.
  const counted = intent.targets.filter(({ revision }) => countsTowardSurge(state, revision));
  const shrinkable = counted.filter(({ revision }) => sizeOf(revision) > 0).reverse();
  for (const target of shrinkable) {
    const lacking = sum(counted, shortfall) - roomWith(state, sizeOf);
    if (lacking > 0) shrink(target, Math.max(wantedOf(target), sizeOf(target.revision) - lacking));
  }
  // When N falls, pods that never became available go too, even from a revision that is within its target.
  for (const target of shrinkable) {
    const excess = -roomWith(state, sizeOf);
    if (excess > 0) shrink(target, Math.max(target.revision.available, sizeOf(target.revision) - excess));
  }

  // Room is set aside in the order of the targets, also for one that cannot grow just yet.
  let room = Math.max(0, roomWith(state, sizeOf));
  for (const target of intent.targets) {
    const pods = counted.includes(target) ? Math.min(room, shortfall(target)) : shortfall(target);
    if (counted.includes(target)) room -= pods;
    if (pods > 0)
      gate.admit({ kind: 'resize', state, revision: target.revision, size: sizeOf(target.revision) + pods });
  }
}

function awaitsIdleService(state: GateState, { revision }: Target): boolean {
  return revision === state.current && revision.size === 0 && idleServiceToMove(state) !== undefined;
}
