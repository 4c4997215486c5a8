import { deploymentNameOf } from '../../api/in-place/rollout.ts';
import { DEPLOYMENT_REPLICA_SET, IN_PLACE_DEPLOYMENT, type Kind, type Ref, ROLLOUT } from '../../api/kinds.ts';
import { STABLE } from '../../api/labels.ts';
import { controllerOf, type Deployment, type KubeObject } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { hasStatus } from '../../cluster/port.ts';
import { type DeploymentDecision, decideDeployment } from '../../core/deployment/decide.ts';
import { Committer } from '../../runtime/commit.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { kindsAreReady } from '../../runtime/kind-controller.ts';
import type { Outcome } from '../../runtime/queue.ts';
import type { Share } from '../../runtime/share.ts';
import { revisionOf } from '../../workloads/deployment/index.ts';
import { isMarked } from '../../workloads/deployment/marks.ts';
import type { Revision } from '../../workloads/workload.ts';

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

/** The name of the Deployment that a change concerns, if Serin may have anything to do for it. */
export function deploymentConcerned(
  kind: Kind,
  object: KubeObject,
  before: KubeObject | undefined,
): string | undefined {
  if (kind === ROLLOUT) return deploymentNameOf(object);
  if (kind === IN_PLACE_DEPLOYMENT) return [object, before ?? object].some(isMarked) ? object.metadata.name : undefined;
  const isHeld = kind === DEPLOYMENT_REPLICA_SET && !before && revisionOf(object).isHeld;
  return isHeld ? controllerOf(object)?.name : undefined;
}

/** Runs the passes of the few Deployments that are annotated or marked. */
export class Deployments {
  readonly #dependencies: Dependencies;
  readonly #remit: Remit;
  readonly #memories = new Map<string, Memory>();

  constructor(dependencies: Dependencies, remit: Remit) {
    this.#dependencies = dependencies;
    this.#remit = remit;
  }

  /** A Ref with no name asks whether any ReplicaSet is held. */
  async pass(key: string, ref: Ref): Promise<Outcome> {
    if (!ref.name) return this.#search(ref.namespace);
    const { cache, reads, recorder } = this.#dependencies;
    reads.forget(key);
    if (!kindsAreReady(this.#dependencies, key, [ROLLOUT, IN_PLACE_DEPLOYMENT, DEPLOYMENT_REPLICA_SET])) return {};
    const deployment = cache.get(ref) as Deployment | undefined;
    if (!deployment || !this.#remit.share.runs(ref.kind, deployment)) {
      reads.forget(key);
      this.#memories.delete(key);
      return {};
    }
    reads.noteObject(key, { ...ref, kind: ROLLOUT });
    let decision = this.#decide(key, deployment, cache.store(ROLLOUT, ref.namespace).inNamespace(ref.namespace));
    if (decision.isFinal && decision.writes.length > 0) decision = await this.#decideAfresh(key, ref);

    const memory = this.#memoryOf(key, ref, deployment);
    for (const warning of decision.warnings)
      if (!memory.warned.includes(warning.message)) recorder.record(deployment, warning);
    memory.warned = decision.warnings.map(({ message }) => message);
    return memory.committer.commit(deployment, {
      status: deployment.status ?? {},
      events: [],
      chains: [decision.writes],
    });
  }

  #decide(key: string, deployment: Deployment, rollouts: readonly KubeObject[]): DeploymentDecision {
    const { cache, reads, options, runtime } = this.#dependencies;
    const { namespace = '', uid } = deployment.metadata;
    const { selector } = deployment.spec;
    const revisions = (): Revision[] => {
      const [own = [], orphans = []] = [uid, undefined].map((owner) => {
        reads.noteOwned(key, DEPLOYMENT_REPLICA_SET, namespace, owner);
        return cache.store(DEPLOYMENT_REPLICA_SET, namespace).ownedBy(namespace, owner);
      });
      return [...own, ...orphans.filter(({ metadata }) => selector && matches(selector, metadata.labels))].map(
        revisionOf,
      );
    };
    const isOurs = (object: KubeObject): boolean => this.#remit.isOurs(object);
    return decideDeployment({
      deployment,
      rollouts,
      revisions,
      isOurs,
      installed: options.plugins,
      now: runtime.clock.now(),
    });
  }

  /** A cache that lags could miss a new template, a new Rollout, or a candidate's pods. */
  async #decideAfresh(key: string, ref: Ref): Promise<DeploymentDecision> {
    const { cache, runtime } = this.#dependencies;
    const { namespace } = ref;
    const { items: rollouts } = await runtime.cluster.list(ROLLOUT, { namespace });
    const selector = (cache.get(ref) as Deployment | undefined)?.spec.selector ?? {};
    await cache.refreshMatching(DEPLOYMENT_REPLICA_SET, namespace, selector);
    await cache.refresh(ref);
    const deployment = cache.get(ref) as Deployment | undefined;
    return deployment ? this.#decide(key, deployment, rollouts) : { writes: [], warnings: [] };
  }

  #memoryOf(key: string, ref: Ref, { metadata: { uid } }: Deployment): Memory {
    const known = this.#memories.get(key);
    const memory =
      known && known.uid === uid ? known : { uid, committer: new Committer(ref, this.#dependencies), warned: [] };
    this.#memories.set(key, memory);
    return memory;
  }

  /** Deployments' ReplicaSets are watched once one is marked, but the last mark may have been lost while no controller ran. */
  async #search(namespace: string): Promise<Outcome> {
    const { runtime, cache } = this.#dependencies;
    const keep = ({ apiVersion, kind, metadata: { name } }: KubeObject): KubeObject => ({
      apiVersion,
      kind,
      metadata: { name },
    });
    try {
      const scope = { namespace: namespace || undefined, hasLabel: STABLE, keep };
      if ((await runtime.cluster.list(DEPLOYMENT_REPLICA_SET, scope)).items.length > 0)
        cache.watch(DEPLOYMENT_REPLICA_SET);
    } catch (error) {
      if (!hasStatus(error, 403, 404)) throw error;
    }
    return {};
  }
}
