import type { Pod } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import { sum } from '../capacity/limits.ts';
import { podsOf, type Revision, replicaFailureOf, reportedAvailable } from '../rollout/revisions.ts';
import { isRestarting, restartTime } from './pods.ts';

/** A restart that is under way. */
export interface Restart {
  /** Each revision's pods that were created before `restartAt`, oldest first. */
  outdated: Map<Revision, Pod[]>;
  left: number;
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

/** A pod that was created just before `restartAt` may be in neither the watch nor the ReplicaSet's status yet. */
function mayHaveUnseenPods(revision: Revision): boolean {
  return countsEvictedPods(revision) || (revision.pods.length < revision.size && !replicaFailureOf(revision));
}

/** The ReplicaSet has yet to notice an eviction, or the watch on pods is behind it. */
export function countsEvictedPods(revision: Revision): boolean {
  return (
    revision.available < reportedAvailable(revision) || revision.pods.length < Math.min(revision.size, podsOf(revision))
  );
}
