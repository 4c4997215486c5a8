import { describe, expect, onTestFinished, test } from 'vitest';
import { REPLICA_SET } from '../../src/api/kinds.ts';
import { MOST_CRASHING_PODS } from '../../src/plan/crash-limit.ts';
import { planLive } from '../../src/plan/live.ts';
import { Stage } from '../../src/plan/stage.ts';
import { autoscaler, blueGreen, plan, planWith, rollout, routed, weights } from './fixtures.ts';
import { staged } from './staged.ts';

const crashing = (afterSeconds) => ({ whatIf: { type: 'crashes', afterSeconds } }) as const;
const pause = (duration?) => ({ pause: { duration } });
const timed = { steps: [...weights(10), pause('5m')] };
const manual = { steps: [...weights(10), pause()] };
const cause = 'container "web" of revision 2 crashed 3 times (exit code 1)';

/** A healthy Rollout whose pods are objects, with its controller running. */
async function stagedWith(crashes, object) {
  const stage = new Stage((await staged(object)).world(), 10, { crashes });
  onTestFinished(() => stage.close());
  await stage.run(() => true);
  return stage;
}

test("the guard aborts 10 seconds after the third crash, which comes with the kubelet's back-off", async () => {
  // Each run is 10 s of starting and 12 s of serving. The first restart takes 1 s, and the second 10 s.
  const seconds = expect.closeTo(3 * 22 + 1 + 10 + 10, -0.5);
  const result = await planWith(crashing(12), rollout(timed));
  expect(result).toMatchObject({
    outcome: 'aborted',
    stoppedIn: { index: 1 },
    crashes: {
      action: 'Abort',
      first: { seconds: expect.closeTo(22, 0) },
      stopped: { seconds },
      promoted: null,
      cause,
    },
    abort: { seconds },
    end: { canary: 0, stable: 10 },
  });
  expect(result).not.toHaveProperty('promptly');
});

test.for([
  ['a timed pause', rollout(timed)],
  ['a pause for a person', rollout(routed(manual))],
  ["blue-green's pause", blueGreen({ autoPromotionEnabled: false })],
] as const)("the plan ends at the guard's own pause in %s", async ([, object]) => {
  const result = await planWith(crashing(12), { ...object, spec: { ...object.spec, guard: { action: 'Pause' } } });
  expect(result).toMatchObject({
    outcome: 'paused',
    stoppedIn: { index: 1 },
    abort: null,
    crashes: { promoted: null },
  });
  expect(result.message).toMatch(/^container "web" of revision 2 crashed/);
  expect(result.end.seconds).toBe(result.crashes.stopped.seconds);
});

describe('at a pause for a person', () => {
  test('the plan waits, and also says what a promote at once comes to', async () => {
    expect(await planWith(crashing(30), rollout(manual))).toMatchObject({
      outcome: 'aborted',
      stoppedIn: { index: 1 },
      promptly: { outcome: 'promoted', seconds: expect.closeTo(30, 0) },
    });
  });

  test('not even a prompt person promotes past a hold', async () => {
    const whatIf = crashing(12).whatIf;
    const stage = await stagedWith({ ...whatIf, waitSeconds: 0 }, rollout(manual));
    stage.update();
    await stage.cluster.clock.advance(25_000);
    await stage.run(() => stage.rollout.status?.abort === true);
    expect(stage.rollout.status?.serin?.cause).toBe(cause);
  });

  test('the wait ends after an hour', async () => {
    const { outcome, steps, crashes } = await planWith(crashing(7200), rollout(manual));
    expect([outcome, Math.round(steps[1].seconds), crashes.first]).toEqual(['promoted', 3610, null]);
  });
});

describe('a release that is promoted', () => {
  test.for([
    [12, [], {}],
    [90, [...weights(10), pause('91s')], { upSeconds: 91 }],
  ] as const)('after %i s is stopped by what the plan advises', async ([seconds, steps, guard]) => {
    const promoted = async (...parts: [object, object?]) =>
      (await planWith(crashing(seconds), rollout(...parts))).crashes.promoted !== null;
    expect(await promoted({ steps })).toBe(true);
    expect(await promoted({ steps }, { minReadySeconds: seconds + 1 })).toBe(false);
    expect(await promoted({ steps: [...weights(10), pause(seconds + 1)] }, { guard })).toBe(false);
  });

  test('by blue-green crashes too late, in the scale-down delay', async () => {
    const { outcome, crashes } = await planWith(crashing(12), blueGreen());
    expect([outcome, crashes.stopped]).toEqual(['promoted', null]);
    expect(crashes.first.seconds).toBeGreaterThan(crashes.promoted.seconds);
  });
});

test.for(['Off', false])(
  'with the action %s the pods crash all the same, and the plan comes to an end',
  async (action) => {
    expect(await planWith(crashing(12), rollout(timed, { guard: { action }, minReadySeconds: 30 }))).toMatchObject({
      outcome: 'stalled',
      missedDeadline: { seconds: expect.closeTo(600, -1) },
      crashes: { action: 'Off', first: { afterSteps: 0 }, held: null, stopped: null },
    });
  },
);

test("an abort at the progress deadline is not taken for the guard's", async () => {
  // The deadline passes while the guard waits for the stable.
  const spec = { minReadySeconds: 30, progressDeadlineSeconds: 82, progressDeadlineAbort: true };
  const { outcome, crashes } = await planWith(crashing(12), rollout(timed, spec));
  expect([outcome, crashes.stopped]).toEqual(['aborted', null]);
  expect(crashes.cause).toContain('crashed 3 times');
});

test('pods that an abort keeps do not prolong the plan with their crashes', async () => {
  const { abort, end } = await planWith(crashing(12), rollout(routed({ ...timed, abortScaleDownDelaySeconds: 0 })));
  expect(end.canary).toBe(1);
  expect(end.seconds - abort.seconds).toBeLessThan(10);
});

test("too many pods are refused, and an autoscaler's range is cut short", async () => {
  const fix = `pass --replicas ${MOST_CRASHING_PODS}`;
  await expect(planWith(crashing(12), rollout(timed, { replicas: 2000 }))).rejects.toThrow(fix);
  await expect(planWith({ ...crashing(12), replicas: { min: 1, max: 2000 } }, rollout(timed))).rejects.toThrow(fix);
  const { range, notes } = await planWith(crashing(12), rollout(timed), autoscaler(2, 2000));
  expect(range.sizes.at(-1)).toMatchObject({ replicas: MOST_CRASHING_PODS, outcome: 'aborted' });
  expect(notes).toContainEqual(expect.stringContaining('up to 2000 replicas'));
});

test('a plan without crashes has no field for them', async () => {
  expect(Object.keys(await plan(rollout(manual)))).not.toContain('crashes');
});

describe('a live Rollout', () => {
  /** An update at its pause, whose pod has crashed so many times. */
  async function afterCrashes(count, guard = {}) {
    const stage = await stagedWith({ afterSeconds: 1e6, waitSeconds: 0 }, rollout(manual, { guard }));
    const { cluster } = stage;
    stage.update();
    await cluster.clock.advance(20_000);
    const canary = cluster.store.list<any>(REPLICA_SET).find(({ spec }) => spec.replicas === 1);
    for (let i = 0; i < count; i++) {
      cluster.pods.crash(canary, (pods) => pods);
      await cluster.clock.advance(25_000);
    }
    const where = { namespace: 'shop', name: 'web' };
    return (options = {}): Promise<any> => planLive(cluster, where, { now: cluster.clock.now(), ...options });
  }

  test('has its running pods crash too', async () => {
    expect(await (await afterCrashes(0))(crashing(12))).toMatchObject({
      outcome: 'aborted',
      crashes: { first: { seconds: expect.closeTo(12, 0) }, cause },
    });
  });

  test('that the guard has paused is not promoted', async () => {
    const planned = await afterCrashes(3, { action: 'Pause' });
    expect(await planned()).toMatchObject({ outcome: 'paused', message: cause, steps: [] });
    expect(await planned(crashing(12))).toMatchObject({
      outcome: 'paused',
      crashes: { stopped: { seconds: 0 }, cause },
    });
  });

  test('that a crash holds waits the hold out', async () => {
    const { outcome, steps, notes } = await (await afterCrashes(1))();
    expect([outcome, steps[0].seconds > 30]).toEqual(['promoted', true]);
    expect(notes).toContainEqual(expect.stringContaining('Crashes hold the update now'));
  });

  test('that the guard has aborted is retried with a fresh count', async () => {
    const planned = await afterCrashes(3);
    expect(await planned()).toMatchObject({ outcome: 'promoted', live: { state: 'aborted' } });
    expect(await planned(crashing(12))).toMatchObject({ outcome: 'aborted', crashes: { cause } });
  });
});
