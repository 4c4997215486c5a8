import { setMaxListeners } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DEPLOYMENT, REPLICA_SET, ROLLOUT, SERVICE } from '../../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { type Call, intercept, isWrite } from '../../../src/cluster/intercept.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { runController } from '../../../src/controllers/controller.ts';
import { ROUTE_KINDS } from '../../../src/routers/built-in/gateway/settings.ts';
import { silentLog } from '../../../src/runtime/log.ts';
import { service, templateOf } from '../../scenarios/runner/manifests.ts';
import { type Site, shopOn, testDeletion } from './suite.ts';

const namespace = 'shop';
const { httpRoute: HTTP_ROUTE } = ROUTE_KINDS;

function open() {
  const broken = new Set<string | undefined>();
  const cluster = new EmbeddedCluster({
    podStartup: (_, { spec }) => (broken.has(spec?.containers?.[0]?.image) ? Infinity : 3000),
  });
  const { clock, store } = cluster;
  const faults = { refuses: (_: Call): boolean => false, stalls: (_: Call): boolean => false };
  const connection = intercept(cluster, (call, send) => {
    if (faults.refuses(call)) return Promise.reject(new ApiError(403, 'denied by a webhook'));
    return faults.stalls(call) ? new Promise(() => {}) : send();
  });
  let stop = new AbortController();
  const site: Site = {
    cluster,
    namespace,
    startController() {
      stop = new AbortController();
      setMaxListeners(0, stop.signal);
      void runController({ cluster: connection, clock, log: silentLog, signal: stop.signal });
    },
    stopController: async () => stop.abort(),
    remove: async (kind, name, cascade) => store.delete({ kind, namespace, name }, {}, cascade),
    breakPods: (image) => broken.add(image),
    async run(command) {
      const [, name = '', within = '', patch = ''] =
        /^kubectl patch rollout (\S+) -n (\S+) --type merge -p '(.*)'$/.exec(command) ?? [];
      store.patch({ kind: ROLLOUT, namespace: within, name }, JSON.parse(patch));
    },
    async until(what, condition) {
      for (let second = 0; !(await condition()); second++) {
        if (second === 300) throw new Error(`gave up waiting for ${what}`);
        await clock.advance(1000);
      }
    },
    letTimePass: () => clock.advance(30_000),
  };
  site.startController();
  onTestFinished(site.stopController);
  return { ...site, faults, clock, store };
}

async function setUp() {
  const site = open();
  return { ...site, ...(await shopOn(site)) };
}

describe('on the embedded cluster', () => testDeletion(async () => open()));

test('each stage of a hand-back has settled before the next begins', async () => {
  const shop = await setUp();
  await shop.migrated();
  await shop.update(DEPLOYMENT, 'legacy');
  const times: Record<string, number> = {};
  shop.store.onChange(({ kind, after }: any) => {
    const isReset = kind.kind === 'HTTPRoute' && after.spec.rules[0].backendRefs[1].weight === 0;
    if (kind.kind === 'Deployment' && after.status.availableReplicas === 2) times.pods ??= shop.clock.now();
    if (kind.kind === 'Service') times.selectors ??= shop.clock.now();
    if (isReset) times.routes ??= shop.clock.now();
    if (kind.kind === 'Rollout' && !after) times.gone ??= shop.clock.now();
  });
  await Promise.all([
    shop.remove(ROLLOUT, 'web', 'background'),
    shop.patch(DEPLOYMENT, 'legacy', { spec: { replicas: 1 } }),
  ]);
  await shop.gone();
  const { pods = 0, selectors = 0, routes = 0, gone = 0 } = times;
  expect([selectors - pods, routes - selectors, gone - routes]).toEqual([0, 5000, 5000]);
  expect(await shop.warning('UnapprovedTemplate')).toContain('check its image');
});

test('a Rollout that was migrated without the finalizer gets it, and keeps any other', async () => {
  const shop = await setUp();
  await shop.migrated();
  await shop.patch(ROLLOUT, 'web', { metadata: { finalizers: ['example.com/hold'] } });
  await shop.letTimePass();
  expect((await shop.get(ROLLOUT)).metadata.finalizers).toEqual(['example.com/hold', 'serin.dev/hand-back']);
  await shop.remove(ROLLOUT, 'web', 'background');
  await shop.released();
  expect([(await shop.get(ROLLOUT)).metadata.finalizers, await shop.size()]).toEqual([['example.com/hold'], 2]);
});

test("the workload's size is its autoscaler's once it has been given back", async () => {
  const shop = await setUp();
  await shop.migrated({ replicas: 6 });
  await shop.remove(ROLLOUT, 'web', 'background');
  await shop.clock.advance(1000);
  expect(await shop.size()).toBe(6);
  await shop.patch(DEPLOYMENT, 'legacy', { spec: { replicas: 3 } });
  await shop.gone();
  expect(await shop.size()).toBe(3);
});

test.each(['patch', 'get'])('a refusal to %s the workload holds the deletion, and the status says so', async (verb) => {
  const shop = await setUp();
  await shop.migrated();
  shop.faults.refuses = (call) => call.kind.kind === 'Deployment' && call.verb === verb;
  await shop.remove(ROLLOUT, 'web', 'background');
  await shop.clock.advance(700_000);
  expect((await shop.get(ROLLOUT)).status.message).toMatch(
    /^ProgressDeadlineExceeded: .*Deployment "legacy": denied by a webhook/,
  );
  expect(await shop.warning('ProgressDeadlineExceeded')).toContain('kubectl patch rollout web -n shop');
  shop.faults.refuses = () => false;
  await shop.gone();
  expect(await shop.size()).toBe(2);
});

test.each(['start', 'patch', 'get'])('a workload that fails to %s stops no retreat', async (verb) => {
  const shop = await setUp();
  await shop.migrated();
  await shop.update(DEPLOYMENT, 'legacy');
  await shop.stopController();
  shop.faults.refuses = (call) => call.kind.kind === 'Deployment' && call.verb === verb;
  await shop.patch(DEPLOYMENT, 'legacy', { spec: { template: templateOf('v1') } });
  await shop.remove(ROLLOUT, 'web', 'background');
  shop.breakPods('v1');
  shop.startController();
  await shop.until('the retreat', async () => (await shop.weights())[1] === 0);
  await shop.patch(ROLLOUT, 'web', { spec: { replicas: 3 } });
  await shop.until('the scaling', async () => (await shop.sizes()).v1 === 3);
  expect((await shop.get(ROLLOUT)).status.message).toContain('the deletion is waiting');
  expect(await shop.hash()).toBeDefined();
});

test('a rejected route that cannot be read afresh stops no abort that has another cause', async () => {
  const shop = await setUp();
  await shop.migrated();
  await shop.update(DEPLOYMENT, 'legacy');
  const parents = [{ conditions: [{ type: 'Accepted', status: 'False' }] }];
  await shop.cluster.patch({ kind: HTTP_ROUTE, namespace, name: 'web' }, { status: { parents } }, 'status');
  await shop.letTimePass();
  shop.faults.refuses = (call) => call.kind.kind === 'HTTPRoute' && call.verb === 'get';
  await shop.remove(ROLLOUT, 'web', 'background');
  await shop.letTimePass();
  expect([(await shop.get(ROLLOUT)).status.abort, await shop.weights()]).toEqual([true, [100, 0]]);
});

test('a route that refuses writes keeps the record on the Services, but not the hash', async () => {
  const shop = await setUp();
  await shop.inMidUpdate();
  shop.faults.refuses = (call) => isWrite(call) && call.kind.kind === 'HTTPRoute';
  await shop.remove(ROLLOUT, 'web', 'background');
  await shop.letTimePass();
  expect([await shop.hash(), await shop.weights()]).toEqual([undefined, [75, 25]]);
  shop.faults.refuses = () => false;
  await shop.released();
  expect(await shop.weights()).toEqual([100, 0]);
});

test('a cache that has yet to show the ReplicaSets releases nothing', async () => {
  const shop = await setUp();
  await shop.inMidUpdate();
  const hash = await shop.hash();
  await shop.stopController();
  await shop.remove(ROLLOUT, 'web', 'orphan');
  await shop.gone();
  shop.faults.stalls = (call) => call.kind.kind === REPLICA_SET.kind && !call.namespace;
  shop.startController();
  await shop.clock.advance(600_000);
  expect([await shop.hash(), await shop.weights()]).toEqual([hash, [75, 25]]);
});

test('a restored Service whose ReplicaSet never follows is released in the end', async () => {
  const shop = await setUp();
  await shop.inMidUpdate();
  const { metadata, spec } = await shop.get(SERVICE, 'stable');
  await shop.remove(ROLLOUT, 'web', 'background');
  await shop.released();
  await shop.letTimePass();
  await shop.create(SERVICE, {
    ...service('copy'),
    metadata: { name: 'copy', annotations: metadata.annotations },
    spec,
  });
  await shop.clock.advance(110_000);
  expect(await shop.hash('copy')).toBeDefined();
  await shop.clock.advance(11_000);
  expect(await shop.hash('copy')).toBeUndefined();
});

test("on a route that two Rollouts share, only the deleted one's rule is reset", async () => {
  const shop = await setUp();
  for (const name of ['a', 'b']) await shop.create(SERVICE, service(name));
  const { rules } = (await shop.get(HTTP_ROUTE)).spec;
  const backendRefs = ['a', 'b'].map((name) => ({ name, port: 80 }));
  await shop.patch(HTTP_ROUTE, 'web', { spec: { rules: [...rules, { backendRefs }] } });
  const canary = { ...shop.canary, stableService: 'a', canaryService: 'b' };
  await shop.rollout({ template: templateOf('v3'), strategy: { canary } }, 'other');
  await shop.inMidUpdate();
  await shop.patch(ROLLOUT, 'other', { spec: { template: templateOf('v4') } });
  await shop.reaches('Paused', 'other');
  await shop.stopController();
  await shop.remove(ROLLOUT, 'web', 'background');
  shop.startController();
  await shop.released();
  expect([await shop.weights(), await shop.weights('web', 1)]).toEqual([
    [100, 0],
    [75, 25],
  ]);
  expect(Object.keys(JSON.parse((await shop.get(HTTP_ROUTE)).metadata.annotations['serin.dev/traffic']))).toEqual([
    'shop/other',
  ]);
});

test('a route that another Rollout has taken over, with one of the Services, is left alone', async () => {
  const shop = await setUp();
  await shop.inMidUpdate();
  await shop.stopController();
  await shop.remove(ROLLOUT, 'web', 'background');
  await shop.rollout(
    { template: templateOf('v3'), strategy: { canary: { ...shop.canary, canaryService: 'next' } } },
    'heir',
  );
  await shop.patch(ROLLOUT, 'heir', {
    metadata: { labels: { 'argo-rollouts.argoproj.io/controller-instance-id': 'other' } },
  });
  const route = await shop.get(HTTP_ROUTE);
  shop.startController();
  await shop.released(SERVICE, 'canary');
  expect(await shop.get(HTTP_ROUTE)).toEqual(route);
});

test('a route that its author has rewritten loses only the stamp', async () => {
  const shop = await setUp();
  await shop.inMidUpdate();
  await shop.stopController();
  const spec = { rules: [{ backendRefs: [{ name: 'plain', port: 80 }] }] };
  await shop.patch(HTTP_ROUTE, 'web', { spec });
  await shop.remove(ROLLOUT, 'web', 'background');
  shop.startController();
  await shop.released(HTTP_ROUTE, 'web');
  expect((await shop.get(HTTP_ROUTE)).spec.rules).toEqual(spec.rules);
});
