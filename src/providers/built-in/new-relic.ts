// NRQL, through New Relic's GraphQL API, NerdGraph.

import { z } from 'zod';
import type { Observation } from '../../core/analysis/observation.ts';
import { DEFAULT_PROFILES } from '../../core/analysis/profiles.ts';
import { SafeError } from '../../core/analysis/safe-error.ts';
import { headersFrom, type Reply, type Server, serverAt } from '../../http/message.ts';
import { dataIn, graphqlRequest } from '../graphql.ts';
import { readProfile } from '../profile.ts';
import type { Provider, Task, Tools } from '../provider.ts';
import { awaitReset, BACK_OFF_SECONDS } from '../rate-limit.ts';
import { checkGiven, checkSeconds, type Network, type SettingsOf, source, withState } from '../source.ts';

interface Account {
  server: Server;
  id: number;
  key: string;
}

const REGIONS = new Map([
  ['us', 'https://api.newrelic.com/graphql'],
  ['eu', 'https://api.eu.newrelic.com/graphql'],
  ['jp', 'https://api.jp.newrelic.com/graphql'],
  ['gov', 'https://gov-api.newrelic.com/graphql'],
  ['fedramp', 'https://gov-api.newrelic.com/graphql'],
  ['staging', 'https://staging-api.newrelic.com/graphql'],
]);
const KEYS = { needed: ['personal-api-key', 'account-id'], plain: ['region'] } as const;
const CONCURRENCY = { vendor: 'New Relic', name: 'the limit on concurrent requests', seconds: BACK_OFF_SECONDS };

const DEFAULT_TIMEOUT_SECONDS = 5;
/** `timeout` is for the query alone, and New Relic's own word that it has passed says more than ours. */
const GRACE_SECONDS = 10;

const DOCUMENT = `query ($account: Int!, $nrql: Nrql!, $timeout: Seconds) {
  actor { account(id: $account) { nrql(query: $nrql, timeout: $timeout) { results } } }
}`;

const nrql = z.object({ results: z.array(z.record(z.string(), z.unknown())).nullable() });
const answer = z.object({ actor: z.object({ account: z.object({ nrql }).nullable() }) });

export function newRelicProvider(http: Network): Provider {
  return source(
    'newRelic',
    (settings) => [...checkGiven(settings, 'query'), ...checkSeconds('timeout', settings.timeout)],
    (settings, task, tools) =>
      withState({ ResolvedNewRelicQuery: settings.query }, observe(http, settings, task, tools), tools),
  );
}

async function observe(
  http: Network,
  settings: SettingsOf<'newRelic'>,
  task: Task,
  tools: Tools,
): Promise<Observation> {
  const { server, id, key } = await findAccount(settings.profile || DEFAULT_PROFILES.newRelic, tools);
  const timeout = settings.timeout || DEFAULT_TIMEOUT_SECONDS;
  const headers = headersFrom([{ key: 'API-Key', value: key }]);
  const request = graphqlRequest(DOCUMENT, { account: id, nrql: settings.query, timeout }, headers);
  const reply = await http.call({ ...server, ...request, timeoutMs: (timeout + GRACE_SECONDS) * 1000 }, tools);
  return reply.status === 429 ? awaitReset(reply, CONCURRENCY, task.pending, tools.clock.now()) : rowsIn(reply);
}

export async function findAccount(profile: string, tools: Pick<Tools, 'secret'>): Promise<Account> {
  const secret = await readProfile(profile, KEYS, tools);
  const address = secret['base-url-nerdgraph'] || REGIONS.get(secret.region?.toLowerCase() || 'us');
  if (!address)
    throw new SafeError(`the Secret ${profile} has an unknown region; use ${[...REGIONS.keys()].join(', ')}`);
  if (!/^\d+$/.test(secret['account-id']))
    throw new SafeError(`the account-id in the Secret ${profile} is not a number`);
  const server = serverAt('New Relic', `base-url-nerdgraph in the Secret ${profile}`, address);
  return { server, id: Number(secret['account-id']), key: secret['personal-api-key'] };
}

/** One row is a map, and several, as from FACET or TIMESERIES, are a list of them. */
function rowsIn(reply: Reply): Observation {
  const { account } = dataIn(reply, answer).actor;
  if (!account) throw new SafeError(`${reply.from} shows no such account to this key; check account-id and region`);
  const rows = account.nrql.results ?? [];
  const result = rows.length === 1 ? rows[0] : rows;
  if (Object.keys(result ?? {}).length === 0) throw new SafeError('the query gives no data');
  return { type: 'result', result, value: JSON.stringify(result) };
}
