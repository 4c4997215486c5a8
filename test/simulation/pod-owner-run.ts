// The first deploy and the calm of a run with a StatefulSet or DaemonSet.
import { NODE, POD, ROLLOUT, refTo } from '../../src/api/kinds.ts';
import type { Pod } from '../../src/api/objects.ts';
import type { Rollout } from '../checker/manifest.ts';
import type { ReplacementChecker } from '../checker/replacement/checker.ts';
import { divide, expectSight, expectSilence, fallQuiet, MOST_NUDGES, QUIET_MS, REST_MS, restart } from './calm.ts';
import { pastPolicies, showUnverifiedNames } from './calm-policies.ts';
import { byPlugin, patchSpec } from './commands.ts';
import type { Controllers } from './controllers.ts';
import { imageOf } from './manifests.ts';
import { happenToPodOwner, mendPods, setBudget } from './pod-owner-happenings.ts';
import { budgetFor, nodeOf, podOwnerRolloutOf, workloadOf, workloadRefOf } from './pod-owner-manifests.ts';
import type { Entry, World } from './world.ts';

export function deployPodOwner(world: World): void {
  const {
    setup,
    cluster: { store },
  } = world;
  if (setup.podOwner?.kind === 'DaemonSet')
    for (let nth = 0; nth < setup.replicas; nth++) store.create(NODE, nodeOf(nth));
  store.create(workloadRefOf(setup).kind, workloadOf(setup, 'v1'));
  setBudget(world, setup.budget ? budgetFor(setup) : undefined);
  if (setup.podOwner?.annotated) world.away = podOwnerRolloutOf(setup);
  else store.create(ROLLOUT, podOwnerRolloutOf(setup));
}

export async function calmPodOwner(world: World, controllers: Controllers, checker: ReplacementChecker): Promise<void> {
  const { store } = world.cluster;
  world.note('the faults have ended');
  showUnverifiedNames(world, controllers);
  await expectSight(world, controllers);
  await divide(world, controllers);
  await world.clock.advance(world.crashingImages.size > 0 ? QUIET_MS : 0);
  world.crashingImages.clear();
  // A budget can be spent for good once nodes have left, and a step waits for as long as no node is chosen.
  setBudget(world, undefined);
  if (world.setup.podOwner?.kind === 'DaemonSet' && !store.get(refTo(NODE, nodeOf(12)))) store.create(NODE, nodeOf(12));
  mendPods(world);
  await judgeRetreat(world, checker);
  world.note('broken images are mended');
  world.brokenImages.clear();
  world.refusesPolicies = false;
  mendPods(world);

  const first = await rest(world, checker);
  world.reached.add(`path first rest: ${first}`);
  await restart(world, controllers);
  let goal = await pastPolicies(world, first, () => rest(world, checker));
  for (let nudges = 0; goal !== 'promoted' && world.setup.finish && !world.failure; nudges++) {
    if (nudges === MOST_NUDGES) world.fail('promise 8: never-promoted', `still ${goal} after ${nudges} nudges`);
    world.note(`at rest and ${goal}`);
    if (goal === 'aborted') patchSpec(world, { progressDeadlineAbort: false });
    if (goal === 'held') patchSpec(world, { paused: null });
    else byPlugin(world, goal === 'aborted' ? 'retry' : 'promote')();
    goal = await pastPolicies(world, await rest(world, checker), () => rest(world, checker));
  }
  if (goal === 'promoted' && !world.failure) await handBack(world, checker);
}

async function judgeRetreat(world: World, checker: ReplacementChecker): Promise<void> {
  await fallQuiet(world, QUIET_MS);
  const state = checker.state(world.now);
  const stable = state.revision(state.status.stableRS);
  if (!stable || world.brokenImages.has(imageOf(stable.data.spec.template)) || !state.status.abort) return;
  if (world.brokenImages.size > 0) world.reached.add('path abort of pods that never start');
  checker.expectRetreat(world.now);
  world.takeVerdict();
}

async function rest(world: World, checker: ReplacementChecker) {
  await fallQuiet(world, QUIET_MS);
  // Kubernetes can prune the stable while the policies are away. This is one of the two things that the message then offers.
  if (world.rollout.status?.message?.includes('StableLost:')) {
    world.reached.add('path lost stable');
    byPlugin(world, 'promote-full')();
    await fallQuiet(world, QUIET_MS);
  }
  checker.expectRest(world.now);
  world.takeVerdict();
  await expectSilence(world, REST_MS);
  return checker.goal(world.now);
}

/** Every run that ends promoted is handed back, which must replace no pod. */
async function handBack(world: World, checker: ReplacementChecker): Promise<void> {
  const pods = (): string =>
    world.cluster.store
      .list<Pod>(POD)
      .map(({ metadata }) => metadata.uid)
      .join();
  const before = pods();
  world.note('it is handed back');
  world.isLeftAlone = true;
  happenToPodOwner(world, { type: 'hand-back' });
  await fallQuiet(world, QUIET_MS);
  checker.expectRest(world.now);
  world.takeVerdict();
  if (pods() !== before) world.fail('promise 2: replaced-by-hand-back', 'a pod was replaced');
  world.reached.add(`path ${checker.goal(world.now)}`);
}

/** What the run came to, as the Rollout's statuses and the workload's annotations show it. */
export function podOwnerPathsIn(timeline: readonly Entry[]): Set<string> {
  const signs = {
    abort: /RolloutAborted/,
    'abort by the guard': /RolloutAborted.*crashed/,
    'abort by an analysis': /RolloutAborted.*: health /,
    'abort under Hold': /onAbort is Hold/,
    'template restored': /has the stable's template again/,
    'waits for a budget': /allows no disruption/,
    'waits for a zone': /only one zone/,
    'waits for a lower ordinal': /would create no pod above/,
    'policies missing': /PoliciesMissing/,
  };
  const messages = timeline.flatMap((entry) =>
    'note' in entry ? [] : ((entry.after as Rollout | undefined)?.status?.message ?? []),
  );
  return new Set(
    Object.entries(signs).flatMap(([path, sign]) => (messages.some((each) => sign.test(each)) ? path : [])),
  );
}
