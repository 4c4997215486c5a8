// A plan loads no router plugin. Each gets a stand-in that does all that a router can, and keeps its split in made-up objects.
import { problem } from '../api/checks/problems.ts';
import { isInPlace } from '../api/in-place/rollout.ts';
import type { Kind, Ref } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { NO_PLUGINS } from '../core/model/plugins.ts';
import { recordedSide, routingOf } from '../core/model/routing.ts';
import { routerPluginsOf } from '../core/observe/unsupported.ts';
import { checkRollout } from '../core/observe/validity.ts';
import { CANARY } from '../routers/checks.ts';
import { localRef } from '../routers/objects.ts';
import type { BackendName, Router, Routing, Selector, Split, Splitter } from '../routers/router.ts';
import { BACKENDS } from '../routers/weights.ts';
import type { Entry } from './world.ts';

const ROUTE: Kind = { apiVersion: 'plan.serin.dev/v1', kind: 'AssumedRoute', plural: 'assumedroutes' };

/** Weights go by Service, since under `pingPong` the backends swap theirs. */
type Route = KubeObject & { spec: { weights: Record<string, number>; routes: string[] } };
type Subsets = KubeObject & { spec: Selector['hashes'] };

/** As `checkRollout`, for a controller that has whatever router plugins the Rollout names. */
export function checkAssumingRouters(object: KubeObject): ReturnType<typeof checkRollout> {
  const routers = isRecord(object.spec) ? assumedRoutersOf(object as Rollout) : [];
  return checkRollout(object, { ...NO_PLUGINS, routers });
}

export function assumedRoutersOf({ spec }: Rollout): Router[] {
  return routerPluginsOf(spec).map(standInFor);
}

/** The stand-ins' objects. A plugin's own cannot be read, so they have the split that the Rollout's status reports. */
export function assumedRoutes(rollout: Rollout): Entry[] {
  const routing = routingOf(rollout, recordedSide(rollout), false);
  if (!routing) return [];
  return assumedRoutersOf(rollout).flatMap((router) =>
    router.samples(routing).map(({ ref, object }) => ({ kind: ref.kind, object })),
  );
}

function standInFor(name: string, index: number): Router {
  const refsOf = (routing: Routing): [Ref, Ref] => [
    localRef(routing, ROUTE, `weights-${index}`),
    localRef(routing, ROUTE, `subsets-${index}`),
  ];
  return {
    name,
    configPath: ['plugins', name],
    check: (routing) =>
      (isInPlace(routing.rollout) ? withoutService(routing) : []).map((backend) =>
        problem(
          [...CANARY, `${backend}Service`],
          'is missing, but in place a router plugin needs two Services; name one here',
        ),
      ),
    reads: refsOf,
    read(routing, lookup) {
      const [weights, subsets] = refsOf(routing);
      return {
        splitters: [splitterOf(routing, weights, lookup(weights) as Route)],
        selectors: withoutService(routing).length > 0 ? [selectorOf(subsets, lookup(subsets) as Subsets)] : [],
      };
    },
    samples(routing) {
      const specs = reportedIn(routing);
      return refsOf(routing).map((ref, which) => {
        const metadata = { name: ref.name, namespace: ref.namespace };
        return { ref, object: { apiVersion: ROUTE.apiVersion, kind: ROUTE.kind, metadata, spec: specs[which] } };
      });
    },
  };
}

/** A plugin may tie such a backend to a revision by itself, as with a mesh's subsets. */
function withoutService({ services }: Routing): BackendName[] {
  return BACKENDS.filter((backend) => !services[backend]);
}

function splitterOf(routing: Routing, ref: Ref, object: Route): Splitter {
  const { weights, routes } = object.spec;
  const arms = Object.entries(weights).filter(([key]) => routing.arms?.some(({ service }) => service === key));
  return {
    ref,
    object,
    weights: [weights[keyOf(routing, 'canary')] ?? 0],
    ...(arms.length > 0 && { arms: Object.fromEntries(arms) }),
    routes,
    withSplit: (split) => ({
      ...object,
      spec: { weights: weightsOf(routing, split), routes: split.routes.map(({ name }) => name) },
    }),
  };
}

function selectorOf(ref: Ref, object: Subsets): Selector {
  // An empty hash stands for none, since a stored object keeps no null.
  const hashes = Object.fromEntries(Object.entries(object.spec).map(([backend, hash]) => [backend, hash || null]));
  return {
    ref,
    object,
    hashes,
    withHash: (backend, hash) => ({ ...object, spec: { ...object.spec, [backend]: hash } }),
  };
}

function reportedIn(routing: Routing): [Route['spec'], Subsets['spec']] {
  const { canary, stableRS = '' } = (routing.rollout as Rollout).status ?? {};
  const reported = canary?.weights;
  const arms = Object.fromEntries(
    reported?.additional?.map(({ serviceName = '', weight }) => [serviceName, weight]) ?? [],
  );
  return [
    { weights: weightsOf(routing, { weight: reported?.canary?.weight ?? 0, arms }), routes: [] },
    Object.fromEntries(
      withoutService(routing).map((backend) => [backend, reported?.[backend]?.podTemplateHash || stableRS]),
    ),
  ];
}

function weightsOf(routing: Routing, { weight, arms = {} }: Omit<Split, 'routes'>): Record<string, number> {
  const rest = Object.values(arms).reduce((left, share) => left - share, routing.total - weight);
  return { [keyOf(routing, 'stable')]: rest, [keyOf(routing, 'canary')]: weight, ...arms };
}

/** No Service can have a space in its name. */
function keyOf({ services }: Routing, backend: BackendName): string {
  return services[backend] ?? `${backend} subset`;
}
