// What each snapshotted object costs in memory and in a restart.
import { REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import type { ReplicaSet } from '../../src/api/objects.ts';
import type { Rollout } from '../../src/api/rollout.ts';
import { waitFor } from '../../test/rig/wait.ts';
import { AuditLog, isWrite, type Request } from '../fleet/audit.ts';
import type { Controller } from '../fleet/contenders.ts';
import { progress } from '../fleet/progress.ts';
import { median, table } from '../fleet/report.ts';
import { memoryOf, peakMiB, untilIdle } from '../fleet/usage.ts';
import { Fleet, ROLLOUTS } from './fleet.ts';

const SIZES = [0, 100, 500];
const ROUNDS = 3;

const MEASURES = {
  heap: 'heap, MiB',
  peak: 'peak resident, MiB',
  ready: 'until ready, s',
  watching: 'until all are watched, s',
  requests: 'requests',
  writes: 'writes',
  abort: 'until a waiting abort is done, s',
};
type Sample = Record<keyof typeof MEASURES, number>;

const patiently = ({ ended }: Controller) => ({ signal: ended, timeoutMs: 300_000 });

async function restart(fleet: Fleet, size: number): Promise<Omit<Sample, 'abort'>> {
  const audit = new AuditLog(fleet.rig.controlPlane.auditLog);
  const controller = await fleet.startController();
  const { startedAt } = controller;
  const ready = Date.now() - startedAt;
  const watches = (): Request[] =>
    audit.between(startedAt).filter(({ verb, name }) => verb === 'watch' && name.startsWith('web-'));
  const areAllWatched = (): boolean => new Set(watches().map(({ name }) => name)).size === size;
  await waitFor('every object to be watched', areAllWatched, patiently(controller));
  const watching = Math.max(ready, ...watches().map(({ at }) => at - startedAt));
  await untilIdle('the controller', [controller], controller.ended);
  const { heapMiB: heap } = await memoryOf(controller);
  const peak = peakMiB(controller);
  await controller.stop();
  const requests = audit.between(startedAt).filter(({ resource }) => resource !== 'leases');
  const writes = requests.filter(isWrite).length;
  return { heap, peak, ready: ready / 1000, watching: watching / 1000, requests: requests.length, writes };
}

/** The last Rollout is aborted while no controller runs. Gives the seconds from the next one's start until the canary is at zero. */
async function abortAcrossRestart(fleet: Fleet, image: string): Promise<number> {
  const { cluster } = fleet.rig;
  const ref = { kind: ROLLOUT, namespace: fleet.namespace, name: fleet.names.at(-1) as string };
  const before = await fleet.startController();
  const containers = (await cluster.get<Rollout>(ref))?.spec.template?.spec?.containers ?? [];
  await cluster.patch(ref, {
    spec: { template: { spec: { containers: containers.map((each) => ({ ...each, image })) } } },
  });
  const isPaused = async () => (await cluster.get<Rollout>(ref))?.status?.phase === 'Paused';
  await waitFor('the pause', isPaused, patiently(before));
  await before.stop();

  await fleet.setStatus(ref.name, { abort: true });
  const controller = await fleet.startController();
  const canary = {
    ...ref,
    kind: REPLICA_SET,
    name: `${ref.name}-${(await cluster.get<Rollout>(ref))?.status?.currentPodHash}`,
  };
  const isAtZero = async () => (await cluster.get<ReplicaSet>(canary))?.spec.replicas === 0;
  await waitFor('the abort', isAtZero, patiently(controller));
  const seconds = (Date.now() - controller.startedAt) / 1000;
  await controller.stop();
  return seconds;
}

async function measure(size: number): Promise<Sample[]> {
  const fleet = new Fleet();
  try {
    progress(`tracked: ${size} objects`);
    await fleet.deploy(Math.max(1, size / ROLLOUTS), size > 0 ? 'Snapshot' : 'Live');
    const samples: Sample[] = [];
    while (samples.length < ROUNDS) samples.push({ ...(await restart(fleet, size)), abort: Number.NaN });
    for (const [index, sample] of samples.entries()) sample.abort = await abortAcrossRestart(fleet, `v${index + 2}`);
    return samples;
  } finally {
    await fleet.rig.stop();
  }
}

/** Gives a table, and the promises that were broken. */
export async function tracked(): Promise<{ report: string; faults: string[] }> {
  const [rows, faults]: [string[][], string[]] = [[], []];
  for (const size of SIZES) {
    const samples = await measure(size);
    const medians = (Object.keys(MEASURES) as (keyof Sample)[]).map((key) => median(samples.map((each) => each[key])));
    rows.push([size, ...medians].map((value) => String(Number(value.toFixed(1)))));
    if (samples.some(({ writes }) => writes > 0)) faults.push(`a restart with ${size} objects wrote something`);
  }
  return { report: table(['snapshotted objects', ...Object.values(MEASURES)], rows), faults };
}
