import { describe, expect, test } from 'vitest';
import { gateway, plan, planText, rollout, routed, stepLines, weights, yaml } from './fixtures.ts';

describe('a basic canary', () => {
  test.for([
    [1, 0, 10, '0/1 0%'],
    [1, 0, 50, '1/0 100%'],
    [3, 1, 33, '1/2 33.33%'],
    [3, 0, 50, '2/1 66.67%'],
    [10, 1, 1, '1/10 9.09%'],
    [10, 0, 95, '9/1 90%'],
    [0, 1, 50, '0/0 0%'],
  ])('of %i, with maxSurge %i, at weight %i is %s', async ([replicas, maxSurge, weight, expected]) => {
    const result = await plan(rollout({ maxSurge, steps: weights(weight) }, { replicas }));
    expect([result.outcome, stepLines(result), result.steps[0].askedWeight]).toEqual(['promoted', [expected], weight]);
  });

  test('without steps rolls within its limits', async () => {
    expect(await plan(rollout({ maxSurge: 2, maxUnavailable: 1 }))).toMatchObject({
      outcome: 'promoted',
      steps: [],
      peakPods: 12,
      minAvailable: 9,
      end: { canary: 10, stable: 0, weight: 100 },
    });
  });

  test('waits for stable pods when a step lowers the weight', async () => {
    const result = await plan(rollout({ maxSurge: 2, steps: weights(72, 45) }, { replicas: 4 }));
    expect(stepLines(result)).toEqual(['3/1 75%', '2/2 50%']);
  });

  test('records steps that complete together, and a pause that comes first', async () => {
    const steps = [{ pause: {} }, ...weights(0, 20, 20, 20, 100), { pause: { duration: 0 } }];
    const result = await plan(rollout({ steps }));
    expect(stepLines(result)).toEqual([
      '0/10 0%',
      '0/10 0%',
      '2/8 20%',
      '2/8 20%',
      '2/8 20%',
      '10/0 100%',
      '10/0 100%',
    ]);
    expect(result.steps.map(({ index }) => index)).toEqual([0, 1, 2, 3, 4, 5, 6]);
  });

  test('times start-up, minReadySeconds and long pauses, and marks the waits for a person', async () => {
    const steps = [{ setWeight: 10 }, { pause: { duration: '720h' } }, { pause: {} }, { pause: {} }];
    const result = await plan(rollout({ steps }, { minReadySeconds: 120 }));
    const month = 130 + 720 * 3600;
    expect(result.steps.map(({ seconds, manual }) => [seconds, manual])).toEqual([
      [130, false],
      [month, false],
      [month, true],
      [month, true],
    ]);
  });

  test('takes the number of replicas from the option, the spec, or the default', async () => {
    const text = yaml(rollout({ steps: weights(1) }, { replicas: undefined }));
    expect(stepLines(await planText(text))).toEqual(['1/1 50%']);
    expect(stepLines(await planText(text, { replicas: 2000 }))).toEqual(['20/1980 1%']);
  });
});

describe('a routed canary', () => {
  const destinationRule = { name: 'web', stableSubsetName: 'stable', canarySubsetName: 'canary' };
  const alb = { alb: { ingress: 'web', servicePort: 80 } };
  const steps = weights(5, 70);

  test.for([
    ['Gateway API', routed()],
    ['Istio hosts', routed({}, { istio: { virtualService: { name: 'web' } } })],
    ['Istio subsets', { trafficRouting: { istio: { virtualService: { name: 'web' }, destinationRule } } }],
    ['NGINX', routed({}, { nginx: { stableIngress: 'web' } })],
    ['ALB', routed({}, alb)],
    [
      'ALB with pingPong',
      {
        pingPong: { pingService: 'ping', pongService: 'pong' },
        trafficRouting: { alb: { ...alb.alb, rootService: 'root' } },
      },
    ],
    ['Traefik', routed({}, { traefik: { weightedTraefikServiceName: 'web' } })],
    ['two routers', routed({}, { ...gateway, ...alb })],
  ] as const)('on %s gets the objects that it lacks', async ([, canary]) => {
    const result = await plan(rollout({ ...canary, steps }));
    expect(result).toMatchObject({
      outcome: 'promoted',
      peakPods: 20,
      minAvailable: 10,
      end: { stable: 0, weight: 100 },
    });
    expect(stepLines(result)).toEqual(['1/10 5%', '7/10 70%']);
    expect(result.notes).toEqual([expect.stringContaining('Not in the files')]);
  });

  test.for([
    [{ dynamicStableScale: true, steps }, ['1/10 5%', '7/3 70%']],
    [{ dynamicStableScale: true, minPodsPerReplicaSet: 2, steps: weights(95) }, ['10/2 95%']],
    [{ dynamicStableScale: true, maxSurge: 1, steps: weights(50, 100) }, ['5/5 50%', '10/0 100%']],
    [{ steps: [{ setCanaryScale: { weight: 5, minReplicas: 2 } }, { setWeight: 7 }] }, ['2/10 0%', '2/10 7%']],
  ] as const)('%j', async ([canary, expected]) => {
    expect(stepLines(await plan(rollout(routed(canary))))).toEqual(expected);
  });

  test('gives weights as percentages of maxTrafficWeight', async () => {
    const result = await plan(rollout(routed({ steps: weights(1) }, { ...gateway, maxTrafficWeight: 1000 })));
    expect(result.steps).toMatchObject([{ canary: 1, weight: 0.1, askedWeight: 0.1 }]);
  });

  test('of no replicas is promoted', async () => {
    const result = await plan(rollout(routed({ steps }), { replicas: 0 }));
    expect([result.outcome, stepLines(result)]).toEqual(['promoted', ['0/0 0%', '0/0 0%']]);
  });

  const stray = (namespace?) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'canary', namespace },
    spec: { selector: { app: 'other' } },
  });

  test("uses the files' own objects, and places a fault in one", async () => {
    const { outcome, problems } = await plan(stray(), rollout(routed()));
    expect(outcome).toBe('invalid');
    expect(problems).toEqual([{ file: 'web.yaml', line: 2, column: 1, message: expect.stringContaining('app=other') }]);
  });

  test('finds routes by label, and supplies one only when none matches', async () => {
    const plugins = { 'argoproj-labs/gatewayAPI': { httpRouteSelector: { matchLabels: { team: 'shop' } } } };
    const route = (team) => ({
      apiVersion: 'gateway.networking.k8s.io/v1beta1',
      kind: 'HTTPRoute',
      metadata: { name: 'mine', labels: { team } },
      spec: { rules: [{ backendRefs: [{ name: 'stable' }, { name: 'canary' }] }] },
    });
    for (const team of ['shop', 'other']) {
      const result = await plan(rollout(routed({ steps }, { plugins })), route(team));
      expect([stepLines(result), result.notes[0].includes('HTTPRoute')]).toEqual([
        ['1/10 5%', '7/10 70%'],
        team === 'other',
      ]);
    }
  });

  test('keeps to its namespace', async () => {
    const inShop = rollout(routed(), {}, { namespace: 'shop' });
    const outcomes = [
      await plan(stray('elsewhere'), inShop),
      await plan(stray('shop'), inShop),
      await plan(stray(), inShop),
    ];
    expect(outcomes.map(({ outcome }) => outcome)).toEqual(['promoted', 'invalid', 'invalid']);
  });

  test('is aborted when settling outlasts the progress deadline, and otherwise only warned of', async () => {
    const canary = routed({ steps }, { ...gateway, settleSeconds: 100 });
    const late = await plan(rollout(canary, { progressDeadlineSeconds: 60 }));
    expect([late.outcome, late.notes.at(-1)]).toEqual(['promoted', expect.stringContaining('progressDeadlineSeconds')]);
    expect(await plan(rollout(canary, { progressDeadlineSeconds: 60, progressDeadlineAbort: true }))).toMatchObject({
      outcome: 'aborted',
      message: expect.stringContaining('timed out'),
      steps: [],
      end: { canary: 0, stable: 10, weight: 0 },
    });
  });
});

test('an export plans as the manifest that it came from', async () => {
  const canary = { steps: weights(30) };
  const metadata = { uid: 'u', resourceVersion: '9', generation: 4, deletionTimestamp: '2020-01-01T00:00:00Z' };
  const status = { abort: true, stableRS: 'gone', currentStepIndex: 1 };
  expect(await plan({ ...rollout(canary, {}, metadata), status })).toEqual(await plan(rollout(canary)));
});

test('spec.paused is set aside, with a note', async () => {
  expect(await plan(rollout({}, { paused: true }))).toMatchObject({
    outcome: 'promoted',
    notes: [expect.stringContaining('spec.paused')],
  });
});

test.for([
  ['a past restartAt', {}, { restartAt: '2020-01-01T00:00:00Z' }, {}],
  ['a future restartAt', {}, { restartAt: '2030-01-01T02:00:00Z' }, {}],
  ['rollbackWindow', {}, { rollbackWindow: { revisions: 3 } }, {}],
  ['antiAffinity', { antiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: { weight: 1 } } }, {}, {}],
  [
    'pod metadata',
    { canaryMetadata: { labels: { role: 'c' } }, stableMetadata: { annotations: { role: 's' } } },
    {},
    {},
  ],
  ['an instance id', {}, {}, { labels: { 'argo-rollouts.argoproj.io/controller-instance-id': 'blue' } }],
] as const)('%s changes no step', async ([, canary, spec, metadata]) => {
  const steps = [{ setWeight: 20 }, { pause: { duration: '2h' } }];
  const result = await plan(rollout({ ...canary, steps }, spec, metadata));
  const notes = 'restartAt' in spec ? [expect.stringContaining('restartAt')] : [];
  expect(result).toEqual({ ...(await plan(rollout({ steps }))), outcome: 'promoted', notes });
});

test('the assumed start-up never fails an update', async () => {
  const spec = { progressDeadlineSeconds: 5, minReadySeconds: 1, progressDeadlineAbort: true };
  expect(await plan(rollout({ steps: weights(50) }, spec))).toMatchObject({
    outcome: 'promoted',
    podStartupSeconds: 2,
  });
});

test.for([
  ['a bad weight', rollout({ steps: weights(120) }), 'setWeight: 120', /steps\[0\].setWeight: is 120/],
  ['a wrong type', rollout({}, { replicas: 'ten' }), 'replicas: ten', /spec.replicas: is a string/],
  ['no name', rollout({}, {}, { name: undefined }), 'metadata', /metadata.name: is missing/],
  ['no spec', { ...rollout(), spec: undefined }, 'kind', /spec: is missing/],
  ['another version', { ...rollout(), apiVersion: 'argoproj.io/v1' }, 'apiVersion', /use argoproj.io\/v1alpha1/],
] as const)('%s is invalid, at its place', async ([, object, written, message]) => {
  const { outcome, problems } = await plan(object);
  const [{ line, column }] = problems;
  expect([outcome, problems[0].message]).toEqual(['invalid', expect.stringMatching(message)]);
  expect(
    yaml(object)
      .split('\n')
      [line - 1].slice(column - 1),
  ).toContain(written);
});

test("another project's Rollout is not one", () => {
  const text = yaml({ ...rollout(), apiVersion: 'rollouts.kruise.io/v1beta1' });
  expect(() => planText(text)).toThrow('web.yaml: no Rollout of argoproj.io/v1alpha1 found');
});

test.for([{}, { plugins: {} }, { linkerd: {} }])(
  "trafficRouting %j names no router, so the share is the pods'",
  async (trafficRouting) => {
    const result = await plan(rollout({ trafficRouting, steps: weights(10, 50) }));
    expect(stepLines(result)).toEqual(['1/10 9.09%', '5/10 33.33%']);
    expect(result).toMatchObject({ end: { weight: 100 }, notes: [expect.stringContaining('names no router')] });
  },
);
