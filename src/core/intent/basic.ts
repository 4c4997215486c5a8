import { clamp, fewestAvailable, mostPods, sum } from '../capacity/limits.ts';
import { basicSplit } from '../capacity/split.ts';
import type { Scene } from '../rollout/scene.ts';
import { settingsAt } from '../rollout/steps.ts';
import type { Intent, Target } from './intent.ts';
import { canaryLane, isHeld, NO_SPLIT, restingSize, yieldIfAiling } from './shared.ts';

/** A canary without a router: the pods are the traffic. */
export function basicIntent(scene: Scene): Intent {
  const { current, stable, limits } = scene;
  if (!scene.updating) {
    const others = scene.revisions.filter((revision) => revision !== stable).toReversed();
    const targets = [
      { revision: stable, size: restingSize(scene) },
      ...others.map((revision) => ({ revision, size: 0 })),
    ];
    return { targets, lanes: { stable, canary: stable }, split: NO_SPLIT };
  }

  const held = isHeld(scene);
  const split = basicSplit(limits, settingsAt(scene.canary, scene.course.step));
  const canary: Target = { revision: current, size: held ? Math.min(current.size, split.canary) : split.canary };
  const old = scene.old
    .toReversed()
    .map((revision) => ({ revision, size: held ? Math.min(revision.size, limits.replicas) : 0 }));
  const planned = held ? heldStableSize(scene, [canary, ...old]) : split.stable;
  // The stable's pods may yet recover, so a revision takes their room only once one of its own has worked.
  const claim = current.available > 0 ? canary.size : Math.min(1, canary.size);
  const stableSize = yieldIfAiling(scene, Math.max(planned, standIns(scene)), claim);
  return {
    targets: [{ revision: stable, size: stableSize }, canary, ...old],
    // A step that leaves the stable no pods would leave its Service no endpoints.
    lanes: { stable: planned === 0 && canary.size > 0 ? current : stable, canary: canaryLane(scene, canary.size) },
    split: NO_SPLIT,
  };
}

/** While the update is held, only the stable follows a change of N. */
function heldStableSize({ stable, limits }: Scene, others: Target[]): number {
  const taken = sum(others, (target) => target.size);
  return Math.max(0, clamp(stable.size, limits.replicas - taken, Math.min(limits.replicas, mostPods(limits) - taken)));
}

/**
 * The stable pods that stand in for new ones that are not yet available. When N rises from 4 to 8 and the new revision never
 * starts, the stable grows to 8 − maxUnavailable though its target is 0, or scaling would buy only broken pods.
 */
function standIns({ stable, revisions, limits }: Scene): number {
  const shortfall =
    fewestAvailable(limits) - sum(revisions, (revision) => (revision === stable ? 0 : revision.available));
  const rose = limits.replicas > (stable.sizedFor ?? limits.replicas);
  return rose ? shortfall : Math.min(stable.size, shortfall);
}
