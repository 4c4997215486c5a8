// A kind that is not installed is waited for by a watch of its CRD, and asked for only where that cannot tell.
import { expect, test } from 'vitest';
import { CUSTOM_RESOURCE_DEFINITION as CRD, crdNameOf, ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { setCrd } from '../../src/cluster/embedded/crds.ts';
import { intercept, withVersions } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { ROUTE_KINDS } from '../../src/routers/built-in/gateway/settings.ts';
import { ROUTE } from '../../src/routers/built-in/openshift.ts';
import { Cache } from '../../src/runtime/cache.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { EVERYTHING } from '../../src/runtime/share.ts';
import { Shop } from './shop.ts';

const HOUR = 3_600_000;

/** A cache that has missed the kind for a minute. `sent` has the requests since then. */
async function missing(kind, { namespaces, refusal }: any = {}) {
  const shop = new Shop();
  const world = { refusal, notServed: false, sent: [] as string[] };
  const cluster = intercept(shop.cluster, (call, send) => {
    world.sent.push(`${call.verb} ${call.kind === CRD ? 'CRD' : 'kind'}`);
    if (call.kind === CRD) return world.refusal ? Promise.reject(new ApiError(world.refusal, 'refused')) : send();
    return world.notServed ? Promise.reject(new ApiError(404, 'not served')) : send();
  });
  const stop = new AbortController();
  const runtime = { cluster, clock: shop.clock, log: silentLog, signal: stop.signal };
  const cache = new Cache(runtime, { changed() {}, listed() {} }, { share: EVERYTHING, namespaces });
  shop.cluster.setServed(kind, false);
  cache.watch(kind);
  await shop.minute();
  world.sent.length = 0;
  async function isFoundWithin(ms, name = 'web') {
    shop.cluster.setServed(kind, true);
    shop.create(kind, 'a', name, {});
    return shop.clock.runUntil(() => cache.get({ kind, namespace: 'a', name }) !== undefined, ms);
  }
  return { shop, world, cache, stop, isFoundWithin };
}

test('nothing is sent but the renewal of a watch, and the kind is found at once', async () => {
  const { shop, world, isFoundWithin } = await missing(ROLLOUT_POLICY);
  await shop.clock.advance(HOUR);
  shop.cluster.watches.end();
  setCrd(shop.store, ROUTE_KINDS.httpRoute, true);
  await shop.clock.advance(HOUR);
  expect(world.sent).toEqual(['watch CRD']);
  expect(await isFoundWithin(0)).toBe(true);
});

test('a CRD counts once it is established and serves a version that Serin can use', async () => {
  const kind = ROUTE_KINDS.tcpRoute;
  const { shop, world } = await missing(kind);
  const ref = { kind: CRD, namespace: '', name: crdNameOf(kind) as string };
  const serving = (served) => ({ versions: ['v1', 'v9'].map((name) => ({ name, served: name === served })) });
  shop.create(CRD, undefined, ref.name, serving('v1'));
  shop.store.patch(ref, { spec: serving('v9') });
  shop.store.patch(ref, { status: { conditions: [{ type: 'Established', status: 'True' }] } }, 'status');
  await shop.minute();
  expect(world.sent).toEqual([]);
  shop.store.patch(ref, { spec: serving('v1') });
  await shop.clock.advance(0);
  expect(world.sent).toEqual(['list kind']);
});

test('a kind that is served a moment after its CRD is established is found a moment later', async () => {
  const { shop, world, isFoundWithin } = await missing(ROLLOUT_POLICY);
  world.notServed = true;
  shop.clock.after(250, () => Object.assign(world, { notServed: false }));
  expect(await isFoundWithin(500)).toBe(true);
});

test('a CRD that is deleted is waited for again', async () => {
  const { shop, world, isFoundWithin } = await missing(ROLLOUT_POLICY);
  await isFoundWithin(0);
  await shop.minute();
  shop.cluster.setServed(ROLLOUT_POLICY, false);
  await shop.minute();
  world.sent.length = 0;
  await shop.clock.advance(HOUR);
  expect(world.sent).toEqual([]);
  expect(await isFoundWithin(0, 'second')).toBe(true);
});

test.for([
  ['has no CRD', ROUTE, {}],
  ['is watched in some namespaces only', ROLLOUT_POLICY, { namespaces: ['a'] }],
  ['has a CRD that may not be read', ROLLOUT_POLICY, { refusal: 403 }],
] as const)('a kind that %s is asked for every 5 seconds', async ([, kind, options]) => {
  const { shop, world, isFoundWithin } = await missing(kind, options);
  await shop.minute();
  expect(world.sent).toEqual(Array(12).fill('list kind'));
  expect(await isFoundWithin(5000)).toBe(true);
});

test('the asking stops once the right to CRDs is granted', async () => {
  const { shop, world } = await missing(ROLLOUT_POLICY, { refusal: 403 });
  world.refusal = undefined;
  await shop.clock.advance(600_000);
  world.sent.length = 0;
  await shop.clock.advance(HOUR);
  expect(world.sent).toEqual([]);
});

test('a kind is found while the watch of its CRD fails', async () => {
  const { shop, world, isFoundWithin } = await missing(ROLLOUT_POLICY);
  world.refusal = 500;
  shop.cluster.watches.break();
  await shop.minute();
  expect(await isFoundWithin(5000)).toBe(true);
});

test('a proxy that cuts every watch short causes no storm', async () => {
  const { shop, world } = await missing(ROLLOUT_POLICY);
  for (let i = 0; i < 600; i++) {
    shop.cluster.watches.end();
    await shop.clock.advance(100);
  }
  expect(world.sent.length).toBeLessThan(60);
});

test('the wait ends when the controller stops', async () => {
  const { cache, stop } = await missing(ROLLOUT_POLICY);
  stop.abort();
  await expect(cache.stopped()).resolves.toBeUndefined();
});

test('a freeze that comes with its CRD holds the next update', async () => {
  const shop = new Shop();
  shop.cluster.setServed(ROLLOUT_POLICY, false);
  shop.start();
  shop.rollout('a');
  await shop.minute();
  shop.cluster.setServed(ROLLOUT_POLICY, true);
  shop.create(ROLLOUT_POLICY, 'a', 'stop', { freezes: [{ reason: 'Incident' }] });
  await shop.clock.advance(0);
  await shop.update('a', 'v2');
  expect(shop.status('a').message).toMatch(/^Frozen: /);
});

test('a kind that is asked for under another group is waited for under that group', async () => {
  const shop = new Shop();
  const [usual, other] = ['traefik.io/v1alpha1', 'traefik.containo.us/v1alpha1'].map((apiVersion) => ({
    apiVersion,
    kind: 'TraefikService',
    plural: 'traefikservices',
  }));
  const served = { [usual.apiVersion]: other.apiVersion };
  const cluster = withVersions(shop.cluster, served);
  const runtime = { cluster, clock: shop.clock, log: silentLog, signal: new AbortController().signal };
  const cache = new Cache(runtime, { changed() {}, listed() {} }, { share: EVERYTHING, served });
  shop.cluster.setServed(other, false);
  cache.watch(usual);
  await shop.minute();
  expect(cache.isListed(usual)).toBe(false);
  shop.cluster.setServed(other, true);
  await shop.minute();
  expect(cache.isListed(usual)).toBe(true);
});
