// Against a mock that follows NerdGraph's documentation. Every account that is asked names the mock's address.
import { expect, test } from 'vitest';
import { findAccount } from '../../src/providers/built-in/new-relic.ts';
import { type Answer, bodyOf, controller, failing, mock } from './harness.ts';
import { CREDENTIAL, describeProvider } from './suite.ts';

const rows = (...results: object[]) => ({ json: { data: { actor: { account: { nrql: { results } } } } } });
const KEYS = { 'personal-api-key': `${CREDENTIAL}\n`, 'account-id': '1234567\n' };
const profileFor = (address: string) => ({ ...KEYS, 'base-url-nerdgraph': address });

describeProvider('New Relic', {
  at: (address) => ({
    provider: { newRelic: { query: 'q' } },
    secrets: { 'controller/newrelic': profileFor(address) },
  }),
  good: rows({ 'average.duration': 0.25 }),
  reading: { result: { 'average.duration': 0.25 }, value: '{"average.duration":0.25}' },
  empty: { answer: rows(), ...failing('gives no data') },
  failure: (message) => ({ json: { data: { actor: { account: { nrql: null } } }, errors: [{ message }] } }),
  timeoutSeconds: 15,
});

async function ask(answer: Answer, settings = {}) {
  const { address, requests } = await mock(answer);
  const secrets = { 'controller/team': profileFor(`${address}/graphql`) };
  const outcome = await controller().measure({ newRelic: { query: 'q', profile: 'team', ...settings } }, { secrets });
  return { outcome, requests };
}

test.each([
  [undefined, 5],
  [60, 60],
])('sends the query as a variable, with a timeout of %s', async (timeout, sent) => {
  const query = `FROM Transaction SELECT count(*) WHERE appName = '"}'`;
  const { outcome, requests } = await ask(rows({ count: 1 }), { query, timeout });
  const headers = { 'api-key': CREDENTIAL, 'content-type': 'application/json' };
  expect(requests).toMatchObject([{ method: 'POST', url: { pathname: '/graphql' }, headers }]);
  expect(bodyOf(requests[0]).variables).toEqual({ account: 1234567, nrql: query, timeout: sent });
  expect(outcome.state).toEqual({ ResolvedNewRelicQuery: query });
});

test.each([
  ['several rows', rows({ a: 1 }, { a: 2 }), { result: [{ a: 1 }, { a: 2 }], value: '[{"a":1},{"a":2}]' }],
  ['an average of nothing', rows({ a: null }), { result: { a: null } }],
  ['an empty row', rows({}), { ...failing('gives no data'), state: { ResolvedNewRelicQuery: 'q' } }],
  [
    'errors beside data',
    { json: { ...rows({ a: 1 }).json, errors: [{ message: 'timed out' }] } },
    failing('timed out'),
  ],
  ['a hidden account', { json: { data: { actor: { account: null } } } }, failing('check account-id')],
  ['a wrong key', { status: 401, json: { errors: [{ message: 'Invalid' }] } }, failing('Invalid; check the cred')],
  ['too many requests at once', { status: 429 }, { type: 'pending', metadata: { rateLimitWaits: '1' } }],
  ['deep nesting', { text: '['.repeat(200) + ']'.repeat(200) }, failing('over the limit of 100 levels')],
])('reads %s', async (_, answer, expected) => expect((await ask(answer)).outcome).toMatchObject(expected));

const accountIn = (secret?: object) => findAccount('team', { secret: async () => secret as any });

test.each([
  [undefined, 'https://api.newrelic.com/graphql'],
  ['EU\n', 'https://api.eu.newrelic.com/graphql'],
  ['jp', 'https://api.jp.newrelic.com/graphql'],
  ['gov', 'https://gov-api.newrelic.com/graphql'],
  ['FedRAMP', 'https://gov-api.newrelic.com/graphql'],
  ['staging', 'https://staging-api.newrelic.com/graphql'],
])('knows the region %j', async (region, address) => {
  expect((await accountIn({ ...KEYS, ...(region && { region }) })).server.url.href).toBe(address);
});

test.each([
  [undefined, "the Secret team in the controller's namespace is missing; create it with personal-api-key, account-id"],
  [{ 'account-id': '1' }, 'lacks personal-api-key'],
  [{ ...KEYS, 'account-id': 'mine' }, 'is not a number'],
  [{ ...KEYS, region: 'mars' }, 'unknown region; use us, eu, jp'],
])('refuses the profile %j', (secret, error) => expect(accountIn(secret)).rejects.toThrow(error));
