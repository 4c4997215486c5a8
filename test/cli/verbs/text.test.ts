// What people read. After a change, update the snapshots with `-u` and read them.
import { stripVTControlCharacters, styleText } from 'node:util';
import { expect, test } from 'vitest';
import { EXPERIMENT, refTo } from '../../../src/api/kinds.ts';
import { renderHistory } from '../../../src/cli/verbs/history.ts';
import { renderExperiment, renderRollout } from '../../../src/cli/verbs/overview.ts';
import { renderWhy } from '../../../src/cli/verbs/why.ts';
import { abort, pause, promote } from '../../../src/operate/actions.ts';
import { historyOf } from '../../../src/operate/history.ts';
import { readExperiment } from '../../../src/operate/read.ts';
import { undo } from '../../../src/operate/undo.ts';
import { experimentView } from '../../../src/operate/view/analysis.ts';
import { ANALYSIS, Bench, container, ROUTED } from '../../operate/bench.ts';

const tree = async (bench: Bench, look = bench.look) => renderRollout(await bench.view(), look);
const why = async (bench: Bench, look = bench.look, flags = {}) =>
  renderWhy(await bench.view(), await bench.why(), look, flags);
const history = async (bench: Bench, look = bench.look) =>
  renderHistory({ ...bench.ref, revisions: historyOf(await bench.objects()) }, look);

function transcript(bench: Bench) {
  const lines: string[] = [];
  const commands = { get: tree, why, history };
  return {
    lines,
    async add(moment: string, ...names: (keyof typeof commands)[]) {
      for (const name of names) lines.push(`======== ${name}: ${moment}`, ...(await commands[name](bench)), '');
    },
    matches: (file: string) => expect(lines.join('\n')).toMatchFileSnapshot(file),
  };
}

test('a routed canary with pauses and analysis', async () => {
  const steps = [
    { setWeight: 25 },
    { pause: { duration: '10m' } },
    { analysis: ANALYSIS },
    { setWeight: 50 },
    { pause: {} },
  ];
  const bench = await Bench.start({ ...ROUTED, steps });
  const text = transcript(bench);
  await text.add('at rest', 'get', 'why');
  await bench.ship('web:2', 0.1);
  await text.add('pods are starting', 'why');
  await bench.pass(200);
  await text.add('a timed pause', 'get', 'why');
  await promote(bench.cluster, bench.ref);
  await bench.pass(70);
  await text.add('an analysis', 'get', 'why');
  await bench.pass(100);
  await text.add('a pause for a person', 'why');
  await pause(bench.cluster, bench.ref);
  await bench.pass(5);
  await text.add('held', 'why');
  await bench.stopController();
  await bench.ship('web:3');
  await text.add('no controller', 'why');
  await text.matches('canary.txt');
});

test('analyses that fail or cannot tell', async () => {
  const bench = await Bench.start({ ...ROUTED, steps: [{ setWeight: 25 }, { analysis: ANALYSIS }] });
  const text = transcript(bench);
  bench.rate = 0.03;
  await bench.ship('web:2');
  await text.add('inconclusive', 'why');
  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  await text.add('aborted by a person', 'why');
  bench.rate = 0.2;
  await bench.ship('web:3');
  await text.add('aborted by an analysis', 'get', 'why');
  await text.matches('analysis.txt');
});

test('pods that do not come up', async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 100 }], maxSurge: 6, maxUnavailable: 0 }, { replicas: 6 });
  const text = transcript(bench);
  await bench.ship('web:broken', 90);
  const pull = container({ waiting: { reason: 'ImagePullBackOff', message: 'Back-off pulling image "web:broken"' } });
  const lastState = { terminated: { exitCode: 137, reason: 'OOMKilled' } };
  const message = '0/3 nodes are available: 3 Insufficient cpu.';
  await bench.report(
    pull,
    pull,
    { phase: 'Running', ...container({ waiting: { reason: 'CrashLoopBackOff' } }, { lastState, restartCount: 4 }) },
    { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message }] },
    container({ waiting: { reason: 'CreateContainerConfigError', message: 'secret "db" not found' } }),
    { phase: 'Running', ...container({ running: {} }) },
  );
  await text.add('within the deadline', 'get', 'why');
  const folded = renderRollout(await bench.view(), { ...bench.look, mostPods: 1 });
  expect(folded.filter((line) => line.includes('5 more pods'))).toHaveLength(2);

  await bench.pass(600);
  expect((await bench.why()).state).toBe('timed-out');
  text.lines.push('======== why: past the deadline', ...(await why(bench)).slice(0, 7), '');
  await bench.cluster.patch(bench.ref, { spec: { strategy: { canary: { steps: [{ setWeight: 120 }] } } } });
  await bench.pass(5);
  text.lines.push('======== why: invalid', ...(await why(bench)).slice(0, 6), '');
  await text.matches('trouble.txt');
});

test('blue-green with analysis on either side', async () => {
  const analyses = { prePromotionAnalysis: ANALYSIS, postPromotionAnalysis: ANALYSIS };
  const blueGreen = { activeService: 'stable', previewService: 'canary', autoPromotionEnabled: false, ...analyses };
  const bench = await Bench.start({}, { replicas: 2, strategy: { blueGreen } });
  const text = transcript(bench);
  const current = async () => (await bench.view()).steps.findIndex(({ state }) => state === 'current');
  await bench.ship('web:2', 0.1);
  expect(await current()).toBe(0);
  await bench.pass(30);
  expect(await current()).toBe(1);
  await text.add('analysis of the preview', 'why');
  await bench.pass(200);
  await text.add('in preview', 'get', 'why');
  await promote(bench.cluster, bench.ref);
  await bench.pass(20);
  expect(await current()).toBe(4);
  await text.add('switched', 'get', 'why');
  await text.matches('blue-green.txt');
});

test('an experiment', async () => {
  const templates = ['stable', 'canary'].map((specRef) => ({ name: specRef, specRef, weight: 10 }));
  const experiment = { duration: '20m', templates, analyses: [{ name: 'errors', templateName: 'errors' }] };
  const bench = await Bench.start({ ...ROUTED, steps: [{ experiment }] }, { replicas: 1 });
  const text = transcript(bench);
  await bench.ship('web:2', 90);
  await text.add('an experiment', 'get', 'why');
  const [object] = (await bench.cluster.list(EXPERIMENT)).items;
  const objects = await readExperiment(bench.cluster, refTo(EXPERIMENT, object));
  text.lines.push(
    '======== get experiment',
    ...renderExperiment(experimentView(objects, objects.subject), bench.look),
    '',
  );
  await text.matches('experiment.txt');
});

test('history tells what people changed, and not what the controller added', async () => {
  const antiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: {} };
  const bench = await Bench.start({ antiAffinity, stableMetadata: { labels: { role: 'stable' } } });
  const edit = async (container: object, annotations: object | null = null) => {
    const template = { metadata: { annotations }, spec: { containers: [{ name: 'web', ...container }] } };
    await bench.cluster.patch(bench.ref, { spec: { template } });
    await bench.pass(600);
  };
  const env = [{ name: 'MODE', value: 'fast' }];
  await edit({ image: 'web:2', env, args: ['serve'] }, { 'example.com/team': 'shop' });
  const resources = { limits: { memory: '256Mi' } };
  await edit({ image: 'web:2', env: [{ name: 'DEBUG', value: '' }, ...env], args: ['serve', '-v'], resources });
  await bench.cluster.patch(bench.ref, { metadata: { annotations: { 'kubernetes.io/change-cause': 'Release 3' } } });
  await edit({ image: 'web:3', env, args: ['serve', '-v'], resources });
  await bench.cluster.patch(bench.ref, { metadata: { annotations: { 'kubernetes.io/change-cause': null } } });
  await undo(bench.cluster, bench.ref, 1);
  await bench.pass(60);
  const text = transcript(bench);
  await text.add('after an undo', 'history');
  await text.matches('history.txt');
});

test("a cluster's text stays text, and colour moves nothing", async () => {
  const hostile = '\x1b]0;title\x07\u202e$(x)\r';
  const bench = await Bench.start({ steps: [{ setWeight: 50 }] });
  await bench.shipUnchecked(`${hostile}:broken`);
  await bench.report(container({ waiting: { reason: 'CrashLoopBackOff', message: hostile } }, { name: hostile }));
  const coloured = { ...bench.look, paint: (style, text) => styleText(style, text, { validateStream: false }) };
  for (const render of [tree, why, history]) {
    const lines = await render(bench);
    expect(lines.join('')).toContain('\\u001b]0;title\\u0007\\u202e');
    expect(lines.join('')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    expect((await render(bench, coloured)).map((line) => stripVTControlCharacters(line).trimEnd())).toEqual(lines);
  }
  const commands = (await why(bench, bench.look, { context: "it's prod", token: 'hunter2' })).join('\n');
  expect(commands).toMatch(/ -c '.*\$\(x\).*' --previous -n shop --context 'it'\\''s prod'\n/);
  expect(commands).not.toContain('hunter2');
});
