// The objects that a Rollout's spec refers to. The controller, `plan`, `lint` and the views all read these same ones.

import { ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE, type Kind, type Ref } from '../../api/kinds.ts';
import { memoise } from '../../api/memoise.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { routersOf } from '../../routers/built-in/index.ts';
import { type BackendName, type Router, type Routing, UnusableObject } from '../../routers/router.ts';
import { workloadRef } from '../../workloads/referenced.ts';
import { requestsOf } from '../checks/roles.ts';
import type { CheckRequest } from '../model/checks.ts';
import { managedServices, routingOf, serviceRef } from '../model/routing.ts';

export interface References {
  readonly workload: Ref | undefined;
  /** Each Service once. With `pingPong`, the ping Service is listed as the stable's, whichever side is stable now. */
  readonly services: readonly { backend: BackendName; ref: Ref }[];
  /** The routers are asked only when this is read, so the other fields can be used before their settings have been checked. */
  readonly routers: readonly RouterReferences[];
  /** The analysis templates of the steps and of blue-green's stages, for which an update waits. */
  readonly stepTemplates: readonly Ref[];
  readonly backgroundTemplates: readonly Ref[];
}

export interface RouterReferences {
  router: Router;
  /** What the router was asked with. */
  routing: Routing;
  objects: readonly Ref[];
  lists: readonly { kind: Kind; namespace: string }[];
}

const NO_ROUTER_PLUGINS: readonly Router[] = [];

/**
 * The Rollout's fields must have the right types. The result is remembered for each Rollout object and array of plugins, so
 * a pass that another object has woken pays nothing. Templates may name further templates: see `templatesIn`.
 */
export function referencesOf(rollout: Rollout, routerPlugins: readonly Router[] = NO_ROUTER_PLUGINS): References {
  return remembered(routerPlugins)(rollout);
}

const remembered = memoise((plugins: readonly Router[]) => memoise((rollout: Rollout) => gather(rollout, plugins)));

function gather(rollout: Rollout, plugins: readonly Router[]): References {
  const requests = requestsOf(rollout);
  const templatesOf = (request: CheckRequest): Ref[] => templatesRequested(request, rollout);
  let routers: RouterReferences[] | undefined;
  return {
    workload: workloadRef(rollout),
    services: managedServices(rollout, 'ping').map(({ backend, name }) => ({
      backend,
      ref: serviceRef(rollout, name),
    })),
    get routers(): RouterReferences[] {
      routers ??= askRouters(rollout, plugins);
      return routers;
    },
    stepTemplates: requests.filter(({ role }) => role !== 'Background').flatMap(templatesOf),
    backgroundTemplates: requests.filter(({ role }) => role === 'Background').flatMap(templatesOf),
  };
}

function askRouters(rollout: Rollout, plugins: readonly Router[]): RouterReferences[] {
  const routing = routingOf(rollout, 'ping', false);
  if (!routing) return [];
  return routersOf(routing.config, plugins).map((router) => {
    try {
      return { router, routing, objects: router.reads(routing), lists: router.lists?.(routing) ?? [] };
    } catch (error) {
      // A plugin has failed. The decision asks it again, and reports that.
      if (error instanceof UnusableObject) return { router, routing, objects: [], lists: [] };
      throw error;
    }
  });
}

/** The templates that one of the Rollout's analyses or experiments names. */
export function templatesRequested(request: CheckRequest, { metadata }: Rollout): Ref[] {
  const named = request.role === 'Experiment' ? request.experiment.analyses : request.analysis.templates;
  return templateRefs(named, metadata.namespace);
}

/** Those that a template names in turn, for a Rollout in this namespace. The template need not be valid. */
export function templatesIn({ spec }: KubeObject, namespace: string | undefined): Ref[] {
  return templateRefs(isRecord(spec) ? spec.templates : undefined, namespace);
}

function templateRefs(named: unknown, namespace = ''): Ref[] {
  return (Array.isArray(named) ? named.filter(isRecord) : []).flatMap(({ templateName: name, clusterScope }) => {
    if (typeof name !== 'string' || name === '') return [];
    return clusterScope
      ? { kind: CLUSTER_ANALYSIS_TEMPLATE, namespace: '', name }
      : { kind: ANALYSIS_TEMPLATE, namespace, name };
  });
}
