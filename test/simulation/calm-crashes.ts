// The part of the calm that judges the crash guard.
import { guardOf, isPausedByGuard, isUpdating } from '../checker/manifest.ts';
import type { Controllers } from './controllers.ts';
import { imageOf } from './manifests.ts';
import { NAMESPACE } from './router-objects.ts';
import type { World } from './world.ts';

const MINUTE_MS = 60_000;
/** The kubelet's longest back-off, and a run. */
const ROUND_MS = 6 * MINUTE_MS;
/** Longer than a last crash, its back-off, and the ten minutes and `upSeconds` for which a pod may then count as in a loop. */
const RECOVERY_MS = 20 * MINUTE_MS;
const POD_EXITS = ['pod-crash', 'crash-loop', 'reboot', 'startup-crash'];

/** Crash loops go on until the guard has had to answer them. No controller lives to see one pod crash twice at the longest back-off. */
export async function runCrashLoops(world: World, controllers: Controllers): Promise<void> {
  const { clock, crashingImages } = world;
  const loops = (side: 'stable' | 'current'): boolean => {
    const replicaSet = world.replicaSet(side);
    return !!replicaSet && crashingImages.has(imageOf(replicaSet.spec.template));
  };
  const isLone = (): boolean => {
    const { status = {} } = world.rollout;
    return isUpdating(status) && !status.abort && !isPausedByGuard(status) && loops('current') && !loops('stable');
  };
  // The last happening may have been the update, which has yet to start its pods.
  if (crashingImages.size > 0) await clock.runUntil(() => world.failure !== undefined, MINUTE_MS);
  const since = clock.now();
  const rounds = (): number => (isLone() ? guardOf(world.rollout).restarts + 3 : loops('stable') ? 3 : 0);
  for (let round = 0; round < rounds() && !world.failure; round++) {
    if (!world.setup.shards) {
      world.note('the controller is restarted beside a crash loop');
      controllers.killAll();
      controllers.start();
    }
    await clock.runUntil(() => world.failure !== undefined, ROUND_MS);
  }
  if (clock.now() > since) {
    world.checker.expectLoopsAnswered(world.now, since);
    world.takeVerdict();
    world.reached.add('path crash loop judged in the calm');
  }
  if (crashingImages.size > 0) world.note('crashing images are mended');
  crashingImages.clear();
  await outlastCrashes(world);
}

/** Nothing changes while a pod backs off or recovers, so silence is no sign of rest until then. */
export async function outlastCrashes(world: World): Promise<void> {
  if (POD_EXITS.some((type) => world.reached.has(`fault ${type}`)))
    await world.clock.runUntil(() => world.failure !== undefined, RECOVERY_MS + world.jumpedBackMs);
}

/** An update that rests in a pause is still guarded, by one watch. */
export function expectNoIdleWatch(world: World, controllers: Controllers): void {
  const watched = controllers.feeds.flatMap(({ kind, namespace }) => (kind === 'Pod' && namespace ? [namespace] : []));
  for (const namespace of new Set(watched)) {
    const state = (namespace === NAMESPACE ? world.checker : world.neighbours.get(namespace))?.state(world.now);
    const isGuarded =
      !!state && isUpdating(state.status) && !state.status.abort && guardOf(state.rollout).action !== 'Off';
    const open = watched.filter((each) => each === namespace).length;
    if (open > Number(isGuarded))
      world.fail('promise 8: watch-at-rest', `${open} watches of the pods in ${namespace} are open`);
  }
}
