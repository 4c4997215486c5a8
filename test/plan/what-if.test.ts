import { describe, expect, test } from 'vitest';
import { autoscaler, blueGreen, plan, planWith, rollout, routed, stepLines, weights } from './fixtures.ts';

const abortTimes = ({ steps }) => steps.map(({ abortSeconds }) => abortSeconds && Math.round(abortSeconds));
const hold = { pause: {} };
const oneByOne = { maxSurge: 1, maxUnavailable: 0 };
const header = { name: 'beta', match: [{ headerName: 'x-beta', headerValue: { exact: 'tester' } }] };

describe('an abort', () => {
  // Pods take 10 s, so the times count the rounds of stable pods that must start.
  const CASES = [
    [
      'replaces pods one at a time',
      rollout({ ...oneByOne, steps: [...weights(20), hold, ...weights(100)] }),
      [20, 20, 100],
    ],
    ['spends maxUnavailable at once', rollout({ maxUnavailable: 2, steps: weights(20, 40) }), [0, 10]],
    ['needs no pods when the stable is whole', rollout(routed({ steps: weights(20, 100) })), [0, 0]],
    [
      'waits for a stable that has shrunk',
      rollout(routed({ dynamicStableScale: true, steps: weights(5, 90) })),
      [0, 10],
    ],
    ['is too late once blue-green is promoted', blueGreen(), [0, 0, null]],
  ] as const;

  test.for(CASES)('%s', async ([, object, expected]) => {
    const result = await plan(object);
    expect(abortTimes(result)).toEqual(expected);
    for (const { index: step, abortSeconds } of result.steps.filter((each) => each.abortSeconds !== null)) {
      expect(await planWith({ whatIf: { type: 'abort', step } }, object)).toMatchObject({
        outcome: 'aborted',
        steps: result.steps.slice(0, step + 1),
        abort: { afterSteps: step + 1, abortSeconds: expect.closeTo(abortSeconds) },
        end: { canary: 0, stable: 10, weight: 0 },
      });
    }
  });

  test('takes as long as pods take to start', async () => {
    const object = rollout({ ...oneByOne, steps: weights(30) }, { minReadySeconds: 15 });
    const result = await planWith({ podStartupSeconds: 45 }, object);
    expect([Math.round(result.steps[0].seconds), ...abortTimes(result)]).toEqual([180, 180]);
  });

  test('leaves no trace of the next step', async () => {
    const result = await planWith({ whatIf: { type: 'abort', step: 0 } }, rollout(routed({ steps: weights(10, 90) })));
    expect(result.peakPods).toBe(11);
  });

  test('removes a header route', async () => {
    const router = { istio: { virtualService: { name: 'web' } }, managedRoutes: [{ name: 'beta' }] };
    const steps = [{ setCanaryScale: { replicas: 1 } }, { setHeaderRoute: header }];
    expect(abortTimes(await plan(rollout(routed({ steps }, router))))).toEqual([0, 0]);
  });
});

test('a canary that never starts stalls or aborts at the deadline, and may cost stable pods', async () => {
  const whatIf = { type: 'neverStarts' };
  const canary = { maxUnavailable: 2, steps: weights(50) };
  expect(await planWith({ whatIf }, rollout(canary))).toMatchObject({
    outcome: 'stalled',
    steps: [],
    stoppedIn: { index: 0 },
    missedDeadline: { seconds: 600 },
    minAvailable: 8,
    end: { stable: 8, weight: 0 },
  });
  expect(await planWith({ whatIf }, rollout(canary, { progressDeadlineAbort: true }))).toMatchObject({
    outcome: 'aborted',
    abort: { seconds: 600, abortSeconds: 0 },
    end: { canary: 0, stable: 10 },
  });
});

test('a scale event shows in its own step, also in a wait for a person', async () => {
  const object = rollout(routed({ dynamicStableScale: true, steps: [...weights(30), hold, ...weights(50)] }));
  const result = await planWith({ whatIf: { type: 'scale', step: 1, replicas: 40 } }, object);
  expect(stepLines(result)).toEqual(['3/7 30%', '12/28 30%', '20/20 50%']);
  expect(result.steps[1].seconds - result.steps[0].seconds).toBeCloseTo(10, 0);
  expect(result).toMatchObject({ replicas: 10, whatIf: { at: { afterSteps: 1 } }, end: { canary: 40 } });
});

test('an update of one pod at a time takes no more writes for each pod when there are more of them', async () => {
  async function writesFor(replicas) {
    let writes = 0;
    await planWith({ replicas, onFrame: () => writes++ }, rollout({ ...oneByOne, steps: weights(50) }));
    return writes;
  }
  const [few, more, most] = [await writesFor(20), await writesFor(40), await writesFor(80)];
  expect(more - few).toBe(20 * 9);
  expect(most - more).toBe(40 * 9);
});

test('a second update returns to the stable, and starts the steps again', async () => {
  const frames: any[] = [];
  const options = { whatIf: { type: 'secondUpdate', step: 1 }, onFrame: (frame) => frames.push(frame) };
  const result = await planWith(options, rollout(routed({ steps: weights(10, 60, 80) })));
  expect(result.steps.map(({ index }) => index)).toEqual([0, 1, 0, 1, 2]);
  expect(stepLines(result)).toEqual(['1/10 10%', '6/10 60%', '1/10 10%', '6/10 60%', '8/10 80%']);
  const superseded = frames.flatMap((frame) => frame.superseded?.weight ?? []);
  expect([result.outcome, ...new Set(superseded)]).toEqual(['promoted', 60, 0]);
});

test.for([
  { type: 'abort', step: 1 },
  { type: 'scale', step: 1, replicas: 3 },
  { type: 'failedAnalysis', step: 7 },
])('%j never happens without such a step', async (whatIf) => {
  const result = await planWith({ whatIf }, rollout({ steps: weights(50) }));
  expect(result).toMatchObject({ outcome: 'promoted', whatIf: { at: null }, end: { canary: 10 } });
});

describe('a range', () => {
  const object = rollout({ steps: weights(1) });
  const sizes = ({ range }) => range?.sizes.map((size) => `${size.replicas}: ${stepLines(size)}`);

  test("is the autoscaler's, unless a size is asked for", async () => {
    const objects = [autoscaler(1, 2, 'other'), object, autoscaler(3, 400)];
    const result = await plan(...objects);
    expect(result).toMatchObject({ replicas: 10, notes: [], range: { min: 3, max: 400, autoscaler: { name: 'web' } } });
    expect([sizes(result)[0], sizes(result).at(-1)]).toEqual(['3: 1/3 25%', '400: 4/396 1%']);
    expect((await planWith({ replicas: 5 }, ...objects)).range).toBeNull();
  });

  test('that is asked for holds the main size too', async () => {
    const result = await planWith({ replicas: { min: 2, max: 3 } }, object, autoscaler(3, 400));
    expect([result.replicas, result.range.autoscaler, sizes(result)]).toEqual([
      3,
      null,
      ['2: 1/2 33.33%', '3: 1/3 25%'],
    ]);
  });

  test("may be KEDA's, and a size outside it is noted", async () => {
    const spec = { scaleTargetRef: { kind: 'Rollout', name: 'web' }, minReplicaCount: 0, maxReplicaCount: 2 };
    const scaled = { apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject', metadata: { name: 'queue' }, spec };
    expect(await plan(object, scaled)).toMatchObject({
      range: { min: 1, max: 2, autoscaler: { kind: 'ScaledObject' } },
      notes: [expect.stringContaining('will not leave the Rollout at 10')],
    });
  });

  test.for([
    [5, 2],
    [1, undefined],
    [1, 'many'],
  ])('is not taken from an autoscaler of %j to %j', async ([min, max]) => {
    expect((await plan(object, autoscaler(min, max))).range).toBeNull();
  });
});

describe('requests', () => {
  const container = (name, requests, more = {}) => ({ name, image: 'web:1', resources: { requests }, ...more });
  const MiB = 2 ** 20;

  test.for([
    ['none', { containers: [container('a', undefined)] }, null, null],
    [
      'a sum',
      { containers: [container('a', { cpu: '100m', memory: '64Mi' }), container('b', { cpu: 0.2 })] },
      0.3,
      64 * MiB,
    ],
    [
      'limits alone',
      { containers: [{ name: 'a', image: 'a', resources: { limits: { cpu: 2, memory: '1e9' } } }] },
      2,
      1e9,
    ],
    [
      'a sidecar, and a larger init container after it',
      {
        initContainers: [
          container('s', { cpu: 1, memory: '1Mi' }, { restartPolicy: 'Always' }),
          container('i', { cpu: 4 }),
        ],
        containers: [container('a', { cpu: 2, memory: '2Mi' })],
      },
      5,
      3 * MiB,
    ],
    ["the pod's own", { resources: { requests: { cpu: 3 } }, containers: [container('a', { cpu: 1 })] }, 3, null],
  ] as const)('of %s', async ([, spec, cpu, memory]) => {
    const template = { metadata: { labels: { app: 'web' } }, spec };
    const result = await plan(rollout({ maxSurge: 1 }, { replicas: 1, template }));
    expect(result.endRequests).toEqual({ cpu, memory });
    expect(result.peakRequests).toEqual({ cpu: cpu && 2 * cpu, memory: memory && 2 * memory });
  });
});
