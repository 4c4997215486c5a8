// The shipped templates for Gateway API decide these updates, from what Traefik counts of an HTTPRoute's requests.
import { beforeAll, describe, expect, test } from 'vitest';
import { ANALYSIS_RUN } from '../../../src/api/kinds.ts';
import { type Prometheus, type Rig, type Traffic, waitFor } from '../../rig/index.ts';
import { FULL } from '../../suite/full.ts';
import { App } from '../helpers/app.ts';
import { GATEWAY_STEP, gatewayTemplates } from '../helpers/gateway-templates.ts';
import { ROUTES } from '../helpers/routes.ts';

export function testGatewayTemplates(rig: Rig, started: () => { traffic: Traffic; prometheus: Prometheus }): void {
  describe.concurrent('the Gateway API templates', () => {
    let traffic: Traffic;
    let prometheus: Prometheus;

    beforeAll(async () => {
      ({ traffic, prometheus } = started());
      await rig.cluster.apply('', ...gatewayTemplates({ prometheus: prometheus.address, interval: '1s', lag: '1s' }));
    });

    /** An image's errors are spread over all its pods, so a case that sets any has images of its own. */
    async function deploy(image: string, setWeight: number, args: object[] = []) {
      const analysis = { ...GATEWAY_STEP, args: [...GATEWAY_STEP.args, ...args] };
      const canary = { steps: [{ setWeight }, { analysis }], scaleDownDelaySeconds: 0, abortScaleDownDelaySeconds: 1 };
      const app = await App.withoutRollout(rig, { replicas: 2, weights: [], route: 'HTTPRoute', canary });
      app.options.spec = { template: app.template(image) };
      await Promise.all([app.createRoute(), app.createRollout()]);
      await app.restsOn(image);
      await waitFor('Traefik to serve', async () => (await traffic.sample(app.host, 1)).served[image]);
      return app;
    }

    async function runOf({ namespace }: App) {
      return (await rig.cluster.list<any>(ANALYSIS_RUN, { namespace })).items[0]?.status;
    }

    /** The load lasts only as long as the run, since the cases beside this one need the processor. */
    async function update(app: App, image: string, perSecond: number) {
      await app.update(image);
      await app.until('the analysis step', ({ status }) => status.currentStepIndex === 1);
      await traffic.startLoad(app.host, perSecond);
      try {
        const what = async () => `a verdict, not ${JSON.stringify(await runOf(app))}`;
        await waitFor(what, async () => (await runOf(app))?.completedAt, { timeoutMs: 150_000, intervalMs: 400 });
      } finally {
        await traffic.stopLoad(app.host);
      }
      const { metricResults } = await runOf(app);
      return {
        phases: Object.fromEntries(metricResults.map(({ name, phase }) => [name, phase])),
        said: metricResults.map(({ name, message }) => `${name}: ${message}`).join('\n'),
      };
    }

    /** Serves only errors, under load, from Services of the same names in a namespace whose name starts with the app's. */
    async function startNeighbourOf(app: App) {
      const namespace = `${app.namespace}-eu`;
      const host = `${namespace}.test`;
      const object = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
      const service = { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 8080 }] };
      await traffic.setErrors('neighbour', 1);
      await rig.cluster.apply('', object('v1', 'Namespace', namespace, {}));
      const [route]: any[] = ROUTES.HTTPRoute.objects(host);
      route.spec.rules[0].backendRefs[1].weight = 100;
      await rig.cluster.apply(
        namespace,
        object('apps/v1', 'Deployment', 'web', {
          selector: { matchLabels: service.selector },
          template: app.template('neighbour'),
        }),
        ...['stable', 'canary'].map((name) => object('v1', 'Service', name, service)),
        route,
      );
      await traffic.startLoad(host, 20);
      const errors = `traefik_service_requests_total{service=~".*${namespace}-(stable|canary)-.*",code="500"}`;
      await waitFor("the neighbour's errors", async () => (await prometheus.query(errors)).length === 2);
      return host;
    }

    const PASSED = { 'error-rate': 'Successful', latency: 'Successful' };

    test('abort a canary that returns errors', async ({ annotate }) => {
      await traffic.setErrors('gateway-broken', 0.5);
      const app = await deploy('v1', 50);
      const { phases, said } = await update(app, 'gateway-broken', 60);
      await annotate(said);
      expect(phases['error-rate']).toBe('Failed');
      expect(said).toMatch(/error-rate: the canary is worse .* the baseline 0 bad of [1-9]/);
      await app.restsOn('v1', 'Degraded');
    });

    // Errors on both sides settle the comparison with a tenth of the requests that a clean release needs.
    test('promote one that returns no more errors than the stable version', async ({ annotate }) => {
      await Promise.all(['flaky-1', 'flaky-2'].map((image) => traffic.setErrors(image, 0.2)));
      const app = await deploy('flaky-1', 80);
      const { phases, said } = await update(app, 'flaky-2', 600);
      await annotate(said);
      expect(phases).toEqual(PASSED);
      expect(said).toContain('error-rate: the canary is less than 50% worse');
      await app.restsOn('flaky-2');
    });

    test.runIf(FULL)('promote a clean one beside a neighbour that fails', { timeout: 300_000 }, async (context) => {
      const app = await deploy('v1', 90);
      const neighbour = await startNeighbourOf(app);
      const { phases, said } = await update(app, 'v2', 1000).finally(() => traffic.stopLoad(neighbour));
      await context.annotate(said);
      expect(phases).toEqual(PASSED);
      expect(said).toMatch(/error-rate: .* below 0.1%.* the canary had 0 bad of .* the baseline 0 bad of [1-9]/);
      await app.restsOn('v2');
    });

    test.runIf(FULL)('abort a slow one', async ({ annotate }) => {
      await traffic.setDelay('slow', 400);
      const app = await deploy('v1', 50);
      const { phases, said } = await update(app, 'slow', 60);
      await annotate(said);
      expect(phases).toEqual({ 'error-rate': 'Inconclusive', latency: 'Failed' });
      await app.restsOn('v1', 'Degraded');
    });

    test.runIf(FULL)('pause one that gets no requests', async ({ annotate }) => {
      const app = await deploy('v1', 0, [{ name: 'deadline', value: '5s' }]);
      const { phases, said } = await update(app, 'v2', 60);
      await annotate(said);
      expect(phases).toEqual({ 'error-rate': 'Inconclusive', latency: 'Inconclusive' });
      expect(said).toMatch(/no verdict by the deadline.* the canary had no requests and the baseline 0 bad of [1-9]/);
      await app.until('a pause', ({ status }) => status.phase === 'Paused' && status.currentStepIndex === 1);
    });
  });
}
