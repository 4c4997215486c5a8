// What people are told of a failure, and what their commands do under the crash guard.
import { expect, test } from 'vitest';
import { REPLICA_SET } from '../../src/api/kinds.ts';
import { status } from '../../src/cli/verbs/status.ts';
import { abort, promote } from '../../src/operate/actions.ts';
import { undoFull } from '../../src/operate/full-undo.ts';
import { running } from '../cli/verbs/embedded.ts';
import { ANALYSIS, Bench } from './bench.ts';

const manual = { steps: [{ setWeight: 25 }, { pause: {} }, { setWeight: 50 }, { pause: {} }] };
const statusOf = (bench: Bench, options = {}) =>
  running(bench, { watch: true }, (session) => status(session, ['web'], options));

test.for([
  ['web:crashing', 'Aborted: container "web" of revision 2 crashed 3 times (exit code 1). Revision 1 has all'],
  ['web:missing', '1 pod of revision 2 cannot pull web:missing. Revision 2 has passed its progress deadline'],
])('why and status begin with the cause for %s', async ([image, summary]) => {
  const bench = await Bench.start(manual);
  await bench.ship(image, 700);
  expect((await bench.why()).summary).toContain(summary);
  const run = statusOf(bench);
  await bench.pass(1);
  const { code, stderr } = await run;
  expect([code, stderr.toLowerCase().indexOf(summary.split('. ')[0].toLowerCase())]).toEqual([1, 'error: '.length]);
});

test("a metric's value and threshold are in the cause, and outlive its run", async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 25 }, { analysis: ANALYSIS }] });
  bench.rate = 0.2;
  await bench.ship('web:2', 120);
  expect(bench.rollout.status.serin.cause).toBe('error-rate was 0.2, needs less than 0.01');
});

test('an abort by hand also records what was wrong with the pods', async () => {
  const bench = await Bench.start(manual);
  await bench.ship('web:missing');
  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  expect((await bench.why()).summary).toMatch(
    /^Aborted by hand at step 1 of 4 \(setWeight: 25\), when 1 pod of revision 2 cannot pull web:missing\./,
  );
});

test('a promote whose author had not seen the crash changes nothing, and one who had passes the pause', async () => {
  const bench = await Bench.start(manual);
  await bench.ship('web:2');
  const before = await bench.view();
  bench.crash('web:2');
  await bench.pass(5);
  expect(await bench.why()).toMatchObject({
    state: 'crashing',
    summary: expect.stringMatching(/once.*ready for 1m\.$/),
  });
  await expect(promote(bench.cluster, bench.ref, before.place)).rejects.toThrow('its pods have crashed');
  expect((await promote(bench.cluster, bench.ref, (await bench.view()).place)).note).toContain('accepted the crashes');
  await bench.pass(5);
  expect(bench.rollout.status).toMatchObject({ currentStepIndex: 3, updatedReplicas: 2 });
});

test('a crash that the controller meets together with a promote holds the next step', async () => {
  const bench = await Bench.start(manual);
  await bench.ship('web:2');
  bench.crash('web:2');
  bench.cluster.store.patch(bench.ref, { status: { pauseConditions: null } }, 'status');
  await bench.pass(30);
  expect(bench.rollout.status).toMatchObject({ currentStepIndex: 2, updatedReplicas: 1 });

  const { note } = await promote(bench.cluster, bench.ref);
  await bench.pass(5);
  expect(note).toContain('skipped no step');
  expect(bench.rollout.status).toMatchObject({ currentStepIndex: 3, phase: 'Paused', updatedReplicas: 2 });
});

test("a promote ends the guard's pause, and leaves the pause step", async () => {
  const bench = await Bench.start(manual, { guard: { action: 'Pause' } });
  await bench.ship('web:crashing', 70);
  expect((await bench.why()).summary).toContain('The crash guard has paused the update at step 2 of 4');
  bench.faults = {};
  await promote(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(bench.rollout.status).toMatchObject({ currentStepIndex: 1, message: 'CanaryPauseStep' });
});

test('status --until paused waits while a crash holds the update', async () => {
  const bench = await Bench.start(manual);
  await bench.ship('web:2');
  bench.crash('web:2');
  await bench.pass(2);
  const run = statusOf(bench, { until: 'paused' });
  await bench.pass(50);
  expect([run.state.code, run.output.stderr]).toEqual([undefined, expect.stringContaining('crashed once')]);
  await bench.pass(20);
  expect((await run).code).toBe(0);
});

test('the way back from a crashing stable leaves out a revision that was aborted', async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 25 }, { pause: { duration: 60 } }] });
  await bench.ship('web:crashing', 120);
  await bench.ship('web:3', 120);
  await crashLoop(bench, 'web:3');
  expect(await bench.why()).toMatchObject({
    state: 'stable-crashing',
    advice: [{ action: 'undo', toRevision: 1, full: true }],
  });
  const run = statusOf(bench);
  await bench.pass(1);
  expect(await run).toMatchObject({ code: 1, stderr: expect.stringContaining('revision 3 keeps crashing') });

  const undone = undoFull(bench.cluster, bench.ref, { clock: bench.cluster.clock, toRevision: 1 });
  await bench.pass(30);
  await undone;
  expect(await bench.why()).toMatchObject({ state: 'healthy', advice: [] });
});

async function crashLoop(bench: Bench, image: string) {
  bench.faults[image] = { crashesAfterMs: 12_000 };
  bench.crash(image);
  await bench.pass(30);
}

test('the way back from a crashing stable leaves out a revision that was rolled back', async () => {
  const bench = await Bench.start();
  for (const image of ['web:2', 'web:3', 'web:2']) await bench.ship(image, 120);
  await crashLoop(bench, 'web:2');
  expect(await bench.why()).toMatchObject({ state: 'stable-crashing', advice: [{ action: 'undo', toRevision: 1 }] });
});

test('while the fix of a crashing stable is under way, an abort comes after the way back and says where it leads', async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 25 }, { pause: { duration: 60 } }] });
  await bench.ship('web:2', 120);
  await crashLoop(bench, 'web:2');
  await bench.ship('web:3', 20);
  expect((await bench.why()).advice.slice(-2)).toMatchObject([
    { action: 'undo', toRevision: 1, full: true },
    { action: 'abort', text: 'Return to the stable revision, whose pods crash' },
  ]);
});

const conditionsOf = (bench: Bench) => bench.rollout.status.conditions.map(({ type }) => type);
const newest = (bench: Bench) =>
  bench.cluster.store
    .list(REPLICA_SET)
    .find(
      ({ spec }: any) =>
        spec.replicas > 0 &&
        spec.template.spec.containers[0].image === bench.rollout.spec.template.spec.containers[0].image,
    ) as any;

test("a promote of the guard's pause in preview skips no analysis", async () => {
  const blueGreen = { activeService: 'stable', autoPromotionSeconds: 30, prePromotionAnalysis: ANALYSIS };
  const bench = await Bench.start({}, { strategy: { blueGreen }, minReadySeconds: 30, guard: { action: 'Pause' } });
  bench.rate = 0.9;
  await bench.ship('web:crashing', 120);
  expect(bench.rollout.status.message).toBe('CrashGuard');
  bench.faults = {};
  await promote(bench.cluster, bench.ref);
  await bench.pass(600);
  expect(bench.rollout.status.serin.cause).toBe('error-rate was 0.9, needs less than 0.01');
});

test('an abort by hand during a hold records the crashes', async () => {
  const bench = await Bench.start(manual);
  await bench.ship('web:2');
  bench.crash('web:2');
  await bench.pass(20);
  await abort(bench.cluster, bench.ref);
  await bench.pass(30);
  expect(bench.rollout.status.serin.cause).toMatch(
    /^someone aborted .*, when container "web" of revision 2 crashed once/,
  );
});

test('lone restarts are forgotten, and a readiness probe that fails hours later does not bring them back', async () => {
  const bench = await Bench.start(manual);
  await bench.ship('web:2');
  bench.crash('web:1', 1);
  await bench.pass(7200);
  bench.crash('web:2');
  await bench.pass(7200);
  for (const change of ['makeUnready', 'makeReady']) {
    bench.cluster.pods[change](newest(bench));
    await bench.pass(5);
    expect(conditionsOf(bench)).not.toContain('Crashing');
    expect(JSON.stringify(await bench.why())).not.toContain('crash');
  }
});

test('a stable that crashes and never gets ready again is reported', async () => {
  const bench = await Bench.start(manual);
  bench.crash('web:1');
  for (let half = 0; half < 120; half++) {
    await bench.pass(0.5);
    bench.cluster.pods.crash(newest(bench), (pods) => pods, 'Error', 'starting');
  }
  expect((await bench.why()).state).toBe('stable-crashing');
});

test('a scale-down that removes the one crashing pod ends the condition', async () => {
  const bench = await Bench.start(manual);
  for (const seconds of [20, 3]) {
    bench.cluster.pods.crash(newest(bench), (pods) => [pods.find(({ crash }) => crash) ?? pods[0]]);
    await bench.pass(seconds);
  }
  expect(conditionsOf(bench)).toContain('StableCrashing');
  await bench.cluster.patch(bench.ref, { spec: { replicas: 3 } });
  await bench.pass(30);
  expect(conditionsOf(bench)).not.toContain('StableCrashing');
});
