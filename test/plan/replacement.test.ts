import { describe, expect, test } from 'vitest';
import { HORIZONTAL_POD_AUTOSCALER, STATEFUL_SET } from '../../src/api/kinds.ts';
import { runAutoscalers } from '../../src/cluster/embedded/autoscalers.ts';
import {
  analysis,
  budget,
  daemonSet,
  deployment,
  node,
  plan,
  planWith,
  releasing,
  statefulSet,
  statefulSetAutoscaler,
  stepLines,
  template,
  weights,
} from './fixtures.ts';
import { staged } from './staged.ts';

const STEPS = '20% 10m, 60% manual';
const steps = [...weights(20), { pause: { duration: '10m' } }, ...weights(60), { pause: {} }];
const placed = ({ steps, end }, field) => [...steps, end].map(({ placement }) => placement[field]);
const problemsOf = ({ problems }) => problems.map(({ message }) => message);

describe('a StatefulSet', () => {
  test('goes from the highest ordinal down, by the annotation as by a Rollout', async () => {
    const result = await plan(statefulSet(STEPS, { ordinals: { start: 10 } }));
    expect(result).toMatchObject({ outcome: 'promoted', peakPods: 5, minAvailable: 4, end: { seconds: 650 } });
    expect(result.workload).toEqual({
      kind: 'StatefulSet',
      name: 'web',
      maxUnavailable: 1,
      onAbort: 'Restore',
      budgets: [],
    });
    expect(placed(result, 'ordinals')).toEqual([[14], [14], [12, 13, 14], [12, 13, 14], [10, 11, 12, 13, 14]]);
    expect(placed(result, 'minAvailable')).toEqual([4, 5, 4, 5, 4]);
    expect(result.steps.map(({ abortSeconds }) => abortSeconds)).toEqual([10, 10, 30, 30]);
    const written = await plan(...releasing(statefulSet(undefined, { ordinals: { start: 10 } }), { steps }));
    expect(written.steps).toEqual(result.steps);
  });

  test('counts minReadySeconds in each replacement, in an abort too', async () => {
    const { steps } = await plan(statefulSet('60% manual', { minReadySeconds: 20 }));
    expect(steps[0]).toMatchObject({ seconds: 90, abortSeconds: 90 });
  });

  test('under Hold keeps its new pods at an abort', async () => {
    const held = releasing(statefulSet(), { steps }, { onAbort: 'Hold' });
    const result = await planWith({ whatIf: { type: 'abort', step: 2 } }, ...held);
    expect(result.steps.map(({ abortSeconds, abortKeeps }) => [abortSeconds, abortKeeps])).toEqual([
      [null, 1],
      [null, 1],
      [null, 3],
    ]);
    expect(result).toMatchObject({ outcome: 'aborted', end: { canary: 3, stable: 2 }, notes: [] });
  });

  test("takes its autoscaler's range, up to the limit", async () => {
    const { replicas, range } = await plan(statefulSet('50% 1m', { replicas: undefined }), statefulSetAutoscaler(2, 4));
    expect([replicas, range.sizes.map(({ end }) => end.canary)]).toEqual([2, [2, 3, 4]]);
    const beyond = await plan(statefulSet('50% 1m'), statefulSetAutoscaler(400, 500));
    expect([beyond.range, beyond.notes.at(-1)]).toEqual([null, expect.stringContaining('200 at most')]);
  });

  test('is scaled as a step starts', async () => {
    const result = await planWith({ whatIf: { type: 'scale', step: 2, replicas: 10 } }, statefulSet(STEPS));
    expect(stepLines(result)).toEqual(['1/4 20%', '1/4 20%', '6/4 60%', '6/4 60%']);
  });

  test('is scaled by an autoscaler that runs on the embedded cluster', async () => {
    const [written, workload] = releasing(statefulSet());
    const { cluster } = await staged(written, workload);
    const where = { namespace: 'shop', name: 'web' };
    cluster.store.create(HORIZONTAL_POD_AUTOSCALER, { ...statefulSetAutoscaler(1, 20), metadata: where });
    runAutoscalers(cluster, { metric: ({ pod }) => (pod?.object?.metadata.name === 'web-0' ? 240 : 80) });
    await cluster.clock.advance(1000);
    expect(cluster.store.get<any>({ kind: STATEFUL_SET, ...where }).spec.replicas).toBe(7);
  });
});

describe('a DaemonSet', () => {
  const ZONE = 'topology.kubernetes.io/zone';

  test('finishes one zone before the next, on assumed nodes', async () => {
    const result = await planWith({ nodes: 9 }, daemonSet('45% manual'));
    expect(result).toMatchObject({ outcome: 'promoted', replicas: 9, workload: { nodes: 'assumed' }, range: null });
    expect(placed(result, 'zoneOrder')).toEqual([['zone-a', 'zone-b'], [], ['zone-b', 'zone-c']]);
    expect(result.steps[0].placement.zones.map(({ canary }) => canary)).toEqual([3, 1, 0]);
    expect(result.notes).toEqual([expect.stringContaining('assumed to have 9 nodes in 3 zones')]);
  });

  test("assumes nodes that suit the template and each step's nodeSelector", async () => {
    const terms = [
      {
        matchExpressions: [
          { key: 'arch', operator: 'In', values: ['arm', 'x86'] },
          { key: 'cores', operator: 'Gt', values: ['4'] },
        ],
      },
    ];
    const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } } };
    const chosen = [{ pool: 'first' }, { pool: 'second' }, { [ZONE]: 'eu-1' }].map((nodeSelector) => ({
      nodeSelector,
    }));
    const result = await planWith(
      { nodes: 9 },
      ...releasing(daemonSet(undefined, {}, { nodeSelector: { os: 'linux' }, affinity }), { steps: chosen }),
    );
    expect([result.outcome, result.steps.map(({ canary }) => canary)]).toEqual(['promoted', [1, 2, 4]]);
    expect(result.steps[2]).toMatchObject({ askedWeight: null, placement: { zoneOrder: ['eu-1'] } });
  });

  test('takes the nodes in the files that would run its pod', async () => {
    const tainted = (key, effect = 'NoSchedule') => ({ spec: { taints: [{ key, effect }] } });
    const nodes = [
      node('plain', 'b'),
      node('tolerated', 'a', tainted('gpu')),
      node('cordoned', 'a', tainted('node.kubernetes.io/unschedulable')),
      node('preferred', undefined, tainted('busy', 'PreferNoSchedule')),
      node('master', 'a', tainted('control-plane')),
      node('down', 'a', { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } }),
    ];
    const workload = daemonSet('50% manual', {}, { tolerations: [{ key: 'gpu', operator: 'Exists' }] });
    const result = await plan(workload, ...nodes);
    expect(result).toMatchObject({ outcome: 'promoted', replicas: 4, workload: { nodes: 'files' } });
    expect(result.end.placement.zones.map(({ name, canary }) => [name, canary])).toEqual([
      ['', 1],
      ['a', 2],
      ['b', 1],
    ]);
    expect(result.notes).toEqual([
      'Of 6 nodes, the plan leaves out 1 for a taint that it does not tolerate, and 1 for not being ready.',
    ]);
    expect((await planWith({ nodes: 3 }, workload, ...nodes)).replicas).toBe(3);
  });

  test('stalls at a step that chooses none of those nodes', async () => {
    const result = await plan(
      ...releasing(daemonSet(), { steps: [{ nodeSelector: { pool: 'typo' } }] }),
      node('a', 'a'),
    );
    expect(result).toMatchObject({ outcome: 'stalled', message: expect.stringContaining('pool=typo') });
  });

  test('has no zones with an empty topologyKey', async () => {
    const result = await planWith({ nodes: 6 }, ...releasing(daemonSet(), { topologyKey: '', maxUnavailable: '50%' }));
    expect(result.end).toMatchObject({ seconds: 20, canary: 6 });
    expect(result.end.placement).toEqual({ minAvailable: 3 });
  });
});

describe.for([statefulSet, daemonSet])('what-ifs', (make) => {
  const { kind } = make();
  const whatIf = (asked, canary: object = { steps }, reference = {}) =>
    planWith({ whatIf: asked, nodes: 5 }, ...releasing(make(), canary, reference), template('errors'));

  test.for([
    [
      { type: 'abort', step: 2 },
      { outcome: 'aborted', abort: { abortSeconds: 30 }, end: { canary: 0, stable: 5 } },
    ],
    [{ type: 'neverStarts' }, { outcome: 'stalled', minAvailable: 4, end: { canary: 1, stable: 4 } }],
    [
      { type: 'secondUpdate', step: 2 },
      { outcome: 'promoted', minAvailable: 4, end: { canary: 5, stable: 0 } },
    ],
    [
      { type: 'crashes', afterSeconds: 12 },
      { outcome: 'aborted', crashes: { stopped: { afterSteps: 1 } }, end: { stable: 5 } },
    ],
  ])(`${kind}: %j`, async ([asked, expected]) => expect(await whatIf(asked)).toMatchObject(expected));

  test(`${kind}: a failed analysis`, async () => {
    const result = await whatIf(
      { type: 'failedAnalysis', step: 1 },
      { steps: [...weights(40), { analysis: analysis('errors') }] },
    );
    expect(result).toMatchObject({ outcome: 'aborted', abort: { abortSeconds: 20 }, end: { stable: 5 } });
  });

  test(`${kind}: crashes under Hold end with the abort`, async () => {
    const { abort, end } = await whatIf({ type: 'crashes', afterSeconds: 12 }, { steps }, { onAbort: 'Hold' });
    expect(end).toMatchObject({ canary: 1, seconds: abort.seconds });
  });
});

describe('budgets', () => {
  const fast = releasing(statefulSet(undefined, { podManagementPolicy: 'Parallel' }), { maxUnavailable: 3 });

  test('one that allows fewer than maxUnavailable slows the update', async () => {
    expect((await plan(...fast)).minAvailable).toBe(2);
    expect(await plan(...fast, budget({ minAvailable: 4 }))).toMatchObject({
      minAvailable: 4,
      workload: { budgets: ['web'] },
    });
    expect(
      (await plan(...fast, budget({ minAvailable: 4, selector: { matchLabels: { app: 'db' } } }))).minAvailable,
    ).toBe(2);
  });

  test.for([
    [statefulSet(STEPS), { minAvailable: 5 }, 'allows no eviction among 5 pods'],
    [daemonSet(STEPS), { maxUnavailable: 1 }, 'use a whole number as minAvailable'],
  ])('one that allows nothing stalls it, and the plan says why: %#', async ([workload, limit, why]: any) => {
    const result = await planWith({ nodes: 3 }, workload, budget(limit));
    expect(result).toMatchObject({ outcome: 'stalled', end: { canary: 0 } });
    expect(result.notes).toContainEqual(expect.stringContaining(why));
  });

  test('one that needs more nodes than are guessed stalls nothing, unless their number is given', async () => {
    const objects = [...releasing(daemonSet(), { maxUnavailable: 10 }), budget({ minAvailable: 50 })];
    const { outcome, notes } = await plan(...objects);
    expect([outcome, notes.at(-1)]).toEqual(['promoted', expect.stringContaining('needs more than 30 nodes')]);
    expect((await planWith({ nodes: 3 }, ...objects)).outcome).toBe('stalled');
  });

  test("one that also counts another workload's pods stalls nothing", async () => {
    const result = await plan(
      statefulSet(STEPS),
      deployment(undefined, {}, { name: 'other' }),
      budget({ minAvailable: 9 }),
    );
    expect(result).toMatchObject({ outcome: 'promoted', notes: [expect.stringContaining("another workload's pods")] });
  });
});

test.for([
  [{ replicas: 3 }, [daemonSet(STEPS)], 'pass --nodes in place of --replicas'],
  [{ whatIf: { type: 'scale', step: 0, replicas: 3 } }, [daemonSet(STEPS)], 'leave out --scale-at'],
  [{ nodes: 2 ** 31 - 1 }, [daemonSet(STEPS)], 'pass --nodes 200 or fewer'],
  [{}, [statefulSet(STEPS, { replicas: 201 })], 'pass --replicas 200 or fewer'],
  [{ replicas: { min: 1, max: 201 } }, [statefulSet(STEPS)], 'pass --replicas 200 or fewer'],
  [{ whatIf: { type: 'scale', step: 0, replicas: 201 } }, [statefulSet(STEPS)], 'give --scale-at 200 or fewer'],
  [{}, [daemonSet(STEPS, {}, { nodeSelector: { os: 'none' } }), node('a', 'a')], 'would run no pod'],
  [{}, [daemonSet(STEPS, {}, { tolerations: 'all' })], 'spec.template.spec.tolerations'],
  [{}, [statefulSet(STEPS, { updateStrategy: { type: 'OnDelete' } })], 'spec.updateStrategy.type: is OnDelete'],
  [{}, [statefulSet(STEPS), budget({ minAvailable: 'two' })], 'spec.minAvailable: is no number of pods'],
  [{}, releasing(statefulSet(), { maxSurge: 1 }), 'cannot work with a StatefulSet'],
])('refuses with the cause and the fix: %# ', async ([options, objects, message]: any) => {
  expect(problemsOf(await planWith(options, ...objects))).toEqual([expect.stringContaining(message)]);
});

test.for([statefulSet(), daemonSet()])('a $kind that is not in the files is assumed', async (workload) => {
  const result = await planWith({ nodes: 10 }, releasing(workload, { steps: weights(20) })[0]);
  expect(stepLines(result)).toEqual(['2/8 20%']);
  expect(result.notes[0]).toContain(`${workload.kind} "web" is not in the files`);
});
