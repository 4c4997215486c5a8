import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sleep } from '../../src/cluster/clock.ts';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { causeOfCrash } from '../../src/runtime/threads/ended.ts';
import { PausingClock } from '../../src/runtime/threads/pausing-clock.ts';
import { Recent } from '../../src/runtime/threads/recent.ts';
import { watchOver } from '../../src/runtime/threads/watchdog.ts';

describe('a pausing clock', () => {
  /** When a timer of 100 ms rings, given pauses from and to these times. */
  async function ringsAt(pauses: number[][], setAt = 0, cancelAt?: number) {
    const real = new VirtualClock(0);
    const clock = new PausingClock(real);
    const { now, after } = clock;
    const rings = [];
    for (const [from, to] of pauses) real.after(from, () => void clock.pausedFor(sleep(real, to - from)));
    real.after(setAt, () => {
      const cancel = after(100, () => rings.push(now()));
      if (cancelAt) real.after(cancelAt - setAt, cancel);
    });
    await real.advance(10_000);
    return rings;
  }

  test('counts no time for which it was paused, and counts pauses that overlap once', async () => {
    expect(await ringsAt([])).toEqual([100]);
    expect(await ringsAt([[20, 50]])).toEqual([130]);
    expect(await ringsAt([[90, 1090]])).toEqual([1100]);
    expect(
      await ringsAt([
        [10, 50],
        [30, 70],
      ]),
    ).toEqual([160]);
  });

  test('owes a timer only what is left of a pause when it is set', async () => {
    expect(await ringsAt([[0, 50]], 30)).toEqual([150]);
  });

  test('cancels a timer that has been put off', async () => {
    expect(await ringsAt([[20, 80]], 0, 130)).toEqual([]);
  });

  test('goes on after a wait that fails', async () => {
    const real = new VirtualClock(0);
    const [clock, ring] = [new PausingClock(real), vi.fn()];
    clock.after(100, ring);
    await expect(clock.pausedFor(Promise.reject(new Error('refused')))).rejects.toThrow('refused');
    await real.advance(100);
    expect(ring).toHaveBeenCalledOnce();
  });
});

describe('the watchdog', () => {
  function watched(hasStat = true) {
    const folder = mkdtempSync(join(tmpdir(), 'serin-watchdog-'));
    vi.useFakeTimers();
    onTestFinished(() => {
      vi.useRealTimers();
      rmSync(folder, { recursive: true });
    });
    const [beats, statFile, onStall] = [new Int32Array(1), join(folder, 'stat'), vi.fn()];
    watchOver({ beats, running: new Float64Array(1), statFile: hasStat ? statFile : undefined }, 5000, {
      askForBeat() {},
      onStall,
    });
    let ticks = 0;
    /** Says whether it has been found stalled after these seconds in this state, with this share of a core. */
    const spend = (seconds, state, share = 0) => {
      for (let i = 0; i < seconds * 4; i++) {
        ticks += 25 * share;
        writeFileSync(statFile, `7 (a) name) ${state} 1 1 1 0 -1 0 0 0 0 0 ${ticks} 0 0 0 30 10`);
        vi.advanceTimersByTime(250);
      }
      return onStall.mock.calls.length > 0;
    };
    return { beats, spend };
  }

  test.for([
    ['loops', 'R', 1, true],
    ['blocks', 'S', 0, true],
    ['is silent where nothing more is known', 'R', 0, false],
  ])('gives a thread that %s five seconds from its last beat', ([, state, share, hasStat]: any) => {
    const { beats, spend } = watched(hasStat);
    expect(spend(4, state, share)).toBe(false);
    beats[0]++;
    expect([spend(4, state, share), spend(3, state, share)]).toEqual([false, true]);
  });

  test('charges a starved thread only for the time that it has had a core', () => {
    const { spend } = watched();
    expect([spend(100, 'R', 0.04), spend(30, 'R', 0.04)]).toEqual([false, true]);
  });
});

test('a recent map forgets what was set longest ago, and keeps the last entry whatever it weighs', () => {
  const map = new Recent<string, number>(10, (weight) => weight);
  const held = () => ['a', 'b', 'c', 'd'].filter((key) => map.get(key));
  for (const key of ['a', 'b', 'a', 'c']) map.set(key, 4);
  expect(held()).toEqual(['a', 'c']);
  map.set('d', 11);
  expect(held()).toEqual(['d']);
});

test("a crash's cause has nothing of what was thrown but its class and place", () => {
  const error = new TypeError('refused\n    at hunter2.js:1:1');
  error.stack = `TypeError: ${error.message}\n    at f (node:internal/x:1:1)\n    at run (file:///plugins/step.mjs:12:3)`;
  expect([error, 'hunter2', null].map(causeOfCrash)).toEqual([
    'an uncaught TypeError at step.mjs:12',
    'an uncaught exception',
    'an uncaught exception',
  ]);
});
