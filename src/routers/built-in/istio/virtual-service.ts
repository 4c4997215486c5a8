import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../../api/objects.ts';
import type { StringMatch } from '../../../api/rollout.ts';
import { attempt, type OnFault } from '../../faults.ts';
import { declaredNames, recordedRoutes, withRecord } from '../../managed-routes.ts';
import { unusable } from '../../objects.ts';
import type { Lookup, ManagedRoute, Routing, Split } from '../../router.ts';
import type { SharedSplitter } from '../../stable-only.ts';
import {
  type Dialect,
  type Positions,
  readShares,
  type Shares,
  summarise,
  withShares,
  withWeights,
} from '../../weights.ts';
import {
  type Destination,
  describeBackends,
  PROTOCOLS,
  pickRoutes,
  positionsOf,
  type Route,
  readVirtualService,
  type Scope,
  type Spec,
  stableOnlyRoutes,
  toExperiment,
} from './routes.ts';
import { type Target, targetRef } from './settings.ts';

/** Among several destinations, one without a weight gets nothing. */
const DEFAULT_WEIGHT = 0;
const TOTAL = 100;
const DIALECT: Dialect<Destination> = { absent: DEFAULT_WEIGHT, total: TOTAL, toExperiment };

export interface VirtualServiceSplitter extends SharedSplitter {
  /** Whether it has a weighted HTTP route, on which header routes and mirrors are modelled. */
  http: boolean;
}

export function splitterOf(
  routing: Routing,
  target: Target,
  subsetHost: string | undefined,
  lookup: Lookup,
  onRuleFault: OnFault,
): VirtualServiceSplitter {
  const ref = targetRef(routing, target);
  const object = readVirtualService(ref, lookup(ref));
  const managed = [...declaredNames(routing), ...Object.keys(recordedRoutes(routing, ref, object))];
  const usual: Scope = { routing, target, ref, spec: object.spec, subsetHost, managed };
  const scope = onFixedServices(usual) ?? usual;
  const picked = new Map(
    PROTOCOLS.flatMap((protocol) => [...(attempt(onRuleFault, () => pickRoutes(scope, protocol, onRuleFault)) ?? [])]),
  );
  if (picked.size === 0) throw unusable(ref, `has no route that leads to ${describeBackends(scope)}; add them to one`);
  const { http = [] } = object.spec;
  const present = http.filter(({ name }) => scope.managed.includes(name));
  // A mirror serves the requests that it copies, so it has weights too.
  const weighted = [...picked, ...present.map((route) => [route, positionsOf(scope, 'http', route)] as const)];
  return {
    ref,
    object,
    ...summarise(
      weighted.flatMap(([{ route = [] }, positions]) => (positions ? readShares(route, positions, DIALECT) : [])),
    ),
    routes: [...new Set(present.flatMap(({ name }) => name ?? []))],
    ...(scope !== usual && { fixed: true }),
    http: http.some((route) => picked.has(route)),
    stableOnly: stableOnlyRoutes(usual, picked),
    withSplit: (split) => withSplit(scope, object, picked, split),
  };
}

/** With `pingPong`, a VirtualService may use the stable and canary Services in place of ping and pong. */
function onFixedServices(usual: Scope): Scope | undefined {
  const { routing, spec } = usual;
  if (!routing.fixedServices) return undefined;
  const fixed = { ...usual, routing: { ...routing, services: routing.fixedServices } };
  const fits = (scope: Scope): boolean =>
    PROTOCOLS.some((protocol) => spec[protocol]?.some((route) => positionsOf(scope, protocol, route)));
  return !fits(usual) && fits(fixed) ? fixed : undefined;
}

function withSplit(scope: Scope, object: KubeObject, picked: Map<Route, Positions>, split: Split): KubeObject {
  const reweigh = (route: Route): Route => {
    const positions = picked.get(route);
    return positions ? { ...route, route: divide(route.route ?? [], positions, DIALECT, split) } : route;
  };
  const spec: Spec = { ...scope.spec };
  for (const protocol of PROTOCOLS) {
    if (spec[protocol]) spec[protocol] = spec[protocol].map(reweigh);
  }
  const { http = [] } = scope.spec;
  const first = http.findIndex((route) => picked.has(route));
  const positions = picked.get(http[first] ?? {});
  const destinations = spec.http?.[first]?.route ?? [];
  const canary = positions && http[first]?.route?.[positions.canary];
  const wanted = canary ? split.routes.map((route) => managedRoute(route, destinations, canary)) : [];
  if (spec.http) spec.http = withManaged(scope, spec.http, wanted, first);
  const record = Object.fromEntries(wanted.map(({ name }) => [name, []]));
  return withRecord(scope.routing, scope.ref, { ...object, spec }, record);
}

/**
 * The user's own destinations keep their weights, read as percentages, and the Rollout's backends share the rest. Beside a
 * destination at 20, a canary weight of 10 is written as 8 and 72. Where whole numbers cannot divide the rest exactly, the
 * backends share the next larger sum that they can divide: a weight of 33 is written as 33 and 67.
 */
function divide(
  destinations: Destination[],
  at: Positions,
  dialect: Dialect<Destination>,
  shares: Shares,
): Destination[] {
  const others = destinations.filter(
    (_, index) => index !== at.stable && index !== at.canary && !at.experiments.has(index),
  );
  const taken = others.reduce((sum, each) => sum + (each.weight ?? DEFAULT_WEIGHT), 0);
  if (taken === 0 || taken >= TOTAL) return withShares(destinations, at, dialect, shares);
  const { weight, arms = {} } = shares;
  let total = TOTAL - taken;
  const part = (each: number): number => (total * each) / TOTAL;
  while (![weight, ...Object.values(arms)].map(part).every(Number.isInteger)) total++;
  const parts = Object.fromEntries(Object.entries(arms).map(([service, each]) => [service, part(each)]));
  return withWeights(destinations, at, { ...dialect, total }, { weight: part(weight), arms: parts });
}

/** The first route that matches wins, so they go on top. Any place above the weighted route is left as good enough. */
function withManaged({ managed }: Scope, http: Route[], wanted: Route[], firstWeighted: number): Route[] {
  const isManaged = ({ name }: Route): boolean => managed.includes(name);
  const inPlace = http.findLastIndex(isManaged) < firstWeighted && isDeepStrictEqual(http.filter(isManaged), wanted);
  return inPlace ? http : [...wanted, ...http.filter((route) => !isManaged(route))];
}

function managedRoute(route: ManagedRoute, destinations: Destination[], canary: Destination): Route {
  const { name } = route;
  if (route.type === 'header') {
    const match = route.match?.map((each) => ({ headers: { [each.headerName]: oneForm(each.headerValue) } }));
    return { name, match, route: [{ ...canary, weight: TOTAL }] } as Route;
  }
  const match = route.match?.map(({ method, path, headers = {} }) => ({
    ...(method && { method: oneForm(method) }),
    ...(path && { uri: oneForm(path) }),
    ...(Object.keys(headers).length > 0 && {
      headers: Object.fromEntries(Object.entries(headers).map(([header, value]) => [header, oneForm(value)])),
    }),
  }));
  const mirrorPercentage = { value: route.percentage ?? 100 };
  return { name, match, route: destinations, mirror: canary.destination, mirrorPercentage } as Route;
}

/** Istio refuses a match with two forms, even if one is empty. */
function oneForm(match: StringMatch): StringMatch {
  return Object.fromEntries(Object.entries(match).filter(([, value]) => value));
}
