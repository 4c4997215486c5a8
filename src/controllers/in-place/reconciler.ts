import { type InPlaceWorkload, isPodOwner, type PodOwner } from '../../api/in-place/objects.ts';
import {
  CONTROLLER_REVISION,
  DAEMON_SET,
  DEPLOYMENT_REPLICA_SET,
  IN_PLACE_DEPLOYMENT,
  type Kind,
  NODE,
  REVISION_POD,
  type Ref,
  ROLLOUT,
} from '../../api/kinds.ts';
import { STABLE } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { hasStatus } from '../../cluster/port.ts';
import { decideWorkload, type WorkloadDecision, type WorkloadSnapshot } from '../../core/in-place/decide.ts';
import type { PolicyReading } from '../../core/model/policy.ts';
import { withPlacedPods } from '../../core/observe/placement.ts';
import { Committer } from '../../runtime/commit.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { kindsAreReady } from '../../runtime/kind-controller.ts';
import { readPolicies } from '../../runtime/policies.ts';
import type { Outcome } from '../../runtime/queue.ts';
import type { Share } from '../../runtime/share.ts';
import { revisionOf } from '../../workloads/deployment/index.ts';
import { inPodOwner, placementOf } from '../../workloads/pod-owner/index.ts';

interface Remit {
  share: Share;
  isOurs(object: KubeObject): boolean;
}

/** Losing it only repeats a Warning. */
interface Memory {
  uid: string | undefined;
  committer: Committer;
  warned: string[];
}

function revisionKindOf(kind: Kind): Kind {
  return kind === IN_PLACE_DEPLOYMENT ? DEPLOYMENT_REPLICA_SET : CONTROLLER_REVISION;
}

/** Runs the passes of the few workloads that are annotated, marked or under a policy's strategy. */
export class Workloads {
  readonly #dependencies: Dependencies;
  readonly #remit: Remit;
  readonly #memories = new Map<string, Memory>();

  constructor(dependencies: Dependencies, remit: Remit) {
    this.#dependencies = dependencies;
    this.#remit = remit;
  }

  /** A Ref with no name asks whether any revision is held. */
  async pass(key: string, ref: Ref): Promise<Outcome> {
    if (!ref.name) return this.#search(revisionKindOf(ref.kind), ref.namespace);
    const { cache, reads, recorder } = this.#dependencies;
    reads.forget(key);
    const needed = [revisionKindOf(ref.kind), ...(ref.kind === IN_PLACE_DEPLOYMENT ? [] : [REVISION_POD])];
    if (
      !kindsAreReady(this.#dependencies, key, [
        ROLLOUT,
        ref.kind,
        ...needed,
        ...(ref.kind === DAEMON_SET ? [NODE] : []),
      ])
    )
      return {};
    const known = cache.peek(ref);
    const workload = known && this.#remit.share.runs(ref.kind, known) ? (cache.get(ref) as InPlaceWorkload) : undefined;
    if (!workload) {
      reads.forget(key);
      this.#memories.delete(key);
      return {};
    }
    reads.noteObject(key, { ...ref, kind: ROLLOUT });
    const policies = readPolicies(this.#dependencies, key, ref.namespace);
    if (!policies) return {};
    const rollouts = cache.store(ROLLOUT, ref.namespace).inNamespace(ref.namespace);
    let decision = this.#decide(key, ref, workload, { rollouts, policies });
    // Revisions that cannot be read would seem to hold nothing back.
    if (decision.isFinal && needed.some((kind) => cache.obstacle(kind, ref.namespace))) return {};
    if (decision.isFinal && decision.writes.length > 0) decision = await this.#decideAfresh(key, ref, needed, policies);

    const memory = this.#memoryOf(key, ref, workload);
    for (const warning of decision.warnings)
      if (!memory.warned.includes(warning.message)) recorder.record(workload, warning);
    memory.warned = decision.warnings.map(({ message }) => message);
    return memory.committer.commit(workload, { status: workload.status ?? {}, events: [], chains: [decision.writes] });
  }

  #decide(
    key: string,
    ref: Ref,
    workload: InPlaceWorkload,
    read: Pick<WorkloadSnapshot, 'rollouts' | 'policies'>,
  ): WorkloadDecision {
    const { options, runtime } = this.#dependencies;
    return decideWorkload({
      workload,
      ...read,
      pods: () => this.#podsOf(key, ref, workload),
      isOurs: (object) => this.#remit.isOurs(object),
      installed: options.plugins,
      now: runtime.clock.now(),
    });
  }

  #podsOf(key: string, ref: Ref, workload: InPlaceWorkload): ReturnType<WorkloadSnapshot['pods']> {
    const { cache, reads, runtime } = this.#dependencies;
    const { namespace } = ref;
    const { metadata, spec } = workload;
    const ownedBy = (kind: Kind, uid: string | undefined): KubeObject[] => {
      reads.noteOwned(key, kind, namespace, uid);
      return cache.store(kind, namespace).ownedBy(namespace, uid);
    };
    const owned = (kind: Kind): KubeObject[] => [
      ...ownedBy(kind, metadata.uid),
      ...ownedBy(kind, undefined).filter((each) => spec.selector && matches(spec.selector, each.metadata.labels)),
    ];
    if (!isPodOwner(workload))
      return { revisions: owned(DEPLOYMENT_REPLICA_SET).map(revisionOf), placement: undefined };

    const owner = workload as PodOwner;
    const revisions = owned(CONTROLLER_REVISION).map(inPodOwner(ref, owner).revisionOf);
    const nodes = ref.kind === DAEMON_SET ? cache.store(NODE, '').all() : [];
    const placement = placementOf(owner, owned(REVISION_POD), nodes, revisions);
    return { revisions: revisions.map((each) => withPlacedPods(each, placement, runtime.clock.now())), placement };
  }

  /** A cache that lags could miss a new template, a new Rollout, or a candidate's pods. */
  async #decideAfresh(
    key: string,
    ref: Ref,
    kinds: readonly Kind[],
    policies: PolicyReading,
  ): Promise<WorkloadDecision> {
    const { cache, runtime } = this.#dependencies;
    const { namespace } = ref;
    const { items: rollouts } = await runtime.cluster.list(ROLLOUT, { namespace });
    const selector = (cache.get(ref) as InPlaceWorkload | undefined)?.spec.selector ?? {};
    for (const kind of kinds) await cache.refreshMatching(kind, namespace, selector);
    await cache.refresh(ref);
    const workload = cache.get(ref) as InPlaceWorkload | undefined;
    return workload ? this.#decide(key, ref, workload, { rollouts, policies }) : { writes: [], warnings: [] };
  }

  #memoryOf(key: string, ref: Ref, { metadata: { uid } }: InPlaceWorkload): Memory {
    const known = this.#memories.get(key);
    const memory =
      known && known.uid === uid ? known : { uid, committer: new Committer(ref, this.#dependencies), warned: [] };
    this.#memories.set(key, memory);
    return memory;
  }

  /** Revisions are watched once a workload is marked, but the last mark may have been lost while no controller ran. */
  async #search(kind: Kind, namespace: string): Promise<Outcome> {
    const { runtime, cache } = this.#dependencies;
    const keep = ({ apiVersion, kind, metadata: { name } }: KubeObject): KubeObject => ({
      apiVersion,
      kind,
      metadata: { name },
    });
    try {
      const scope = { namespace: namespace || undefined, hasLabel: STABLE, keep };
      if ((await runtime.cluster.list(kind, scope)).items.length > 0) cache.watch(kind);
    } catch (error) {
      if (!hasStatus(error, 403, 404)) throw error;
    }
    return {};
  }
}
