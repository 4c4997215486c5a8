import { guardOf } from '../guard/guard.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { UpdateState } from '../model/state.ts';
import type { Observation } from '../observe/observe.ts';
import { blockerOf } from '../planner/blockers.ts';
import { plan } from '../planner/plan.ts';
import { advance } from '../progress/advance.ts';
import { progressOf } from '../progress/deadline.ts';
import { observedState } from '../progress/state.ts';
import type { Evaluation } from '../report/decision.ts';
import { unapprovedAt } from '../strategy/exposure.ts';
import { intentOf } from '../strategy/intent.ts';

/** Takes the update as far as it can go. Steps that are already satisfied cost no pass and no write of their own. */
export function evaluate(snapshot: Snapshot, observation: Observation, commanded: UpdateState): Evaluation {
  let update = commanded;
  const guard = guardOf(snapshot, observation.rollout, observation.revisions, update);
  for (;;) {
    const unchecked = observedState(snapshot, observation, update, guard);
    const unapproved = unapprovedAt(unchecked);
    const observed =
      unapproved.length > 0 ? observedState(snapshot, observation, update, guard, unapproved) : unchecked;
    const state = { ...observed, intent: intentOf(observed) };
    const gate = plan(state);
    const blocker = blockerOf(state, gate);
    const progress = progressOf(state, state.intent, blocker);
    const next = advance(state, blocker, progress);
    if (!next) return { state, gate, blocker, progress };
    update = next;
  }
}
