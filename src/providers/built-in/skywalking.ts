// The user's own GraphQL query, sent to SkyWalking's backend with a window of time in `$duration`.
import { z } from 'zod';
import { durationMs } from '../../api/duration.ts';
import { timestamp } from '../../api/time.ts';
import { endpoint, type Reply, serverAt } from '../../http/message.ts';
import { dataIn, graphqlRequest } from '../graphql.ts';
import type { Provider } from '../provider.ts';
import { checkDuration, checkGiven, checkUrl, type Network, source } from '../source.ts';

const TIMEOUT_MS = 30_000;

const timeInfo = z.object({ getTimeInfo: z.object({ timezone: z.string().regex(/^[+-]\d{4}$/) }) });
const anyData = z.record(z.string(), z.unknown());

export function skywalkingProvider(http: Network): Provider {
  return source(
    'skywalking',
    (settings) => [
      ...checkUrl('address', settings.address),
      ...checkGiven(settings, 'query', 'interval'),
      ...checkDuration('interval', settings.interval),
    ],
    async ({ address = '', query = '', interval = '' }, _, tools) => {
      const { name, url } = serverAt('SkyWalking', 'skywalking.address', address);
      const call = { name, url: endpoint(url, '/graphql'), timeoutMs: TIMEOUT_MS };
      const ask = (document: string, variables?: object): Promise<Reply> =>
        http.call({ ...call, ...graphqlRequest(document, variables) }, tools);

      // A time has no zone in this API, and the server reads it in its own.
      const { timezone } = dataIn(await ask('{ getTimeInfo { timezone } }'), timeInfo).getTimeInfo;
      const end = tools.clock.now() + offsetMs(timezone);
      const duration = { start: minuteOf(end - (durationMs(interval) ?? 0)), end: minuteOf(end), step: 'MINUTE' };
      const result = dataIn(await ask(query, { duration }), anyData);
      return { type: 'result', result, value: JSON.stringify(result) };
    },
  );
}

/** From `+0530`. */
function offsetMs(zone: string): number {
  const hhmm = Number(zone);
  return (Math.trunc(hhmm / 100) * 60 + (hhmm % 100)) * 60_000;
}

/** `2030-01-31 2359` */
function minuteOf(ms: number): string {
  return timestamp(ms).slice(0, 16).replace('T', ' ').replace(':', '');
}
