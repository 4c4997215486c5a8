import { expect, test } from 'vitest';
import { blueGreen, plan, planText, rollout, stepLines, yaml } from './fixtures.ts';

const { selector, template } = rollout().spec;
const steps = [{ setWeight: 25 }];
const KINDS = ['Deployment', 'ReplicaSet', 'PodTemplate'];
const apiVersionOf = (kind) => (kind === 'PodTemplate' ? 'v1' : 'apps/v1');

function workload(kind, spec = {}) {
  const body = kind === 'PodTemplate' ? { template } : { spec: { replicas: 0, selector, template, ...spec } };
  return { apiVersion: apiVersionOf(kind), kind, metadata: { name: 'old' }, ...body };
}

function borrowing(kind, spec = {}, scaleDown?) {
  const workloadRef = { apiVersion: apiVersionOf(kind), kind, name: 'old', scaleDown };
  return { replicas: 4, template: undefined, workloadRef, ...spec };
}

test.for(KINDS)("a %s in the files plans like the Rollout's own template", async (kind) => {
  const result = await plan(rollout({ steps }, borrowing(kind)), workload(kind));
  expect(result).toEqual(await plan(rollout({ steps }, { replicas: 4 })));
  expect([result.outcome, stepLines(result)]).toEqual(['promoted', ['1/3 25%']]);
});

test.for(KINDS)('a %s that is not there gets a stand-in that suits the selector and the Services', async (kind) => {
  const matchExpressions = [
    { key: 'tier', operator: 'In', values: ['a', 'b'] },
    { key: 'team', operator: 'Exists' },
  ];
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'active' },
    spec: { selector: { zone: 'a' } },
  };
  const result = await plan(blueGreen({}, borrowing(kind, { selector: { matchExpressions } })), service);
  expect(stepLines(result)).toEqual(['4/4 0%', '4/4 100%', '4/0 100%']);
  expect(result.notes).toEqual([expect.stringMatching(`^${kind} "old" is not in the files, so a stand-in`)]);
});

test("without replicas or a selector, the workload's count", async () => {
  const object = rollout({ steps }, borrowing('Deployment', { replicas: undefined, selector: undefined }, 'onsuccess'));
  const text = yaml(object, workload('Deployment', { replicas: 8 }));
  const result = await planText(text);
  expect([result.replicas, result.peakPods, stepLines(result), result.notes]).toEqual([8, 10, ['2/6 25%'], []]);
  expect(stepLines(await planText(text, { replicas: 12 }))).toEqual(['3/9 25%']);
  expect(await plan(object)).toMatchObject({ replicas: 1, notes: [expect.stringContaining('--replicas')] });
});

test('pods that the workload keeps thin out a basic canary, and not blue-green', async () => {
  const deployment = workload('Deployment', { replicas: 4 });
  const result = await plan(rollout({ steps }, borrowing('Deployment')), deployment);
  expect([stepLines(result), result.notes]).toEqual([
    ['1/3 12.5%'],
    [expect.stringContaining('keeps its own pods (4)')],
  ]);
  expect(stepLines(await plan(blueGreen({}, borrowing('Deployment')), deployment))).toEqual([
    '4/4 0%',
    '4/4 100%',
    '4/0 100%',
  ]);
});

test.for([
  ['Deployment', { spec: undefined }, /template/],
  ['Deployment', workload('Deployment', { replicas: 'ten' }), /spec.replicas: is a string/],
  ['ReplicaSet', workload('ReplicaSet', { selector: { matchLabels: { app: 'other' } } }), /selector/],
  ['PodTemplate', { template: 'none' }, /template/],
] as const)('a broken %s is refused at its own place', async ([kind, change, message]) => {
  const broken = { ...workload(kind), ...change };
  const { outcome, problems } = await plan(broken, rollout({ steps }, borrowing(kind)));
  expect([outcome, problems.map((problem) => problem.message).join()]).toEqual([
    'invalid',
    expect.stringMatching(message),
  ]);
  expect(problems[0].line).toBeLessThan(yaml(broken).split('\n').length);
});
