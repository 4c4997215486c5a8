// One sentence says where a Rollout stands, wherever a person reads it.
import { expect, test } from 'vitest';
import { ANALYSIS_RUN } from '../../src/api/kinds.ts';
import { status } from '../../src/cli/verbs/status.ts';
import { variablesOf } from '../../src/controllers/notifications/variables.ts';
import { abort, pause, promote } from '../../src/operate/actions.ts';
import { historyOf } from '../../src/operate/history.ts';
import { rowsOf } from '../../src/operate/listing.ts';
import { undo } from '../../src/operate/undo.ts';
import { summaryOf } from '../../src/operate/view/summary.ts';
import { why } from '../../src/operate/why/why.ts';
import { running } from '../cli/verbs/embedded.ts';
import { ANALYSIS, Bench } from './bench.ts';

const gate = (step) => ({ steps: [{ setWeight: 25 }, step, { setWeight: 50 }, { pause: {} }] });
const nothing = async () => {};
const measuring = (rate) => async (bench) => {
  bench.rate = rate;
  await bench.pass(240);
};
const command = (action) => (bench) => action(bench.cluster, bench.ref);

/** Turns the bench's AnalysisRun into a comparison with this result. */
function withComparison(objects, result) {
  const run = {
    spec: { metrics: [{ name: 'errors', provider: { compare: {} } }] },
    status: { phase: result.phase, metricResults: [{ name: 'errors', ...result }] },
  };
  const others = objects.others.map((each) => (each.kind === ANALYSIS_RUN.kind ? { ...each, ...run } : each));
  return { ...objects, others };
}

test.for([
  [{ pause: {} }, nothing, true, 'Revision 2 is paused at step 2 of 4 until someone promotes it.'],
  [
    { pause: { duration: '1h' } },
    nothing,
    false,
    'Revision 2 is paused at step 2 of 4 for 1h, and will go on by itself.',
  ],
  [{ pause: { duration: '1h' } }, command(pause), true, 'Someone paused it at step 2 of 4: spec.paused is set.'],
  [{ pause: {} }, command(abort), true, 'Aborted by hand at step 2 of 4 (pause).'],
  [{ analysis: ANALYSIS }, measuring(0.2), true, 'Aborted: error-rate was 0.2, needs less than 0.01.'],
] as const)('at %j the list, why, status and a notification agree (%#)', async ([step, act, needsPerson, sentence]) => {
  const bench = await Bench.start(gate(step));
  await bench.ship('web:2');
  await act(bench);
  await bench.pass(10);
  const [row] = await rowsOf({}, summaryOf)(bench.cluster);
  expect(row.standing).toMatchObject({ sentence, needsPerson, since: expect.any(String) });
  expect((await bench.why()).summary.slice(0, sentence.length)).toBe(sentence);
  expect(variablesOf(bench.rollout, { runs: [] }, null).standing.sentence).toBe(sentence);
  const { stderr } = await running(bench, { watch: false }, (session) => status(session, ['web'], {}));
  expect(stderr).toContain(sentence);
});

test("the stable's images are on record from the start of an update until its promotion", async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 25 }, { pause: {} }] });
  await bench.ship('web:2');
  expect(await bench.view()).toMatchObject({ images: ['web:2'], stableImages: ['web:1'] });
  await promote(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(bench.rollout.status.serin.stableImages).toBeUndefined();
});

test('a run that is cut short is stopped, and one that took all its measurements is not', async () => {
  const bench = await Bench.start(gate({ analysis: ANALYSIS }));
  await bench.ship('web:2', 300);
  await bench.ship('web:3', 70);
  await abort(bench.cluster, bench.ref);
  await bench.pass(10);
  const runs = (await bench.view()).revisions.flatMap(({ analysisRuns }) => analysisRuns);
  expect(runs.map(({ revision, phase, stopped }) => [revision, phase, stopped])).toEqual([
    [3, 'Successful', true],
    [2, 'Successful', false],
  ]);
});

test('history tells an abort from a revision that gave way, and dates a rollback by itself', async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 25 }, { pause: {} }] });
  await bench.ship('web:2');
  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  await bench.ship('web:3');
  await bench.ship('web:4');
  const now = bench.cluster.clock.now();
  await undo(bench.cluster, bench.ref, 3);
  await bench.pass(60);
  const history = historyOf(await bench.objects());
  expect(history.map(({ number, outcome }) => [number, outcome])).toEqual([
    [5, undefined],
    [4, 'superseded'],
    [2, 'aborted'],
    [1, undefined],
  ]);
  expect(Date.parse(history[0].startedAt)).toBe(now);
});

test('why says when a comparison counts nothing', async () => {
  const bench = await Bench.start(gate({ analysis: ANALYSIS }));
  await bench.ship('web:2');
  const objects = await bench.objects();
  const message = 'no verdict yet: in 3 windows the canary had no requests (baseline.total matches no series)';
  const compared = (value) =>
    why(
      withComparison(objects, {
        phase: 'Running',
        inconclusive: 3,
        measurements: [{ phase: 'Inconclusive', value, message }],
      }),
    );
  expect(compared('canary 0/0, baseline 0/0').causes).toMatchObject([
    { text: 'Metric errors has counted no request of the canary or the baseline', detail: message },
  ]);
  expect(compared('canary 0/40, baseline 1/300')).toMatchObject({
    causes: [],
    detail: 'Metric errors has taken 3 measurements (bad requests so far: canary 0/40, baseline 1/300)',
  });
});

test("a comparison's verdict is given once, and not as one bad measurement among many", async () => {
  const bench = await Bench.start(gate({ analysis: ANALYSIS }));
  bench.rate = 1;
  await bench.ship('web:2');
  const objects = await bench.objects();
  const last = { phase: 'Failed', value: 'canary 27/450, baseline 23/4000', message: bench.rollout.status.serin.cause };
  const result = { phase: 'Failed', inconclusive: 4, failed: 1, measurements: [last] };
  expect(why(withComparison(objects, result))).toMatchObject({
    summary: expect.stringContaining(last.message),
    causes: [{ text: 'Metric errors failed after 5 measurements', detail: `It measured ${last.value}` }],
  });
});

test('what needed a person still does while no controller has seen the next change', async () => {
  const bench = await Bench.start(gate({ pause: { duration: '1h' } }));
  await bench.ship('web:2');
  await bench.stopController();
  const standing = async () => (await bench.view()).standing;
  await bench.cluster.patch(bench.ref, { spec: { replicas: 5 } });
  expect(await standing()).toMatchObject({ state: 'unseen', needsPerson: false });
  await bench.cluster.patch(bench.ref, { status: { abort: true } }, 'status');
  expect(await standing()).toMatchObject({ state: 'unseen', needsPerson: true });
});

test.for([
  [{}, true],
  [{ duration: '1h' }, false],
  [{ analyses: [{ name: 'errors', templateName: 'errors', requiredForCompletion: true }] }, false],
] as const)('an experiment with %j needs a person: %s', async ([settings, needsPerson]) => {
  const bench = await Bench.start(
    gate({ experiment: { templates: [{ name: 'new', specRef: 'canary' }], ...settings } }),
  );
  await bench.ship('web:2');
  expect((await bench.view()).standing).toMatchObject({ state: 'experiment', needsPerson });
});

test('under a malformed annotation, why offers an undo while an eject would be refused', async () => {
  const bench = await Bench.inPlace({ 'serin.dev/canary': '25% manual' });
  await bench.cluster.patch(bench.deploymentRef, { metadata: { annotations: { 'serin.dev/canary': '25' } } });
  await bench.pass(10);
  expect((await bench.why()).advice.at(-1).command).toEqual(['serin', 'eject', 'web']);
  await bench.ship('web:2');
  expect((await bench.why()).advice.at(-1)).toMatchObject({ action: 'undo', toRevision: 1 });
  await undo(bench.cluster, bench.ref, 1);
  await bench.pass(10);
  expect((await bench.why()).advice.at(-1).command).toEqual(['serin', 'eject', 'web']);
});
