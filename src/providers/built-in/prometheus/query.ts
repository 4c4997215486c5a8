// Prometheus' HTTP API, which Thanos, Mimir, VictoriaMetrics and the managed services speak too.

import { z } from 'zod';
import type { Metric } from '../../../api/analysis.ts';
import { oneOf, SafeError } from '../../../core/analysis/safe-error.ts';
import type { HttpTools } from '../../../http/client.ts';
import {
  endpoint,
  FORM,
  headersFrom,
  isSuccess,
  jsonOf,
  type Reply,
  read,
  refusal,
  serverAt,
} from '../../../http/message.ts';
import type { Network } from '../../source.ts';

export type PrometheusSettings = NonNullable<Metric['provider']['prometheus']>;
export type PrometheusConnection = Omit<PrometheusSettings, 'query' | 'rangeQuery'>;

/** In milliseconds. */
export interface TimeRange {
  start: number;
  end: number;
  step: number;
}

export interface Series {
  labels: Record<string, string>;
  /** `at` is in milliseconds. */
  samples: { at: number; value: number }[];
}

export interface PrometheusAnswer {
  type: 'scalar' | 'vector' | 'matrix';
  /** A scalar is one series with no labels. Only a matrix has more than one sample in a series. */
  series: Series[];
  warnings: string[];
}

const ADDRESS_VARIABLE = 'ARGO_ROLLOUTS_PROMETHEUS_ADDRESS';
const DEFAULT_TIMEOUT_SECONDS = 30;

/** What a proxy that lets only GET through answers to a POST. */
const POST_REFUSED = [403, 405, 501];

const SAMPLE = /^(?:NaN|[+-]?(?:Inf|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?))$/;
const sample = z
  .tuple([z.number(), z.string().regex(SAMPLE)])
  .transform(([seconds, text]) => ({ at: Math.round(seconds * 1000), value: Number(text.replace('Inf', 'Infinity')) }));
const series = z.object({
  metric: z.record(z.string(), z.string()).default({}),
  value: sample.optional(),
  values: z.array(sample).optional(),
  histograms: z.unknown().optional(),
});
const success = z.object({
  data: z.discriminatedUnion('resultType', [
    z.object({ resultType: z.literal('scalar'), result: sample }),
    z.object({ resultType: z.enum(['vector', 'matrix']), result: z.array(series).nullable() }),
    z.object({ resultType: z.literal('string') }),
  ]),
  warnings: z.array(z.string()).nullish(),
});
const failure = z.object({ status: z.literal('error'), error: z.string(), errorType: z.unknown().optional() });
const ERROR_TYPES = ['bad_data', 'timeout', 'canceled', 'execution', 'internal', 'unavailable', 'not_found'];

/** Evaluates a query over a range, or at a time in milliseconds, or else at the server's own present. */
export async function queryPrometheus(
  http: Network,
  connection: PrometheusConnection,
  query: string,
  tools: HttpTools,
  when?: number | TimeRange,
): Promise<PrometheusAnswer> {
  const { address, timeout, headers, authentication, insecure } = connection;
  const written = address || http.env[ADDRESS_VARIABLE];
  if (!written) throw new SafeError(`Prometheus has no address; set one, or the controller's ${ADDRESS_VARIABLE}`);
  if (timeout !== undefined && timeout < 0) throw new SafeError("Prometheus' timeout is negative; give it in seconds");
  const server = serverAt('Prometheus', address ? "Prometheus' address" : ADDRESS_VARIABLE, written);
  // The controller's address is not the metric's author's to see, and its parameters may hold a key.
  if (!address && server.url.search) tools.conceal(server.url.search.slice(1));
  const timeoutMs = (timeout || DEFAULT_TIMEOUT_SECONDS) * 1000;
  const call = { ...server, insecure, authentication, timeoutMs, headers: headersFrom(headers) };
  const path = typeof when === 'object' ? '/api/v1/query_range' : '/api/v1/query';
  const parameters = { query, ...inSeconds(typeof when === 'number' ? { time: when } : (when ?? {})) };

  // A form has room for a query of any length.
  const form = { headers: { ...call.headers, 'content-type': FORM }, body: String(new URLSearchParams(parameters)) };
  const posted = await http.call({ ...call, ...form, method: 'POST', url: endpoint(server.url, path) }, tools);
  if (!POST_REFUSED.includes(posted.status)) return answerIn(posted);
  return answerIn(await http.call({ ...call, method: 'GET', url: endpoint(server.url, path, parameters) }, tools));
}

function inSeconds(times: object): Record<string, string> {
  return Object.fromEntries(Object.entries(times).map(([name, ms]) => [name, String(ms / 1000)]));
}

function answerIn(reply: Reply): PrometheusAnswer {
  const { error, errorType } = failure.safeParse(jsonOf(reply)).data ?? {};
  if (error !== undefined || !isSuccess(reply)) {
    throw refusal(reply, error ?? reply.text, '', oneOf(ERROR_TYPES, errorType));
  }
  const { data, warnings } = read(reply, success);
  if (data.resultType === 'string') throw new SafeError('the query gives a string; it must give numbers');
  const found = data.resultType === 'scalar' ? [{ metric: {}, value: data.result }] : (data.result ?? []);
  return { type: data.resultType, series: found.map(numbersOf), warnings: warnings ?? [] };
}

function numbersOf({ metric, value, values, histograms }: z.infer<typeof series>): Series {
  const samples = value === undefined ? values : [value];
  if (samples && !histograms) return { labels: metric, samples };
  throw new SafeError('the query gives a histogram; reduce it to numbers, as histogram_quantile() does');
}
