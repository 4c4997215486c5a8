import { type Problems, problem, under } from '../../../api/checks/problems.ts';
import type { Ref } from '../../../api/kinds.ts';
import type { CanaryStep } from '../../../api/rollout.ts';
import { quoted } from '../../../api/words.ts';
import {
  checkHeaderName,
  checkName,
  ROUTING,
  refuseOtherTotal,
  refusePingPong,
  refuseRoutes,
  routeSteps,
} from '../../checks.ts';
import { attempt, type OnFault, salvage } from '../../faults.ts';
import { declaredNames, type RouteRecord, recordedRoutes, withRecord } from '../../managed-routes.ts';
import { localRef, namespaceOf, newObject, unusable } from '../../objects.ts';
import type { BackendName, List, Lookup, Reading, RouteObject, Router, Routing } from '../../router.ts';
import { placesOf, readingOf, type SharedSplitter } from '../../stable-only.ts';
import {
  type Dialect,
  findExperimentService,
  findPositions,
  type Positions,
  readShares,
  servicesOf,
  summarise,
  withShares,
} from '../../weights.ts';
import { headerObjects, headerRefs, isMade, madeObjects, type Source } from './header-objects.ts';
import { copyName, copyNames, headerRule } from './header-rules.ts';
import { APISIX_ROUTE, type Backend, type Rule, readRoute, verdictOn } from './route.ts';

const PATH = [...ROUTING, 'apisix'];

const DIALECT: Dialect<Backend> = {
  absent: 100,
  total: 100,
  // A subset is defined for one Service.
  toExperiment: ({ subset: _, ...stable }, serviceName) => ({ ...stable, serviceName }),
};

export const apisix: Router = {
  name: 'APISIX',
  configPath: ['apisix'],
  check: (routing, steps) => [
    ...under(PATH, checkSettings(routing)),
    ...refusePingPong('APISIX', routing),
    ...refuseOtherTotal('APISIX', routing),
    ...refuseRoutes('APISIX', 'mirror', steps),
    ...checkHeaders(steps),
  ],
  reads: (routing) => [refOf(routing), ...headerRefs(routing)],
  lists: (routing) => [
    { kind: APISIX_ROUTE, namespace: namespaceOf(routing), isOwn: (object) => isMade(routing, object) },
  ],
  read,
  samples(routing) {
    const { stable, canary } = servicesOf(routing);
    const backends = [
      { serviceName: stable, servicePort: 80, weight: routing.total },
      { serviceName: canary, servicePort: 80, weight: 0 },
    ];
    const http = ruleNames(routing).map((name) => ({ name, match: { paths: ['/*'] }, backends }));
    return [{ ref: refOf(routing), object: newObject(refOf(routing), { http }) }];
  },
};

function* checkSettings({ config }: Routing): Problems {
  const route = config.apisix?.route;
  if (route) yield* checkName(['route', 'name'], route.name);
  else yield problem([], 'names no object; set route.name');
}

function* checkHeaders(steps: readonly CanaryStep[]): Problems {
  for (const { path, route } of routeSteps(steps)) {
    for (const [index, { headerName }] of (route.type === 'header' ? (route.match ?? []) : []).entries()) {
      yield* checkHeaderName([...path, 'match', index, 'headerName'], headerName);
    }
  }
}

function refOf(routing: Routing): Ref {
  return localRef(routing, APISIX_ROUTE, routing.config.apisix?.route?.name ?? '');
}

function ruleNames({ config }: Routing): string[] {
  const { name = '', rules = [] } = config.apisix?.route ?? {};
  return rules.length > 0 ? [...new Set(rules)] : [name];
}

function read(routing: Routing, lookup: Lookup, list: List, onFault?: OnFault): Reading {
  const ref = refOf(routing);
  const made = attempt(onFault, () => madeObjects(routing, ref, list)) ?? [];
  const hasObject = (name: string): boolean =>
    made.some(({ metadata }) => metadata.name === name) || routeObjects.some(({ route }) => route === name);
  const splitters = salvage(routing, onFault, (usable, onRuleFault) =>
    splitter(usable, lookup, hasObject, onRuleFault),
  );
  const routeObjects: RouteObject[] = headerObjects(routing, splitters[0]?.source, made, lookup, onFault);
  return { ...readingOf(splitters), routeObjects };
}

/** `hasObject` says whether a header route is, or can be, an object of its own. */
function splitter(
  routing: Routing,
  lookup: Lookup,
  hasObject: (route: string) => boolean,
  onRuleFault: OnFault,
): SharedSplitter & { source: Source } {
  const ref = refOf(routing);
  const object = readRoute(ref, lookup(ref));
  const { http, stream } = object.spec;
  const found = ruleNames(routing).map((name) => attempt(onRuleFault, () => findRule(routing, ref, http, name)));
  const weighted = new Map(found.filter((each) => each !== undefined));
  if (weighted.size === 0) throw unusable(ref, 'has no http rule to weight; correct apisix.route.rules');
  const present = presentRoutes(routing, ref, http, recordedRoutes(routing, ref, object));
  const source = { object, weighted: [...weighted.keys()], routes: Object.keys(present) };
  const copies = Object.values(present).flat();
  // A route that cannot have an object under its name stands beside the weighted rules. So does one that is there already.
  const isBeside = (name: string): boolean => source.routes.includes(name) || !hasObject(name);
  const { stable } = servicesOf(routing);
  const isStableOnly = (rule: Rule): boolean =>
    !weighted.has(rule) &&
    (rule.backends ?? []).some(({ serviceName, weight }) => serviceName === stable && weight !== 0);
  return {
    ref,
    object,
    source,
    ...summarise([...weighted].map(([rule, positions]) => readShares(rule.backends ?? [], positions, DIALECT))),
    routes: source.routes,
    ...verdictOn(object),
    stableOnly: [
      ...placesOf('spec.http', http, isStableOnly),
      ...placesOf('spec.stream', stream, ({ backend }) => backend?.serviceName === stable),
    ],
    withSplit(split) {
      const kept = http
        .filter(({ name }) => !copies.includes(name))
        .map((rule) => {
          const positions = weighted.get(rule);
          return positions ? { ...rule, backends: withShares(rule.backends ?? [], positions, DIALECT, split) } : rule;
        });
      const beside = split.routes.filter(({ name }) => isBeside(name));
      const added = beside.flatMap((route) =>
        source.weighted.map((rule) => ({
          ...headerRule(rule, route, split.routes, servicesOf(routing).canary),
          name: copyName(route.name, rule.name),
        })),
      );
      const record = copyNames(
        beside.map(({ name }) => name),
        ruleNames(routing),
      );
      return withRecord(routing, ref, { ...object, spec: { ...object.spec, http: [...kept, ...added] } }, record);
    },
  };
}

function findRule(routing: Routing, ref: Ref, http: readonly Rule[], name: string): [Rule, Positions] {
  const [rule, twin] = http.filter((each) => each.name === name);
  if (!rule) throw unusable(ref, `has no http rule ${quoted(name)}; add it, or correct apisix.route.rules`);
  if (twin) throw unusable(ref, `has two http rules named ${quoted(name)}; rename one`);
  const names = servicesOf(routing);
  const leadsTo = ({ serviceName }: Backend, backendName: BackendName): boolean => serviceName === names[backendName];
  const experimentOf = ({ serviceName }: Backend): string | undefined =>
    findExperimentService(routing, (each) => each === serviceName);
  const positions = findPositions(ref, `the rule ${quoted(name)}`, rule.backends ?? [], leadsTo, experimentOf);
  if (positions) return [rule, positions];
  throw unusable(
    ref,
    `does not list both "${names.stable}" and "${names.canary}" in the rule ${quoted(name)}; add them to its backends`,
  );
}

/** The Rollout's copies that are there, by route. One whose record has been lost is known by its name and backend. */
function presentRoutes(routing: Routing, ref: Ref, http: readonly Rule[], recorded: RouteRecord): RouteRecord {
  const present = new Map<string, string[]>();
  const routeOf = (record: RouteRecord, name: string): string | undefined =>
    Object.keys(record).find((route) => record[route]?.includes(name));
  const declared = copyNames(declaredNames(routing), ruleNames(routing));
  for (const { name, backends = [] } of http) {
    const known = routeOf(recorded, name);
    const route = known ?? routeOf(declared, name);
    if (route === undefined) continue;
    if (!known && (backends.length !== 1 || backends[0]?.serviceName !== servicesOf(routing).canary)) {
      throw unusable(
        ref,
        `has a rule ${quoted(name)}, a name that the managed route ${quoted(route)} needs; rename one`,
      );
    }
    present.set(route, [...(present.get(route) ?? []), name]);
  }
  return Object.fromEntries(present);
}
