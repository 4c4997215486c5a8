// What a pipeline gets from `serin status`.
import { expect, test } from 'vitest';
import { ROLLOUT } from '../../../src/api/kinds.ts';
import { status } from '../../../src/cli/verbs/status.ts';
import { abort, pause, promote, promoteFull, resume, retry } from '../../../src/operate/actions.ts';
import { setImage } from '../../../src/operate/template-actions.ts';
import { undo } from '../../../src/operate/undo.ts';
import { summaryOf } from '../../../src/operate/view/summary.ts';
import { Wait } from '../../../src/operate/wait/wait.ts';
import { ANALYSIS, Bench } from '../../operate/bench.ts';
import { rollout } from '../../plan/fixtures.ts';
import { referToWorkload, rolloutsOnly, running } from './embedded.ts';

const GATED = { steps: [{ setWeight: 25 }, { pause: { duration: '1m' } }, { setWeight: 50 }, { pause: {} }] };
const CAUSE = 'container "web" of revision 2 crashed 3 times (exit code 1)';

const start = (bench: Bench, flags = {}, names = ['web']) =>
  running(bench, { watch: true, ...flags }, (session) => status(session, names, flags));
const failure = (words: string) => ({ code: 1, stderr: expect.stringContaining(words) });
const act = async (bench: Bench, action, seconds = 120) => {
  await action(bench.cluster, bench.ref);
  await bench.pass(seconds);
};
const release = async (bench: Bench, image: string) => {
  await bench.ship(image);
  await act(bench, promoteFull);
};

async function unseen(bench: Bench, image: string) {
  await bench.stopController();
  await setImage(bench.cluster, bench.ref, new Map([['web', image]]));
}

async function atGate() {
  const bench = await Bench.start(GATED);
  await bench.ship('web:2', 120);
  return bench;
}

test('each step is told once, on standard error, and standard output has only phases', async () => {
  const bench = await Bench.start(GATED);
  await bench.ship('web:2', 0);
  const waiting = start(bench);
  await bench.pass(120);
  expect(waiting.output.stderr).toMatch(/step 3 of 4 passed: setWeight 50\nnote: .* until someone promotes it.\n$/);
  await act(bench, promote);
  const { code, stdout, stderr } = await waiting;
  expect(code).toBe(0);
  expect(stdout).toMatch(/^((Progressing|Paused) - .*\n)+Healthy\n$/);
  expect(stderr.split('\n')).toEqual([
    'step 1 of 4 passed: setWeight 25',
    'note: Revision 2 is paused at step 2 of 4 for 1m, and will go on by itself.',
    'step 2 of 4 passed: pause 1m',
    'step 3 of 4 passed: setWeight 50',
    'note: Revision 2 is paused at step 4 of 4 until someone promotes it.',
    'step 4 of 4 passed: pause until promoted',
    '',
  ]);
  expect(await start(bench)).toEqual({ code: 0, stdout: 'Healthy\n', stderr: '' });
});

test('steps that a full promotion skips are not said to have passed', async () => {
  const bench = await atGate();
  const waiting = start(bench);
  await bench.pass(1);
  await act(bench, promoteFull);
  expect(await waiting).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^note: .*\nstep 4 of 4 skipped: pause until promoted\n$/),
  });
});

test.for([false, true])('a template that no controller has seen is not Healthy (workloadRef: %s)', async (refers) => {
  const bench = await Bench.start(GATED);
  if (refers) await referToWorkload(bench);
  await unseen(bench, 'web:2');
  const { code, stdout, stderr } = await start(bench, { timeout: 50 });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^Progressing - waiting for the controller to see/)]);
  expect(stderr).toContain('exceeded timeout');
});

const ENDS = [
  ['abort', (bench) => act(bench, abort), 'RolloutAborted'],
  ['another template', (bench) => release(bench, 'web:3'), 'Revision 2 was replaced before it was promoted'],
  ['undo', (bench) => act(bench, undo), 'Revision 2 was rolled back. The template now has web:1.'],
  ['deletion', (bench) => bench.cluster.delete(bench.ref).then(() => bench.pass(5)), 'Rollout "web" was deleted.'],
] as const;

test.for(ENDS.flatMap((end) => [false, true].map((only) => [end[0], only, end[1], end[2]] as const)))(
  '%s fails it (reading only Rollouts: %s)',
  async ([, rolloutsOnly, end, words]) => {
    const bench = await atGate();
    const waiting = start(bench, { rolloutsOnly });
    await bench.pass(1);
    await end(bench);
    expect(await waiting).toMatchObject(failure(words));
  },
);

test('a retry is followed from its first step', async () => {
  const bench = await atGate();
  await act(bench, abort);
  await retry(bench.cluster, bench.ref);
  const waiting = start(bench, { until: 'paused' });
  await bench.pass(120);
  expect(await waiting).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^step 1 .*\nnote: .*\nstep 2 .*\nstep 3 .*\nnote: .*\n$/),
  });
});

test('the cause comes first, as text, and only while the status is current', async () => {
  const bench = await atGate();
  await act(bench, abort);
  await bench.stopController();
  await bench.cluster.patch(bench.ref, { status: { serin: { cause: `${CAUSE}\x1b[2J` } } }, 'status');
  const { stdout, stderr } = await start(bench, { watch: false });
  expect(stdout).toBe('Degraded\n');
  expect(stderr).toMatch(
    /^error: Aborted: container "web" .*\(exit code 1\)\\u001b\[2J\. .*The rollout is in a degraded state.*\n$/,
  );

  const { status: stored } = bench.rollout;
  expect(summaryOf({ ...bench.rollout, status: { ...stored, conditions: [] } }).cause).toBeUndefined();
  await retry(bench.cluster, bench.ref);
  expect(summaryOf(bench.rollout).cause).toBeUndefined();
});

const promoted = (bench: Bench) => act(bench, promoteFull);
const next = (bench: Bench) => bench.ship('web:3');
const back = (bench: Bench) => act(bench, undo, 5);
const aborted = (bench: Bench) => act(bench, abort);
const createdAgain = async (bench: Bench) => {
  await bench.cluster.delete(bench.ref);
  await bench.cluster.create(ROLLOUT, rollout({}, {}, { namespace: 'shop' }) as any);
};

test.for([
  ['promoted, and the next begun', [promoted, next], 'promoted', 'promoted'],
  ['promoted, and the next too', [promoted, next, promoted], 'promoted', 'unknown'],
  ['promoted, and an undo begun', [promoted, back], 'rolled-back', 'rolled-back'],
  ['promoted, and undone', [promoted, back, promoted], 'rolled-back', 'rolled-back'],
  ['replaced, and the next promoted', [next, promoted], 'replaced', 'unknown'],
  ['aborted, and the next begun', [aborted, next], 'aborted', 'replaced'],
  ['created again', [createdAgain], 'deleted', 'deleted'],
] as const)('between two readings: %s', async ([, events, ...outcomes]) => {
  const bench = await atGate();
  const waits = [bench.cluster, rolloutsOnly(bench)].map((reader) => ({ reader, wait: new Wait(bench.ref) }));
  const look = () => Promise.all(waits.map(async ({ reader, wait }) => wait.report(await wait.read(reader)).ending));
  expect(await look()).toEqual([undefined, undefined]);
  for (const event of events) await event(bench);
  expect((await look()).map((ending) => ending?.outcome)).toEqual(outcomes);
});

test.for([
  ['web:2', [promoted, next], 'promoted'],
  ['web:2', [next], 'replaced'],
  ['web:0', [next], 'replaced'],
] as const)(
  '%s is first read before any controller has seen it, and next when it is gone',
  async ([image, events, outcome]) => {
    const bench = await Bench.start(GATED);
    await release(bench, 'web:0');
    await release(bench, 'web:1');
    const before = bench.rollout;
    await bench.ship(image);
    const early = { ...bench.rollout, metadata: { ...before.metadata, generation: 99 }, status: before.status };
    const wait = new Wait(bench.ref);
    expect(wait.report(await wait.read({ get: async () => early } as any)).ending).toBeUndefined();
    for (const event of events) await event(bench);
    expect(wait.report(await wait.read(bench.cluster)).ending?.outcome).toBe(outcome);
  },
);

test.for([false, true])('a first deploy that never ran is no success (only Rollouts: %s)', async (rolloutsOnly) => {
  const bench = await Bench.start();
  const ref = await another(bench, 'api', 'api:broken');
  const waiting = start(bench, { rolloutsOnly }, ['api']);
  await bench.pass(30);
  await setImage(bench.cluster, ref, new Map([['*', 'api:2']]));
  await bench.pass(60);
  expect(await waiting).toMatchObject(failure('Revision 1 was replaced before it was Healthy'));
});

test.for([
  [{ image: ['web:3'] }, false, 'web:3 to be applied'],
  [{ image: ['web=web:3'] }, true, 'web=web:3 to be applied'],
  [{ revision: 3 }, false, 'revision 3 to start'],
  [{ revision: 3, rolloutsOnly: true }, false, 'revision 3 to start'],
] as const)('%j is awaited, whatever became of the revision before', async ([flags, refers, awaited]) => {
  const bench = await Bench.start(GATED);
  if (refers) await referToWorkload(bench);
  await bench.ship('web:2');
  await act(bench, abort);
  expect(await start(bench, { ...flags, timeout: 20 })).toMatchObject(failure(`still waiting for ${awaited}.`));
  expect(await start(bench, { ...flags, watch: false })).toMatchObject(failure(`still waiting for ${awaited}.`));
  const waiting = start(bench, flags);
  await bench.pass(5);
  expect(waiting.output.stdout).toBe(`Progressing - waiting for ${awaited}\n`);
  await release(bench, 'web:3');
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(/\nHealthy\n$/) });
});

test('a revision that has come and gone is judged at once', async () => {
  const bench = await atGate();
  await act(bench, abort);
  await bench.ship('web:3');
  await release(bench, 'web:4');
  await release(bench, 'web:5');
  await act(bench, undo);
  await act(bench, promoteFull);
  await bench.ship('web:7');
  for (const [number, words] of [
    [2, 'was aborted'],
    [3, 'was replaced before it was promoted'],
    [5, 'was rolled back'],
  ])
    for (const flags of [{ image: [`web:${number}`] }, { revision: number }])
      expect(await start(bench, flags)).toMatchObject(failure(`error: Revision ${number} ${words}.`));
  for (const flags of [{ image: ['web:4'] }, { revision: 4 }, { revision: 6 }])
    expect(await start(bench, flags)).toMatchObject({ code: 0, stderr: expect.stringContaining('6 was promoted') });
  expect((await start(bench, { revision: 4 })).stderr).toContain('note: Revision 4 was put back as revision 6.\n');
  expect(await start(bench, { revision: 2, rolloutsOnly: true })).toMatchObject(failure('may not list ReplicaSets'));
});

test("a former stable's image is awaited as a revert, and its old number still names it", async () => {
  const bench = await Bench.start(GATED);
  await release(bench, 'web:2');
  const byImage = start(bench, { image: ['web:1'] });
  await bench.pass(5);
  expect(byImage.output.stderr).toContain('Revision 1 had it');
  await undo(bench.cluster, bench.ref, 1);
  const byNumber = start(bench, { revision: 1, output: 'json' });
  await bench.pass(120);
  expect([byImage.state, byNumber.state]).toEqual([{}, {}]);
  await act(bench, promote);
  expect((await byImage).code).toBe(0);
  const { stdout, stderr } = await byNumber;
  const results = stdout.split(/\n(?=.)/).map((line) => JSON.parse(line));
  expect(results.at(-1)).toMatchObject({ phase: 'Healthy', followed: { revision: 3, outcome: 'healthy' } });
  expect(results.flatMap(({ followed }) => followed.passed ?? []).map(({ number }) => number)).toEqual([1, 2, 3, 4]);
  expect(stderr).toBe('');
});

test('a workload that may not be read is named', async () => {
  const bench = await Bench.start();
  await referToWorkload(bench);
  const words = 'Deployment "source"';
  expect(await start(bench, { rolloutsOnly: true })).toMatchObject({ ...failure(words), code: 0 });
  expect(await start(bench, { rolloutsOnly: true, image: ['web:1'] })).toMatchObject(failure(words));
});

test('--until paused waits through a timed pause and spec.paused, and not for a pause that never comes', async () => {
  const bench = await Bench.start(GATED);
  const until = 'paused';
  expect(await start(bench, { until })).toMatchObject({ code: 0, stderr: expect.stringContaining('no pause left') });
  await bench.ship('web:2', 0);
  const waiting = start(bench, { until });
  await bench.pass(30);
  expect(waiting.output.stdout).toMatch(/Paused - CanaryPauseStep\n$/);
  expect(await start(bench, { until, watch: false })).toMatchObject(failure('not at a pause'));
  expect(await start(bench, { watch: false })).toEqual({
    code: 0,
    stdout: 'Paused - CanaryPauseStep\n',
    stderr: expect.stringContaining('will go on by itself'),
  });
  await act(bench, pause);
  expect([waiting.state, waiting.output.stderr]).toEqual([
    {},
    expect.stringContaining('spec.paused is set. That is no planned pause'),
  ]);
  await act(bench, resume);
  expect((await waiting).code).toBe(0);
  expect(bench.rollout.status.currentStepIndex).toBe(3);
});

test.for([
  [{ autoPromotionEnabled: false, prePromotionAnalysis: ANALYSIS }, /Paused - BlueGreenPause\n$/],
  [{ autoPromotionSeconds: 60 }, /BlueGreenPause\n(.*\n)*Healthy\n$/],
] as const)('--until paused in blue-green with %j', async ([settings, lines]) => {
  const bench = await Bench.start({}, { strategy: { blueGreen: { activeService: 'stable', ...settings } } });
  await bench.ship('web:2', 0);
  const waiting = start(bench, { until: 'paused' });
  await bench.pass(30);
  expect(waiting.state).toEqual({});
  await bench.pass(300);
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(lines) });
});

test('an inconclusive analysis is not the planned pause', async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 25 }, { analysis: ANALYSIS }, { pause: {} }] });
  bench.rate = 0.03;
  await bench.ship('web:2', 200);
  expect(await start(bench, { until: 'paused' })).toMatchObject(
    failure('so a person must decide: error-rate was 0.03, needs less than 0.01'),
  );
});

test("nor is the crash guard's, even on top of the planned one", async () => {
  const bench = await atGate();
  await bench.stopController();
  const [planned] = bench.rollout.status.pauseConditions;
  const pauseConditions = [planned, { ...planned, reason: 'CrashGuard' }];
  await bench.cluster.patch(bench.ref, { status: { pauseConditions, serin: { cause: CAUSE } } }, 'status');
  expect(await start(bench, { until: 'paused' })).toMatchObject(
    failure(`${CAUSE.slice(1)}. The crash guard has paused`),
  );
  const { stderr } = await start(bench, { timeout: 20 });
  expect(
    stderr
      .toLowerCase()
      .split('\n')
      .map((line) => line.split(CAUSE)[0]),
  ).toEqual(['note: ', 'error: ', '']);
});

async function another(bench: Bench, name: string, image: string) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image }] } };
  const spec = { replicas: 1, selector: { matchLabels: labels }, template };
  await bench.cluster.create(ROLLOUT, rollout({}, spec, { name, namespace: 'shop', labels: { tier: 'a' } }) as any);
  return { ...bench.ref, name };
}

test('several Rollouts are all awaited, and those that fail are named', async () => {
  const bench = await atGate();
  await another(bench, 'api', 'api:broken');
  await bench.cluster.patch(bench.ref, { metadata: { labels: { tier: 'a' } } });
  const [named, labelled] = [
    start(bench, {}, ['web', 'api', 'absent', 'web']),
    start(bench, { selector: 'tier=a' }, []),
  ];
  await bench.pass(700);
  expect(named.output.stderr).toMatch(/^absent: error: There is no Rollout.*\napi: error: .*ProgressDeadlineExceeded/m);
  await bench.cluster.patch(bench.ref, { metadata: { labels: null } });
  await act(bench, promote);
  expect(await named).toMatchObject(failure('\nerror: 2 of 3 failed: api, absent.\n'));
  expect(await labelled).toMatchObject(failure('\nerror: 1 of 2 failed: api.\n'));
  expect(labelled.output.stdout).toMatch(/^((web|api): .*\n)+web: Healthy\n$/);
  expect(await start(bench, { selector: 'tier=b' }, [])).toMatchObject(failure('has the labels "tier=b"'));
});
