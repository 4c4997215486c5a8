import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { limitsOf } from '../../src/api/limits.ts';
import { leastNeed, rest } from '../../src/core/model/limits.ts';
import { basicSplit, cappedSplit, routedSplit } from '../../src/core/model/pod-split.ts';

const percent = (weight) => ({ weight, total: 100 });
const limits = (replicas, maxSurge, maxUnavailable = 1) => ({ replicas, maxSurge, maxUnavailable });
const text = ({ canary, stable }) => `${canary} / ${stable}`;
const seeded = { seed: 20261, numRuns: 5000 };

describe('limits', () => {
  test.each([
    [10, {}, 3, 2],
    [1, {}, 1, 0],
    [10, { maxSurge: 2, maxUnavailable: 0 }, 2, 0],
    [3, { maxSurge: '0%', maxUnavailable: '25%' }, 0, 1],
    [100, { maxSurge: '7%', maxUnavailable: '29%' }, 7, 29],
    [200, { maxSurge: '2' }, 4, 50],
  ])('N = %i with %j allows %i more and %i fewer', (replicas, canary, maxSurge, maxUnavailable) => {
    expect(limitsOf(canary, replicas)).toEqual({ replicas, maxSurge, maxUnavailable });
  });
});

/** The rule as the docs word it, in exact fractions and with no thought for speed. */
function naiveSplit(n, surge, weight) {
  if (n === 0) return { canary: 0, stable: 0 };
  let down = 0;
  while ((down + 1) * 100 <= n * weight) down++;
  const up = down * 100 === n * weight ? down : down + 1;
  let candidates = [
    [up, n],
    [down, n],
  ];
  if (surge > 0) candidates.push([up, n + 1], [down, n + 1]);
  if (weight >= 1 && weight <= 99 && !(n === 1 && surge === 0)) {
    candidates = candidates.filter(([canary, pods]) => canary !== 0 && canary !== pods);
  }
  const common = BigInt(n) * BigInt(n + 1);
  const distances = candidates.map(([canary, pods]) => {
    const difference = (BigInt(canary) * 100n * common) / BigInt(pods) - BigInt(weight) * common;
    return difference < 0n ? -difference : difference;
  });
  const [canary, pods] = candidates[distances.findIndex((mine) => distances.every((other) => mine <= other))];
  return { canary, stable: pods - canary };
}

describe('a basic canary', () => {
  test.each([
    [1, 0, 10, '0 / 1'],
    [1, 0, 50, '1 / 0'],
    [1, 1, 10, '1 / 1'],
    [3, 1, 33, '1 / 2'],
    [3, 0, 50, '2 / 1'],
    [10, 1, 1, '1 / 10'],
    [10, 0, 95, '9 / 1'],
    [10, 3, 0, '0 / 10'],
    [10, 3, 100, '10 / 0'],
    [0, 1, 50, '0 / 0'],
  ])('N = %i, maxSurge %i, weight %i is %s', (replicas, maxSurge, weight, expected) => {
    expect(text(basicSplit(limits(replicas, maxSurge), { traffic: percent(weight), floor: 0 }))).toBe(expected);
  });

  test('agrees with a naive second version', () => {
    const replicas = fc.oneof(fc.nat(12), fc.nat(5000));
    fc.assert(
      fc.property(replicas, fc.nat(3), fc.nat(100), (n, surge, weight) => {
        expect(basicSplit(limits(n, surge), { traffic: percent(weight), floor: 0 })).toEqual(
          naiveSplit(n, surge, weight),
        );
      }),
      seeded,
    );
  });

  test.each([
    [400, 100, 1, '1 / 399'],
    [4, 1, 0, '0 / 4'],
    [4, 1, 4, '4 / 1'],
    [4, 1, 9, '4 / 1'],
    [4, 0, 4, '3 / 1'],
    [1, 0, 1, '1 / 0'],
    [1, 1, 1, '1 / 1'],
    [0, 1, 3, '0 / 0'],
  ])('N = %i, maxSurge %i, pinned at %i is %s', (replicas, maxSurge, pinned, expected) => {
    const sizing = { traffic: percent(50), pin: { replicas: pinned }, floor: 2 };
    expect(text(basicSplit(limits(replicas, maxSurge), sizing))).toBe(expected);
  });

  test.each([
    [10, 3, 5, 2, '2 / 8'],
    [10, 3, 95, 2, '8 / 2'],
    [10, 3, 0, 2, '0 / 10'],
    [10, 3, 10, 6, '6 / 6'],
    [10, 1, 10, 6, '5 / 6'],
    [4, 0, 50, 9, '1 / 3'],
  ])('N = %i, maxSurge %i, weight %i, floor %i is %s', (replicas, maxSurge, weight, floor, expected) => {
    expect(text(basicSplit(limits(replicas, maxSurge), { traffic: percent(0), pin: percent(weight), floor }))).toBe(
      expected,
    );
  });

  test('always settles between N and N + maxSurge pods', () => {
    const pin = fc.oneof(fc.nat(100).map(percent), fc.record({ replicas: fc.nat(40) }));
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 30 }), fc.nat(5), pin, fc.nat(40), (n, surge, pin, floor) => {
        const { canary, stable } = basicSplit(limits(n, surge), { traffic: percent(0), pin, floor });
        expect(canary + stable).toBeGreaterThanOrEqual(n);
        expect(canary + stable).toBeLessThanOrEqual(n + surge);
      }),
      seeded,
    );
  });
});

describe('a routed canary', () => {
  test.each([
    [10, false, { traffic: percent(0), pin: percent(5), floor: 2 }, '2 / 10'],
    [2000, false, { traffic: percent(0), pin: percent(5), floor: 2 }, '100 / 2000'],
    [10, true, { traffic: percent(95), floor: 2 }, '10 / 2'],
    [10, true, { traffic: percent(100), floor: 2 }, '10 / 0'],
    [3, true, { traffic: percent(50), floor: 9 }, '3 / 3'],
    [10, false, { traffic: percent(50), pin: { replicas: 1 }, floor: 2 }, '1 / 10'],
    [100, true, { traffic: percent(7), floor: 0 }, '7 / 93'],
    [0, false, { traffic: percent(50), pin: { replicas: 1 }, floor: 2 }, '0 / 0'],
  ])('N = %i, dynamic %s, %j is %s', (replicas, dynamic, sizing, expected) => {
    expect(text(routedSplit(limits(replicas, 1), sizing, dynamic))).toBe(expected);
  });

  test.each([
    [3, 0, 50, 0, '2 / 1'],
    [4, 0, 90, 0, '3 / 1'],
    [1, 0, 10, 0, '1 / 0'],
    [10, 0, 5, 2, '2 / 8'],
    [100, 0, 1, 10, '2 / 98'],
    [100, 0, 99, 10, '98 / 2'],
  ])('capped, N = %i, maxSurge %i, weight %i, floor %i is %s', (replicas, maxSurge, weight, floor, expected) => {
    expect(text(cappedSplit(limits(replicas, maxSurge), { traffic: percent(weight), floor }))).toBe(expected);
  });

  test('capped, each side with traffic has pods that can carry it', () => {
    const weights = fc.integer({ min: 1, max: 99 }).map(percent);
    fc.assert(
      fc.property(
        fc.integer({ min: 2, max: 300 }),
        fc.nat(3),
        fc.nat(3),
        weights,
        fc.nat(20),
        (n, surge, unavailable, traffic, floor) => {
          const given = limitsOf({ maxSurge: surge, maxUnavailable: unavailable }, n);
          const { canary, stable } = cappedSplit(given, { traffic, floor });
          expect(canary + stable).toBeGreaterThanOrEqual(n);
          expect(canary + stable).toBeLessThanOrEqual(n + surge);
          expect(canary).toBeGreaterThanOrEqual(Math.max(1, leastNeed(given, traffic)));
          expect(stable).toBeGreaterThanOrEqual(Math.max(1, leastNeed(given, rest(traffic))));
        },
      ),
      seeded,
    );
  });
});
