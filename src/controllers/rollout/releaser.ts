import { describeRef, type Kind, REPLICA_SET, type Ref, ROLLOUT } from '../../api/kinds.ts';
import { POD_HASH } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import { hasStatus } from '../../cluster/port.ts';
import type { Write } from '../../core/decision.ts';
import { resetRoutes, routeSources } from '../../core/gate/abandoned-routes.ts';
import {
  CLAIMABLE,
  claimable,
  hashesOf,
  isHeld,
  isInCharge,
  managerOf,
  release,
  restoreEndsAt,
  selectPods,
  unhash,
} from '../../core/gate/release.ts';
import { recordedRouting } from '../../core/traffic/routing-record.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { messageOf } from '../../runtime/log.ts';
import type { Outcome } from '../../runtime/queue.ts';
import type { Share } from '../../runtime/share.ts';
import { LiveObjects } from './live-objects.ts';

/** For what the cache does not show, as it never will the ReplicaSets of another shard. */
const LOOK_AGAIN_MS = 30_000;

interface Remit {
  share: Share;
  isOurs(rollout: KubeObject): boolean;
}

/** Runs the passes of the Services and DestinationRules that Rollouts have claimed. Each has its own, since its Rollout may be gone. */
export class Releaser {
  readonly #dependencies: Dependencies;
  readonly #remit: Remit;
  /** By key: from when the object's age no longer suggests a restore. Losing this only makes a wait longer. */
  readonly #ages = new Map<string, { uid: string | undefined; oldAt: number }>();

  constructor(dependencies: Dependencies, remit: Remit) {
    this.#dependencies = dependencies;
    this.#remit = remit;
  }

  /** A Ref with no name asks whether its kind, which may not be watched, has any claimed object. */
  async pass(key: string, ref: Ref): Promise<Outcome> {
    if (!ref.name) return this.#search(ref.kind, ref.namespace);
    const { runtime, options, cache, reads } = this.#dependencies;
    const { namespace } = ref;
    reads.forget(key);
    const claimed = cache.get(ref);
    const name = claimed && managerOf(claimed);
    if (!claimed || name === undefined || !this.#remit.share.runs(ref.kind, claimed)) {
      this.#ages.delete(key);
      return {};
    }
    const manager: Ref = { kind: ROLLOUT, namespace, name };
    reads.noteKind(key, ROLLOUT);
    reads.noteObject(key, manager);
    const rollout = cache.get(manager);
    const oldAt = this.#oldAt(key, claimed, rollout !== undefined);
    const isWanted = (rollouts: readonly KubeObject[]): boolean => isHeld(claimed, rollouts, options.plugins);
    if (!cache.isReady(ROLLOUT, namespace) || (rollout && (!this.#remit.isOurs(rollout) || isWanted([rollout]))))
      return {};

    reads.noteList(key, ROLLOUT, namespace);
    if (isWanted(cache.store(ROLLOUT, namespace).inNamespace(namespace))) return {};
    if (!rollout || !isInCharge(rollout)) {
      reads.noteList(key, REPLICA_SET, namespace);
      if (selectPods(this.#fellowsOf(key, claimed), cache.store(REPLICA_SET, namespace).inNamespace(namespace)))
        return {};
      if (runtime.clock.now() < oldAt) return { wakeAt: oldAt };
    }
    // A cache that lags could miss the Rollout that has just claimed it.
    const { items: rollouts } = await runtime.cluster.list(ROLLOUT, { namespace });
    if (isWanted(rollouts)) return this.#lookAgain();
    const hasMovedOn = rollouts.some((each) => each.metadata.name === name && isInCharge(each));
    if (hasMovedOn) return this.#release(ref, name, release(claimed));
    return this.#releaseAbandoned(key, ref, claimed, name, rollouts);
  }

  /** While the pods of a Rollout that has gone remain, so does all of its traffic: it may be created again. */
  async #releaseAbandoned(
    key: string,
    ref: Ref,
    claimed: KubeObject,
    name: string,
    rollouts: KubeObject[],
  ): Promise<Outcome> {
    const { runtime, options, executor } = this.#dependencies;
    const { namespace } = ref;
    const routing = recordedRouting(claimed, options.plugins);
    const sources = routing ? routeSources(routing, options.plugins) : [];
    const live = new LiveObjects(runtime.cluster);
    await live.read(sources);
    const rules = sources.flatMap((source) => (claimable(source.kind.kind) && live.get(source)) || []);
    const fellows = [...this.#fellowsOf(key, claimed), ...rules];
    if (selectPods(fellows, await this.#replicaSetsOf(fellows, namespace))) return this.#lookAgain();

    const { get, list } = live;
    const errors = live.trouble ? [live.trouble] : [];
    let raced = false;
    for (const write of routing ? resetRoutes(routing, { get, list, rollouts, installed: options.plugins }) : []) {
      try {
        await executor.write(write);
        runtime.log.info({ object: describeRef(write.ref), rollout: `${namespace}/${name}` }, 'route reset');
      } catch (error) {
        // The pass of the Rollout's other Service makes the same writes.
        if (hasStatus(error, 404, 409)) raced = true;
        else errors.push(`cannot write ${describeRef(write.ref)}: ${messageOf(error)}`);
      }
    }
    if (!raced && errors.length === 0) return this.#release(ref, name, release(claimed, routing?.rollout));
    // The record stays until the routes are reset. The hash selects no pod, so it must not wait for that.
    for (const error of errors) runtime.log.warn({ rollout: `${namespace}/${name}`, error }, 'route not reset');
    for (const write of errors.length > 0 ? unhash(claimed, name) : []) await executor.write(write);
    return { failed: true };
  }

  async #release(ref: Ref, name: string, writes: Write[]): Promise<Outcome> {
    const { runtime, executor } = this.#dependencies;
    for (const write of writes) await executor.write(write);
    runtime.log.info({ object: describeRef(ref), rollout: `${ref.namespace}/${name}` }, 'released');
    return {};
  }

  /** All that its Rollout has claimed, itself included. */
  #fellowsOf(key: string, claimed: KubeObject): KubeObject[] {
    const { cache, reads } = this.#dependencies;
    const { namespace = '' } = claimed.metadata;
    return CLAIMABLE.flatMap(({ kind }) => {
      reads.noteList(key, kind, namespace);
      return cache
        .known(kind)
        .filter((other) => other.metadata.namespace === namespace && managerOf(other) === managerOf(claimed));
    });
  }

  async #replicaSetsOf(claimed: KubeObject[], namespace: string): Promise<KubeObject[]> {
    const hashes = claimed.flatMap(hashesOf);
    if (hashes.length === 0) return [];
    // No selector names them, since an edited hash need not be a valid label.
    const keep = (item: KubeObject): KubeObject | undefined =>
      hashes.includes(item.metadata.labels?.[POD_HASH] ?? '') ? item : undefined;
    return (await this.#dependencies.runtime.cluster.list(REPLICA_SET, { namespace, hasLabel: POD_HASH, keep })).items;
  }

  /** An object that is new, is claimed, and has never been seen beside its Rollout, may come from a backup. */
  #oldAt(key: string, claimed: KubeObject, hasRollout: boolean): number {
    const { uid } = claimed.metadata;
    const now = this.#dependencies.runtime.clock.now();
    const known = this.#ages.get(key);
    const oldAt = hasRollout ? 0 : known && known.uid === uid ? known.oldAt : restoreEndsAt(claimed, now);
    this.#ages.set(key, { uid, oldAt });
    return oldAt;
  }

  #lookAgain(): Outcome {
    return { wakeAt: this.#dependencies.runtime.clock.now() + LOOK_AGAIN_MS };
  }

  /** A kind is watched once a Rollout uses it, but the last one that did may have been deleted while no controller ran. */
  async #search(kind: Kind, namespace: string): Promise<Outcome> {
    const { runtime, cache } = this.#dependencies;
    const keep = (item: KubeObject): KubeObject | undefined => (managerOf(item) === undefined ? undefined : item);
    try {
      const { items } = await runtime.cluster.list(kind, { namespace: namespace || undefined, keep });
      if (items.length > 0) cache.watch(kind);
    } catch (error) {
      if (!hasStatus(error, 403, 404)) throw error;
    }
    return {};
  }
}
