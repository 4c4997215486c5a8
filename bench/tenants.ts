// How a neighbour fares while one namespace does its worst. Usage: npm run bench:tenants [-- PART-OF-A-LOAD'S-NAME]
import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { LOADS } from '../test/real/helpers/loads.ts';
import { Neighbour } from '../test/real/helpers/neighbour.ts';
import { Rig } from '../test/rig/rig.ts';
import { type Controller, LIMITED, serin, start, untilReady } from './fleet/contenders.ts';
import { POD_START_MS } from './fleet/fleet.ts';
import { OLDEST_NODE } from './fleet/image.ts';
import { progress } from './fleet/progress.ts';
import { hardware, median, table } from './fleet/report.ts';
import { peakMiB } from './fleet/usage.ts';

const ROUNDS = 7;
const PROBE_EVERY_MS = 200;
/** So that each timed action finds the neighbour at rest, and meets the load at another point. */
const REST_MS = 700;

interface Times {
  updates: number[];
  aborts: number[];
}

async function timesOf(neighbour: Neighbour, rounds = ROUNDS): Promise<Times> {
  const times: Times = { updates: [], aborts: [] };
  for (let round = 0; round < rounds; round++) {
    times.updates.push(await neighbour.update());
    await neighbour.pause();
    await delay(REST_MS);
    times.aborts.push(await neighbour.abort());
    await delay(REST_MS);
  }
  return times;
}

/** Gives the slowest answer of `/readyz` until the signal aborts. */
async function slowestProbe({ healthPort }: Controller, signal: AbortSignal): Promise<number> {
  let slowestMs = 0;
  while (!signal.aborted) {
    const began = performance.now();
    const response = await fetch(`http://127.0.0.1:${healthPort}/readyz`);
    const text = await response.text();
    if (!response.ok) throw new Error(`/readyz answered ${response.status}: ${text}`);
    slowestMs = Math.max(slowestMs, performance.now() - began);
    await delay(PROBE_EVERY_MS);
  }
  return slowestMs;
}

function compared(loaded: number[], alone: number[]): string {
  const [usual, slowest] = [median(loaded), Math.max(...loaded)];
  const ms = `${median(alone).toFixed(0)} → ${usual.toFixed(0)} ms`;
  return `${ms}, ${(usual / median(alone)).toFixed(2)}× (slowest ${Math.max(...alone).toFixed(0)} → ${slowest.toFixed(0)})`;
}

/** Each load gets a control plane and a controller of its own, so that the peak of memory is that load's. */
async function measure(name: keyof typeof LOADS): Promise<string[]> {
  const rig = new Rig();
  try {
    await rig.start({ routerCrds: false });
    const contender = serin(resolve('dist/cli/main.js'), []);
    const controller = await start(rig, contender, LIMITED);
    await untilReady(contender, controller);
    const neighbour = await Neighbour.deploy(rig);
    rig.kubelet.set(neighbour.namespace, '*', { startMs: POD_START_MS });
    // The first round starts the worker thread, and is slower than any later one.
    await timesOf(neighbour, 1);
    progress(`${name}: alone`);
    const alone = await timesOf(neighbour);

    const over = new AbortController();
    const underLoad = async (): Promise<[Times, number]> => {
      const load = await LOADS[name](rig, await rig.namespace());
      rig.onStop(() => load.stop().catch(() => {}));
      progress(`${name}: under load`);
      return [await timesOf(neighbour), load.requests()];
    };
    const [[loaded, requests], probeMs] = await Promise.all([
      underLoad().finally(() => over.abort()),
      slowestProbe(controller, over.signal),
    ]);
    return [
      name,
      compared(loaded.updates, alone.updates),
      compared(loaded.aborts, alone.aborts),
      `${probeMs.toFixed(0)} ms`,
      controller.logs().includes('lost the Lease') ? 'lost' : 'kept',
      `${peakMiB(controller).toFixed(0)} MiB`,
      String(requests),
    ];
  } finally {
    await rig.stop();
  }
}

if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  throw new Error(`the image's flags would mislead on Node ${process.version}; use Node ${OLDEST_NODE} or later`);
}
const names = (Object.keys(LOADS) as (keyof typeof LOADS)[]).filter((name) => name.includes(process.argv[2] ?? ''));
const rows: string[][] = [];
for (const name of names) rows.push(await measure(name));
const head = ['load', 'update', 'abort', 'slowest /readyz', 'Lease', 'peak memory', "requests at the load's server"];
console.log(`${hardware()}. Medians of ${ROUNDS}, alone → under the load.\n\n${table(head, rows)}`);
