import { setMaxListeners } from 'node:events';
import { expect, test } from 'vitest';
import { EVENT, REPLICA_SET, ROLLOUT } from '../../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { Scheduler } from '../../../src/runtime/scheduler/scheduler.ts';

function start(rate = { qps: 10, burst: 4 }) {
  const cluster = new EmbeddedCluster();
  const { clock } = cluster;
  const [stop, began] = [new AbortController(), clock.now()];
  setMaxListeners(0, stop.signal);
  const scheduler = new Scheduler(clock, rate);
  /** When each of so many requests left. */
  const send = (kind, count, claim = 'ordinary', { signal = stop.signal, namespace = 'shop' } = {}) => {
    const port = scheduler.limit(cluster, signal, claim, namespace);
    return Promise.all(Array.from({ length: count }, () => port.list(kind).then(() => clock.now() - began)));
  };
  return { clock, send, stop };
}

test("the burst leaves at once and the rest at the rate, with a budget apart for Rollouts' kinds", async () => {
  const { clock, send } = start();
  const sent = Promise.all([send(REPLICA_SET, 7), send(ROLLOUT, 5)]);
  await clock.advance(1000);
  expect(await sent).toEqual([
    [0, 0, 0, 0, 100, 200, 300],
    [0, 0, 0, 0, 100],
  ]);
});

test('a long rest saves up no more than the burst', async () => {
  const { clock, send } = start();
  await clock.advance(60_000);
  const sent = send(REPLICA_SET, 5);
  await clock.advance(1000);
  expect((await sent).slice(3)).toEqual([60_000, 60_100]);
});

test('a flood of events leaves half of the burst, and then waits behind every other request', async () => {
  const { clock, send } = start();
  const sent = Promise.all([send(EVENT, 4), send(REPLICA_SET, 4)]);
  await clock.advance(1000);
  expect(await sent).toEqual([
    [0, 0, 600, 600],
    [0, 0, 100, 200],
  ]);
});

test('urgent requests overtake those that are waiting, within the same rate', async () => {
  const { clock, send } = start();
  const sent = Promise.all([send(ROLLOUT, 6), send(ROLLOUT, 2, 'urgent')]);
  await clock.advance(1000);
  expect(await sent).toEqual([
    [0, 0, 0, 0, 300, 400],
    [100, 200],
  ]);
});

test("one spender's stop costs another nothing", async () => {
  const { clock, send, stop } = start();
  const refused = send(ROLLOUT, 8).catch(() => 'refused');
  const sent = send(ROLLOUT, 1, 'ordinary', { signal: new AbortController().signal });
  stop.abort();
  await clock.advance(1000);
  expect([await refused, await sent]).toEqual(['refused', [100]]);
});

test('a stop refuses what is waiting', async () => {
  const { send, stop } = start({ qps: 0.001, burst: 1 });
  const sent = send(REPLICA_SET, 2);
  stop.abort();
  await expect(sent).rejects.toThrow('aborted');
});

test('namespaces take turns, however many requests each has waiting', async () => {
  const { clock, send } = start({ qps: 10, burst: 1 });
  const sent = Promise.all([send(ROLLOUT, 6), send(ROLLOUT, 2, 'ordinary', { namespace: 'quiet' })]);
  await clock.advance(1000);
  expect(await sent).toEqual([
    [0, 100, 300, 500, 600, 700],
    [200, 400],
  ]);
});

test("one namespace's urgent requests leave a neighbour every fourth", async () => {
  const { clock, send } = start({ qps: 10, burst: 1 });
  const sent = Promise.all([send(ROLLOUT, 20, 'urgent'), send(ROLLOUT, 3, 'ordinary', { namespace: 'quiet' })]);
  await clock.advance(5000);
  expect((await sent)[1]).toEqual([300, 700, 1100]);
});

test("a namespace that uses the whole budget still lets a neighbour's events through, one for every 16 requests", async () => {
  const { clock, send } = start({ qps: 10, burst: 4 });
  const sent = Promise.all([send(REPLICA_SET, 100), send(EVENT, 2, 'ordinary', { namespace: 'quiet' })]);
  await clock.advance(20_000);
  expect((await sent)[1]).toEqual([1300, 3000]);
});
