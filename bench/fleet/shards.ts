// The heap of one controller, and of each of several that divide the same fleet.
import { Rig } from '../../test/rig/rig.ts';
import { Sandbox } from '../../test/rig/sandbox.ts';
import { waitFor } from '../../test/rig/wait.ts';
import { type Contender, type Controller, LIMITED, start, UNELECTED, untilReady } from './contenders.ts';
import { fleetOf, type Options } from './options.ts';
import { prepared } from './prepare.ts';
import { progress } from './progress.ts';
import { hardware, table } from './report.ts';
import { memoryOf, probed, untilIdle } from './usage.ts';

export async function shards(contender: Contender, options: Options, count: number): Promise<void> {
  const fleet = fleetOf(options);
  const [rig, scratch] = [new Rig(), new Sandbox()];
  const startOne = (flag: string): Promise<Controller> =>
    start(rig, probed(contender), [...LIMITED, flag], { ipc: true });
  try {
    // A fleet at rest needs none of Kubernetes' controllers.
    const saved = await prepared(contender, fleet, options.keep ?? scratch.folder);
    await rig.start({ saved, installed: false, routerCrds: false, workloads: false });
    progress('shards: starting one controller');
    const alone = await startOne(UNELECTED);
    await untilReady(contender, alone);
    await untilIdle('it', [alone, ...rig.controlPlane.processes], alone.ended);
    const whole = await memoryOf(alone);
    await alone.stop();

    progress(`shards: starting ${count}`);
    const members = await Promise.all(Array.from({ length: count }, () => startOne(`--shards=${count}`)));
    const holdsOne = async (member: Controller): Promise<boolean> =>
      (await heldBy(member)) === 1 && (await contender.isReady(member));
    const areEven = async (): Promise<boolean> => (await Promise.all(members.map(holdsOne))).every(Boolean);
    await waitFor('each to hold one shard', areEven, { timeoutMs: 600_000, intervalMs: 5000 });
    await untilIdle('them', [...members, ...rig.controlPlane.processes]);
    const rows = [whole, ...(await Promise.all(members.map(memoryOf)))].map(({ heapMiB, residentMiB }, index) => [
      index === 0 ? 'alone' : `${index} of ${count}`,
      heapMiB.toFixed(1),
      `${((100 * heapMiB) / whole.heapMiB).toFixed(0)}%`,
      residentMiB.toFixed(0),
    ]);
    const head = ['controller', 'heap after a collection, MiB', 'of the whole', 'resident, MiB'];
    console.log(`${hardware()}. Fleet: ${fleet.kind}. Rollouts: ${fleet.rollouts}.\n\n${table(head, rows)}`);
  } finally {
    await rig.stop();
    await scratch.close();
  }
}

async function heldBy({ metricsPort }: Controller): Promise<number> {
  const text = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  return text.match(/^serin_shard_held\{.*\} 1$/gm)?.length ?? 0;
}
