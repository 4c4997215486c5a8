import type { Revision } from '../../workloads/workload.ts';
import { whyUnmeasured } from '../checks/progress.ts';
import type { WeightedBackend } from '../model/checks.ts';
import { isHeld, isHeldByPolicy } from '../model/holds.ts';
import { type Intent, NO_SPLIT, type Target } from '../model/intent.ts';
import { fewestAvailable, leastNeed, mostPods, need, sum } from '../model/limits.ts';
import { cappedSplit, type PodSplit, routedSplit } from '../model/pod-split.ts';
import { isSelected } from '../model/selection.ts';
import { canaryWeight, liveRoutes, routedServices, shareOf, shareOfBackends, touches } from '../model/shares.ts';
import { isUpdating, type ObservedState, oldRevisions, updating, yieldsToWorkload } from '../model/state.ts';
import { type Settings, settingsAt } from '../model/steps.ts';
import { retiredTargets } from './delays.ts';
import { canaryBackend, restingSize, roomForStable, yieldIfUnhealthy } from './shared.ts';

/**
 * A canary behind a router. Where the rules for its sizes conflict:
 * - A stable with weight 0 keeps one pod for a router that fails without one, unless the canary needs that room under
 *   maxSurge.
 * - A header route or mirror gives the canary one pod, or its floor. Where N + maxSurge is 1, the route is left out.
 * - Pinned pods, and those that an explicit `abortScaleDownDelaySeconds` keeps, do not count against maxSurge.
 */
export function routedIntent(state: ObservedState): Intent {
  const { revisions, stable, strategy, update } = state;
  const toStable = (targets: Target[]): Intent => ({ targets, backends: { stable, canary: stable }, split: NO_SPLIT });
  // This is so at rest, after a promotion, on abort and on a return to the stable alike.
  if (!isUpdating(state)) return toStable([{ revision: stable, size: restingSize(state) }, ...retiredTargets(state)]);
  if (yieldsToWorkload(state)) return toStable(revisions.map((revision) => ({ revision, size: 0 })));
  const asked = settingsAt(strategy.canary, update.step);
  const settings = isHeld(state, 'growth') ? heldSettings(state, asked) : asked;
  return isCanaryBackendTaken(state) ? pastSupersededCanary(state, settings) : toStep(state, settings);
}

function toStep(state: ObservedState, settings: Settings): Intent {
  const { current, stable, limits } = state;
  const pods = podsFor(state, settings);
  const pinned = settings.pin !== undefined;
  // Until its traffic has moved, a side follows N for the traffic that it has.
  const canarySize = pinned ? pods.canary : Math.max(pods.canary, liveNeedOfCanary(state));
  const stablePods = Math.max(pods.stable, liveNeed(state, stable), stablePodsThatFit(state, canarySize));
  const canary = canaryBackend(state, canarySize);
  const weight = weightAt(state, settings);
  const isOpen = canary === current && (pods.canary > 0 || limits.replicas === 0);
  return {
    targets: [
      { revision: stable, size: yieldIfUnhealthy(state, stablePods, pinned ? 0 : canarySize) },
      { revision: current, size: canarySize, pinned },
      ...retiredTargets(state),
    ],
    backends: { stable, canary },
    split: isOpen ? { weight, routes: settings.routes } : NO_SPLIT,
    experiment: isHeld(state, 'growth') ? heldExperiment(state) : state.checks.backends,
  };
}

/** A step that leaves the stable no pod gives the canary all the traffic. */
export function weightAt(state: ObservedState, settings: Settings): number {
  const isStableEmpty = podsFor(state, settings).stable === 0 && state.limits.replicas > 0;
  return isStableEmpty ? state.traffic.total : settings.traffic.weight;
}

/** The canary backend still carries traffic to the revision of an earlier update. */
function isCanaryBackendTaken({ revisions, current, traffic }: ObservedState): boolean {
  const busy = canaryWeight(traffic) > 0 || liveRoutes(traffic).length > 0;
  return busy && revisions.some((revision) => revision !== current && touches(traffic, 'canary', revision.hash));
}

/** That traffic first returns to the stable. If the stable cannot take it, the new revision does. */
function pastSupersededCanary(state: ObservedState, settings: Settings): Intent {
  const { current, stable, limits, traffic, strategy } = state;
  const takeover =
    updating(state)?.stableUnhealthy && !isHeld(state, 'start') && !isHeldByPolicy(state) && hasRoomForTakeover(state);
  // Pods for the first step start meanwhile, unless the stable needs their room or their Service must select them first.
  const early =
    strategy.capped || (strategy.canary.pingPong && current.size === 0) ? 0 : podsFor(state, settings).canary;
  const canarySize = takeover ? Math.max(early, need(limits, shareOfBackends(traffic, ['canary']))) : early;
  return {
    targets: [
      { revision: stable, size: takeover ? yieldIfUnhealthy(state, limits.replicas, canarySize) : limits.replicas },
      { revision: current, size: canarySize },
      ...retiredTargets(state),
    ],
    backends: { stable, canary: takeover ? current : canaryBackend(state, canarySize) },
    split: NO_SPLIT,
    detour: takeover ? 'takeover' : 'return',
  };
}

/** Both canaries must have the pods for that traffic at once. Where maxSurge has no room for that, the room is the stable's. */
function hasRoomForTakeover(state: ObservedState): boolean {
  const { strategy, limits, traffic, stable } = state;
  const least = Math.max(1, leastNeed(limits, shareOfBackends(traffic, ['canary'])));
  const serving = sum(oldRevisions(state), ({ hash, available }) =>
    touches(traffic, 'canary', hash) ? Math.min(least, available) : 0,
  );
  return !strategy.capped || stable.available + serving + least <= mostPods(limits);
}

function podsFor(state: ObservedState, settings: Settings): PodSplit {
  const { limits, strategy } = state;
  const byWeight = splitFor(state, settings);
  const canary = byWeight.canary || podsForRoutes(state, settings);
  if (isHeld(state, 'growth')) return { canary: heldCanary(state, canary), stable: byWeight.stable };
  // A canary pinned at no pods can take no traffic, so the stable keeps it all.
  if (canary === 0) return { canary, stable: limits.replicas };
  return {
    canary,
    stable: strategy.capped && !settings.pin ? Math.min(byWeight.stable, mostPods(limits) - canary) : byWeight.stable,
  };
}

function splitFor({ limits, strategy }: ObservedState, settings: Settings): PodSplit {
  return strategy.capped ? cappedSplit(limits, settings) : routedSplit(limits, settings, strategy.dynamic);
}

/** A header route or mirror has no weight, but must lead somewhere. */
function podsForRoutes({ limits, strategy }: ObservedState, { routes, pin, floor }: Settings): number {
  if (routes.length === 0 || pin) return 0;
  const room = strategy.capped ? mostPods(limits) - Math.max(1, fewestAvailable(limits)) : limits.replicas;
  return Math.min(Math.max(1, floor), room, limits.replicas);
}

function liveNeed({ limits, traffic, strategy }: ObservedState, revision: Revision): number {
  return (strategy.capped ? leastNeed : need)(limits, shareOf(traffic, revision.hash));
}

/** A weight that somebody else has just set is about to be put back. Pods for it would have to go again, under traffic. */
function liveNeedOfCanary(state: ObservedState): number {
  const { current, traffic } = state;
  const isOverwritten = traffic.splitters.some(({ object, stamp, refused }) => object && !stamp && !refused);
  return Math.min(liveNeed(state, current), isOverwritten ? current.size : Number.POSITIVE_INFINITY);
}

/** Under maxSurge the stable makes do with fewer pods than its live share needs only if they do not fit. */
function stablePodsThatFit(state: ObservedState, canarySize: number): number {
  const { limits, traffic, stable, strategy } = state;
  const room = roomForStable(state, canarySize);
  // A stable that has been created again has no pod to keep, and must be given the one that its router needs.
  const least = traffic.needsStablePod && limits.replicas > 0 && (!strategy.capped || room > 0) ? 1 : 0;
  return Math.max(least, Math.min(need(limits, shareOf(traffic, stable.hash)), room));
}

/** While the update is held, the canary gains no traffic that it does not have. It keeps none that cannot reach it. */
function heldSettings(state: ObservedState, settings: Settings): Settings {
  const { traffic, current, leaving } = state;
  const keeps = !leaving?.busy.length && isSelected(state, 'canary', current);
  const live = keeps && touches(traffic, 'canary', current.hash) ? Math.floor(canaryWeight(traffic)) : 0;
  return {
    ...settings,
    traffic: { ...settings.traffic, weight: Math.min(settings.traffic.weight, live) },
    routes: settings.routes.filter((route) => keeps && liveRoutes(traffic).includes(route.name)),
  };
}

/** It keeps the pods that it has started for the step, without the step's traffic. Under maxSurge it keeps one to be measured. */
function heldCanary(state: ObservedState, needed: number): number {
  const { strategy, update, current, guard, leaving } = state;
  const asked = settingsAt(strategy.canary, update.step);
  const { canary } = splitFor(state, asked);
  const toMeasure = whyUnmeasured(state) ? 1 : 0;
  // Removing a crashed pod would end the hold and start another pod, again and again, with no crash ever counted.
  // Under maxSurge, a route that is leaving needs their room to return its traffic to the stable.
  const toRecover =
    guard.recovering && !(strategy.capped && leaving?.busy.length) ? canary || podsForRoutes(state, asked) : 0;
  // Under a policy's hold that goes for the pod of a header route too, since analysis goes on.
  const started = canary || (isHeldByPolicy(state) ? podsForRoutes(state, asked) : 0);
  return Math.min(Math.max(needed, toRecover, strategy.capped ? toMeasure : started), current.size);
}

function heldExperiment({ leaving, checks, traffic }: ObservedState): WeightedBackend[] {
  return leaving?.busy.length ? [] : checks.backends.filter(({ service }) => routedServices(traffic).includes(service));
}
