import { POD } from '../../api/kinds.ts';
import type { ContainerStatus, KubeObject, Pod, ReplicaSet } from '../../api/objects.ts';
import { timestampInSeconds } from '../../api/time.ts';
import { troubleOf, troubleOfRefusal } from '../../core/guard/trouble.ts';
import type { Trouble } from '../../core/model/guard.ts';
import { imagesOf } from '../../workloads/template.ts';
import { ownedBy, type Surroundings } from '../state/objects.ts';
import { revisionIn } from '../state/revisions.ts';

export interface PodView {
  name: string;
  createdAt: string | undefined;
  /** As `kubectl get pods` has it: Running, Pending, ImagePullBackOff, Init:CrashLoopBackOff, Terminating and so on. */
  status: string;
  ready: boolean;
  containers: { ready: number; total: number };
  restarts: number;
  trouble: Trouble | undefined;
  /** In a StatefulSet. */
  ordinal?: number | undefined;
  /** In a DaemonSet. It has no zone if its node has none, or may not be read. */
  node?: string | undefined;
  zone?: string | undefined;
}

/** A ControllerRevision is shown in the same form, with the pods that have its hash. Those that are ready count as available. */
export interface ReplicaSetView {
  kind: 'ReplicaSet' | 'ControllerRevision';
  name: string;
  createdAt: string | undefined;
  hash: string;
  status: 'Healthy' | 'Progressing' | 'Degraded' | 'ScaledDown';
  replicas: number;
  available: number;
  images: string[];
  /** The end of its scale-down delay. */
  scaleDownAt: string | undefined;
  /** Why it cannot create pods. */
  trouble: Trouble | undefined;
  pods: PodView[];
}

export function replicaSetView(objects: Surroundings<KubeObject>, replicaSet: ReplicaSet): ReplicaSetView {
  const { metadata, spec, status } = replicaSet;
  const available = status?.availableReplicas ?? 0;
  const { failure, hash, scaleDownAt } = revisionIn(replicaSet);
  const trouble = failure && troubleOfRefusal(failure.message);
  return {
    kind: 'ReplicaSet',
    name: metadata.name,
    createdAt: metadata.creationTimestamp,
    hash,
    status: trouble ? 'Degraded' : statusOfGroup(spec.replicas, available),
    replicas: spec.replicas,
    available,
    images: imagesOf(spec.template),
    scaleDownAt: spec.replicas > 0 && scaleDownAt ? timestampInSeconds(scaleDownAt) : undefined,
    trouble,
    pods: ownedBy<Pod>(objects, POD, replicaSet).map(podView),
  };
}

export function statusOfGroup(replicas: number, available: number): ReplicaSetView['status'] {
  if (available !== replicas) return 'Progressing';
  return available === 0 ? 'ScaledDown' : 'Healthy';
}

export function podView(pod: Pod): PodView {
  const { metadata, status: { conditions, containerStatuses, initContainerStatuses = [] } = {} } = pod;
  const ready = !metadata.deletionTimestamp && conditions?.some((c) => c.type === 'Ready' && c.status === 'True');
  const total = (pod.spec as ReplicaSet['spec']['template']['spec'])?.containers?.length ?? 0;
  return {
    name: metadata.name,
    createdAt: metadata.creationTimestamp,
    status: statusOf(pod),
    ready: ready === true,
    containers: { ready: containerStatuses?.filter((each) => each.ready).length ?? (ready ? total : 0), total },
    restarts: [...initContainerStatuses, ...(containerStatuses ?? [])].reduce((n, c) => n + (c.restartCount ?? 0), 0),
    trouble: ready || metadata.deletionTimestamp ? undefined : troubleOf(pod),
  };
}

function statusOf({ metadata, status = {} }: Pod): string {
  if (metadata.deletionTimestamp) return 'Terminating';
  const reasonOf = ({ state }: ContainerStatus): string | undefined =>
    state?.waiting?.reason ?? state?.terminated?.reason;
  const init = status.initContainerStatuses?.map(reasonOf).find((r) => r && !/^(Completed|PodInitializing)$/.test(r));
  if (init) return `Init:${init}`;
  return status.reason ?? status.containerStatuses?.map(reasonOf).find(Boolean) ?? status.phase ?? 'Pending';
}
