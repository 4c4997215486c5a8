import { expect, test } from 'vitest';
import { lineChanges } from '../../src/operate/config/lines.ts';
import { keyChanges } from '../../src/workloads/config/difference.ts';

const told = (before?: string, after?: string) =>
  lineChanges(before, after).lines.map(
    ({ change, number, text }) => `${number}${change === 'added' ? '+' : '-'}${text}`,
  );
const file = (count: number, word = 'line') => Array.from({ length: count }, (_, i) => `${word} ${i + 1}`);

test.for([
  ['a\nb\nc\n', 'a\nB\nc\n', ['2-b', '2+B']],
  ['a\nc\n', 'a\nb\nc\nd\n', ['2+b', '4+d']],
  ['a\nb\nc', 'c', ['1-a', '2-b']],
  [undefined, 'a\nb\n', ['1+a', '2+b']],
  ['', undefined, ['1-']],
  ['a', 'a\n', ['2+']],
  ['a\n', 'a', ['2-']],
] as const)('from %j to %j', ([before, after, lines]) => {
  expect(told(before, after)).toEqual(lines);
});

test('changes that lie far apart in a large file are all that is shown', () => {
  const before = file(50_000);
  const after = before.with(2, 'early').with(49_000, 'late');
  expect(told(before.join('\n'), after.join('\n'))).toEqual(['3-line 3', '3+early', '49001-line 49001', '49001+late']);
});

test('a file that was rewritten is cut short, with lines of both sides', () => {
  const { lines, truncated } = lineChanges(file(50_000).join('\n'), file(50_000, 'other').join('\n'));
  expect([lines.length, lines.filter(({ change }) => change === 'added').length, truncated]).toEqual([40, 20, true]);
});

test('a long line is shown where it differs', () => {
  const line = (value: string) => `${'x'.repeat(5000)}"limit":${value},${'y'.repeat(5000)}`;
  expect(told(line('1'), line('2'))).toEqual([
    expect.stringMatching(/^1-…x{32}"limit":1,y{118}…$/),
    expect.stringMatching(/^1\+…x{32}"limit":2,y{118}…$/),
  ]);
});

test("only a ConfigMap's data has values", () => {
  const changes = (kind: string, field: string) =>
    keyChanges(
      { kind, [field]: { a: '1', b: '1', c: '1' } } as any,
      { kind, [field]: { a: '1', b: '2', d: '' } } as any,
    );
  const keys = [
    { key: 'b', change: 'changed' },
    { key: 'c', change: 'removed' },
    { key: 'd', change: 'added' },
  ];
  expect(changes('Secret', 'data')).toStrictEqual(keys);
  expect(changes('ConfigMap', 'binaryData')).toStrictEqual(keys);
  expect(changes('ConfigMap', 'data')).toMatchObject([{ before: '1', after: '2' }, { before: '1' }, { after: '' }]);
});
