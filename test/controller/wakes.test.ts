// A Rollout that searches a kind gets a pass for its own objects, and for no others in the namespace.
import { describe, expect, test } from 'vitest';
import contour from '../../examples/plugins/contour-router.mjs';
import {
  DEPLOYMENT,
  HORIZONTAL_POD_AUTOSCALER,
  POD_DISRUPTION_BUDGET,
  ROLLOUT,
  SERVICE,
  STATEFUL_SET,
} from '../../src/api/kinds.ts';
import { controlledBy } from '../../src/api/objects.ts';
import { APISIX_ROUTE } from '../../src/routers/built-in/apisix/route.ts';
import { ROUTE_KINDS } from '../../src/routers/built-in/gateway/settings.ts';
import { guardedRouter } from '../../src/routers/plugins.ts';
import { template } from '../core/fixtures.ts';
import { answeringLate } from '../plugins/late-router.ts';
import { apisixRule, backends, gatewayWith } from '../routers/variants.ts';
import { Shop } from './shop.ts';

const OWN = { app: 'web' };

class Counted extends Shop {
  #passes = 0;

  async run(settings = {}) {
    const ignore = () => {};
    const passing = ({ kind }) => {
      if (kind === ROLLOUT) this.#passes++;
      return ignore;
    };
    const observer = { started: ignore, stopped: ignore, changed: ignore, queued: ignore, recorded: ignore, passing };
    this.start({ observer, ...settings });
    await this.clock.advance(600_000);
    expect(this.status('a').phase).toBe('Healthy');
  }

  routed(canary) {
    for (const name of ['stable', 'canary']) this.create(SERVICE, 'a', name, { selector: OWN });
    this.rollout('a', { stableService: 'stable', canaryService: 'canary', ...canary });
  }

  async passesAfter(change) {
    const before = this.#passes;
    change();
    await this.minute();
    return this.#passes - before;
  }

  adding(kind, name, spec, labels?) {
    return this.passesAfter(() => this.create(kind, 'a', name, spec, labels));
  }

  patching(kind, name, patch) {
    return this.passesAfter(() => this.store.patch({ kind, namespace: 'a', name }, patch));
  }

  deleting(kind, name) {
    return this.passesAfter(() => this.store.delete({ kind, namespace: 'a', name }));
  }

  /** The passes for each event in the life of an object. */
  async lifeOf(kind, spec, labels?) {
    return [
      await this.adding(kind, 'other', spec, labels),
      await this.patching(kind, 'other', { metadata: { annotations: { edited: 'yes' } } }),
      await this.deleting(kind, 'other'),
    ];
  }
}

describe('with a selector of Gateway API routes', () => {
  const kind = ROUTE_KINDS.httpRoute;
  const spec = { rules: [{ backendRefs: backends() }] };
  async function selecting() {
    const shop = new Counted();
    shop.create(kind, 'a', 'web', spec, OWN);
    const steps = [{ setWeight: 50 }, { pause: {} }];
    shop.routed({ ...gatewayWith({ httpRouteSelector: { matchLabels: OWN } }), steps });
    await shop.run();
    return shop;
  }

  test("another's route brings no pass", async () => {
    expect(await (await selecting()).lifeOf(kind, spec, { app: 'other' })).toEqual([0, 0, 0]);
  });

  test('a route that is created or labelled later gets the weight', async () => {
    const shop = await selecting();
    await shop.update('a', 'v2');
    await shop.adding(kind, 'created', spec, OWN);
    await shop.adding(kind, 'labelled', spec);
    await shop.patching(kind, 'labelled', { metadata: { labels: OWN } });
    expect(shop.store.list<any>(kind).map(({ spec }) => spec.rules[0].backendRefs[1].weight)).toEqual([50, 50, 50]);
  });

  test('a route whose label is taken off is missed, and then brings no more passes', async () => {
    const shop = await selecting();
    await shop.patching(kind, 'web', { metadata: { labels: null } });
    expect(shop.status('a').message).toContain('No HTTPRoute in namespace "a" matches');
    expect(await shop.deleting(kind, 'web')).toBe(0);
  });

  test("another's route brings no pass while a deletion waits either", async () => {
    const shop = await selecting();
    shop.create(DEPLOYMENT, 'a', 'web', { replicas: 0, selector: { matchLabels: OWN }, template: template('v2') });
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', scaleDown: 'onsuccess' };
    await shop.patching(ROLLOUT, 'web', { spec: { template: null, workloadRef } });
    await shop.deleting(ROLLOUT, 'web');
    await shop.minute();
    expect(shop.status('a').message).toContain("to have the stable revision's template");
    expect(await shop.lifeOf(kind, spec, { app: 'other' })).toEqual([0, 0, 0]);
  });

  test('a route that is deleted is missed', async () => {
    const shop = await selecting();
    await shop.deleting(kind, 'web');
    expect(shop.status('a').message).toContain('No HTTPRoute in namespace "a" matches');
  });

  test('only an autoscaler that targets the Rollout, or did, brings a pass', async () => {
    const shop = await selecting();
    await shop.update('a', 'v2');
    const on = (name) => ({ scaleTargetRef: { kind: 'Rollout', name } });
    expect(await shop.lifeOf(HORIZONTAL_POD_AUTOSCALER, on('other'))).toEqual([0, 0, 0]);
    expect(await shop.adding(HORIZONTAL_POD_AUTOSCALER, 'web', on('web'))).toBeGreaterThan(0);
    expect(await shop.patching(HORIZONTAL_POD_AUTOSCALER, 'web', { spec: on('other') })).toBeGreaterThan(0);
  });
});

test('only an ApisixRoute that the Rollout names or has made brings a pass', async () => {
  const shop = new Counted();
  const spec = { http: [apisixRule('web', { stable: 100, canary: 0 })] };
  shop.create(APISIX_ROUTE, 'a', 'web', spec);
  shop.routed({ trafficRouting: { apisix: { route: { name: 'web' } } } });
  await shop.run();
  expect(await shop.lifeOf(APISIX_ROUTE, spec)).toEqual([0, 0, 0]);
  expect(await shop.patching(APISIX_ROUTE, 'web', { metadata: { labels: OWN } })).toBeGreaterThan(0);
  await shop.adding(APISIX_ROUTE, 'made', spec);
  const ownerReferences = [controlledBy(shop.store.get(shop.ref('a')))];
  expect(await shop.patching(APISIX_ROUTE, 'made', { metadata: { ownerReferences } })).toBeGreaterThan(0);
});

describe.for(['in the process', 'on another thread'])('a router plugin %s', (where) => {
  const kind = { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies' };
  const spec = { routes: [{ services: backends() }] };
  async function listing(selector?) {
    const shop = new Counted();
    shop.create(kind, 'a', 'web', spec);
    shop.routed({ trafficRouting: { plugins: { 'example/contour': { httpProxy: 'web' } } } });
    const router = { ...contour, lists: () => [{ kind, namespace: 'a', selector }] };
    const plugins =
      where === 'in the process' ? { routers: [guardedRouter(router)] } : answeringLate(router, shop.clock);
    await shop.run({ plugins });
    return shop;
  }

  test('is woken only for what its selector matches', async () => {
    const shop = await listing({ matchLabels: OWN });
    expect(await shop.lifeOf(kind, spec)).toEqual([0, 0, 0]);
    expect(await shop.lifeOf(kind, spec, OWN)).not.toContain(0);
  });

  test('is woken for every object of the kind if it gives none', async () => {
    expect(await (await listing()).lifeOf(kind, spec)).not.toContain(0);
  });
});

test("only a disruption budget that covers a StatefulSet's pods brings a pass", async () => {
  const shop = new Counted();
  shop.create(STATEFUL_SET, 'a', 'web', { replicas: 2, selector: { matchLabels: OWN }, template: template('v1') });
  const workloadRef = { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'web', mode: 'InPlace' };
  shop.create(ROLLOUT, 'a', 'web', { workloadRef, strategy: { canary: {} } });
  await shop.run();
  const over = (matchLabels) => ({ maxUnavailable: 1, selector: { matchLabels } });
  expect(await shop.lifeOf(POD_DISRUPTION_BUDGET, over({ app: 'other' }))).toEqual([0, 0, 0]);
  expect(await shop.lifeOf(POD_DISRUPTION_BUDGET, over(OWN))).not.toContain(0);
});
