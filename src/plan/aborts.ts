import { ANALYSIS_RUN, DEPLOYMENT } from '../api/kinds.ts';
import { Census } from './census.ts';
import { MOST_WRITES, Stage } from './stage.ts';
import type { World } from './world.ts';

/**
 * For each world, how long an abort takes to get all traffic off the canary. Null without a world, for an abort that never
 * does, and once the aborts together have spent MOST_WRITES.
 */
export async function timeAborts(worlds: (World | undefined)[], podStartupSeconds: number): Promise<(number | null)[]> {
  const times: (number | null)[] = [];
  let writesLeft = MOST_WRITES;
  for (const [i, world] of worlds.entries()) {
    const previous = worlds[i - 1];
    if (!world || (previous && areAlike(previous, world))) {
      times.push(world ? (times[i - 1] ?? null) : null);
      continue;
    }
    const stage = new Stage(world, podStartupSeconds);
    times.push(await timeAbort(stage, writesLeft).finally(() => stage.close()));
    writesLeft -= stage.writes;
  }
  return times;
}

async function timeAbort(stage: Stage, mostWrites: number): Promise<number | null> {
  const { now: startedAt, rollout } = stage;
  stage.command({ abort: true });
  const result = await stage.run(() => new Census(stage, rollout.status?.stableRS).isAllStable(), mostWrites);
  return result === 'reached' ? (stage.now - startedAt) / 1000 : null;
}

/** A pause or an analysis leaves pods and traffic as they were, so an abort after it takes as long as one before. */
function areAlike(a: World, b: World): boolean {
  const [these = [], those = []] = [a, b].map(({ others }) =>
    others
      .filter(({ kind }) => kind.kind !== ANALYSIS_RUN.kind)
      .map(({ kind, object }) => (kind.kind === DEPLOYMENT.kind ? object.spec : object)),
  );
  return these.length === those.length && these.every((each, i) => each === those[i]);
}
