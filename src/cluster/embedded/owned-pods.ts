import { POD, refTo } from '../../api/kinds.ts';
import type { KubeObject, PodTemplate } from '../../api/objects.ts';
import type { Clock } from '../clock.ts';
import { type PodFaults, PodObjects } from './pod-objects.ts';
import { nextCrash } from './pod-status.ts';
import type { Cohort, ExitReason } from './pods.ts';
import type { PodBehaviour } from './replica-sets.ts';
import { type Store, sameKind } from './store.ts';

/** Stands in for the grace period, since the store keeps a deleted object only for a finalizer. */
const STOPPING = 'serin.dev/stopping';

export interface NodeBehaviour {
  startup: PodBehaviour;
  faults: PodFaults;
  shutdownMs: number;
}

/** The kubelets that run the pods of StatefulSets and DaemonSets. Each pod is an object, and takes time to stop. */
export class OwnedPods {
  readonly #clock: Clock;
  readonly #behaviour: NodeBehaviour;
  readonly #objects: PodObjects;

  constructor(store: Store, clock: Clock, behaviour: NodeBehaviour) {
    this.#clock = clock;
    this.#behaviour = behaviour;
    this.#objects = new PodObjects(store, clock, behaviour.faults, {
      lost: () => {},
      crashed: ({ metadata }, pod, reason) => this.#crash(metadata.namespace ?? '', pod, reason),
    });
    store.onChange(({ kind, before, after }) => {
      const isToldToStop = after?.metadata.deletionTimestamp && !before?.metadata.deletionTimestamp;
      if (!isToldToStop || !sameKind(kind, POD) || !after.metadata.finalizers?.includes(STOPPING)) return;
      const ref = refTo(POD, after);
      clock.after(behaviour.shutdownMs, () => {
        if (store.get(ref)?.metadata.uid === after.metadata.uid) store.patch(ref, { metadata: { finalizers: null } });
      });
    });
  }

  /** Without a name, the pod gets one that no other has. */
  create(owner: KubeObject, template: PodTemplate, name?: string): void {
    const createdAt = this.#clock.now();
    const readyAt = createdAt + this.#startupMs(owner.metadata.namespace ?? '', template);
    const pod: Cohort = { count: 1, createdAt, template, readyAt, failedAt: undefined, name };
    for (const each of name ? [pod] : this.#objects.name(owner, pod)) this.#objects.create(owner, each, [STOPPING]);
  }

  /** It fails its probes until `makeReady`. */
  makeUnready(object: KubeObject): void {
    const pod = this.#objects.find(object);
    if (pod && pod.readyAt <= this.#clock.now()) this.#change(pod, { readyAt: Infinity, failedAt: this.#clock.now() });
  }

  /** It passes its probes now, whatever kept it. */
  makeReady(object: KubeObject): void {
    const pod = this.#objects.find(object);
    if (pod && pod.readyAt > this.#clock.now()) this.#change(pod, { readyAt: this.#clock.now() });
  }

  /** Its container exits once, and is restarted. */
  crash(object: KubeObject, reason: ExitReason = 'Error'): void {
    const pod = this.#objects.find(object);
    if (pod) this.#crash(object.metadata.namespace ?? '', pod, reason);
  }

  #crash(namespace: string, pod: Cohort, reason: ExitReason): void {
    const now = this.#clock.now();
    const crash = nextCrash(pod, reason, now);
    const readyAt = crash.restartAt + this.#startupMs(namespace, pod.template);
    this.#change(pod, { crash, readyAt, failedAt: pod.readyAt <= now ? now : pod.failedAt });
  }

  #change(pod: Cohort, change: Partial<Cohort>): void {
    this.#objects.report(Object.assign(pod, change));
  }

  #startupMs(namespace: string, template: PodTemplate): number {
    if (this.#behaviour.faults(namespace, template)?.cannotPull) return Infinity;
    const startup = this.#behaviour.startup(namespace, template);
    return typeof startup === 'number' ? startup : startup();
  }
}
