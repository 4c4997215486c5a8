import { diff } from '../../api/merge-patch.ts';
import type { RolloutStatus } from '../../api/rollout.ts';

/** Whether only the counts of pods have moved, in the middle of a change. No decision rests on those, so they can wait. */
export function isTally(before: RolloutStatus, after: RolloutStatus): boolean {
  return after.phase === 'Progressing' && !diff(withoutCounts(before), withoutCounts(after));
}

function withoutCounts(status: RolloutStatus): RolloutStatus {
  const { replicas, updatedReplicas, readyReplicas, availableReplicas, HPAReplicas, message, ...rest } = status;
  return { ...rest, conditions: status.conditions?.filter(({ type }) => type !== 'Available') };
}

/** Whether a reader of the old status would be misled about which update is under way, or how it stands. */
export function isNews(before: RolloutStatus, after: RolloutStatus): boolean {
  const fields = ['phase', 'currentPodHash', 'observedGeneration', 'workloadObservedGeneration'] as const;
  return fields.some((field) => before[field] !== after[field]);
}
