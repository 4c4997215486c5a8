// GetMetricData's pages, put together. Fields keep AWS's names, which conditions use.

import { z } from 'zod';
import type { Observation } from '../../../core/analysis/observation.ts';
import { NOT_SHOWN, oneOf, SafeError } from '../../../core/analysis/safe-error.ts';
import { Time } from '../../../lang/expr/values/time.ts';
import { spaced } from '../../numbers.ts';

const double = z.union([z.number(), z.enum(['NaN', 'Infinity', '-Infinity']).transform(Number)]);
const time = z.number().transform((seconds) => new Time(seconds * 1000));
const messages = z.array(z.object({ Code: z.string().default(''), Value: z.string().default('') })).default([]);

const series = z.object({
  Id: z.string(),
  Label: z.string().default(''),
  StatusCode: z.string().default(''),
  Timestamps: z.array(time).default([]),
  Values: z.array(double).default([]),
  Messages: messages,
});

export const page = z.object({
  MetricDataResults: z.array(series),
  Messages: messages,
  NextToken: z.string().nullish(),
});

export type Page = z.infer<typeof page>;
type Series = z.infer<typeof series>;

/** Such a series has no values, or too few, which a condition on all of them would take for good news. */
const FAILED = ['InternalError', 'Forbidden'];
const MESSAGE_CODES = [
  'MaxMetricsExceeded',
  'MaxQueryTimeRangeExceeded',
  'MaxQueryResultsExceeded',
  'MaxMatchingResultsExceeded',
];

/** Every request is signed, so none of AWS's own text is passed on. `ids` are those of the metric's queries. */
export function observationOf(pages: Page[], ids: string[]): Observation {
  const result = joined(pages);
  const failed = result.find(({ StatusCode }) => FAILED.includes(StatusCode));
  if (failed) {
    const id = oneOf(ids, failed.Id);
    const fault = `CloudWatch gives ${id ? `the query ${id}` : 'a query'} the status ${failed.StatusCode}`;
    throw new SafeError(failed.Messages.length > 0 ? `${fault}; its reason is ${NOT_SHOWN}` : fault);
  }
  const codes = new Set(
    pages.flatMap(({ Messages }) => Messages.map(({ Code }) => oneOf(MESSAGE_CODES, Code) ?? NOT_SHOWN)),
  );
  const notes = codes.size > 0 ? { metadata: { messages: [...codes].join('; ') } } : {};
  const value = spaced(result.map(({ Values }) => Values));
  return { type: 'result', result, value, ...notes, safe: notes };
}

/** One query can give many series, as SEARCH does, and even their labels need not differ. */
function joined(pages: Page[]): Series[] {
  const all = new Map<string, Series>();
  for (const { MetricDataResults } of pages) {
    const met = new Map<string, number>();
    for (const part of MetricDataResults) {
      const name = `${part.Id} ${part.Label}`;
      met.set(name, (met.get(name) ?? 0) + 1);
      const key = `${met.get(name)} ${name}`;
      all.set(key, continued(all.get(key), part));
    }
  }
  return [...all.values()];
}

function continued(start: Series | undefined, rest: Series): Series {
  if (!start) return rest;
  return {
    ...rest,
    Timestamps: start.Timestamps.concat(rest.Timestamps),
    Values: start.Values.concat(rest.Values),
    Messages: start.Messages.concat(rest.Messages),
  };
}
