// On an ALB a header route is an action, a condition of the same name, and Ingress paths that name them.
import { z } from 'zod';
import type { Ref } from '../../../api/kinds.ts';
import type { Labels } from '../../../api/objects.ts';
import type { SetHeaderRoute } from '../../../api/rollout.ts';
import type { Ingress, IngressBackend, IngressPath, IngressSpec } from '../../ingress.ts';
import { jsonAnnotation } from '../../objects.ts';
import type { ManagedRoute, Routing } from '../../router.ts';
import { servicesOf } from '../../weights.ts';
import { actionName, annotationKey, forwardTo, groupFor, USE_ANNOTATION } from './action.ts';

type HeaderRoute = Extract<ManagedRoute, { type: 'header' }>;

const conditionList = z.array(z.unknown());

/** The action that a backend names, if it names one. */
export function actionOf({ service }: IngressBackend = {}): string | undefined {
  return service?.port?.name === USE_ANNOTATION ? service.name : undefined;
}

/** What the Ingress's author asks of requests to the weighted action, such as a source address. */
export function rootConditions(routing: Routing, ref: Ref, ingress: Ingress): unknown[] {
  return jsonAnnotation(ref, ingress, annotationKey(routing, 'conditions', actionName(routing)), conditionList) ?? [];
}

/** A request must have every header, each with any one of its values. */
export function valuesByHeader({ match = [] }: SetHeaderRoute): Map<string, string[]> {
  const headers = new Map<string, string[]>();
  for (const { headerName, headerValue } of match) {
    headers.set(headerName, [...(headers.get(headerName) ?? []), headerValue.exact ?? '']);
  }
  return headers;
}

export function headerAnnotations(routing: Routing, route: HeaderRoute, inherited: readonly unknown[]): Labels {
  const { name } = route;
  const conditions = [...valuesByHeader(route)].map(([httpHeaderName, values]) => ({
    field: 'http-header',
    httpHeaderConfig: { httpHeaderName, values },
  }));
  return {
    [annotationKey(routing, 'actions', name)]: forwardTo(routing, [
      groupFor(routing, servicesOf(routing).canary, routing.total),
    ]),
    [annotationKey(routing, 'conditions', name)]: JSON.stringify([...conditions, ...inherited]),
  };
}

/**
 * Replaces the paths of the `managed` routes by those of the `wanted`. The load balancer controller orders paths by type
 * and length before position, so only a copy of the weighted path, just above it, is sure to be tried first.
 */
export function withHeaderPaths(spec: IngressSpec, root: string, managed: string[], wanted: string[]): IngressSpec {
  if (!spec.rules || managed.length + wanted.length === 0) return spec;
  const replace = (path: IngressPath): IngressPath[] => {
    const action = actionOf(path.backend);
    if (action !== root) return action !== undefined && managed.includes(action) ? [] : [path];
    return [
      ...wanted.map((name) => ({ ...path, backend: { service: { name, port: { name: USE_ANNOTATION } } } })),
      path,
    ];
  };
  const rules = spec.rules.flatMap((rule) => {
    if (!rule.http) return rule;
    const paths = rule.http.paths.flatMap(replace);
    return paths.length > 0 ? { ...rule, http: { ...rule.http, paths } } : [];
  });
  return { ...spec, rules };
}
