// A restart evicts pods, so that disruption budgets hold, and draws on the same budget of available pods as a scale-down.

import type { Pod } from '../../api/objects.ts';
import type { Gate } from '../gate/gate.ts';
import { type GateState, movesOf } from '../gate/moves.ts';
import { availableAmong, availableAt } from '../observe/pods.ts';

/** Each is journalled in the status. The next pass follows at once. */
const MOST_IN_A_PASS = 16;

export function planEvictions(gate: Gate, state: GateState): void {
  if (!state.restart) return;
  for (const { revision } of state.intent.targets) {
    const outdated = state.restart.outdated.get(revision) ?? [];
    const unready = outdated.filter((pod) => availableAt(pod, revision) > state.now);
    const evict = (pod: Pod): boolean =>
      movesOf(gate.moves, 'evict').length < MOST_IN_A_PASS && gate.admit({ kind: 'evict', state, revision, pod });
    for (const pod of unready) evict(pod);
    // The gate would say the same of each of the others as of the first that it refuses.
    for (const pod of availableAmong(outdated, revision, state.now)) if (!evict(pod)) break;
  }
}
