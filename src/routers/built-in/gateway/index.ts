import { type Ref, refKey, refTo } from '../../../api/kinds.ts';
import type { KubeObject, LabelSelector, Labels } from '../../../api/objects.ts';
import { formatSelector, matches } from '../../../api/selector.ts';
import { quoted } from '../../../api/words.ts';
import { weightedTemplates } from '../../checks.ts';
import { addingNoRoute, attempt, type OnFault, report, salvage } from '../../faults.ts';
import { plannedRouteSets, plannedRoutes } from '../../managed-routes.ts';
import { namespaceOf, newObject, stepsOf, unusable, withMetadata } from '../../objects.ts';
import { type List, type Lookup, type Reading, type Router, type Routing, UnusableObject } from '../../router.ts';
import { readingOf } from '../../stable-only.ts';
import { BACKENDS, servicesOf } from '../../weights.ts';
import { checkGateway } from './check.ts';
import { BACKENDS_PER_RULE } from './limits.ts';
import { PLUGIN, ROUTE_KINDS, settingsOf } from './settings.ts';
import { carriersOf, excessWith, type RouteSplitter, type RouteView, splitterOf, viewRoute } from './splitter.ts';
import { parentsOf } from './status.ts';

const TRAEFIK_CONTROLLER = 'traefik.io/gateway-controller';

export const gateway: Router = {
  name: 'Gateway API',
  configPath: PLUGIN.configPath,
  check: (routing, steps) => [...checkGateway(routing, steps)],
  warnings: PLUGIN.unknown,
  reads: (routing) => settingsOf(routing).named.map(({ kind, name }) => ({ kind, namespace: homeOf(routing), name })),
  lists: (routing) =>
    settingsOf(routing).selected.map(({ kind, selector }) => ({ kind, namespace: homeOf(routing), selector })),
  read,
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

function read(routing: Routing, lookup: Lookup, list: List, onFault?: OnFault): Reading {
  const readOne = ({ ref, find, managed }: Wanted): RouteSplitter[] =>
    salvage(routing, onFault, (usable, onRuleFault) =>
      splitterOf(viewRoute(usable, ref, find(), managed, onRuleFault)),
    );
  const wanted = wantedRoutes(routing, lookup, list, onFault);
  const splitters = wanted.flatMap(readOne);
  const carriers = splitters.map(({ view }) => view).filter(({ managed }) => managed);
  // A carrier that could not be read may be the one that a step needs, and has been reported already.
  const isWhole = carriers.length === wanted.filter(({ managed }) => managed).length;
  const fault = isWhole ? (plannedRouteFault(routing, carriers) ?? roomFault(routing, carriers)) : undefined;
  if (fault) report(onFault, fault);
  for (const each of splitters.flatMap(({ view }) => experimentFault(view) ?? [])) report(onFault, each);
  return readingOf(isWhole && !fault ? splitters : splitters.map(addingNoRoute));
}

interface Wanted {
  ref: Ref;
  find(): KubeObject | undefined;
  managed: boolean;
}

/** The routes that the settings name, and then those that their selectors find. */
function wantedRoutes(routing: Routing, lookup: Lookup, list: List, onFault: OnFault): Wanted[] {
  const { named, selected } = settingsOf(routing);
  const namespace = homeOf(routing);
  const wanted = named.map(({ kind, name, managed }): Wanted => {
    const ref = { kind, namespace, name };
    return { ref, find: () => lookup(ref), managed };
  });
  const listed = selected.flatMap(({ kind, selector }) => {
    const all = attempt(onFault, () => list(kind, namespace));
    return all ? { kind, selector, found: all.filter(({ metadata }) => matches(selector, metadata.labels)) } : [];
  });
  for (const { kind, found } of listed) {
    for (const object of found.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))) {
      const ref = refTo(kind, object);
      if (!wanted.some((each) => refKey(each.ref) === refKey(ref)))
        wanted.push({ ref, find: () => object, managed: false });
    }
  }
  const [first] = listed;
  if (wanted.length === 0 && first) {
    const message = `No ${first.kind.kind} in namespace "${namespace}" matches ${quoted(formatSelector(first.selector))}; label one, or correct the selector`;
    report(onFault, new UnusableObject({ kind: first.kind, namespace, name: '' }, message));
  }
  return wanted;
}

/** A step that these routes cannot carry out is refused before the update starts, not passed over when it comes. */
function plannedRouteFault(routing: Routing, carriers: readonly RouteView[]): UnusableObject | undefined {
  for (const route of plannedRoutes(routing)) {
    const name = quoted(route.name);
    if (carriers[0] && carriers.every(({ entries }) => carriersOf(route, entries).length === 0)) {
      return unusable(
        carriers[0].ref,
        `has no weighted rule that can be narrowed to the requests of ${name}; change that step's match, or add a rule for them`,
      );
    }
    const broken = route.type === 'mirror' && carriers.find(({ object }) => servedByTraefik(object));
    if (broken) {
      return unusable(broken.ref, `is served by Traefik, which fails requests under a mirror; remove the step ${name}`);
    }
  }
  return undefined;
}

function roomFault(routing: Routing, carriers: readonly RouteView[]): UnusableObject | undefined {
  for (const routes of plannedRouteSets(routing)) {
    for (const { ref, entries } of carriers) {
      const excess = excessWith(routes, entries);
      if (!excess) continue;
      const names = routes.map(({ name }) => quoted(name)).join(' and ');
      return unusable(
        ref,
        `would need ${excess}, once each weighted rule has a copy for ${names}; move some rules to another route, or match less in those steps`,
      );
    }
  }
  return undefined;
}

function experimentFault({ routing, ref, entries }: RouteView): UnusableObject | undefined {
  const added = Math.max(0, ...weightedTemplates(stepsOf(routing)).map((templates) => templates.length));
  for (const [index, { rule, positions }] of entries.entries()) {
    const needed = positions ? (rule.backendRefs ?? []).length - positions.experiments.size + added : 0;
    if (needed <= BACKENDS_PER_RULE) continue;
    return unusable(
      ref,
      `would need ${needed} backendRefs in spec.rules[${index}] for an experiment, but takes ${BACKENDS_PER_RULE}; give fewer templates a weight`,
    );
  }
  return undefined;
}

function servedByTraefik(route: KubeObject): boolean {
  return parentsOf(route).some(({ controllerName }) => controllerName === TRAEFIK_CONTROLLER);
}

function sample(routing: Routing, ref: Ref): KubeObject {
  const namespace = namespaceOf(routing);
  const backendRefs = BACKENDS.map((backend) => ({
    name: servicesOf(routing)[backend],
    ...(namespace !== ref.namespace && { namespace }),
    port: 80,
    weight: backend === 'stable' ? routing.total : 0,
  }));
  const required = ref.kind === ROUTE_KINDS.tlsRoute && { hostnames: ['example.com'] };
  return newObject(ref, { ...required, rules: [{ backendRefs }] });
}

function labelsFor({ matchLabels, matchExpressions = [] }: LabelSelector): Labels {
  const needed = matchExpressions.filter(({ operator }) => operator === 'In' || operator === 'Exists');
  return { ...Object.fromEntries(needed.map(({ key, values }) => [key, values?.[0] ?? 'true'])), ...matchLabels };
}
