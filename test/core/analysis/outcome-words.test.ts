import { expect, test } from 'vitest';
import { describeOutcome } from '../../../src/core/analysis/outcome-words.ts';

const words = (conditions, last, more = {}) =>
  describeOutcome(
    { name: 'rate', provider: {}, ...conditions },
    { name: 'rate', phase: last.phase ?? 'Failed', measurements: [{ phase: 'Failed', ...last }], ...more },
  );

test.for([
  [{ successCondition: 'result[0] >= 0.99' }, '[0.978612345]', 'rate was 0.9786, needs at least 0.99'],
  [{ successCondition: 'result[0] >= 0.99' }, '[0.989999]', 'rate was 0.989999, needs at least 0.99'],
  [{ successCondition: 'all(result, # < 300)' }, '[120,450]', 'rate was 450, needs less than 300'],
  [{ successCondition: '1 < result.p' }, '{"p":1}', 'rate was 1, needs more than 1'],
  [{ successCondition: 'result < 10000' }, '12345.6', 'rate was 12346, needs less than 10000'],
  [{ successCondition: 'result < 10000' }, '10000.2', 'rate was 10000.2, needs less than 10000'],
  [{ successCondition: 'len(result) == 0 || result[0] < 1' }, '[2]', 'rate was 2, needs less than 1'],
  [
    { failureCondition: '(result.a < 1 && result.n > 9) || result.b > 9' },
    '{"a":0,"n":1,"b":10}',
    'rate was {"a":0,"n":1,"b":10}, fails if "(result.a < 1 && result.n > 9) || result.b > 9"',
  ],
  [
    { successCondition: 'result.a > 1', failureCondition: 'result.b > 9' },
    '{"a":0,"b":10}',
    'rate was {"a":0,"b":10}, needs "result.a > 1" and fails if "result.b > 9"',
  ],
  [{ failureCondition: 'result > 5' }, '7', 'rate was 7, needs at most 5'],
  [{ successCondition: 'result > 1 && result < 5' }, '7', 'rate was 7, needs less than 5'],
  [{ successCondition: 'result < 1 || result > 5' }, '3', 'rate was 3, needs "result < 1 || result > 5"'],
  [{ successCondition: 'result.a > 1 && result.ok' }, '{"a":2}', 'rate was {"a":2}, needs "result.a > 1 && result.ok"'],
  [{ successCondition: 'result[0] > 1' }, '[NaN]', 'rate was [NaN], needs "result[0] > 1"'],
  [
    { failureCondition: 'result == "down"' },
    'x'.repeat(500),
    `rate was ${'x'.repeat(80)}…, fails if "result == \\"down\\""`,
  ],
] as const)('%j on %s', ([conditions, value, expected]) => {
  expect(words(conditions, { value })).toBe(expected);
});

test('a measurement that has its own words keeps them', () => {
  expect(words({}, { phase: 'Error', message: 'connection refused' })).toBe(
    'rate could not be measured: connection refused',
  );
});

test('a metric that ends for want of successes does not blame a value that passed', () => {
  const result = { phase: 'Inconclusive', message: 'it did not reach its limit' };
  expect(words({ successCondition: 'result > 1' }, { phase: 'Successful', value: '2' }, result)).toBe(
    'rate was inconclusive: it did not reach its limit',
  );
});
