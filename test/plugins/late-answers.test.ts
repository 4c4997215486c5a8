// The controller on the embedded cluster, while a router plugin's answers are slow to come or do not come.
import { expect, test } from 'vitest';
import contour from '../../examples/plugins/contour-router.mjs';
import { DEPLOYMENT, SERVICE } from '../../src/api/kinds.ts';
import { MANAGED_BY, TRAFFIC_STAMP } from '../../src/api/labels.ts';
import { FIRST_STATUS } from '../../src/api/schema/rollout-status.ts';
import { sleep } from '../../src/cluster/clock.ts';
import { answeringWith } from '../../src/controllers/plugins/answering.ts';
import { RouterAnswers } from '../../src/controllers/plugins/router-answers.ts';
import { standInRouter } from '../../src/controllers/plugins/stand-in-router.ts';
import { guardedRouter } from '../../src/routers/plugins.ts';
import { SEATS } from '../../src/runtime/scheduler/scheduler.ts';
import { ThreadEnded } from '../../src/runtime/threads/ended.ts';
import { withAnswers } from '../../src/runtime/unanswered.ts';
import { Shop } from '../controller/shop.ts';
import { template } from '../core/fixtures.ts';
import { answeringLate } from './late-router.ts';

const HTTP_PROXY = { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies' };
const CANARY = {
  stableService: 'stable',
  canaryService: 'canary',
  trafficRouting: { plugins: { 'example/contour': { httpProxy: 'web' } } },
  steps: [{ setWeight: 50 }, { pause: {} }],
};
const never = () => new Promise(() => {});

class RoutedShop extends Shop {
  /** Each question waits for this. */
  before = (_question): Promise<unknown> => sleep(this.clock, 5);

  readonly stop: () => void;

  constructor(namespaces = ['a']) {
    super();
    for (const namespace of namespaces) {
      for (const name of ['stable', 'canary']) this.create(SERVICE, namespace, name, { selector: { app: 'web' } });
      const services = [
        { name: 'stable', weight: 100 },
        { name: 'canary', weight: 0 },
      ];
      this.create(HTTP_PROXY, namespace, 'web', { routes: [{ services }] });
      this.rollout(namespace, CANARY);
    }
    this.stop = this.start({ plugins: answeringLate(contour, this.clock, (question) => this.before(question)) });
  }

  get(kind, name = 'web') {
    return this.store.get<any>({ kind, namespace: 'a', name });
  }

  weight() {
    return this.get(HTTP_PROXY).spec.routes[0].services[1].weight;
  }

  async paused() {
    await this.minute();
    await this.update('a', 'v2');
    expect([this.status('a').phase, this.weight()]).toEqual(['Paused', 50]);
    return this;
  }

  abort(namespace = 'a') {
    this.store.patch(this.ref(namespace), { status: { abort: true } }, 'status');
  }
}

test('Rollouts that wait for an answer save nothing, and leave the workers to the others', async () => {
  const namespaces = Array.from({ length: 2 * SEATS.workers + 1 }, (_, i) => `n${i}`);
  const shop = new RoutedShop(namespaces);
  shop.before = never;
  shop.rollout('neighbour');
  await shop.minute();
  expect(shop.status('neighbour').phase).toBe('Healthy');
  expect(namespaces.map((each) => shop.status(each))).toEqual(namespaces.map(() => FIRST_STATUS));
});

test('a pass that has waited decides on what is in the cluster when the answer comes', async () => {
  const shop = new RoutedShop();
  await shop.minute();
  const asked = [];
  shop.before = async ({ change }) => {
    if (change?.split.weight === 50 && asked.push(change) === 1) shop.abort();
    await sleep(shop.clock, 5);
  };
  shop.store.patch(shop.ref('a'), { spec: { template: template('v2') } } as any);
  expect(await shop.clock.runUntil(() => shop.weight() > 0, 60_000)).toBe(false);
  expect([asked.length > 0, shop.status('a').phase]).toEqual([true, 'Degraded']);
});

test('an abort finishes when every answer takes longer than a pass waits', async () => {
  const shop = await new RoutedShop().paused();
  shop.before = () => sleep(shop.clock, 500);
  shop.abort();
  await shop.minute();
  expect([shop.status('a').phase, shop.weight()]).toEqual(['Degraded', 0]);
});

test("another call's loop is never seen in a Rollout's status", async () => {
  const shop = new RoutedShop();
  let calls = 0;
  shop.before = async () => {
    await sleep(shop.clock, 5);
    if (++calls % 5 > 0) throw new ThreadEnded('it looped', 'other', true);
  };
  const isBlamed = () => shop.status('a')?.message?.includes('it looped') === true;
  expect(await shop.clock.runUntil(isBlamed, 60_000)).toBe(false);
  await shop.paused();
});

test.for(['check', 'declared', 'read', 'change'])(
  'a loop in %s is named, is met once a minute, and is forgotten when it has passed',
  async (about) => {
    const shop = new RoutedShop();
    await shop.minute();
    const usual = shop.before;
    let loops = 0;
    shop.before = async (question) => {
      await usual(question);
      if (question.about !== about) return;
      loops++;
      throw new ThreadEnded('it looped', 'own', true);
    };
    await shop.update('a', 'v2');
    await shop.clock.advance(30_000);
    expect(shop.status('a').message).toMatch(/^InvalidSpec: .*the router plugin "Contour" failed: it looped/);
    const before = loops;
    await shop.minute();
    expect(loops - before).toBeLessThanOrEqual(2);
    shop.before = usual;
    await shop.minute();
    await shop.minute();
    expect([shop.status('a').phase, shop.weight()]).toEqual(['Paused', 50]);
  },
);

test.for([5, 500])('the route of a deleted Rollout is reset, with answers that take %i ms', async (ms) => {
  const shop = await new RoutedShop().paused();
  shop.before = () => sleep(shop.clock, ms);
  await Promise.all([shop.cluster.delete(shop.ref('a')), shop.clock.advance(5 * 60_000)]);
  expect(shop.weight()).toBe(0);
  expect(shop.get(HTTP_PROXY).metadata.annotations?.[TRAFFIC_STAMP]).toBeUndefined();
  expect(shop.get(SERVICE, 'stable').metadata.annotations?.[MANAGED_BY]).toBeUndefined();
});

test.for([5, 500])('a deleted Rollout hands back to its Deployment, with answers that take %i ms', async (ms) => {
  const shop = new RoutedShop();
  await shop.minute();
  shop.create(DEPLOYMENT, 'a', 'web', {
    replicas: 2,
    selector: { matchLabels: { app: 'web' } },
    template: template('v1'),
  });
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', scaleDown: 'onsuccess' };
  shop.store.patch(shop.ref('a'), { spec: { template: null, workloadRef } });
  await shop.minute();
  shop.store.patch({ ...shop.ref('a'), kind: DEPLOYMENT }, { spec: { template: template('v2') } } as any);
  await shop.minute();
  expect([shop.get(DEPLOYMENT).spec.replicas, shop.weight()]).toEqual([0, 50]);
  shop.before = () => sleep(shop.clock, ms);
  await Promise.all([shop.cluster.delete(shop.ref('a')), shop.clock.advance(5 * 60_000)]);
  expect([shop.status('a').phase, shop.weight()]).toEqual(['Degraded', 0]);
  shop.store.patch({ ...shop.ref('a'), kind: DEPLOYMENT }, { spec: { template: template('v1') } } as any);
  await shop.clock.advance(5 * 60_000);
  expect([shop.store.get(shop.ref('a')), shop.get(DEPLOYMENT).spec.replicas, shop.weight()]).toEqual([undefined, 2, 0]);
});

test("a stand-in passes on lists, samples and a router's own selectors", async () => {
  const { cluster, clock } = new Shop();
  const kind = { apiVersion: 'mesh.test/v1', kind: 'Part', plural: 'parts' };
  const part = (name, spec) => ({
    apiVersion: kind.apiVersion,
    kind: 'Part',
    metadata: { namespace: 'a', name },
    spec,
  });
  const refOf = ({ metadata }) => ({ kind, ...metadata });
  const objects = [part('split', { weight: 0 }), part('subsets', { hashes: { stable: 'a', canary: null }, arms: [] })];
  const router = guardedRouter({
    ...contour,
    reads: () => [],
    lists: () => [{ kind, namespace: 'a' }],
    samples: () => objects.map((object) => ({ ref: refOf(object), object })),
    read(_routing, _lookup, list) {
      const [split, subsets] = list(kind, 'a');
      const changed = (spec) => ({ ...subsets, spec: { ...subsets.spec, ...spec } });
      const withSplit = ({ weight }) => ({ ...split, spec: { weight } });
      const withHash = (backend, hash) => changed({ hashes: { ...subsets.spec.hashes, [backend]: hash } });
      const withArms = (backends) => changed({ arms: backends.map(({ service }) => service) });
      return {
        splitters: [{ ref: refOf(split), weights: [split.spec.weight], routes: [], rejection: 'no', withSplit }],
        selectors: [{ ref: refOf(subsets), ...subsets.spec, withHash, withArms }],
        stableOnlyRules: ['the first rule'],
      };
    },
  });
  const thread: any = { call: (_, question) => answeringWith(router).answer(structuredClone(question)) };
  const runtime: any = { cluster, clock, signal: new AbortController().signal };
  const standIn = standInRouter(router, new RouterAnswers(runtime, thread, () => {}));
  const routing: any = { rollout: part('web', {}), config: {}, services: {}, total: 100 };
  const allOf = (each) => {
    const reading = each.read(
      routing,
      () => undefined,
      () => objects,
    );
    const [[splitter], [selector]] = [reading.splitters, reading.selectors];
    const changes = [
      splitter.withSplit({ weight: 30, routes: [] }),
      selector.withHash('canary', 'b'),
      selector.withArms([{ service: 'trial', hash: 'c' }]),
    ];
    return JSON.parse(JSON.stringify({ reading, changes, samples: each.samples(routing) }));
  };
  expect(await withAnswers(clock, () => allOf(standIn))).toEqual(allOf(router));
});

test('a controller that stops while it hands a deleted Rollout back asks no more questions', async () => {
  const shop = new RoutedShop();
  await shop.minute();
  await shop.update('a', 'v2');
  let asked = 0;
  shop.before = async () => {
    asked++;
    shop.stop();
  };
  await Promise.all([shop.cluster.delete(shop.ref('a')), shop.minute()]);
  expect([asked, shop.weight()]).toEqual([1, 50]);
});

test("a standby gets no pass when a plugin's loop is forgotten", async () => {
  const shop = new RoutedShop();
  await shop.minute();
  const passes: unknown[] = [];
  const looping = () => Promise.reject(new ThreadEnded('it looped', 'own', true));
  const observer = { passing: (ref) => void passes.push(ref), queued() {} };
  shop.start({ plugins: answeringLate(contour, shop.clock, looping), leads: never(), observer });
  await shop.clock.advance(300_000);
  expect(passes).toEqual([]);
});
