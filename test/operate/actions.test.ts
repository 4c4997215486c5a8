import { expect, test } from 'vitest';
import { abort, pause, promote, promoteFull, resume, retry } from '../../src/operate/actions.ts';
import { setImage } from '../../src/operate/template-actions.ts';
import { undo } from '../../src/operate/undo.ts';
import { summaryOf } from '../../src/operate/view/summary.ts';
import { ANALYSIS, Bench } from './bench.ts';

const PAUSE = { pause: {} };

async function updating(steps: object[], canary = {}, rate?: number) {
  const bench = await Bench.start({ steps: [{ setWeight: 25 }, ...steps], ...canary });
  bench.rate = rate ?? bench.rate;
  await bench.ship('web:2');
  return bench;
}

/** A cluster on which something happens between an action's first read and its first write. */
function interrupted({ cluster }: Bench, meanwhile: () => Promise<unknown>): any {
  let first = true;
  return {
    get: (ref) => cluster.get(ref),
    list: (kind, scope) => cluster.list(kind, scope),
    create: (kind, object) => cluster.create(kind, object),
    async patch(ref, patch, subresource) {
      if (first) {
        first = false;
        await meanwhile();
      }
      return cluster.patch(ref, patch, subresource);
    },
  };
}

const EXPERIMENT = { experiment: { templates: [{ name: 'a', specRef: 'canary' }], duration: '1h' } };

test.for([
  ['a pause', PAUSE, 0.002],
  ['a timed pause', { pause: { duration: '1h' } }, 0.002],
  ['a running analysis', { analysis: ANALYSIS }, 0.002],
  ['an inconclusive analysis', { analysis: ANALYSIS }, 0.03],
  ['an experiment', EXPERIMENT, 0.002],
] as const)('a promote passes %s and not the pause after it', async ([, step, rate]) => {
  const bench = await updating([step, PAUSE, PAUSE], {}, rate);
  expect(await promote(bench.cluster, bench.ref)).toMatchObject({ changed: true });
  await bench.pass(600);
  expect(bench.rollout.status).toMatchObject({ phase: 'Paused', currentStepIndex: 2 });
});

test('a promote ends the pause of an inconclusive background analysis, and of one before a switch', async () => {
  const canary = await Bench.start({ steps: [{ setWeight: 25 }, PAUSE], analysis: ANALYSIS });
  const strategy = { blueGreen: { activeService: 'stable', prePromotionAnalysis: ANALYSIS } };
  for (const bench of [canary, await Bench.start({}, { strategy })]) {
    bench.rate = 0.03;
    await bench.ship('web:2');
    expect(await bench.why()).toMatchObject({ state: 'inconclusive', advice: [{ action: 'promote' }, {}] });
    bench.rate = 0.002;
    await promote(bench.cluster, bench.ref);
    await bench.pass(600);
    expect((await bench.why()).state).toBe(bench === canary ? 'paused' : 'healthy');
  }
});

test('a promote is refused when a timed pause ends between its read and its write', async () => {
  const bench = await updating([{ pause: { duration: '1m' } }, PAUSE]);
  const slow = interrupted(bench, () => bench.pass(60));
  await expect(promote(slow, bench.ref)).rejects.toMatchObject({ reason: 'moved' });
  await bench.pass(60);
  expect(bench.rollout.status).toMatchObject({ phase: 'Paused', currentStepIndex: 2 });
});

test('a promote goes on after a change that leaves the step as it was', async () => {
  const bench = await updating([PAUSE, PAUSE]);
  const busy = interrupted(bench, () => bench.cluster.patch(bench.ref, { spec: { replicas: 8 } }));
  await promote(busy, bench.ref);
  await bench.pass(60);
  expect(bench.rollout.status.currentStepIndex).toBe(2);
});

test('two promotes that the controller has not seen pass one step', async () => {
  const bench = await updating([PAUSE, PAUSE]);
  await bench.stopController();
  const other = interrupted(bench, () => promote(bench.cluster, bench.ref));
  expect(await promote(other, bench.ref)).toMatchObject({ changed: false });
  expect(bench.rollout.status.currentStepIndex).toBe(1);
  expect(summaryOf(bench.rollout)).toMatchObject({ phase: 'Progressing', message: expect.stringMatching(/promotion/) });
});

test('a place that was seen earlier binds a promote to its step, and a full one too unless any step will do', async () => {
  const bench = await updating([PAUSE, PAUSE]);
  const { cluster, ref } = bench;
  const { place } = summaryOf(bench.rollout);
  await promote(cluster, ref, place);
  await bench.pass(10);
  await expect(promote(cluster, ref, place)).rejects.toMatchObject({ reason: 'moved' });
  await expect(promoteFull(cluster, ref, place)).rejects.toThrow('it is now at step 3 of 3');
  expect(await promoteFull(cluster, ref, place, true)).toMatchObject({ changed: true });
  await bench.pass(60);
  await bench.ship('web:3');
  await expect(promoteFull(cluster, ref, place, true)).rejects.toThrow('another revision has started');
});

test('resume and promote end a hold and keep the step, which the next promote skips, saying so', async () => {
  const bench = await updating([{ analysis: ANALYSIS }, PAUSE]);
  const { cluster, ref } = bench;
  await pause(cluster, ref);
  await resume(cluster, ref);
  await bench.pass(1);
  expect(bench.rollout).toMatchObject({ spec: { paused: false }, status: { currentStepIndex: 1 } });
  await pause(cluster, ref);
  await bench.pass(1);
  expect((await promote(cluster, ref)).note).toContain('passed no step');
  await bench.pass(1);
  expect(bench.rollout).toMatchObject({ spec: { paused: false }, status: { currentStepIndex: 1 } });
  expect((await promote(cluster, ref)).note).toBe('skipped step 2 (analysis errors), which had not finished');
  await bench.pass(1);
  expect(bench.rollout).toMatchObject({ spec: { paused: false }, status: { currentStepIndex: 2 } });
});

test('with no update under way, commands write nothing and are not offered', async () => {
  const bench = await Bench.start({ steps: [PAUSE] });
  const { version } = bench.cluster.store;
  for (const act of [promote, promoteFull, abort, retry, resume])
    expect(await act(bench.cluster, bench.ref)).toMatchObject({ changed: false, note: expect.any(String) });
  await expect(undo(bench.cluster, bench.ref)).rejects.toThrow('no earlier revision');
  expect(await undo(bench.cluster, bench.ref, 1)).toMatchObject({ changed: false });
  expect(bench.cluster.store.version).toBe(version);
  expect(summaryOf(bench.rollout).actions).toEqual(['pause', 'restart']);
});

test.for([
  ['a retry', retry],
  ['a full promotion', promoteFull],
] as const)('%s that the controller has not seen no longer reads as Degraded', async ([, act]) => {
  const bench = await updating([PAUSE]);
  await abort(bench.cluster, bench.ref);
  await bench.pass(10);
  await bench.stopController();
  expect(summaryOf(bench.rollout).phase).toBe('Degraded');
  await act(bench.cluster, bench.ref);
  expect(summaryOf(bench.rollout).phase).toBe('Progressing');
});

test('set image takes names before *, and keeps an edit that lands meanwhile', async () => {
  const bench = await Bench.start();
  const containers = [
    { name: 'web', image: 'web:1', args: ['-v'] },
    { name: 'proxy', image: 'proxy:1' },
  ];
  const spec = { containers, initContainers: [{ name: 'migrate', image: 'web:1' }] };
  const busy = interrupted(bench, () => bench.cluster.patch(bench.ref, { spec: { template: { spec } } }));
  await setImage(busy, bench.ref, new Map(Object.entries({ web: 'web:2', '*': 'other:2' })));
  expect(bench.rollout.spec.template.spec).toEqual({
    containers: [
      { name: 'web', image: 'web:2', args: ['-v'] },
      { name: 'proxy', image: 'other:2' },
    ],
    initContainers: [{ name: 'migrate', image: 'other:2' }],
  });
});

test("undo puts back the template without the controller's additions, and two at once do not cancel out", async () => {
  const antiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: {} };
  const bench = await Bench.start({ antiAffinity, stableMetadata: { labels: { role: 'stable' } }, steps: [PAUSE] });
  const { template } = bench.rollout.spec;
  const { stableRS } = bench.rollout.status;
  await bench.ship('web:2');
  const both = interrupted(bench, () => undo(bench.cluster, bench.ref).then(() => bench.pass(10)));
  expect(await undo(both, bench.ref)).toMatchObject({ changed: false });
  expect(bench.rollout.spec.template).toEqual(template);
  expect(bench.rollout.status).toMatchObject({ phase: 'Healthy', currentPodHash: stableRS });
});

test('undo of a template that never became a revision returns to the last that did', async () => {
  const bench = await Bench.start();
  await bench.ship('web:2');
  await bench.stopController();
  await bench.ship('web:3');
  await undo(bench.cluster, bench.ref);
  expect(summaryOf(bench.rollout).images).toEqual(['web:2']);
});
