import { expect, test } from 'vitest';
import { durationMs } from '../../src/api/duration.ts';

test.each([
  [0, 0],
  [30, 30_000],
  ['30', 30_000],
  ['+30s', 30_000],
  ['-0', 0],
  ['1h30m', 5_400_000],
  ['1.5h', 5_400_000],
  ['.5s', 500],
  ['1.s', 1000],
  ['1m5ms', 60_005],
  ['1000us1000µs1000000ns', 3],
  [2 ** 31 - 1, (2 ** 31 - 1) * 1000],
])('%j is %d ms', (value, ms) => {
  expect(durationMs(value)).toBe(ms);
});

test.each([
  '',
  '-',
  's',
  '.s',
  '1d',
  '1.5',
  1.5,
  '1h30',
  '1 m',
  ' 1m',
  '1M',
  '1e3',
  -1,
  '-1s',
  2 ** 31,
  '600000h',
  Number.NaN,
])('%j is invalid', (value) => {
  expect(durationMs(value)).toBeUndefined();
});
