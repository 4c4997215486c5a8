import { expect, test } from 'vitest';
import { renderMarkdown } from '../../src/cli/plan/markdown.ts';
import { renderPage } from '../../src/cli/plan/page.ts';
import { renderPlans } from '../../src/cli/plan/summary.ts';
import { assumedRoutes } from '../../src/plan/assumed-routers.ts';
import { planLive } from '../../src/plan/live.ts';
import { Stage } from '../../src/plan/stage.ts';
import { gateway, inPlace, plan, planWith, rollout, stepLines, weights } from './fixtures.ts';

const NAME = 'example/mesh';
const plugin = { plugins: { [NAME]: { anything: true } } };
const builtIn = { plugins: { 'argoproj-labs/gatewayAPI': { httpRoutes: [{ name: 'web', useHeaderRoutes: true }] } } };
const services = { stableService: 'stable', canaryService: 'canary' };
const steps = [...weights(20), { pause: { duration: '10m' } }, ...weights(60), { pause: {} }];
const behind = (router: object, { trafficRouting = {}, ...canary }: any = {}) =>
  rollout({ ...services, steps, ...canary, trafficRouting: { ...router, ...trafficRouting } });

/** All that a plan says but for which router it was. */
const figuresOf = ({ routers: _, routersAssumed: __, notes: ___, ...figures }: any) => figures;

const header = { setHeaderRoute: { name: 'beta', match: [{ headerName: 'beta', headerValue: { exact: 'beta' } }] } };
const experiment = { duration: '1m', templates: [{ name: 'trial', specRef: 'canary', weight: 10 }] };
const pingPong = { pingService: 'ping', pongService: 'pong' };

test.each<[string, object, object?]>([
  ['weights', {}],
  ['a dynamic stable that is aborted', { dynamicStableScale: true }, { whatIf: { type: 'abort', step: 2 } }],
  ['a second update', {}, { whatIf: { type: 'secondUpdate', step: 1 } }],
  ['a finer total', { trafficRouting: { maxTrafficWeight: 1000 } }],
  ['a weighted experiment', { steps: [{ experiment }, ...steps] }],
  ['pingPong', { stableService: undefined, canaryService: undefined, pingPong }],
  [
    'a header route',
    { steps: [{ setCanaryScale: { replicas: 1 } }, header], trafficRouting: { managedRoutes: [{ name: 'beta' }] } },
  ],
])('a router plugin is planned as a built-in router is: %s', async (_, canary, options = {}) => {
  const [assumed, known] = [
    await planWith(options, behind(plugin, canary)),
    await planWith(options, behind(builtIn, canary)),
  ];
  expect(known.outcome).toMatch(/promoted|aborted/);
  expect(figuresOf(assumed)).toEqual(figuresOf(known));
});

test('it may do without Services, but not in place', async () => {
  const alone = behind(plugin, { stableService: undefined, canaryService: undefined });
  expect(stepLines(await plan(alone))).toEqual(stepLines(await plan(behind(gateway))));
  expect((await plan(...inPlace(behind(plugin)))).outcome).toBe('promoted');
  expect((await plan(...inPlace(alone))).problems[0].message).toMatch(/stableService: is missing, but in place/);
});

test('beside other routers, only the plugins are marked, and the others are still checked', async () => {
  const several = { plugins: { ...plugin.plugins, 'example/cdn': {} }, smi: {} };
  expect(await plan(behind(several))).toMatchObject({
    outcome: 'promoted',
    routers: ['SMI', NAME, 'example/cdn'],
    routersAssumed: [NAME, 'example/cdn'],
  });
  const refused = await plan(behind(several, { trafficRouting: { maxTrafficWeight: 1000 } }));
  expect(refused.problems[0].message).toContain('weights for SMI are percentages');
});

test.each([null, 'text', ['a'], 7])('plugins: %j is planned or refused, and does not throw', async (plugins) => {
  expect((await plan(behind({ plugins }))).outcome).toBe(plugins === null ? 'promoted' : 'invalid');
});

test('every format says that the plugin was not loaded', async () => {
  const planned = await plan(behind(plugin));
  const views = [
    renderPlans([planned], (_style, text) => text).join('\n'),
    renderMarkdown([planned]).join('\n'),
    renderPage([{ plan: planned, frames: [] }]),
  ];
  for (const view of views) expect(view).toMatch(/routed by the plugin .*example\/mesh.*planned as any router/);
  for (const view of [...views, JSON.stringify(planned)]) expect(view).toMatch(/example\/mesh.* is not loaded/);
});

test.each([
  ['with Services', services],
  ['without', { stableService: undefined, canaryService: undefined }],
])('in a cluster, %s, the plan goes on from the weight in the status', async (_, named) => {
  const where = { namespace: 'shop', name: 'web' };
  const written: any = { ...behind(plugin, { ...named, dynamicStableScale: true }), metadata: where };
  const selector = written.spec.selector.matchLabels;
  const others = Object.values(services).map((name) => ({
    kind: { apiVersion: 'v1', kind: 'Service', plural: 'services' },
    object: { apiVersion: 'v1', kind: 'Service', metadata: { ...where, name }, spec: { selector } },
  }));
  const stage = new Stage({ rollout: written, others: [...others, ...assumedRoutes(written)] }, 10);
  await stage.run(() => stage.rollout.status?.phase === 'Healthy');
  stage.update();
  await stage.cluster.clock.advance(260_000);
  const live: any = await planLive(stage.cluster, where, { now: stage.cluster.clock.now() });
  await stage.close();
  const whole = await plan(written);
  expect(live).toMatchObject({ routersAssumed: [NAME], live: { start: { canary: 2, stable: 8, weight: 20 } } });
  expect(live.steps).toEqual(
    whole.steps.slice(1).map((step) => ({ ...step, seconds: expect.closeTo(step.seconds - 260, 0) })),
  );
});
