// The controller on an embedded cluster whose etcd is restored from a snapshot.
import { describe, expect, test } from 'vitest';
import { CONFIG_MAP, REPLICA_SET, ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import { sleep } from '../../src/cluster/clock.ts';
import { intercept, isWrite } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { Cache } from '../../src/runtime/cache.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { EVERYTHING } from '../../src/runtime/share.ts';
import { template } from '../core/fixtures.ts';
import { Shop } from './shop.ts';

const STEPS = { steps: [{ setWeight: 50 }, { pause: {} }] };

/** Writes that the controller does not watch. */
function overtake(shop: Shop): void {
  for (let index = 0; index < 300; index++) shop.create(CONFIG_MAP, 'other', `filler-${shop.store.version}`, {});
}

const sizes = (shop: Shop) =>
  Object.fromEntries(
    shop.store.list<any>(REPLICA_SET).map(({ spec }) => [spec.template.spec.containers[0].image, spec.replicas]),
  );
const image = (tag: string) => (template(tag) as any).spec.containers[0].image;

/** v2 is paused at half, and the snapshot is from when v1 was at rest. Every call passes through `world.around`. */
async function updatedSinceSnapshot() {
  const shop = new Shop();
  const world = { calls: [] as any[], around: (_call, send) => send() };
  const cluster = intercept(shop.cluster, (call, send) => {
    world.calls.push(call);
    return world.around(call, send);
  });
  shop.start({ cluster });
  shop.rollout('shop', STEPS);
  await shop.minute();
  const snapshot = shop.cluster.snapshot();
  await shop.update('shop', 'v2');
  expect(sizes(shop)).toEqual({ [image('v1')]: 1, [image('v2')]: 1 });
  world.calls.length = 0;
  return { shop, snapshot, world };
}

describe.each([
  ['restarted', 'stays behind'],
  ['restarted', 'passes its old version'],
  ['running', 'stays behind'],
  ['running', 'passes its old version'],
  ['caching', 'passes its old version'],
] as const)('with the API server %s, after etcd is restored and %s', (apiServer, course) => {
  test('the next update starts from the restored state', async () => {
    const { shop, snapshot } = await updatedSinceSnapshot();
    shop.cluster.restoreSnapshot(snapshot, apiServer);
    if (course !== 'stays behind') overtake(shop);
    await shop.update('shop', 'v3');
    expect(sizes(shop)).toEqual({ [image('v1')]: 1, [image('v3')]: 1 });
    expect(shop.status('shop')).toMatchObject({ phase: 'Paused', availableReplicas: 2 });
  });
});

test('changes that the API server reports though a restore has undone them move no pods', async () => {
  const { shop, snapshot } = await updatedSinceSnapshot();
  shop.store.patch(shop.ref('shop'), { spec: { replicas: 6 } });
  shop.cluster.restoreSnapshot(snapshot, 'caching');
  const seen = new Set<string>();
  shop.store.onChange(() => seen.add(JSON.stringify(Object.values(sizes(shop)).filter((size) => size > 0))));
  await shop.clock.advance(300_000);
  shop.cluster.restartApiServer();
  await shop.clock.advance(120_000);
  expect([...seen]).toEqual(['[2]']);
  await shop.update('shop', 'v3');
  expect(sizes(shop)).toMatchObject({ [image('v1')]: 1, [image('v3')]: 1 });
});

test('no write leaves until every kind that the pass reads has been listed again', async () => {
  const { shop, snapshot, world } = await updatedSinceSnapshot();
  world.around = async ({ verb, kind }, send) => {
    if (verb === 'list' && kind === REPLICA_SET) await sleep(shop.clock, 30_000);
    return send();
  };
  shop.cluster.restoreSnapshot(snapshot);
  shop.store.patch(shop.ref('shop'), { spec: { replicas: 6 } });
  await shop.clock.advance(25_000);
  expect(world.calls.filter(isWrite)).toEqual([]);
  await shop.minute();
  expect(sizes(shop)).toEqual({ [image('v1')]: 6 });
});

test('a watch that ends in the normal way is followed by no list', async () => {
  const { shop, world } = await updatedSinceSnapshot();
  shop.cluster.watches.end();
  await shop.minute();
  expect(new Set(world.calls.map(({ verb }) => verb))).toEqual(new Set(['watch']));
});

test('a watch of ReplicaSets that keeps failing does not stop an abort', async () => {
  const { shop, world } = await updatedSinceSnapshot();
  world.around = ({ verb, kind }, send) =>
    kind === REPLICA_SET && (verb === 'list' || verb === 'watch') ? Promise.reject(new ApiError(500, 'no')) : send();
  shop.cluster.watches.break();
  await shop.clock.advance(120_000);
  shop.store.patch(shop.ref('shop'), { status: { abort: true } }, 'status');
  await shop.minute();
  expect(sizes(shop)[image('v1')]).toBe(2);
});

describe('the cache', () => {
  const web = { kind: SERVICE, namespace: 'shop', name: 'web' };

  /** It has seen a Service change after the snapshot. */
  async function cached() {
    const shop = new Shop();
    const world = { lists: [] as string[], around: (_call, send) => send() };
    const cluster = intercept(shop.cluster, (call, send) => {
      if (call.verb === 'list') world.lists.push(call.kind.kind);
      return world.around(call, send);
    });
    const runtime = { cluster, clock: shop.clock, log: silentLog, signal: new AbortController().signal };
    const cache = new Cache(runtime, { changed() {}, listed() {} }, { share: EVERYTHING });
    shop.create(SERVICE, 'shop', 'web', { clusterIP: 'saved' });
    const snapshot = shop.cluster.snapshot();
    for (const kind of [ROLLOUT, SERVICE]) cache.watch(kind);
    await shop.minute();
    for (const clusterIP of ['a', 'b', 'lost']) shop.store.patch(web, { spec: { clusterIP } });
    world.lists.length = 0;
    return { shop, cache, cluster, snapshot, world, address: () => (cache.get(web) as any).spec.clusterIP };
  }

  const other = { apiVersion: 'v1', kind: 'Service', metadata: { namespace: 'shop', name: 'other' } };

  test.each([
    ['a read', ({ cache }) => cache.refresh(web)],
    ['a list of some objects', ({ cache }) => cache.refreshMatching(SERVICE, 'shop', {})],
    ['a write', ({ cache, cluster }) => cache.write(web, undefined, () => cluster.create(SERVICE, other))],
  ])('learns of a restore from the answer to %s, and tells every kind', async (_name, ask) => {
    const made = await cached();
    const { shop, cache, world } = made;
    shop.cluster.restoreSnapshot(made.snapshot, 'running');
    world.around = (call, send) => (call.namespace ? send() : sleep(shop.clock, 1000).then(() => send()));
    await expect(ask(made)).rejects.toThrow('gone backwards');
    expect(cache.whyStale()).toMatch(/^etcd has been restored/);
    expect([ROLLOUT, SERVICE].map((kind) => cache.isReady(kind, 'shop'))).toEqual([false, false]);
    await shop.clock.advance(2000);
    expect(world.lists).toContain('Rollout');
    expect([made.address(), cache.whyStale(), cache.isReady(SERVICE, 'shop')]).toEqual(['saved', undefined, true]);
  });

  test('drops an answer from before the restore that arrives after it', async () => {
    const { shop, cache, snapshot, address } = await cached();
    const answer = shop.store.get<any>(web);
    const late = cache.write(web, '0', () => sleep(shop.clock, 5000).then(() => answer)).catch((error) => error.name);
    shop.cluster.restoreSnapshot(snapshot);
    await shop.minute();
    expect([await late, address()]).toEqual(['Restored', 'saved']);
  });

  test('takes an object that has been given its old version again', async () => {
    const { shop, snapshot, address } = await cached();
    const { resourceVersion } = shop.store.get<any>(web).metadata;
    shop.cluster.restoreSnapshot(snapshot);
    for (const clusterIP of ['c', 'd', 'new']) shop.store.patch(web, { spec: { clusterIP } });
    expect(shop.store.get<any>(web).metadata.resourceVersion).toBe(resourceVersion);
    await shop.minute();
    expect(address()).toBe('new');
  });

  test('lists ever more rarely while each list is proved wrong', async () => {
    const { shop, cache, snapshot, world } = await cached();
    const outdated = await shop.cluster.list(SERVICE);
    shop.cluster.restoreSnapshot(snapshot, 'running');
    world.around = async ({ verb, kind }, send) => (verb === 'list' && kind === SERVICE ? outdated : send());
    for (let tenth = 0; tenth < 600; tenth++) {
      await cache.refresh(web).catch(() => {});
      await shop.clock.advance(100);
    }
    expect(world.lists.filter((kind) => kind === 'Service')).toHaveLength(6);
  });

  test('stays stale until an API server that reports undone changes has been restarted', async () => {
    const { shop, cache, snapshot, address } = await cached();
    shop.cluster.restoreSnapshot(snapshot, 'caching');
    await shop.clock.advance(21_000);
    expect(await shop.clock.runUntil(() => !cache.whyStale(), 600_000)).toBe(false);
    expect(cache.whyStale()).toContain('restart it');
    shop.cluster.restartApiServer();
    await shop.clock.advance(80_000);
    expect([address(), cache.whyStale()]).toEqual(['saved', undefined]);
  });

  test('empties a kind that the snapshot does not serve', async () => {
    const { shop, cache, snapshot, world } = await cached();
    shop.cluster.restoreSnapshot(snapshot, 'running');
    world.around = ({ verb, kind }, send) =>
      verb === 'list' && kind === SERVICE ? Promise.reject(new ApiError(404, 'not served')) : send();
    await shop.minute();
    expect([cache.known(SERVICE), cache.whyStale(), cache.isReady(SERVICE, 'shop')]).toEqual([[], undefined, true]);
  });

  test('is stale after ten seconds without a watch, and not after a blip', async () => {
    const { shop, cache, world } = await cached();
    world.around = () => Promise.reject(new Error('connection refused'));
    shop.cluster.watches.break();
    await shop.clock.advance(9000);
    expect(cache.whyStale()).toBeUndefined();
    await shop.clock.advance(3000);
    expect(cache.whyStale()).toBe('the watch of rollouts has been interrupted for 12 s; the log says why');
    world.around = (_call, send) => send();
    await shop.clock.advance(6000);
    expect(cache.whyStale()).toBeUndefined();
  });

  test('is stale while each watch is refused only after a wait, and asks ever more rarely', async () => {
    const { shop, cache, world } = await cached();
    let watches = 0;
    world.around = async ({ kind }) => {
      if (kind === SERVICE) watches++;
      await sleep(shop.clock, 1500);
      throw new ApiError(429, 'too many requests');
    };
    shop.cluster.watches.end();
    await shop.clock.advance(15_000);
    expect(await shop.clock.runUntil(() => !cache.whyStale(), 105_000)).toBe(false);
    expect(watches).toBeLessThan(30);
  });

  test('lists ever more rarely while its watches keep being cut, and misses nothing meanwhile', async () => {
    const { shop, cache, world, address } = await cached();
    const lists = () => world.lists.filter((kind) => kind === 'Service').length;
    const cut = async (ms: number) => {
      shop.cluster.watches.break();
      await shop.clock.advance(ms);
    };
    for (let index = 0; index < 300; index++) {
      await cut(0);
      shop.store.patch(web, { spec: { clusterIP: `${index}` } });
      await shop.clock.advance(500);
      expect([address(), cache.whyStale(), lists() > 0]).toEqual([`${index}`, undefined, true]);
      await shop.clock.advance(1500);
    }
    expect(lists()).toBe(9);
    // The last break is still owed its list.
    await shop.clock.advance(600_000);
    expect(lists()).toBe(10);
    await cut(1500);
    expect(lists()).toBe(11);
    await cut(1000);
    expect(lists()).toBe(12);
  });

  test('waits as long as a refused watch is told to, and then goes on without a list', async () => {
    const { shop, cache, world, address } = await cached();
    world.around = () => Promise.reject(new ApiError(429, 'too many requests', 20_000));
    shop.cluster.watches.end();
    await shop.clock.advance(1000);
    world.around = (_call, send) => send();
    shop.store.patch(web, { spec: { clusterIP: 'later' } });
    await shop.clock.advance(18_000);
    expect([address(), cache.whyStale()]).toEqual(['lost', expect.stringContaining('interrupted')]);
    await shop.clock.advance(3000);
    expect([address(), cache.whyStale(), world.lists]).toEqual(['later', undefined, []]);
  });
});
