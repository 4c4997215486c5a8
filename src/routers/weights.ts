// The arithmetic of a list of weighted destinations, two of which are the lanes. Others may be an Experiment's arms.
import { isDeepStrictEqual } from 'node:util';
import type { Ref } from '../api/kinds.ts';
import { unusable } from './objects.ts';
import type { BackendName, Routing, Split, Splitter } from './router.ts';

export const LANES: readonly BackendName[] = ['stable', 'canary'];

export interface Weighted {
  weight?: number;
}

/** Where each lane is in a list of destinations. */
export interface Positions extends Record<BackendName, number> {
  /** By position, the Service of each arm that is there. */
  arms: ReadonlyMap<number, string>;
}

/** How one rule divides the Rollout's requests. The stable lane has the rest. */
export type Shares = Pick<Split, 'weight' | 'arms'>;

/** How one kind of object writes its destinations. */
export interface Dialect<T> {
  /** The data plane's default weight. */
  absent: number;
  total: number;
  /** The stable lane's destination, changed to lead to an arm. */
  toArm(stable: T, service: string): T;
}

/** The lanes' Services, for a router that is valid only with both. */
export function servicesOf({ services }: Routing): Record<BackendName, string> {
  return { stable: services.stable ?? '', canary: services.canary ?? '' };
}

/** The Service of the first arm that passes the test. */
export function findArm({ arms }: Routing, test: (service: string) => boolean): string | undefined {
  return arms?.find(({ service }) => test(service))?.service;
}

/** Undefined unless the list has both lanes. `place` names the list in a message. */
export function findLanes<T>(
  ref: Ref,
  place: string,
  destinations: readonly T[],
  leadsTo: (destination: T, lane: BackendName) => boolean,
  armOf: (destination: T) => string | undefined,
): Positions | undefined {
  const first = (lane: BackendName): number => destinations.findIndex((each) => leadsTo(each, lane));
  const at = { stable: first('stable'), canary: first('canary'), arms: new Map<number, string>() };
  if (at.stable < 0 || at.canary < 0 || at.stable === at.canary) return undefined;
  for (const lane of LANES) {
    if (destinations.findLastIndex((each) => leadsTo(each, lane)) === at[lane]) continue;
    throw unusable(ref, `lists the ${lane} destination twice in ${place}, so its weight is ambiguous; keep one`);
  }
  for (const [index, each] of destinations.entries()) {
    const service = index !== at.stable && index !== at.canary && armOf(each);
    if (service) at.arms.set(index, service);
  }
  return at;
}

/** Weights in any units, as parts of the total. An arm may come more than once. */
export function scaled(total: number, stable: number, canary: number, arms: readonly [string, number][]): Shares {
  const sum = (some: readonly [string, number][]): number => some.reduce((all, [, weight]) => all + weight, 0);
  const part = (weight: number): number => (weight === 0 ? 0 : (weight * total) / (stable + canary + sum(arms)));
  const parts = arms.map(([service]) => [service, part(sum(arms.filter(([each]) => each === service)))]);
  return { weight: part(canary), arms: Object.fromEntries(parts) };
}

export function readShares<T extends Weighted>(list: readonly T[], at: Positions, dialect: Dialect<T>): Shares {
  const weightAt = (index: number): number => list[index]?.weight ?? dialect.absent;
  const arms = [...at.arms].map(([index, service]): [string, number] => [service, weightAt(index)]);
  return scaled(dialect.total, weightAt(at.stable), weightAt(at.canary), arms);
}

/** What a splitter says of its rules. */
export function summarise(rules: readonly Shares[]): Pick<Splitter, 'weights' | 'arms'> {
  const weights = rules.map(({ weight }) => weight);
  // In rising order, so that an arm's last entry, which is the one that stays, is its greatest.
  const arms = rules.flatMap((rule) => Object.entries(rule.arms ?? {})).sort(([, a], [, b]) => a - b);
  return arms.length > 0 ? { weights, arms: Object.fromEntries(arms) } : { weights };
}

export function stableWeight({ weight, arms = {} }: Shares, total: number): number {
  return Object.values(arms).reduce((rest, each) => rest - each, total - weight);
}

/** The list with these shares. One that already divides requests so, in whatever units, is returned as it is. */
export function withShares<T extends Weighted>(list: T[], at: Positions, dialect: Dialect<T>, shares: Shares): T[] {
  const serves = [at.stable, at.canary, ...at.arms.keys()].some((index) => (list[index]?.weight ?? dialect.absent) > 0);
  const wanted = { weight: shares.weight, arms: { ...shares.arms } };
  if (serves && isDeepStrictEqual(readShares(list, at, dialect), wanted)) return list;
  return withWeights(list, at, dialect, shares);
}

/** The list with these very numbers. Arms go last, and no destination that stays is moved. */
export function withWeights<T extends Weighted>(list: T[], at: Positions, dialect: Dialect<T>, shares: Shares): T[] {
  const unplaced = new Map(Object.entries(shares.arms ?? {}));
  const kept = list.flatMap((each, index) => {
    if (index === at.canary) return { ...each, weight: shares.weight };
    if (index === at.stable) return { ...each, weight: stableWeight(shares, dialect.total) };
    const service = at.arms.get(index);
    if (service === undefined) return each;
    const weight = unplaced.get(service);
    return unplaced.delete(service) ? { ...each, weight } : [];
  });
  const added = [...unplaced].map(([service, weight]) => ({ ...dialect.toArm(list[at.stable] as T, service), weight }));
  return [...kept, ...added];
}
