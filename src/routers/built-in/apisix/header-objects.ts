// As in Argo Rollouts, a header route is an ApisixRoute of its own, with the route's name, that the Rollout owns.

import { isDeepStrictEqual } from 'node:util';
import { isObjectName } from '../../../api/checks/names.ts';
import type { Ref } from '../../../api/kinds.ts';
import type { KubeObject } from '../../../api/objects.ts';
import { attempt, type OnFault } from '../../faults.ts';
import { declaredNames } from '../../managed-routes.ts';
import { localRef, namespaceOf } from '../../objects.ts';
import { adopted, isOrphan, isOwned, newOwned } from '../../ownership.ts';
import type { List, Lookup, RouteObject, Routing } from '../../router.ts';
import { servicesOf } from '../../weights.ts';
import { closedRule, headerRule, idleRule, isIdle } from './header-rules.ts';
import { APISIX_ROUTE, type Rule, readRoute } from './route.ts';

/** The ApisixRoute that splits the traffic. */
export interface Source {
  object: KubeObject & { spec: { ingressClassName?: unknown } };
  weighted: readonly Rule[];
  /** The header routes that are rules in it. */
  routes: readonly string[];
}

export function headerRefs(routing: Routing): Ref[] {
  return declaredNames(routing)
    .filter(isObjectName)
    .map((name) => localRef(routing, APISIX_ROUTE, name));
}

/** The objects that the Rollout has made, also after their names have left `managedRoutes`. */
export function madeObjects(routing: Routing, source: Ref, list: List): KubeObject[] {
  return list(APISIX_ROUTE, namespaceOf(routing)).filter(
    (object) => object.metadata.name !== source.name && isMade(routing, object),
  );
}

export function isMade(routing: Routing, object: KubeObject): boolean {
  return isOwned(routing, object) || (isOrphan(routing, object) && isHeaderObject(routing, object));
}

/** A route of the user's that the Rollout once weighted has its stamp and no owner too, and must never be deleted. */
function isHeaderObject(routing: Routing, object: KubeObject): boolean {
  const ref = localRef(routing, APISIX_ROUTE, object.metadata.name);
  const rules =
    attempt(
      () => {},
      () => readRoute(ref, object).spec.http,
    ) ?? [];
  const isCopy = ({ match, backends = [] }: Rule): boolean =>
    Boolean(match.exprs?.length) && backends.length === 1 && backends[0]?.serviceName === servicesOf(routing).canary;
  return rules.length > 0 && rules.every(isCopy);
}

/** Those that the Rollout has made, and those whose names are free. Without a `source`, they can only be closed. */
export function headerObjects(
  routing: Routing,
  source: Source | undefined,
  made: readonly KubeObject[],
  lookup: Lookup,
  onFault: OnFault,
): RouteObject[] {
  const present = made.flatMap((found) => {
    const ref = localRef(routing, APISIX_ROUTE, found.metadata.name);
    const object = attempt(onFault, () => readRoute(ref, found));
    if (!object) return [];
    return source ? headerObject(routing, source, ref, object) : closable(routing, ref, object);
  });
  if (!source) return present;
  const free = headerRefs(routing).filter(
    (ref) => attempt(onFault, () => !lookup(ref)) && !source.routes.includes(ref.name),
  );
  return [...present, ...free.map((ref) => headerObject(routing, source, ref, undefined))];
}

type HeaderObject = ReturnType<typeof readRoute>;

function isLive(object: HeaderObject | undefined): boolean {
  return object !== undefined && !object.spec.http.every(isIdle);
}

function headerObject(routing: Routing, source: Source, ref: Ref, object: HeaderObject | undefined): RouteObject {
  const { canary } = servicesOf(routing);
  const { ingressClassName } = source.object.spec;
  return {
    ref,
    object,
    route: ref.name,
    live: isLive(object),
    withRoutes(routes) {
      const route = routes.find(({ name }) => name === ref.name);
      const http = source.weighted.map((rule) =>
        route ? headerRule(rule, route, routes, canary) : idleRule(rule, canary),
      );
      const spec = { ...(ingressClassName !== undefined && { ingressClassName }), http };
      if (!object) return newOwned(routing, ref, spec);
      return adopted(routing, isDeepStrictEqual(spec, object.spec) ? object : { ...object, spec });
    },
  };
}

function closable(routing: Routing, ref: Ref, object: HeaderObject): RouteObject {
  const live = isLive(object);
  return {
    ref,
    object,
    route: ref.name,
    live,
    withRoutes(routes) {
      if (!live || routes.some(({ name }) => name === ref.name)) return adopted(routing, object);
      const http = object.spec.http.map(closedRule);
      return adopted(routing, { ...object, spec: { ...object.spec, http } });
    },
  };
}
