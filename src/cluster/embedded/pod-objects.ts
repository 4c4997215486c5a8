import { POD, type Ref, refTo } from '../../api/kinds.ts';
import { controlledBy, type KubeObject, type PodTemplate, type ReplicaSet } from '../../api/objects.ts';
import type { Clock } from '../clock.ts';
import { nextChangeOf, statusOf } from './pod-status.ts';
import type { Cohort, ExitReason } from './pods.ts';
import { type Store, sameKind } from './store.ts';

/** What is wrong with the pods of a template. Asked whenever a pod is created or its status changes. */
export type PodFaults = (namespace: string, template: PodTemplate) => Faults | undefined;

export interface Faults {
  /** From becoming ready until the container exits, to be restarted with the kubelet's back-off. */
  crashesAfterMs?: number | undefined;
  /** Default: Error. */
  reason?: ExitReason | undefined;
  /** Its pods never start, and say so. */
  cannotPull?: boolean | undefined;
}

interface Listener {
  /** Someone other than its ReplicaSet has deleted the pod. */
  lost(replicaSet: ReplicaSet, pod: Cohort): void;
  crashed(replicaSet: ReplicaSet, pod: Cohort, reason: ExitReason): void;
}

interface Running {
  ref: Ref;
  pod: Cohort;
  replicaSet: ReplicaSet;
  cancelTimer?: (() => void) | undefined;
}

/** Keeps an object in the store for each pod that it is given. A pod stops at once: none is ever seen terminating. */
export class PodObjects {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #faults: PodFaults;
  readonly #listener: Listener;
  /** By the pod's name, which is unique across namespaces. */
  readonly #running = new Map<string | undefined, Running>();
  #named = 0;

  constructor(store: Store, clock: Clock, faults: PodFaults, listener: Listener) {
    this.#faults = faults;
    this.#listener = listener;
    this.#store = store;
    this.#clock = clock;
    store.onChange(({ kind, before, after }) => {
      const lost = !after && sameKind(kind, POD) && this.#running.get(before?.metadata.name);
      if (!lost) return;
      this.#running.delete(lost.pod.name);
      lost.cancelTimer?.();
      listener.lost(lost.replicaSet, lost.pod);
    });
  }

  /** The cohort's pods, each with a name. They have yet to be created. */
  name({ metadata }: ReplicaSet, cohort: Cohort): Cohort[] {
    const nextName = (): string => `${metadata.name}-${(++this.#named).toString(36).padStart(5, '0')}`;
    return Array.from({ length: cohort.count }, () => ({ ...cohort, count: 1, name: nextName() }));
  }

  create(replicaSet: ReplicaSet, pod: Cohort): void {
    const object = objectFor(replicaSet, pod);
    this.#running.set(pod.name, { ref: refTo(POD, object), pod, replicaSet });
    this.#store.create(POD, object, pod.createdAt);
    this.report(pod);
  }

  /** Writes the pod's status, as a kubelet would, and again whenever time changes it. */
  report(pod: Cohort): void {
    const running = this.#running.get(pod.name);
    if (!running) return;
    const now = this.#clock.now();
    const { ref, replicaSet } = running;
    const {
      crashesAfterMs = Infinity,
      reason = 'Error',
      cannotPull = false,
    } = this.#faults(ref.namespace, pod.template) ?? {};
    const isReady = pod.readyAt <= now;
    const waitMs = (isReady ? pod.readyAt + crashesAfterMs : nextChangeOf(pod, now)) - now;
    const then = (): void =>
      isReady && this.#faults(ref.namespace, pod.template)?.crashesAfterMs !== undefined
        ? this.#listener.crashed(replicaSet, pod, reason)
        : this.report(pod);
    running.cancelTimer?.();
    running.cancelTimer = waitMs < Infinity ? this.#clock.after(Math.max(0, waitMs), then) : undefined;
    this.#store.patch(ref, { status: statusOf(pod, cannotPull, now) }, 'status');
  }

  delete({ name }: Cohort): void {
    const running = this.#running.get(name);
    this.#running.delete(name);
    running?.cancelTimer?.();
    if (running) this.#store.delete(running.ref);
  }
}

function objectFor(replicaSet: ReplicaSet, { name = '', template }: Cohort): KubeObject {
  const { labels, annotations } = template.metadata ?? {};
  const { namespace } = replicaSet.metadata;
  const metadata = { name, namespace, labels, annotations, ownerReferences: [controlledBy(replicaSet)] };
  return { apiVersion: POD.apiVersion, kind: POD.kind, metadata, spec: template.spec };
}
