import { STABLE_REVISION } from '../../api/labels.ts';
import type { Rollout } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import { scaleDownDeadline } from '../intent/delays.ts';
import { type Revision, storedNumber } from './revisions.ts';

/** Whether a revision that has just become current came before the stable. One that was rolled back from did not. */
export function isRollback(current: Revision, stable: Revision): boolean {
  const createdAt = ({ replicaSet }: Revision): number => parseTime(replicaSet?.metadata.creationTimestamp) ?? 0;
  return (
    current.replicaSet !== undefined && storedNumber(current) < stable.number && createdAt(current) <= createdAt(stable)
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
  const stillUp = current.size > 0 && (scaleDownDeadline(current) ?? now) > now;
  if (rollout.spec.strategy?.blueGreen && wasActive && stillUp) return true;

  // Only a promotion takes this off, and an age proves nothing once a ReplicaSet has been restored or created again.
  if (current.replicaSet?.metadata.annotations?.[STABLE_REVISION] !== undefined) return false;
  const between = all.filter(({ number }) => number > storedNumber(current) && number < stable.number);
  return isRollback(current, stable) && between.length < (rollout.spec.rollbackWindow?.revisions ?? 0);
}
