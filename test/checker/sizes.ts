// The pod counts at which a step settles, worked out the slow and plain way.
import { fullNeed, pinnedSize } from './need.ts';
import type { ObservedState } from './observed-state.ts';
import type { Stage } from './stage.ts';

export interface Sizes {
  canary: number;
  stable: number;
}

/** Undefined for a capped dynamic canary, whose sizes depend on the way that it took. */
export function sizesAt(state: ObservedState, stage: Stage, share: number): Sizes | undefined {
  const { replicas, routed, capped } = state.limits;
  if (replicas === 0) return { canary: 0, stable: 0 };
  if (routed) return capped ? undefined : routedSizes(state, stage, share);
  const pin = stage.pin?.replicas;
  if (pin !== undefined) return pinnedSplit(state, pin);
  return withFloor(state, nearestSplit(state, stage.pin?.weight ?? stage.weight), stage.floor);
}

function floored({ limits }: ObservedState, pods: number, floor: number): number {
  return pods === 0 ? 0 : Math.max(pods, Math.min(floor, limits.replicas));
}

function routedSizes(state: ObservedState, { pin, floor, routes }: Stage, share: number): Sizes {
  const wanted = pinnedSize(state, state.status.currentPodHash ?? '') ?? fullNeed(state, share);
  const stable = state.limits.dynamic ? fullNeed(state, 1 - share) : state.limits.replicas;
  return {
    canary: pin?.replicas ?? floored(state, pin ? wanted : Math.max(wanted, Math.min(1, routes.size)), floor),
    stable: Math.max(floored(state, stable, floor), needsStablePod(state) ? 1 : 0),
  };
}

/** These routers fail every request when the stable Service is empty, even at weight 0. */
function needsStablePod({ canary: { trafficRouting }, traffic, status }: ObservedState): boolean {
  const fragile = trafficRouting?.nginx !== undefined || trafficRouting?.traefik !== undefined;
  return fragile && traffic.backends.stable.hash === status.stableRS;
}

function pinnedSplit({ limits: { replicas, maxSurge } }: ObservedState, pin: number): Sizes {
  if (pin < replicas) return { canary: pin, stable: replicas - pin };
  if (maxSurge > 0) return { canary: replicas, stable: 1 };
  return replicas === 1 ? { canary: 1, stable: 0 } : { canary: replicas - 1, stable: 1 };
}

function nearestSplit({ limits: { replicas, maxSurge } }: ObservedState, weight: number): Sizes {
  const exact = (replicas * weight) / 100;
  const bothNeedPods = weight > 0 && weight < 100 && replicas + maxSurge > 1;
  const candidates = (maxSurge > 0 ? [replicas, replicas + 1] : [replicas])
    .flatMap((total) => [Math.ceil(exact), Math.floor(exact)].map((canary) => ({ canary, total })))
    .filter(({ canary, total }) => !bothNeedPods || (canary > 0 && canary < total));
  const error = ({ canary, total }: (typeof candidates)[number]): number => Math.abs(canary * 100 - weight * total);
  const best = candidates.reduce((a, b) => (error(b) * a.total < error(a) * b.total ? b : a));
  return { canary: best.canary, stable: best.total - best.canary };
}

function withFloor(state: ObservedState, split: Sizes, floor: number): Sizes {
  const { replicas, maxSurge } = state.limits;
  let canary = floored(state, split.canary, floor);
  let stable = floored(state, split.stable, floor);
  if (canary > split.canary) stable = floored(state, Math.max(Math.min(1, stable), replicas - canary), floor);
  else if (stable > split.stable) canary = floored(state, Math.max(1, replicas - stable), floor);
  const cap = replicas + maxSurge;
  // Under the cap the canary gives way first, though not its last pod.
  canary = Math.min(canary, Math.max(1, cap - stable));
  return { canary, stable: Math.min(stable, cap - canary) };
}
