import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { LARGEST_REPLY_BYTES } from '../../src/http/body.ts';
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
  [{ jsonPath: '{$.a' }, 'is not a path at its end'],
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

describe('a compressed reply', () => {
  async function measureReply(body: Buffer, encoding = 'gzip', settings = {}) {
    const server = await mock((_, response) => void response.setHeader('content-encoding', encoding).end(body));
    return { ...(await measure({ web: { url: server.address, ...settings } })), requests: server.requests };
  }

  test.each(['gzip', 'GZIP', 'x-gzip'])('is asked for, and read under the name %s', async (encoding) => {
    expect(await measureReply(gzipSync('{"é": 1}'), encoding, { jsonPath: '{$.é}' })).toMatchObject({
      result: 1,
      requests: [{ headers: { 'accept-encoding': 'gzip' } }],
    });
  });

  test('may be empty, or as large as any other', async () => {
    expect((await measureReply(Buffer.alloc(0))).result).toBe('');
    expect((await measureReply(gzipSync('x'.repeat(LARGEST_REPLY_BYTES)))).result).toHaveLength(LARGEST_REPLY_BYTES);
  });

  test.each<[string, () => Buffer, string?]>([
    ['over the limit of 4 MiB', () => gzipSync('x'.repeat(LARGEST_REPLY_BYTES + 1))],
    // A megabyte on the wire, and a gigabyte if it were all inflated.
    ['over the limit of 4 MiB', () => Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(2 ** 20))))],
    ['500000 commas', () => gzipSync(','.repeat(500_001))],
    ['is marked as gzip, and is not', () => Buffer.from('{"ok": true}')],
    ['is cut short', () => gzipSync('{"ok": true}').subarray(0, -4)],
    ['compressed with br; have it use gzip', () => brotliCompressSync('true'), 'br'],
  ])('is refused: %s (%#)', async (words, body, encoding) => {
    expect((await measureReply(body(), encoding)).error).toContain(words);
  });
});

test('says how to write a dot in a name, when a path with one matches nothing', async () => {
  const { address } = await mock({ json: { 'a.b': 1 } });
  expect((await measure({ web: { url: address, jsonPath: "{$['a.b']}" } })).error).toContain('is written \\.,');
});
