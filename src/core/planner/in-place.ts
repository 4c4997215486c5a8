// The finalizer of a Rollout in place, which it has only while an update is open, so that uninstalling at rest leaves none.

import { ROLLOUT } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { hasFinalizer } from '../../workloads/referenced.ts';
import { finalizerChange } from '../gate/changes.ts';
import { bookkeeping, type Gate, type Write } from '../gate/gate.ts';
import type { GateState } from '../gate/moves.ts';
import { mustOutlastDeletion } from '../model/in-place.ts';

/** `others` are the pass's other writes. A second one to the Rollout would be refused, so this waits for the next pass. */
export function finalizerWrites(gate: Gate, state: GateState, stored: KubeObject, others: Write[]): Write[] {
  const isWanted = mustOutlastDeletion(state, stored);
  if (isWanted === hasFinalizer(stored) || others.some(({ ref }) => ref.kind === ROLLOUT)) return [];
  if (!isWanted) return gate.writesFor({ kind: 'remove-finalizer', rollout: stored, state });
  return stored.metadata.deletionTimestamp ? [] : [bookkeeping(finalizerChange(stored, true))];
}
