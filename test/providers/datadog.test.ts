// Against a mock, with the requests and replies of Datadog's API specification. Every account names the mock's address.
import { describe, expect, test } from 'vitest';
import { findAccount } from '../../src/providers/built-in/datadog/account.ts';
import { type Answer, controller, mock } from './harness.ts';
import { CREDENTIAL, describeProvider } from './suite.ts';

function points(...values: (number | null)[]) {
  const series = values.length > 0 ? [{ metric: 'm', pointlist: values.map((value, i) => [i * 1000, value]) }] : [];
  return { json: { status: 'ok', res_type: 'time_series', series } };
}

function columns(...list: object[]) {
  return { json: { data: { type: 'scalar_response', attributes: { columns: list } } } };
}

const numbers = (...values: (number | null)[]) => ({ name: 'a', type: 'number', meta: { unit: null }, values });
const tags = (name: string, ...values: string[]) => ({ name, type: 'group', values: values.map((tag) => [tag]) });

function secretsFor(address: string) {
  return { 'controller/datadog': { address, 'api-key': `${CREDENTIAL}\n`, 'app-key': 'app-secret' } };
}

for (const [apiVersion, good, empty] of [
  ['v1', points(9, 0.25), points()],
  ['v2', columns(numbers(0.25)), columns(numbers())],
] as const) {
  describeProvider(`Datadog ${apiVersion}`, {
    at: (address) => ({ provider: { datadog: { apiVersion, query: 'avg:m{*}' } }, secrets: secretsFor(address) }),
    good,
    empty: { answer: empty, result: null, value: '[]' },
    failure: (words) => ({ status: 400, json: { errors: [words] } }),
    timeoutSeconds: 10,
  });
}

async function ask(settings: object, answer: Answer, pending?: object) {
  const { address, requests } = await mock(answer);
  const { measure, clock } = controller();
  const outcome = await measure({ datadog: { query: 'q', ...settings } }, { secrets: secretsFor(address), pending });
  return { outcome, requests, now: clock.now(), seconds: Math.floor(clock.now() / 1000) };
}

const V2 = { apiVersion: 'v2' };
const KEYS = { 'dd-api-key': CREDENTIAL, 'dd-application-key': 'app-secret' };

test('v1 asks for the last five minutes, in seconds', async () => {
  const query = 'sum:a{b:c&d} + 1';
  const { requests, seconds } = await ask({ query }, points());
  expect(requests).toMatchObject([{ method: 'GET', url: { pathname: '/api/v1/query' }, headers: KEYS }]);
  expect(Object.fromEntries(requests[0]?.url.searchParams ?? [])).toEqual({
    query,
    from: `${seconds - 300}`,
    to: `${seconds}`,
  });
});

test.each([
  [{}, { queries: [{ data_source: 'metrics', name: 'query', query: 'q', aggregator: 'last' }], formulas: [] }],
  [
    { query: undefined, queries: { a: 'x', b: 'y' }, formula: 'a / b', aggregator: 'sum' },
    {
      queries: [
        { data_source: 'metrics', name: 'a', query: 'x', aggregator: 'sum' },
        { data_source: 'metrics', name: 'b', query: 'y', aggregator: 'sum' },
      ],
      formulas: [{ formula: 'a / b' }],
    },
  ],
])('v2 asks for %j, in milliseconds', async (settings, expected) => {
  const { requests, seconds } = await ask({ ...V2, interval: '1m', ...settings }, columns());
  const headers = { ...KEYS, 'content-type': 'application/json' };
  expect(requests).toMatchObject([{ method: 'POST', url: { pathname: '/api/v2/query/scalar' }, headers }]);
  const attributes = { from: (seconds - 60) * 1000, to: seconds * 1000, ...expected };
  expect(JSON.parse(requests[0]?.body ?? '')).toEqual({ data: { type: 'scalar_request', attributes } });
});

test.each([
  ['a last point with no data', {}, points(1, 2, null), { result: 2, value: '2' }],
  ['only such points', {}, points(null), { result: null, value: '[]' }],
  ['a zero', {}, points(0), { result: 0, value: '0' }],
  ['a v1 error under 200', {}, { json: { status: 'error', error: 'Rule did not match' } }, { error: /did not match/ }],
  ['a v2 error under 200', V2, { json: { ...columns().json, errors: 'bad formula' } }, { error: /bad formula/ }],
  ['no columns', V2, columns(), { result: null, value: '[]' }],
  ['a null', V2, columns(numbers(null)), { result: null, value: '[]' }],
  ['one group', V2, columns(tags('host', 'a'), numbers(1)), { result: [1], value: '[1]' }],
  ['groups with no data', V2, columns(tags('host', 'a'), numbers(null)), { result: null, value: '[]' }],
  ['wrong keys', {}, { status: 403, json: { errors: ['Forbidden'] } }, { error: /403: Forbidden; check the cred/ }],
])('reads %s', async (_, settings, answer, expected: any) => {
  const { outcome } = await ask(settings, answer);
  expect(outcome).toMatchObject(expected.error ? { error: expect.stringMatching(expected.error) } : expected);
});

test('gives a number for each group that has data, and not its name', async () => {
  const { outcome } = await ask(
    V2,
    columns(tags('env', 'a', 'b', 'c'), tags('path', '/x', '/y', '/z'), numbers(1, null, 3)),
  );
  expect(outcome.result).toEqual([1, 3]);
  expect(outcome.metadata).toBeUndefined();
});

describe('a rate limit', () => {
  const limited = (reset: string) => ({
    status: 429,
    headers: { 'X-RateLimit-Reset': reset, 'X-RateLimit-Name': 'query' },
  });

  test('is waited out three times, and then is an error', async () => {
    let pending: object | undefined;
    for (let wait = 0; wait < 3; wait++) {
      const { outcome, now } = await ask({}, limited('7'), pending);
      expect(outcome).toMatchObject({ type: 'pending', resumeAt: now + 7000 });
      pending = outcome;
    }
    expect((await ask({}, limited('7'), pending)).outcome.error).toContain('429: the rate limit on queries is reached');
  });

  test.each([limited('3600'), { status: 429 }])('is an error when its end is not near', async (answer) => {
    expect((await ask({}, answer)).outcome.error).toContain('ask Datadog to raise it');
  });
});

test.each([
  [{ query: undefined }, 'either query or queries'],
  [{ ...V2, queries: { a: 'x' } }, 'either query or queries'],
  [{ apiVersion: 'v3' }, 'use v1 or v2'],
  [{ aggregator: 'sum' }, 'aggregator: needs apiVersion: v2'],
  [{ formula: 'a' }, 'formula: needs apiVersion: v2'],
  [{ secretRef: { namespaced: true } }, 'has no name'],
  [{ ...V2, formula: 'a' }, 'use queries in place of query'],
  [{ ...V2, query: undefined, queries: { a: 'x', b: 'y' } }, 'add a formula'],
  [{ ...V2, aggregator: 'median' }, 'use one of avg'],
  [{ interval: '1d' }, 'datadog.interval: is "1d"'],
  [{ requestTimeout: '0s' }, 'datadog.requestTimeout: is "0s"'],
])('refuses %j without asking', async (settings, error) => {
  const { outcome, requests } = await ask(settings, points());
  expect([outcome.error, requests]).toEqual([expect.stringContaining(error), []]);
});

describe('the account', () => {
  const secrets: any = {
    'controller/datadog': { 'api-key': 'default', 'app-key': 'b' },
    'controller/team': { 'api-key': 'shared', 'app-key': 'b', address: 'https://eu.test\n' },
    'run/team': { 'api-key': 'own', 'app-key': 'b' },
    'run/half': { 'api-key': 'own' },
  };
  const tools = { secret: async (name: string, from: string) => secrets[`${from}/${name}`], conceal() {} };
  const env = { DD_ADDRESS: 'https://env.test', DD_API_KEY: 'env', DD_APP_KEY: 'b' };

  test.each([
    [{}, {}, { apiKey: 'default', address: 'https://api.datadoghq.com' }],
    [{}, env, { apiKey: 'env', address: 'https://env.test' }],
    [{}, { ...env, DD_ADDRESS: undefined }, { apiKey: 'default' }],
    [{ name: 'team' }, env, { apiKey: 'shared', address: 'https://eu.test' }],
    [{ name: 'team', namespaced: true }, env, { apiKey: 'own', address: 'https://api.datadoghq.com' }],
  ])('of %j with %j', async (ref, env, expected) => expect(await findAccount(ref, env, tools)).toMatchObject(expected));

  test.each([
    [{ name: 'gone', namespaced: true }, "the Secret gone in the run's namespace is missing"],
    [{ name: 'half', namespaced: true }, 'lacks app-key'],
  ])("of %j is never the controller's own", (ref, error) =>
    expect(findAccount(ref, env, tools)).rejects.toThrow(error),
  );
});
