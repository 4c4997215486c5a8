// What the promises ask of a replacement in a StatefulSet or DaemonSet. `promises.ts` calls each of these under its promise.

import { matches } from '../../api/selector.ts';
import { isKept } from '../../workloads/pod-owner/changes.ts';
import { isObserved } from '../../workloads/pod-owner/index.ts';
import type { Slot } from '../../workloads/pod-owner/placement.ts';
import { ABOVE_EVERY_ORDINAL, isOrdered, partitionOf } from '../../workloads/pod-owner/stateful-set.ts';
import type { Refusal } from '../model/blockers.ts';
import { isHeld } from '../model/holds.ts';
import { mustRestore, statefulSetOf, updatedFrom, type WithPlacement, zoneOf } from '../model/replacement.ts';
import { isUpdating } from '../model/state.ts';
import { isAvailable, slotAvailableAt } from '../observe/placement.ts';
import { type Move, type MoveOf, movesOf } from './moves.ts';

type Answer = Refusal | false;

export function partitionAfter(state: WithPlacement, moves: readonly Move[]): number {
  const statefulSet = statefulSetOf(state);
  return movesOf(moves, 'set-partition').at(-1)?.partition ?? (statefulSet ? partitionOf(statefulSet) : 0);
}

/** At most maxUnavailable slots lack an available pod, all in one zone, and within the disruption budgets. */
export function checkDisruption(move: MoveOf<'replace'>, earlier: readonly Move[]): Answer {
  const { state, slot, pod, revision } = move;
  const replaced = movesOf(earlier, 'replace').map((each) => each.slot);
  const down = state.placement.slots.filter(
    (each) => each !== slot && (!isAvailable(state, each) || replaced.includes(each)),
  );
  const isUp = isAvailable(state, slot);
  // A return to the stable loses nothing with a pod that is down already.
  if (!isUp && revision === state.stable) return false;

  const statefulSet = statefulSetOf(state);
  const waitsInOrder = statefulSet !== undefined && isOrdered(statefulSet);
  const lower = waitsInOrder ? down.find(({ index }) => index < slot.index) : undefined;
  if (lower) return { reason: 'ordinal', slot: lower };
  // A pod that is down may be replaced beside others that are, or a broken stable would block its own fix. What counts then is
  // how many the candidate has yet to bring up. An ordinal that waits for this very pod is not among those.
  const isStarting = (each: Slot): boolean =>
    replaced.includes(each) || (each.pod ? each.hash === revision.hash : !waitsInOrder);
  const counted = isUp ? down : down.filter(isStarting);
  if (counted[0] && counted.length >= state.limits.maxUnavailable) return { reason: 'unavailable', slot: counted[0] };

  const zone = zoneOf(state, slot);
  // Among thousands of nodes some stable pod is always down. One that is older than this pod is not the doing of its retreat.
  const isUntouched = (each: Slot): boolean =>
    revision === state.stable &&
    each.hash === revision.hash &&
    !replaced.includes(each) &&
    String(each.pod?.metadata.creationTimestamp) < String(pod.metadata.creationTimestamp);
  const elsewhere = counted.find((each) => !isUntouched(each) && (zone === undefined || zoneOf(state, each) !== zone));
  return elsewhere ? { reason: 'zone', slot: elsewhere } : isUp && checkBudgets(move, earlier);
}

/** The eviction would be refused in any case. Knowing that keeps a StatefulSet's partition from staying low meanwhile. */
function checkBudgets({ state, pod }: MoveOf<'replace'>, earlier: readonly Move[]): Answer {
  const spent = state.placement.budgets.find(({ spec: { selector } = {}, status: { disruptionsAllowed } = {} }) => {
    if (!selector || disruptionsAllowed === undefined || !matches(selector, pod.metadata.labels)) return false;
    const evicted = movesOf(earlier, 'replace').filter(
      (each) => isAvailable(state, each.slot) && matches(selector, each.pod.metadata.labels),
    );
    return evicted.length >= disruptionsAllowed;
  });
  return spent !== undefined && { reason: 'budget', name: spent.metadata.name };
}

/** Every ordinal at or above the partition would get the template's revision, so each must have earned it. */
export function checkPartition({ state, partition }: MoveOf<'set-partition'>): Answer {
  const { placement, current, intent } = state;
  const highest = updatedFrom(state) ?? ABOVE_EVERY_ORDINAL;
  if (partition >= highest) return partition > highest && { reason: 'downgrade' };
  if (placement.templateHash === state.stable.hash) return false;
  const hasEarned = (slot: Slot): boolean =>
    slot.index >= highest || (intent.replacements?.get(slot)?.hash ?? slot.hash) === current.hash;
  const isCurrent = isUpdating(state) && placement.templateHash === current.hash;
  return !(isCurrent && placement.slots.slice(partition).every(hasEarned)) && { reason: 'unearned' };
}

/** An abort gives a DaemonSet the stable's template, and only an update that goes on again gives it the candidate's. */
export function checkTemplate({ state, revision }: MoveOf<'set-template'>): Answer {
  if (!revision.template || state.placement.templateHash === undefined) return { reason: 'other-revision' };
  const isRetry = isUpdating(state) && revision === state.current && state.placement.templateHash === state.stable.hash;
  const isDue = mustRestore(state) ? revision === state.stable : isRetry && !isHeld(state, 'start');
  return !isDue && { reason: 'unearned' };
}

/** Kubernetes would delete an old pod at or above the partition by itself, past any disruption budget, unless it has the label. */
export function checkKept({ state, partition }: MoveOf<'set-partition'>): Answer {
  const { slots, templateHash } = state.placement;
  const exposed = slots.slice(partition, updatedFrom(state));
  const isUnkept = ({ pod, hash }: Slot): boolean => pod !== undefined && hash !== templateHash && !isKept(pod);
  return templateHash !== state.stable.hash && exposed.some(isUnkept) && { reason: 'unkept' };
}

/** A ready pod becomes available by time alone, which the precondition of its removal would not notice. */
export function isAboutToBeAvailable({ state, slot }: MoveOf<'replace'>): boolean {
  return !isAvailable(state, slot) && Number.isFinite(slotAvailableAt(state, slot));
}

/** Whether Kubernetes would create the slot's next pod from the revision that the move is for. */
export function comesBackAsMeant({ state, slot, revision }: MoveOf<'replace'>, earlier: readonly Move[]): boolean {
  const { owner, templateHash } = state.placement;
  const statefulSet = statefulSetOf(state);
  if (!revision.object || movesOf(earlier, 'set-template').length > 0) return false;
  if (!statefulSet) return isObserved(owner) && templateHash === revision.hash;
  const hash = slot.index >= partitionAfter(state, earlier) ? templateHash : statefulSet.status?.currentRevision;
  return hash === revision.hash;
}
