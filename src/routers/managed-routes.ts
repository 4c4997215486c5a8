// Which header routes and mirrors on an object are a Rollout's own.
import { z } from 'zod';
import type { Ref } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { quoted } from '../api/words.ts';
import { routeSteps } from './checks.ts';
import { jsonAnnotation, keyOf, stepsOf, unusable, withMetadata } from './objects.ts';
import type { ManagedRoute, Reading, Routing, UnusableObject } from './router.ts';

/**
 * On a router's object while it has managed routes: `{"namespace/rollout": {"route": [marks]}}`. With it a route is still
 * removed after its name has left `managedRoutes`. A mark is whatever else the router needs to find the route again.
 */
export const MANAGED_ROUTES = 'serin.dev/managed-routes';

const ledger = z.record(z.string(), z.record(z.string(), z.array(z.string())));

export type RouteRecord = Record<string, string[]>;

export function declaredNames({ config }: Routing): string[] {
  return config.managedRoutes?.map(({ name }) => name) ?? [];
}

/** Every route that the Rollout's steps will add, so that an object which cannot carry one is refused at the start. */
export function plannedRoutes(routing: Routing): ManagedRoute[] {
  return routing.config.managedRoutes ? routeSteps(stepsOf(routing)).map(({ route }) => route) : [];
}

/** For each step that adds a route, all that are then in force. A later step of a name replaces it, or removes it. */
export function plannedRouteSets(routing: Routing): ManagedRoute[][] {
  const inForce = new Map<string, ManagedRoute>();
  return (routing.config.managedRoutes ? stepsOf(routing) : []).flatMap((step) => {
    for (const each of [step.setHeaderRoute, step.setMirrorRoute]) if (each) inForce.delete(each.name ?? '');
    const added = routeSteps([step]);
    for (const { route } of added) inForce.set(route.name, route);
    return added.length > 0 ? [[...inForce.values()]] : [];
  });
}

/** The names of the routes that lead to the canary backend, wherever the router keeps them. */
export function routesIn({ splitters, routeObjects = [] }: Reading): string[] {
  const apart = routeObjects.filter(({ live }) => live).map(({ route }) => route);
  return [...new Set([...splitters.flatMap(({ routes }) => routes), ...apart])];
}

/** What the Rollout has recorded on the object. Throws if another Rollout is using one of its names there. */
export function recordedRoutes(routing: Routing, ref: Ref, object: KubeObject): RouteRecord {
  const all = jsonAnnotation(ref, object, MANAGED_ROUTES, ledger);
  if (!all) return {};
  const { [keyOf(routing)]: own = {}, ...others } = all;
  for (const [rollout, record] of Object.entries(others)) {
    const taken = declaredNames(routing).find((name) => Object.hasOwn(record, name));
    if (taken) throw nameTaken(ref, taken, rollout, MANAGED_ROUTES);
  }
  return own;
}

/** The names of the routes that other Rollouts have recorded on the object. */
export function routesOfOthers(routing: Routing, ref: Ref, object: KubeObject): string[] {
  const { [keyOf(routing)]: _, ...others } = jsonAnnotation(ref, object, MANAGED_ROUTES, ledger) ?? {};
  return Object.values(others).flatMap(Object.keys);
}

export function nameTaken(ref: Ref, route: string, rollout: string, annotation: string): UnusableObject {
  return unusable(
    ref,
    `has a route ${quoted(route)} of the Rollout ${quoted(rollout)}; use another name in managedRoutes or, if that Rollout is gone, remove it from the annotation ${annotation}`,
  );
}

export function withRecord<T extends KubeObject>(routing: Routing, ref: Ref, object: T, record: RouteRecord): T {
  const all = { ...jsonAnnotation(ref, object, MANAGED_ROUTES, ledger), [keyOf(routing)]: record };
  const kept = Object.entries(all).filter(([, routes]) => Object.keys(routes).length > 0);
  const text = kept.length > 0 ? JSON.stringify(Object.fromEntries(kept)) : undefined;
  return withMetadata(object, 'annotations', { [MANAGED_ROUTES]: text });
}

/** A regular expression for values that start with `prefix`, whether a proxy matches it against all or part of one. */
export function prefixPattern(prefix: string): string {
  return `^${prefix.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}.*`;
}
