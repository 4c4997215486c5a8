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
