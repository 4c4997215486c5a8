// A Flux query, on the API of InfluxDB 2.

import { z } from 'zod';
import { DEFAULT_PROFILES } from '../../../core/analysis/profiles.ts';
import { oneOf, SafeError } from '../../../core/analysis/safe-error.ts';
import { endpoint, headersFrom, isSuccess, jsonOf, refusal, serverAt } from '../../../http/message.ts';
import { spaced } from '../../numbers.ts';
import { readProfile } from '../../profile.ts';
import type { Provider } from '../../provider.ts';
import { awaitReset, BACK_OFF_SECONDS } from '../../rate-limit.ts';
import { checkGiven, type Network, source } from '../../source.ts';
import { valuesIn } from './tables.ts';

const KEYS = { needed: ['address', 'authToken', 'org'], plain: ['org'] } as const;
const DIALECT = { annotations: ['datatype', 'default'], header: true };
const TIMEOUT_MS = 30_000;

const failure = z.object({ message: z.string(), code: z.unknown().optional() });
const ERROR_CODES = [
  'invalid',
  'not found',
  'unauthorized',
  'forbidden',
  'unavailable',
  'internal error',
  'request too large',
];

export function influxdbProvider(http: Network): Provider {
  return source(
    'influxdb',
    (settings) => checkGiven(settings, 'query'),
    async ({ profile, query }, { pending }, tools) => {
      const secret = profile || DEFAULT_PROFILES.influxdb;
      const { address, authToken, org } = await readProfile(secret, KEYS, tools);
      tools.conceal(authToken);
      const server = serverAt('InfluxDB', `the address in the Secret ${secret}`, address);
      const url = endpoint(server.url, '/api/v2/query', { org });
      const headers = headersFrom([
        { key: 'Authorization', value: `Token ${authToken}` },
        { key: 'Content-Type', value: 'application/json' },
      ]);
      const body = JSON.stringify({ type: 'flux', query, dialect: DIALECT });
      const reply = await http.call({ ...server, url, method: 'POST', headers, body, timeoutMs: TIMEOUT_MS }, tools);
      if (reply.status === 429) {
        const seconds = Number(reply.headers['retry-after'] ?? BACK_OFF_SECONDS);
        return awaitReset(reply, { vendor: 'InfluxDB', name: 'the read quota', seconds }, pending, tools.clock.now());
      }
      if (!isSuccess(reply)) {
        const { message = reply.text, code } = failure.safeParse(jsonOf(reply)).data ?? {};
        throw refusal(reply, message, '', oneOf(ERROR_CODES, code));
      }

      const result = await valuesIn(reply);
      if (result.length === 0) throw new SafeError('the query gives no data');
      return { type: 'result', result, value: spaced(result) };
    },
  );
}
