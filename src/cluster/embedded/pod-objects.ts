import { POD, type Ref, refKey, refTo } from '../../api/kinds.ts';
import { controlledBy, type KubeObject, type PodTemplate } from '../../api/objects.ts';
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
  /** The pod has gone, and not by `delete`. */
  lost(owner: KubeObject, pod: Cohort): void;
  crashed(owner: KubeObject, pod: Cohort, reason: ExitReason): void;
}

interface Running {
  ref: Ref;
  pod: Cohort;
  owner: KubeObject;
  cancelTimer?: (() => void) | undefined;
}

/** Keeps an object in the store for each pod that it is given. Unless it has a finalizer, a pod stops at once. */
export class PodObjects {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #faults: PodFaults;
  readonly #listener: Listener;
  readonly #running = new Map<Cohort, Running>();
  readonly #byRef = new Map<string, Running>();
  #named = 0;

  constructor(store: Store, clock: Clock, faults: PodFaults, listener: Listener) {
    this.#faults = faults;
    this.#listener = listener;
    this.#store = store;
    this.#clock = clock;
    store.onChange(({ kind, before, after }) => {
      const lost = !after && before && sameKind(kind, POD) && this.#byRef.get(refKey(refTo(POD, before)));
      if (!lost) return;
      this.#forget(lost);
      listener.lost(lost.owner, lost.pod);
    });
  }

  /** The cohort's pods, each with a name. They have yet to be created. */
  name({ metadata }: KubeObject, cohort: Cohort): Cohort[] {
    const nextName = (): string => `${metadata.name}-${(++this.#named).toString(36).padStart(5, '0')}`;
    return Array.from({ length: cohort.count }, () => ({ ...cohort, count: 1, name: nextName() }));
  }

  create(owner: KubeObject, pod: Cohort, finalizers?: string[]): void {
    const object = objectFor(owner, pod, finalizers);
    const running = { ref: refTo(POD, object), pod, owner };
    this.#running.set(pod, running);
    this.#byRef.set(refKey(running.ref), running);
    this.#store.create(POD, object, pod.createdAt);
    this.report(pod);
  }

  /** Writes the pod's status, as a kubelet would, and again whenever time changes it. */
  report(pod: Cohort): void {
    const running = this.#running.get(pod);
    if (!running) return;
    const now = this.#clock.now();
    const { ref, owner } = running;
    const {
      crashesAfterMs = Infinity,
      reason = 'Error',
      cannotPull = false,
    } = this.#faults(ref.namespace, pod.template) ?? {};
    const isReady = pod.readyAt <= now;
    const waitMs = (isReady ? pod.readyAt + crashesAfterMs : nextChangeOf(pod, now)) - now;
    const then = (): void =>
      isReady && this.#faults(ref.namespace, pod.template)?.crashesAfterMs !== undefined
        ? this.#listener.crashed(owner, pod, reason)
        : this.report(pod);
    running.cancelTimer?.();
    running.cancelTimer = waitMs < Infinity ? this.#clock.after(Math.max(0, waitMs), then) : undefined;
    this.#store.patch(ref, { status: statusOf(pod, cannotPull, now) }, 'status');
  }

  delete(pod: Cohort): void {
    const running = this.#running.get(pod);
    if (!running) return;
    this.#forget(running);
    this.#store.delete(running.ref);
  }

  /** What `create` was given for this object. */
  find(object: KubeObject): Cohort | undefined {
    return this.#byRef.get(refKey(refTo(POD, object)))?.pod;
  }

  #forget({ ref, pod, cancelTimer }: Running): void {
    this.#running.delete(pod);
    this.#byRef.delete(refKey(ref));
    cancelTimer?.();
  }
}

function objectFor(owner: KubeObject, { name = '', template }: Cohort, finalizers: string[] | undefined): KubeObject {
  const { labels, annotations } = template.metadata ?? {};
  const { namespace } = owner.metadata;
  const metadata = { name, namespace, labels, annotations, ownerReferences: [controlledBy(owner)], finalizers };
  return { apiVersion: POD.apiVersion, kind: POD.kind, metadata, spec: template.spec };
}
