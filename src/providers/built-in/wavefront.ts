// Wavefront's chart API, asked for the present instant.

import { z } from 'zod';
import { type Problems, problem } from '../../api/checks/problems.ts';
import type { Observation } from '../../core/analysis/observation.ts';
import { DEFAULT_PROFILES } from '../../core/analysis/profiles.ts';
import { NOT_SHOWN, SafeError } from '../../core/analysis/safe-error.ts';
import { endpoint, headersFrom, isSuccess, type Reply, read, refusal, serverAt } from '../../http/message.ts';
import { withDecimals } from '../numbers.ts';
import { readProfile } from '../profile.ts';
import type { Provider } from '../provider.ts';
import { awaitReset, BACK_OFF_SECONDS } from '../rate-limit.ts';
import { checkGiven, type Network, type SettingsOf, source } from '../source.ts';

type Point = [seconds: number, value: number];

const HOST_AND_PORT = /^([\w.-]+)(?::\d+)?$/;
const TIMEOUT_MS = 30_000;

/** Wavefront pushes back with 406. */
const THROTTLED = [406, 429];
const RATE = { vendor: 'Wavefront', name: 'the rate limit on queries', seconds: BACK_OFF_SECONDS };

const chart = z
  .object({
    query: z.string().nullish(),
    timeseries: z.array(z.object({ data: z.array(z.tuple([z.number(), z.number()])).nullish() })).nullish(),
    warnings: z.string().nullish(),
    errorMessage: z.string().nullish(),
  })
  .refine((fields) => Object.keys(fields).length > 0);

export function wavefrontProvider(http: Network): Provider {
  return source('wavefront', check, async ({ address = '', query = '' }, { pending }, tools) => {
    // A token is filed under its host, and only ever sent there, over TLS.
    const [, host = ''] = HOST_AND_PORT.exec(address) ?? [];
    const tokens = await readProfile(DEFAULT_PROFILES.wavefront, { needed: [host] }, tools);
    const headers = headersFrom([{ key: 'Authorization', value: `Bearer ${tokens[host]}` }]);
    const server = serverAt('Wavefront', 'wavefront.address', `https://${address}`);
    const now = Math.floor(tools.clock.now() / 1000);
    // With `i`, a series counts even though its points lie before this window of no length.
    const parameters = { q: query, s: `${now}000`, e: `${now}000`, g: 's', p: '1', i: 'true' };
    const url = endpoint(server.url, '/api/v2/chart/api', parameters);
    const call = { ...server, url, method: 'GET', headers: { ...headers, accept: 'application/json' } };
    const reply = await http.call({ ...call, timeoutMs: TIMEOUT_MS }, tools);
    if (THROTTLED.includes(reply.status)) return awaitReset(reply, RATE, pending, tools.clock.now());
    if (!isSuccess(reply)) throw refusal(reply, reply.text);
    return nearestPoints(reply, now);
  });
}

function* check(settings: SettingsOf<'wavefront'>): Problems {
  if (!HOST_AND_PORT.test(settings.address ?? '')) {
    yield problem(['address'], "must be a host's name with no https://, such as example.wavefront.com");
  }
  yield* checkGiven(settings, 'query');
}

/** A number from one series, and a list from several. A series with no point has no number, which is not a zero. */
function nearestPoints(reply: Reply, now: number): Observation {
  const { timeseries, warnings, errorMessage } = read(reply, chart);
  if (errorMessage) throw refusal(reply, errorMessage);
  const distance = ([seconds]: Point): number => Math.abs(seconds - now);
  const points = (timeseries ?? []).flatMap(({ data }) =>
    (data ?? []).toSorted((a, b) => distance(a) - distance(b)).slice(0, 1),
  );
  if (points.length === 0)
    throw new SafeError(`the query gives no data${warnings ? `; its warnings are ${NOT_SHOWN}` : ''}`);

  const isList = timeseries?.length !== 1;
  const each = (show: (point: Point) => string | number): string =>
    isList ? `[${points.map(show).join(',')}]` : points.map(show).join();
  const values = points.map(([, value]) => value);
  // Every request has a token, so the text of a warning is never passed on.
  const metadata = {
    timestamps: each(([at]) => at),
    drift: each(([at]) => at - now),
    ...(warnings && { warnings: NOT_SHOWN }),
  };
  return {
    type: 'result',
    result: isList ? values : values[0],
    value: each(([, value]) => withDecimals(value, 2)),
    metadata,
    safe: { metadata },
  };
}
