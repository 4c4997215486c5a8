import type { Rollout } from '../api/rollout.ts';
import { isSettling } from '../core/model/config.ts';
import { stepsOf } from '../core/model/strategy.ts';
import { handedOver } from '../core/observe/handover.ts';
import { type Revisions, revisionsOf } from '../core/observe/revisions.ts';
import { isFastRollback } from '../core/progress/rollback.ts';
import { isAbortedAhead } from '../status/config.ts';
import { isLeftToKubernetes } from '../status/in-place.ts';
import { isAborted } from '../status/update.ts';
import { type RolloutObjects, resolved, snapshotOf, workloadIn } from './state/objects.ts';
import type { Kept } from './state/revisions.ts';

/** `direct` is a fast rollback, or a Rollout that runs no steps. `aborted` is a return to an update that stays aborted. */
export type WayBack = 'stable' | 'direct' | 'steps' | 'aborted';

/**
 * What the controller will do once the template is that of the revision with this hash. One that lacks a copy of some of its
 * configuration is not `isWhole`, and comes back as a new revision unless it has a role.
 */
export function wayBack(
  stored: Rollout,
  { all, stable }: Revisions,
  hash: string,
  now: number,
  isWhole = true,
): WayBack {
  const rollout = handedOver(stored);
  const { spec, status = {} } = rollout;
  const target = all.find((revision) => revision.hash === hash);
  if (isLeftToKubernetes(rollout)) return 'direct';
  if (hash === status.stableRS) return 'stable';
  if (hash === status.currentPodHash ? isAborted(rollout) : isSettling(rollout) && isAbortedAhead(rollout))
    return 'aborted';
  const { blueGreen } = spec.strategy ?? {};
  // Every blue-green update starts its pods first, which is no step that a promotion could skip.
  if (!target || !status.stableRS || stepsOf(rollout).length <= (blueGreen ? 1 : 0)) return 'direct';
  if (!isWhole) return 'steps';
  // Argo Rollouts keeps no record of former stables, and returns at once to any revision that awaits its scale-down.
  const isStillUp = blueGreen && !status.serin?.strategy && (target.scaleDownAt ?? now) > now;
  return isStillUp || isFastRollback(rollout, all, target, stable, now) ? 'direct' : 'steps';
}

/** The revisions as the controller would see them. */
export function revisionsAmong(objects: RolloutObjects, kept: readonly Kept[]): Revisions {
  const children = kept.map(({ object }) => object);
  return revisionsOf(snapshotOf(objects, children), resolved(objects), workloadIn(objects));
}
