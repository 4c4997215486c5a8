import { describe, expect, test } from 'vitest';
import { evaluate, evaluateTime, nodesOf, parse } from '../../../src/lang/expr/index.ts';

const NOW = Date.parse('2024-03-01T10:20:30Z');

const variables = {
  list: [3, 1, 2],
  pods: [
    { name: 'a', zone: 'x', restarts: 0 },
    { name: 'b', zone: 'y', restarts: 4 },
    { name: 'c', zone: 'x', restarts: 1 },
  ],
  body: { ok: true, rate: '0.25', none: null, 'odd key': 1, in: { len: 2 } },
  nothing: null,
  nan: Number.NaN,
  inf: Number.NEGATIVE_INFINITY,
};

const CASES: Record<string, [string, unknown][]> = {
  literals: [
    ['[42, 0x2A, 0o52, 0b101010, 4_2, 4.2e1, .5, 1.,]', [42, 42, 42, 42, 42, 42, 0.5, 1]],
    [String.raw`["a\n\"", 'b\'', "\u00e9\x41\101\U0001F600"]`, ['a\n"', "b'", 'éAA😀']],
    ['`a\\n``\nb`', 'a\\n`\nb'],
    ['{a: 1, "b c": nil, 3: true, ("d" + "e"): []}', { a: 1, 'b c': null, 3: true, de: [] }],
    ['1 /* one */ + // and\r\n 2', 3],
  ],
  precedence: [
    ['1 + 2 * 3 - 4 / 8', 6.5],
    ['10 - 3 - 2', 5],
    ['[-2 ** 2, 2 ^ 3 ^ 2, 2 ** -1, -7 % 4]', [-4, 512, 0.5, -3]],
    ['true || false && false', true],
    ['not true or true', true],
    ['!false == true', true],
    ['1 + 1..2 + 1', [2, 3]],
    ['2 in 1..3 and 4 not in 1..3', true],
    ['[1 < 2 <= 2, 1 < 3 < 2, 1 < 2 == true]', [true, false, true]],
    ['list | map(# * 2) | sum() > 11', true],
    ['2 * nothing ?? 4', 8],
  ],
  choices: [
    ['false ? 1 : true ? 2 : 3', 2],
    ['true?.5:1', 0.5],
    ['[nothing ?? 1, false ?? 1, nothing ?? nil ?? 2, false ?: 3]', [1, false, 2, 3]],
    ['if list[0] > 5 { "big" } else if list[0] > 2 { "middling" } else { "small" }', 'middling'],
    ['[false && list[9] > 0, true || list[9] > 0, 2 < 1 < list[9]]', [false, true, false]],
    ['let x = 2; let y = x + 1; x * y;', 6],
  ],
  access: [
    ['[list[0], list[-1], body["odd key"], body.in.len, body.missing]', [3, 2, 1, 2, null]],
    [
      '[list[1:], list[:-1], list[:], list[2:1], list[1:99], "hello"[1:3]]',
      [[1, 2], [3, 1], [3, 1, 2], [], [1, 2], 'el'],
    ],
    ['[nothing?.a.b[0], body.none?.[0], body?.ok]', [null, null, true]],
    ['["ok" in body, "no" in body, 1 in nothing, [1] in [[1]], "list" in $env]', [true, false, false, true, true]],
    [
      '[first(list), last(list), first([]), get(list, 9), get(body, "ok"), get(nil, 1)]',
      [3, 2, null, null, true, null],
    ],
  ],
  equality: [
    [
      '[1 == 1.0, [1, {a: 2}] == [1, {a: 2}], {a: 1} == {a: 1, b: 2}, {a: nil} == {b: nil}]',
      [true, true, false, false],
    ],
    ['[nothing == nil, list == nil, nothing != 0, body.rate == 0.25]', [true, false, true, false]],
    ['[nan == nan, nan != nan, nan < 1, nan >= 1]', [false, true, false, false]],
  ],
  strings: [
    ['["a" + "b" contains "ab", "ab" startsWith "b", "ab" not endsWith "a", "a" < "b"]', [true, false, true, true]],
    [
      '["v1.2" matches `^v\\d\\.\\d$`, "OK" matches "(?i)ok", "xay" matches "a", nothing matches "a"]',
      [true, true, true, false],
    ],
    [
      '[trim(" a "), trim("__a_b_", "_"), trim("__", "_"), trimPrefix("ab", "a"), trimSuffix("ab", "b")]',
      ['a', 'a_b', '', 'b', 'a'],
    ],
    [
      '[upper("a"), lower("A"), repeat("ab", 2), replace("a.a", "a", "$&"), join(["a", "b"], "-")]',
      ['A', 'a', 'abab', '$&.$&', 'a-b'],
    ],
    [
      '[split("a,b,c", ",", 2), splitAfter("a,b", ","), split("ab", "")]',
      [
        ['a', 'b,c'],
        ['a,', 'b'],
        ['a', 'b'],
      ],
    ],
    [
      '[indexOf("aba", "a"), lastIndexOf("aba", "a"), hasPrefix("ab", "a"), hasSuffix("ab", "a"), len("é😀")]',
      [0, 2, true, false, 2],
    ],
  ],
  predicates: [
    [
      '[all(list, # > 0), any(list, {# > 3}), none(list, # > 3), one(list, # > 1), all([], false)]',
      [true, false, true, false, true],
    ],
    [
      'filter(pods, .restarts > 0) | map({ {name: .name, at: #index} })',
      [
        { name: 'b', at: 0 },
        { name: 'c', at: 1 },
      ],
    ],
    ['[find(list, # < 3), findLast(list, # < 3), findIndex(list, # < 3), findLastIndex(list, # > 9)]', [1, 2, 1, null]],
    ['[count(pods, .zone == "x"), count([true, false]), sum(pods, .restarts)]', [2, 1, 5]],
    ['[reduce(list, #acc - #), reduce(list, #acc + #, 10)]', [0, 16]],
    ['map(pods, { let pod = #; count(pods, .zone == pod.zone) })', [2, 1, 2]],
    ['groupBy(pods, .zone).x | map(.name)', ['a', 'c']],
    ['sortBy(pods, .restarts, "desc") | map(.name)', ['b', 'c', 'a']],
  ],
  collections: [
    [
      '[sort([10, 9]), reverse(list), take(list, 2), uniq([1, [2], 1, [2]]), list]',
      [
        [9, 10],
        [2, 1, 3],
        [3, 1],
        [1, [2]],
        [3, 1, 2],
      ],
    ],
    [
      '[concat([1], [[2]]), flatten([1, [2, [3]]])]',
      [
        [1, [2]],
        [1, 2, 3],
      ],
    ],
    [
      '[keys({a: 1}), values({a: 1}), toPairs({a: 1}), fromPairs([["a", 1]]), len(body)]',
      [['a'], [1], [['a', 1]], { a: 1 }, 5],
    ],
  ],
  numbers: [
    ['[max(list), min(4, list), max([]), mean(list), median([4, 1, 10, 2]), sum([])]', [3, 1, null, 2, 3, 0]],
    ['[abs(-1), ceil(1.2), floor(-1.2), round(-2.5), round(2.5), 1 / 0]', [1, 2, -2, -3, 3, Number.POSITIVE_INFINITY]],
    [
      '[bitand(6, 3), bitor(6, 3), bitxor(6, 3), bitnand(6, 3), bitnot(6), bitshl(1, 40), bitshr(-8, 1)]',
      [2, 7, 5, 4, -7, 2 ** 40, -4],
    ],
  ],
  conversions: [
    ['[asInt("-12"), asInt(2.9), asFloat(body.rate), float("1e2"), int(-2.9)]', [-12, 2, 0.25, 100, -2]],
    [
      '[isNaN(nan), isNaN(asFloat("NaN")), isNaN(1), isInf(inf), isInf(asFloat("+Inf")), isInf(nan)]',
      [true, true, false, true, true, false],
    ],
    ['[isNil(nothing), isNil(body.none), isNil([]), default(nothing, 7), default(0, 7)]', [true, true, false, 7, 0]],
    [
      '[string([1, nil, {b: "x", a: inf}]), type(1), type(0.5), type(body)]',
      ['[1 <nil> map[a:-Inf b:x]]', 'int', 'float', 'map'],
    ],
    ['[fromJSON(toJSON(list)), toBase64("é"), fromBase64("w6k=")]', [[3, 1, 2], 'w6k=', 'é']],
  ],
  times: [
    [
      'let t = now(); [t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Weekday(), t.YearDay()]',
      [2024, 3, 1, 10, 20, 5, 61],
    ],
    ['now().In(timezone("Asia/Kolkata")).Hour()', 15],
    [
      '[(now() - date("2024-03-01")).Minutes(), duration("-1.5h").Hours(), (2 * duration("1m")).Seconds()]',
      [620.5, -1.5, 120],
    ],
    ['[now() > date("2024-02-29"), duration("60s") == duration("1m"), now().Before(now())]', [true, true, false]],
    ['[string(duration("90m")), string(duration("1500ms")), string(-duration("5ms"))]', ['1h30m0s', '1.5s', '-5ms']],
  ],
};

describe.each(Object.entries(CASES))('%s', (_, cases) => {
  test.each(cases)('%s', (source, value) => expect(evaluate(source, variables, NOW)).toEqual(value));
});

test.each([
  ['now() - duration("5m")', '2024-03-01T10:15:30Z'],
  ['duration("1h") + now().Truncate(duration("1h"))', '2024-03-01T11:00:00Z'],
  ['now().Add(duration("-30s"))', '2024-03-01T10:20:00Z'],
  ['date("2023-08-14T02:00:00.25+02:00")', '2023-08-14T00:00:00.250Z'],
  ['date("Mon, 14 Aug 2023 01:02:03 GMT")', '2023-08-14T01:02:03Z'],
  ['date("14/08/23", "02/01/06")', '2023-08-14T00:00:00Z'],
  ['date("2023-08-14 00:00:00", "2006-01-02 15:04:05", "Europe/Zurich")', '2023-08-13T22:00:00Z'],
  ['date("2023-01-14 00:00:00", "2006-01-02 15:04:05", "Europe/Zurich")', '2023-01-13T23:00:00Z'],
])('%s is the time %s', (source, time) => expect(evaluateTime(source, NOW)).toBe(Date.parse(time)));

test('each node of the tree knows its text', () => {
  const source = 'not (a.b[0] > 1) or c | len()';
  expect(nodesOf(parse(source)).map(({ type, start, end }) => `${type} ${source.slice(start, end)}`)).toEqual([
    'call not (a.b[0] > 1) or c | len()',
    'binary not (a.b[0] > 1) or c',
    'unary not (a.b[0] > 1)',
    'binary (a.b[0] > 1)',
    'member a.b[0]',
    'member a.b',
    'name a',
    'literal b',
    'literal 0',
    'literal 1',
    'name c',
  ]);
});
