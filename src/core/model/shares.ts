// Routes may disagree for a while, as when a sync has reset one of two. Each answer here is the cautious one.

import type { BackendName } from '../../routers/router.ts';
import { BACKENDS } from '../../routers/weights.ts';
import type { Share } from './limits.ts';
import type { LiveSelector, Traffic } from './traffic.ts';

export function selectorsOf(traffic: Traffic, backend: BackendName): LiveSelector[] {
  return traffic.selectors.filter(({ hashes }) => backend in hashes);
}

/** Whether any of the backend's selectors has this hash. */
export function touches(traffic: Traffic, backend: BackendName, hash: string): boolean {
  return traffic.selectors.some(({ hashes }) => hashes[backend] === hash);
}

/** Whether all of the backend's selectors have this hash. */
export function selects(traffic: Traffic, backend: BackendName, hash: string): boolean {
  return selectorsOf(traffic, backend).every(({ hashes }) => hashes[backend] === hash);
}

/** The most that any route sends down the given backends together. */
export function shareOfBackends({ splitters, total }: Traffic, backends: readonly BackendName[]): Share {
  if (backends.length !== 1) return { weight: backends.length === 0 ? 0 : total, total };
  // With nothing to divide the traffic, as in blue-green, the stable backend has it all.
  const read = splitters.flatMap((splitter) => splitter.weights);
  const weights = read.length > 0 ? read : [0];
  return { weight: backends[0] === 'canary' ? Math.max(0, ...weights) : total - Math.min(total, ...weights), total };
}

export function backendsTo(traffic: Traffic, hash: string): BackendName[] {
  return BACKENDS.filter((backend) => touches(traffic, backend, hash));
}

export function shareOf(traffic: Traffic, hash: string): Share {
  return shareOfBackends(traffic, backendsTo(traffic, hash));
}

export function canaryWeight(traffic: Traffic): number {
  return shareOfBackends(traffic, ['canary']).weight;
}

/** The header routes and mirrors that are present, all of which lead to the canary backend. */
export function liveRoutes(traffic: Traffic): string[] {
  return traffic.splitters.flatMap((splitter) => splitter.routes);
}

/** The Services of the experiments' backends that some route lists. */
export function routedServices(traffic: Traffic): string[] {
  return traffic.splitters.flatMap(({ arms = {} }) => Object.keys(arms));
}

/** Whether any request, copied or not, reaches the revision. */
export function isServing(traffic: Traffic, hash: string): boolean {
  return shareOf(traffic, hash).weight > 0 || (touches(traffic, 'canary', hash) && liveRoutes(traffic).length > 0);
}

export function allSettled(objects: readonly { settled: boolean }[]): boolean {
  return objects.every((object) => object.settled);
}

/** Whether an object that Serin cannot read may be sending any part of the requests down either backend. */
export function hasUnreadable({ lost }: Traffic): boolean {
  return lost.some(({ unreadable }) => unreadable);
}

/** Whether no route sends anything down the canary backend. */
export function isIdle(traffic: Traffic): boolean {
  return canaryWeight(traffic) === 0 && liveRoutes(traffic).length === 0 && !hasUnreadable(traffic);
}

/** Whether some proxy may still be sending requests to an experiment's Service. */
export function mayHaveWeight(traffic: Traffic, service: string): boolean {
  const isUnsure = !allSettled([...traffic.splitters, ...traffic.lost]) || hasUnreadable(traffic);
  return isUnsure || routedServices(traffic).includes(service);
}

/** The same, or a subset still names it. */
export function mayBeRouted(traffic: Traffic, service: string): boolean {
  return mayHaveWeight(traffic, service) || traffic.selectors.some(({ arms }) => arms?.includes(service));
}
