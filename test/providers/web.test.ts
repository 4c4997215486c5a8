import { describe, expect, test } from 'vitest';
import { compileJsonPath } from '../../src/providers/built-in/web/json-path.ts';
import { measure, mock } from './harness.ts';
import { CREDENTIAL, describeProvider } from './suite.ts';

describeProvider('Web', {
  at: (url) => {
    const headers = [{ key: 'X-Api-Key', value: CREDENTIAL }];
    return { provider: { web: { url, headers, jsonPath: '{$.rate}' } } };
  },
  good: { json: { rate: 0.25 } },
  empty: { answer: { json: { rate: null } }, result: null, value: 'null' },
  failure: (text) => ({ status: 400, text }),
  timeoutSeconds: 10,
  skip: { "gives the server's reason": 'The page could be any, and hold anything, so it is never quoted.' },
});

test.each([
  ['{"a": [1, "b"]}', { a: [1, 'b'] }, '{"a":[1,"b"]}'],
  ['\ufefftrue\r\n', true, 'true'],
  ['"ok"', 'ok', '"ok"'],
  ['I am OK', 'I am OK', 'I am OK'],
  ['', '', ''],
])('takes the whole reply %j when there is no jsonPath', async (text, result, value) => {
  expect(await measure({ web: { url: (await mock({ text })).address } })).toEqual({ type: 'result', result, value });
});

test.each([
  [{}, { method: 'GET', body: '' }],
  [{ method: 'POST' }, { method: 'POST', body: '' }],
  [
    { method: 'PUT', body: 'é "x"' },
    { method: 'PUT', body: 'é "x"' },
  ],
  [
    { method: 'POST', jsonBody: { a: '"}' } },
    { body: '{"a":"\\"}"}', headers: { 'content-type': 'application/json' } },
  ],
])('sends %j', async (settings, request) => {
  const { address, requests } = await mock({ status: 204 });
  expect((await measure({ web: { url: address, ...settings } })).result).toBe('');
  expect(requests).toMatchObject([request]);
});

test.each([
  [{ method: 'DELETE' }, 'use GET, POST or PUT'],
  [{ body: 'a' }, 'a GET has no body'],
  [{ method: 'POST', body: 'a', jsonBody: {} }, 'both body and jsonBody'],
  [{ jsonPath: '{$.a' }, 'is not one path'],
  [{ url: 'file:///dev/null' }, 'web.url: is not a URL that starts with http://'],
  [{ authentication: { sigv4: { region: 'us-east-1' } } }, 'only for Prometheus'],
])('refuses %j without calling', async (settings, error) => {
  const server = await mock({});
  expect((await measure({ web: { url: server.address, ...settings } })).error).toContain(error);
  expect(server.connections).toBe(0);
});

test('refuses JSON that is nested too deeply', async () => {
  const nested = async (n: number) =>
    measure({ web: { url: (await mock({ text: '['.repeat(n) + ']'.repeat(n) })).address } });
  expect((await nested(100)).type).toBe('result');
  for (const n of [101, 50_000]) expect((await nested(n)).error).toContain('over the limit of 100 levels');
});

test('refuses JSON with too many values', async () => {
  const { address } = await mock({ json: Array(100_000).fill(0) });
  expect((await measure({ web: { url: address } })).error).toContain('over the limit of 100000 values');
});

describe('jsonPath', () => {
  const items = [
    { name: 'a.b', 'up-time': 1, ok: false },
    { name: 'c, d', 'up-time': 2.5, ok: true, extra: { deep: 7 } },
  ];
  const document = { data: { ok: true, none: null }, items, 'example.com/rate': 3, '5xx': 4, größe: 5 };

  test.each([
    ['{$}', document],
    ['{}', document],
    ['{$.data.ok}', true],
    ['{.data.ok}', true],
    [' { @.data.ok }\n', true],
    ['$.data.ok', true],
    ['{$.data.none}', null],
    ["{$['data']['ok']}", true],
    ['{$.items[1].up-time}', 2.5],
    ['{$.items.[1].ok}', true],
    ['{$.items[-1].ok}', true],
    ['{$.items[-1:].ok}', true],
    ['{$.items[1,0].ok}', true],
    ['{$.items[*].name}', 'a.b'],
    ['{$.data.*}', true],
    ['{$..deep}', 7],
    ['{$.example\\.com/rate}', 3],
    ["{$['example\\.com/rate']}", 3],
    ['{$.5xx}', 4],
    ['{$.größe}', 5],
    ['{$.items[?(@.name=="a.b")].up-time}', 1],
    ["{$.items[?(@.name == 'c, d')].up-time}", 2.5],
    ['{$.items[?(@.up-time>1.5)].name}', 'c, d'],
    ['{$.items[?(@.ok!=false)].name}', 'c, d'],
    ['{$.items[?(@.extra)].name}', 'c, d'],
    ['{$.missing}', undefined],
    ['{$.items[2]}', undefined],
    ['{$.items.length}', undefined],
    ['{$.constructor}', undefined],
    ['{$.data.__proto__}', undefined],
  ])('%j', (path, expected) => expect(compileJsonPath(path)(document)).toEqual(expected));

  test('searches the largest reply, but refuses to visit its values again and again', () => {
    const rows = [...Array.from({ length: 33_000 }, () => ({ name: 'a', ok: false })), { name: 'b', ok: true }];
    expect(compileJsonPath('{$..[?(@.name=="b")]}')({ rows })).toBe(rows.at(-1));
    const nested = Array.from({ length: 20 }).reduce((inner) => [inner], Array(99_000).fill(1));
    for (const path of ['{$..[*,*][*,*][*,*][?(@.x)]}', `{$..${'[*]'.repeat(15)}.x}`])
      expect(() => compileJsonPath(path)(nested)).toThrow('over the limit of 400000 values');
  });

  test.each([
    ['{range .items[*]}{.name}{end}', 'is not one path'],
    ['{.a}{.b}', 'is not one path'],
    ['data.ok', 'is not one path'],
    ['{$.items[?(match(@.name, "a+"))]}', 'is not one path'],
    ['{$.items[?(@.ok && @.name)]}', 'is not one path'],
    ['{$.items[?($..ok)]}', 'is not one path'],
    ['{$.items[(@.length-1)]}', 'is not one path'],
    ['{$..*..*}', 'over the limit'],
    [`{$${'[0,0]'.repeat(4)}}`, 'over the limit'],
    ['.a'.repeat(501), 'over the limit'],
  ])('refuses bad path %#', (path, error) => expect(() => compileJsonPath(path)).toThrow(error));
});
