import { expect, test } from 'vitest';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { decide } from '../../src/core/rollout/decide.ts';
import { Turnstile } from '../../src/runtime/turnstile.ts';
import { NOW, replicaSet, resizes, snapshot, updating } from '../core/fixtures.ts';

const canary = { steps: [{ setWeight: 50 }, { pause: {} }] };
const sets = () => [replicaSet('v1', 4), replicaSet('v2', 0)];
const step = snapshot(updating({ canary }), sets());

/** With six updates inside. */
function full() {
  const { clock } = new EmbeddedCluster();
  const woken: string[] = [];
  const turnstile = new Turnstile(clock, (key) => woken.push(key));
  const holdsBack = (key, seen = step) => {
    const decision = decide(seen);
    expect(resizes(decision)).not.toEqual([]);
    return turnstile.holdsBack(key, seen, decision, false);
  };
  const crowd = (prefix) => [1, 2, 3, 4, 5, 6].map((index) => holdsBack(`${prefix}${index}`));
  expect(crowd('first')).not.toContain(true);
  return { clock, woken, holdsBack, crowd };
}

test('a turn stands, once, however long its pass waits in the queue', async () => {
  const { clock, woken, holdsBack, crowd } = full();
  expect(holdsBack('slow')).toBe(true);
  await clock.advance(60_000);
  expect(woken).toEqual(['slow']);
  crowd('second');
  expect(holdsBack('slow')).toBe(false);
  await clock.advance(60_000);
  crowd('third');
  expect(holdsBack('slow')).toBe(true);
});

test('a stable that must grow does not wait', () => {
  expect(full().holdsBack('scaled', snapshot(updating({ canary, replicas: 20 }), sets()))).toBe(false);
});

test.for([
  [299, true],
  [300, false],
] as const)('whether an update that has been stuck for %d s of its 600 waits', ([seconds, waits]) => {
  const stuck = snapshot(updating({ canary, status: decide(step).status }), sets());
  expect(full().holdsBack('late', { ...stuck, now: NOW + seconds * 1000 })).toBe(waits);
});
