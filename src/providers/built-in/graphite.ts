// Graphite's render API.

import { z } from 'zod';
import { type Problems, problem } from '../../api/checks/problems.ts';
import { SafeError } from '../../core/analysis/safe-error.ts';
import { endpoint, isSuccess, read, refusal, serverAt } from '../../http/message.ts';
import { withDecimals } from '../numbers.ts';
import type { Provider } from '../provider.ts';
import { checkUrl, type Network, type SettingsOf, source } from '../source.ts';

const TIMEOUT_MS = 10_000;

// Infinity is written 1e9999, and some compatible servers put numbers in quotes.
const value = z.union([z.number(), z.literal([Infinity, -Infinity]), z.string().min(1).pipe(z.coerce.number())]);
const rendering = z.array(z.object({ datapoints: z.array(z.tuple([value.nullable(), z.unknown()])) }));

export function graphiteProvider(http: Network): Provider {
  return source('graphite', check, async ({ address = '', query = '' }, _, tools) => {
    const server = serverAt('Graphite', 'graphite.address', address);
    const url = endpoint(server.url, '/render');
    for (const [name, text] of parametersIn(query)) url.searchParams.append(name, text);
    url.searchParams.set('format', 'json');
    const reply = await http.call({ ...server, url, method: 'GET', headers: {}, timeoutMs: TIMEOUT_MS }, tools);
    if (!isSuccess(reply)) throw refusal(reply, reply.text);

    const [first] = read(reply, rendering);
    if (!first?.datapoints.length) throw new SafeError('the query gives no data');
    const result = first.datapoints.flatMap(([number]) => number ?? []);
    return { type: 'result', result, value: `[${result.map((number) => withDecimals(number, 6)).join(',')}]` };
  });
}

function* check({ address, query = '' }: SettingsOf<'graphite'>): Problems {
  yield* checkUrl('address', address);
  if (!parametersIn(query).get('target')) {
    yield problem(['query'], 'has no target; write it like target=sumSeries(app.*.errors)&from=-5min');
  }
}

/** A query is the text after `?`. White space only lays it out. */
function parametersIn(query: string): URLSearchParams {
  return new URLSearchParams(query.replace(/\s+/g, ''));
}
