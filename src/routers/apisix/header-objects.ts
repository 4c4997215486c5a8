// As in Argo Rollouts, a header route is an ApisixRoute of its own, with the route's name, that the Rollout owns.
import { isDeepStrictEqual } from 'node:util';
import { isObjectName } from '../../api/checks/names.ts';
import type { Ref } from '../../api/kinds.ts';
import { controlledBy, controllerOf, type KubeObject } from '../../api/objects.ts';
import { declaredNames } from '../managed-routes.ts';
import { localRef, namespaceOf, newOwned } from '../objects.ts';
import type { List, Lookup, RouteObject, Routing } from '../router.ts';
import { servicesOf } from '../weights.ts';
import { headerRule, idleRule, isIdle } from './header-rules.ts';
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

/** Those that the Rollout has, also after their names have left `managedRoutes`, and those whose names are free. */
export function headerObjects(routing: Routing, source: Source, lookup: Lookup, list: List): RouteObject[] {
  const { uid } = controlledBy(routing.rollout);
  const own = list(APISIX_ROUTE, namespaceOf(routing)).filter(
    (object) => object.metadata.name !== source.object.metadata.name && isOwnedBy(object, uid),
  );
  const free = headerRefs(routing).filter((ref) => !lookup(ref) && !source.routes.includes(ref.name));
  return [
    ...own.map((object) =>
      headerObject(routing, source, localRef(routing, APISIX_ROUTE, object.metadata.name), object),
    ),
    ...free.map((ref) => headerObject(routing, source, ref, undefined)),
  ];
}

function isOwnedBy(object: KubeObject, uid: string | undefined): boolean {
  const owner = controllerOf(object);
  return owner !== undefined && owner.uid === uid;
}

function headerObject(routing: Routing, source: Source, ref: Ref, found: KubeObject | undefined): RouteObject {
  const object = found && readRoute(ref, found);
  const { canary } = servicesOf(routing);
  const { ingressClassName } = source.object.spec;
  return {
    ref,
    object,
    route: ref.name,
    live: object !== undefined && !object.spec.http.every(isIdle),
    withRoutes(routes) {
      const route = routes.find(({ name }) => name === ref.name);
      const http = source.weighted.map((rule) =>
        route ? headerRule(rule, route, routes, canary) : idleRule(rule, canary),
      );
      const spec = { ...(ingressClassName !== undefined && { ingressClassName }), http };
      if (!object) return newOwned(routing, ref, spec);
      return isDeepStrictEqual(spec, object.spec) ? object : { ...object, spec };
    },
  };
}
