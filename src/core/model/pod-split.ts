// How many pods each side of a canary gets once a step has settled.

import type { Limits } from '../../api/limits.ts';
import { clamp, leastNeed, mostPods, need, rest, type Share } from './limits.ts';

export interface PodSplit {
  canary: number;
  stable: number;
}

/** What the steps so far ask of the pods. */
export interface Sizing {
  /** The canary's part of the traffic. */
  traffic: Share;
  /** A `setCanaryScale` that sizes the canary apart from its traffic. */
  pin?: { replicas: number } | Share | undefined;
  /** The fewest pods for a side that has any. */
  floor: number;
}

const NO_PODS: PodSplit = { canary: 0, stable: 0 };

/** Without a router the pods are the traffic, so both sides share N, or N + 1 if that comes nearer the weight. */
export function basicSplit(limits: Limits, { traffic, pin = traffic, floor }: Sizing): PodSplit {
  if (limits.replicas === 0) return NO_PODS;
  if ('replicas' in pin) return pinnedSplit(limits, pin.replicas);
  return withFloor(limits, nearestSplit(limits, pin), Math.min(floor, limits.replicas));
}

/** At N = 10 and weight 1, 1 of 11 pods (9.1%) is nearer than 1 of 10, and 0 of 10 would test nothing. */
function nearestSplit({ replicas, maxSurge }: Limits, { weight, total }: Share): PodSplit {
  const exact = (replicas * weight) / total;
  const candidates = (maxSurge > 0 ? [replicas, replicas + 1] : [replicas]).flatMap((pods) =>
    [Math.ceil(exact), Math.floor(exact)].map((canary) => ({ canary, stable: pods - canary })),
  );
  const wantsBothSides = weight > 0 && weight < total && replicas + maxSurge > 1;
  const pods = (split: PodSplit): number => split.canary + split.stable;
  // The distance from the weight is this over (pods × total). Cross-multiplying compares two without rounding.
  const error = (split: PodSplit): number => Math.abs(split.canary * total - weight * pods(split));
  return candidates
    .filter((split) => !wantsBothSides || (split.canary > 0 && split.stable > 0))
    .reduce((best, split) => (error(split) * pods(best) < error(best) * pods(split) ? split : best));
}

/** A pin of N or more still leaves one stable pod where it can, since the update has not been promoted. */
function pinnedSplit({ replicas, maxSurge }: Limits, pinned: number): PodSplit {
  if (pinned < replicas) return { canary: pinned, stable: replicas - pinned };
  if (maxSurge > 0) return { canary: replicas, stable: 1 };
  return replicas === 1 ? { canary: 1, stable: 0 } : { canary: replicas - 1, stable: 1 };
}

function withFloor(limits: Limits, split: PodSplit, floor: number): PodSplit {
  if (split.canary === 0 || split.stable === 0 || Math.min(split.canary, split.stable) >= floor) return split;
  const other = Math.max(floor, limits.replicas - floor);
  const raised = split.canary < floor ? { canary: floor, stable: other } : { canary: other, stable: floor };
  // Two floors may not fit under maxSurge. The canary gives way first, down to its last pod.
  const canary = clamp(mostPods(limits) - raised.stable, 1, raised.canary);
  return { canary, stable: Math.min(raised.stable, mostPods(limits) - canary) };
}

/** Behind a router each side is sized for its own traffic, and the stable keeps N unless it is dynamic. */
export function routedSplit(limits: Limits, { traffic, pin = traffic, floor }: Sizing, dynamic: boolean): PodSplit {
  if (limits.replicas === 0) return NO_PODS;
  const raise = (pods: number): number => (pods === 0 ? 0 : Math.max(pods, Math.min(floor, limits.replicas)));
  return {
    canary: 'replicas' in pin ? pin.replicas : raise(need(limits, pin)),
    stable: dynamic ? raise(need(limits, rest(traffic))) : limits.replicas,
  };
}

/**
 * A dynamic split that fits under maxSurge. The stable yields first, down to its floor, and then the canary. Neither goes
 * below what its traffic can get by on: at N = 4, weight 90 and no surge it is 3 / 1, as 4 / 0 would drop requests.
 */
export function cappedSplit(limits: Limits, sizing: Sizing): PodSplit {
  const wanted = routedSplit(limits, sizing, true);
  const cap = mostPods(limits);
  if (sizing.pin || wanted.canary + wanted.stable <= cap) return wanted;
  if (cap === 1) return { canary: 1, stable: 0 };
  const leastCanary = Math.max(1, leastNeed(limits, sizing.traffic));
  const leastStable = Math.max(1, leastNeed(limits, rest(sizing.traffic)), Math.min(sizing.floor, cap - leastCanary));
  const stable = Math.min(wanted.stable, Math.max(leastStable, cap - wanted.canary));
  return { canary: Math.min(wanted.canary, cap - stable), stable };
}
