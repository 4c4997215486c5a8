import { guardOf } from '../guard/guard.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { Observation } from '../observe/observe.ts';
import { blockerOf } from '../planner/blockers.ts';
import { plan } from '../planner/plan.ts';
import { advance } from '../progress/advance.ts';
import { updateStateOf } from '../progress/commands.ts';
import { progressOf } from '../progress/deadline.ts';
import { observedState } from '../progress/state.ts';
import type { Evaluation } from '../report/decision.ts';
import { intentOf } from '../strategy/intent.ts';

/** Takes the update as far as it can go. Steps that are already satisfied cost no pass and no write of their own. */
export function evaluate(snapshot: Snapshot, observation: Observation): Evaluation {
  let update = updateStateOf(observation, snapshot.now);
  const guard = guardOf(snapshot, observation.rollout, observation.revisions, update);
  for (;;) {
    const observed = observedState(snapshot, observation, update, guard);
    const state = { ...observed, intent: intentOf(observed) };
    const gate = plan(state);
    const blocker = blockerOf(state, gate);
    const progress = progressOf(state, state.intent, blocker);
    const next = advance(state, blocker, progress);
    if (!next) return { state, gate, blocker, progress };
    update = next;
  }
}
