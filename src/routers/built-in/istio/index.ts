import { type Problems, problem } from '../../../api/checks/problems.ts';
import type { Ref } from '../../../api/kinds.ts';
import type { KubeObject } from '../../../api/objects.ts';
import type { CanaryStep } from '../../../api/rollout.ts';
import { quoted } from '../../../api/words.ts';
import {
  checkName,
  checkOneOrMany,
  ROUTING,
  refuseOtherTotal,
  refusePingPong,
  weightedTemplates,
} from '../../checks.ts';
import { attempt, type OnFault, report, salvage } from '../../faults.ts';
import { declaredNames, plannedRoutes } from '../../managed-routes.ts';
import { newObject, unusable } from '../../objects.ts';
import type { List, Lookup, Reading, Router, Routing, UnusableObject } from '../../router.ts';
import { readingOf } from '../../stable-only.ts';
import { BACKENDS, servicesOf } from '../../weights.ts';
import { readDestinationRule, selectorOf } from './destination-rule.ts';
import { hostFor } from './routes.ts';
import { subsetsOf, type Target, targetRef, targetsOf } from './settings.ts';
import { splitterOf, type VirtualServiceSplitter } from './virtual-service.ts';

const PATH = [...ROUTING, 'istio'];

export const istio: Router = {
  name: 'Istio',
  configPath: ['istio'],
  check: (routing, steps) => [
    ...checkTargets(routing),
    ...checkSubsets(routing, steps),
    ...refuseOtherTotal('Istio', routing),
  ],
  reads(routing) {
    const refs = targetsOf(routing).map((target) => targetRef(routing, target));
    const subsets = subsetsOf(routing);
    return subsets ? [...refs, subsets.ref] : refs;
  },
  read,
  samples(routing) {
    const samples = targetsOf(routing).map((target) => sample(routing, target));
    const subsets = subsetsOf(routing);
    if (!subsets) return samples;
    const spec = {
      host: routing.rollout.metadata.name,
      subsets: BACKENDS.map((backend) => ({ name: subsets.names[backend] })),
    };
    return [...samples, { ref: subsets.ref, object: newObject(subsets.ref, spec) }];
  },
};

/** It reports no rejection. A VirtualService's status holds Istio's analysis, which does not say whether the routes are in force. */
function read(routing: Routing, lookup: Lookup, _: List, onFault?: OnFault): Reading {
  const subsets = subsetsOf(routing);
  const rule = subsets && attempt(onFault, () => readDestinationRule(subsets.ref, lookup(subsets.ref)));
  const targets = targetsOf(routing);
  const splitters = targets.flatMap((target) =>
    salvage(routing, onFault, (usable, onRuleFault) =>
      splitterOf(usable, target, rule?.spec.host, lookup, onRuleFault),
    ),
  );
  // One that could not be read may be the one with the http route, and has been reported already.
  const fault = splitters.length === targets.length ? plannedRouteFault(routing, splitters) : undefined;
  if (fault) report(onFault, fault);
  const selector = subsets && rule && selectorOf(routing, subsets, rule, onFault);
  return { ...readingOf(splitters), selectors: selector ? [selector] : [] };
}

/** A step that these routes cannot carry out is refused before the update starts, not passed over when it comes. */
function plannedRouteFault(routing: Routing, splitters: VirtualServiceSplitter[]): UnusableObject | undefined {
  const stranded = plannedRoutes(routing).find((route) => !splitters.some(({ canCarry }) => canCarry(route)));
  const culprit = splitters.find(({ http }) => http) ?? splitters[0];
  if (!stranded || !culprit) return undefined;
  return unusable(
    culprit.ref,
    culprit.http
      ? `has no weighted http route that can be narrowed to the requests of ${quoted(stranded.name)}; change that step's match, or add a route for them`
      : 'has no weighted http route, which header routes and mirrors need; add one',
  );
}

function* checkTargets(routing: Routing): Problems {
  const { virtualService, virtualServices } = routing.config.istio ?? {};
  const names = virtualServices?.map(({ name }) => name);
  yield* checkOneOrMany(PATH, ['virtualService', virtualService?.name], ['virtualServices', names]);
  for (const [index, { routes = [] }] of targetsOf(routing).entries()) {
    const path = virtualService ? [...PATH, 'virtualService'] : [...PATH, 'virtualServices', index];
    for (const name of routes.filter((each) => declaredNames(routing).includes(each))) {
      yield problem(
        [...path, 'routes', routes.indexOf(name)],
        `is ${quoted(name)}, a managed route, which is removed after each update; take it out of managedRoutes`,
      );
    }
  }
}

function* checkSubsets(routing: Routing, steps: readonly CanaryStep[]): Problems {
  const rule = routing.config.istio?.destinationRule;
  if (!rule) return;
  const path = [...PATH, 'destinationRule'];
  const { name, stableSubsetName, canarySubsetName, additionalSubsetNames = [] } = rule;
  yield* checkName([...path, 'name'], name);
  if (new Set([stableSubsetName, canarySubsetName, '']).size < 3) {
    yield problem(path, 'does not name two subsets; give stableSubsetName and canarySubsetName different names');
  }
  for (const [index, subset] of additionalSubsetNames.entries()) {
    if (subset !== stableSubsetName && subset !== canarySubsetName) continue;
    yield problem(
      [...path, 'additionalSubsetNames', index],
      `is ${quoted(subset)}, the stable or canary subset; remove it`,
    );
  }
  for (const { path: at, service } of weightedTemplates(steps).flat()) {
    if (!service || ![stableSubsetName, canarySubsetName, ...additionalSubsetNames].includes(service)) continue;
    yield problem(
      [...at, 'service', 'name'],
      `is ${quoted(service)}, but its subset is named after it and that name is taken; use another`,
    );
  }
  yield* refusePingPong('Istio subsets', routing);
}

function sample(routing: Routing, target: Target): { ref: Ref; object: KubeObject } {
  const ref = targetRef(routing, target);
  const subsets = subsetsOf(routing);
  const host = hostFor(routing, ref, routing.rollout.metadata.name);
  const route = BACKENDS.map((backend) => ({
    destination: subsets
      ? { host, subset: subsets.names[backend] }
      : { host: hostFor(routing, ref, servicesOf(routing)[backend]) },
    weight: backend === 'stable' ? routing.total : 0,
  }));
  const { routes = [], tlsRoutes = [], tcpRoutes = [] } = target;
  const byMatch = (match: object): object => ({ match: [match], route });
  const lists = Object.entries({
    http: routes.map((name) => ({ name, route })),
    tls: tlsRoutes.map(byMatch),
    tcp: tcpRoutes.map(byMatch),
  }).filter(([, list]) => list.length > 0);
  const needsHttp = lists.length === 0 || plannedRoutes(routing).length > 0;
  const spec = { hosts: [host], ...(needsHttp && { http: [{ route }] }), ...Object.fromEntries(lists) };
  return { ref, object: newObject(ref, spec) };
}
