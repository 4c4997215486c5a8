// Which pods of a StatefulSet or DaemonSet to replace in this pass, and what keeps the others waiting.

import { matches } from '../../api/selector.ts';
import { isDown } from '../../workloads/pod-owner/daemon-set.ts';
import { isObserved } from '../../workloads/pod-owner/index.ts';
import { mayStart } from '../../workloads/pod-owner/nodes.ts';
import type { Slot } from '../../workloads/pod-owner/placement.ts';
import { ABOVE_EVERY_ORDINAL, isOrdered, partitionOf } from '../../workloads/pod-owner/stateful-set.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { Gate } from '../gate/gate.ts';
import { type GateState, type Move, movesOf } from '../gate/moves.ts';
import { partitionAfter } from '../gate/replacements.ts';
import type { Blocker } from '../model/blockers.ts';
import { mustRestore, statefulSetOf, updatedFrom, type WithPlacement } from '../model/replacement.ts';
import { currentStep, isUpdating, updating } from '../model/state.ts';
import { isAvailable, overdueAt } from '../observe/placement.ts';

type State = WithPlacement<GateState>;

/** Each is journalled in the status. The next pass follows at once. */
const MOST_IN_A_PASS = 16;

export function planReplacements(gate: Gate, state: State): void {
  const { placement, current, stable } = state;
  if (statefulSetOf(state)) planPartition(gate, state);
  else {
    const revision = mustRestore(state) ? stable : current;
    if (revision.hash !== placement.templateHash) gate.admit({ kind: 'set-template', state, revision });
  }
  // The order of the available pods is part of the intent, so none passes one that is refused.
  for (const [slot, revision] of due(state).slice(0, MOST_IN_A_PASS))
    if (!gate.admitAll(movesToReplace(gate, state, slot, revision)) && isAvailable(state, slot)) break;
}

/**
 * The partition is low only while a pod that is to be updated is away. At a pause it is above every ordinal again, since a
 * scale-up would otherwise give each new ordinal the candidate.
 */
function planPartition(gate: Gate, state: State): void {
  const { placement, stable, intent } = state;
  const statefulSet = statefulSetOf(state);
  if (!statefulSet) return;
  const admit = (partition: number): boolean => gate.admit({ kind: 'set-partition', state, partition });
  // Just after a promotion, a pod below the partition would come back on the revision before.
  const isPromoting = placement.templateHash === stable.hash && statefulSet.status?.currentRevision !== stable.hash;
  if (isPromoting && stable.object && admit(partitionOf(statefulSet))) return;
  const highest = updatedFrom(state) ?? ABOVE_EVERY_ORDINAL;
  const empty = placement.slots.filter(({ pod }) => !pod);
  const next = (isOrdered(statefulSet) ? empty.slice(0, 1) : empty).find((slot) => intent.replacements?.has(slot));
  if (!next || !admit(Math.min(highest, next.index))) admit(highest);
}

function due({ intent }: State): [Slot, Revision][] {
  return [...(intent.replacements ?? [])].filter(([slot]) => slot.pod);
}

function movesToReplace(gate: Gate, state: State, slot: Slot, revision: Revision): Move[] {
  const { pod, index } = slot;
  const mustLower = revision !== state.stable && statefulSetOf(state) && index < partitionAfter(state, gate.moves);
  return [
    ...(mustLower ? [{ kind: 'set-partition', state, partition: index } as const] : []),
    ...(pod ? [{ kind: 'replace', state, slot, pod, revision } as const] : []),
  ];
}

/** `pods` is what the revision that gains lacks, if it lacks any. */
export function replacementBlocker(gate: Gate, state: State, pods: Blocker | undefined): Blocker | undefined {
  const { placement, current } = state;
  const doubt = isUpdating(state) && !state.isSettling ? whyNoEvidence(state) : undefined;
  if (doubt) return doubt;
  // A DaemonSet that has no status yet would seem to need no pods.
  if (!statefulSetOf(state) && !placement.owner.status?.observedGeneration)
    return { kind: 'template', revision: current };
  const { template } = placement.owner.spec;
  const closed = placement.slots.find(({ pod, node }) => !pod && (isDown(node) || !mayStart(template, node)));
  if (closed && pods) return { kind: 'node', slot: closed, cause: pods };
  const overdue = placement.slots.find((slot) => overdueAt(slot) <= state.now);
  if (overdue && pods) return { kind: 'terminating', slot: overdue, cause: pods };
  const [next] = due(state);
  if (!next) return pods && (stuckOrdinal(state, pods) ?? pods);
  const isMoving = movesOf(gate.moves, 'replace').length > 0;
  const refusal = isMoving ? undefined : gate.refusalOfAll(movesToReplace(gate, state, ...next));
  // Naming each pod in its turn would cost several writes of the status for every one, and say no more than the count does.
  const isOnItsWay = ({ hash }: Slot): boolean => hash === undefined || (hash === current.hash && isUpdating(state));
  const awaitsKubernetes = refusal?.reason === 'other-revision' && placement.templateHash === next[1].hash;
  const isUsual = !refusal || awaitsKubernetes || ('slot' in refusal && isOnItsWay(refusal.slot));
  return pods && isUsual ? pods : { kind: 'replacement', slot: next[0], refusal, cause: pods };
}

/** Otherwise a step would count as reached with no pod, and those after it would judge none. */
function whyNoEvidence(state: State): Blocker | undefined {
  const { placement, current } = state;
  const { owner, templateHash, slots, kept } = placement;
  // Only a DaemonSet's status says how many nodes there are.
  if (templateHash !== current.hash || (!statefulSetOf(state) && !isObserved(owner)))
    return { kind: 'template', revision: current };
  const isEmptied = slots.length === 0 && kept.length > 0;
  if (isEmptied && !updating(state)?.promoteFull) return { kind: 'no-nodes', selector: undefined };
  const selector = currentStep(state)?.nodeSelector;
  const isChosen = ({ node }: Slot): boolean =>
    node !== undefined && matches({ matchLabels: selector }, node.metadata.labels);
  return selector && !slots.some(isChosen) ? { kind: 'no-nodes', selector } : undefined;
}

/** The candidate's pod may be missing only because an older one below it is not available. */
function stuckOrdinal(state: State, cause: Blocker): Blocker | undefined {
  const statefulSet = statefulSetOf(state);
  const [slot] = state.intent.replacements?.keys() ?? [];
  const lower = state.placement.slots.find((each) => !isAvailable(state, each));
  if (!statefulSet || !isOrdered(statefulSet) || !slot || !lower?.pod || lower.hash === state.current.hash)
    return undefined;
  return { kind: 'replacement', slot, refusal: { reason: 'ordinal', slot: lower }, cause };
}
