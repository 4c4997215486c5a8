import { quoted } from '../../api/checks/problems.ts';
import { type Ref, refKey, refTo } from '../../api/kinds.ts';
import type { KubeObject, LabelSelector, Labels } from '../../api/objects.ts';
import { formatSelector, matches } from '../../api/selector.ts';
import { plannedRoutes } from '../managed-routes.ts';
import { namespaceOf, newObject, unusable, withMetadata } from '../objects.ts';
import { type List, type Lookup, type Router, type Routing, UnusableObject } from '../router.ts';
import { LANES, servicesOf } from '../weights.ts';
import { checkGateway } from './check.ts';
import { parentsOf } from './route.ts';
import { PLUGIN, ROUTE_KINDS, settingsOf } from './settings.ts';
import { carriersOf, type RouteView, splitterOf, viewRoute } from './splitter.ts';

const TRAEFIK_CONTROLLER = 'traefik.io/gateway-controller';

export const gateway: Router = {
  name: 'Gateway API',
  configPath: ['plugins', PLUGIN],
  check: (routing, steps) => [...checkGateway(routing, steps)],
  reads: (routing) => settingsOf(routing).named.map(({ kind, name }) => ({ kind, namespace: homeOf(routing), name })),
  lists: (routing) => settingsOf(routing).selected.map(({ kind }) => ({ kind, namespace: homeOf(routing) })),
  read(routing, lookup, list) {
    const views = viewRoutes(routing, lookup, list);
    requirePlannedRoutes(routing, views);
    return { splitters: views.map(splitterOf), selectors: [] };
  },
  samples(routing) {
    const selected = settingsOf(routing).selected.map(({ kind, selector }) => {
      const ref = { kind, namespace: homeOf(routing), name: `${routing.rollout.metadata.name}-selected` };
      return { ref, object: withMetadata(sample(routing, ref), 'labels', labelsFor(selector)) };
    });
    return [...gateway.reads(routing).map((ref) => ({ ref, object: sample(routing, ref) })), ...selected];
  },
};

function homeOf(routing: Routing): string {
  return settingsOf(routing).namespace ?? namespaceOf(routing);
}

function viewRoutes(routing: Routing, lookup: Lookup, list: List): RouteView[] {
  const { named, selected } = settingsOf(routing);
  const namespace = homeOf(routing);
  const views = named.map(({ kind, name, managed }) => {
    const ref = { kind, namespace, name };
    return viewRoute(routing, ref, lookup(ref), managed);
  });
  for (const { kind, selector } of selected) {
    const found = list(kind, namespace).filter(({ metadata }) => matches(selector, metadata.labels));
    for (const object of found.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))) {
      const ref = refTo(kind, object);
      if (!views.some((view) => refKey(view.ref) === refKey(ref))) views.push(viewRoute(routing, ref, object, false));
    }
  }
  const [first] = selected;
  if (views.length > 0 || !first) return views;
  throw new UnusableObject(
    { kind: first.kind, namespace, name: '' },
    `No ${first.kind.kind} in namespace "${namespace}" matches ${quoted(formatSelector(first.selector))}; label one, or correct the selector`,
  );
}

/** A step that these routes cannot carry out is refused before the update starts, not passed over when it comes. */
function requirePlannedRoutes(routing: Routing, views: readonly RouteView[]): void {
  const carriers = views.filter(({ managed }) => managed);
  for (const route of plannedRoutes(routing)) {
    const name = quoted(route.name);
    if (carriers[0] && carriers.every(({ entries }) => carriersOf(route, entries).length === 0)) {
      throw unusable(
        carriers[0].ref,
        `has no weighted rule that can be narrowed to the requests of ${name}; change that step's match, or add a rule for them`,
      );
    }
    const broken = route.type === 'mirror' && carriers.find(({ object }) => servedByTraefik(object));
    if (broken) {
      throw unusable(broken.ref, `is served by Traefik, which fails requests under a mirror; remove the step ${name}`);
    }
  }
}

function servedByTraefik(route: KubeObject): boolean {
  return parentsOf(route).some(({ controllerName }) => controllerName === TRAEFIK_CONTROLLER);
}

function sample(routing: Routing, ref: Ref): KubeObject {
  const namespace = namespaceOf(routing);
  const backendRefs = LANES.map((lane) => ({
    name: servicesOf(routing)[lane],
    ...(namespace !== ref.namespace && { namespace }),
    port: 80,
    weight: lane === 'stable' ? routing.total : 0,
  }));
  const required = ref.kind === ROUTE_KINDS.tlsRoute && { hostnames: ['example.com'] };
  return newObject(ref, { ...required, rules: [{ backendRefs }] });
}

function labelsFor({ matchLabels, matchExpressions = [] }: LabelSelector): Labels {
  const needed = matchExpressions.filter(({ operator }) => operator === 'In' || operator === 'Exists');
  return { ...Object.fromEntries(needed.map(({ key, values }) => [key, values?.[0] ?? 'true'])), ...matchLabels };
}
