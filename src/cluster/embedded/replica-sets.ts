import { REPLICA_SET, refTo } from '../../api/kinds.ts';
import type { KubeObject, PodTemplate, ReplicaSet } from '../../api/objects.ts';
import type { Clock } from '../clock.ts';
import { type PodFaults, PodObjects } from './pod-objects.ts';
import { nextCrash } from './pod-status.ts';
import { type Cohort, type ExitReason, type PodCounts, Pods } from './pods.ts';
import { type Change, type Store, sameKind } from './store.ts';

/** Milliseconds from a pod's creation until it is ready; Infinity for never. A function is asked once for each pod. */
export type Startup = number | (() => number);

/** Asked whenever a ReplicaSet creates pods. */
export type PodBehaviour = (namespace: string, template: PodTemplate) => Startup;

interface Managed {
  object: ReplicaSet;
  pods: Pods;
  nextSync: { at: number; cancel: () => void } | undefined;
}

const NO_PODS: PodCounts = { total: 0, ready: 0, available: 0 };

/** The ReplicaSet controller, and the nodes that run its pods. Any version of a ReplicaSet serves to name it. */
export class ReplicaSets {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #behaviour: PodBehaviour;
  readonly #faults: PodFaults;
  readonly #reactionMs: number;
  readonly #byUid = new Map<string | undefined, Managed>();
  /** The pod objects of deleted ReplicaSets, until they are collected. A restore of etcd may bring their owner back first. */
  readonly #ownerless = new Map<string | undefined, Pods>();
  #objects: PodObjects | undefined;

  constructor(store: Store, clock: Clock, behaviour: PodBehaviour, faults: PodFaults, reactionMs: number) {
    this.#faults = faults;
    this.#store = store;
    this.#clock = clock;
    this.#behaviour = behaviour;
    this.#reactionMs = reactionMs;
    store.onChange((change) => sameKind(change.kind, REPLICA_SET) && this.#observe(change));
  }

  /** From now on every pod, past or future, is an object in the store. Until then pods are only counted. */
  expose(): void {
    if (this.#objects) return;
    this.#objects = new PodObjects(this.#store, this.#clock, this.#faults, {
      lost: (replicaSet, pod) => this.#lose(replicaSet, pod),
      crashed: (replicaSet, pod, reason) => this.#crash(replicaSet, pod, reason),
    });
    for (const managed of this.#byUid.values()) this.#add(managed, managed.pods.drain());
  }

  /** The pods as they really are, which the ReplicaSet's status tells a little later. */
  count(replicaSet: KubeObject): PodCounts {
    const managed = this.#byUid.get(replicaSet.metadata.uid);
    return managed ? managed.pods.count(this.#clock.now(), minReadyMs(managed.object)) : NO_PODS;
  }

  /** Ready pods, the oldest first, fail their probes until `makeReady`. */
  makeUnready(replicaSet: KubeObject, count = Infinity): void {
    this.#disturb(replicaSet, (pods, now) => this.#report(pods.makeUnready(count, now)));
  }

  /** Unready pods pass their probes now, whatever kept them. */
  makeReady(replicaSet: KubeObject, count = Infinity): void {
    this.#disturb(replicaSet, (pods, now) => this.#report(pods.makeReady(count, now)));
  }

  /** Pods vanish, ready ones first, and the ReplicaSet replaces them. */
  kill(replicaSet: KubeObject, count = Infinity): void {
    this.#disturb(replicaSet, (pods, now) => this.#delete(pods.kill(count, now)));
  }

  /** Containers exit once and are restarted, in pods that are ready or else in those that are starting. `choose` picks among them. */
  crash(
    replicaSet: KubeObject,
    choose: (pods: Cohort[]) => Cohort[],
    reason: ExitReason = 'Error',
    state: 'ready' | 'starting' = 'ready',
  ): void {
    this.expose();
    const pods = this.#byUid.get(replicaSet.metadata.uid)?.pods.running(state, this.#clock.now()) ?? [];
    for (const pod of choose(pods)) this.#crash(replicaSet, pod, reason);
  }

  #lose(replicaSet: KubeObject, pod: Cohort): void {
    const { uid } = replicaSet.metadata;
    const ownerless = this.#ownerless.get(uid);
    ownerless?.remove(pod);
    if (ownerless?.count(this.#clock.now(), 0).total === 0) this.#ownerless.delete(uid);
    this.#disturb(replicaSet, (pods) => pods.remove(pod));
  }

  #crash(replicaSet: KubeObject, pod: Cohort, reason: ExitReason): void {
    this.#disturb(replicaSet, (pods, now) => {
      const crash = nextCrash(pod, reason, now);
      const startup = this.#behaviour(replicaSet.metadata.namespace ?? '', pod.template);
      const readyAt = crash.restartAt + (typeof startup === 'number' ? startup : startup());
      pods.change(pod, { crash, readyAt, failedAt: pod.readyAt <= now ? now : pod.failedAt });
      this.#report([pod]);
    });
  }

  #disturb(replicaSet: KubeObject, change: (pods: Pods, now: number) => void): void {
    const managed = this.#byUid.get(replicaSet.metadata.uid);
    if (!managed) return;
    change(managed.pods, this.#clock.now());
    this.#syncAfter(managed, this.#clock.now());
  }

  #observe({ before, after, isRestore }: Change): void {
    const uid = (after ?? before)?.metadata.uid;
    const object = after as ReplicaSet;
    const managed = this.#byUid.get(uid) ?? {
      object,
      pods: this.#ownerless.get(uid) ?? new Pods(),
      nextSync: undefined,
    };
    this.#ownerless.delete(uid);
    if (!after) {
      managed.nextSync?.cancel();
      this.#byUid.delete(uid);
      if (this.#objects && managed.pods.count(this.#clock.now(), 0).total > 0) this.#ownerless.set(uid, managed.pods);
      return;
    }
    if (!before && !isRestore) this.#inherit(managed);
    if (minReadyMs(object) > minReadyMs(managed.object)) managed.pods.unsettle();
    managed.object = object;
    this.#byUid.set(uid, managed);
    if (after.spec !== before?.spec || isRestore) this.#syncAfter(managed, this.#clock.now());
  }

  /** A restored ReplicaSet comes with its available pods. Any others start afresh. */
  #inherit(managed: Managed): void {
    const { spec, status } = managed.object;
    const count = Math.min(spec.replicas, status?.availableReplicas ?? 0);
    if (count === 0) return;
    const readyAt = this.#clock.now() - minReadyMs(managed.object);
    const { template } = spec;
    this.#add(managed, [{ count, createdAt: readyAt, template, readyAt, failedAt: undefined, name: undefined }]);
  }

  /** Schedules the reaction to something that happens at the given time. */
  #syncAfter(managed: Managed, time: number): void {
    const at = time + this.#reactionMs;
    if (at >= (managed.nextSync?.at ?? Infinity)) return;
    managed.nextSync?.cancel();
    managed.nextSync = { at, cancel: this.#clock.after(at - this.#clock.now(), () => this.#sync(managed)) };
  }

  // Like the real controller, this reports the pods that it found, not those that it leaves: for a moment after a
  // resize, `observedGeneration` is current and the counts are not.
  #sync(managed: Managed): void {
    const { object, pods } = managed;
    const now = this.#clock.now();
    pods.settle(now, minReadyMs(object));
    const found = pods.count(now, minReadyMs(object));
    const missing = object.spec.replicas - found.total;
    managed.nextSync = undefined;
    if (missing > 0) this.#add(managed, this.#newPods(object, missing));
    if (missing < 0) this.#delete(pods.scaleDown(-missing, now));
    this.#syncAfter(managed, missing === 0 ? pods.nextChange(now, minReadyMs(object)) : now);
    const status = {
      replicas: found.total,
      readyReplicas: found.ready || null,
      availableReplicas: found.available || null,
      observedGeneration: object.metadata.generation,
    };
    this.#store.patch(refTo(REPLICA_SET, object), { status }, 'status');
  }

  #newPods({ metadata, spec: { template } }: ReplicaSet, wanted: number): Cohort[] {
    const createdAt = this.#clock.now();
    const namespace = metadata.namespace ?? '';
    const startup = this.#faults(namespace, template)?.cannotPull ? Infinity : this.#behaviour(namespace, template);
    const cohort = (count: number, ms: number): Cohort => {
      return { count, createdAt, template, readyAt: createdAt + ms, failedAt: undefined, name: undefined };
    };
    if (typeof startup === 'number') return [cohort(wanted, startup)];
    return Array.from({ length: wanted }, () => cohort(1, startup()));
  }

  #add({ object, pods }: Managed, cohorts: Cohort[]): void {
    const objects = this.#objects;
    const added = objects ? cohorts.flatMap((cohort) => objects.name(object, cohort)) : cohorts;
    // All are counted before any is announced, since whoever hears of one may look at the counts.
    for (const cohort of added) pods.add(cohort);
    if (objects) for (const pod of added) objects.create(object, pod);
  }

  #report(pods: Cohort[]): void {
    for (const pod of pods) this.#objects?.report(pod);
  }

  #delete(pods: Cohort[]): void {
    for (const pod of pods) this.#objects?.delete(pod);
  }
}

function minReadyMs({ spec }: ReplicaSet): number {
  return (spec.minReadySeconds ?? 0) * 1000;
}
