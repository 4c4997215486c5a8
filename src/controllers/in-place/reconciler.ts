import { type InPlaceWorkload, isPodOwner, type PodOwner } from '../../api/in-place/objects.ts';
import { inPlaceRefOf } from '../../api/in-place/rollout.ts';
import {
  CONTROLLER_REVISION,
  DAEMON_SET,
  DEPLOYMENT_REPLICA_SET,
  IN_PLACE_DEPLOYMENT,
  IN_PLACE_KINDS,
  type Kind,
  NODE,
  REVISION_POD,
  type Ref,
  ROLLOUT,
} from '../../api/kinds.ts';
import { KEEP, RECORDED_REVISION, STABLE } from '../../api/labels.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { hasStatus } from '../../cluster/port.ts';
import { decideWorkload, type WorkloadDecision, type WorkloadSnapshot } from '../../core/in-place/decide.ts';
import { withPlacedPods } from '../../core/observe/placement.ts';
import { Committer } from '../../runtime/commit.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import type { Address } from '../../runtime/keys.ts';
import { kindsAreReady } from '../../runtime/kind-controller.ts';
import type { Outcome } from '../../runtime/queue.ts';
import type { Share } from '../../runtime/share.ts';
import { revisionOf } from '../../workloads/deployment/index.ts';
import { isMarked } from '../../workloads/marks.ts';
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

/** The workload that a change concerns, if Serin may have anything to do for it. */
export function workloadConcerned(kind: Kind, object: KubeObject, before: KubeObject | undefined): Address | undefined {
  const { namespace, name, labels = {} } = object.metadata;
  if (kind === ROLLOUT) {
    const ref = inPlaceRefOf(object);
    return ref?.name ? { kind: ref.kind.kind, namespace, name: ref.name } : undefined;
  }
  if (IN_PLACE_KINDS.includes(kind))
    return [object, before ?? object].some(isMarked) ? { kind: kind.kind, namespace, name } : undefined;
  // A label can land on a pod after its workload has been handed back.
  const isNewlyHeld =
    kind === REVISION_POD
      ? KEEP in labels && before?.metadata.labels?.[KEEP] === undefined
      : kind.inPlace && !before && RECORDED_REVISION in labels;
  const owner = isNewlyHeld ? controllerOf(object) : undefined;
  const isKnown = IN_PLACE_KINDS.some((each) => each.kind === owner?.kind);
  return owner && isKnown ? { kind: owner.kind, namespace, name: owner.name } : undefined;
}

function revisionKindOf(kind: Kind): Kind {
  return kind === IN_PLACE_DEPLOYMENT ? DEPLOYMENT_REPLICA_SET : CONTROLLER_REVISION;
}

/** Runs the passes of the few workloads that are annotated or marked. */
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
    const workload = cache.get(ref) as InPlaceWorkload | undefined;
    if (!workload || !this.#remit.share.runs(ref.kind, workload)) {
      reads.forget(key);
      this.#memories.delete(key);
      return {};
    }
    reads.noteObject(key, { ...ref, kind: ROLLOUT });
    let decision = this.#decide(key, ref, workload, cache.store(ROLLOUT, ref.namespace).inNamespace(ref.namespace));
    // Revisions that cannot be read would seem to hold nothing back.
    if (decision.isFinal && needed.some((kind) => cache.obstacle(kind, ref.namespace))) return {};
    if (decision.isFinal && decision.writes.length > 0) decision = await this.#decideAfresh(key, ref, needed);

    const memory = this.#memoryOf(key, ref, workload);
    for (const warning of decision.warnings)
      if (!memory.warned.includes(warning.message)) recorder.record(workload, warning);
    memory.warned = decision.warnings.map(({ message }) => message);
    return memory.committer.commit(workload, { status: workload.status ?? {}, events: [], chains: [decision.writes] });
  }

  #decide(key: string, ref: Ref, workload: InPlaceWorkload, rollouts: readonly KubeObject[]): WorkloadDecision {
    const { options, runtime } = this.#dependencies;
    return decideWorkload({
      workload,
      rollouts,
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
  async #decideAfresh(key: string, ref: Ref, kinds: readonly Kind[]): Promise<WorkloadDecision> {
    const { cache, runtime } = this.#dependencies;
    const { namespace } = ref;
    const { items: rollouts } = await runtime.cluster.list(ROLLOUT, { namespace });
    const selector = (cache.get(ref) as InPlaceWorkload | undefined)?.spec.selector ?? {};
    for (const kind of kinds) await cache.refreshMatching(kind, namespace, selector);
    await cache.refresh(ref);
    const workload = cache.get(ref) as InPlaceWorkload | undefined;
    return workload ? this.#decide(key, ref, workload, rollouts) : { writes: [], warnings: [] };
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
