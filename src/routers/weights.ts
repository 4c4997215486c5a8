// The arithmetic of a list of weighted destinations, two of which are the lanes.
import type { Ref } from '../api/kinds.ts';
import { unusable } from './objects.ts';
import type { Lane, Routing } from './router.ts';

export const LANES: readonly Lane[] = ['stable', 'canary'];

export interface Weighted {
  weight?: number;
}

/** Where each lane is in a list of destinations. */
export type Positions = Record<Lane, number>;

/** The lanes' Services, for a router that is valid only with both. */
export function servicesOf({ services }: Routing): Record<Lane, string> {
  return { stable: services.stable ?? '', canary: services.canary ?? '' };
}

/** Undefined unless the list has both lanes. `place` names the list in a message. */
export function findLanes<T>(
  ref: Ref,
  place: string,
  destinations: readonly T[],
  leadsTo: (destination: T, lane: Lane) => boolean,
): Positions | undefined {
  const first = (lane: Lane): number => destinations.findIndex((each) => leadsTo(each, lane));
  const positions = { stable: first('stable'), canary: first('canary') };
  if (positions.stable < 0 || positions.canary < 0 || positions.stable === positions.canary) return undefined;
  for (const lane of LANES) {
    if (destinations.findLastIndex((each) => leadsTo(each, lane)) === positions[lane]) continue;
    throw unusable(ref, `lists the ${lane} destination twice in ${place}, so its weight is ambiguous; keep one`);
  }
  return positions;
}

/** The canary's part of what the two lanes get, scaled to the total. `absent` is the data plane's default weight. */
export function readWeight(destinations: readonly Weighted[], at: Positions, absent: number, total: number): number {
  const canary = destinations[at.canary]?.weight ?? absent;
  const stable = destinations[at.stable]?.weight ?? absent;
  return canary === 0 ? 0 : (canary * total) / (canary + stable);
}

/** The list with this canary weight. One that already divides requests so, in whatever units, is returned as it is. */
export function withWeight<T extends Weighted>(
  destinations: T[],
  at: Positions,
  absent: number,
  weight: number,
  total: number,
): T[] {
  const serves = LANES.some((lane) => (destinations[at[lane]]?.weight ?? absent) > 0);
  if (serves && readWeight(destinations, at, absent, total) === weight) return destinations;
  return withLaneWeights(destinations, at, weight, total - weight);
}

export function withLaneWeights<T extends Weighted>(list: T[], at: Positions, canary: number, stable: number): T[] {
  return list.map((each, index) => {
    if (index === at.canary) return { ...each, weight: canary };
    return index === at.stable ? { ...each, weight: stable } : each;
  });
}
