import { describe, expect, onTestFinished, test } from 'vitest';
import { DAEMON_SET, NODE, POD_DISRUPTION_BUDGET, refTo, STATEFUL_SET } from '../../src/api/kinds.ts';
import { renderMigration } from '../../src/cli/migrate/run.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { checkMigration } from '../../src/migrate/migrate.ts';
import { planLive } from '../../src/plan/live.ts';
import { Stage } from '../../src/plan/stage.ts';
import { installedOf } from '../../src/plugins/plugins.ts';
import { budget, daemonSet, node, plan, releasing, statefulSet, stepLines, weights } from './fixtures.ts';

const WHERE = { namespace: 'shop', name: 'web' };
const steps = [...weights(40), { pause: { duration: '10m' } }, ...weights(60), { pause: {} }];
const NODES = ['a', 'b', 'a', 'b', 'c'].map((zone, index) => node(`n${index}`, zone));

/** Plans and checks get no way to write to this cluster. */
async function deployed(given) {
  const [rollout, workload] = releasing(given, { steps }).map((object) => ({ ...object, metadata: WHERE }));
  const kind = given.kind === 'DaemonSet' ? DAEMON_SET : STATEFUL_SET;
  const stage = new Stage(
    { rollout, others: [{ kind, object: workload }, ...NODES.map((object) => ({ kind: NODE, object }))] },
    10,
  );
  onTestFinished(() => stage.close());
  await stage.run(() => false);
  const { cluster } = stage;
  const reader = {
    get: cluster.get.bind(cluster),
    list: async (kind, scope) => {
      if (kind === NODE && scope.namespace) throw new ApiError(404, 'nodes have no namespace');
      return cluster.list<any>(kind, scope);
    },
  };
  const planned = (options = {}, from = reader): Promise<any> =>
    planLive(from, WHERE, { now: cluster.clock.now(), ...options });
  const checked = () =>
    checkMigration(reader, { namespace: 'shop', settleSeconds: 5, plugins: installedOf({}), now: cluster.clock.now() });
  return { stage, cluster, reader, planned, checked };
}

describe.for([statefulSet(), daemonSet()])('a $kind', (workload) => {
  test('at rest, in an update and aborted', async () => {
    const { stage, cluster, planned } = await deployed(workload);
    const whole = await plan(...releasing(workload, { steps }), ...NODES);
    expect(await planned()).toMatchObject({ steps: whole.steps, end: whole.end, live: { state: 'resting' } });
    stage.update();
    await cluster.clock.advance(120_000);
    const rest = await planned({ replicas: 5 });
    expect(stepLines(rest)).toEqual(stepLines(whole).slice(1));
    expect(rest.live.start).toMatchObject({ canary: 2, abortSeconds: 20 });
    stage.command({ abort: true });
    await stage.run(() => false);
    const retry = await planned();
    expect([retry.live.state, retry.outcome, stepLines(retry)]).toEqual(['aborted', 'promoted', stepLines(whole)]);
  });

  test('a pod that is starting is assumed to start now, unless none is to', async () => {
    const { stage, cluster, planned } = await deployed(workload);
    stage.update();
    await cluster.clock.advance(15_000);
    expect((await planned()).steps[0]).toMatchObject({ canary: 2, seconds: 10 });
    expect(await planned({ whatIf: { type: 'neverStarts' } })).toMatchObject({ outcome: 'stalled', steps: [] });
  });

  test('the new pods that it has crash too', async () => {
    const { stage, cluster, planned } = await deployed(workload);
    stage.update();
    await cluster.clock.advance(120_000);
    const result = await planned({ whatIf: { type: 'crashes', afterSeconds: 12 } });
    expect(result).toMatchObject({ outcome: 'aborted', crashes: { first: { seconds: 12 } }, end: { stable: 5 } });
  });

  test('keeps to its budget, unless that counts other pods', async () => {
    const { cluster, planned } = await deployed(workload);
    const stored = cluster.store.create(POD_DISRUPTION_BUDGET, { ...budget({ minAvailable: 5 }), metadata: WHERE });
    expect((await planned()).outcome).toBe('stalled');
    cluster.store.patch(refTo(POD_DISRUPTION_BUDGET, stored), { status: { expectedPods: 8 } }, 'status');
    expect((await planned()).outcome).toBe('promoted');
  });

  test('migrate names it, and sees what its next pass would replace', async () => {
    const { stage, cluster, checked } = await deployed(workload);
    stage.update();
    await cluster.clock.advance(120_000);
    await stage.close();
    const report = await checked();
    expect(report.rollouts).toMatchObject([
      { outcome: 'keeps', workload: { kind: workload.kind, name: 'web' }, deployment: undefined },
    ]);
    expect(renderMigration(report, (_, text) => text).join()).toContain(`it releases ${workload.kind} web in place`);
    stage.command({ abort: true });
    expect((await checked()).rollouts[0].outcome).toBe('moves');
  });
});

test('a StatefulSet is planned at a smaller size', async () => {
  const { planned } = await deployed(statefulSet());
  expect(await planned({ replicas: 3 })).toMatchObject({ outcome: 'promoted', peakPods: 3, end: { canary: 3 } });
});

test("nodes can be assumed in place of the cluster's only between updates", async () => {
  const { stage, cluster, reader, planned } = await deployed(daemonSet());
  const list = (kind, scope) =>
    kind === NODE ? Promise.reject(new ApiError(403, 'forbidden')) : reader.list(kind, scope);
  await expect(planned({}, { ...reader, list })).rejects.toThrow('you may not list nodes');
  expect(await planned({ nodes: 9 }, { ...reader, list })).toMatchObject({
    outcome: 'promoted',
    replicas: 9,
    peakPods: 9,
  });
  stage.update();
  await cluster.clock.advance(120_000);
  expect((await planned({ nodes: 9 })).problems).toMatchObject([
    { message: expect.stringContaining('leave out --nodes') },
  ]);
});
