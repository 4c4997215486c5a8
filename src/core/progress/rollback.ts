import { isInPlace } from '../../api/in-place/rollout.ts';
import type { Rollout } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import type { Revision } from '../../workloads/workload.ts';

/** Whether a revision that has just become current came before the stable. One that was rolled back from did not. */
export function isRollback(current: Revision, stable: Revision): boolean {
  const createdAt = ({ object }: Revision): number => parseTime(object?.metadata.creationTimestamp) ?? 0;
  return (
    current.object !== undefined && current.storedNumber < stable.number && createdAt(current) <= createdAt(stable)
  );
}

/** Whether a revision that has just become current may skip the steps. */
export function isFastRollback(
  rollout: Rollout,
  all: readonly Revision[],
  current: Revision,
  stable: Revision,
  now: number,
): boolean {
  // An aborted preview sits out a delay too, but has never passed its gates.
  const wasActive = rollout.status?.serin?.formerStables?.includes(current.hash) === true;
  const stillUp = current.size > 0 && (current.scaleDownAt ?? now) > now;
  if (rollout.spec.strategy?.blueGreen && wasActive && stillUp) return true;

  // An age proves nothing once a revision has been restored or created again.
  if (current.isUnproven) return false;
  // Nothing shows how a revision fared that Kubernetes released before Serin had the Deployment.
  if (isInPlace(rollout) && current.outcome !== 'Promoted') return false;
  const between = all.filter(({ number }) => number > current.storedNumber && number < stable.number);
  return isRollback(current, stable) && between.length < (rollout.spec.rollbackWindow?.revisions ?? 0);
}
