import { describe, expect, test } from 'vitest';
import { ExprError, evaluate, evaluateTime } from '../../../src/lang/expr/index.ts';

function errorOf(source: string, result: unknown = [1]) {
  try {
    return `no error, but ${evaluate(source, { result }, 0)}`;
  } catch (error) {
    expect(error).toBeInstanceOf(ExprError);
    return (error as Error).message;
  }
}

test.each([
  ['', 'at character 1, the expression ends where a value should be'],
  ['result[0] = 1', 'at character 11, there is = where an operator or the end should be; write == to compare'],
  ['result[0] > 95%', 'write a percentage as a fraction'],
  ['true AND true', 'write and'],
  ['true & true', 'at character 6, "&" has no meaning; write &&'],
  ['result == “ok”', 'use straight quotes'],
  ['result == "ok', 'at character 11, a string is never closed'],
  ['"a" matches "\\d"', '\\d is not an escape; write \\\\d, or put the string in backticks'],
  ['(1 + 2', 'at character 7, the expression ends where ")" should be'],
  ['[1 2]', 'there is 2 where "," or "]" should be'],
  ['result[]', 'there is ] where an index should be'],
  ['1 not 2', 'where one of in, matches'],
  ['result ?? 0 > 1', 'write (a ?? b) > c'],
  ['result | 1', 'where a function call should be'],
  ['if true { 1 }', 'where "else" should be'],
  ['true || results[0] > 1', 'at character 9, results is not a known name; write result for results'],
  ['result == null', 'write nil'],
  ['result == healthy', 'use result, or put a string in quotes'],
  ['# > 1', '# means nothing here'],
  ['map(result, #acc)', '#acc means nothing here'],
  ['(let x = 1; x) + x', 'at character 18, x is not a known name'],
  ['isNan(1)', 'isNan is not a function; write isNaN for isNan'],
  ['all(result)', 'all is given too few arguments; write all(list, predicate)'],
  ['result[1]', 'result has 1 value, so there is no result[1]; begin with len(result) > 1 &&'],
  ['result.length', 'write len(result)'],
  ['result[0] > "1"', '"1" is a string, and is compared with a number; remove the quotes'],
  ['all(result, #)', '# is a number, where true or false is needed'],
  ['sum(["1"])', '["1"] holds a string, where a number is needed'],
  ['sort([1, "a"])', 'where a'],
  ['flatten(0)', '0 is a number, where a list is needed'],
  ['first(0.5)', '0.5 is a number, where a list is needed'],
  ['1 % 0', 'division by zero'],
  ['asInt("1.5")', 'is not a whole number; use asFloat'],
  ['asFloat("")', 'is not a number'],
  ['"a" in "ab"', 'write "ab" contains "a"'],
  ['"a" matches "(?=a)"', 'use RE2 syntax'],
  ['duration("1d")', 'is not a duration'],
  ['duration("30")', 'is not a duration'],
  ['date("2023-02-30")', 'is not a time'],
  ['timezone("Mars/Olympus")', 'is not a time zone'],
  ['now() - 60', 'write one as duration("5m")'],
  ['now().year()', 'write Year for year'],
  ['now() + duration("1h") * 1e300', 'the time is out of range'],
])('%s: %s', (source, message) => expect(errorOf(source)).toContain(message));

test('a time is refused if it is anything else', () => {
  expect(() => evaluateTime('"2024-01-01"', 0)).toThrow('is a string, where a time is needed');
});

test.each(['asFloat(result)', 'result > 1', 'fromJSON(result)', 'date(result)', 'result.a'])(
  '%s does not quote the result',
  (source) => expect(errorOf(source, 'hunter2')).toMatch(/^at character(?!.*hunter2)/),
);

describe('nothing inherited can be reached', () => {
  test.each(['constructor', '__proto__', 'toString'])('%s', (name) => {
    const value = (source) => evaluate(source, { result: {} }, 0);
    expect(value(`[result.${name}, get(result, "${name}"), "${name}" in result, $env.${name}]`)).toEqual([
      null,
      null,
      false,
      null,
    ]);
    expect(errorOf(name)).toContain('is not a known name');
    expect(errorOf(`${name}()`)).toContain('is not a function');
    expect(errorOf(`result.${name}`)).toContain('where a map is needed');
    expect(errorOf(`"a".${name}()`)).toContain('has no methods');
    expect(errorOf(`now().${name}()`)).toContain('has no method');
    expect(errorOf(`now().${name}`)).toContain('where a list or a map is needed');
  });

  test.each(['{__proto__: {a: 1}}', 'fromPairs([["__proto__", {a: 1}]])', 'groupBy([1], "__proto__")'])(
    '%s has an ordinary key',
    (source) => {
      const map = evaluate(source, {}, 0) as object;
      expect([Object.keys(map), Object.getPrototypeOf(map)]).toEqual([['__proto__'], Object.prototype]);
    },
  );
});

describe('limits', () => {
  test('of length', () => {
    expect(evaluate('1'.padEnd(4096), {}, 0)).toBe(1);
    expect(errorOf('1'.padEnd(4097))).toContain('longer than 4096 characters');
  });

  test.each(['(', '[', '-', '{a:', 'len(', '1?1:', '2**', 'let a=1;', 'if true{1}else ', '1+'])(
    'of nesting in %s',
    (part) => {
      expect(errorOf(`${part.repeat(Math.floor(4095 / part.length))}1`)).toContain('nested more than 100 deep');
    },
  );

  test('of length in a pattern', () => {
    expect(errorOf('"a" matches repeat("1", 1025)')).toContain('longer than 1024 characters');
  });

  test('of nesting in a value', () => {
    expect(errorOf('toJSON(reduce(1..5000, [#acc], 0))')).toContain('a value is nested more than 100 deep');
  });

  test.each([
    '1..1e15',
    'repeat("ab", 1e12)',
    'let r = 1..1000; all(r, all(r, all(r, true)))',
    'reduce(1..99, #acc + #acc, "a")',
    'reduce(1..99, concat(#acc, #acc), [1])',
    'let x = reduce(1..60, [#acc, #acc], 0); x == x',
    'let s = repeat("a", 1e5); replace(s, "a", s)',
    'let s = repeat("a", 1e5); join(split(s, ""), s)',
    'uniq(1..1e5)',
    'let a = repeat("a", 2e4); repeat(a, 50) contains a + "b" + a',
    '"a" matches "(" + repeat("ab", 400) + "){1000}"',
    'repeat("a", 1e6) matches "a{500}b"',
  ])('of work in %s', (source) => expect(errorOf(source)).toContain('more than 1000000 steps'));

  test('leave room for a long range query', () => {
    const result = Array(30_000).fill(1);
    expect(evaluate('all(result, # < 2 && len(result) > 0) && max(result) == 1', { result }, 0)).toBe(true);
  });

  test('are not needed for a pattern that would backtrack', () => {
    expect(evaluate('repeat("a", 5000) + "!" matches "^(a+)+$"', {}, 0)).toBe(false);
  });
});
