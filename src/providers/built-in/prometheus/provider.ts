import { type Problems, problem, under } from '../../../api/checks/problems.ts';
import { durationMs } from '../../../api/duration.ts';
import type { Observation } from '../../../core/analysis/observation.ts';
import { NOT_SHOWN } from '../../../core/analysis/safe-error.ts';
import { evaluateTime } from '../../../lang/expr/index.ts';
import { numericResult } from '../../numbers.ts';
import type { Provider, Tools } from '../../provider.ts';
import { checkDuration, checkGiven, checkSeconds, checkUrl, type Network, source, withState } from '../../source.ts';
import { type PrometheusSettings, queryPrometheus, type TimeRange } from './query.ts';

type RangeQuery = NonNullable<PrometheusSettings['rangeQuery']>;

/** Whether an expression gives a time hardly depends on when it is asked. */
const SOME_TIME = Date.UTC(2030, 0);

export function prometheusProvider(http: Network): Provider {
  return source('prometheus', check, (prometheus, _, tools) => {
    const { query = '' } = prometheus;
    return withState({ ResolvedPrometheusQuery: query }, observe(http, prometheus, query, tools), tools);
  });
}

function* check(prometheus: PrometheusSettings): Problems {
  const { address, timeout, rangeQuery } = prometheus;
  if (address) yield* checkUrl('address', address);
  yield* checkGiven(prometheus, 'query');
  yield* checkSeconds('timeout', timeout);
  if (rangeQuery) yield* under(['rangeQuery'], checkRange(rangeQuery));
}

function* checkRange(range: RangeQuery): Problems {
  yield* checkGiven(range, 'step');
  yield* checkDuration('step', range.step);
  for (const field of ['start', 'end'] as const) {
    const expression = range[field];
    try {
      if (expression) evaluateTime(expression, SOME_TIME);
      else yield problem([field], 'is missing; give a time, such as now() - duration("5m")');
    } catch (error) {
      yield problem([field], `does not give a time: ${(error as Error).message}`);
    }
  }
}

async function observe(http: Network, settings: PrometheusSettings, query: string, tools: Tools): Promise<Observation> {
  const now = tools.clock.now();
  const when = settings.rangeQuery ? rangeOf(settings.rangeQuery, now) : now;
  const { type, series, warnings } = await queryPrometheus(http, settings, query, tools, when);
  const values = series.flatMap(({ samples }) => samples.map(({ value }) => value));
  const observation = numericResult(type === 'scalar' ? (values[0] as number) : values);
  if (warnings.length === 0) return observation;
  const metadata = { warnings: warnings.map((warning) => `"${warning}"`).join(', ') };
  return { ...observation, metadata, safe: { metadata: { warnings: NOT_SHOWN } } };
}

function rangeOf({ start = '', end = '', step = '' }: RangeQuery, now: number): TimeRange {
  return { start: evaluateTime(start, now), end: evaluateTime(end, now), step: durationMs(step) ?? 0 };
}
