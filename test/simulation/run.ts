// One run: a first deploy, a phase of actions and faults, and a calm phase that must converge.
import { limitsOf } from '../checker/manifest.ts';
import { type Goal, goalOf } from '../checker/promises/rest.ts';
import { act, patchSpec } from './actions.ts';
import { type Action, type Case, type Fault, type Happening, strategyOf } from './case.ts';
import { Controllers } from './controllers.ts';
import { inject, mendImages } from './faults.ts';
import { pathsIn } from './paths.ts';
import { ACTIONS } from './random-case.ts';
import { type Entry, type Failure, World } from './world.ts';

const MINUTE_MS = 60_000;
/** Longer, with the progress deadline, than any timer or back-off in a case. */
const QUIET_MS = 15 * MINUTE_MS;
/** The bound on each stretch of the calm phase. */
const CONVERGE_MS = 120 * MINUTE_MS;
/** More than the pauses in any case, with a resume and a retry. */
const MOST_NUDGES = 10;
const NUDGES = { paused: 'promote', held: 'resume', aborted: 'retry' } as const;

export interface Outcome {
  failure: Failure | undefined;
  /** The strategies, routers, actions, faults and paths that the run came to. */
  reached: Set<string>;
  writes: number;
  timeline: Entry[];
}

export async function runCase({ setup, history }: Case): Promise<Outcome> {
  const world = new World(setup);
  const controllers = new Controllers(world);
  controllers.start();
  if (!setup.coldStart) await until(world, () => world.rollout.status?.phase === 'Healthy', 'the first deploy');
  await play(world, controllers, history);
  await calm(world, controllers);
  controllers.killAll();

  const { failure, reached, writes, timeline, checker } = world;
  reached.add(`strategy ${strategyOf(setup)}`);
  for (const router of setup.routers) reached.add(`router ${router}`);
  for (const path of pathsIn(timeline)) reached.add(`path ${path}`);
  if (checker.excused > 0) reached.add('path write excused by a lagging watch');
  return { failure, reached, writes, timeline };
}

async function until(world: World, condition: () => boolean, what: string): Promise<void> {
  const met = await world.clock.runUntil(() => world.failure !== undefined || condition(), CONVERGE_MS);
  if (!met) world.fail('promise 8: no-end', `${what} did not end in ${CONVERGE_MS / MINUTE_MS} minutes`);
}

async function play(world: World, controllers: Controllers, history: readonly Happening[]): Promise<void> {
  let done = false;
  const schedule = (index: number): void => {
    const happening = history[index];
    world.onWrite = undefined;
    done = !happening;
    if (!happening) return;
    const { afterMs, afterWrites = Number.POSITIVE_INFINITY, ...what } = happening;
    const happen = (): void => {
      cancel();
      world.note(JSON.stringify(what));
      if (what.type in ACTIONS) act(world, what as Action);
      else inject(world, controllers, what as Fault);
      schedule(index + 1);
    };
    const cancel = world.clock.after(afterMs, happen);
    const due = world.writes + afterWrites;
    world.onWrite = () => world.writes >= due && happen();
  };
  schedule(0);
  await until(world, () => done && world.weather.isClear, 'the history');
}

async function calm(world: World, controllers: Controllers): Promise<void> {
  world.note('the faults have ended');
  if (world.brokenImages.size > 0) {
    await fallQuiet(world);
    world.checker.expectDeadline(world.now, world.now - (world.clock.now() - world.activeAt));
    world.takeVerdict();
    world.note('broken images are mended');
    mendImages(world);
  }
  for (let nudges = 0; !world.failure; nudges++) {
    const goal = await rest(world);
    if (nudges === 0) {
      world.reached.add(`path first rest: ${goal}`);
      await restart(world, controllers);
    }
    if (goal === 'promoted' || !world.setup.finish) return;
    if (nudges === MOST_NUDGES) world.fail('promise 8: never-promoted', `still ${goal} after ${nudges} nudges`);
    world.note(`at rest and ${goal}, so: ${NUDGES[goal]}`);
    // The settle times alone can outlast a short deadline, and each retry would then abort again.
    if (goal === 'aborted') patchSpec(world, { progressDeadlineAbort: null });
    act(world, { type: NUDGES[goal] });
  }
}

async function fallQuiet(world: World): Promise<void> {
  const { clock } = world;
  const quietMs = QUIET_MS + limitsOf(world.rollout).deadlineMs;
  const start = clock.now();
  const remaining = (): number => Math.max(start, world.activeAt) + quietMs - clock.now();
  while (remaining() > 0 && !world.failure) {
    await clock.runUntil(() => world.failure !== undefined, remaining());
    if (world.activeAt - start > CONVERGE_MS) {
      world.fail('promise 8: no-end', `still writing after ${CONVERGE_MS / MINUTE_MS} minutes of calm`);
    }
  }
}

async function rest(world: World): Promise<Goal> {
  await fallQuiet(world);
  world.checker.expectRest(world.now);
  world.takeVerdict();
  const scene = world.checker.scene(world.now);
  return scene ? goalOf(scene) : 'promoted';
}

/** A new controller finds nothing to do, unless the old one had missed something or kept something in memory. */
async function restart(world: World, controllers: Controllers): Promise<void> {
  if (world.failure) return;
  const { requests } = world;
  world.note('the controller is restarted at rest');
  controllers.killAll();
  controllers.start();
  await world.clock.advance(MINUTE_MS);
  if (world.requests > requests) world.fail('promise 8: write-at-rest', 'a restarted controller sent a write');
}
