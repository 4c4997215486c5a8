import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Ref } from '../../../api/kinds.ts';
import { isRecord } from '../../../api/merge-patch.ts';
import type { KubeObject } from '../../../api/objects.ts';
import { attempt, type OnFault } from '../../faults.ts';
import { declaredNames, type RouteRecord, recordedRoutes, withRecord } from '../../managed-routes.ts';
import { namespaceOf, unusable, type WithSpec, withMetadata } from '../../objects.ts';
import type { BackendName, ManagedRoute, Routing, Split } from '../../router.ts';
import { placesOf, type SharedSplitter, stableServices } from '../../stable-only.ts';
import {
  BACKENDS,
  type Dialect,
  findExperimentService,
  findPositions,
  type Positions,
  readShares,
  servicesOf,
  summarise,
  withShares,
} from '../../weights.ts';
import { excessOf } from './limits.ts';
import { rulesFor, type Source } from './managed-rules.ts';
import { type Backend, type Rule, readRoute } from './route.ts';
import { settingsOf } from './settings.ts';
import { verdictOn } from './status.ts';

interface Entry {
  rule: Rule;
  /** Present if the rule lists both stable and canary. A rule that lists one is its author's way to reach only that one. */
  positions: Positions | undefined;
  canary: Backend | undefined;
  /** The managed route that the rule carries. Absent for a rule of the route's author. */
  route: string | undefined;
  /** Whether it sends requests to the stable backend. */
  reachesStable: boolean;
}

/** A route as one Rollout sees it. */
export interface RouteView {
  routing: Routing;
  ref: Ref;
  object: WithSpec<{ rules: Rule[] }>;
  /** Whether it is to carry header routes and mirrors. */
  managed: boolean;
  entries: Entry[];
}

export function viewRoute(
  routing: Routing,
  ref: Ref,
  found: KubeObject | undefined,
  managed: boolean,
  onRuleFault?: OnFault,
): RouteView {
  const object = readRoute(ref, found);
  const services = servicesOf(routing);
  const namespace = namespaceOf(routing);
  const isService = (backend: Backend, service: string): boolean =>
    backend.name === service && (backend.namespace ?? ref.namespace) === namespace;
  const leadsTo = (backend: Backend, name: BackendName): boolean => isService(backend, services[name]);
  const experimentOf = (backend: Backend): string | undefined =>
    findExperimentService(routing, (service) => isService(backend, service));
  const record = recordedRoutes(routing, ref, object);
  const names = [...declaredNames(routing), ...Object.keys(record)];
  const entries = object.spec.rules.map((rule, index) => {
    const positions = attempt(onRuleFault, () =>
      findPositions(ref, `spec.rules[${index}]`, rule.backendRefs ?? [], leadsTo, experimentOf),
    );
    const route = names.length > 0 && looksManaged(rule, leadsTo) ? routeOf(rule, names, record) : undefined;
    const reachesStable = (rule.backendRefs ?? []).some(
      (backend) => backend.weight !== 0 && stableServices(routing).some((service) => isService(backend, service)),
    );
    return { rule, positions, canary: positions && rule.backendRefs?.[positions.canary], route, reachesStable };
  });
  if (!entries.some(({ positions, route }) => positions && !route)) {
    const where = ref.namespace === namespace ? '' : `, each with \`namespace: ${namespace}\``;
    const both = `both "${services.stable}" and "${services.canary}"`;
    throw unusable(ref, `has no rule that lists ${both}; add them to the backendRefs of one${where}`);
  }
  return { routing, ref, object, managed, entries };
}

export interface RouteSplitter extends SharedSplitter {
  view: RouteView;
}

export function splitterOf(view: RouteView): RouteSplitter {
  const { routing, ref, object, entries } = view;
  const dialect = dialectOf(routing);
  const shares = summarise(
    entries.flatMap(({ rule, positions }) => (positions ? readShares(rule.backendRefs ?? [], positions, dialect) : [])),
  );
  const routes = [...new Set(entries.flatMap(({ route }) => route ?? []))];
  const diverts = routes.length > 0 || [...shares.weights, ...Object.values(shares.arms ?? {})].some(Boolean);
  return {
    ref,
    object,
    view,
    ...shares,
    routes,
    ...verdictOn(object, diverts),
    stableOnly: placesOf(
      'spec.rules',
      entries,
      ({ reachesStable, positions, route }) => reachesStable && !positions && !route,
    ),
    withSplit: (split) => withSplit(view, split),
  };
}

function dialectOf({ total }: Routing): Dialect<Backend> {
  return { absent: 1, total, toExperiment: (stable, name) => ({ ...stable, name }) };
}

/** The rules that would carry a managed route, given the author's. */
export function carriersOf(route: ManagedRoute, entries: readonly Entry[]): Rule[] {
  const written = entries.filter((entry) => !entry.route);
  const sources = written.flatMap(({ rule, canary }): Source | [] => (canary ? { rule, canary } : []));
  const rules = written.map(({ rule }) => rule);
  return rulesFor(route, sources, rules);
}

/** What the route would have too much of, were it to carry these managed routes. */
export function excessWith(routes: readonly ManagedRoute[], entries: readonly Entry[]): string | undefined {
  const written = entries.flatMap(({ rule, route }) => (route ? [] : rule));
  return excessOf([...written, ...routes.flatMap((route) => carriersOf(route, entries))]);
}

function withSplit(view: RouteView, split: Split): KubeObject {
  const { weight, arms = {}, routes } = split;
  const { routing, ref, object, entries } = view;
  const weighted = entries.map((entry) => {
    const { rule, positions } = entry;
    if (!positions) return entry;
    const backendRefs = withShares(rule.backendRefs ?? [], positions, dialectOf(routing), split);
    return backendRefs === rule.backendRefs ? entry : { ...entry, rule: { ...rule, backendRefs } };
  });
  // An edit may leave no room for the routes that are there. They then go, or no weight could be written either.
  const wanted = (view.managed && routes.length > 0 && !excessWith(routes, entries) ? routes : [])
    .map((route) => ({ route, rules: named(routing, route, carriersOf(route, weighted)) }))
    .filter(({ rules }) => rules.length > 0);
  const rules = arrange(weighted, wanted);
  const changed = rules.length !== entries.length || rules.some((rule, index) => rule !== entries[index]?.rule);
  const record = Object.fromEntries(wanted.map((each) => [each.route.name, each.rules.map(markOf)]));
  const result = withRecord(routing, ref, changed ? { ...object, spec: { ...object.spec, rules } } : object, record);
  return withLabel(view, result, weight > 0 || wanted.length > 0 || Object.keys(arms).length > 0, changed);
}

/**
 * Among equally specific rules the first wins. A header rule is more specific than its source, so it goes last, where it
 * moves no other rule; a mirror may not be, so it goes first. Rules that are already there stay where they are.
 */
function arrange(entries: readonly Entry[], wanted: readonly { route: ManagedRoute; rules: Rule[] }[]): Rule[] {
  const ofType = (type: string): Rule[] => wanted.flatMap(({ route, rules }) => (route.type === type ? rules : []));
  const [mirrors, headers] = [ofType('mirror'), ofType('header')];
  const present = entries.flatMap(({ rule, route }) => (route ? rule : []));
  const expected = [...mirrors, ...headers];
  const stands = (rule: Rule, index: number): boolean => {
    const { name, ...rest } = present[index] ?? {};
    return isDeepStrictEqual({ ...rest, name: name ?? rule.name }, rule);
  };
  if (present.length === expected.length && expected.every(stands)) return entries.map(({ rule }) => rule);
  return [...mirrors, ...entries.flatMap(({ rule, route }) => (route ? [] : rule)), ...headers];
}

/** Names must be unique in a route: `beta`, `beta-1`, `beta-2`, passing over any that is another managed route's. */
function named(routing: Routing, { name }: ManagedRoute, rules: Rule[]): Rule[] {
  const taken = declaredNames(routing);
  let suffix = 0;
  return rules.map((rule, index) => {
    if (index === 0) return { ...rule, name };
    do suffix++;
    while (taken.includes(`${name}-${suffix}`));
    return { ...rule, name: `${name}-${suffix}` };
  });
}

function looksManaged(rule: Rule, leadsTo: (backend: Backend, name: BackendName) => boolean): boolean {
  const { backendRefs = [], filters = [] } = rule;
  const target = backendRefs.length === 1 ? backendRefs[0] : filters.at(-1)?.requestMirror?.backendRef;
  // It may lead to either backend, because pingPong swaps them.
  return target !== undefined && BACKENDS.some((name) => leadsTo(target, name));
}

function routeOf(rule: Rule, names: readonly string[], record: RouteRecord): string | undefined {
  if (rule.name === undefined) return Object.keys(record).find((name) => record[name]?.includes(markOf(rule)));
  return [rule.name, rule.name.replace(/-\d+$/, '')].find((name) => names.includes(name));
}

/** Identifies a rule where the CRD prunes its name, as the standard channel did before Gateway API 1.4. */
function markOf({ matches = [] }: Rule): string {
  const sorted = (_: string, value: unknown): unknown =>
    isRecord(value) ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : value;
  return createHash('sha256').update(JSON.stringify(matches, sorted)).digest('hex').slice(0, 10);
}

function withLabel({ routing, entries }: RouteView, object: KubeObject, active: boolean, changed: boolean): KubeObject {
  const { label } = settingsOf(routing);
  if (!label) return object;
  // Another weighted rule may be another Rollout's, and the two would then add and remove the label for ever.
  const shared = entries.some(({ rule, positions }) => !positions && (rule.backendRefs?.length ?? 0) > 1);
  if (!active && !changed && shared) return object;
  return withMetadata(object, 'labels', { [label.key]: active ? label.value : undefined });
}
