// Single pods matter only to a restart and to pod metadata, and are watched only for those.
import { POD } from '../../api/kinds.ts';
import type { Pod, ReplicaSet } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import type { Snapshot } from '../decision.ts';

/** The time of a restart that has not been completed, which may be still to come. */
export function restartTime({ spec, status }: Rollout): number | undefined {
  const at = parseTime(spec.restartAt);
  return at !== undefined && at > (parseTime(status?.restartedAt) ?? Number.NEGATIVE_INFINITY) ? at : undefined;
}

export function isRestarting(rollout: Rollout, now: number): boolean {
  return (restartTime(rollout) ?? Number.POSITIVE_INFINITY) <= now;
}

/** Also after it has left the spec, until the last pod has lost it. */
export function hasPodMetadata({ spec, status }: Rollout): boolean {
  const { canary, blueGreen } = spec.strategy ?? {};
  const wanted =
    canary?.canaryMetadata ?? canary?.stableMetadata ?? blueGreen?.activeMetadata ?? blueGreen?.previewMetadata;
  return wanted !== undefined || status?.serin?.podMetadata === true;
}

export function readsPods(rollout: Rollout): boolean {
  return restartTime(rollout) !== undefined || hasPodMetadata(rollout);
}

/** Those that the ReplicaSet counts: neither ending nor ended. */
export function livePods(snapshot: Snapshot, replicaSet: ReplicaSet): Pod[] {
  return (snapshot.ownedBy(POD, replicaSet) as Pod[]).filter(
    ({ metadata, status }) =>
      !metadata.deletionTimestamp && status?.phase !== 'Failed' && status?.phase !== 'Succeeded',
  );
}

/** Infinity for a pod that is not ready. */
export function availableAt(pod: Pod, replicaSet: ReplicaSet | undefined): number {
  const ready = pod.status?.conditions?.find(({ type, status }) => type === 'Ready' && status === 'True');
  if (!ready) return Number.POSITIVE_INFINITY;
  const minReadyMs = (replicaSet?.spec.minReadySeconds ?? 0) * 1000;
  return minReadyMs === 0 ? 0 : (parseTime(ready.lastTransitionTime) ?? Number.POSITIVE_INFINITY) + minReadyMs;
}
