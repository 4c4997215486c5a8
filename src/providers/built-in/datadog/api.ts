// The two versions of Datadog's query API: what to ask, and what the answer means.
import { z } from 'zod';
import { type Problems, problem } from '../../../api/checks/problems.ts';
import { quoted } from '../../../api/words.ts';
import type { Observation } from '../../../core/analysis/observation.ts';
import { type Reply, read, refusal } from '../../../http/message.ts';
import { numericResult } from '../../numbers.ts';
import type { SettingsOf } from '../../source.ts';

export type DatadogSettings = SettingsOf<'datadog'>;

export interface Question {
  path: string;
  parameters?: Record<string, string>;
  body?: object;
  observe(reply: Reply): Observation;
}

/** Whole seconds since the epoch. */
interface Window {
  from: number;
  to: number;
}

const AGGREGATORS = ['avg', 'min', 'max', 'sum', 'last', 'percentile', 'mean', 'l2norm', 'area'];

const point = z.tuple([z.number(), z.number().nullable()]);
const timeseries = z.object({
  status: z.string(),
  error: z.string().nullish(),
  series: z.array(z.object({ pointlist: z.array(point).nullish() })).nullish(),
});

const column = z.union([
  z.object({ type: z.literal('group'), values: z.array(z.array(z.string())) }),
  z.object({ type: z.literal('number').default('number'), values: z.array(z.number().nullable()) }),
]);
const scalars = z
  .object({
    errors: z.string().nullish(),
    data: z.object({ attributes: z.object({ columns: z.array(column).nullish() }).optional() }).optional(),
  })
  .refine(({ data, errors }) => data || errors);

export function* checkQuestion(datadog: DatadogSettings): Problems {
  const { apiVersion, query, queries = {}, formula, aggregator } = datadog;
  const named = Object.keys(queries).length;
  if (Boolean(query) === named > 0) yield problem([], 'needs either query or queries');
  if (!apiVersion || apiVersion === 'v1') {
    for (const [field, isSet] of Object.entries({ queries: named, formula, aggregator })) {
      if (isSet) yield problem([field], 'needs apiVersion: v2; set that, or remove it');
    }
    return;
  }
  if (apiVersion !== 'v2') yield problem(['apiVersion'], `is ${quoted(apiVersion)}; use v1 or v2`);
  if (formula && query) yield problem(['formula'], 'refers to queries by name; use queries in place of query');
  if (!formula && named > 1) yield problem(['queries'], 'has several; add a formula that combines them');
  if (aggregator && !AGGREGATORS.includes(aggregator)) {
    yield problem(['aggregator'], `is ${quoted(aggregator)}; use one of ${AGGREGATORS.join(', ')}`);
  }
}

export function questionFor(datadog: DatadogSettings, window: Window): Question {
  return datadog.apiVersion === 'v2' ? scalarQuestion(datadog, window) : timeseriesQuestion(datadog, window);
}

function timeseriesQuestion({ query = '' }: DatadogSettings, { from, to }: Window): Question {
  return { path: '/api/v1/query', parameters: { query, from: String(from), to: String(to) }, observe: lastPoint };
}

/** A point is null where there was no data, which is not a zero. */
function lastPoint(reply: Reply): Observation {
  const { status, error, series } = read(reply, timeseries);
  if (status !== 'ok') throw refusal(reply, error ?? status);
  return numericResult(series?.[0]?.pointlist?.findLast(([, value]) => value !== null)?.[1] ?? null);
}

function scalarQuestion(datadog: DatadogSettings, { from, to }: Window): Question {
  const { query, formula } = datadog;
  const aggregator = datadog.aggregator || 'last';
  const named = Object.entries(query ? { query } : (datadog.queries ?? {}));
  const queries = named.map(([name, query]) => ({ data_source: 'metrics', name, query, aggregator }));
  const attributes = { from: from * 1000, to: to * 1000, queries, formulas: formula ? [{ formula }] : [] };
  return { path: '/api/v2/query/scalar', body: { data: { type: 'scalar_request', attributes } }, observe: firstColumn };
}

/** A number, or for a query with `by {tag}` a list with one for each group that has data. */
function firstColumn(reply: Reply): Observation {
  const { data, errors } = read(reply, scalars);
  if (errors) throw refusal(reply, errors);
  const columns = data?.attributes?.columns ?? [];
  const values = (columns.find((each) => each.type === 'number')?.values ?? []).flatMap((value) => value ?? []);
  const isGrouped = columns.some((each) => each.type === 'group');
  return numericResult(isGrouped && values.length > 0 ? values : (values[0] ?? null));
}
