// Plugins that misbehave, under the controller on the embedded cluster.
import { describe, expect, test, vi } from 'vitest';
import contour from '../../examples/plugins/contour-router.mjs';
import { ANALYSIS_RUN, ANALYSIS_TEMPLATE, SERVICE } from '../../src/api/kinds.ts';
import { applyPatch } from '../../src/api/merge-patch.ts';
import { RouterBench } from '../../src/plugins/testing/router-bench.ts';
import { guardedRouter } from '../../src/routers/plugins.ts';
import { Shop } from '../controller/shop.ts';
import { answeringLate } from './late-router.ts';

const HTTP_PROXY = { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies' };
const never = () => new Promise(() => {});
const fail = () => {
  throw new Error('out of order');
};

/** `a` uses plugins, and `b` none. Both are then updated, which `b` must finish. */
async function updated(plugins, canary, prepare = (_: Shop) => {}) {
  const shop = new Shop();
  prepare(shop);
  shop.rollout('a', canary);
  shop.rollout('b');
  const stop = shop.start({ plugins: typeof plugins === 'function' ? plugins(shop) : plugins });
  await shop.minute();
  await shop.update('a', 'v2');
  await shop.update('b', 'v2');
  expect(shop.status('b').phase).toBe('Healthy');
  return Object.assign(shop, { stop });
}

describe.for(['in the process', 'on another thread'])('a router plugin %s', (where) => {
  const installing = (router) => (shop: Shop) =>
    router && where === 'on another thread'
      ? answeringLate(router, shop.clock)
      : { routers: router ? [guardedRouter(router)] : [] };
  const canary = {
    stableService: 'stable',
    canaryService: 'canary',
    trafficRouting: { plugins: { 'example/contour': { httpProxy: 'web' } } },
    steps: [{ setWeight: 50 }, { pause: {} }],
  };
  const backends = (stable, canary) => ({
    routes: [
      {
        services: [
          { name: 'stable', weight: stable },
          { name: 'canary', weight: canary },
        ],
      },
    ],
  });
  async function routed(router?) {
    const shop = await updated(installing(router), canary, (shop) => {
      for (const name of ['stable', 'canary']) shop.create(SERVICE, 'a', name, { selector: { app: 'web' } });
      shop.create(HTTP_PROXY, 'a', 'web', backends(100, 0));
    });
    return { ...shop.status('a'), spec: shop.store.get({ kind: HTTP_PROXY, namespace: 'a', name: 'web' }).spec };
  }
  const splitting = (change) => ({
    ...contour,
    read(...args) {
      const [splitter] = contour.read(...args).splitters;
      return { splitters: [{ ...splitter, ...change(splitter) }], selectors: [] };
    },
  });
  const patching = (patch) =>
    splitting(({ withSplit }) => ({ withSplit: (split) => applyPatch(withSplit(split), patch) }));
  const service = { kind: SERVICE, namespace: 'a', name: 'stable' };

  test('cannot do without Services that select a revision', async () => {
    const router = {
      ...contour,
      check: () => [],
      read: (routing, get) => contour.read({ ...routing, services: { stable: 'stable', canary: 'canary' } }, get),
    };
    const shop = await updated(installing(router), { trafficRouting: canary.trafficRouting }, (shop) =>
      shop.create(HTTP_PROXY, 'a', 'web', backends(100, 0)),
    );
    expect(shop.status('a').message).toContain('nothing ties the stable backend to a revision');
  });

  test('may use `this` in a splitter', async () => {
    const router = splitting((inner) => ({
      inner,
      withSplit(split) {
        return this.inner.withSplit(split);
      },
    }));
    expect(await routed(router)).toMatchObject({ phase: 'Paused', spec: backends(50, 50) });
  });

  test('may report a rejection, which is no confirmation, and rules that lead only to the stable', () => {
    const inner = splitting(() => ({ confirmed: true, rejection: 'no\n'.repeat(1000) }));
    const stableOnlyRules = ['spec.routes[1] of HTTPProxy "web"'];
    const router = guardedRouter({ ...inner, read: (...args) => ({ ...inner.read(...args), stableOnlyRules }) });
    expect(new RouterBench(router, canary).read()).toMatchObject({
      splitters: [{ confirmed: false, rejection: expect.stringMatching(/^[no ]{299}…$/) }],
      stableOnlyRules,
    });
  });

  test('moves traffic', async () => {
    expect(await routed(contour)).toMatchObject({ phase: 'Paused', spec: backends(50, 50) });
  });

  test.for([
    [
      'is not installed',
      undefined,
      'the router plugin "example/contour" is not installed; add it to trafficRouterPlugins',
    ],
    ['throws in check', { ...contour, check: fail }, 'the router plugin "Contour" failed: out of order'],
    ['throws in reads', { ...contour, reads: fail }, 'out of order'],
    ['throws in read', { ...contour, read: fail }, 'out of order'],
    ['is async', { ...contour, read: async () => fail() }, 'read returned a promise'],
    ['reads no split', { ...contour, read: () => ({ splitters: [], selectors: [] }) }, 'invalid result.splitters'],
    ['reads no number', splitting(() => ({ weights: [Number.NaN] })), 'invalid result.splitters[0].weights[0]'],
    ['gives no words for a rejection', splitting(() => ({ rejection: true })), 'invalid result.splitters[0].rejection'],
    ['changes its input', splitting(({ object }) => object.spec.routes.pop()), 'Cannot delete property'],
    ['gives the canary more', patching({ spec: backends(0, 100) }), 'does not read back'],
    ['returns another object', patching({ metadata: { name: 'other' } }), 'with its identity'],
    ['forges a stamp', patching({ metadata: { annotations: { 'serin.dev/traffic': '{}' } } }), 'traffic stamp'],
    ['names an undeclared object', splitting(() => ({ ref: service })), 'which reads and lists do not name'],
    [
      'would change a Service',
      { ...splitting(() => ({ ref: service })), reads: (routing) => [...contour.reads(routing), service] },
      'which no router may change',
    ],
  ])('that %s moves nothing, and is named in its own Rollout', async ([, router, words]) => {
    const { message, spec } = await routed(router);
    expect(message).toMatch(/^InvalidSpec: /);
    expect(message).toContain(words);
    expect(spec).toEqual(backends(100, 0));
  });
});

describe('a metric plugin', () => {
  const metrics = [
    { name: 'm', successCondition: 'result == 7', consecutiveErrorLimit: 0, provider: { plugin: { p: { n: 7 } } } },
  ];
  const canary = { steps: [{ analysis: { templates: [{ templateName: 't' }] } }] };
  const measured = (provider?) =>
    updated({ metrics: new Map(provider && [['p', provider]]) }, canary, (shop) =>
      shop.create(ANALYSIS_TEMPLATE, 'a', 't', { metrics }),
    );

  test('is given its settings, and judged by the conditions', async () => {
    const measure = async ({ metric }) => ({ type: 'result', result: metric.provider.plugin.p.n, value: '7' });
    expect((await measured({ measure })).status('a').phase).toBe('Healthy');
  });

  test('that is not installed holds a Rollout, and ends a run', async () => {
    const shop = await measured();
    shop.create(ANALYSIS_RUN, 'a', 'alone', { metrics });
    await shop.minute();
    expect(shop.status('a').message).toMatch(/^InvalidSpec: .*steps\[0\].*the metric plugin "p" is not installed/);
    expect(shop.store.list(ANALYSIS_RUN)).toMatchObject([
      { status: { phase: 'Error', message: expect.stringContaining('"p" is not installed') } },
    ]);
  });

  test.for([
    ['throws', { measure: fail }, 'out of order'],
    ['never answers', { measure: never }, 'no answer within 5 minutes'],
    ['answers nonsense', { measure: async () => ({ type: 'verdict', phase: 'Fine' }) }, 'invalid result.phase'],
    ['has an async check', { measure: never, check: async () => fail() }, 'check returned a promise'],
    ['refuses its settings', { measure: never, check: () => [{ path: ['n'], message: 'is odd' }] }, 'n: is odd'],
  ])('that %s aborts its own Rollout', async ([, provider, words]) => {
    const shop = await measured(provider);
    await shop.clock.advance(5 * 60_000);
    expect(shop.status('a')).toMatchObject({ abort: true, message: expect.stringContaining(words) });
  });
});

describe('a step plugin', () => {
  const canary = { steps: [{ setWeight: 50 }, { plugin: { name: 'p', config: { n: 1 } } }] };
  const pluginsOf = (step) => ({ steps: new Map([['p', step]]) });
  const running = async () => ({ phase: 'Running', state: { ticket: 4 } });
  const entries = (shop) => shop.status('a').canary.stepPluginStatuses;

  test.for([
    ['throws', fail, 'out of order'],
    ['never answers', never, 'it gave no answer within 30s'],
    ['answers nonsense', async () => ({ phase: 'Done' }), 'run returned an invalid result.phase'],
    [
      'keeps too much',
      async () => ({ phase: 'Successful', state: { a: 'a'.repeat(20_000) } }),
      'run returned an invalid result.state: is over',
    ],
  ])('that %s holds its own Rollout, and no abort', async ([, run, words]) => {
    const shop = await updated(pluginsOf({ run, abort: never }), canary);
    expect(shop.status('a').message).toContain(`step plugin "p" will be tried again: ${words}`);
    shop.store.patch(shop.ref('a'), { status: { abort: true } }, 'status');
    await shop.clock.advance(20_000);
    expect([shop.status('a').updatedReplicas, entries(shop)[1].phase]).toEqual([0, 'Running']);
    await shop.minute();
    expect(entries(shop)[1]).toMatchObject({ operation: 'Abort', phase: 'Failed', executions: 1 });
  });

  test('is tried again ever later, with its last state', async () => {
    const calls = [];
    const run = async ({ state }, { clock }) => (calls.push({ state, at: clock.now() }) === 1 ? running() : fail());
    const shop = await updated(pluginsOf({ run }), canary);
    await shop.clock.advance(120_000);
    expect(calls.slice(1, 8).map(({ at }, i) => (at - calls[i].at) / 1000)).toEqual([10, 5, 10, 20, 40, 60, 60]);
    expect(calls.at(-1).state).toEqual({ ticket: 4 });
  });

  test('gets the same call from the next controller', async () => {
    const [first, second] = [vi.fn(never), vi.fn(async () => ({ phase: 'Successful' }))];
    const shop = await updated(pluginsOf({ run: first }), canary);
    shop.stop();
    shop.start({ plugins: pluginsOf({ run: second }) });
    await shop.clock.advance(120_000);
    expect([second.mock.calls.map(([{ id }]) => id), shop.status('a').phase]).toEqual([
      [first.mock.calls[0][0].id],
      'Healthy',
    ]);
  });

  test('is terminated with its old config when the steps change, before the new ones run', async () => {
    const calls = new Set();
    const noting =
      (operation) =>
      ({ config, state }) =>
        calls.add(`${operation} ${config.n} ${state?.ticket}`) && running();
    const shop = await updated(pluginsOf({ run: noting('run'), terminate: noting('terminate') }), canary);
    const steps = [{ plugin: { name: 'p', config: { n: 2 } } }];
    shop.store.patch(shop.ref('a'), { spec: { strategy: { canary: { steps } } } });
    await shop.minute();
    expect([...calls]).toEqual(['run 1 undefined', 'run 1 4', 'terminate 1 4', 'run 2 undefined', 'run 2 4']);
  });

  test("goes on from Argo Rollouts' entry", async () => {
    const shop = await updated(pluginsOf({ run: running }), canary);
    shop.stop();
    shop.store.patch(shop.ref('a'), { status: { serin: null } }, 'status');
    const run = vi.fn(async () => ({ phase: 'Successful' }));
    shop.start({ plugins: pluginsOf({ run }) });
    await shop.minute();
    expect(run.mock.calls).toMatchObject([[{ config: { n: 1 }, state: { ticket: 4 } }, {}]]);
    expect(shop.status('a').phase).toBe('Healthy');
  });
});
