// OpenShift's Route, under the settings of Argo Rollouts' plugin: https://github.com/openshift/api/blob/master/route/v1/types.go

import { z } from 'zod';
import { type Problems, problem } from '../../api/checks/problems.ts';
import type { Kind, Ref } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { CanaryStep } from '../../api/rollout.ts';
import { quoted } from '../../api/words.ts';
import { checkNames, refuseAllButWeights, weightedTemplates } from '../checks.ts';
import { type OnFault, report, salvage } from '../faults.ts';
import { localRef, namespaceOf, newObject, specReader, stepsOf, unusable } from '../objects.ts';
import { pluginSettings } from '../plugin-settings.ts';
import { conditions, describeCondition, rejected, statusReader, type Verdict } from '../rejection.ts';
import type { BackendName, Lookup, Router, Routing, Splitter } from '../router.ts';
import {
  type Dialect,
  findExperimentService,
  findPositions,
  readShares,
  servicesOf,
  summarise,
  withShares,
} from '../weights.ts';

export const ROUTE: Kind = { apiVersion: 'route.openshift.io/v1', kind: 'Route', plural: 'routes', aggregated: true };

/** `to` and three `alternateBackends`. */
const MOST_BACKENDS = 4;
const MOST_WEIGHTED_TEMPLATES = MOST_BACKENDS - 2;

// The plugin's examples have a namespace, which it never reads.
export const PLUGIN = pluginSettings(
  'argoproj-labs/openshift',
  z.object({ routes: z.array(z.string()), namespace: z.string().optional() }),
);
const backend = z.object({ kind: z.string().optional(), name: z.string(), weight: z.int().min(0).optional() });
const readRoute = specReader(z.object({ to: backend, alternateBackends: z.array(backend).optional() }));
const readStatus = statusReader(
  z.object({ ingress: z.array(z.object({ routerName: z.string().optional(), conditions })) }),
);

type Backend = z.infer<typeof backend>;

const DIALECT: Dialect<Backend> = { absent: 100, total: 100, toExperiment: (_, name) => ({ kind: 'Service', name }) };

export const openshift: Router = {
  name: 'OpenShift',
  configPath: PLUGIN.configPath,
  check: (routing, steps) => [
    ...PLUGIN.check(routing, () => checkSettings(routing)),
    ...refuseAllButWeights('OpenShift', routing, steps),
    ...checkWeightedTemplates(steps),
  ],
  warnings: PLUGIN.unknown,
  reads: refsOf,
  read: (routing, lookup, _, onFault) => ({
    splitters: refsOf(routing).flatMap((ref) =>
      salvage(routing, onFault, (_, onRuleFault) => splitter(routing, ref, lookup, onRuleFault)),
    ),
    selectors: [],
  }),
  samples(routing) {
    const to = { kind: 'Service', name: servicesOf(routing).stable, weight: routing.total };
    return refsOf(routing).map((ref) => ({ ref, object: newObject(ref, { to }) }));
  },
};

function* checkSettings(routing: Routing): Problems {
  const names = refsOf(routing).map(({ name }) => name);
  const elsewhere = names.findIndex((name) => name.includes('/'));
  if (elsewhere < 0) return yield* checkNames(['routes'], 'Route', names);
  yield problem(
    ['routes', elsewhere],
    `is ${quoted(names[elsewhere] ?? '')}, but a Route reaches only its own namespace's Services; name one in the Rollout's`,
  );
}

function* checkWeightedTemplates(steps: readonly CanaryStep[]): Problems {
  for (const { path } of weightedTemplates(steps).flatMap((templates) => templates[MOST_WEIGHTED_TEMPLATES] ?? [])) {
    yield problem(
      [...path, 'weight'],
      `needs a fifth backend, but a Route takes four; give at most ${MOST_WEIGHTED_TEMPLATES} templates a weight`,
    );
  }
}

/** Each is named `NAME` or `NAMESPACE/NAME`. */
function refsOf(routing: Routing): Ref[] {
  const { routes } = PLUGIN.of(routing);
  const own = `${namespaceOf(routing)}/`;
  return routes.map((name) => localRef(routing, ROUTE, name.startsWith(own) ? name.slice(own.length) : name));
}

/** A router that does not admit a Route serves none of it, so the weights are in force if any other admits it. */
function verdictOn(route: KubeObject): Verdict {
  const answers = (readStatus(route)?.ingress ?? []).flatMap(({ routerName = '', conditions }) =>
    conditions.filter(({ type }) => type === 'Admitted').map((condition) => ({ routerName, condition })),
  );
  const refusal = answers.find(({ condition }) => condition.status === 'False');
  if (!refusal || answers.some(({ condition }) => condition.status === 'True')) return {};
  return rejected(`the router ${quoted(refusal.routerName)} reports ${describeCondition(refusal.condition)}`);
}

function splitter(routing: Routing, ref: Ref, lookup: Lookup, onFault: OnFault): Splitter {
  const object = readRoute(ref, lookup(ref));
  const names = servicesOf(routing);
  const leadsTo = ({ name }: Backend, backendName: BackendName): boolean => name === names[backendName];
  const experimentOf = ({ name }: Backend): string | undefined =>
    findExperimentService(routing, (service) => service === name);
  const backends = [object.spec.to, ...(object.spec.alternateBackends ?? [])];
  if (!backends.some((each) => leadsTo(each, 'canary')))
    backends.push({ kind: 'Service', name: names.canary, weight: 0 });
  const positions = findPositions(ref, 'spec.to and spec.alternateBackends', backends, leadsTo, experimentOf);
  if (!positions) throw unusable(ref, `does not lead to the Service "${names.stable}"; name that in spec.to`);
  const needed =
    backends.length -
    positions.experiments.size +
    Math.max(0, ...weightedTemplates(stepsOf(routing)).map((templates) => templates.length));
  if (needed > MOST_BACKENDS) {
    const fault = unusable(
      ref,
      `would need ${needed} backends for this Rollout, but takes ${MOST_BACKENDS}; remove one of spec.alternateBackends`,
    );
    // Where only a later experiment lacks room, the stable and the canary can still be weighted.
    report(backends.length > MOST_BACKENDS ? undefined : onFault, fault);
  }
  return {
    ref,
    object,
    ...summarise([readShares(backends, positions, DIALECT)]),
    routes: [],
    ...verdictOn(object),
    withSplit(split) {
      const next = withShares(backends, positions, DIALECT, split);
      const [to, ...alternateBackends] = next;
      return next === backends ? object : { ...object, spec: { ...object.spec, to, alternateBackends } };
    },
  };
}
