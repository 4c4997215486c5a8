import { describe, expect, test } from 'vitest';
import { HORIZONTAL_POD_AUTOSCALER } from '../../src/api/kinds.ts';
import { parseManifests } from '../../src/manifests/manifests.ts';
import { planLive } from '../../src/plan/live.ts';
import { planRollout, rolloutsAmong } from '../../src/plan/plan.ts';
import {
  analysis,
  autoscaler,
  blueGreen,
  deployment,
  deploymentAutoscaler,
  inPlace,
  plan,
  planText,
  planWith,
  rollout,
  routed,
  stepLines,
  template,
  weights,
  yaml,
} from './fixtures.ts';
import { staged } from './staged.ts';

const steps = [...weights(20), { pause: { duration: '10m' } }, ...weights(60), { pause: {} }];
const experiment = { duration: '5m', templates: [{ name: 'trial', specRef: 'canary' }] };
const subsets = { name: 'web', stableSubsetName: 'stable', canarySubsetName: 'canary' };
const ROLLOUTS = {
  basic: rollout({ steps }, { minReadySeconds: 5, progressDeadlineSeconds: 90, progressDeadlineAbort: true }),
  routed: rollout(routed({ steps })),
  capped: rollout(routed({ steps, dynamicStableScale: true, maxSurge: 2 })),
  subsets: rollout({ steps, trafficRouting: { istio: { virtualService: { name: 'web' }, destinationRule: subsets } } }),
  'blue-green': blueGreen({ previewService: 'preview', previewReplicaCount: 2, autoPromotionEnabled: false }),
  analysis: rollout({ steps: [...weights(20), { analysis: analysis('errors') }, ...weights(50)] }),
  experiment: rollout({ steps: [...weights(20), { experiment }, ...weights(50)] }),
};
const WHAT_IFS = [
  undefined,
  { type: 'abort', step: 1 },
  { type: 'secondUpdate', step: 1 },
  { type: 'failedAnalysis', step: 1 },
  { type: 'scale', step: 1, replicas: 20 },
  { type: 'neverStarts' },
  { type: 'crashes', afterSeconds: 12 },
];
const errors = template('errors', { interval: '1m', count: 3 });

/** All but where it was written, and the names of ReplicaSets. */
const course = ({ source, deployment, message, ...rest }) =>
  JSON.parse(JSON.stringify(rest).replaceAll(/web-\w+/g, 'web-HASH'));

describe.for(Object.keys(ROLLOUTS))('in place, an update goes as with a template of its own: %s', (name) => {
  test.for(WHAT_IFS)('what if %j', async (whatIf) => {
    const result = await planWith({ whatIf }, ...inPlace(ROLLOUTS[name]), errors);
    expect(result.deployment).toBe('web');
    expect(course(result)).toEqual(course(await planWith({ whatIf }, ROLLOUTS[name], errors)));
  });
});

describe('an annotated Deployment', () => {
  test("runs the annotation's steps within its own limits", async () => {
    const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
    const result = await plan(deployment('20% 10m\n60% manual\n', { strategy, paused: true }));
    expect(result).toMatchObject({ outcome: 'promoted', peakPods: 11, minAvailable: 10, source: { line: 6 } });
    expect(result.steps.map(({ step }) => step)).toEqual(steps);
    expect(result.notes).toEqual([expect.stringContaining('spec.paused')]);
  });

  test("without replicas, has its autoscaler's least, and that one's range", async () => {
    const chart = deployment('50% 1m', { replicas: undefined });
    const result = await plan(chart, deploymentAutoscaler(4, 6));
    expect([result.replicas, result.range.sizes.map(stepLines)[2], result.notes]).toEqual([
      4,
      ['3/3 50%', '3/3 50%'],
      [],
    ]);
    expect(await plan(chart, autoscaler(4, 6))).toMatchObject({ replicas: 1, range: null });
    expect(await planWith({ replicas: 8 }, chart, deploymentAutoscaler(4, 6))).toMatchObject({
      replicas: 8,
      range: null,
    });
  });

  test.for([
    [[deployment('10%')], 6, 'does not say how long to wait; write each entry'],
    [[deployment(10)], 6, 'is a number, but an annotation must be text'],
    [[deployment('10% 1m', { strategy: { type: 'Recreate' } })], 21, 'spec.strategy.type: is Recreate'],
    [[deployment('10% 1m', { strategy: { rollingUpdate: { maxSurge: 'x' } } })], 22, 'rollingUpdate.maxSurge'],
    [[deployment('10% 1m', { replicas: -1 })], 8, 'spec.replicas'],
    [[deployment('10% 1m'), rollout()], 6, 'needs a Rollout named "web", but the one at web.yaml:22'],
    [[{ ...deployment('10% 1m'), spec: undefined }], 2, 'spec: is missing'],
  ] as const)('is refused at the line at fault: %#', async ([objects, line, message]) => {
    expect((await plan(...objects)).problems).toMatchObject([{ line, message: expect.stringContaining(message) }]);
  });

  test('gives way to a written Rollout, but not to an export of its own', async () => {
    const [written] = inPlace(rollout({ steps: weights(30) }, {}, { name: 'release' }));
    const manifests = parseManifests('web.yaml', yaml(deployment('10% 1m'), written));
    expect(rolloutsAmong(manifests, [])).toEqual([manifests[1]]);
    const result = await plan(deployment('10% 1m'), written);
    expect([stepLines(result), result.notes]).toEqual([
      ['3/7 30%'],
      [expect.stringContaining('wins over the annotation')],
    ]);

    const [old] = inPlace(rollout({ steps: [...weights(30), { pause: {} }] }));
    const ownerReferences = [{ kind: 'Deployment', name: 'web', controller: true }];
    old.metadata = { ...deployment('30% manual').metadata, ownerReferences };
    expect(stepLines(await plan(old, deployment('10% 1m')))).toEqual(['1/9 10%', '1/9 10%']);
  });

  test("keeps to its own environment's Rollout and autoscaler", async () => {
    const files = {
      'dev/web.yaml': [deployment('50% 1m')],
      'test/web.yaml': [deployment('50% 1m')],
      'test/hpa.yaml': [deploymentAutoscaler(2, 2)],
      'prod/web.yaml': [deployment('50% 1m')],
      'prod/rollout.yaml': inPlace(rollout({ steps: weights(30) })).slice(0, 1),
    };
    const manifests = Object.entries(files).flatMap(([file, objects]) => parseManifests(file, yaml(...objects)));
    const plans: any[] = await Promise.all(rolloutsAmong(manifests, []).map((each) => planRollout(each, manifests)));
    expect(plans.map(({ source, range, end }) => [source.file, range?.max, end.canary])).toEqual([
      ['dev/web.yaml', undefined, 10],
      ['test/web.yaml', 2, 10],
      ['prod/rollout.yaml', undefined, 10],
    ]);
  });

  test('is what a file without a Rollout is told of', () => {
    expect(() => planText(yaml(deployment()))).toThrow(
      'or a Deployment, StatefulSet or DaemonSet with the annotation serin.dev/canary',
    );
  });
});

test('a Deployment that is not in the files is assumed, and the plan says so', async () => {
  const [written] = inPlace(ROLLOUTS.routed);
  const result = await plan(written);
  expect(stepLines(result)).toEqual(stepLines(await plan(ROLLOUTS.routed)));
  expect(result.notes).toContainEqual(expect.stringContaining('Deployment "web" is not in the files'));
  expect((await plan(written, deploymentAutoscaler(3, 3))).replicas).toBe(3);
  expect((await planWith({ replicas: 5 }, written)).replicas).toBe(5);
});

test('an autoscaler on memory makes the stable shrink behind a router', async () => {
  const scaledObject = {
    apiVersion: 'keda.sh/v1alpha1',
    kind: 'ScaledObject',
    metadata: { name: 'web' },
    spec: { scaleTargetRef: { name: 'web' }, triggers: [{ type: 'memory' }] },
  };
  const beside = (scaler) => planWith({ replicas: 10 }, ...inPlace(ROLLOUTS.routed), scaler);
  expect((await beside(deploymentAutoscaler(2, 20))).peakPods).toBe(20);
  for (const scaler of [deploymentAutoscaler(2, 20, 'memory'), scaledObject]) {
    const { peakPods, notes } = await beside(scaler);
    expect([peakPods, notes.at(-1)]).toEqual([11, expect.stringContaining('dynamicStableScale is on')]);
  }
});

describe('from a cluster', () => {
  const where = { namespace: 'shop', name: 'web' };
  const deployed = async (written) => {
    const [own, workload] = inPlace(written);
    const stage = await staged(own, workload);
    const { cluster } = stage;
    const planned = (options = {}): Promise<any> => planLive(cluster, where, { now: cluster.clock.now(), ...options });
    return { stage, cluster, planned };
  };

  test.for(['basic', 'routed', 'capped'])('at rest, in an update and aborted: %s', async (name) => {
    const { stage, cluster, planned } = await deployed(ROLLOUTS[name]);
    const whole = await plan(ROLLOUTS[name]);
    expect(await planned()).toMatchObject({ steps: whole.steps, end: whole.end, live: { state: 'resting' } });
    stage.update();
    await cluster.clock.advance(120_000);
    expect(stepLines(await planned())).toEqual(stepLines(whole).slice(1));
    expect((await planned({ replicas: 20 })).end.canary).toBe(20);
    stage.command({ abort: true });
    await stage.run(() => false);
    const retry = await planned();
    expect([retry.live.state, stepLines(retry)]).toEqual(['aborted', stepLines(whole)]);
  });

  test("it goes by the Deployment's autoscaler", async () => {
    const { cluster, planned } = await deployed(ROLLOUTS.routed);
    cluster.store.create(HORIZONTAL_POD_AUTOSCALER, { ...deploymentAutoscaler(9, 10, 'memory'), metadata: where });
    expect(await planned()).toMatchObject({ peakPods: 11, range: { min: 9, max: 10 } });
  });

  test('it plans no steps where the policies are not in force', async () => {
    const { cluster, planned } = await deployed(ROLLOUTS.basic);
    cluster.deployments.policies = false;
    await cluster.clock.advance(120_000);
    expect((await planned()).problems).toMatchObject([{ message: expect.stringContaining('not in force') }]);
  });
});
