import { expect, test } from 'vitest';
import { sleep } from '../../src/cluster/clock.ts';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { Queue } from '../../src/runtime/queue.ts';

/** A queue on a virtual clock, and the times at which each key's passes began. */
function queueOf(pass, options = {}) {
  const clock = new VirtualClock(0);
  const began: Record<string, number[]> = {};
  const runtime: any = { clock, log: silentLog, signal: new AbortController().signal };
  const queue = new Queue(
    runtime,
    async (key) => {
      began[key] = [...(began[key] ?? []), clock.now()];
      return pass(key, clock);
    },
    options,
  );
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
    key === 'abort' ? { failed: true } : sleep(clock, 1000).then(() => ({})),
  );
  for (let i = 0; i < 20; i++) queue.add(`slow-${i}`);
  await clock.advance(10);
  queue.hurry('abort');
  await clock.advance(1000);
  expect(began.abort).toEqual([10, 30, 70, 1000]);
});

test('a flood of passes that send nothing lets timers, such as the renewal of the Lease, have their turn', async () => {
  const { clock, queue, began } = queueOf(() => ({}));
  const passes = () => Object.keys(began).length;
  let passesBefore = 0;
  clock.after(0, () => {
    passesBefore = passes();
  });
  for (let i = 0; i < 1000; i++) queue.add(`idle-${i}`);
  await clock.advance(0);
  expect([passesBefore, passes()]).toEqual([100, 1000]);
});

test('ordinary keys that come close together get their passes together, and an urgent one does not wait', async () => {
  const { clock, queue, began } = queueOf(() => ({}), { gatherMs: 50 });
  for (const key of ['a', 'b', 'a', 'c']) {
    queue.add(key);
    await clock.advance(10);
  }
  queue.hurry('c');
  await clock.advance(1000);
  expect(began).toEqual({ a: [50], b: [50], c: [40] });
});
