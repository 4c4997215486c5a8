import { replacesPods } from '../api/in-place/rollout.ts';
import { ANALYSIS_RUN, IN_PLACE_KINDS } from '../api/kinds.ts';
import { neverDowngrades } from '../core/model/replacement.ts';
import { Census } from './census.ts';
import type { AbortPlan } from './report.ts';
import { MOST_WRITES, Stage } from './stage.ts';
import type { World } from './world.ts';

/** After each write to a StatefulSet's or DaemonSet's pod the controller looks at all of them, so such writes cost far more. */
const MOST_REPLACING_WRITES = 20_000;

export const UNTIMED: AbortPlan = { abortSeconds: null };

/** What an abort does in each world. It has no time without a world, if it never ends, and once the aborts have spent their writes. */
export async function planAborts(worlds: (World | undefined)[], podStartupSeconds: number): Promise<AbortPlan[]> {
  const plans: AbortPlan[] = [];
  let writesLeft = worlds.some((world) => world && replacesPods(world.rollout)) ? MOST_REPLACING_WRITES : MOST_WRITES;
  for (const [i, world] of worlds.entries()) {
    const previous = worlds[i - 1];
    if (!world || (previous && areAlike(previous, world))) {
      plans.push((world && plans[i - 1]) ?? UNTIMED);
      continue;
    }
    const stage = new Stage(world, podStartupSeconds);
    plans.push(await planAbort(stage, writesLeft).finally(() => stage.close()));
    writesLeft -= stage.writes;
  }
  return plans;
}

async function planAbort(stage: Stage, mostWrites: number): Promise<AbortPlan> {
  const { now: startedAt, rollout } = stage;
  const census = (): Census => new Census(stage, rollout.status?.stableRS);
  stage.command({ abort: true });
  const result = await stage.run(() => census().isAllStable(), mostWrites);
  if (result === 'reached') return { abortSeconds: (stage.now - startedAt) / 1000 };
  return neverDowngrades(stage) ? { ...UNTIMED, abortKeeps: census().size('canary', 'superseded') } : UNTIMED;
}

/** A pause or an analysis leaves pods and traffic as they were, so an abort after it takes as long as one before. */
function areAlike(a: World, b: World): boolean {
  const [these = [], those = []] = [a, b].map(({ others }) =>
    others
      .filter(({ kind }) => kind.kind !== ANALYSIS_RUN.kind)
      .map(({ kind, object }) => (IN_PLACE_KINDS.some((each) => each.kind === kind.kind) ? object.spec : object)),
  );
  return these.length === those.length && these.every((each, i) => each === those[i]);
}
