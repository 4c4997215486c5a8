// Times a standby from taking the Lease until it acts on an abort that came while nobody led.
import { Rig } from '../../test/rig/rig.ts';
import { Sandbox } from '../../test/rig/sandbox.ts';
import { waitFor } from '../../test/rig/wait.ts';
import { AuditLog } from './audit.ts';
import { type Contender, type Controller, LIMITED, start, untilReady } from './contenders.ts';
import { type App, appsOf } from './fleet.ts';
import { fleetOf, type Options } from './options.ts';
import { prepared } from './prepare.ts';
import { progress } from './progress.ts';
import { hardware, table } from './report.ts';
import { restore } from './round.ts';
import { peakMiB, untilIdle } from './usage.ts';
import { abort } from './workload.ts';

export async function takeover(contender: Contender, options: Options): Promise<void> {
  const fleet = fleetOf(options);
  const apps = appsOf(fleet).filter(({ role }) => role === 'aborted');
  const [rig, scratch] = [new Rig(), new Sandbox()];
  try {
    await restore(rig, { contender, fleet, saved: await prepared(contender, fleet, options.keep ?? scratch.folder) });
    const rows: string[][] = [];
    let leader = await start(rig, contender, LIMITED);
    await untilReady(contender, leader);
    for (const app of apps.slice(0, options.rounds)) {
      progress(`takeover ${rows.length + 1}: starting a standby`);
      const standby = await start(rig, contender, LIMITED);
      await waitFor('the standby to list', () => standby.logs().includes('"watching"'), { signal: standby.ended });
      await untilIdle('both controllers', [leader, standby, ...rig.controlPlane.processes], standby.ended);
      const standbyMiB = peakMiB(standby);
      const seconds = await secondsToAct(rig, leader, standby, app);
      rows.push([String(rows.length + 1), seconds.toFixed(2), standbyMiB.toFixed(0)]);
      leader = standby;
    }
    const head = [
      'takeover',
      'from the Lease until the first write for the abort, s',
      "the standby's peak memory, MiB",
    ];
    console.log(`${hardware()}. Rollouts: ${fleet.rollouts}.\n\n${table(head, rows)}`);
  } finally {
    await rig.stop();
    await scratch.close();
  }
}

async function secondsToAct(rig: Rig, leader: Controller, standby: Controller, app: App): Promise<number> {
  const audit = new AuditLog(rig.controlPlane.auditLog);
  await leader.stop('SIGKILL');
  await abort(rig, app);
  const abortedAt = Date.now();
  const firstWrite = (resource: string, name = ''): number | undefined =>
    audit
      .between(abortedAt)
      .find((each) => each.verb === 'patch' && each.resource === resource && each.name.startsWith(name))?.at;
  const wait = { timeoutMs: 120_000, intervalMs: 500, signal: standby.ended };
  const actedAt = await waitFor('the abort', () => firstWrite('rollouts/status', app.name), wait);
  return (actedAt - Number(firstWrite('leases'))) / 1000;
}
