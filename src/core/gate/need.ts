// The numbers behind promises 3 and 4: the pods that a revision needs to be given traffic, and to keep what it has.

import type { BackendName } from '../../routers/router.ts';
import { BACKENDS } from '../../routers/weights.ts';
import { podsOfReferenced } from '../../workloads/referenced.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { Need } from '../model/blockers.ts';
import { targetOf, wantedSize } from '../model/intent.ts';
import { fewestAvailable, leastNeed, mostPods, need, type Share, sum } from '../model/limits.ts';
import { otherBackend } from '../model/routing.ts';
import {
  allSettled,
  backendsTo,
  hasUnreadable,
  isServing,
  selectorsOf,
  shareOfBackends,
  touches,
} from '../model/shares.ts';
import { abortOverdueAt, isUpdating, requiredOf, yieldsToWorkload } from '../model/state.ts';
import type { Traffic } from '../model/traffic.ts';
import { idleServiceToMove, isRetreatBySelector } from './backends.ts';
import { type GateState, type Move, type MoveOf, type TrafficChange, trafficChangeOf } from './moves.ts';

/** At N = 10, a share of 60% needs 6 available pods. With maxUnavailable 1 the least is 5. */
function podsToTake(state: GateState, revision: Revision, share: Share): Need {
  const { limits } = state;
  if (limits.replicas === 0) return exactly(0, 'share');
  const [enough, why] = allowance(state, revision, share);
  const normal = need(limits, share);
  return {
    normal: Math.max(1, Math.min(enough, normal)),
    least: Math.max(1, Math.min(enough, leastNeed(limits, share))),
    why: enough < normal ? why : 'share',
  };
}

/** The cases in which fewer pods than the share needs are enough. */
function allowance(state: GateState, revision: Revision, share: Share): [pods: number, why: Need['why']] {
  const { intent, update, limits, strategy, now } = state;
  if (revision === state.stable) {
    // With dynamicStableScale it has given up pods, and must have them back first.
    if (update.stableShrunk) return [now >= abortOverdueAt(state) ? 1 : limits.replicas, 'stable'];
    // It served everything a moment ago, and waiting for a lost pod would keep requests on a worse revision.
    return [update.phase === 'aborted' ? 1 : fewestAvailable(limits), 'stable'];
  }
  const { pinned, size } = targetOf(intent, revision);
  const isStepsShare = isUpdating(state) && revision === state.current && share.weight <= intent.split.weight;
  const byThreshold = isStepsShare
    ? requiredOf(state, need(limits, { ...share, weight: intent.split.weight }))
    : limits.replicas;
  const forAnyShare = pinned ? requiredOf(state, size) : strategy.blueGreen ? fewestAvailable(limits) : limits.replicas;
  return [Math.min(byThreshold, forAnyShare), 'manifest'];
}

/** The same for a share that comes by weight, through this backend. */
export function podsForWeight(state: GateState, backend: BackendName, share: Share): Need {
  const { intent, traffic, limits } = state;
  const [gainer, loser] = [intent.backends[backend], intent.backends[otherBackend(backend)]];
  const pods = podsToTake(state, gainer, share);
  // At N = 2000 a unit of weight is 20 pods. With a surge of 1, neither side can free or find that many until the unit has
  // moved. So one unit may move first, once the other side has nothing left to give.
  const live = shareOfBackends(traffic, [backend]);
  const isNextUnit = share.weight > live.weight && share.weight <= live.weight + 1;
  const leastOfLoser = Math.max(1, leastNeed(limits, shareOfBackends(traffic, [otherBackend(backend)])));
  const movesFirst = isNextUnit && (loser === gainer || loser.size <= leastOfLoser);
  return movesFirst ? { ...pods, least: podsToTake(state, gainer, live).least } : pods;
}

/** The same for the share that comes with a Service or subset. */
export function podsToBeSelected(move: MoveOf<'select'>): Need {
  const { state, selector, backend, revision } = move;
  const { traffic, limits, strategy, referenced, current, stable } = state;
  if (limits.replicas === 0 || idleServiceToMove(state) === selector) return exactly(0, 'share');
  // Until its first hash a selector may be serving through a Deployment's pods, all of which the hash cuts off.
  const isMigrating =
    backend === 'stable' && !strategy.canary.trafficRouting && referenced && podsOfReferenced(referenced).size > 0;
  if (!selector.adopted && !selector.hashes[backend] && (current === stable || isMigrating))
    return exactly(limits.replicas, 'share');
  if (!strategy.routed) return exactly(Math.max(1, podsWithoutRouter(move)), 'share');
  if (isRetreatBySelector(move) || hasUnreadable(traffic))
    return podsToTake(state, revision, shareOfBackends(traffic, BACKENDS));

  const gained = shareOfBackends(traffic, [backend]);
  const hasBoth = gained.weight > 0 && touches(traffic, otherBackend(backend), revision.hash);
  const share = hasBoth ? shareOfBackends(traffic, BACKENDS) : gained;
  if (selector.adopted || revision !== stable) return podsToTake(state, revision, share);
  // A stable that has never had the backend is not taking traffic back, and gets no allowance for that.
  return { normal: Math.max(1, need(limits, share)), least: Math.max(1, leastNeed(limits, share)), why: 'share' };
}

function podsWithoutRouter({ state, selector, backend, revision }: MoveOf<'select'>): number {
  const all = requiredOf(state, targetOf(state.intent, revision).size);
  const from = selector.hashes[backend];
  if (!from) return backend === 'canary' && selector.adopted ? 1 : all;
  // Too few pods are better than none: the revision that it selects has none, or is about to lose its last.
  const selected = state.revisions.find(({ hash }) => hash === from);
  if (backend === 'canary' || !selected?.available) return 1;
  const others = sum(state.revisions, (other) => (other === selected ? 0 : other.available));
  return !hasRoomForLastPod(state) && others >= fewestAvailable(state.limits) ? 1 : all;
}

/** The size below which a revision may not shrink. The `earlier` moves of the pass may be landing at the same time. */
export function podsToKeep(state: GateState, revision: Revision, earlier: readonly Move[]): Need {
  const { limits, traffic, intent, strategy } = state;
  const changes = earlier.map(trafficChangeOf);
  if (limits.replicas === 0) {
    // A Rollout that yields to its workload keeps its pods until requests can reach the workload's.
    const waits = yieldsToWorkload(state) && (changes.includes('hashes') || !allSettled(traffic.selectors));
    return exactly(waits ? revision.size : 0, 'unsettled');
  }
  // A backend without weight still has callers of its own, and some routers fail every request when it has no endpoint.
  const backends = backendsTo(traffic, revision.hash);
  const leaving = backends.filter((backend) => intent.backends[backend] !== revision);
  if (!strategy.routed)
    return exactly(
      leaving.includes('stable') && revision.available > 0 && hasRoomForLastPod(state) ? 1 : 0,
      'endpoint',
    );
  if (mayHaveAnyShare(traffic, changes, backends.length > 0)) return exactly(limits.replicas, 'unsettled');

  // A stable backend without a hash reaches every revision, and the stable is the one that it relies on.
  const servesUnhashed =
    revision === state.stable && selectorsOf(traffic, 'stable').some(({ hashes }) => !hashes.stable);
  const share = shareOfBackends(traffic, servesUnhashed ? [...new Set(['stable' as const, ...backends])] : backends);
  const serves = share.weight > 0 || isServing(traffic, revision.hash);
  const isEndpoint = leaving.length > 0 || (backends.length > 0 && traffic.needsStablePod);
  // A pin lowers the need for the step's own weight, not for one that is still on its way down.
  const target = targetOf(intent, revision);
  const pin = target.pinned && share.weight <= intent.split.weight ? wantedSize(target) : limits.replicas;
  const normal = Math.max(Math.min(pin, need(limits, share)), serves || isEndpoint ? 1 : 0);
  // Pods that are not available serve nobody, and a singleton must stop before it can start again.
  const least = Math.max(leastNeed(limits, share), serves && mostPods(limits) > 1 ? 1 : 0);
  return { normal, least: Math.min(normal, least, revision.available), why: serves ? 'share' : 'endpoint' };
}

/** Until a change has settled, proxies may act on the state before it, the state after it, or a mix of the two. */
function mayHaveAnyShare(traffic: Traffic, changes: (TrafficChange | undefined)[], hasBackend: boolean): boolean {
  if (
    BACKENDS.some((backend) => changes.includes(backend)) ||
    !allSettled(traffic.selectors) ||
    !allSettled(traffic.lost)
  )
    return true;
  // A backend that cannot be read may lead to any revision, and a route that cannot be read may use any backend.
  if (hasUnreadable(traffic)) return hasBackend || traffic.closedBackends.length > 0;
  return hasBackend && (changes.includes('weights') || !allSettled(traffic.splitters));
}

/** Without a router, whether maxSurge leaves a pod for the revision that the stable Service is leaving. */
function hasRoomForLastPod({ limits, stable, intent }: GateState): boolean {
  // A stable that the Service is leaving has no pods once the step settles, whatever stands in meanwhile.
  const staying = intent.targets.filter(({ revision }) => revision !== stable || intent.backends.stable === stable);
  return sum(staying, (target) => target.size) < mostPods(limits);
}

function exactly(pods: number, why: Need['why']): Need {
  return { normal: pods, least: pods, why };
}
