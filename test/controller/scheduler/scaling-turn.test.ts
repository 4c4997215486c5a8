import { expect, test } from 'vitest';
import { VirtualClock } from '../../../src/cluster/embedded/clock.ts';
import { ScalingTurn } from '../../../src/controllers/rollout/scaling-turn.ts';
import { decide } from '../../../src/core/rollout/decide.ts';
import { Scheduler } from '../../../src/runtime/scheduler/scheduler.ts';
import { NOW, replicaSet, resizes, snapshot, updating } from '../../core/fixtures.ts';

const canary = { steps: [{ setWeight: 50 }, { pause: {} }] };
const sets = () => [replicaSet('v1', 4), replicaSet('v2', 0)];
const step = snapshot(updating({ canary }), sets());

/** With six updates seated. */
function full() {
  const clock = new VirtualClock(0);
  const dependencies = { runtime: { clock }, scheduler: new Scheduler(clock, { qps: 40, burst: 80 }) };
  const woken: string[] = [];
  const turns = new Map<string, ScalingTurn>();
  const mustWait = (name, seen = step, urgent = false) => {
    const assignment: any = { ref: { namespace: 'shop', name }, dependencies, wake: () => woken.push(name) };
    const turn = turns.get(name) ?? new ScalingTurn(assignment);
    turns.set(name, turn);
    const decision = decide(seen);
    expect(resizes(decision)).not.toEqual([]);
    return turn.mustWait(seen, decision, urgent);
  };
  const crowd = (prefix) => [1, 2, 3, 4, 5, 6].map((index) => mustWait(`${prefix}${index}`));
  expect(crowd('first')).not.toContain(true);
  return { clock, woken, mustWait, crowd };
}

test('a turn stands, once, however long its pass waits in the queue', async () => {
  const { clock, woken, mustWait, crowd } = full();
  expect(mustWait('slow')).toBe(true);
  await clock.advance(60_000);
  expect(woken).toEqual(['slow']);
  crowd('second');
  expect(mustWait('slow')).toBe(false);
  await clock.advance(60_000);
  crowd('third');
  expect(mustWait('slow')).toBe(true);
});

test('a command takes an update out of the line', async () => {
  const { clock, woken, mustWait } = full();
  expect([mustWait('hurried'), mustWait('hurried', step, true)]).toEqual([true, false]);
  await clock.advance(60_000);
  expect(woken).toEqual([]);
});

test('a stable that must grow does not wait', () => {
  expect(full().mustWait('scaled', snapshot(updating({ canary, replicas: 20 }), sets()))).toBe(false);
});

test.for([
  [299, true],
  [300, false],
] as const)('whether an update that has been stuck for %d s of its 600 waits', ([seconds, waits]) => {
  const stuck = snapshot(updating({ canary, status: decide(step).status }), sets());
  expect(full().mustWait('late', { ...stuck, now: NOW + seconds * 1000 })).toBe(waits);
});
