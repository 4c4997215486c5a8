// What becomes of the routes of a Rollout that has been deleted. They are known from the records on its Services.
import { type Change, deletionOf } from '../../api/changes.ts';
import { type Ref, refKey, refTo } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { resolverNameIn } from '../../routers/built-in/consul/resolver.ts';
import { ROUTERS, routersOf } from '../../routers/built-in/index.ts';
import { attempt } from '../../routers/faults.ts';
import { withRecord } from '../../routers/managed-routes.ts';
import type { Collection, ExperimentBackend, Router, Routing } from '../../routers/router.ts';
import type { RecordedRoutes } from '../model/deletion.ts';
import type { Installed } from '../model/plugins.ts';
import { releaseChange, releaseRoute } from '../model/release-route.ts';
import { managedServices } from '../model/routing.ts';
import { stampOf, withoutStamp } from '../model/stamp.ts';
import { claimable } from '../observe/claims.ts';
import { checkedRouting } from '../observe/routing-record.ts';

/** How a stamp words an experiment's share. */
const EXPERIMENT_SHARE = /^([^=]+)=[\d.]+$/;

const ignore = (): void => {};

/** What must be read to find the routes. A Ref with no name stands for every object of its kind and namespace. */
export function routeSources(routing: Routing, installed: Installed | undefined): (Ref & Collection)[] {
  return routersOf(routing.config, installed?.routers).flatMap((router) => sourcesOf(router, routing));
}

/** Only objects that carry the Rollout's own stamp are written, whatever the record says. No write relies on another. */
export function routeResets(routes: RecordedRoutes | undefined): Change[] {
  return routes
    ? routersOf(routes.routing.config, routes.installed?.routers).flatMap((router) => resetRouter(router, routes))
    : [];
}

function resetRouter(router: Router, routes: RecordedRoutes): Change[] {
  const { routing, get, list } = routes;
  const { rollout } = routing;
  const found = sourcesOf(router, routing).flatMap((source) =>
    (source.name ? [get(source)] : list(source.kind, source.namespace)).flatMap((object) =>
      object && stampOf(object, rollout) && !object.metadata.deletionTimestamp && !claimable(source.kind.kind)
        ? { ref: refTo(source.kind, object), object }
        : [],
    ),
  );
  const stamped = [...new Map(found.map((each) => [refKey(each.ref), each])).values()];
  const arms = stamped.flatMap(({ object }) => experimentBackendsIn(object, rollout));
  const reading = attempt(ignore, () => router.read({ ...routing, arms }, get, list, ignore));

  return stamped.flatMap(({ ref, object }): Change[] => {
    const isThis = (other: { ref: Ref }): boolean => refKey(other.ref) === refKey(ref);
    const splitter = reading?.splitters.find(isThis);
    const isMade = splitter ? isMadeBy(router, routing, ref) : reading?.routeObjects?.some(isThis) === true;
    if (otherUsers(ref, routes).some((other) => isMade || sharesRules(routing, other))) return [];
    if (isMade) return [deletionOf(ref, object)];
    if (splitter) return attempt(ignore, () => releaseRoute(splitter, rollout)) ?? [];
    // Its author has rewritten it, so that it no longer divides traffic between the Services.
    const unrecorded = attempt(ignore, () => withRecord(routing, ref, object, {})) ?? object;
    return releaseChange(ref, object, withoutStamp(unrecorded, rollout), rollout.metadata);
  });
}

function sourcesOf(router: Router, routing: Routing): (Ref & Collection)[] {
  const named = (): (Ref & Collection)[] => [
    ...router.reads(routing),
    ...(router.lists?.(routing) ?? []).map((collection) => ({ ...collection, name: '' })),
  ];
  return attempt(ignore, named) ?? [];
}

/** A route knows an experiment's backend by its Service alone. */
function experimentBackendsIn(object: KubeObject, rollout: KubeObject): ExperimentBackend[] {
  return (stampOf(object, rollout)?.to.split(' ') ?? []).flatMap((word) => {
    const service = EXPERIMENT_SHARE.exec(word)?.[1];
    return service ? { service, hash: '' } : [];
  });
}

/** What a router reads and the user need not supply is the router's own work, also once it has lost its owner. */
function isMadeBy(router: Router, routing: Routing, ref: Ref): boolean {
  const isAmong = (refs: Ref[]): boolean => refs.some((other) => refKey(other) === refKey(ref));
  const supplied = (): Ref[] => router.samples(routing).map((sample) => sample.ref);
  return ROUTERS.includes(router) && isAmong(router.reads(routing)) && !isAmong(supplied());
}

/** The routings of the other living Rollouts that may write this object. */
function otherUsers(ref: Ref, { routing: { rollout }, rollouts, installed }: RecordedRoutes): Routing[] {
  const keys = [refKey(ref), refKey({ ...ref, name: '' })];
  return (rollouts as readonly Partial<Rollout>[]).flatMap(({ metadata, spec }) => {
    if (!metadata || metadata.deletionTimestamp || metadata.name === rollout.metadata.name) return [];
    const other = checkedRouting(metadata, spec?.strategy?.canary ?? {}, 'ping', installed);
    return other && routeSources(other, installed).some((source) => keys.includes(refKey(source))) ? other : [];
  });
}

/** Rollouts with Services of their own can share a route, since each writes only the rules that lead to those. */
function sharesRules(one: Routing, other: Routing): boolean {
  const namesOf = ({ rollout, config }: Routing): (string | undefined)[] => [
    ...managedServices(rollout as Rollout, 'ping').map(({ name }) => name),
    config.istio?.destinationRule?.name,
    config.alb?.rootService,
    resolverNameIn(config),
  ];
  return namesOf(one).some((name) => name && namesOf(other).includes(name));
}
