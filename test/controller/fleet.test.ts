// What a fleet costs, and who goes first when requests are scarce. Times are virtual, so they follow from the budget alone.

import { setMaxListeners } from 'node:events';
import { expect, test } from 'vitest';
import { EVENT, REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import { sleep } from '../../src/cluster/clock.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { intercept } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { runController } from '../../src/controllers/controller.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { Scheduler } from '../../src/runtime/scheduler/scheduler.ts';
import { template } from '../core/fixtures.ts';

const TIMED = [{ setWeight: 25 }, { pause: { duration: 1 } }, { setWeight: 50 }, { pause: { duration: 1 } }];
const HELD = [{ setWeight: 50 }, { pause: {} }];
const ref = (namespace) => ({ kind: ROLLOUT, namespace, name: 'web' });

/** One Rollout for each list of steps, in a namespace that is named after its place. */
async function fleet(stepLists, rate = { qps: 1000, burst: 1000 }, reactionMs = 20) {
  const cluster = new EmbeddedCluster({ podStartup: () => 300, reactionMs });
  const { store, clock } = cluster;
  stepLists.forEach((steps, index) => {
    const spec = { replicas: 4, selector: { matchLabels: { app: 'web' } }, template: template('v1') };
    const metadata = { name: 'web', namespace: String(index) };
    store.create(ROLLOUT, { ...ROLLOUT, metadata, spec: { ...spec, strategy: { canary: { steps } } } });
  });
  const faults = { refuses: (_call) => false };
  const requests: string[] = [];
  const port = intercept(cluster, async (call, send) => {
    if (call.kind !== EVENT && call.verb !== 'watch') requests.push(`${call.verb} ${call.kind.kind}`);
    await sleep(clock, 5);
    if (faults.refuses(call)) throw new ApiError(403, 'over quota');
    return send();
  });
  const start = () => {
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const scheduler = new Scheduler(clock, rate);
    void runController({ cluster: port, clock, log: silentLog, signal: stop.signal, scheduler });
    return stop;
  };
  const first = start();
  await clock.advance(300_000);
  requests.length = 0;
  return {
    store,
    clock,
    requests,
    faults,
    restart: () => [first.abort(), start()],
    status: (index) => store.get<any>(ref(String(index))).status,
    sizes: (index) => store.list<any>(REPLICA_SET, { namespace: String(index) }).map(({ spec }) => spec.replicas),
    update: (index) => store.patch(ref(String(index)), { spec: { template: template('v2') } }),
    command: (index, status) => store.patch(ref(String(index)), { status }, 'status'),
  };
}

test('an update with two weights and two pauses takes 21 requests, and rest takes none', async () => {
  const { clock, requests, status, update } = await fleet([TIMED]);
  update(0);
  await clock.advance(3_600_000);
  expect(status(0)).toMatchObject({ phase: 'Healthy', updatedReplicas: 4, replicas: 4 });
  expect(requests).toHaveLength(21);
  expect(requests.filter((request) => request === 'list Pod')).toHaveLength(2);
});

test('a restart only lists', async () => {
  const { clock, requests, restart } = await fleet([TIMED, HELD]);
  restart();
  await clock.advance(3_600_000);
  expect(requests.filter((request) => !request.startsWith('list'))).toEqual([]);
  expect(requests).toContain('list Rollout');
});

test('counts of pods reach the status within a second of changing', async () => {
  const { clock, store, status } = await fleet([TIMED]);
  store.patch(ref('0'), { spec: { minReadySeconds: 60, template: template('v2') } });
  await clock.advance(1200);
  expect(status(0)).toMatchObject({ phase: 'Progressing', updatedReplicas: 1, availableReplicas: 3 });
});

test('a creation that is refused ahead of the status is still reported', async () => {
  const { clock, faults, status, update } = await fleet([TIMED]);
  faults.refuses = ({ verb, kind }) => verb === 'create' && kind === REPLICA_SET;
  update(0);
  await clock.advance(5000);
  expect(status(0).message).toContain('over quota');
});

test.for([
  ['an abort', { abort: true }, [4, 0]],
  ['a promote', { pauseConditions: null }, [1, 4]],
] as const)('%s overtakes the updates that are waiting for the budget', async ([, command, sizes]) => {
  const waiting = Array.from({ length: 30 }, (_, index) => index + 1);
  const world = await fleet([HELD, ...waiting.map(() => TIMED)], { qps: 10, burst: 10 });
  world.update(0);
  await world.clock.advance(60_000);
  for (const index of waiting) world.update(index);
  await world.clock.advance(1000);
  world.command(0, command);
  await world.clock.advance(1000);
  expect(world.sizes(0)).toEqual(sizes);
  expect(world.sizes(30)).toEqual([4]);
  await world.clock.advance(60_000);
  expect(waiting.map((index) => world.status(index).phase)).toEqual(waiting.map(() => 'Healthy'));
});

const many = (count) => Array.from({ length: count }, (_, index) => index);
const started = (world, indexes) => indexes.filter((index) => world.sizes(index).length === 2).length;

test('six updates at a time wait for Kubernetes, and an abort does not wait for them', async () => {
  const world = await fleet([...many(20).map(() => TIMED), HELD], undefined, 1500);
  world.update(20);
  await world.clock.advance(60_000);
  for (const index of many(20)) world.update(index);
  await world.clock.advance(500);
  world.command(20, { abort: true });
  await world.clock.advance(100);
  expect(started(world, many(20))).toBe(6);
  expect(world.sizes(20)).toEqual([4, 1]);
  await world.clock.advance(300_000);
  expect(many(20).map((index) => world.status(index).phase)).toEqual(many(20).map(() => 'Healthy'));
});

test('updates go on starting when Kubernetes reports nothing, also behind a crowd of scalings', async () => {
  const world = await fleet(
    many(20).map(() => TIMED),
    undefined,
    60_000,
  );
  for (const index of many(20).slice(10)) world.store.patch(ref(String(index)), { spec: { replicas: 5 } });
  for (const index of many(10)) world.update(index);
  await world.clock.advance(500);
  expect(started(world, many(10))).toBe(6);
  await world.clock.advance(10_000);
  expect(started(world, many(10))).toBe(10);
});

test('updates whose writes are refused back off, and keep no place from another', async () => {
  const world = await fleet(many(21).map(() => TIMED));
  world.faults.refuses = ({ verb, kind, namespace }) => verb === 'create' && kind === REPLICA_SET && namespace !== '20';
  for (const index of many(21)) world.update(index);
  await world.clock.advance(4500);
  expect(world.status(20)).toMatchObject({ phase: 'Healthy', observedGeneration: '2' });
  expect(world.requests.filter((request) => request === 'create ReplicaSet').length).toBeLessThan(20 * 15);
});

test('an update whose write is refused keeps its message, and warns once, while it waits its turn to try again', async () => {
  const world = await fleet(
    many(40).map(() => TIMED),
    undefined,
    1500,
  );
  world.faults.refuses = ({ verb, kind, namespace }) => verb === 'create' && kind === REPLICA_SET && namespace === '0';
  for (const index of many(40)) world.update(index);
  await world.clock.runUntil(() => world.status(0).message?.includes('over quota'), 60_000);
  expect(await world.clock.runUntil(() => !world.status(0).message.includes('over quota'), 120_000)).toBe(false);
  const reasons = world.store.list<any>(EVENT, { namespace: '0' }).map(({ reason }) => reason);
  expect(reasons.filter((reason) => reason === 'ReconciliationError')).toHaveLength(1);
});
