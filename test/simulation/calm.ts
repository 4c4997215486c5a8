// The phase without faults, in which the Rollout must reach its goal and stay there.
//
// An update that waits on a broken image must first be `Degraded` soon after its progress deadline, and then the image is
// mended. If a broken spec or object was left in place, the Rollout is judged on promise 11 before that is mended.
import { ROLLOUT, ROLLOUT_POLICY, refTo } from '../../src/api/kinds.ts';
import { limitsOf, type Rollout } from '../checker/manifest.ts';
import { type Goal, goalOf } from '../checker/promises/rest.ts';
import { act } from './actions.ts';
import { expectNoIdleWatch, outlastCrashes, runCrashLoops } from './calm-crashes.ts';
import { endStrategy, pastPolicies, showUnverifiedNames } from './calm-policies.ts';
import { patchSpec } from './commands.ts';
import { giveUpLostUndo } from './config.ts';
import type { Controllers } from './controllers.ts';
import { expectCrowdServed } from './crowd.ts';
import { mendImages } from './faults.ts';
import { Members, TIMING } from './members.ts';
import type { World } from './world.ts';

const MINUTE_MS = 60_000;
/** The bound on each stretch of a run. */
const CONVERGE_MS = 120 * MINUTE_MS;
/** Longer than any pause, delay or pod start in a case. A controller that is silent for this long has done all it will. */
export const QUIET_MS = 3 * MINUTE_MS;
/** How long, beyond a progress deadline, a Rollout at rest is watched for writes. */
export const REST_MS = 15 * MINUTE_MS;
/** Longer than a request's timeout and the back-off after it. */
const RECOVERY_MS = 30_000;
/** Longer than the interval between the lists after watches that keep being cut. */
const RELIST_MS = 5 * MINUTE_MS;
/** More than the pauses in any case, with a resume and a retry. */
export const MOST_NUDGES = 12;
const NUDGES = {
  paused: 'promote',
  held: 'resume',
  aborted: 'retry',
  inconclusive: 'promote',
  guarded: 'promote',
} as const;

export async function until(world: World, condition: () => boolean, what: string): Promise<void> {
  const met = await world.clock.runUntil(() => world.failure !== undefined || condition(), CONVERGE_MS);
  if (!met) world.fail('promise 8: no-end', `${what} did not end in ${CONVERGE_MS / MINUTE_MS} minutes`);
}

export async function calm(world: World, controllers: Controllers): Promise<void> {
  world.note('the faults have ended');
  showUnverifiedNames(world, controllers);
  await expectSight(world, controllers);
  await divide(world, controllers);
  await runCrashLoops(world, controllers);
  await divide(world, controllers);
  if (world.brokenImages.size > 0) await timeOutAndMend(world);
  if (world.weather.hasDamage || world.refusesPolicies) await judgeAndMend(world);
  const first = await rest(world, controllers);
  world.reached.add(`path first rest: ${first}`);
  await restart(world, controllers);
  let goal = await pastPolicies(world, first, () => rest(world, controllers));
  for (let nudges = 0; goal !== 'promoted' && world.setup.finish && !world.failure; nudges++) {
    if (nudges === MOST_NUDGES) world.fail('promise 8: never-promoted', `still ${goal} after ${nudges} nudges`);
    world.note(`at rest and ${goal}, so: ${NUDGES[goal]}`);
    // The settle times alone can outlast a short deadline, and each retry would then abort again.
    if (goal === 'aborted') patchSpec(world, { progressDeadlineAbort: false });
    act(world, { type: NUDGES[goal] });
    goal = await pastPolicies(world, await rest(world, controllers), () => rest(world, controllers));
  }
  if (world.setup.inPlace?.byPolicy && !world.failure) await endStrategy(world, goal);
}

export async function expectSight(world: World, controllers: Controllers): Promise<void> {
  const isListable = (kind: string): boolean => !(kind === ROLLOUT_POLICY.kind && world.refusesPolicies);
  const outdated = (): string[] =>
    controllers.connections.flatMap(({ sight }) => [...sight.outdated]).filter(isListable);
  if (outdated().length > 0 && !(await world.clock.runUntil(() => outdated().length === 0, RELIST_MS)))
    world.fail('promise 9: blind-after-restore', `no list of ${outdated().join(', ')} since etcd was restored`);
}

/** At worst the group's Lease is waited out, then a shard's, and then a process that had asked for it. */
export async function divide(world: World, controllers: Controllers): Promise<void> {
  if (!(controllers instanceof Members)) return;
  const isDone = (): boolean => world.failure !== undefined || controllers.isBalanced;
  if (!(await world.clock.runUntil(isDone, 4 * TIMING.leaseDurationMs)))
    world.fail('the shards were not divided', 'one is not held, or a process holds two more than another');
}

async function timeOutAndMend(world: World): Promise<void> {
  const quietMs = limitsOf(world.rollout).deadlineMs + RECOVERY_MS;
  await fallQuiet(world, quietMs);
  world.checker.expectDeadline(world.now, world.now - quietMs);
  world.takeVerdict();
  world.note('broken images are mended');
  mendImages(world);
  await outlastCrashes(world);
}

async function judgeAndMend(world: World): Promise<void> {
  await fallQuiet(world, QUIET_MS);
  world.checker.expectRetreat(world.now);
  world.takeVerdict();
  world.reached.add('path judged while a fault lasts');
  world.note('the faults that stayed are mended');
  world.weather.mendAll();
  world.refusesPolicies = false;
}

/** Does one of the two things that the message offers. */
async function helpLostStable(world: World): Promise<void> {
  const { message, stableRS } = world.rollout.status ?? {};
  if (!message?.includes('StableLost:')) return;
  const type = world.setup.finish || !world.imagesByHash.has(stableRS) ? 'promote-full' : 'return-to-stable';
  world.note(`the stable is lost, so: ${type}`);
  world.reached.add('path lost stable');
  act(world, { type });
  await fallQuiet(world, QUIET_MS);
  // The settle times alone can outlast a short deadline, which then aborts the promotion.
  const { spec, status } = world.rollout;
  if (!spec.progressDeadlineAbort || !/StableLost:.*has timed out progressing/.test(status?.message ?? '')) return;
  patchSpec(world, { progressDeadlineAbort: false });
  await helpLostStable(world);
}

/** A neighbour or namesake loses its stable if it is updated and aborted before its first ReplicaSet exists. */
async function helpNeighbours(world: World): Promise<void> {
  const { store } = world.cluster;
  for (const namespace of world.neighbours.keys())
    for (const rollout of store.list<Rollout>(ROLLOUT).filter(({ metadata }) => metadata.namespace === namespace)) {
      if (!rollout.status?.message?.includes('StableLost:')) continue;
      world.note(`the stable of ${namespace} is lost, so it is promoted`);
      store.patch(refTo(ROLLOUT, rollout), { status: { promoteFull: true } }, 'status');
      await fallQuiet(world, QUIET_MS);
    }
}

/** A clock that has jumped back lengthens a wait by as much. */
export async function fallQuiet(world: World, quietMs: number): Promise<void> {
  const { clock } = world;
  const start = clock.now();
  const remaining = (): number => Math.max(start, world.activeAt) + quietMs + world.jumpedBackMs - clock.now();
  while (remaining() > 0 && !world.failure) {
    await clock.runUntil(() => world.failure !== undefined, remaining());
    if (world.activeAt - start > CONVERGE_MS) {
      world.fail('promise 8: no-end', `still writing after ${CONVERGE_MS / MINUTE_MS} minutes of calm`);
    }
  }
}

async function rest(world: World, controllers: Controllers): Promise<Goal> {
  await fallQuiet(world, QUIET_MS);
  if (giveUpLostUndo(world)) await fallQuiet(world, QUIET_MS);
  await helpLostStable(world);
  await helpNeighbours(world);
  for (const checker of world.checkers) checker.expectRest(world.now);
  world.takeVerdict();
  world.receiver?.expectDelivered();
  expectCrowdServed(world);
  expectNoIdleWatch(world, controllers);
  await expectIdleSchedulers(world, controllers);
  await expectSilence(world, REST_MS + limitsOf(world.rollout).deadlineMs);
  const state = world.checker.state(world.now);
  return state ? goalOf(state) : 'promoted';
}

/** Background analysis goes on at rest, so a measurement that is under way gets the time to end. */
async function expectIdleSchedulers(world: World, controllers: Controllers): Promise<void> {
  const usage = (): object[] => controllers.running.flatMap(({ scheduler }) => scheduler.usage());
  if (usage().length > 0 && !(await world.clock.runUntil(() => usage().length === 0, RECOVERY_MS)))
    world.fail('promise 12: held-at-rest', `the scheduler still has ${JSON.stringify(usage())}`);
}

/** A new controller finds nothing to do, unless the old one had missed something or kept something in memory. */
export async function restart(world: World, controllers: Controllers): Promise<void> {
  world.note('the controller is restarted at rest');
  controllers.killAll();
  controllers.start();
  await expectSilence(world, QUIET_MS);
  await divide(world, controllers);
}

/** The checker sees only writes that change something. This also counts those that do not, and events. */
export async function expectSilence(world: World, ms: number): Promise<void> {
  const { requests } = world;
  await world.clock.runUntil(() => world.failure !== undefined, ms);
  if (world.requests > requests) world.fail('promise 8: write-at-rest', 'the controller sent a write at rest');
}
