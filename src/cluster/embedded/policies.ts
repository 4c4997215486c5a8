// The admission policies of deploy/chart/templates/policies.yaml, as they apply to Kubernetes' own controllers.

import { type ControllerRevision, isStatefulSet, type PodOwner, type StatefulSet } from '../../api/in-place/objects.ts';
import {
  CANARY,
  DEPLOYMENT_DESIRED_REPLICAS,
  DEPLOYMENT_REVISION,
  KEEP,
  RECORDED_REVISION,
  RELEASED_BY,
  STABLE,
} from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import type { Deployment, KubeObject, ReplicaSet } from '../../api/objects.ts';
import { isStatusHeld } from '../../workloads/marks.ts';

/** Whether the policies deny the Deployment controller this write to a ReplicaSet. A creation has no `before`, and a deletion no `after`. */
export function deniesReplicaSet(before: ReplicaSet | undefined, after: ReplicaSet | undefined): boolean {
  const { labels = {} } = before?.metadata ?? {};
  if (!after) return STABLE in labels;
  const { annotations = {} } = after.metadata;
  if (!before) return RELEASED_BY in annotations || (CANARY in annotations && annotations[DEPLOYMENT_REVISION] !== '1');
  const changes = (key: string): boolean => annotations[key] !== before.metadata.annotations?.[key];
  if (!(RECORDED_REVISION in labels)) return changes(CANARY) && changes(DEPLOYMENT_REVISION);
  const isResized = after.spec.replicas !== before.spec.replicas || changes(DEPLOYMENT_DESIRED_REPLICAS);
  const isScaling =
    labels[STABLE] === 'scalable' && String(after.spec.replicas) === annotations[DEPLOYMENT_DESIRED_REPLICAS];
  return isResized && !isScaling;
}

/** The same for a write to a Deployment's status subresource, by which that controller also sets the revision annotation. */
export function deniesStatus(before: Deployment, after: KubeObject): boolean {
  return isStatusHeld(before) && diff(before.status ?? {}, after.status ?? {}) !== undefined;
}

/** Whether they deny the StatefulSet or DaemonSet controller the deletion of a running pod, or of a ControllerRevision. */
export function deniesDeletion({ metadata }: KubeObject): boolean {
  return metadata.labels?.[KEEP] !== undefined && !metadata.deletionTimestamp;
}

/** The same for the creation of a ControllerRevision. */
export function deniesRevision({ metadata: { annotations = {} }, revision }: ControllerRevision): boolean {
  return CANARY in annotations && !(RELEASED_BY in annotations) && revision !== 1;
}

/** The same for a StatefulSet's status. */
export function deniesCurrentRevision(before: PodOwner, status: StatefulSet['status']): boolean {
  const current = isStatefulSet(before) && before.status?.currentRevision;
  return (
    Boolean(current) && before.metadata.annotations?.[RELEASED_BY] !== undefined && current !== status?.currentRevision
  );
}
