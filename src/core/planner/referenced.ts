// How many pods the workload that a Rollout has taken over from gives up.
// This applies in every pass, so a sync that scales the workload up again is reversed.

import { REVISION } from '../../api/labels.ts';
import {
  hasFinalizer,
  podsOfReferenced,
  type ReferencedWorkload,
  scalesWorkloadDown,
} from '../../workloads/referenced.ts';
import { finalizerChange, type SingleMove } from '../gate/changes.ts';
import { bookkeeping, type Gate, type Write } from '../gate/gate.ts';
import type { GateState } from '../gate/moves.ts';
import { isMigrated, servingPods } from '../model/state.ts';

/** The workload gives up nothing until the Rollout has the finalizer, by which it gets its pods back. */
export function referencedWrites(gate: Gate, state: GateState, phase: string | undefined): Write[] {
  const { rollout, current, referenced, faults } = state;
  if (rollout.metadata.deletionTimestamp || faults.spec.length > 0) return [];
  const isWanted = scalesWorkloadDown(rollout);
  if (isWanted === hasFinalizer(rollout))
    return isWanted && referenced ? scaleDown(gate, state, referenced, phase) : [];
  // The pass that numbers a revision writes the Rollout already, and a second write would be refused.
  if (rollout.metadata.annotations?.[REVISION] !== String(current.number)) return [];
  return isWanted
    ? [bookkeeping(finalizerChange(rollout, true))]
    : gate.writesFor({ kind: 'remove-finalizer', rollout });
}

function scaleDown(gate: Gate, state: GateState, referenced: ReferencedWorkload, phase: string | undefined): Write[] {
  const move = (size: number, replaced: number): SingleMove => ({
    kind: 'scale-referenced',
    state,
    referenced,
    size,
    replaced,
  });
  // Once the migration is done nothing is owed to the workload, so no later trouble revives it.
  if (phase === 'Healthy' && isMigrated(state)) return gate.writesFor(move(0, 0));
  if (state.rollout.spec.workloadRef?.scaleDown !== 'progressively') return [];
  const { size, replaced } = podsOfReferenced(referenced);
  // It gives up a pod for each of the Rollout's that serves, and gets back those that a failure has left uncovered.
  const spare = servingPods(state) - replaced;
  const next = Math.max(
    0,
    size - (phase === 'Degraded' && state.current === state.stable ? spare : Math.max(0, spare)),
  );
  return gate.writesFor(move(next, replaced + size - next));
}
