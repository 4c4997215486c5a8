// Metrics alone decide these updates: real Prometheus scrapes real Traefik, which carries real requests to the pods.
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { ANALYSIS_RUN } from '../../../src/api/kinds.ts';
import { cannotRun, Prometheus, type Rig, type Traffic, waitFor, whyNoPrometheus } from '../../rig/index.ts';
import { App } from '../helpers/app.ts';
import { testGatewayTemplates } from './gateway-analysis.ts';

const SHIPPED = parseAllDocuments(readFileSync('examples/analysis/traefik.yaml', 'utf8')).map((each) => each.toJS());

const CANARY = 'service="{{args.namespace}}-canary-80@kubernetescrd"';

const THRESHOLD = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'AnalysisTemplate',
  metadata: { name: 'threshold' },
  spec: {
    args: [{ name: 'prometheus' }, { name: 'namespace' }],
    metrics: [
      {
        name: 'error-rate',
        interval: '1s',
        // Until enough requests have been scraped the result is empty, and meets neither condition.
        successCondition: 'len(result) > 0 && result[0] < 0.05',
        failureCondition: 'any(result, # >= 0.05)',
        inconclusiveLimit: 100,
        consecutiveSuccessLimit: 2,
        provider: {
          prometheus: {
            address: '{{args.prometheus}}',
            query: `(sum(traefik_service_requests_total{${CANARY},code=~"5.."}) or vector(0))
              / (sum(traefik_service_requests_total{${CANARY}}) > 40)`,
          },
        },
      },
    ],
  },
};

// The shipped templates, with windows and bounds that suit a few hundred requests.
const JUDGE = {
  templates: ['traefik-error-rate', 'traefik-latency'],
  args: {
    'stable-service': 'stable',
    'canary-service': 'canary',
    port: '80',
    interval: '1s',
    lag: '1s',
    'clean-error-rate': '30%',
    slow: '5',
    'clean-slow-rate': '30%',
  },
};

export function testTrafficAnalysis(rig: Rig, started: () => Traffic): void {
  const reason = whyNoPrometheus();
  if (reason) {
    cannotRun('analysis of real traffic', reason);
    return;
  }
  let traffic: Traffic;
  let prometheus: Prometheus;

  beforeAll(async () => {
    traffic = started();
    prometheus = await Prometheus.start(rig.sandbox, { scrape: { traefik: await traffic.exposeMetrics(rig) } });
  });

  /** Updates a Rollout of its own under load, and gives its one run once it is at rest. */
  async function update(
    { templates, args, inBackground = false },
    image: string,
    rest: [image: string, phase: string],
  ) {
    const given = Object.entries({ prometheus: prometheus.address, ...args }).map(([name, value]) => ({ name, value }));
    const analysis = {
      templates: templates.map((templateName) => ({ templateName })),
      args: [...given, { name: 'namespace', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }],
    };
    const canary = {
      steps: [{ setWeight: 50 }, inBackground ? { pause: { duration: 3 } } : { analysis }],
      analysis: inBackground ? analysis : undefined,
      scaleDownDelaySeconds: 0,
      abortScaleDownDelaySeconds: 1,
    };
    const app = await App.withoutRollout(rig, { replicas: 2, weights: [], route: 'TraefikService', canary });
    await rig.cluster.apply(app.namespace, THRESHOLD, ...SHIPPED);
    await Promise.all([app.createRoute(), app.createRollout()]);
    await app.restsOn('v1');
    await waitFor('Traefik to serve', async () => (await traffic.sample(app.host, 1)).served.v1, { intervalMs: 300 });

    await traffic.startLoad(app.host, 60);
    try {
      await app.update(image);
      await app.restsOn(...rest);
    } finally {
      await traffic.stopLoad(app.host);
    }
    expect(await traffic.sample(app.host, 20)).toEqual({ served: { [rest[0]]: 20 }, lost: [] });
    const { items } = await rig.cluster.list<any>(ANALYSIS_RUN, { namespace: app.namespace });
    expect(items).toHaveLength(1);
    return { run: items[0].status, rollout: (await app.rollout()).status };
  }

  describe.concurrent.each([
    ['a threshold', { templates: ['threshold'], args: {} }, /error-rate was \[0\.[45]/, [/^\[0\]$/]],
    [
      'the judge',
      JUDGE,
      /the canary is worse than the baseline/,
      Array(2).fill(/^canary 0\/[1-9]\d+, baseline 0\/[1-9]/),
    ],
  ])('%s', (_, gate, reason, values) => {
    test('aborts a canary that returns errors', async ({ annotate }) => {
      // An image's errors are spread over all its pods, so each Rollout has its own.
      const image = `broken-${gate.templates[0]}`;
      await traffic.setErrors(image, 0.5);
      const { run, rollout } = await update(gate, image, ['v1', 'Degraded']);
      await annotate(rollout.message);
      expect(run.phase).toBe('Failed');
      expect(rollout).toMatchObject({ abort: true, message: expect.stringMatching(reason) });
    });

    test('promotes a healthy one', async ({ annotate }) => {
      const { run } = await update(gate, 'v2', ['v2', 'Healthy']);
      await annotate(run.metricResults.map(({ message, phase }) => message ?? phase).join('\n'));
      expect(run.phase).toBe('Successful');
      const last = run.metricResults.map(({ measurements }) => measurements.at(-1).value);
      expect(last).toEqual(values.map((value) => expect.stringMatching(value)));
    });
  });

  testGatewayTemplates(rig, () => ({ traffic, prometheus }));

  test.concurrent('in the background, a judge with no verdict yet holds nothing up', async () => {
    const gate = { ...JUDGE, args: { ...JUDGE.args, 'clean-error-rate': '0%' }, inBackground: true };
    const { run } = await update(gate, 'v2', ['v2', 'Healthy']);
    expect(run).toMatchObject({
      phase: 'Inconclusive',
      message: expect.stringContaining('before the comparison had a verdict'),
    });
  });
}
