// The arithmetic of a list of weighted destinations, which lead to the Rollout's backends or to the user's own Services.
import { isDeepStrictEqual } from 'node:util';
import type { Ref } from '../api/kinds.ts';
import { unusable } from './objects.ts';
import type { BackendName, Routing, Split, Splitter } from './router.ts';

export const BACKENDS: readonly BackendName[] = ['stable', 'canary'];

export interface Weighted {
  weight?: number;
}

/** Where each backend is in a list of destinations. */
export interface Positions extends Record<BackendName, number> {
  /** By position, the Service of each experiment backend that is there. */
  experiments: ReadonlyMap<number, string>;
}

/** How one rule divides the Rollout's requests. The stable backend has the rest. */
export type Shares = Pick<Split, 'weight' | 'arms'>;

/** How one kind of object writes its destinations. */
export interface Dialect<T> {
  /** The data plane's default weight. */
  absent: number;
  total: number;
  /** A copy of the stable backend's destination that leads to an Experiment's Service. */
  toExperiment(stable: T, service: string): T;
}

/** The stable and canary Services, for a router that is valid only with both. */
export function servicesOf({ services }: Routing): Record<BackendName, string> {
  return { stable: services.stable ?? '', canary: services.canary ?? '' };
}

/** The Service of the first experiment backend that passes the test. */
export function findExperimentService({ arms }: Routing, test: (service: string) => boolean): string | undefined {
  return arms?.find(({ service }) => test(service))?.service;
}

/** Undefined unless the list has both the stable and the canary backend. `place` names the list in a message. */
export function findPositions<T>(
  ref: Ref,
  place: string,
  destinations: readonly T[],
  leadsTo: (destination: T, backend: BackendName) => boolean,
  experimentOf: (destination: T) => string | undefined,
): Positions | undefined {
  const first = (backend: BackendName): number => destinations.findIndex((each) => leadsTo(each, backend));
  const at = { stable: first('stable'), canary: first('canary'), experiments: new Map<number, string>() };
  if (at.stable < 0 || at.canary < 0 || at.stable === at.canary) return undefined;
  for (const backend of BACKENDS) {
    if (destinations.findLastIndex((each) => leadsTo(each, backend)) === at[backend]) continue;
    throw unusable(ref, `lists the ${backend} destination twice in ${place}, so its weight is ambiguous; keep one`);
  }
  for (const [index, each] of destinations.entries()) {
    const service = index !== at.stable && index !== at.canary && experimentOf(each);
    if (service) at.experiments.set(index, service);
  }
  return at;
}

/** Weights in any units, as parts of the total. An experiment backend may be listed more than once. */
export function scaled(
  total: number,
  stable: number,
  canary: number,
  experiments: readonly [string, number][],
): Shares {
  const sum = (some: readonly [string, number][]): number => some.reduce((all, [, weight]) => all + weight, 0);
  const part = (weight: number): number => (weight === 0 ? 0 : (weight * total) / (stable + canary + sum(experiments)));
  const parts = experiments.map(([service]) => [service, part(sum(experiments.filter(([each]) => each === service)))]);
  return { weight: part(canary), arms: Object.fromEntries(parts) };
}

export function readShares<T extends Weighted>(list: readonly T[], at: Positions, dialect: Dialect<T>): Shares {
  const weightAt = (index: number): number => list[index]?.weight ?? dialect.absent;
  const experiments = [...at.experiments].map(([index, service]): [string, number] => [service, weightAt(index)]);
  return scaled(dialect.total, weightAt(at.stable), weightAt(at.canary), experiments);
}

/** What a splitter says of its rules. */
export function summarise(rules: readonly Shares[]): Pick<Splitter, 'weights' | 'arms'> {
  const weights = rules.map(({ weight }) => weight);
  // In rising order, because Object.fromEntries keeps the last entry for each Service, and that must be its highest.
  const experiments = rules.flatMap((rule) => Object.entries(rule.arms ?? {})).sort(([, a], [, b]) => a - b);
  return experiments.length > 0 ? { weights, arms: Object.fromEntries(experiments) } : { weights };
}

export function stableWeight({ weight, arms = {} }: Shares, total: number): number {
  return Object.values(arms).reduce((rest, each) => rest - each, total - weight);
}

/** Whether the list already divides requests so, in whatever units. */
export function hasShares<T extends Weighted>(list: T[], at: Positions, dialect: Dialect<T>, shares: Shares): boolean {
  const serves = [at.stable, at.canary, ...at.experiments.keys()].some(
    (index) => (list[index]?.weight ?? dialect.absent) > 0,
  );
  const wanted = { weight: shares.weight, arms: { ...shares.arms } };
  return serves && isDeepStrictEqual(readShares(list, at, dialect), wanted);
}

/** The list with these shares. One that already has them is returned as it is. */
export function withShares<T extends Weighted>(list: T[], at: Positions, dialect: Dialect<T>, shares: Shares): T[] {
  return hasShares(list, at, dialect, shares) ? list : withWeights(list, at, dialect, shares);
}

/** The list with these very numbers. New experiment backends go last, and no destination that stays is moved. */
export function withWeights<T extends Weighted>(list: T[], at: Positions, dialect: Dialect<T>, shares: Shares): T[] {
  const unplaced = new Map(Object.entries(shares.arms ?? {}));
  const kept = list.flatMap((each, index) => {
    if (index === at.canary) return { ...each, weight: shares.weight };
    if (index === at.stable) return { ...each, weight: stableWeight(shares, dialect.total) };
    const service = at.experiments.get(index);
    if (service === undefined) return each;
    const weight = unplaced.get(service);
    return unplaced.delete(service) ? { ...each, weight } : [];
  });
  const added = [...unplaced].map(([service, weight]) => ({
    ...dialect.toExperiment(list[at.stable] as T, service),
    weight,
  }));
  return [...kept, ...added];
}

/**
 * The user's own destinations keep their weights, read as percentages, and the Rollout's backends share the rest. Beside a
 * destination at 20, a canary weight of 10 is written as 8 and 72. Where whole numbers cannot divide the rest exactly, the
 * backends share the next larger sum that they can divide: a weight of 33 is written as 33 and 67.
 */
export function withSharesOfRest<T extends Weighted>(
  list: T[],
  at: Positions,
  dialect: Dialect<T>,
  shares: Shares,
): T[] {
  const others = list.filter((_, index) => index !== at.stable && index !== at.canary && !at.experiments.has(index));
  const taken = others.reduce((sum, each) => sum + (each.weight ?? dialect.absent), 0);
  if (taken === 0 || taken >= dialect.total) return withShares(list, at, dialect, shares);
  const { weight, arms = {} } = shares;
  let total = dialect.total - taken;
  const part = (each: number): number => (total * each) / dialect.total;
  while (![weight, ...Object.values(arms)].map(part).every(Number.isInteger)) total++;
  const parts = Object.fromEntries(Object.entries(arms).map(([service, each]) => [service, part(each)]));
  return withWeights(list, at, { ...dialect, total }, { weight: part(weight), arms: parts });
}
