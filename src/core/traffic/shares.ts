// Routes may disagree for a while, as when a sync has reset one of two. Each answer here is the cautious one.
import type { BackendName } from '../../routers/router.ts';
import type { Share } from '../capacity/limits.ts';
import type { LiveSelector, Traffic } from './observe.ts';
import { LANES } from './routing.ts';

export function selectorsOf(traffic: Traffic, lane: BackendName): LiveSelector[] {
  return traffic.selectors.filter(({ hashes }) => lane in hashes);
}

/** Whether any of the lane's selectors has this hash. */
export function touches(traffic: Traffic, lane: BackendName, hash: string): boolean {
  return traffic.selectors.some(({ hashes }) => hashes[lane] === hash);
}

/** Whether all of the lane's selectors have this hash. */
export function selects(traffic: Traffic, lane: BackendName, hash: string): boolean {
  return selectorsOf(traffic, lane).every(({ hashes }) => hashes[lane] === hash);
}

/** The most that any route sends down the given lanes together. */
export function shareOfLanes({ splitters, total }: Traffic, lanes: readonly BackendName[]): Share {
  if (lanes.length !== 1) return { weight: lanes.length === 0 ? 0 : total, total };
  // With nothing to divide the traffic, as in blue-green, the stable lane has it all.
  const read = splitters.flatMap((splitter) => splitter.weights);
  const weights = read.length > 0 ? read : [0];
  return { weight: lanes[0] === 'canary' ? Math.max(0, ...weights) : total - Math.min(total, ...weights), total };
}

export function lanesTo(traffic: Traffic, hash: string): BackendName[] {
  return LANES.filter((lane) => touches(traffic, lane, hash));
}

export function shareOf(traffic: Traffic, hash: string): Share {
  return shareOfLanes(traffic, lanesTo(traffic, hash));
}

export function canaryWeight(traffic: Traffic): number {
  return shareOfLanes(traffic, ['canary']).weight;
}

/** The header routes and mirrors that are present, all of which lead to the canary lane. */
export function liveRoutes(traffic: Traffic): string[] {
  return traffic.splitters.flatMap((splitter) => splitter.routes);
}

/** The Services of the experiment's arms that some route lists. */
export function liveArms(traffic: Traffic): string[] {
  return traffic.splitters.flatMap(({ arms = {} }) => Object.keys(arms));
}

/** Whether any request, copied or not, reaches the revision. */
export function isServing(traffic: Traffic, hash: string): boolean {
  return shareOf(traffic, hash).weight > 0 || (touches(traffic, 'canary', hash) && liveRoutes(traffic).length > 0);
}

export function allSettled(objects: readonly { settled: boolean }[]): boolean {
  return objects.every((object) => object.settled);
}

/** Whether an object that Serin cannot read may be sending any part of the requests down either lane. */
export function hasUnreadable({ lost }: Traffic): boolean {
  return lost.some(({ unreadable }) => unreadable);
}

/** Whether no route sends anything down the canary lane. */
export function isIdle(traffic: Traffic): boolean {
  return canaryWeight(traffic) === 0 && liveRoutes(traffic).length === 0 && !hasUnreadable(traffic);
}
