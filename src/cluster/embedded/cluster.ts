import {
  CONTROLLER_REVISION,
  DEPLOYMENT,
  describeRef,
  type Kind,
  kindKey,
  POD,
  REPLICA_SET,
  type Ref,
  ROLLOUT,
  SELF_SUBJECT_REVIEW,
  STATEFUL_SET,
} from '../../api/kinds.ts';
import { PROBE } from '../../api/labels.ts';
import type { MergePatch } from '../../api/merge-patch.ts';
import type { KubeObject, UserInfo } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import {
  ApiError,
  type Cluster,
  kept,
  type Listing,
  type ListOptions,
  type WatchEvent,
  type WatchOptions,
} from '../port.ts';
import { admitPatch, type Preconditions } from './admission.ts';
import { VirtualClock } from './clock.ts';
import { setCrd } from './crds.ts';
import { Deployments } from './deployment-controller.ts';
import { evict } from './evictions.ts';
import { refuseUnknownFields } from './field-validation.ts';
import { collectGarbage } from './garbage.ts';
import type { PodFaults } from './pod-objects.ts';
import { PodOwners } from './pod-owners.ts';
import { type PodBehaviour, ReplicaSets } from './replica-sets.ts';
import { type EtcdSnapshot, Store, sameKind } from './store.ts';
import { Watches } from './watches.ts';

export interface EmbeddedOptions {
  clock?: VirtualClock;
  /** Default: every pod is ready after a second. */
  podStartup?: PodBehaviour;
  /** Default: none. Pods crash only once they are objects in the store. */
  podFaults?: PodFaults;
  /** How long a pod of a StatefulSet or DaemonSet takes to stop. Any other stops at once. Default: 1,000. */
  podShutdownMs?: number;
  /** How long Kubernetes' own controllers take to react to a change. Default: 50. */
  reactionMs?: number;
  /** How many writes back a watch can start. Default: 1,000. */
  historyLimit?: number;
  /** With false, requests about Pods find none, so that no number of pods is too many. Default: true. */
  showPods?: boolean;
  /** Objects from a real API server, whose fields count as known even if they are newer than the client library. */
  knownFieldsOf?: readonly KubeObject[];
}

/**
 * A deterministic cluster in memory, in which nothing happens until `clock` is advanced. It serves every kind, and
 * runs Deployments, ReplicaSets, StatefulSets, DaemonSets and garbage collection. Attach a DataPlane or `runAutoscalers` where those matter.
 * The pods of ReplicaSets become objects in the store at the first request about Pods, or with `pods.expose()`.
 */
export class EmbeddedCluster implements Cluster {
  readonly clock: VirtualClock;
  /** The same objects, read and written synchronously. */
  readonly store: Store;
  readonly pods: ReplicaSets;
  readonly deployments: Deployments;
  readonly podOwners: PodOwners;
  readonly watches: Watches;
  /** Whether the admission policy for Rollouts' statuses answers as one in force. It checks no write, since this cluster has no users. */
  verifiesNames = true;
  /** Who a SelfSubjectReview says that the caller is. */
  caller: UserInfo | undefined;
  readonly #unserved = new Set<string>();
  readonly #showPods: boolean;
  readonly #knownFieldsOf: readonly KubeObject[];

  constructor(options: EmbeddedOptions = {}) {
    const { clock, podStartup = () => 1000, reactionMs = 50, historyLimit = 1000, showPods = true } = options;
    this.#showPods = showPods;
    this.#knownFieldsOf = options.knownFieldsOf ?? [];
    this.clock = clock ?? new VirtualClock();
    this.store = new Store(this.clock);
    const { podFaults = () => undefined, podShutdownMs = 1000 } = options;
    this.pods = new ReplicaSets(this.store, this.clock, podStartup, podFaults, reactionMs);
    this.watches = new Watches(this.store, this.clock, historyLimit);
    this.deployments = new Deployments(this.store, this.clock, reactionMs);
    this.podOwners = new PodOwners(this.store, this.clock, {
      startup: podStartup,
      faults: podFaults,
      shutdownMs: podShutdownMs,
      reactionMs,
      hasPolicies: () => this.deployments.policies,
    });
    collectGarbage(this.store, this.clock, reactionMs);
  }

  /** Makes a kind answer 404, as one does whose CRD is not installed, or serves it again. Only then does it have a CRD. */
  setServed(kind: Kind, served: boolean): void {
    if (served) {
      this.#unserved.delete(kindKey(kind));
    } else {
      this.#unserved.add(kindKey(kind));
      this.watches.end(kind);
    }
    setCrd(this.store, kind, served);
  }

  snapshot(): EtcdSnapshot {
    return this.store.snapshot();
  }

  /**
   * Restores etcd: the objects and the version go back, and no watch reports that. Writes that follow at once can take the
   * version past its old value before any client is back. The API server is one of these:
   * - `restarted`, which breaks every watch;
   * - left `running` with no watch cache, which keeps them open and silent;
   * - left running and `caching`, as by default. It also gives the undone changes to each new watch, and reports no others,
   *   until it is restarted or the version has passed its old value.
   */
  restoreSnapshot(snapshot: EtcdSnapshot, apiServer: 'restarted' | 'running' | 'caching' = 'restarted'): void {
    if (apiServer === 'restarted') this.watches.break();
    else this.watches.checkLater();
    if (apiServer !== 'caching') this.watches.rewind(snapshot.version);
    this.store.rewind(snapshot);
  }

  restartApiServer(): void {
    this.watches.break();
    this.watches.rewind(this.store.version);
  }

  async list<T extends KubeObject>(kind: Kind, options?: ListOptions): Promise<Listing<T>> {
    const items = kept(this.#storeOf(kind).list<T>(kind, options), options);
    return { items, resourceVersion: String(this.store.version) };
  }

  async watch<T extends KubeObject>(
    kind: Kind,
    options: WatchOptions,
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    this.#storeOf(kind);
    return this.watches.open(kind, options, onEvent as (event: WatchEvent<KubeObject>) => void);
  }

  async get<T extends KubeObject>(ref: Ref): Promise<T | undefined> {
    return this.#serves(ref.kind) ? this.#storeOf(ref.kind).get<T>(ref) : undefined;
  }

  async create<T extends KubeObject>(kind: Kind, object: T): Promise<T> {
    const store = this.#storeOf(kind);
    if (sameKind(kind, SELF_SUBJECT_REVIEW)) return { ...object, status: { userInfo: this.caller } };
    refuseUnknownFields(kind, object, this.#knownFieldsOf);
    return store.create(kind, object);
  }

  async patch<T extends KubeObject>(ref: Ref, patch: MergePatch, subresource?: 'status'): Promise<T> {
    return this.#storeOf(ref.kind).patch<T>(ref, patch, subresource);
  }

  async dryRun(ref: Ref, patch: MergePatch, subresource?: 'status'): Promise<void> {
    const before = this.#storeOf(ref.kind).get(ref);
    if (!before) throw new ApiError(404, `${describeRef(ref)} not found`);
    const after = admitPatch(ref, before, patch, subresource);
    const { annotations = {} } = after.metadata;
    const isCovered = (subresource ? [DEPLOYMENT, STATEFUL_SET] : [REPLICA_SET, CONTROLLER_REVISION]).some((kind) =>
      sameKind(ref.kind, kind),
    );
    const asksOfNames = sameKind(ref.kind, ROLLOUT) && (after as Rollout).status?.message === PROBE;
    if (asksOfNames ? this.verifiesNames : this.deployments.policies && isCovered && PROBE in annotations)
      throw new ApiError(422, `This policy is in force, which is all that ${PROBE} asks`);
  }

  async delete(ref: Ref, preconditions?: Preconditions): Promise<void> {
    this.#storeOf(ref.kind).delete(ref, preconditions);
  }

  async evict(ref: Ref, preconditions: { resourceVersion: string }): Promise<void> {
    evict(this.#storeOf(ref.kind), ref, preconditions);
  }

  #serves(kind: Kind): boolean {
    return this.#unserved.size === 0 || !this.#unserved.has(kindKey(kind));
  }

  #storeOf(kind: Kind): Store {
    if (!this.#serves(kind)) throw notServed(kind);
    if (this.#showPods && sameKind(kind, POD)) this.pods.expose();
    return this.store;
  }
}

function notServed(kind: Kind): ApiError {
  return new ApiError(404, `the cluster does not serve ${kind.plural} in ${kind.apiVersion}`);
}
