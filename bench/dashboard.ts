// The dashboard's list at 2,000 Rollouts: the built command, on a real API server, in real Chromium.
// Usage, on Linux: npm run bench:dashboard [-- COUNT]
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import pLimit from 'p-limit';
import type { CDPSession } from 'playwright-core';
import { ROLLOUT } from '../src/api/kinds.ts';
import { launchBrowser } from '../test/dashboard/browser.ts';
import { Rig } from '../test/rig/rig.ts';

const COUNT = Number(process.argv[2] ?? 2000);
const RUNS = 7;
const BURST = 200;
const namespace = 'default';
const limit = pLimit(8);
const rig = await new Rig().start({ workloads: false, routerCrds: false });
const browser = await launchBrowser();

const each = (count: number, work: (i: number) => Promise<unknown>): Promise<unknown> =>
  Promise.all(Array.from({ length: count }, (_, i) => limit(() => work(i))));

function setStatus(i: number, status: object): Promise<unknown> {
  return rig.cluster.patch({ kind: ROLLOUT, namespace, name: `app-${i}` }, { status }, 'status');
}

/** With the status of a Rollout at rest. No controller runs, so that only the dashboard is measured. */
async function create(i: number): Promise<void> {
  const name = `app-${i}`;
  const labels = { app: name };
  const env = Array.from({ length: 10 }, (_, n) => ({ name: `SETTING_${n}`, value: `value-${n}` }));
  const template = {
    metadata: { labels },
    spec: { containers: [{ name, image: `registry.example/${name}:1.0`, env }] },
  };
  const steps = [10, 30, 60].flatMap((setWeight) => [{ setWeight }, { pause: { duration: '10m' } }]);
  const spec = { replicas: 5, selector: { matchLabels: labels }, template, strategy: { canary: { steps } } };
  await rig.cluster.create(ROLLOUT, {
    apiVersion: ROLLOUT.apiVersion,
    kind: ROLLOUT.kind,
    metadata: { name, namespace },
    spec,
  });
  const at = new Date().toISOString();
  const conditions = ['Progressing', 'Available', 'Healthy', 'Completed', 'Paused'].map((type) => {
    return {
      type,
      status: 'True',
      reason: type,
      message: `Rollout is ${type}`,
      lastTransitionTime: at,
      lastUpdateTime: at,
    };
  });
  await setStatus(i, { observedGeneration: '1', phase: 'Healthy', stableRS: 'a', currentPodHash: 'a', conditions });
}

/** The CPU times are the main threads', and say more than the clock does on a busy machine. */
function reporter(serverPid: number | undefined, devtools: CDPSession) {
  async function cpuMs(): Promise<[server: number, page: number]> {
    const { metrics } = await devtools.send('Performance.getMetrics');
    const server = Number.parseInt(readFileSync(`/proc/${serverPid}/schedstat`, 'utf8'), 10) / 1e6;
    return [server, 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? 0)];
  }
  return async (name: string, measure: (run: number) => Promise<number>) => {
    const runs: number[][] = [];
    for (let run = 0; run < RUNS; run++) {
      const [before, ms, after] = [await cpuMs(), await measure(run), await cpuMs()];
      runs.push([ms, after[0] - before[0], after[1] - before[1]]);
    }
    const median = (i: number): number =>
      Math.round(runs.map((run) => run[i] ?? 0).sort((a, b) => a - b)[RUNS >> 1] ?? 0);
    console.log(`${name}: ${median(0)} ms; CPU: server ${median(1)} ms, page ${median(2)} ms`);
  };
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

try {
  await each(COUNT, create);
  const flags = ['--kubeconfig', rig.kubeconfig, '--port', '0'];
  const server = rig.sandbox.spawn('dashboard', [process.execPath, 'dist/cli/main.js', 'dashboard', ...flags]);
  const url = (): string => /is at (\S+)/.exec(server.logs())?.[1] ?? '';
  await server.until('it listens', url);
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const shows = (text: string): Promise<unknown> =>
    page.waitForFunction((wanted) => document.querySelector('main')?.textContent?.includes(wanted), text);
  const sizes: number[] = [];
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Network.enable');
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const report = reporter(server.process.pid, devtools);
  devtools.on('Network.eventSourceMessageReceived', ({ data }) => data.includes('"rows"') && sizes.push(data.length));

  console.log(
    `${COUNT} Rollouts; median of ${RUNS}; ${cpus().length} cores of ${cpus()[0]?.model}; load ${loadavg()[0]}`,
  );
  await page.goto(`${url()}empty`);
  await report('from asking for the list to seeing it', async (run) => {
    // By turns, since the page would show the list that it last had at once.
    await page.getByLabel('Namespace').fill(run % 2 === 0 ? namespace : '');
    return timed(() => page.keyboard.press('Enter').then(() => shows(`All ${COUNT}`)));
  });
  console.log(`first event: ${Math.round((sizes.at(-1) ?? 0) / 1000)} kB`);
  await report("from one Rollout's write to the page, back to back", (run) =>
    timed(() => setStatus(0, { phase: 'Progressing', message: `change ${run}.` }).then(() => shows(`change ${run}.`))),
  );
  console.log(`its event: ${sizes.at(-1)} bytes`);
  await report(`from the last of ${BURST} writes to the page`, async (run) => {
    const phase = run % 2 === 0 ? 'Paused' : 'Degraded';
    await each(BURST, (i) => setStatus(i, { phase }));
    return timed(() => shows(`${phase} ${BURST}`));
  });
  await page.getByLabel('Search').focus();
  await report('from a key in the search to the next frame', async (run) => {
    const frame = (): Promise<unknown> => page.evaluate(() => new Promise(requestAnimationFrame));
    return timed(() => page.keyboard.press(run % 2 === 0 ? '7' : 'Backspace').then(frame));
  });
  const kilobytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.process.pid)]));
  console.log(`the server's resident memory: ${Math.round(kilobytes / 1024)} MiB`);
} finally {
  await browser.close();
  await rig.stop();
}
