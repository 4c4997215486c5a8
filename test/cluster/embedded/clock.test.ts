import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sleep } from '../../../src/cluster/clock.ts';
import { VirtualClock } from '../../../src/cluster/embedded/clock.ts';

test('timers fire by time, then by creation, unless cancelled', async () => {
  const timers = fc.array(fc.record({ ms: fc.nat(20), cancelled: fc.boolean() }), { maxLength: 60, size: 'max' });
  const property = fc.asyncProperty(timers, async (list) => {
    const clock = new VirtualClock(0);
    const fired: number[][] = [];
    list.forEach(({ ms, cancelled }, i) => {
      const cancel = clock.after(ms, () => fired.push([clock.now(), i]));
      if (cancelled) cancel();
    });
    await clock.advance(15);
    const due = list.flatMap(({ ms, cancelled }, i) => (cancelled || ms > 15 ? [] : [[ms, i]]));
    expect(fired).toEqual(due.sort((a, b) => a[0] - b[0]));
    expect(clock.now()).toBe(15);
  });
  await fc.assert(property, { seed: 1 });
});

test('promise chains run out before time moves on', async () => {
  const clock = new VirtualClock(0);
  const times: number[] = [];
  void (async () => {
    for (let round = 0; round < 3000; round++) {
      for (let i = 0; i < 20; i++) await Promise.resolve();
      times.push(clock.now());
      await sleep(clock, 10);
    }
  })();
  await clock.advance(60_000);
  expect(times).toEqual(Array.from({ length: 3000 }, (_, i) => i * 10));
});

test('runUntil stops at the condition, or at the limit', async () => {
  const clock = new VirtualClock(0);
  let done = false;
  clock.after(500, () => {
    done = true;
  });
  expect([await clock.runUntil(() => done, 100), clock.now()]).toEqual([false, 100]);
  expect([await clock.runUntil(() => done, 1000), clock.now()]).toEqual([true, 500]);
  expect([await clock.runUntil(() => false, Infinity), clock.now()]).toEqual([false, 500]);
});
