// The pods on a stage, by revision. A ReplicaSet counts its own, and those of a StatefulSet or DaemonSet are counted one by one.
import type { PodOwner } from '../api/in-place/objects.ts';
import { hashIn, inPlaceRefOf, isInPlace, replacesPods } from '../api/in-place/rollout.ts';
import { DEPLOYMENT, EXPERIMENT, REPLICA_SET, REVISION_POD, ROLLOUT } from '../api/kinds.ts';
import { EXPERIMENT_TEMPLATE, REVISION_HASH } from '../api/labels.ts';
import { controllerOf, isLive, type Labels, type Pod, type PodTemplate, type ReplicaSet } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import type { EmbeddedCluster } from '../cluster/embedded/cluster.ts';
import { availableAt } from '../core/observe/pods.ts';

export interface PodGroup {
  hash: string;
  /** The name of an experiment's template. Undefined for a revision of the Rollout. */
  experiment?: string | undefined;
  template: PodTemplate;
  size: number;
  available(): number;
  /** Empty for a ReplicaSet. */
  pods: Pod[];
}

/** Only those that have pods. */
export function podGroupsOf(rollout: Rollout, cluster: EmbeddedCluster): PodGroup[] {
  return replacesPods(rollout) ? ofPodOwner(rollout, cluster) : ofReplicaSets(rollout, cluster);
}

/** The revision of a pod or of its template, whatever runs it. */
export function revisionIn(labels: Labels | undefined): string | undefined {
  return labels?.[REVISION_HASH] ?? hashIn(labels);
}

function ofReplicaSets(rollout: Rollout, { store, pods }: EmbeddedCluster): PodGroup[] {
  const workload = isInPlace(rollout) ? DEPLOYMENT : ROLLOUT;
  return store.list<ReplicaSet>(REPLICA_SET).flatMap((replicaSet) => {
    const { metadata, spec } = replicaSet;
    const owner = spec.replicas > 0 ? controllerOf(replicaSet)?.kind : undefined;
    if (owner !== workload.kind && owner !== EXPERIMENT.kind) return [];
    return {
      hash: hashIn(metadata.labels) ?? '',
      experiment:
        owner === EXPERIMENT.kind ? (metadata.annotations?.[EXPERIMENT_TEMPLATE] ?? metadata.name) : undefined,
      template: spec.template,
      size: spec.replicas,
      available: () => Math.min(spec.replicas, pods.count(replicaSet).available),
      pods: [],
    };
  });
}

/** A stage has no pods but those of its one workload. */
function ofPodOwner(rollout: Rollout, { store, clock }: EmbeddedCluster): PodGroup[] {
  const ref = inPlaceRefOf(rollout);
  const { minReadySeconds = 0 } = (ref && store.get<PodOwner>(ref))?.spec ?? {};
  const byHash = new Map<string, Pod[]>();
  for (const pod of store.list<Pod>(REVISION_POD).filter(isLive)) {
    const hash = revisionIn(pod.metadata.labels) ?? '';
    if (!byHash.has(hash)) byHash.set(hash, []);
    byHash.get(hash)?.push(pod);
  }
  return [...byHash].map(([hash, pods]) => ({
    hash,
    template: pods[0] as Pod,
    size: pods.length,
    available: () => pods.filter((pod) => availableAt(pod, { minReadySeconds }) <= clock.now()).length,
    pods,
  }));
}
