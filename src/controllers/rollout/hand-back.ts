import { REPLICA_SET, type Ref, ROLLOUT, refTo, SERVICE } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { handBack } from '../../core/deletion/hand-back.ts';
import type { HandBackDecision } from '../../core/deletion/report.ts';
import { routeSources } from '../../core/gate/route-resets.ts';
import { stampOf } from '../../core/model/stamp.ts';
import { CLAIMABLE, managerOf } from '../../core/observe/claims.ts';
import { recordedRouting } from '../../core/observe/routing-record.ts';
import { NOTHING } from '../../core/report/decision.ts';
import { resolverNameIn } from '../../routers/built-in/consul/resolver.ts';
import { SERVICE_RESOLVER } from '../../routers/built-in/consul/settings.ts';
import { DESTINATION_RULE } from '../../routers/built-in/istio/settings.ts';
import { isInAny } from '../../routers/collections.ts';
import type { Collection } from '../../routers/router.ts';
import { Committer } from '../../runtime/commit.ts';
import { type Assignment, kindsAreReady, type ObjectReconciler } from '../../runtime/kind-controller.ts';
import type { Outcome } from '../../runtime/queue.ts';
import { withAnswers } from '../../runtime/unanswered.ts';
import { hasCopy } from '../../workloads/config/record.ts';
import { hasFinalizer, type ReferencedWorkload, workloadRef } from '../../workloads/referenced.ts';
import { replicaSets } from '../../workloads/replica-sets/index.ts';
import type { Revision } from '../../workloads/workload.ts';
import { appliedCopies } from './applied-copies.ts';
import { LiveObjects } from './live-objects.ts';

interface Wait {
  stage: string;
  since: number;
}

/** Runs the passes of a Rollout that is being deleted. Losing what it remembers only makes a wait longer. */
export class HandBack implements ObjectReconciler {
  readonly #assignment: Assignment;
  readonly #usual: ObjectReconciler;
  readonly #committer: Committer;
  #wait: Wait | undefined;

  constructor(assignment: Assignment, usual: ObjectReconciler) {
    this.#assignment = assignment;
    this.#usual = usual;
    this.#committer = new Committer(assignment.ref, assignment.dependencies);
  }

  stop(): void {
    this.#usual.stop?.();
  }

  async pass(): Promise<Outcome> {
    const { key, ref, dependencies } = this.#assignment;
    const { runtime, cache, reads } = dependencies;
    reads.forget(key);
    const rollout = cache.get(ref) as Rollout | undefined;
    if (!rollout || !hasFinalizer(rollout)) return {};
    const source = workloadRef(rollout);
    const config = rollout.spec.strategy?.canary?.trafficRouting ?? {};
    const kinds = [
      REPLICA_SET,
      SERVICE,
      ...(source ? [source.kind] : []),
      ...(config.istio?.destinationRule ? [DESTINATION_RULE] : []),
      ...(resolverNameIn(config) ? [SERVICE_RESOLVER] : []),
    ];
    if (!kindsAreReady(dependencies, key, kinds)) return {};

    const live = new LiveObjects(runtime.cluster);
    const decision = await this.#decide(rollout, source, live);
    // With no write of its own, its status is saved by the retreat's pass.
    const onlyRetreats = decision.retreats === true && decision.chains.length === 0;
    const own = await this.#committer.commit(
      rollout,
      onlyRetreats ? { ...NOTHING, status: rollout.status ?? {} } : decision,
    );
    // A workload that cannot be written must not hold up the retreat either.
    const retreats = onlyRetreats || (decision.retreats && own.failed);
    const retreat = retreats ? await withAnswers(runtime.clock, () => this.#usual.pass(true, decision)) : {};
    return {
      ...retreat,
      wrote: own.wrote || retreat.wrote === true,
      failed: own.failed || live.trouble !== undefined || retreat.failed === true,
      wakeAt: retreat.wakeAt ?? decision.wakeAt,
    };
  }

  /** What may be written is read from the API server, since the last step cannot be taken back. */
  async #decide(rollout: Rollout, source: Ref | undefined, live: LiveObjects): Promise<HandBackDecision> {
    const { key, ref, dependencies } = this.#assignment;
    const { runtime, options, cache, reads } = dependencies;
    const { namespace } = ref;
    const read = (refs: (Ref & Collection)[]): Promise<void> => {
      for (const each of refs) {
        const isListed = isInAny([each], each.kind, each.namespace);
        // A route that has left the collection is reset too, as long as it has the Rollout's stamp.
        const isOwn = (object: KubeObject): boolean => isListed(object) || stampOf(object, rollout) !== undefined;
        if (each.name) reads.noteObject(key, each);
        else reads.noteList(key, each.kind, each.namespace, isOwn);
      }
      return live.read(refs);
    };
    if (source?.name) await read([source]);
    const object = source && live.get(source);
    const revisions = await this.#revisionsBeside(rollout);
    const applied = await appliedCopies(runtime.cluster, rollout, revisions);
    const claims = this.#claimsOf(rollout);
    await read(claims);
    const claimed = claims
      .flatMap((each) => live.get(each) ?? [])
      .filter((each) => (managerOf(each) ?? ref.name) === ref.name);
    // A router plugin's answers are awaited here, so that each does not cost the requests above again.
    const routing = await withAnswers(runtime.clock, () =>
      claimed.map((each) => recordedRouting(each, options.plugins)).find(Boolean),
    );
    if (routing) await read(await withAnswers(runtime.clock, () => routeSources(routing, options.plugins)));

    const { get, list, trouble } = live;
    return withAnswers(runtime.clock, () => {
      const rollouts = cache.store(ROLLOUT, namespace).inNamespace(namespace);
      const now = runtime.clock.now();
      const last = this.#wait;
      let wait: Wait | undefined;
      const decision = handBack({
        now,
        rollout,
        referenced: source && object && ({ ref: source, object } as ReferencedWorkload),
        revisions,
        claimed,
        hasClaims: claims.length > 0,
        isApplied: (copy) => hasCopy(applied, copy),
        routes: routing && { routing, get, list, rollouts, installed: options.plugins },
        settleMs: (routing?.config.settleSeconds ?? options.settleSeconds) * 1000,
        since: (stage) => {
          wait = { stage, since: last?.stage === stage ? Math.min(last.since, now) : now };
          return wait.since;
        },
        trouble,
        failure: this.#committer.failure,
      });
      // Only a whole decision may end a wait, or each question to a plugin would make it begin again.
      this.#wait = wait;
      return decision;
    });
  }

  /** Pods that the cache still shows can only make the deletion wait. Their absence ends that wait, so it is confirmed. */
  async #revisionsBeside({ metadata: { namespace = '', uid } }: Rollout): Promise<Revision[]> {
    const { runtime, cache } = this.#assignment.dependencies;
    const { kind, revisionOf } = replicaSets;
    const own = cache.store(kind, namespace).ownedBy(namespace, uid).map(revisionOf);
    if (own.some(({ available, object }) => available > 0 && !object?.metadata.deletionTimestamp)) return own;
    return (await runtime.cluster.list(kind, { namespace, hasLabel: kind.hasLabel })).items.map(revisionOf);
  }

  /** An invalid spec may name the wrong objects, and a sync may have taken the claim off the right ones. */
  #claimsOf(rollout: Rollout): Ref[] {
    const { namespace, name } = rollout.metadata;
    return CLAIMABLE.flatMap(({ kind, isNamedBy }) =>
      this.#assignment.dependencies.cache
        .known(kind)
        .filter(
          (each) =>
            each.metadata.namespace === namespace &&
            (managerOf(each) === name || isNamedBy(rollout, each.metadata.name)),
        )
        .map((each) => refTo(kind, each)),
    );
  }
}
