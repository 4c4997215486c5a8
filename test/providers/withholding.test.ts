// What is stored of the replies that the shared suite does not play, once a request has had a secret.
import { describe, expect, test } from 'vitest';
import budget from '../../examples/plugins/error-budget-provider.mjs';
import { NOT_SHOWN } from '../../src/core/analysis/safe-error.ts';
import { pluginProvider } from '../../src/plugins/metric.ts';
import { ECHO, mock, redirectTo, stored } from './harness.ts';

const headers = [{ key: 'Authorization', value: 'Bearer sesame' }];
const badQuery = { status: 400, json: { status: 'error', errorType: 'bad_data', error: ECHO } };
const vector = (more: object) => ({ json: { data: { resultType: 'vector', result: [] }, ...more } });

async function messageOf(...args: Parameters<typeof stored>) {
  const reading = await stored(...args);
  expect(JSON.stringify(reading)).not.toContain(ECHO);
  return reading.measurement.message;
}

test("Prometheus' error is told by its type, and quoted if the request had no secret", async () => {
  const { address } = await mock(badQuery);
  const prometheus = { address, query: 'up{' };
  expect(await stored({ prometheus: { ...prometheus, headers } })).toMatchObject({
    measurement: { message: `Prometheus at ${address} answered 400: bad_data; its reason is ${NOT_SHOWN}` },
    state: { ResolvedPrometheusQuery: 'up{' },
  });
  expect((await stored({ prometheus })).measurement.message).toContain(`answered 400: ${ECHO}`);
});

test('its warnings are noted and not quoted', async () => {
  const { address } = await mock(vector({ warnings: [ECHO] }));
  const { measurement } = await stored({ prometheus: { address, query: 'up', headers } });
  expect(measurement).toMatchObject({ value: '[]', metadata: { warnings: NOT_SHOWN } });
});

test("a key that breaks an API's shape is not named", async () => {
  const { address } = await mock({ json: { data: { resultType: 'vector', result: [{ metric: { [ECHO]: 1 } }] } } });
  expect(await messageOf({ prometheus: { address, query: 'up', headers } })).toContain('does not follow its API;');
});

test("the parameters of the controller's own address for Prometheus count as a secret", async () => {
  const env = { ARGO_ROLLOUTS_PROMETHEUS_ADDRESS: `${(await mock(badQuery)).address}?key=sesame` };
  expect(await messageOf({ prometheus: { query: 'up' } }, { env })).toContain('answered 400: bad_data');
});

test.each([
  ['invalid_client', 'answered 401: invalid_client; check the credentials'],
  [ECHO, `answered 401; check the credentials; its reason is ${NOT_SHOWN}`],
])('the OAuth2 error %s is told only if the standard has it', async (error, words) => {
  const { address } = await mock({ status: 401, json: { error } });
  const oauth2 = { tokenUrl: address, clientId: 'me', clientSecret: 'sesame' };
  expect(await messageOf({ web: { url: address, authentication: { oauth2 } } })).toContain(words);
});

test('the address of a denied redirect is not told', async () => {
  const denied = await mock({}, { host: '127.0.0.2' });
  const { address } = await mock(redirectTo(denied.address));
  const message = await messageOf({ web: { url: address, headers } }, { deny: ['127.0.0.2/32'] });
  expect(message).toContain('after a redirect: the controller denies that address');
});

test('a rate limit is still waited out, and counted', async () => {
  const { address } = await mock({ status: 429, headers: { 'x-ratelimit-reset': '7', 'x-ratelimit-name': ECHO } });
  const env = { DD_ADDRESS: address, DD_API_KEY: 'open', DD_APP_KEY: 'sesame' };
  expect((await stored({ datadog: { query: 'a' } }, { env })).measurement).toMatchObject({
    phase: 'Running',
    message: 'Datadog says the rate limit on queries is reached',
    metadata: { rateLimitWaits: '1' },
  });
});

test.each([
  ['01HZX3K9Q4T8V2M6N7P5R0S1WB', { phase: 'Running', metadata: { canaryExecutionId: '01HZX3K9Q4T8V2M6N7P5R0S1WB' } }],
  [ECHO, { phase: 'Error', message: expect.stringContaining('has an unusual form') }],
])("Kayenta's ID %s is stored only if it has the usual form", async (canaryExecutionId, expected) => {
  const { address } = await mock(({ method }) => ({
    json: method === 'POST' ? { canaryExecutionId } : [{ id: 'c1', name: 'latency' }],
  }));
  const side = { scope: 'a', region: 'b', step: 60 };
  const reading = await stored({
    kayenta: {
      address: address.replace('//', '//me:sesame@'),
      ...{ application: 'shop', canaryConfigName: 'latency', lookback: true, threshold: { pass: 90, marginal: 75 } },
      scopes: [{ name: 'default', controlScope: side, experimentScope: side }],
    },
  });
  expect(reading.measurement).toMatchObject(expected);
  expect(JSON.stringify(reading)).not.toContain(ECHO);
});

describe('a plugin', () => {
  const name = 'example/error-budget';
  const secrets = { 'run/error-budget': { token: 'sesame' } };

  test('that quotes its server leaks nothing', async () => {
    const { address } = await mock({ status: 400, text: ECHO });
    const provider = pluginProvider(new Map([[name, budget]]));
    const message = await messageOf({ plugin: { [name]: { address, service: 'web' } } }, { secrets, provider });
    expect(message).toMatch(/not shown|answered 400/);
  });

  test.for([
    [
      { measure: async () => ({ type: 'verdict', phase: 'Failed', message: ECHO, safe: { message: 'spent' } }) },
      'spent',
    ],
    [{ check: () => [{ path: ['address'], message: 'is missing' }] }, 'address: is missing'],
  ] as const)('has its own words stored (%#)', async ([plugin, words]) => {
    const inner = pluginProvider(new Map([[name, plugin as any]]));
    const measure = (task, tools) => tools.secret('error-budget', 'run').then(() => inner.measure(task, tools));
    expect(await messageOf({ plugin: { [name]: {} } }, { secrets, provider: { measure } })).toBe(words);
  });

  test('can say what is safe to tell', async () => {
    const measure = async (_, { secret }) => {
      await secret('error-budget', 'run');
      throw Object.assign(new Error(ECHO), { safeMessage: 'the server answered 400' });
    };
    const provider = pluginProvider(new Map([[name, { measure }]]));
    expect(await messageOf({ plugin: { [name]: {} } }, { secrets, provider })).toBe('the server answered 400');
  });
});
