// The changes to a StatefulSet or DaemonSet and its pods.

import { type Change, deletionOf, normalEvent, type RolloutEvent } from '../../api/changes.ts';
import type { StatefulSet } from '../../api/in-place/objects.ts';
import { describeRef, REVISION_POD, refTo } from '../../api/kinds.ts';
import { AWAITED_NODES, RESTORED_FROM } from '../../api/labels.ts';
import {
  holdChanges,
  ownerRef,
  ownershipChanges,
  podLabelChanges,
  statusChanges,
} from '../../workloads/pod-owner/changes.ts';
import { awaitedNodes, isDown } from '../../workloads/pod-owner/daemon-set.ts';
import { mayStart } from '../../workloads/pod-owner/nodes.ts';
import type { Slot } from '../../workloads/pod-owner/placement.ts';
import { statefulSetOf, updatedFrom, type WithPlacement } from '../model/replacement.ts';
import { isAvailable } from '../observe/placement.ts';
import { type Move, type MoveOf, movesOf } from './moves.ts';
import { partitionAfter } from './replacements.ts';

/** A pod is removed only after the write that decides what takes its place. The workload gets one write in a pass at most. */
export function replacementChanges(state: WithPlacement, moves: readonly Move[]): Change[][] {
  const { owner, kept, unwanted } = state.placement;
  const replacements = movesOf(moves, 'replace');
  const held = heldChanges(state, moves);
  const statefulSet = statefulSetOf(state);
  const upkeep = [...(statefulSet ? statusChanges(statefulSet, statusFields(state)) : []), ...ownershipChanges(owner)];
  const staying = kept.filter((pod) => !replacements.some((move) => move.pod === pod));
  return [
    [...held, ...replacements.map(removalOf)],
    held.length > 0 ? [] : upkeep.slice(0, 1),
    ...podLabelChanges({ kept: staying, unwanted }).map((change) => [change]),
  ];
}

function heldChanges(state: WithPlacement, moves: readonly Move[]): Change[] {
  const { rollout, placement, stable } = state;
  const { owner, templateHash } = placement;
  const [move] = movesOf(moves, 'set-template');
  const isRestored = templateHash === undefined || templateHash === stable.hash;
  const recorded = isRestored ? owner.metadata.annotations?.[RESTORED_FROM] : undefined;
  return holdChanges(owner, {
    releasedBy: rollout.metadata.name,
    partition: partitionAfter(state, moves),
    updatedFrom: updatedFrom(state),
    template: move?.revision.template,
    restoredFrom: move ? (move.revision === stable ? templateHash : undefined) : recorded,
    awaitedNodes: awaitedAfter(state, moves),
    event: move && templateEvent(move),
  });
}

/** A return to the stable does not wait for a node whose pod was down already, since that node may never come back. */
function awaitedAfter(state: WithPlacement, moves: readonly Move[]): string | undefined {
  const { placement, stable } = state;
  const { owner, slots, templateHash } = placement;
  if (templateHash === undefined) return owner.metadata.annotations?.[AWAITED_NODES];
  const before = awaitedNodes(owner, stable.hash, templateHash);
  const isBack = (slot: Slot): boolean => slot.hash === templateHash && isAvailable(state, slot) && !isDown(slot.node);
  const removed = movesOf(moves, 'replace')
    .filter(
      ({ slot, revision }) =>
        revision !== stable || (isAvailable(state, slot) && mayStart(owner.spec.template, slot.node)),
    )
    .map(({ slot }) => slot);
  const isAwaited = (slot: Slot, name: string): boolean =>
    removed.includes(slot) || (before.includes(name) && !isBack(slot));
  const names = slots.flatMap((slot) =>
    slot.node && isAwaited(slot, slot.node.metadata.name) ? slot.node.metadata.name : [],
  );
  return names.length > 0 ? [templateHash, ...names].join(' ') : undefined;
}

function templateEvent({ state, revision }: MoveOf<'set-template'>): RolloutEvent {
  const message = `Gave ${describeRef(ownerRef(state.placement.owner))} the template of revision ${revision.number}`;
  return normalEvent('TemplateRestored', message);
}

/**
 * The policy denies Kubernetes a status in which it changes the current revision, as it does once every pod is updated and ready.
 * Until the promotion Serin writes that status in its place, or the StatefulSet would seem to lack its last pod.
 */
function statusFields(state: WithPlacement): StatefulSet['status'] {
  const { placement, stable, current } = state;
  const { owner, slots, unwanted, templateHash } = placement;
  if (!stable.object) return {};
  const isWhole = current !== stable && templateHash === current.hash && current.reported.ready === slots.length;
  if (!isWhole || unwanted.length > 0) return { currentRevision: stable.hash };
  // Kubernetes leaves out a count of zero.
  const [pods, available] = [current.size || undefined, current.available];
  return {
    currentRevision: stable.hash,
    updateRevision: current.hash,
    observedGeneration: owner.metadata.generation,
    replicas: current.size,
    currentReplicas: undefined,
    updatedReplicas: pods,
    readyReplicas: pods,
    availableReplicas: available,
  };
}

/** A budget that two broken pods have overdrawn would refuse the eviction of either, and so the very abort that mends them. */
function removalOf({ state, slot, pod, revision }: MoveOf<'replace'>): Change {
  const verb = isAvailable(state, slot) ? 'evict' : 'delete';
  const message = `${verb === 'evict' ? 'Evicted' : 'Deleted unready'} pod ${pod.metadata.name}, to replace it with one of revision ${revision.number}`;
  return { ...deletionOf(refTo(REVISION_POD, pod), pod, verb), event: normalEvent('ReplacingPod', message) };
}
