// The planner chooses which moves to propose, and in what order. Whether one is safe is for the gate alone to say.
import { Gate } from '../gate/gate.ts';
import { type GateState, type Level, trafficChangeOf } from '../gate/moves.ts';
import { isBlockedBySurge } from '../gate/pods.ts';
import { hasPlacement } from '../model/replacement.ts';
import { oldRevisions } from '../model/state.ts';
import { planReplacements } from './replacements.ts';
import { planEvictions } from './restart.ts';
import { planSelections, planSubsets, selectorsToYield } from './selectors.ts';
import { planSizes } from './sizes.ts';
import { planSplits } from './weights.ts';

/** Has the gate admit as much of the way to the intent as it will. */
export function plan(state: GateState): Gate {
  const gate = new Gate();
  if (hasPlacement(state)) planReplacements(gate, state);
  else planReplicaSets(gate, state);
  return gate;
}

/** First traffic, then sizes, then evictions. */
function planReplicaSets(gate: Gate, state: GateState): void {
  planTraffic(gate, state, 'normal');
  planSizes(gate, state);
  if (!makesProgress(gate) && isBlockedBySurge(state)) planTraffic(gate, state, 'least');
  planEvictions(gate, state);

  for (const splitter of state.leaving?.idle ?? []) gate.admit({ kind: 'release-route', state, splitter });
  const old = oldRevisions(state);
  const expired = old.slice(0, Math.max(0, old.length - (state.rollout.spec.revisionHistoryLimit ?? 10)));
  for (const revision of expired) gate.admit({ kind: 'delete-revision', state, revision });
}

/** The gate admits only one kind of traffic change in a pass, so the earlier lines take precedence. */
function planTraffic(gate: Gate, state: GateState, level: Level): void {
  for (const selector of selectorsToYield(state)) gate.admit({ kind: 'deselect', state, selector });
  planSplits(gate, state, level);
  planSelections(gate, state, level);
  planSubsets(gate, state);
}

function makesProgress({ moves }: Gate): boolean {
  return moves.some((move) => move.kind === 'resize' || trafficChangeOf(move));
}
