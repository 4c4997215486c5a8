// A template's queries, checked and spelt as GetMetricData takes them.
import { type Problems, problem, under } from '../../../api/checks/problems.ts';
import { quoted } from '../../../api/words.ts';
import { checkDuration, checkGiven, type SettingsOf } from '../../source.ts';

type Query = SettingsOf<'cloudWatch'>['metricDataQueries'][number];
type MetricStat = NonNullable<Query['metricStat']>;

const MOST_QUERIES = 500;

export function* checkCloudWatch({ interval, metricDataQueries: queries }: SettingsOf<'cloudWatch'>): Problems {
  yield* checkDuration('interval', interval);
  if (queries.length === 0 || queries.length > MOST_QUERIES) {
    yield problem(['metricDataQueries'], `has ${queries.length} queries; give from 1 to ${MOST_QUERIES}`);
    return;
  }
  for (const [i, query] of queries.entries())
    yield* under(['metricDataQueries', i], checkQuery(query, queries.slice(0, i)));
}

function* checkQuery({ id = '', expression, metricStat, period }: Query, earlier: Query[]): Problems {
  if (!/^[a-z]\w*$/.test(id)) {
    yield problem(['id'], `is ${quoted(id)}; use a small letter, and then letters, digits or underscores`);
  } else if (earlier.some((other) => other.id === id)) {
    yield problem(['id'], `is ${quoted(id)}, as is an earlier query's; rename one`);
  }
  if (Boolean(expression) === Boolean(metricStat)) yield problem([], 'needs either expression or metricStat');
  if (period !== undefined) yield* checkPeriod(period);
  if (!metricStat) return;
  yield* under(['metricStat'], [...checkGiven(metricStat, 'metric', 'stat'), ...checkPeriod(metricStat.period)]);
}

function* checkPeriod(period: string | number | undefined): Problems {
  if (/^[1-9]\d*$/.test(String(period))) return;
  yield problem(['period'], `is ${period === undefined ? 'missing' : quoted(period)}; give it in seconds, such as 60`);
}

export function inAwsSpelling({ id, label, expression, metricStat, period, returnData }: Query): object {
  return {
    Id: id,
    Label: label,
    Expression: expression || undefined,
    MetricStat: metricStat && statInAwsSpelling(metricStat),
    Period: period && Number(period),
    ReturnData: returnData,
  };
}

function statInAwsSpelling({ metric = {}, period, stat, unit }: MetricStat): object {
  const Dimensions = metric.dimensions?.map(({ name, value }) => ({ Name: name, Value: value }));
  const Metric = { Namespace: metric.namespace, MetricName: metric.metricName, Dimensions };
  return { Metric, Period: Number(period), Stat: stat, Unit: unit || undefined };
}
