import { expect, test } from 'vitest';
import { formatSelector, matches } from '../../src/api/selector.ts';

const labels = { app: 'web', blank: '' };

test.each<[string, string, string[] | undefined, boolean]>([
  ['app', 'In', ['api', 'web'], true],
  ['app', 'In', ['api'], false],
  ['tier', 'In', [''], false],
  ['app', 'NotIn', ['web'], false],
  ['tier', 'NotIn', ['db'], true],
  ['blank', 'Exists', undefined, true],
  ['constructor', 'Exists', undefined, false],
  ['blank', 'DoesNotExist', undefined, false],
  ['tier', 'DoesNotExist', undefined, true],
  ['app', 'Equals', ['web'], false],
])('%s %s %j is %s', (key, operator, values, expected) => {
  expect(matches({ matchExpressions: [{ key, operator, values }] }, labels)).toBe(expected);
});

test('every test must pass', () => {
  expect(matches({}, undefined)).toBe(true);
  expect(matches({ matchLabels: labels }, labels)).toBe(true);
  expect(matches({ matchLabels: { app: 'web', tier: '' } }, labels)).toBe(false);
  expect(matches({ matchLabels: labels, matchExpressions: [{ key: 'tier', operator: 'Exists' }] }, labels)).toBe(false);
});

test("formats as apimachinery's FormatLabelSelector did for the same selector", () => {
  const text = formatSelector({
    matchLabels: { b: '1', B: '', 'a.b/c': 'x', a: '2' },
    matchExpressions: [
      { key: 'z', operator: 'NotIn', values: ['q', 'p'] },
      { key: 'c', operator: 'DoesNotExist' },
      { key: 'b', operator: 'Exists' },
      { key: 'a-b', operator: 'In', values: ['y'] },
    ],
  });
  expect(text).toBe('B=,a=2,a-b in (y),a.b/c=x,b=1,b,!c,z notin (p,q)');
});
