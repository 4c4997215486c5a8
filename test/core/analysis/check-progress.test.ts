import { expect, test } from 'vitest';
import { describeProgress, whyUnwatched } from '../../../src/core/checks/progress.ts';

const stuck = { name: 'm', phase: 'Running', measurements: [{ phase: 'Pending', message: 'no node' }] };
const run = (result): any => ({
  request: { role: 'Step' },
  object: { spec: { metrics: [{}] }, status: { metricResults: [result] } },
});

test.each([
  ['whose first Job has not started', stuck, 'no node'],
  ['whose Job runs', { ...stuck, measurements: [{ phase: 'Running' }] }, undefined],
  ['that has been measured before', { ...stuck, count: 1 }, undefined],
  ['that is a dry run', { ...stuck, dryRun: true }, undefined],
])('whether a background metric %s holds the update', (_, result, cause) => {
  expect(whyUnwatched({ step: undefined, background: run(result) })).toBe(cause);
});

test("a step names what keeps its run's Job from starting", () => {
  expect(describeProgress(run(stuck))).toBe('0 of 1 metrics have passed; no node');
});

test.each([
  [{}, 'until it is promoted or terminated'],
  [{ duration: '5m', analyses: [{ name: 'a' }] }, 'for 5m'],
  [
    { duration: '5m', analyses: [{ name: 'a', requiredForCompletion: true }] },
    'for 5m and until the end of analysis "a"',
  ],
])('an experiment with %j says what ends it', (spec, end) => {
  const check: any = { request: { role: 'Experiment' }, object: { spec, status: { availableAt: 'noon' } } };
  expect(describeProgress(check)).toBe(`it has run since noon, ${end}`);
});
