// Routed updates side by side under a controller that keeps being killed, each judged by the promise checker.
import { expect, test } from 'vitest';
import { FENCE } from '../../../src/api/labels.ts';
import type { Change } from '../../checker/change.ts';
import { describeOnRig, type Rig } from '../../rig/index.ts';
import type { Version } from '../../scenarios/runner/facts.ts';
import { play } from '../../scenarios/runner/play.ts';
import { RealStage } from '../../scenarios/runner/real-stage.ts';
import type { Line, Scenario } from '../../scenarios/runner/scenario.ts';
import { Random } from '../../simulation/random.ts';
import { Killer } from './killer.ts';

/** A Rollout, and what its user does at the pause after its first step. Times are a scenario's, so run five times faster. */
export type Updates = Omit<Scenario, 'script'> & { atPause: Partial<Record<Version, Line[]>> };

export interface Ordeal {
  seed: number;
  kills: number;
  apiServerRestarts: number;
  /** Each runs beside the others, and is called for another Rollout until the kills are done. */
  workers: ((random: Random) => Updates)[];
  timeoutMs?: number;
}

export const MODES = {
  routed: { scaleDownDelaySeconds: 0, abortScaleDownDelaySeconds: 5 },
  dynamic: { dynamicStableScale: true },
  capped: { dynamicStableScale: true, maxSurge: 1, maxUnavailable: 1 },
};

export function describeUnderKills(ordeal: Ordeal) {
  const { seed, kills, apiServerRestarts, timeoutMs } = ordeal;
  describeOnRig(`${kills} kills of the controller, from seed ${seed}`, { ownApiServer: true }, (rig) => {
    test('break no promise, and every update completes', { timeout: timeoutMs }, async ({ annotate }) => {
      const { failures, ...counts } = await endure(rig, ordeal);
      await annotate(JSON.stringify(counts));
      if (failures.length > 0) expect.fail(failures.join('\n'));
      expect(counts).toMatchObject({ kills, apiServerRestarts });
      expect(counts.writesJudged).toBeGreaterThan(10 * counts.updates);
    });
  });
}

async function endure(rig: Rig, { seed, kills, apiServerRestarts, workers }: Ordeal) {
  const tally = { failures: [] as string[], updates: 0, writesJudged: 0, fences: 0 };
  const killer = new Killer(rig, new Random(seed), 2 * workers.length);
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, rig.crashed]);
  const fail = (failure: unknown) => {
    if (failure !== failed.signal.reason) tally.failures.push(String(failure));
    failed.abort();
  };

  const isKilling = () => killer.kills < kills && !signal.aborted;

  async function follow(worker: (random: Random) => Updates, random: Random) {
    while (isKilling()) {
      const updates = worker(random);
      const { failures, writes } = await judge(rig, updates, isKilling);
      tally.writesJudged += writes.length;
      tally.fences += writes.filter(isFence).length;
      if (failures.length > 0) fail([JSON.stringify(updates), ...failures].join('\n'));
      else tally.updates += Object.keys(updates.atPause).length;
    }
  }

  await Promise.all([
    killer.run(kills, apiServerRestarts, signal).catch(fail),
    ...workers.map((worker, index) => follow(worker, new Random(seed * 100 + index)).catch(fail)),
  ]);
  return { ...killer, ...tally };
}

export async function judge(rig: Rig, { atPause, ...rest }: Updates, isKilling: () => boolean) {
  const script = (Object.entries(atPause) as [Version, Line[]][]).flatMap(([version, lines]): Line[] => [
    { deploy: version },
    { rests: { phase: 'Paused', step: 1 } },
    ...lines,
    { rests: { phase: 'Healthy', stable: version } },
  ]);
  const scenario = { ...rest, script };
  const stage = await RealStage.open(rig, scenario);
  // A controller that is mostly dead may take any time, so a wait can run out only once the kills are done.
  const until = stage.until.bind(stage);
  stage.until = async (condition) => {
    while (isKilling()) if (await until(condition)) return true;
    return until(condition);
  };
  const failures = await play(scenario, stage).finally(() => stage.stop());
  return { failures, writes: stage.changes().filter(({ bySerin, after }) => bySerin && after?.kind !== 'Event') };
}

/** The trace of a write that a controller had announced and not made when it lost the API server or its life. */
function isFence({ before, after }: Change) {
  const [was, is] = [before, after].map((object) => object?.metadata.annotations?.[FENCE]);
  return is !== undefined && is !== was;
}
