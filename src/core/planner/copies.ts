// Making the copies of configuration that revisions need, and deleting those that none does.

import { COPIES, refTo } from '../../api/kinds.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
import type { ConfigKind } from '../../api/schema/config.ts';
import { parseTime } from '../../api/time.ts';
import { copyCreation } from '../../workloads/config/copies.ts';
import { bookkeeping, type Gate, type Write } from '../gate/gate.ts';
import type { GateState } from '../gate/moves.ts';
import { isCopyInUse } from '../model/copies-in-use.ts';
import type { ObservedState } from '../model/state.ts';
import { RESTORE_MS } from '../observe/claims.ts';
import { adoption } from './adoption.ts';

/** Each takes a place in the journal. The next pass takes the next lot. */
const MOST_IN_A_PASS = 8;

export function copyCreations({ rollout, copyNeeds }: Pick<ObservedState, 'rollout' | 'copyNeeds'>): Write[] {
  return copyNeeds.toCreate.map((original) => bookkeeping(copyCreation(rollout, original, original.object)));
}

/** Adopts the copies that have lost their owner and are in use, and deletes the ones that are not in use. */
export function copyUpkeep(gate: Gate, state: GateState): Write[] {
  const { rollout, config, now } = state;
  if (rollout.metadata.deletionTimestamp) return [];
  const writes: Write[] = [];
  for (const copy of config.copies) {
    if (writes.length === MOST_IN_A_PASS) break;
    const kind = COPIES[copy.kind as ConfigKind];
    if (!controllerOf(copy) && isCopyInUse(state, copy)) writes.push(adoption(kind, copy, rollout));
    else if (now >= keptUntil(copy))
      writes.push(...gate.writesFor({ kind: 'delete-copy', state, ref: refTo(kind, copy), copy }));
  }
  return writes;
}

/** A restore that has brought a copy without its owner may yet bring the ReplicaSet that uses it. */
export function keptUntil(copy: KubeObject): number {
  return controllerOf(copy) ? 0 : (parseTime(copy.metadata.creationTimestamp) ?? 0) + RESTORE_MS;
}
