import { expect, test } from 'vitest';
import { checkRun } from '../../../src/core/analysis/check.ts';
import { TOO_MUCH_TO_CHECK } from '../../../src/core/analysis/check-budget.ts';
import { templateFaults } from '../../../src/core/checks/faults.ts';
import { specsOf } from '../../../src/core/experiment/run-spec.ts';
import { decide } from '../../../src/core/rollout/decide.ts';
import { replicaSet, resizes, snapshot, updating } from '../fixtures.ts';

const LONG = `result in [${'1,'.repeat(2000)}1]`;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const metrics = (count, successCondition, name = 'metric') =>
  times(count, (index) => ({
    name: `${name}-${index}`,
    successCondition,
    provider: { web: { url: 'http://a.test' } },
  }));
const templateOf = (spec) => ({ kind: 'AnalysisTemplate', metadata: { name: 'check', namespace: 'shop' }, spec });
const stepsOf = (count, args?) => times(count, () => ({ analysis: { templates: [{ templateName: 'check' }], args } }));
const isRefused = (problems) => problems.map(({ message }) => message.endsWith(TOO_MUCH_TO_CHECK));

test('a run may have a hundred metrics with conditions of 400 characters, but not of 4,000', () => {
  expect(checkRun({ metrics: metrics(100, `result > 0.9${' '.repeat(388)}`) })).toEqual([]);
  expect(checkRun({ metrics: metrics(100, LONG) })).toEqual([
    { path: ['spec', 'metrics'], message: TOO_MUCH_TO_CHECK },
  ]);
});

test('a pattern counts by what it costs to match', () => {
  const run = (metricName) => ({
    metrics: metrics(100, 'true', 'x'.repeat(240)),
    dryRun: times(5, () => ({ metricName })),
  });
  expect(checkRun(run('.*'))).toEqual([]);
  expect(isRefused(checkRun(run('[xy]*x[xy]{900}')))).toEqual([true]);
});

test("a Rollout's analyses share one budget, which counts their arguments, and the first step past it is named", () => {
  const template = templateOf({ args: [{ name: 'rule' }], metrics: metrics(5, '{{args.rule}}') });
  const faultsWith = (count, value) =>
    templateFaults(updating({ canary: { steps: stepsOf(count, [{ name: 'rule', value }]) } }), () => template as any);
  expect(faultsWith(200, 'result[0] >= 0.95')).toEqual([]);
  const [fault, ...more] = faultsWith(1000, LONG);
  expect([fault.problems[0].path.slice(3, 5), isRefused(fault.problems), more]).toEqual([['steps', 2], [true], []]);
});

test('a Rollout that is past the budget can still be aborted', () => {
  const rollout = updating({ canary: { steps: stepsOf(1000) }, status: { abort: true } });
  const template = templateOf({ metrics: metrics(10, LONG) });
  const decision = decide(snapshot(rollout, [replicaSet('v1', 4), replicaSet('v2', 1)], [template]));
  expect(resizes(decision)).toEqual([['v2', 0]]);
});

test("an Experiment's analyses share one budget too", () => {
  const analyses = times(100, (index) => ({ name: `analysis-${index}`, templateName: 'check' }));
  const refusedWith = (condition) => {
    const experiment = { metadata: { namespace: 'shop' }, spec: { analyses, dryRun: [{ metricName: '.*-0' }] } };
    const template = templateOf({ metrics: metrics(5, condition) });
    return analyses
      .map(specsOf({ experiment, get: () => template } as any, new Map()))
      .filter((each) => 'problem' in each);
  };
  expect(refusedWith('result[0] >= 0.95')).toEqual([]);
  expect(new Set(isRefused(refusedWith(LONG).map(({ problem }) => problem)))).toEqual(new Set([true]));
});

test.for([
  [
    'a large Job',
    { provider: { job: { spec: { template: { spec: { containers: [{ args: times(20_000, () => 'x') }] } } } } } },
  ],
  ['placeholders that come to nothing', { successCondition: `true${'{{args.empty}}'.repeat(10_000)}` }],
])('a metric with %s counts by its size', ([, fields]) => {
  const template = templateOf({
    args: [{ name: 'empty', value: '' }],
    metrics: [{ ...metrics(1, 'true')[0], ...fields }],
  });
  const faultsWith = (count) => templateFaults(updating({ canary: { steps: stepsOf(count) } }), () => template as any);
  expect(faultsWith(5)).toEqual([]);
  expect(isRefused(faultsWith(1000).flatMap(({ problems }) => problems))).toEqual([true]);
});
