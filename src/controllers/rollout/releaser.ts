import { DEPLOYMENT_REPLICA_SET, describeRef, type Kind, REPLICA_SET, type Ref, ROLLOUT } from '../../api/kinds.ts';
import { POD_HASH, RELEASED_BY } from '../../api/labels.ts';
import type { KubeObject, ReplicaSet } from '../../api/objects.ts';
import { hasStatus } from '../../cluster/port.ts';
import { Gate } from '../../core/gate/gate.ts';
import { routeSources } from '../../core/gate/route-resets.ts';
import type { Claim } from '../../core/model/deletion.ts';
import {
  CLAIMABLE,
  claimable,
  hashesOf,
  hasManager,
  isInCharge,
  isNamed,
  managerOf,
  restoreEndsAt,
  selectPods,
  selectsDeploymentPods,
} from '../../core/observe/claims.ts';
import { recordedRouting } from '../../core/observe/routing-record.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { messageOf } from '../../runtime/log.ts';
import type { Outcome } from '../../runtime/queue.ts';
import type { Share } from '../../runtime/share.ts';
import { withAnswers } from '../../runtime/unanswered.ts';
import { isSiblingOf, revisionOf } from '../../workloads/deployment/index.ts';
import { replicaSets } from '../../workloads/replica-sets/index.ts';
import type { PodGroup } from '../../workloads/workload.ts';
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
    const isWanted = (rollouts: readonly KubeObject[]): boolean => isNamed(claimed, rollouts, options.plugins);
    if (!cache.isReady(ROLLOUT, namespace) || (rollout && (!this.#remit.isOurs(rollout) || isWanted([rollout]))))
      return {};

    reads.noteList(key, ROLLOUT, namespace);
    if (isWanted(cache.store(ROLLOUT, namespace).inNamespace(namespace))) return {};
    if (!rollout || !isInCharge(rollout)) {
      reads.noteList(key, REPLICA_SET, namespace);
      if (
        selectPods(
          this.#fellowsOf(key, claimed),
          cache.store(REPLICA_SET, namespace).inNamespace(namespace).map(replicaSets.revisionOf),
        )
      )
        return {};
      if (runtime.clock.now() < oldAt) return { wakeAt: oldAt };
    }
    // A cache that lags could miss the Rollout that has just claimed it.
    const { items: rollouts } = await runtime.cluster.list(ROLLOUT, { namespace });
    if (await withAnswers(runtime.clock, () => isWanted(rollouts))) return this.#lookAgain();
    const claim = { object: claimed, rollouts, installed: options.plugins };
    return hasManager(claimed, rollouts)
      ? this.#release(ref, name, claim)
      : this.#releaseAbandoned(key, ref, name, claim);
  }

  /** The routes of a Rollout that has gone are reset first, since the claim has the only record of them. */
  async #releaseAbandoned(
    key: string,
    ref: Ref,
    name: string,
    { object: claimed, rollouts, installed }: Claim,
  ): Promise<Outcome> {
    const { runtime, options, executor } = this.#dependencies;
    const { namespace } = ref;
    // A router plugin's answers are awaited here, so that each does not cost the pass's requests again.
    const routing = await withAnswers(runtime.clock, () => recordedRouting(claimed, options.plugins));
    const sources = routing ? await withAnswers(runtime.clock, () => routeSources(routing, options.plugins)) : [];
    const live = new LiveObjects(runtime.cluster);
    await live.read(sources);
    const rules = sources.flatMap((source) => (claimable(source.kind.kind) && live.get(source)) || []);
    const fellows = [...this.#fellowsOf(key, claimed), ...rules];
    const pods = await Promise.all([
      this.#podsOf(fellows, namespace),
      this.#updateInPlace(key, fellows, namespace, name),
    ]);
    const left = { claimed: fellows, pods: pods.flat() };
    const routes = routing && { routing, get: live.get, list: live.list, rollouts, installed };
    const claim = { object: claimed, rollouts, installed, left, routes };
    const gate = new Gate();
    if (gate.refusalOf({ kind: 'release-claim', claim, part: 'all' })) return this.#lookAgain();

    const errors = live.trouble ? [live.trouble] : [];
    let raced = false;
    const resets = await withAnswers(runtime.clock, () =>
      gate.writesFor({ kind: 'release-claim', claim, part: 'routes' }),
    );
    for (const write of resets) {
      try {
        await executor.write(write);
        runtime.log.info({ object: describeRef(write.ref), rollout: `${namespace}/${name}` }, 'route reset');
      } catch (error) {
        // The pass of the Rollout's other Service makes the same writes.
        if (hasStatus(error, 404, 409)) raced = true;
        else errors.push(`cannot write ${describeRef(write.ref)}: ${messageOf(error)}`);
      }
    }
    if (!raced && errors.length === 0) return this.#release(ref, name, claim);
    // The record stays until the routes are reset. The hash selects no pod, so it must not wait for that.
    for (const error of errors) runtime.log.warn({ rollout: `${namespace}/${name}`, error }, 'route not reset');
    for (const write of errors.length > 0 ? gate.writesFor({ kind: 'release-claim', claim, part: 'hash' }) : [])
      await executor.write(write);
    return { failed: true };
  }

  async #release(ref: Ref, name: string, claim: Claim): Promise<Outcome> {
    const { runtime, executor } = this.#dependencies;
    for (const write of new Gate().writesFor({ kind: 'release-claim', claim, part: 'all' }))
      await executor.write(write);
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

  async #podsOf(claimed: KubeObject[], namespace: string): Promise<PodGroup[]> {
    const hashes = claimed.flatMap(hashesOf);
    if (hashes.length === 0) return [];
    // No selector names them, since an edited hash need not be a valid label.
    const keep = (item: KubeObject): KubeObject | undefined =>
      hashes.includes(item.metadata.labels?.[POD_HASH] ?? '') ? item : undefined;
    return (
      await this.#dependencies.runtime.cluster.list(REPLICA_SET, { namespace, hasLabel: POD_HASH, keep })
    ).items.map(replicaSets.revisionOf);
  }

  /** A Deployment's ReplicaSets outlive its Rollout, so their pods count only while they run beside another revision's. */
  async #updateInPlace(key: string, claimed: KubeObject[], namespace: string, name: string): Promise<PodGroup[]> {
    const { runtime, reads } = this.#dependencies;
    if (!claimed.some(selectsDeploymentPods)) return [];
    reads.noteList(key, DEPLOYMENT_REPLICA_SET, namespace);
    const keep = (item: KubeObject): KubeObject | undefined => ((item as ReplicaSet).spec.replicas ? item : undefined);
    const running = (await runtime.cluster.list(REPLICA_SET, { namespace, keep })).items as ReplicaSet[];
    const isOwn = ({ metadata }: KubeObject): boolean => metadata.annotations?.[RELEASED_BY] === name;
    // A candidate may grow once the stable is held, and that write may still be under way.
    const isBesideAnother = (each: ReplicaSet): boolean =>
      revisionOf(each).stableAs === 'held' || running.some((other) => isSiblingOf(each, other));
    return running.filter((each) => isOwn(each) && isBesideAnother(each)).map(revisionOf);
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
