// One namespace at the stated limits, and a neighbour that must be served meanwhile. bench/tenants.ts measures how fast.
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { ANALYSIS_RUN } from '../../src/api/kinds.ts';
import { type Child, describeOnRig, Prometheus, waitFor, whyNoPrometheus } from '../rig/index.ts';
import { deployed } from '../rig/installation.ts';
import { freePort } from '../rig/sandbox.ts';
import { behindWebhook, LOADS, type Load } from './helpers/loads.ts';
import { Neighbour } from './helpers/neighbour.ts';

const WITH_DEFAULTS = ['--leader-elect=true', '--qps=40', '--listen-address=127.0.0.1'];

describeOnRig('a busy namespace', { routerCrds: false, unavailable: whyNoPrometheus() }, (rig) => {
  let serin: Child;
  let neighbour: Neighbour;
  let metricsAddress: string;

  beforeAll(async () => {
    const port = await freePort();
    metricsAddress = `127.0.0.1:${port}`;
    serin = rig.startController({ args: [...WITH_DEFAULTS, `--metricsPort=${port}`] });
    neighbour = await Neighbour.deploy(rig);
  }, 120_000);

  async function under(start: (namespace: string) => Promise<Load>) {
    const namespace = await rig.namespace();
    await neighbour.pause();
    const load = await start(namespace);
    onTestFinished(() => load.stop());
    await neighbour.update();
    await neighbour.abort();
    expect(serin.logs()).not.toMatch(/lost the Lease|cannot reach the Lease/);
    return { namespace, load };
  }

  async function gauge(name: string, namespace: string, resource: string) {
    const lines = (await (await fetch(`http://${metricsAddress}/metrics`)).text()).split('\n');
    const series = `serin_scheduler_${name}{namespace="${namespace}",resource="${resource}"} `;
    return Number(lines.find((line) => line.startsWith(series))?.slice(series.length) ?? 0);
  }

  test("with 256 metrics whose server hangs does not keep a neighbour's from being measured", async () => {
    const { namespace, load } = await under((each) => LOADS['256 metrics whose server hangs'](rig, each));
    expect([load.requests(), load.open()]).toEqual([256, 256]);
    expect(await gauge('held', namespace, 'metric_calls')).toBe(256);
  }, 180_000);

  test.for([
    ['100 metrics with 3.9 MB of samples', 'large_replies', /^Successful/],
    ['100 metrics with 3.9 MB of small objects', 'large_replies', /^Error .*over the limit of \d+ values/],
    ['256 conditions that reach the step limit', 'worker_thread', /^Error .*more than 1000000 steps/],
  ] as const)('with %s waits for its own work alone', { timeout: 240_000 }, async ([name, resource, outcome]) => {
    const { namespace } = await under((each) => LOADS[name](rig, each));
    await waitFor(`a wait for ${resource}`, async () => (await gauge('waiting', namespace, resource)) > 0);

    // Some wait far longer than their time limit, which must not be held against their server.
    const firsts = async () =>
      (await rig.cluster.list<any>(ANALYSIS_RUN, { namespace })).items
        .flatMap(({ status }) => status?.metricResults ?? [])
        .flatMap(({ measurements }) => measurements?.[0] ?? []);
    const patiently = { timeoutMs: 200_000, intervalMs: 2000 };
    await waitFor('a hundred metrics to be measured', async () => (await firsts()).length >= 100, patiently);
    for (const { phase, message } of await firsts()) expect(`${phase} ${message}`).toMatch(outcome);
    expect(serin.logs()).not.toMatch(/lost the Lease|cannot reach the Lease/);
  });

  test('behind a webhook that hangs holds up no neighbour, and is named by an alert', async () => {
    const rules = [deployed('chart/files/alerts.yaml')];
    const prometheus = await Prometheus.start(rig.sandbox, { scrape: { serin: metricsAddress }, rules });
    // The longest that Kubernetes allows, so that no write has given up its worker when the neighbour is done.
    const { namespace, load } = await under((each) => behindWebhook(rig, each, 30));
    expect([load.requests(), load.open()]).toEqual([16, 16]);

    const alerts = async () =>
      (await prometheus.query('ALERTS{alertname="SerinNamespaceWaiting"}')).map(({ labels }) => labels);
    const isForWorkers = async () => (await alerts()).some(({ resource }) => resource === 'workers');
    await waitFor('the alert', isForWorkers, { timeoutMs: 60_000 });
    expect(new Set((await alerts()).map((labels) => labels.namespace))).toEqual(new Set([namespace]));
  }, 300_000);
});
