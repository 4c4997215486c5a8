// Pods, where the history has them. They tell what a ReplicaSet's status has yet to.
import { isDeepStrictEqual } from 'node:util';
import { controllerOf, type KubeObject, type Pod, type ReplicaSet } from '../../src/api/objects.ts';
import { backFrom, type Version } from './history.ts';

export function isRunning(pod: KubeObject | undefined): boolean {
  return pod !== undefined && pod.metadata.deletionTimestamp === undefined;
}

/** Whether this version is the first in which the pod is gone or terminating. */
export function endsPod({ kind, object, previous }: Version): boolean {
  return kind === 'Pod' && isRunning(previous?.object) && !isRunning(object);
}

/** A real API server marks a pod with this condition before it evicts it. */
export function isEviction(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const conditions = ((after ?? before) as Pod).status?.conditions ?? [];
  return isRunning(before) && !isRunning(after) && conditions.some(({ type }) => type === 'DisruptionTarget');
}

export function runningPodsOf(replicaSet: ReplicaSet | undefined, pods: readonly Version<Pod>[]): Pod[] {
  return pods.flatMap(({ object }) => (object && isRunning(object) && belongsTo(replicaSet, object) ? [object] : []));
}

export function belongsTo(replicaSet: ReplicaSet | undefined, pod: KubeObject | undefined): boolean {
  return replicaSet !== undefined && pod !== undefined && controllerOf(pod)?.name === replicaSet.metadata.name;
}

export function isAvailable(pod: Pod, replicaSet: ReplicaSet | undefined, now: number): boolean {
  const ready = pod.status?.conditions?.find(({ type, status }) => type === 'Ready' && status === 'True');
  const minReadyMs = (replicaSet?.spec.minReadySeconds ?? 0) * 1000;
  return ready !== undefined && (minReadyMs === 0 || Date.parse(ready.lastTransitionTime ?? '') + minReadyMs <= now);
}

/** The available pods, if Serin has evicted one since the ReplicaSet's status was written. Otherwise infinite. */
export function availableAfterEvictions(latest: Version<ReplicaSet>, pods: Version<Pod>[], now: number): number {
  if (pods.length === 0) return Number.POSITIVE_INFINITY;
  const { object } = latest;
  const evictedAt = Math.max(0, ...pods.map((pod) => evictionVersion(object, pod)));
  for (const { resourceVersion, object: each, previous } of backFrom(latest)) {
    if (resourceVersion < evictedAt) break;
    if (evictedAt === 0 || !isDeepStrictEqual(each?.status, previous?.object?.status)) return Number.POSITIVE_INFINITY;
  }
  return runningPodsOf(object, pods).filter((pod) => isAvailable(pod, object, now)).length;
}

/** 0 for a pod that Serin has not evicted from this ReplicaSet. */
function evictionVersion(replicaSet: ReplicaSet | undefined, latest: Version<Pod>): number {
  let version: Version<Pod> | undefined = latest;
  while (version?.previous && !isRunning(version.previous.object)) version = version.previous;
  const evicted = version?.bySerin && endsPod(version) && belongsTo(replicaSet, version.previous?.object);
  return evicted ? version.resourceVersion : 0;
}
