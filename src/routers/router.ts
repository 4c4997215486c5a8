import type { Kind, Ref } from '../api/kinds.ts';
import type { KubeObject, LabelSelector, Labels } from '../api/objects.ts';
import type { Problem } from '../api/problem.ts';
import type { CanaryStep, SetHeaderRoute, SetMirrorRoute, TrafficRouting } from '../api/rollout.ts';

/** A backend is a Service, or a subset in Istio or Consul, that selects one revision's pods. Every routed Rollout has these two. */
export type BackendName = 'stable' | 'canary';

/**
 * A further backend, for the pods of an Experiment's template that has a weight. Its share of the requests comes out of the
 * stable backend's. The fields that hold these are called `arms`, a name that router plugins depend on.
 */
export interface ExperimentBackend {
  /** Its Service. With Istio subsets, also the name of its subset. */
  service: string;
  hash: string;
}

/** What a router may know of a Rollout. */
export interface Routing {
  /** For its name, namespace and identity as an owner. */
  rollout: KubeObject;
  config: TrafficRouting;
  /** Each backend's Service. With `pingPong` the two swap at each promotion. Absent only with subsets. */
  services: Partial<Record<BackendName, string>>;
  pingPong: boolean;
  /** With `pingPong`, the stable and canary Services if both are named too. Unlike ping and pong, these never swap. */
  fixedServices?: Record<BackendName, string>;
  /** Every experiment backend that may be in the objects. Any other destination is the user's own, and is left alone. */
  arms?: readonly ExperimentBackend[];
  /** What the weights of all backends sum to. */
  total: number;
  /** Whether the operator asked for load balancers to confirm weights. */
  verifyWeights: boolean;
}

/** A header route or mirror to the canary backend. Both always have a `match`. */
export type ManagedRoute =
  ({ name: string } & ({ type: 'header' } & SetHeaderRoute)) | ({ type: 'mirror' } & SetMirrorRoute);

export interface Split {
  /** The canary backend's weight, a whole number from 0 to the total. The stable backend has what the others leave. */
  weight: number;
  /** The weights of the routing's experiment backends, by Service. One that is not here is taken out of the object. */
  arms?: Readonly<Record<string, number>>;
  /** In order of precedence. */
  routes: readonly ManagedRoute[];
}

/** Finds an object that the router named in `reads`. */
export type Lookup = (ref: Ref) => KubeObject | undefined;

/** Objects that a router searches. A change to any of them brings a pass, so it should be no wider than it must. */
export interface Collection {
  kind: Kind;
  namespace: string;
  /** Only the objects whose labels match. */
  selector?: LabelSelector | undefined;
  /** Only the objects that pass this test, which must not throw. Only a built-in router has one. */
  isOwn?: (object: KubeObject) => boolean;
}

/** Gives the objects of a kind and namespace that the router named in `lists`. */
export type List = (kind: Kind, namespace: string) => readonly KubeObject[];

/** A slow question, asked outside the pass. Equal questions have equal JSON. */
export interface Probe {
  type: string;
  question: unknown;
}

/** One object that divides traffic between the backends. */
export interface Splitter {
  ref: Ref;
  /** Undefined for an object that the router has yet to create. */
  object: KubeObject | undefined;
  /**
   * The canary backend's part of the requests under each rule that the router owns here, as the data plane would read it,
   * scaled to the total. It need not be whole. Never empty. Only requests to the Rollout's own backends are
   * counted, and a rule that sends them none reads as 0.
   */
  weights: number[];
  /** It divides between the routing's `fixedServices`, so a promotion leaves its weights as they are. */
  fixed?: boolean;
  /** The highest weight that any rule gives each experiment backend, by Service and scaled alike. Absent if none. */
  arms?: Record<string, number>;
  /** The names of the managed routes that are present. An object that cannot carry them, like a TCPRoute, has none. */
  routes: string[];
  /** Whether the data plane says that it has taken the object as it stands, or how to ask. Absent where it cannot say. */
  confirmed?: boolean | Probe;
  /** Why the data plane has turned the object down as it stands, in its own words. `confirmed` is then false. */
  rejection?: string;
  /**
   * The whole object with this split, changed only in the fields that the router owns, and with no undefined values.
   * Deep-equal to `object` when that already has the split, also after an API server has filled in its defaults.
   */
  withSplit(split: Split): KubeObject;
}

/** One object that ties backends to revisions, as a Service's selector does. */
export interface Selector {
  ref: Ref;
  object: KubeObject;
  /** The pod hash that each of its backends selects. Null where a backend has none, and so selects every revision. */
  hashes: Partial<Record<BackendName, string | null>>;
  /** The labels besides the hash that each of its backends asks of a pod. */
  labels?: Partial<Record<BackendName, Labels>>;
  /** As for a splitter. They count from Serin's last change until that is confirmed. Only a built-in router has these. */
  confirmed?: boolean;
  rejection?: string;
  withHash(backend: BackendName, hash: string): KubeObject;
  /** The experiment backends that it has a subset for, by Service. Absent where their Services are enough. */
  arms?: string[];
  /** The whole object with a subset for each of these experiment backends, and for no other that the routing names. */
  withArms?(backends: readonly ExperimentBackend[]): KubeObject;
}

/** An object that exists for one managed route. It is created idle, and is deleted once it has been idle for a while. */
export interface RouteObject {
  ref: Ref;
  object: KubeObject | undefined;
  route: string;
  /** Whether it sends requests to the canary backend. */
  live: boolean;
  /** The whole object: live if its route is among these, which are in order of precedence, and otherwise idle. */
  withRoutes(routes: readonly ManagedRoute[]): KubeObject;
}

export interface Reading {
  splitters: Splitter[];
  /** Selectors of the router's own. The stable and canary Services are not among them. */
  selectors: Selector[];
  /** Only a built-in router may have these. */
  routeObjects?: RouteObject[];
  /** Each rule in its objects that sends requests to the stable backend whatever the weight, as a message would name it. */
  stableOnlyRules?: string[];
}

/**
 * Pure: a router describes objects and proposes changed ones. The safety gate decides what is written, and when. Serin may
 * reuse the result of an earlier call with equal arguments.
 *
 * For a plugin, Serin checks all of this before it writes. The checks rest on `read`, which must report what the proxy
 * would really do.
 * - Each object is one that `reads` or `lists` named. None is in the `apps`, `argoproj.io` or `coordination.k8s.io` group,
 *   or in the core group unless it is a ConfigMap.
 * - The stable and the canary backend each have a Service, or a selector of the router's own.
 * - `withSplit` returns the same object by kind, namespace and name, with the annotation `serin.dev/traffic` untouched.
 * - `read` then finds in it the weights that were asked for, and no other route. `withHash` and `withArms` are read back
 *   too.
 *
 * A plugin's `confirmed` may be a boolean, but not a probe. It is not given `onFault`, so one broken object makes all of
 * its objects unreadable.
 */
export interface Router {
  /** As messages name it. */
  name: string;
  /** Where its settings are, below `trafficRouting`. It is in use when they are present. */
  configPath: readonly string[];
  /** It fails every request when the stable backend has no endpoint, even if that backend has no weight. */
  needsStablePod?: boolean;
  /** What is wrong with its settings, and the steps that it cannot do. The other methods assume there is nothing. */
  check(routing: Routing, steps: readonly CanaryStep[]): Problem[];
  /** What it passes over in its settings, which does not keep it from running. Only a built-in router has these. */
  warnings?(routing: Routing): Problem[];
  /** Every object that `read` looks up, including those it would create. */
  reads(routing: Routing): Ref[];
  /** The collections that `read` searches by label. A splitter found there is not among `reads`. */
  lists?(routing: Routing): Collection[];
  /**
   * Throws UnusableObject when one is missing or malformed. Given `onFault`, it may report the object there instead, and
   * go on with those that remain, so that one broken route does not keep an abort from the others.
   */
  read(routing: Routing, lookup: Lookup, list: List, onFault?: (fault: UnusableObject) => void): Reading;
  /** Minimal objects that a user would have to supply for these settings, with all traffic on the stable backend. */
  samples(routing: Routing): { ref: Ref; object: KubeObject }[];
}

/** An object that a Rollout refers to cannot be used. The message names it, the cause and the fix. */
export class UnusableObject extends Error {
  readonly ref: Ref;

  constructor(ref: Ref, message: string) {
    super(message);
    this.name = 'UnusableObject';
    this.ref = ref;
  }
}
