// What the strategies want alike.
import type { Split } from '../../routers/router.ts';
import { mostPods, sum } from '../capacity/limits.ts';
import type { Revision } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import { whyUnmeasured } from '../rollout/trials/progress.ts';
import { inconclusiveOf } from '../rollout/trials/trials.ts';
import { isIdle, touches } from '../traffic/shares.ts';

export const NO_SPLIT: Split = { weight: 0, routes: [] };

/** Whether the current revision may gain nothing. At a pause step it follows N as usual, unless the update is halted. */
export function isHeld(scene: Scene): boolean {
  const { halted, suspended, trials, updating, steps, course, current, limits } = scene;
  // The stable gives up nothing for a revision that the API server may yet refuse.
  if (!updating || halted || !current.replicaSet) return updating;
  // A canary that has no pods yet has nothing to measure, so it may start them.
  if ((current.size > 0 || limits.replicas === 0) && whyUnmeasured(scene)) return true;
  return (suspended || inconclusiveOf(trials).length > 0) && !steps[course.step]?.pause;
}

/** With no update under way the stable has every pod, unless the Rollout was created suspended and has never run. */
export function restingSize({ suspended, stable, limits }: Scene): number {
  return suspended && stable.sizedFor === undefined && stable.size === 0 ? 0 : limits.replicas;
}

/** The canary lane falls back on the stable rather than select a revision without pods, unless its Service is idle. */
export function canaryLane(scene: Scene, canarySize: number): Revision {
  const { current, stable, traffic, limits } = scene;
  if (limits.replicas === 0) return current;
  const mayHaveIt = current.available > 0 || touches(traffic, 'canary', current.hash) || hasIdleService(scene);
  return canarySize > 0 && mayHaveIt ? current : stable;
}

/** Whether the canary lane's Service is a preview or the spare of `pingPong`, and has no requests to lose. */
export function hasIdleService({ blueGreen, canary, traffic }: Scene): boolean {
  return Boolean(blueGreen ?? canary.pingPong) && isIdle(traffic);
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
