import { expect, test } from 'vitest';
import { HORIZONTAL_POD_AUTOSCALER } from '../../src/api/kinds.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { planLive } from '../../src/plan/live.ts';
import { analysis, autoscaler, blueGreen, plan, rollout, routed, stepLines, template, weights } from './fixtures.ts';
import { staged } from './staged.ts';

const where = { namespace: 'shop', name: 'web' };
const steps = [...weights(20), { pause: { duration: '10m' } }, ...weights(60), { pause: {} }];
const dynamic = rollout(routed({ dynamicStableScale: true, steps }));

/** A cluster in which the Rollout is healthy. A plan gets nothing of it that could write. */
async function deployed(written, ...objects) {
  const stage = await staged(written, ...objects);
  const { cluster } = stage;
  const reader = { get: cluster.get.bind(cluster), list: cluster.list.bind(cluster) };
  return {
    stage,
    reader,
    planned: (options = {}): Promise<any> => planLive(reader, where, { now: cluster.clock.now(), ...options }),
    async updatedFor(seconds) {
      stage.update();
      await cluster.clock.advance(seconds * 1000);
    },
  };
}

test('a Rollout at rest plans as its file does, across the range of its autoscaler', async () => {
  const { stage, planned } = await deployed(dynamic);
  stage.cluster.store.create(HORIZONTAL_POD_AUTOSCALER, { ...autoscaler(2, 3), metadata: where });
  const { steps, end, peakPods, range } = await plan(dynamic, autoscaler(2, 3));
  expect(await planned()).toMatchObject({ steps, end, peakPods, range, live: { state: 'resting' } });
});

test('in a pause, only what is left of it counts', async () => {
  const { planned, updatedFor } = await deployed(dynamic);
  await updatedFor(20 + 240);
  const [result, whole] = [await planned(), await plan(dynamic)];
  expect(result.live).toEqual({
    state: 'updating',
    start: { seconds: 0, canary: 2, stable: 8, weight: 20, abortSeconds: 10 },
  });
  expect(result.steps).toEqual(
    whole.steps.slice(1).map((step) => ({ ...step, seconds: expect.closeTo(step.seconds - 260, 0) })),
  );
});

test('what-ifs start from there too', async () => {
  const { planned, updatedFor } = await deployed(dynamic);
  await updatedFor(60);
  expect(stepLines(await planned({ replicas: 20 }))).toEqual(['4/16 20%', '12/8 60%', '12/8 60%']);
  expect(await planned({ whatIf: { type: 'abort', step: 2 } })).toMatchObject({
    outcome: 'aborted',
    steps: { length: 2 },
  });
  expect((await planned({ whatIf: { type: 'abort', step: 0 } })).whatIf.at).toBeNull();
});

test('a template that the controller has yet to see is an update under way', async () => {
  const { stage, planned } = await deployed(dynamic);
  await stage.close();
  stage.update();
  const result = await planned();
  expect([result.live.state, stepLines(result)]).toEqual(['updating', stepLines(await plan(dynamic))]);
});

test('an aborted update is planned as a retry', async () => {
  const { stage, planned, updatedFor } = await deployed(dynamic);
  await updatedFor(60);
  stage.command({ abort: true });
  await stage.run(() => false);
  const result = await planned();
  expect(result).toMatchObject({ outcome: 'promoted', abort: null, live: { state: 'aborted' } });
  expect(stepLines(result)).toEqual(stepLines(await plan(dynamic)));
});

test('an analysis goes on from the measurements that it has', async () => {
  const object = rollout({ steps: [{ analysis: analysis('errors') }] });
  const { planned, updatedFor } = await deployed(object, template('errors', { interval: '1m', count: 10 }));
  await updatedFor(6 * 60 + 30);
  expect((await planned()).steps).toMatchObject([{ seconds: expect.closeTo(150, 0), analysisAssumed: true }]);
});

test('an experiment runs out its time', async () => {
  const experiment = { duration: '10m', templates: [{ name: 'trial', specRef: 'canary', weight: 20 }] };
  const { planned, updatedFor } = await deployed(rollout(routed({ steps: [{ experiment }] })));
  await updatedFor(10 + 400);
  const { live, steps, outcome } = await planned();
  expect([outcome, live.start.experiment]).toEqual(['promoted', [{ name: 'trial', pods: 2, weight: 20 }]]);
  expect(steps[0].seconds).toBeCloseTo(200, 0);
});

test('blue-green goes on from its pause', async () => {
  const { planned, updatedFor } = await deployed(blueGreen({ autoPromotionEnabled: false, previewReplicaCount: 1 }));
  await updatedFor(60);
  expect(stepLines(await planned())).toEqual(['1/10 0%', '10/10 100%', '10/0 100%']);
});

test('what is missing in a cluster gets no stand-in', async () => {
  const { reader } = await deployed(dynamic);
  const get: any = (ref) => (ref.kind.kind === 'HTTPRoute' ? Promise.resolve(undefined) : reader.get(ref));
  expect(await planLive({ ...reader, get }, where)).toMatchObject({
    outcome: 'invalid',
    problems: [{ file: '<cluster>', message: expect.stringContaining('HTTPRoute "web"') }],
  });
  await expect(planLive(reader, { ...where, name: 'absent' })).rejects.toThrow(
    'no Rollout "absent" in namespace "shop"',
  );
});

test('it needs no right to autoscalers, and cannot do without ReplicaSets', async () => {
  const { reader } = await deployed(dynamic);
  const without = (denied) => ({
    ...reader,
    list: (kind, scope): any =>
      kind.kind === denied ? Promise.reject(new ApiError(403, 'forbidden')) : reader.list(kind, scope),
  });
  expect(await planLive(without('HorizontalPodAutoscaler'), where)).toMatchObject({ outcome: 'promoted', range: null });
  await expect(planLive(without('ReplicaSet'), where)).rejects.toThrow('forbidden');
});
