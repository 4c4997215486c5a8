// When Kubernetes' StatefulSet and DaemonSet controllers look at a workload, and what its other controllers do for their pods.

import { isStatefulSet, type PodOwner } from '../../api/in-place/objects.ts';
import {
  CONTROLLER_REVISION,
  DAEMON_SET,
  NODE,
  POD,
  POD_DISRUPTION_BUDGET,
  type Ref,
  refTo,
  STATEFUL_SET,
} from '../../api/kinds.ts';
import { controllerOf, type KubeObject, type Pod } from '../../api/objects.ts';
import { nextOf } from '../../api/time.ts';
import { ownerRef } from '../../workloads/pod-owner/changes.ts';
import type { Clock } from '../clock.ts';
import { ApiError } from '../port.ts';
import { syncDaemonSet } from './daemon-set-controller.ts';
import { reportBudgets } from './evictions.ts';
import { type NodeBehaviour, OwnedPods } from './owned-pods.ts';
import { Sync } from './pod-owner-sync.ts';
import { syncStatefulSet } from './stateful-set-controller.ts';
import { type Change, type Store, sameKind } from './store.ts';
import { WorkQueue } from './work-queue.ts';

const [FIRST_RETRY_MS, LONGEST_RETRY_MS] = [5, 1_000_000];

interface Settings extends NodeBehaviour {
  reactionMs: number;
  hasPolicies(): boolean;
}

export class PodOwners {
  readonly kubelets: OwnedPods;
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #settings: Settings;
  readonly #queue: WorkQueue;

  constructor(store: Store, clock: Clock, settings: Settings) {
    this.#store = store;
    this.#clock = clock;
    this.#queue = new WorkQueue(clock, (ref, failures) => this.#attempt(ref, failures));
    this.#settings = settings;
    this.kubelets = new OwnedPods(store, clock, settings);
    store.onChange((change) => {
      for (const ref of this.#concernedBy(change)) this.#queue.add(ref, settings.reactionMs);
      if (sameKind(change.kind, NODE) && !change.after) this.#clearNode(change.before?.metadata.name);
    });
  }

  #concernedBy({ kind, before, after }: Change): Ref[] {
    const object = (after ?? before) as KubeObject;
    if (sameKind(kind, STATEFUL_SET) || sameKind(kind, DAEMON_SET)) return [ownerRef(object as PodOwner)];
    if (![POD, CONTROLLER_REVISION, NODE, POD_DISRUPTION_BUDGET].some((each) => sameKind(kind, each))) return [];
    const { namespace } = object.metadata;
    const owner = controllerOf(object);
    return [STATEFUL_SET, DAEMON_SET].flatMap((each) => {
      if (owner) return owner.kind === each.kind ? [{ kind: each, namespace: namespace ?? '', name: owner.name }] : [];
      return this.#store.list(each, { namespace }).map((workload) => refTo(each, workload));
    });
  }

  /** Kubernetes collects the pods of a node that has gone, whatever their labels. */
  #clearNode(name: string | undefined): void {
    for (const pod of this.#store.list<Pod>(POD)) if (pod.spec?.nodeName === name) this.#store.delete(refTo(POD, pod));
  }

  #attempt(ref: Ref, failures: number): void {
    const owner = this.#store.get<PodOwner>(ref);
    if (!owner || owner.metadata.deletionTimestamp) return;
    const now = this.#clock.now();
    const sync = new Sync(owner, {
      store: this.#store,
      kubelets: this.kubelets,
      hasPolicies: this.#settings.hasPolicies(),
      now,
    });
    try {
      sync.adoptOrphans();
      if (isStatefulSet(owner)) syncStatefulSet(sync as Sync<typeof owner>);
      else syncDaemonSet(sync);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.#queue.retry(
        ref,
        failures + 1,
        this.#settings.reactionMs + Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS),
      );
    }
    reportBudgets(this.#store, ref.namespace, sync.pods);
    const availableAt = nextOf(
      now,
      sync.pods.map((pod) => sync.availableAt(pod)),
    );
    if (availableAt !== undefined) this.#queue.add(ref, availableAt - now);
  }
}
