// The routes of a VirtualService, and which of them a Rollout's settings pick.

import { z } from 'zod';
import type { Ref } from '../../../api/kinds.ts';
import { quoted } from '../../../api/words.ts';
import { attempt, type OnFault } from '../../faults.ts';
import { namespaceOf, specReader, unusable } from '../../objects.ts';
import type { BackendName, Routing } from '../../router.ts';
import { placesOf, stableServices } from '../../stable-only.ts';
import { findExperimentService, findPositions, type Positions } from '../../weights.ts';
import { subsetsOf, type Target } from './settings.ts';

const destination = z.object({
  destination: z.object({ host: z.string(), subset: z.string().optional() }),
  weight: z.int().min(0).optional(),
});

const stringMatch = z.object({ exact: z.string(), prefix: z.string(), regex: z.string() }).partial();

const match = z
  .object({
    port: z.int(),
    sniHosts: z.array(z.string()),
    method: stringMatch,
    uri: stringMatch,
    headers: z.record(z.string(), stringMatch),
  })
  .partial();

const route = z
  .object({
    name: z.string(),
    match: z.array(match),
    route: z.array(destination),
    rewrite: z.object({ uri: z.string().optional() }),
    mirror: z.unknown(),
    mirrors: z.array(z.unknown()),
    mirrorPercentage: z.unknown(),
    // Both of these are deprecated.
    mirrorPercent: z.unknown(),
    mirror_percent: z.unknown(),
  })
  .partial();

const spec = z.object({ http: z.array(route), tls: z.array(route), tcp: z.array(route) }).partial();

export type Destination = z.infer<typeof destination>;
export type Match = z.infer<typeof match>;
export type Route = z.infer<typeof route>;
export type Spec = z.infer<typeof spec>;

export const PROTOCOLS = ['http', 'tls', 'tcp'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export const readVirtualService = specReader(spec);

/** A VirtualService as one Rollout sees it. */
export interface Scope {
  routing: Routing;
  target: Target;
  ref: Ref;
  spec: Spec;
  /** The DestinationRule's host, when the stable and canary backends are subsets. */
  subsetHost: string | undefined;
  /** The names of the HTTP routes that are header routes or mirrors. */
  managed: readonly (string | undefined)[];
}

const SETTINGS = { http: 'routes', tls: 'tlsRoutes', tcp: 'tcpRoutes' } as const;

/** The routes to weight, each with the positions of its backends. Managed routes are not among them. */
export function pickRoutes(scope: Scope, protocol: Protocol, onFault: OnFault): Map<Route, Positions> {
  const { ref, target } = scope;
  const routes = (scope.spec[protocol] ?? []).filter(({ name }) => !scope.managed.includes(name));
  // As in Argo Rollouts, a setting has no effect on a VirtualService with no routes at all of its protocol.
  const wanted = (scope.spec[protocol] && target[SETTINGS[protocol]]) ?? [];
  const picked = new Map<Route, Positions>();
  if (wanted.length === 0) {
    for (const route of routes) {
      const positions = positionsOf(scope, protocol, route);
      if (positions) picked.set(route, positions);
    }
    if (picked.size <= 1) return picked;
    throw unusable(
      ref,
      `has ${picked.size} ${protocol} routes to weight; name those you mean in ${SETTINGS[protocol]}`,
    );
  }
  const pick = (key: (typeof wanted)[number]): void => {
    const found = routes.filter((route) => answersTo(route, key));
    const label = `${protocol} route ${typeof key === 'string' ? quoted(key) : `for ${JSON.stringify(key)}`}`;
    if (found.length === 0) throw unusable(ref, `has no ${label}; add it, or correct ${SETTINGS[protocol]}`);
    for (const route of found) {
      const positions = positionsOf(scope, protocol, route);
      if (!positions)
        throw unusable(ref, `does not lead to ${describeBackends(scope)} in its ${label}; add them there`);
      picked.set(route, positions);
    }
  };
  for (const key of wanted) attempt(onFault, () => pick(key));
  return picked;
}

/** The places of the routes that are neither picked nor managed, and send requests to the stable backend. */
export function stableOnlyRoutes(scope: Scope, picked: ReadonlyMap<Route, Positions>): string[] {
  const { routing, ref, spec, subsetHost, managed } = scope;
  const subset = subsetsOf(routing)?.names.stable;
  const local = (host: string): string => qualify(host, namespaceOf(routing));
  const hostOf = ({ destination }: Destination): string => qualify(destination.host, ref.namespace);
  const services = stableServices(routing).map(local);
  // Another host may have a subset of the same name.
  const weighted = [...picked].flatMap(([{ route }, positions]) => route?.[positions.stable] ?? []);
  const subsetHosts = [...weighted.map(hostOf), ...(subsetHost ? [local(subsetHost)] : [])];
  const isStable = (each: Destination): boolean =>
    subset !== undefined && each.destination.subset !== undefined
      ? each.destination.subset === subset && subsetHosts.includes(hostOf(each))
      : services.includes(hostOf(each));
  // A lone destination gets every request, whatever its weight.
  const reaches = ({ route = [] }: Route): boolean =>
    route.some((each) => isStable(each) && (route.length === 1 || Boolean(each.weight)));
  return PROTOCOLS.flatMap((protocol) =>
    placesOf(
      `spec.${protocol}`,
      spec[protocol],
      (each) => !picked.has(each) && !managed.includes(each.name) && reaches(each),
    ),
  );
}

export function positionsOf(scope: Scope, protocol: Protocol, route: Route): Positions | undefined {
  const { routing, ref } = scope;
  const destinations = route.route ?? [];
  const subsets = subsetsOf(routing)?.names;
  const isHost = ({ destination }: Destination, host: string | undefined): boolean =>
    host !== undefined && qualify(destination.host, ref.namespace) === qualify(host, namespaceOf(routing));
  const leadsTo = (each: Destination, backend: BackendName): boolean => {
    if (!subsets) return isHost(each, routing.services[backend]);
    const named = destinations.filter(({ destination }) => destination.subset === subsets[backend]);
    // Another host may have a subset of the same name.
    return named.includes(each) && (named.length === 1 || isHost(each, scope.subsetHost));
  };
  // As in Argo Rollouts, an Experiment's destination is known by its host, even where the other two are subsets.
  const experimentOf = (each: Destination): string | undefined =>
    findExperimentService(routing, (service) => isHost(each, service));
  return findPositions(
    ref,
    `spec.${protocol}[${scope.spec[protocol]?.indexOf(route)}]`,
    destinations,
    leadsTo,
    experimentOf,
  );
}

/** A copy of the stable destination that leads to an Experiment's Service. The host keeps its namespace and domain. */
export function toExperiment(stable: Destination, service: string): Destination {
  const { subset: _, ...rest } = stable.destination;
  return { ...stable, destination: { ...rest, host: rest.host.replace(/^[^.]*/, service) } };
}

export function describeBackends({ routing, ref }: Scope): string {
  const subsets = subsetsOf(routing)?.names;
  if (subsets) return `both subsets ${quoted(subsets.stable)} and ${quoted(subsets.canary)}`;
  const { stable = '', canary = '' } = routing.services;
  return `both hosts "${hostFor(routing, ref, stable)}" and "${hostFor(routing, ref, canary)}"`;
}

/** How a VirtualService names one of the Rollout's Services. */
export function hostFor(routing: Routing, virtualService: Ref, service: string): string {
  const namespace = namespaceOf(routing);
  return virtualService.namespace === namespace ? service : `${service}.${namespace}.svc.cluster.local`;
}

/** `name.namespace`. Istio looks a short name up in the namespace of the object that has it. */
function qualify(host: string, namespace: string): string {
  return host.includes('.') ? host.split('.', 2).join('.') : `${host}.${namespace}`;
}

/** A TLS or TCP route is known by its one port, or by having none, and by its whole set of SNI hosts. */
function answersTo({ name, match = [] }: Route, key: string | { port?: number; sniHosts?: string[] }): boolean {
  if (typeof key === 'string') return name === key;
  const ports = match.length > 0 ? match.map(({ port = 0 }) => port) : [0];
  const hosts = new Set(match.flatMap(({ sniHosts = [] }) => sniHosts));
  const wanted = new Set(key.sniHosts);
  const sameHosts = hosts.size === wanted.size && [...hosts].every((host) => wanted.has(host));
  return sameHosts && ports.every((port) => port === (key.port ?? 0));
}
