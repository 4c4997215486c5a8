// What the strategies want alike.
import type { Split } from '../../routers/router.ts';
import { mostPods, sum } from '../capacity/limits.ts';
import type { Revision } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import { touches } from '../traffic/shares.ts';

export const NO_SPLIT: Split = { weight: 0, routes: [] };

/** `spec.paused` has caught the update between two steps. At a pause step there is nothing to hold back. */
export function isHeld({ rollout, updating, steps, course }: Scene): boolean {
  return updating && rollout.spec.paused === true && !steps[course.step]?.pause;
}

/** With no update under way the stable has every pod, unless the Rollout was created paused and has never run. */
export function restingSize({ rollout, stable, limits }: Scene): number {
  return rollout.spec.paused && stable.sizedFor === undefined && stable.size === 0 ? 0 : limits.replicas;
}

/** The canary lane falls back on the stable rather than select a revision without pods. */
export function canaryLane({ current, stable, traffic, limits }: Scene, canarySize: number): Revision {
  if (limits.replicas === 0) return current;
  return canarySize > 0 && (current.available > 0 || touches(traffic, 'canary', current.hash)) ? current : stable;
}

/** Pods that an ailing stable cannot start must not take the room that its replacement needs under the cap. */
export function yieldIfAiling(
  { course, capped, stable, old, limits }: Scene,
  stableSize: number,
  canarySize: number,
): number {
  if (!course.stableAiling || !capped) return stableSize;
  const room = mostPods(limits) - canarySize - sum(old, (revision) => revision.size);
  return Math.min(stableSize, Math.max(stable.available, room));
}
