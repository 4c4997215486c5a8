import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from '../../src/core/rollout/decide.ts';
import { replicaSet, resizes, snapshot, updating } from './fixtures.ts';

const seeded = { seed: 20262, numRuns: 3000 };

const limit = fc.oneof(
  fc.nat(4),
  fc.nat(60).map((value) => `${value}%`),
);
const step = fc.oneof(
  fc.record({ setWeight: fc.nat(100) }),
  fc.record({ setCanaryScale: fc.record({ replicas: fc.nat(12) }) }),
  fc.record({ setCanaryScale: fc.record({ weight: fc.nat(100), minReplicas: fc.integer({ min: 1, max: 6 }) }) }),
);
const revision = fc
  .tuple(fc.nat(25), fc.nat(25))
  .map(([size, lost]) => ({ size, available: Math.max(0, size - (lost % 2) * lost) }));
const world = fc
  .record({
    replicas: fc.nat(20),
    maxSurge: limit,
    maxUnavailable: limit,
    steps: fc.array(step, { maxLength: 2 }),
    abort: fc.boolean(),
    revisions: fc.record({ v0: revision, v1: revision, v2: revision }),
  })
  .filter(
    ({ maxSurge, maxUnavailable }) => Number.parseInt(`${maxSurge}`, 10) + Number.parseInt(`${maxUnavailable}`, 10) > 0,
  );

function bounds({ replicas, maxSurge, maxUnavailable }) {
  const pods = (value, round) =>
    typeof value === 'number' ? value : round((replicas * Number.parseInt(value, 10)) / 100);
  const surge = pods(maxSurge, Math.ceil);
  const unavailable = pods(maxUnavailable, Math.floor) || (surge === 0 ? 1 : 0);
  return { most: replicas + surge, fewest: replicas - unavailable };
}

const total = (revisions, field) => Object.values<any>(revisions).reduce((sum, revision) => sum + revision[field], 0);

/** Makes one pass's writes one at a time, as a crash could cut them short, and judges each. */
function pass(given, revisions, status) {
  const { replicas, maxSurge, maxUnavailable, steps } = given;
  const { most, fewest } = bounds(given);
  const rollout = updating({ replicas, canary: { maxSurge, maxUnavailable, steps }, status });
  const replicaSets = Object.entries<any>(revisions).map(([hash, { size, available }]) =>
    replicaSet(hash, size, available),
  );
  const decision = decide(snapshot(rollout, replicaSets));
  for (const [hash, size] of resizes(decision)) {
    const before = revisions[hash];
    revisions[hash] = { size, available: Math.min(size, before.available) };
    if (size > before.size) expect(total(revisions, 'size')).toBeLessThanOrEqual(most);
    if (size < before.available) expect(total(revisions, 'available')).toBeGreaterThanOrEqual(fewest);
  }
  return decision.status;
}

test('from any sizes and readiness, no write breaks maxSurge or maxUnavailable', () => {
  fc.assert(
    fc.property(world, (given) => {
      expect(pass(given, { ...given.revisions }, { abort: given.abort }).message ?? '').not.toMatch(/InvalidSpec/);
    }),
    seeded,
  );
});

test('as pods become available one by one, the update or abort ends within the limits', () => {
  fc.assert(
    fc.property(world, fc.infiniteStream(fc.nat(2)), (given, picks) => {
      const revisions = { ...given.revisions };
      const winner = given.abort ? 'v1' : 'v2';
      const isDone = () =>
        revisions[winner].available === given.replicas && total(revisions, 'size') === given.replicas;
      let status: any = { abort: given.abort };
      for (let passes = 0; passes < 2000 && !(isDone() && status.stableRS === winner); passes++) {
        status = pass(given, revisions, status);
        const hash = `v${picks.next().value}`;
        revisions[hash] = {
          ...revisions[hash],
          available: Math.min(revisions[hash].size, revisions[hash].available + 1),
        };
      }
      expect({ done: isDone(), stable: status.stableRS }).toEqual({ done: true, stable: winner });
    }),
    { ...seeded, numRuns: 400 },
  );
});

test('a ReplicaSet whose status still counts removed pods is not grown back', () => {
  const rollout = updating({ status: { abort: true } });
  const lagging = replicaSet('v1', 2, 2, { status: { replicas: 4, availableReplicas: 4 } });
  expect(resizes(decide(snapshot(rollout, [lagging, replicaSet('v2', 2, 1)])))).toEqual([['v2', 1]]);
  expect(resizes(decide(snapshot(rollout, [replicaSet('v1', 2), replicaSet('v2', 2, 1)])))).toEqual([
    ['v2', 1],
    ['v1', 4],
  ]);
});

test('a step that lowers the weight waits for the stable pods that it added', () => {
  const canary = { steps: [{ setWeight: 75 }, { setWeight: 50 }, { pause: {} }] };
  const stepWith = (available) =>
    decide(
      snapshot(updating({ canary, status: { currentStepIndex: 1 } }), [
        replicaSet('v1', 2, available),
        replicaSet('v2', 2),
      ]),
    ).status.currentStepIndex;
  expect([stepWith(1), stepWith(2)]).toEqual([1, 2]);
});

test('with no surge, the new pod waits until Kubernetes has taken the old one out', () => {
  const rollout = updating({ replicas: 1, canary: { maxSurge: 0, maxUnavailable: 1 } });
  const beside = (old) => resizes(decide(snapshot(rollout, [old, replicaSet('v2', 0)])));
  expect(beside(replicaSet('v1', 1))).toEqual([['v1', 0]]);
  expect(beside(replicaSet('v1', 0, 0, { status: { replicas: 1 } }))).toEqual([]);
  expect(beside(replicaSet('v1', 0))).toEqual([['v2', 1]]);
});
