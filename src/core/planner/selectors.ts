// Which Services and subsets to point elsewhere.

import { BACKENDS } from '../../routers/weights.ts';
import { carriesTooMuch, needsNoSettledWeights } from '../gate/backends.ts';
import type { Gate } from '../gate/gate.ts';
import type { GateState, Level, MoveOf } from '../gate/moves.ts';
import { hasUnreadable, selectorsOf } from '../model/shares.ts';
import { type ObservedState, yieldsToWorkload } from '../model/state.ts';
import type { LiveSelector } from '../model/traffic.ts';
import { claimable } from '../observe/claims.ts';

export function planSelections(gate: Gate, state: GateState, level: Level): void {
  for (const backend of BACKENDS) {
    const revision = state.intent.backends[backend];
    for (const selector of selectorsOf(state.traffic, backend)) {
      const move: MoveOf<'select'> = { kind: 'select', state, selector, backend, revision, level };
      if (selector.hashes[backend] !== revision.hash && !followsWeight(move)) gate.admit(move);
    }
  }
}

/** Traffic returns to the stable by weight where it can, since that can go a part at a time as the stable's pods start. */
function followsWeight(move: MoveOf<'select'>): boolean {
  const { state, backend } = move;
  return backend === 'canary' && carriesTooMuch(state) && !needsNoSettledWeights(move) && !hasUnreadable(state.traffic);
}

/** The selectors that are to lose their hashes, so that they reach the referenced workload's pods again. */
export function selectorsToYield(state: ObservedState): LiveSelector[] {
  const isHashed = ({ ref, hashes }: LiveSelector): boolean =>
    claimable(ref.kind.kind) !== undefined && Object.values(hashes).some(Boolean);
  return yieldsToWorkload(state) ? state.traffic.selectors.filter(isHashed) : [];
}

/** Serin's Istio routes reach an experiment by its Service, but Argo Rollouts adds a subset too, and a plugin may route by it. */
export function planSubsets(gate: Gate, state: GateState): void {
  for (const selector of state.traffic.selectors.filter(({ arms }) => arms)) {
    for (const { service } of state.traffic.experimentBackends) {
      const isWanted = state.intent.experiment?.some((backend) => backend.service === service) === true;
      if (isWanted !== selector.arms?.includes(service))
        gate.admit({ kind: isWanted ? 'add-subset' : 'remove-subset', state, selector, service });
    }
  }
}
