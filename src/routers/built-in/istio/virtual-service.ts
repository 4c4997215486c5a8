import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../../api/objects.ts';
import { attempt, type OnFault } from '../../faults.ts';
import { declaredNames, recordedRoutes, routesOfOthers, withRecord } from '../../managed-routes.ts';
import { unusable } from '../../objects.ts';
import type { Lookup, ManagedRoute, Routing, Split } from '../../router.ts';
import type { SharedSplitter } from '../../stable-only.ts';
import { type Dialect, type Positions, readShares, summarise, withSharesOfRest } from '../../weights.ts';
import { copiesOf } from './managed-routes.ts';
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
const DIALECT: Dialect<Destination> = { absent: 0, total: 100, toExperiment };

export interface VirtualServiceSplitter extends SharedSplitter {
  /** Whether it has a weighted HTTP route, on which header routes and mirrors are modelled. */
  http: boolean;
  /** Whether any of those can be narrowed to the requests of this route. */
  canCarry(route: ManagedRoute): boolean;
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
    canCarry: (route) => http.some((source) => carriersOf(route, source, picked).length > 0),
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
  const weighted = new Map<Route, Positions>();
  const reweigh = (route: Route): Route => {
    const positions = picked.get(route);
    if (!positions) return route;
    const next = { ...route, route: withSharesOfRest(route.route ?? [], positions, DIALECT, split) };
    weighted.set(next, positions);
    return next;
  };
  const spec: Spec = { ...scope.spec };
  for (const protocol of PROTOCOLS) {
    if (spec[protocol]) spec[protocol] = spec[protocol].map(reweigh);
  }
  const copies = (source: Route): Route[] => split.routes.flatMap((route) => carriersOf(route, source, weighted));
  const record = Object.fromEntries((spec.http ?? []).flatMap(copies).map(({ name }) => [name, []]));
  if (spec.http) spec.http = withManaged(scope, spec.http, copies, routesOfOthers(scope.routing, scope.ref, object));
  return withRecord(scope.routing, scope.ref, { ...object, spec }, record);
}

function carriersOf(route: ManagedRoute, source: Route, weighted: ReadonlyMap<Route, Positions>): Route[] {
  const positions = weighted.get(source);
  const canary = positions && source.route?.[positions.canary];
  return canary ? copiesOf(route, source, canary) : [];
}

/**
 * The first route that matches wins. So each copy goes just above its source, below whatever takes requests from that.
 * Another Rollout's copies of the same source may lie between the two.
 */
function withManaged({ managed }: Scope, http: Route[], copies: (source: Route) => Route[], others: string[]): Route[] {
  const wanted = http.flatMap((route) => (managed.includes(route.name) ? [] : [...copies(route), route]));
  const own = (routes: Route[]): Route[] => routes.filter(({ name = '' }) => !others.includes(name));
  return isDeepStrictEqual(own(http), own(wanted)) ? http : wanted;
}
