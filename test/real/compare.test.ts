// The compare provider on a real Prometheus, which scrapes made-up history from an exporter on loopback.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { systemClock } from '../../src/cluster/clock.ts';
import { filled, literalValues } from '../../src/core/analysis/arguments.ts';
import { readingOf } from '../../src/core/analysis/reading.ts';
import { checkMetrics, runSpecOf } from '../../src/core/analysis/templates.ts';
import { builtInProviders } from '../../src/providers/built-in/index.ts';
import { cannotRun, Prometheus, waitFor, whyNoPrometheus } from '../rig/index.ts';
import { Sandbox } from '../rig/sandbox.ts';
import { GATEWAY_STEP, gatewayTemplates } from './helpers/gateway-templates.ts';

const START = Date.now() - 600_000;
const STEPS = 21;
const _ = undefined;

const history: string[] = [];

/** One sample every 10 s, of which the first is at START. */
function series(name: string, values: (number | undefined)[] | number) {
  const all = typeof values === 'number' ? Array.from({ length: STEPS }, (_, i) => 5000 + values * i) : values;
  history.push(...all.flatMap((value, i) => (value === undefined ? [] : [`${name} ${value} ${START + 10_000 * i}\n`])));
}

const RISES = {
  steady: [[1000, 1010, 1020, 1030, 1040, 1050, 1060], 60],
  born: [[_, _, _, _, 7, 7, 9], 9],
  ended: [[1000, 1005, 1008], 8],
  unscraped: [[1000, 1010, _, _, _, 1050, 1060], 60],
  // What came in the window of a reset, and before it, is lost.
  reset: [[1000, 1010, 1020, 1030, 1040, 5, 15], 45],
  overtaken: [[0, 10, 20, 30, 2, 25, 50], 80],
} as const;
for (const [name, [values]] of Object.entries(RISES)) series(`requests{of="${name}"}`, [...values]);
series('requests{of="stable",code="200"}', 990);
series('requests{of="stable",code="500"}', 10);
series('requests{of="alike",code="200"}', 495);
series('requests{of="alike",code="500"}', 5);
series('requests{of="late"}', [_, 1e6, 1e6 + 1, 1e6 + 2]);
series('bytes{of="sum"}', 1e11);

// As each proxy names them. A fifth of the canary's requests fail, another fifth are slow, and the stable has neither.
const PROXIES = {
  traefik: {
    args: { 'stable-service': 'web', 'canary-service': 'web-canary', port: '80' },
    names: ['traefik_service_requests_total', 'code', 'traefik_service_request_duration_seconds', '0.3'],
    sides: ['service="shop-web-canary-80@kubernetescrd"', 'service="shop-web-80@kubernetescrd"'],
  },
  nginx: {
    args: { 'stable-ingress': 'web' },
    names: ['nginx_ingress_controller_requests', 'status', 'nginx_ingress_controller_request_duration_seconds', '0.5'],
    sides: ['shop-web-canary-80', ''].map((canary) => `namespace="shop",ingress="web",canary="${canary}"`),
  },
  istio: {
    args: { 'stable-hash': 'old', 'canary-hash': 'new' },
    // Prometheus 3 stores le="500" so.
    names: ['istio_requests_total', 'response_code', 'istio_request_duration_milliseconds', '500.0'],
    sides: ['new', 'old'].map(
      (hash) => `reporter="destination",destination_workload_namespace="shop",rollouts_pod_template_hash="${hash}"`,
    ),
  },
};
for (const { names, sides } of Object.values(PROXIES)) {
  const [requests, code, duration, le] = names;
  series(`${requests}{${sides[0]},${code}="503"}`, 20);
  for (const [i, labels] of sides.entries()) {
    series(`${requests}{${labels},${code}="200"}`, i ? 900 : 80);
    series(`${duration}_count{${labels}}`, i ? 900 : 100);
    series(`${duration}_bucket{${labels},le="${le}"}`, i ? 900 : 80);
    series(`${duration}_bucket{${labels},le="+Inf"}`, i ? 900 : 100);
  }
}

// Traefik's two names for the backend of an HTTPRoute. Each has a namespace of its own, so that neither hides the other.
const BACKENDS = {
  old: (namespace: string, service: string) => `${namespace}-${service}-http-80`,
  new: (namespace: string, service: string, route = 'web') =>
    `httproute-${namespace}-${route}-gw-default-public-ep-web-0-0123456789abcdef0123-svc-${namespace}-${service}-1`,
};

/** Of its requests at each step, `bad` fail and as many are slow. */
function backend(name: string, total: number, bad: number, provider = 'kubernetesgateway') {
  const label = `service="${name}@${provider}"`;
  series(`traefik_service_requests_total{${label},code="200"}`, total - bad);
  series(`traefik_service_requests_total{${label},code="503"}`, bad);
  series(`traefik_service_request_duration_seconds_count{${label}}`, total);
  series(`traefik_service_request_duration_seconds_bucket{${label},le="0.3"}`, total - bad);
  series(`traefik_service_request_duration_seconds_bucket{${label},le="+Inf"}`, total);
}

for (const [namespace, nameOf] of Object.entries(BACKENDS)) {
  backend(nameOf(namespace, 'web'), 900, 0);
  backend(nameOf(namespace, 'web-canary'), 100, 20);
  for (const service of ['web', 'web-canary']) {
    for (const other of [`${namespace}2`, `${namespace}-eu`, `my-${namespace}`, `my-svc-${namespace}`])
      backend(nameOf(other, service), 7, 1);
    for (const other of [`${service}2`, `${service}-2`, `${service}-http`, `${service}-http-80`, `my-${service}`])
      backend(nameOf(namespace, other), 7, 1);
    backend(nameOf(namespace, service), 7, 1, 'kubernetescrd');
  }
}
// The namespace and the Service of these two pairs join to the same text.
backend(BACKENDS.new('a', 'b-web'), 900, 0);
backend(BACKENDS.new('a', 'b-web-canary'), 100, 20);
backend(BACKENDS.new('a-b', 'web'), 7, 1);
backend(BACKENDS.new('a-b', 'web-canary'), 7, 1);

describe('compare, on Prometheus', () => {
  const reason = whyNoPrometheus();
  if (reason) return cannotRun('compare, on Prometheus', reason);
  const exporter = createServer((_, response) => response.end(history.join('')));
  const { compare } = builtInProviders();
  let [sandbox, address] = [undefined as Sandbox | undefined, ''];

  beforeAll(async () => {
    sandbox = new Sandbox();
    await once(exporter.listen(0, '127.0.0.1'), 'listening');
    const scrape = { made: `127.0.0.1:${(exporter.address() as any).port}` };
    const prometheus = await Prometheus.start(sandbox, { scrape, intervalMs: 2000 });
    await waitFor('a scrape', async () => (await prometheus.query('last_over_time(requests[1h])')).length > 0);
    address = prometheus.address;
  });
  afterAll(async () => {
    await sandbox?.close();
    exporter.close();
  });

  const side = (name) => ({ total: `requests{of="${name}"}`, bad: `requests{of="${name}",code="500"}` });
  const comparing = (canary, settings = {}) => ({
    name: 'errors',
    interval: '30s',
    provider: { compare: { prometheus: { address }, canary: side(canary), baseline: side('stable'), ...settings } },
  });

  /** Measures at each of these seconds after START. Only the stored state lasts from one call to the next. */
  async function measureAt(seconds: number[], metric, { state = {}, others = [] as object[] } = {}) {
    const readings: any[] = [];
    for (const second of seconds) {
      const now = START + 1000 * second;
      const tools: any = {
        clock: { ...systemClock, now: () => now },
        signal: AbortSignal.timeout(60_000),
        conceal() {},
      };
      const task: any = { run: { spec: { metrics: [metric, ...others] } }, metric, state };
      const observation = await compare.measure(task, tools);
      // A secret such as a tenant's number must not spoil the state.
      state = readingOf(observation, { metric, pending: _, startedAt: now, endedAt: now, secrets: ['1'] }).state as any;
      readings.push({ ...observation, state });
    }
    return readings;
  }

  const lastOf = async (...args: Parameters<typeof measureAt>) => (await measureAt(...args)).at(-1);

  test.for(Object.entries(RISES))('counts a series that is %s', async ([name, [, rise]]) => {
    // With samples on the windows' edges, and off them.
    for (const start of [0, 4]) {
      const { value } = await lastOf([start, start + 90], comparing(name));
      expect(value).toBe(`canary 0/${rise}, baseline 60/6000`);
    }
  });

  test('waits for a whole window, and for the lag', async () => {
    const [first, early, due] = await measureAt([0, 59, 60], comparing('alike'));
    expect([first, early]).toMatchObject(Array(2).fill({ type: 'pending', resumeAt: START + 60_000 }));
    expect(due).toMatchObject({ phase: 'Inconclusive', final: false, value: 'canary 15/1500, baseline 30/3000' });
  });

  test('reaches the same verdict, in the same window, whenever it looks', async () => {
    const metric = comparing('alike', { tolerance: '100%' });
    const often = await measureAt([0, 60, 61, 95, 95, 120, 150, 180, 210], metric);
    const verdict = often.find(({ final }) => final);
    expect(verdict).toMatchObject({ phase: 'Successful', message: expect.stringContaining('less than 100% worse') });
    expect(await lastOf([0, 230], metric)).toEqual(verdict);
  });

  test('is Inconclusive at its deadline, and names a selector that matches nothing', async () => {
    expect(await lastOf([0, 200], comparing('misspelt', { deadline: '1m' }))).toMatchObject({
      phase: 'Inconclusive',
      final: true,
      message: expect.stringMatching(/^no verdict by the deadline.* in 2 windows .*canary.total has no samples/),
    });
  });

  test("does not take a counter's whole past for one window when Prometheus has only just found it", async () => {
    const [, first, second] = await measureAt([0, 60, 90], comparing('steady', { baseline: side('late') }));
    expect(first.message).toContain('baseline.total matches no series');
    expect(second.value).toBe('canary 0/30, baseline 0/0');
  });

  test("shares alpha with the run's other comparisons", async () => {
    const others = [comparing('alike'), { provider: { web: {} } }];
    expect((await lastOf([0, 60], comparing('alike'), { others })).message).toMatch(/to fail is \S+ \(40 is needed/);
  });

  test.for([
    [{ baseline: { total: 'requests{of="stable"}', good: 'requests{le="7"}' } }, {}, 'baseline.good matches no series'],
    [{ canary: { total: 'bytes', bad: 'none' } }, {}, 'select counters of requests'],
    [{ canary: { total: 'requests{of=}', bad: 'none' } }, {}, 'parse error'],
    [{ alpha: 'small' }, {}, 'provider.compare.alpha is "small"'],
    [{}, { judge: '{"version":2}' }, 'from a later version'],
  ] as const)('reports %j %j as an error', async ([settings, state, message]) => {
    await expect(measureAt([0, 60], comparing('alike', settings), { state })).rejects.toThrow(message);
  });

  test.for(Object.entries(PROXIES))("reads %s's series with the shipped templates", async ([proxy, { args }]) => {
    const templates = parseAllDocuments(readFileSync(`examples/analysis/${proxy}.yaml`, 'utf8')).map((each) =>
      each.toJS(),
    );
    expect(templates.map(({ metadata }) => metadata.name)).toEqual([`${proxy}-error-rate`, `${proxy}-latency`]);
    for (const { spec } of templates) {
      expect(checkMetrics(spec)).toEqual([]);
      const given = Object.entries({ prometheus: address, namespace: 'shop', ...args });
      const metric = filled(spec.metrics[0], new Map([...literalValues(spec.args), ...given]));
      expect(await lastOf([0, 60], metric)).toMatchObject({ phase: 'Failed', value: 'canary 60/300, baseline 0/2700' });
    }
  });

  describe('the Gateway API templates', () => {
    /** The last reading of each metric of the run that the example's step makes. */
    function readings(given: object, seconds = [0, 60]) {
      const templates = gatewayTemplates({ prometheus: address });
      const all = { 'stable-service': 'web', 'canary-service': 'web-canary', ...given };
      const args = Object.entries(all).map(([name, value]) => ({ name, value }));
      const find = ({ name }) => templates.find(({ metadata }) => metadata.name === name);
      const { spec } = runSpecOf({ templates: GATEWAY_STEP.templates, args }, 'any', find) as any;
      return Promise.all(spec.metrics.map((metric) => lastOf(seconds, filled(metric, literalValues(spec.args)))));
    }

    const OWN = Array(2).fill({ phase: 'Failed', value: 'canary 60/300, baseline 0/2700' });

    test.for(Object.keys(BACKENDS))("count no neighbour's requests under Traefik's %s names", async (namespace) => {
      expect(await readings({ namespace })).toMatchObject(OWN);
    });

    test('tell names that join to the same text apart by their route', async () => {
      const names = { namespace: 'a', 'stable-service': 'b-web', 'canary-service': 'b-web-canary' };
      expect(await readings({ ...names, route: 'a-web' })).toMatchObject(OWN);
    });

    test.for([
      { namespace: 'ne' },
      { namespace: '' },
      { namespace: 'old', 'canary-service': 'web-can' },
      { namespace: 'new', 'stable-service': 'we' },
      { namespace: 'new', 'service-label': 'exported_service' },
    ])('pass nothing when %j matches no series', async (given) => {
      const end = { phase: 'Inconclusive', final: true, value: expect.stringMatching(/^canary 0\/0,/) };
      expect(await readings({ ...given, deadline: '1m' }, [0, 200])).toMatchObject([end, end]);
    });
  });
});
