import { expect, test } from 'vitest';
import { ROLLOUT } from '../../../src/api/kinds.ts';
import { sleep } from '../../../src/cluster/clock.ts';
import { VirtualClock } from '../../../src/cluster/embedded/clock.ts';
import { silentLog } from '../../../src/runtime/log.ts';
import { Queue } from '../../../src/runtime/queue.ts';
import { Scheduler } from '../../../src/runtime/scheduler/scheduler.ts';

/** A queue on a virtual clock, and the times at which each key's passes began. */
function queueOf(pass, rate?) {
  const clock = new VirtualClock(0);
  const began: Record<string, number[]> = {};
  const runtime: any = { clock, log: silentLog, signal: new AbortController().signal };
  const queue = new Queue(runtime, new Scheduler(clock, rate), async (key) => {
    began[key] = [...(began[key] ?? []), clock.now()];
    return pass(key, clock);
  });
  return { clock, queue, began };
}

test('a key that is added many times during a pass gets one more pass, after it', async () => {
  const { clock, queue, began } = queueOf((_key, clock) => sleep(clock, 100).then(() => ({})));
  for (let i = 0; i < 5; i++) {
    queue.add('a');
    await clock.advance(10);
  }
  await clock.advance(1000);
  expect(began.a).toEqual([0, 100]);
});

test('a pass that throws backs off, and holds no other key up', async () => {
  const { clock, queue, began } = queueOf((key) => (key === 'bad' ? Promise.reject(new Error('no')) : {}));
  queue.add('bad');
  queue.add('good');
  await clock.advance(200);
  expect(began).toEqual({ bad: [0, 20, 60, 140], good: [0] });
});

test('a change or a wake time cuts a back-off short, but not a wait that the server asked for', async () => {
  const outcomes = [{ failed: true, wakeAt: 5 }, { failed: true }, { failed: true, retryAfterMs: 1000 }];
  const { clock, queue, began } = queueOf(() => outcomes.shift() ?? {});
  for (let i = 0; i < 3; i++) {
    queue.add('a');
    await clock.advance(10);
  }
  await clock.advance(5000);
  expect(began.a).toEqual([0, 5, 10, 1010]);
});

test('a key whose writes never stick slows to one pass a second', async () => {
  const { clock, queue, began } = queueOf(() => ({ wrote: true }));
  queue.add('a');
  await clock.advance(10_000);
  expect(began.a.at(-1) - began.a.at(-2)).toBe(1000);
});

test('an urgent key does not wait for a worker, until it has failed three times', async () => {
  const { clock, queue, began } = queueOf((key, clock) =>
    key === 'shop/abort' ? { failed: true } : sleep(clock, 1000).then(() => ({})),
  );
  for (let i = 0; i < 20; i++) queue.add(`shop/slow-${i}`);
  await clock.advance(10);
  queue.add('shop/abort', 'urgent');
  await clock.advance(1000);
  expect(began['shop/abort']).toEqual([10, 30, 70, 1000]);
});

test('a flood of passes that send nothing lets timers, such as the renewal of the Lease, have their turn', async () => {
  const { clock, queue, began } = queueOf(() => ({}));
  const passes = () => Object.keys(began).length;
  let passesBefore = 0;
  clock.after(0, () => {
    passesBefore = passes();
  });
  for (let i = 0; i < 1000; i++) queue.add(`shop/idle-${i}`);
  await clock.advance(0);
  expect([passesBefore, passes()]).toEqual([32, 1000]);
});

test('ordinary keys that come close together get their passes together, and an urgent one does not wait', async () => {
  const { clock, queue, began } = queueOf(() => ({}), { qps: 100, burst: 100 });
  for (const key of ['a', 'b', 'a', 'c']) {
    queue.add(key);
    await clock.advance(10);
  }
  queue.add('c', 'urgent');
  await clock.advance(1000);
  expect(began).toEqual({ a: [50], b: [50], c: [40] });
});

test('a change that can wait gets its pass within a second, or sooner beside one that cannot', async () => {
  const { clock, queue, began } = queueOf(() => ({}), { qps: 100, burst: 100 });
  for (const key of ['a', 'b']) queue.add(key, 'background');
  await clock.advance(300);
  queue.add('b');
  await clock.advance(5000);
  expect(began).toEqual({ a: [1000], b: [350] });
});

test('a pass waits for the request budget before it begins, unless it is urgent', async () => {
  const clock = new VirtualClock(0);
  const { signal } = new AbortController();
  const scheduler = new Scheduler(clock, { qps: 1, burst: 1 });
  const cluster = scheduler.limit({ get: async () => {} } as any, signal, 'ordinary');
  const began: Record<string, number> = {};
  const queue = new Queue({ clock, log: silentLog, signal } as any, scheduler, async (key, urgent) => {
    began[key] = clock.now();
    if (!urgent) await cluster.get({ kind: ROLLOUT, namespace: 'shop', name: key });
    return {};
  });
  for (const name of 'abcd') queue.add(`shop/${name}`);
  await clock.advance(500);
  queue.add('shop/d', 'urgent');
  await clock.advance(5000);
  expect(began).toEqual({ 'shop/a': 50, 'shop/b': 1050, 'shop/c': 2050, 'shop/d': 500 });
});

/** A queue whose `busy` namespace's passes compute for so long, during which no timer fires. */
function computing(passMs) {
  const virtual = new VirtualClock(0);
  let computedMs = 0;
  const clock = { now: () => virtual.now() + computedMs, after: (ms, callback) => virtual.after(ms, callback) };
  const began: Record<string, number> = {};
  const runtime: any = { clock, log: silentLog, signal: new AbortController().signal };
  const queue = new Queue(runtime, new Scheduler(clock), async (key) => {
    began[key] = clock.now();
    if (key.startsWith('busy/')) computedMs += passMs;
    return {};
  });
  for (let i = 0; i < 100; i++) queue.add(`busy/app-${i}`);
  return { virtual, clock, began, queue };
}

test.for([
  [200, 200],
  [15, 30],
])('passes of %d ms keep a timer waiting for %d ms', async ([passMs, waitMs]) => {
  const { virtual, clock } = computing(passMs);
  const fired = new Promise((resolve) => clock.after(0, () => resolve(clock.now())));
  await virtual.advance(0);
  expect(await fired).toBe(waitMs);
});

test("a namespace's slow passes get a fifth of the thread, and hold up neither a neighbour nor its own abort", async () => {
  const { virtual, clock, began, queue } = computing(200);
  await virtual.advance(10_100);
  const addedAt = clock.now();
  queue.add('quiet/web');
  queue.add('busy/aborted', 'urgent');
  await virtual.advance(200_000);
  expect([began['busy/aborted'], began['quiet/web']]).toEqual([addedAt, addedAt + 200]);
  expect(began['busy/app-99'] - began['busy/app-49']).toBe(50 * 1000);
});

test('a key that turns urgent just as its token falls due gets one pass, not two', async () => {
  const virtual = new VirtualClock(0);
  let lateMs = 0;
  const clock = { now: () => virtual.now() + lateMs, after: (ms, callback) => virtual.after(ms, callback) };
  const { signal } = new AbortController();
  const scheduler = new Scheduler(clock, { qps: 1, burst: 1 });
  const cluster = scheduler.limit({ get: async () => {} } as any, signal, 'ordinary');
  const passes: string[] = [];
  const queue = new Queue({ clock, log: silentLog, signal } as any, scheduler, async (key, urgent) => {
    passes.push(key);
    if (!urgent) await cluster.get({ kind: ROLLOUT, namespace: 'shop', name: key });
    return {};
  });
  for (let i = 0; i < 20; i++) queue.add(`shop/app-${i}`);
  await virtual.advance(500);
  lateMs = 1000;
  queue.add('shop/app-1', 'urgent');
  await virtual.advance(60_000);
  expect([passes.length, new Set(passes).size]).toEqual([20, 20]);
});
