// One controller's turn: a fresh control plane from the saved fleet, the restart, and then the updates and aborts.
//
// The updates begin once the restarted controller is idle, and at least `--quiet-seconds` after its start.
import { loadavg } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { REPLICA_SET, refTo } from '../../src/api/kinds.ts';
import type { ReplicaSet } from '../../src/api/objects.ts';
import { Rig } from '../../test/rig/rig.ts';
import { waitFor } from '../../test/rig/wait.ts';
import { admissionSeconds } from './admission.ts';
import { AuditLog, breakdown, DRY_RUN, isWrite, type Request } from './audit.ts';
import { byCause } from './causes.ts';
import { type Contender, type Controller, countSeries, LIMITED, start, untilReady } from './contenders.ts';
import { type App, appsOf, type Fleet, POD_START_MS } from './fleet.ts';
import { serveMetric } from './metric-server.ts';
import { progress } from './progress.ts';
import { type Figures, median } from './report.ts';
import { cpuSeconds, peakMiB, untilIdle } from './usage.ts';
import { abort, updateAndAbort, verify } from './workload.ts';

export interface Round {
  figures: Figures;
  /** By cause, and then by verb, resource and status code. */
  requests: Record<string, Record<string, number>>;
  updateSeconds: number[];
  abortSeconds: number[];
  load: number | undefined;
}

export interface Turn {
  label: string;
  contender: Contender;
  fleet: Fleet;
  saved: string;
  quietSeconds: number;
}

interface Stage extends Turn {
  rig: Rig;
  apps: App[];
  audit: AuditLog;
  controller: Controller;
}

/** Longer than any wait in the workload. */
const SILENCE_MS = 3000;
const SCRAPES = 3;
const PROBE_EVERY_MS = 50;

export async function runRound(turn: Turn): Promise<Round> {
  const rig = new Rig();
  try {
    progress(`${turn.label}: starting the control plane`);
    await restore(rig, turn);
    const apps = appsOf(turn.fleet);
    for (const app of apps.filter(({ role }) => role === 'waiting')) await abort(rig, app);
    progress(`${turn.label}: restarting the controller`);
    const controller = await start(rig, turn.contender, LIMITED);
    const stage = {
      ...turn,
      rig,
      controller,
      apps,
      audit: new AuditLog(rig.controlPlane.auditLog),
    };
    const restart = await measureRestart(stage);
    progress(`${turn.label}: updating and aborting`);
    const updates = await measureUpdates(stage);
    await verify(rig, turn.fleet);
    const scraped = await measureScrapes(controller);
    // A CPU profile is written only at an orderly exit.
    await Promise.race([controller.stop(), delay(60_000, undefined, { ref: false })]);
    progress(`${turn.label}: verified`);
    return {
      ...updates,
      figures: { ...restart.figures, ...updates.figures, ...scraped },
      requests: { ...restart.requests, ...updates.requests },
      load: loadavg()[0],
    };
  } finally {
    await rig.stop();
  }
}

export async function restore(
  rig: Rig,
  { contender, fleet, saved }: Pick<Turn, 'contender' | 'fleet' | 'saved'>,
): Promise<void> {
  await rig.start({ saved, auditReads: true, installed: false, routerCrds: false, workloads: false });
  await contender.install(rig);
  if (fleet.kind === 'routed') await serveMetric(rig, { count: 2, interval: '1s' });
  await rig.startWorkloads();
  for (const { namespace } of appsOf(fleet)) rig.kubelet.set(namespace, '*', { startMs: POD_START_MS });
  // The first may be among the ReplicaSets that the controller manager lists. The second is queued behind them all.
  for (const name of ['first', 'second']) await passThroughManager(rig, name);
  await untilIdle('the control plane', rig.controlPlane.processes);
}

async function passThroughManager({ cluster }: Rig, name: string): Promise<void> {
  const labels = { probe: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image: name }] } };
  const spec = { replicas: 0, selector: { matchLabels: labels }, template };
  const probe = { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata: { name, namespace: 'default' }, spec };
  const ref = refTo(REPLICA_SET, await cluster.create(REPLICA_SET, probe));
  const isSeen = async (): Promise<unknown> => (await cluster.get<ReplicaSet>(ref))?.status?.observedGeneration;
  await waitFor('the controller manager to catch up', isSeen, { timeoutMs: 900_000 });
  await cluster.delete(ref);
}

async function measureRestart(stage: Stage): Promise<Pick<Round, 'figures' | 'requests'>> {
  const { contender, controller, apps, audit, quietSeconds } = stage;
  await untilReady(contender, controller);
  const readyAt = Date.now();
  // A slow start must not hide its requests.
  const end = Math.max(controller.startedAt + quietSeconds * 1000, readyAt);
  await delay(end - readyAt);
  controller.ended.throwIfAborted();
  const restartCpu = cpuSeconds(controller);
  // Whatever is left of the restart's work is not charged to the updates.
  await untilIdle(contender.name, [controller], controller.ended);
  await untilSilent(stage);
  const { waiting } = byCause(audit.between(controller.startedAt), apps);
  const requests = audit.between(controller.startedAt, end).filter((each) => !waiting.includes(each));
  const actedAt = apps
    .filter(({ role }) => role === 'waiting')
    .map(({ name }) => Number(waiting.find((each) => isWrite(each) && each.name.startsWith(name))?.at));
  const figures = {
    restartRequests: requests.length,
    restartWrites: requests.filter((each) => isWrite(each) && each.resource.startsWith('rollouts')).length,
    restartLeases: requests.filter(({ resource }) => resource === 'leases').length,
    readySeconds: (readyAt - controller.startedAt) / 1000,
    actSeconds: (median(actedAt) - controller.startedAt) / 1000,
    restartCpu,
    restartMiB: peakMiB(controller),
  };
  return { figures, requests: { restart: breakdown(requests) } };
}

/** CPU and requests are counted until the controller falls silent, so work that it puts off is counted too. */
async function measureUpdates(stage: Stage): Promise<Omit<Round, 'load'>> {
  const { rig, fleet, apps, controller, audit } = stage;
  const { processes } = rig.controlPlane;
  const admittedIn = await admissionSeconds(rig);
  const before = { controller: cpuSeconds(controller), plane: cpuSeconds(...processes), driver: process.cpuUsage() };
  const { startedAt, updateSeconds, abortSeconds, underWay } = await updateAndAbort(rig, fleet, controller.ended);
  progress(`${stage.label}: waiting for the last events`);
  await untilSilent(stage);
  const driver = process.cpuUsage(before.driver);
  const causes = byCause(audit.between(startedAt), apps);
  const perUpdate = ({ length }: Request[]): number => length / updateSeconds.length;
  const figures = {
    peakMiB: peakMiB(controller),
    updateCpu: cpuSeconds(controller) - before.controller,
    updateRequests: perUpdate(causes.updated),
    statusWrites: perUpdate(causes.updated.filter((each) => isWrite(each) && each.resource === 'rollouts/status')),
    finishSeconds: Math.max(...updateSeconds),
    abortSeconds: median(abortSeconds),
    slowestAbortSeconds: Math.max(...abortSeconds),
    abortRequests: causes.aborted.length / abortSeconds.length,
    underWay,
    restingRequests: causes.resting.length,
    events: causes.events.length,
    lastEventSeconds: (causes.events.reduce((last, { at }) => Math.max(last, at), startedAt) - startedAt) / 1000,
    planeCpu: cpuSeconds(...processes) - before.plane,
    admissionSeconds: (await admissionSeconds(rig)) - admittedIn,
    driverCpu: (driver.user + driver.system) / 1e6,
  };
  const requests = Object.fromEntries(Object.entries(causes).map(([cause, some]) => [cause, breakdown(some)]));
  return { figures, requests, updateSeconds, abortSeconds };
}

async function measureScrapes(controller: Controller): Promise<Figures> {
  const before = cpuSeconds(controller);
  let series = 0;
  const over = new AbortController();
  const stall = slowestProbeSeconds(controller, over.signal);
  for (let scrape = 0; scrape < SCRAPES; scrape++) series = await countSeries(controller);
  over.abort();
  const scrapeCpu = (cpuSeconds(controller) - before) / SCRAPES;
  return { series, scrapeCpu, scrapeStallSeconds: await stall, scrapedMiB: peakMiB(controller) };
}

async function slowestProbeSeconds({ healthPort }: Controller, signal: AbortSignal): Promise<number> {
  let slowest = 0;
  while (!signal.aborted) {
    const began = performance.now();
    await (await fetch(`http://127.0.0.1:${healthPort}/healthz`)).text();
    slowest = Math.max(slowest, (performance.now() - began) / 1000);
    await delay(PROBE_EVERY_MS);
  }
  return slowest;
}

async function untilSilent({ contender, controller, audit }: Stage): Promise<void> {
  const recent = (): Request[] => audit.between(Date.now() - SILENCE_MS).filter((each) => !isRoutine(each));
  await waitFor(
    () => `${contender.name} to fall silent. It still sends ${JSON.stringify(breakdown(recent()))}`,
    () => recent().length === 0,
    { timeoutMs: 900_000, intervalMs: 500, signal: controller.ended },
  );
}

/** Both renew their Lease for ever. Serin checks its admission policies, and Argo Rollouts asks for kinds that are not installed. */
function isRoutine({ verb, resource, code }: Request): boolean {
  return resource === 'leases' || verb === DRY_RUN || (verb === 'list' && code === 404);
}
