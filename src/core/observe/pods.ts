// Single pods matter only to a restart and to pod metadata, and are watched only for those.
import { COVERED_METADATA } from '../../api/labels.ts';
import type { Pod } from '../../api/objects.ts';
import type { PodMetadata, Rollout } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import type { Revision } from '../../workloads/workload.ts';
import { sum } from '../model/limits.ts';
import { roleMetadata } from '../model/selection.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { ObservedState, Restart } from '../model/state.ts';

/** The time of a restart that has not been completed, which may be still to come. */
export function restartTime({ spec, status }: Rollout): number | undefined {
  const at = parseTime(spec.restartAt);
  return at !== undefined && at > (parseTime(status?.restartedAt) ?? Number.NEGATIVE_INFINITY) ? at : undefined;
}

export function isRestarting(rollout: Rollout, now: number): boolean {
  return (restartTime(rollout) ?? Number.POSITIVE_INFINITY) <= now;
}

/** Pod metadata counts also after it has left the spec, until the last pod has lost it. */
export function readsPods(rollout: Rollout): boolean {
  const { canary, blueGreen } = rollout.spec.strategy ?? {};
  const metadata =
    canary?.canaryMetadata ?? canary?.stableMetadata ?? blueGreen?.activeMetadata ?? blueGreen?.previewMetadata;
  return restartTime(rollout) !== undefined || metadata !== undefined || rollout.status?.serin?.podMetadata === true;
}

export function withPods({ workload, ownedBy, now }: Snapshot, rollout: Rollout, revision: Revision): Revision {
  if (!readsPods(rollout)) return revision;
  const pods = workload.podsOf(revision, ownedBy);
  // Kubernetes goes on counting an evicted pod for a moment.
  const seen = isRestarting(rollout, now) ? availableAmong(pods, revision, now).length : revision.size;
  return { ...revision, pods, available: Math.min(revision.available, seen) };
}

/** Infinity for a pod that is not ready. */
export function availableAt(pod: Pod, { minReadySeconds }: Pick<Revision, 'minReadySeconds'>): number {
  const ready = pod.status?.conditions?.find(({ type, status }) => type === 'Ready' && status === 'True');
  if (!ready) return Number.POSITIVE_INFINITY;
  if (minReadySeconds === 0) return 0;
  return (parseTime(ready.lastTransitionTime) ?? Number.POSITIVE_INFINITY) + minReadySeconds * 1000;
}

export function availableAmong(pods: readonly Pod[], revision: Revision, now: number): Pod[] {
  return pods.filter((pod) => availableAt(pod, revision) <= now);
}

export function restartOf(rollout: Rollout, revisions: readonly Revision[], now: number): Restart | undefined {
  if (!isRestarting(rollout, now)) return undefined;
  const at = restartTime(rollout) ?? 0;
  const createdAt = (pod: Pod): number => parseTime(pod.metadata.creationTimestamp) ?? at;
  const outdated = new Map(
    revisions.map((revision) => [
      revision,
      revision.pods.filter((pod) => createdAt(pod) < at).sort((a, b) => createdAt(a) - createdAt(b)),
    ]),
  );
  const left = sum([...outdated.values()], (pods) => pods.length);
  return left > 0 || revisions.some(mayHaveUnseenPods) ? { outdated, left } : undefined;
}

/** A pod that was created just before `restartAt` may be neither in the watch nor counted by Kubernetes yet. */
function mayHaveUnseenPods(revision: Revision): boolean {
  return countsEvictedPods(revision) || (revision.pods.length < revision.size && !revision.failure);
}

/** Kubernetes has yet to notice an eviction, or the watch on pods is behind it. */
export function countsEvictedPods({ size, available, reported, pods }: Revision): boolean {
  return available < Math.min(size, reported.available) || pods.length < Math.min(size, reported.pods);
}
/** Whether any pod has a role's metadata, or may yet be created with it. A pod that the watch has yet to bring may have it. */
export function isMetadataInUse(state: ObservedState): boolean {
  const has = (metadata: PodMetadata | undefined): boolean => metadata?.annotations?.[COVERED_METADATA] !== undefined;
  const wasInUse = state.rollout.status?.serin?.podMetadata === true;
  return state.revisions.some(
    (revision) =>
      (wasInUse && revision.pods.length < revision.size) ||
      roleMetadata(state, revision) !== undefined ||
      has(revision.template?.metadata) ||
      revision.pods.some((pod) => has(pod.metadata)),
  );
}
