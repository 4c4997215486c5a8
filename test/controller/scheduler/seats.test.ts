import fc from 'fast-check';
import { expect, test } from 'vitest';
import { VirtualClock } from '../../../src/cluster/embedded/clock.ts';
import { Seats } from '../../../src/runtime/scheduler/seats.ts';

function seatsOf(size) {
  const clock = new VirtualClock(0);
  const seats = new Seats(clock, size);
  const order: string[] = [];
  const ask = (namespace, count = 1) =>
    Array.from({ length: count }, () => seats.for(namespace)(() => order.push(namespace)));
  const held = () => Object.fromEntries(seats.usage().map((each) => [each.namespace, each.held]));
  return { clock, seats, order, ask, held };
}

test('a namespace that is alone may take every seat, and no more', () => {
  const { ask, held } = seatsOf(16);
  ask('busy', 40);
  expect(held()).toEqual({ busy: 16 });
});

test('a second namespace gets its share at once, and the first gets no new seat until it is down to its own', () => {
  const { ask, held } = seatsOf(16);
  const busy = ask('busy', 40);
  ask('quiet', 10);
  expect(held()).toEqual({ busy: 16, quiet: 8 });
  for (const release of busy.slice(0, 12)) release();
  expect(held()).toEqual({ busy: 8, quiet: 8 });
});

test('a crowd of namespaces that each want one seat stays within the size', () => {
  const { ask, order } = seatsOf(6);
  for (let index = 0; index < 50; index++) ask(`team-${index}`);
  expect(order).toHaveLength(6);
});

test('one seat goes round the namespaces, however much each has waiting', () => {
  const { seats } = seatsOf(1);
  const [order, releases]: [string[], (() => void)[]] = [[], []];
  const seated: number[] = [];
  for (const [index, namespace] of [...'aaaaabbc'].entries())
    releases.push(seats.for(namespace)(() => void (order.push(namespace) && seated.push(index))));
  for (const index of seated) releases[index]?.();
  expect(order.join('')).toBe('abcabaaa');
});

test('who gives up waiting is never seated, and a seat is given back only once', () => {
  const { ask, held, order } = seatsOf(1);
  const [first, second] = ask('a', 4);
  second?.();
  first?.();
  first?.();
  expect([order.length, held()]).toEqual([2, { a: 1 }]);
});

test('it says who holds, who waits, and since when', async () => {
  const { clock, seats, ask } = seatsOf(2);
  ask('busy', 3);
  await clock.advance(500);
  ask('busy');
  expect(seats.tryFor('busy')).toBeUndefined();
  expect(seats.usage()).toEqual([{ namespace: 'busy', held: 2, waiting: 2, since: 0 }]);
});

test('whatever is asked, no seat stands empty while somebody waits, at most twice the size are held, and none leaks', () => {
  const step = fc.tuple(
    fc.constantFrom(...'abcde'),
    fc.integer({ min: 0, max: 12 }),
    fc.array(fc.nat(), { maxLength: 8 }),
  );
  const property = fc.property(fc.integer({ min: 1, max: 8 }), fc.array(step), (size, steps) => {
    const { seats, ask } = seatsOf(size);
    const releases: (() => void)[] = [];
    const total = (field) => seats.usage().reduce((sum, each) => sum + each[field], 0);
    for (const [namespace, count, released] of steps) {
      releases.push(...ask(namespace, count));
      for (const index of released) releases[index % releases.length]?.();
      expect(total('held')).toBeLessThanOrEqual(2 * size);
      if (total('waiting') > 0) expect(total('held')).toBeGreaterThanOrEqual(size);
    }
    for (const release of releases) release();
    expect(seats.usage()).toEqual([]);
  });
  fc.assert(property, { seed: 20, numRuns: 300 });
});
