import { expect, test } from 'vitest';
import { numbersIn, thresholdsOf } from '../../../src/core/analysis/thresholds.ts';

test.each([
  ['result[0] >= 0.95', undefined, [0], ['success >= 0.95']],
  ['0.95 <= result[0]', undefined, [0], ['success >= 0.95']],
  ['result < 100', 'result > 300', [], ['success < 100', 'failure > 300']],
  ['len(result) == 0 || isNaN(result[0]) || result[0] > -1.5', undefined, [0], ['success > -1.5']],
  ['len(result) > 0 && result[0] < 5', undefined, [0], ['success < 5']],
  ['10 < result.rps < 20', undefined, ['rps'], ['success > 10', 'success < 20']],
  ['asFloat(default(result, 0)) <= 0.01', undefined, [], ['success <= 0.01']],
  ['all(result, {# < 0.5})', undefined, [], ['success < 0.5']],
  [undefined, 'any(result.hosts, .load > 2)', ['hosts', 'load'], ['failure > 2']],
  // One axis cannot show two quantities, and these are not lines on the measured one.
  ['result.errors < 3 && result.ms < 200', undefined, ['errors'], ['success < 3']],
  ['result[0] * 100 > 95', undefined, [], []],
  ['!(result > 5)', undefined, [], []],
  ['result == "ok"', undefined, [], []],
  ['result[0] > {{args.secret}}', undefined, [], []],
])('the lines of %s / %s', (successCondition, failureCondition, path, lines) => {
  const found = thresholdsOf({ successCondition, failureCondition });
  expect(found.path).toEqual(path);
  expect(found.thresholds.map(({ condition, operator, value }) => `${condition} ${operator} ${value}`)).toEqual(lines);
});

test.each([
  ['0.5', [], [0.5]],
  ['"12"', [], [12]],
  ['[1,2]', [0], [1]],
  ['[1,NaN,+Inf,2e3]', [], [1, 2000]],
  ['{"hosts":[{"load":1},{"load":3},null]}', ['hosts', 'load'], [1, 3]],
  ['[]', [0], []],
  ['true', [], []],
  ['{"cut":"sho', ['cut'], []],
  [undefined, [], []],
])('the numbers in %s at %j', (value, path, numbers) => {
  expect(numbersIn(value, path)).toEqual(numbers);
});
