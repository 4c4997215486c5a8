import type { Experiment } from '../../api/experiment.ts';
import { hashIn } from '../../api/in-place/rollout.ts';
import {
  EVENT,
  EXPERIMENT,
  type Kind,
  POD,
  REPLICA_SET,
  type Ref,
  ROLLOUT,
  refKey,
  refTo,
  SERVICE,
  WORKLOADS,
} from '../../api/kinds.ts';
import { POD_HASH } from '../../api/labels.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import { controllerOf, type KubeObject, type LabelSelector, type ReplicaSet, type Service } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { namesOf } from '../../core/experiment/names.ts';
import { routersOf } from '../../routers/built-in/index.ts';
import { attempt } from '../../routers/faults.ts';
import { routesIn } from '../../routers/managed-routes.ts';
import {
  type BackendName,
  type ExperimentBackend,
  type Reading,
  type Router,
  type Routing,
  UnusableObject,
} from '../../routers/router.ts';
import { isMarked } from '../../workloads/marks.ts';
import type { EmbeddedCluster } from './cluster.ts';
import { selectsPodsOf } from './selectors.ts';
import { type Change, sameKind } from './store.ts';

/** Where requests really go. The shares and `unserved` sum to 1. */
export interface Traffic {
  /** By pod hash, which is empty for pods that have none. A revision without requests is left out. */
  shares: Map<string, number>;
  /** The share that meets no ready pod, or no usable route. */
  unserved: number;
  /** The header routes and mirrors that lead to no ready pod. */
  strandedRoutes: string[];
}

/** Milliseconds until a change to this object is in effect. Asked once for each change. */
export type Lag = (kind: Kind, object: KubeObject) => number;

/** Ready pods by pod hash. */
type Endpoints = Map<string, number>;

/** Some pods, and the part of all requests that they are sent. */
type Part = [Endpoints, number];

interface InEffect {
  kind: Kind;
  version: number;
  object: KubeObject | undefined;
}

const NOT_ROUTES = [...WORKLOADS, POD, ROLLOUT, EXPERIMENT, EVENT];

/**
 * The proxies of a cluster. They follow each Service and route after a lag, and pods at once. What exists when they
 * are attached is in effect. Pods are selected by the labels of their ReplicaSet's template. This shares no code with
 * the controller's own view of traffic, which it is there to check.
 */
export class DataPlane {
  readonly #cluster: EmbeddedCluster;
  readonly #routerPlugins: readonly Router[];
  /** The objects that have changed since, each as the proxies have it. */
  readonly #followed = new Map<string, InEffect>();

  constructor(cluster: EmbeddedCluster, lag?: Lag, routerPlugins: readonly Router[] = []) {
    this.#routerPlugins = routerPlugins;
    this.#cluster = cluster;
    if (lag) cluster.store.onChange((change) => this.#follow(change, lag));
  }

  /** The object as the proxies have it. */
  inEffect<T extends KubeObject>(ref: Ref): T | undefined {
    const followed = this.#followed.size > 0 ? this.#followed.get(refKey(ref)) : undefined;
    return followed ? (followed.object as T | undefined) : this.#cluster.store.get<T>(ref);
  }

  /** The mean over the Rollout's entrances. */
  traffic(rollout: Rollout): Traffic {
    const entrances = this.entrances(rollout);
    const mean: Traffic = { shares: new Map(), unserved: 0, strandedRoutes: [] };
    for (const { shares, unserved, strandedRoutes } of entrances) {
      for (const [hash, share] of shares) addTo(mean.shares, hash, share / entrances.length);
      mean.unserved += unserved / entrances.length;
      mean.strandedRoutes.push(...strandedRoutes);
    }
    return mean;
  }

  /** Where the requests to one Service go. */
  trafficThrough(namespace: string | undefined, service: string): Traffic {
    return undivided(this.#behind(namespace, service));
  }

  /**
   * One for each weighted rule of each router. Without a router there is one: the active Service of a blue-green
   * Rollout, or all that a canary's selector matches.
   */
  entrances(rollout: Rollout): Traffic[] {
    const { namespace } = rollout.metadata;
    const activeService = rollout.spec.strategy?.blueGreen?.activeService;
    if (activeService) return [this.trafficThrough(namespace, activeService)];
    const routing = routingOf(rollout);
    if (!routing) return [undivided(this.#endpoints(namespace, this.#selectorOf(rollout)))];
    routing.arms = this.#experimentBackendsOf(rollout);
    return routersOf(routing.config, this.#routerPlugins).flatMap((router) => {
      try {
        const reading = this.#read(router, routing);
        const apart = routesIn({ ...reading, splitters: [] });
        return reading.splitters.flatMap(({ weights, routes, arms = {}, fixed }) => {
          const own = fixed ? { ...routing, services: routing.fixedServices ?? {} } : routing;
          const [stable, canary] = [this.#backend(own, reading, 'stable'), this.#backend(own, reading, 'canary')];
          const parts = Object.entries(arms).map(
            ([service, weight]): Part => [
              this.#behind(routing.rollout.metadata.namespace, service),
              weight / routing.total,
            ],
          );
          return weights.map((weight) => divide(stable, canary, weight / routing.total, [...routes, ...apart], parts));
        });
      } catch (error) {
        if (error instanceof UnusableObject) return { shares: new Map(), unserved: 1, strandedRoutes: [] };
        throw error;
      }
    });
  }

  /** An object that is unfit only for a step of the Rollout's still serves, since proxies know nothing of steps. */
  #read(router: Router, routing: Routing): Reading {
    const read = (usable: Routing): Reading => router.read(usable, (ref) => this.inEffect(ref), this.#listInEffect);
    const withoutSteps = (): KubeObject =>
      applyPatch(routing.rollout, { spec: { strategy: { canary: { steps: null } } } }) as KubeObject;
    return (
      attempt(
        () => {},
        () => read(routing),
      ) ?? read({ ...routing, rollout: withoutSteps() })
    );
  }

  readonly #listInEffect = (kind: Kind, namespace: string): KubeObject[] => {
    const stored = this.#cluster.store.list(kind, { namespace });
    const followed = [...this.#followed.values()].filter((entry) => sameKind(entry.kind, kind));
    return [
      ...stored.filter((object) => !this.#followed.has(refKey(refTo(kind, object)))),
      ...followed.flatMap(({ object }) => (object?.metadata.namespace === namespace ? [object] : [])),
    ];
  };

  #follow({ kind, before, after, version }: Change, lag: Lag): void {
    if (NOT_ROUTES.some((other) => sameKind(kind, other))) return;
    const object = (after ?? before) as KubeObject;
    const ref = refTo(kind, object);
    const key = refKey(ref);
    const entry = this.#followed.get(key) ?? { kind, version: 0, object: before };
    this.#followed.set(key, entry);
    this.#cluster.clock.after(lag(kind, object), () => {
      // A later change with a shorter lag may have overtaken this one.
      if (version < entry.version) return;
      entry.version = version;
      entry.object = after;
    });
  }

  #backend({ rollout, services }: Routing, { selectors }: Reading, name: BackendName): Endpoints {
    const subset = selectors.find(({ hashes }) => hashes[name] !== undefined);
    const { namespace } = rollout.metadata;
    if (subset) return this.#endpoints(namespace, this.#selectorOf(rollout as Rollout), subset.hashes[name]);
    return this.#behind(namespace, services[name]);
  }

  /** Those of all the Rollout's Experiments, ended or not, since a route may outlive what it leads to. */
  #experimentBackendsOf({ metadata: { namespace, uid } }: Rollout): ExperimentBackend[] {
    const experiments = this.#cluster.store.list<Experiment>(EXPERIMENT, { namespace });
    return experiments
      .filter((experiment) => controllerOf(experiment)?.uid === uid)
      .flatMap(({ metadata, spec }) =>
        spec.templates.flatMap((each) => (each.service ? namesOf(metadata.name, each) : [])),
      );
  }

  #selectorOf({ metadata: { namespace = '' }, spec: { selector, workloadRef } }: Rollout): LabelSelector | undefined {
    if (selector || !workloadRef) return selector;
    const kind = WORKLOADS.find((workload) => workload.kind === workloadRef.kind);
    // A PodTemplate has no spec.
    return (
      kind && this.#cluster.store.get<ReplicaSet>({ kind, namespace, name: workloadRef.name ?? '' })?.spec?.selector
    );
  }

  #behind(namespace = '', service = ''): Endpoints {
    const matchLabels = this.inEffect<Service>({ kind: SERVICE, namespace, name: service })?.spec?.selector;
    return this.#endpoints(namespace, matchLabels && { matchLabels });
  }

  #endpoints(namespace: string | undefined, selector: LabelSelector | undefined, onlyHash?: string | null): Endpoints {
    const endpoints: Endpoints = new Map();
    if (!selector) return endpoints;
    for (const replicaSet of this.#cluster.store.list<ReplicaSet>(REPLICA_SET, { namespace })) {
      const { labels } = replicaSet.spec.template.metadata ?? {};
      const hash = (isMarked(replicaSet) ? hashIn(labels) : labels?.[POD_HASH]) ?? '';
      const { ready } = this.#cluster.pods.count(replicaSet);
      if (ready > 0 && hash === (onlyHash ?? hash) && selectsPodsOf(selector, replicaSet))
        addTo(endpoints, hash, ready);
    }
    return endpoints;
  }
}

/** Proxies know Services, not roles, so with `pingPong` the ping Service is always read as the stable backend. */
function routingOf(rollout: Rollout): Routing | undefined {
  const { trafficRouting: config, pingPong, stableService, canaryService } = rollout.spec.strategy?.canary ?? {};
  if (!config) return undefined;
  const services = { stable: pingPong?.pingService ?? stableService, canary: pingPong?.pongService ?? canaryService };
  const total = config.maxTrafficWeight ?? 100;
  const fixedServices =
    pingPong && stableService && canaryService ? { stable: stableService, canary: canaryService } : undefined;
  return { rollout, config, services, fixedServices, pingPong: pingPong !== undefined, total, verifyWeights: false };
}

function undivided(endpoints: Endpoints): Traffic {
  return divide(endpoints, new Map(), 0, []);
}

function divide(
  stable: Endpoints,
  canary: Endpoints,
  canaryPart: number,
  routes: string[],
  experiments: Part[] = [],
): Traffic {
  const traffic: Traffic = { shares: new Map(), unserved: 0, strandedRoutes: canary.size === 0 ? routes : [] };
  const rest = experiments.reduce((left, [, part]) => left - part, 1 - canaryPart);
  // Fractions that sum to 1 may leave a rounding error.
  send(traffic, stable, rest < 1e-9 ? 0 : rest);
  send(traffic, canary, canaryPart);
  for (const [endpoints, part] of experiments) send(traffic, endpoints, part);
  return traffic;
}

function send(traffic: Traffic, endpoints: Endpoints, part: number): void {
  if (part === 0) return;
  let pods = 0;
  for (const count of endpoints.values()) pods += count;
  if (pods === 0) traffic.unserved += part;
  for (const [hash, count] of endpoints) addTo(traffic.shares, hash, part * (count / pods));
}

function addTo(sums: Map<string, number>, key: string, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}
