// What a split or a selection does to the backends.

import type { BackendName, Split } from '../../routers/router.ts';
import { BACKENDS } from '../../routers/weights.ts';
import type { WeightedBackend } from '../model/checks.ts';
import { type Share, sum } from '../model/limits.ts';
import { otherBackend } from '../model/routing.ts';
import { hasIdleService, isSelected, mustRetreatBySelector } from '../model/selection.ts';
import { canaryWeight, liveRoutes, selectorsOf, selects } from '../model/shares.ts';
import { isUpdating } from '../model/state.ts';
import type { LiveSelector } from '../model/traffic.ts';
import { isInTraffic } from '../observe/experiment-backends.ts';
import type { GateState, Move, MoveOf } from './moves.ts';

/** The backends that some rule of the object would send more requests to: `stable`, `canary`, or an experiment's Service. */
export function gainsOf({ splitter, split }: MoveOf<'split'>): { own: BackendName[]; experiment: string[] } {
  const [before, after] = [splitter.arms ?? {}, split.arms ?? {}];
  const opensRoute = split.routes.some(
    ({ name }) => !splitter.routes.includes(name) && (splitter.onlyRoute ?? name) === name,
  );
  const gains = {
    stable: splitter.weights.some((live) => split.weight + totalOf(after) < live + totalOf(before)),
    canary: opensRoute || splitter.weights.some((live) => split.weight > live),
  };
  return {
    own: BACKENDS.filter((backend) => gains[backend]),
    experiment: Object.keys(after).filter((service) => (after[service] ?? 0) > (before[service] ?? 0)),
  };
}

/** The share that the backend's revision would have in all, or a share of 0 if that total does not rise. */
export function shareGained({ state, splitter, split }: MoveOf<'split'>, backend: BackendName): Share {
  const { traffic, intent } = state;
  const { total } = traffic;
  const other = otherBackend(backend);
  const hasBoth = selects(traffic, other, intent.backends[backend].hash) && !traffic.closedBackends.includes(other);
  const shareAt = (canary: number, experiment: Split['arms']): number => {
    if (hasBoth) return total - totalOf(experiment);
    return backend === 'canary' ? canary : total - canary - totalOf(experiment);
  };
  const weight = shareAt(split.weight, split.arms);
  return { weight: splitter.weights.some((live) => weight > shareAt(live, splitter.arms)) ? weight : 0, total };
}

function totalOf(weights: Split['arms'] = {}): number {
  return sum(Object.values(weights), (weight) => weight);
}

/**
 * Whether the backend leads where the intent says. Without a hash it does so among others, which is enough for the stable
 * backend, and for one whose hash is about to be put back.
 */
export function leadsToIntended(state: GateState, backend: BackendName): boolean {
  const revision = state.intent.backends[backend];
  const leadsThere = ({ hashes, removed }: LiveSelector): boolean =>
    (hashes[backend] ?? removed?.[backend]) === revision.hash || (backend === 'stable' && !hashes.stable);
  return isSelected(state, backend, revision) && selectorsOf(state.traffic, backend).every(leadsThere);
}

/** Whether every proxy knows where the backend leads. A hash that was removed for a while has kept none from its revision. */
export function isBackendSettled({ traffic, intent }: GateState, backend: BackendName): boolean {
  return selectorsOf(traffic, backend).every(
    ({ settled, settledOn }) => settled || settledOn?.[backend] === intent.backends[backend].hash,
  );
}

/**
 * Whether the move only puts back a hash that somebody has removed, as an apply does. Until then the backend leads to every
 * revision, so this waits for nothing. The stable's hash is known even where there is no stamp.
 */
export function restoresHash({ state, selector, backend, revision }: MoveOf<'select'>): boolean {
  if (!selector.adopted || selector.hashes[backend]) return false;
  return selector.removed?.[backend] === revision.hash || (backend === 'stable' && revision === state.stable);
}

/** Whether the Experiment has been told to keep its pods, and every proxy knows this Service and any subset for it. */
export function isReadyForWeight(
  { checks, traffic, now }: GateState,
  { service, settlesAt }: WeightedBackend,
): boolean {
  const hasSubset = traffic.selectors.every(({ arms, settled }) => !arms || (settled && arms.includes(service)));
  return checks.step?.object !== undefined && isInTraffic(checks.step.object) && settlesAt <= now && hasSubset;
}

/** No weight can bring the traffic back, so the canary backend itself goes to the stable, with all that it may carry. */
export function isRetreatBySelector({ state, backend, revision }: MoveOf<'select'>): boolean {
  return backend === 'canary' && revision === state.stable && mustRetreatBySelector(state);
}

/** Whether a selection can ignore the weights: there are none, it restores a hash, or the stable has the pods for every request. */
export function needsNoSettledWeights(move: MoveOf<'select'>): boolean {
  const { state, selector, backend, revision } = move;
  const regainsHash =
    state.current === state.stable && !selector.hashes[backend] && revision.available >= state.limits.replicas;
  return !state.strategy.routed || regainsHash || restoresHash(move) || isRetreatBySelector(move);
}

/** Whether the canary backend has a weight or a managed route that the steps so far have not given it. */
export function carriesTooMuch({ traffic, intent: { split, detour } }: GateState): boolean {
  const hasStrayRoute = liveRoutes(traffic).some((name) => !split.routes.some((route) => route.name === name));
  return hasStrayRoute || (detour !== 'takeover' && canaryWeight(traffic) > split.weight);
}

/**
 * The idle Service that has yet to select the new revision. It must before that has a pod, because a load balancer's
 * controller gives a readiness gate only to a pod that a Service selects as it is created.
 */
export function idleServiceToMove(state: GateState): LiveSelector | undefined {
  const { traffic, current, intent } = state;
  if (!isUpdating(state) || intent.backends.canary !== current || !hasIdleService(state)) return undefined;
  return traffic.selectors.find(
    ({ ref, hashes }) => ref.name === traffic.services.canary && 'canary' in hashes && hashes.canary !== current.hash,
  );
}

/**
 * Whether two changes of traffic need no wait between them. Without a router there is no weight to go by. And a retreat must
 * not wait behind a weight that the API server keeps refusing: should both land, both lead to the stable. Nor does a hash that is
 * put back wait, since the other change has been judged as if it were there.
 */
export function mayGoTogether(earlier: Move, move: Move): boolean {
  if (move.kind !== 'select') return false;
  if (earlier.kind === 'split' && earlier.splitter.refused && isRetreatBySelector(move)) return true;
  const isSameObject = 'selector' in earlier && earlier.selector === move.selector;
  return !move.state.strategy.routed || (restoresHash(move) && !isSameObject);
}
