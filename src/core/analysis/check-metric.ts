import type { Metric } from '../../api/analysis.ts';
import { type Problems, problem } from '../../api/checks/problems.ts';
import { durationMs } from '../../api/duration.ts';
import { memoise } from '../../api/memoise.ts';
import type { Problem } from '../../api/problem.ts';
import { quoted } from '../../api/words.ts';
import { metricPluginsOf } from '../model/plugins.ts';
import { hasPlaceholder } from './arguments.ts';
import { checkCompare } from './check-compare.ts';
import { checkCondition } from './conditions.ts';
import { limitsOf, providersOf } from './limits.ts';

export const PROVIDERS = [
  'prometheus',
  'datadog',
  'web',
  'job',
  'compare',
  'newRelic',
  'cloudWatch',
  'graphite',
  'influxdb',
  'wavefront',
  'skywalking',
  'kayenta',
  'plugin',
];

const DURATIONS = ['interval', 'initialDelay'] as const;
const NUMBERS = [
  'count',
  'failureLimit',
  'inconclusiveLimit',
  'consecutiveErrorLimit',
  'consecutiveSuccessLimit',
] as const;
/** The fields that a run must know before it measures anything. */
export const SCHEDULE_FIELDS = [...DURATIONS, ...NUMBERS] as const;

/** What is wrong with one metric of the right shape. A field that still has a placeholder is not judged. */
export const checkMetric: (metric: Metric) => Problem[] = memoise((metric) => {
  const unreadable = [...checkDurations(metric), ...checkNumbers(metric)];
  const isKnown = unreadable.length === 0 && !SCHEDULE_FIELDS.some((field) => hasPlaceholder(metric[field]));
  return [
    ...checkProvider(metric),
    ...checkCompare(metric),
    ...unreadable,
    ...(isKnown ? checkLimits(metric) : []),
    ...checkConditions(metric),
  ];
});

function* checkProvider(metric: Metric): Problems {
  const [first, ...others] = providersOf(metric);
  const choice = `use one of ${PROVIDERS.join(', ')}`;
  if (first === undefined) yield problem(['provider'], `names no provider; ${choice}`);
  else if (others.length > 0)
    yield problem(
      ['provider'],
      `has ${[first, ...others].join(' and ')}; keep one, and give each other its own metric`,
    );
  else if (!PROVIDERS.includes(first)) yield problem(['provider', first], `is not supported by Serin; ${choice}`);
  else if (first === 'plugin' && metricPluginsOf(metric).length !== 1)
    yield problem(['provider', first], "does not name one plugin; put its settings under the plugin's name");
}

function* checkConditions(metric: Metric): Problems {
  for (const field of ['successCondition', 'failureCondition'] as const) {
    const source = metric[field];
    const fault = source && checkCondition(source);
    if (fault) yield problem([field], fault);
  }
}

function* checkDurations(metric: Metric): Problems {
  for (const field of DURATIONS) {
    const value = metric[field];
    if (!value || hasPlaceholder(value) || durationMs(value) !== undefined) continue;
    yield problem([field], `is ${quoted(value)}, not a duration; write it like 30s, 5m or 1h30m`);
  }
}

function* checkNumbers(metric: Metric): Problems {
  for (const field of NUMBERS) {
    const value = metric[field];
    if (value === undefined || hasPlaceholder(value)) continue;
    const least = field === 'failureLimit' ? -1 : 0;
    if (/^-?\d{1,10}$/.test(String(value)) && Number(value) >= least) continue;
    yield problem([field], `is ${quoted(value)}; use a whole number from ${least}`);
  }
}

function* checkLimits(metric: Metric): Problems {
  const { intervalMs, failureLimit, inconclusiveLimit, consecutiveSuccessLimit } = limitsOf(metric);
  if (failureLimit === -1 && consecutiveSuccessLimit === 0) {
    yield problem(['failureLimit'], 'is -1, so nothing could fail the metric; set consecutiveSuccessLimit too');
  }
  const count = Number(metric.count ?? 0);
  if (count === 0) return;
  if (count > 1 && intervalMs === undefined) {
    yield problem(['interval'], `is missing, though count is ${count}; say how long to wait between measurements`);
  }
  const needs = {
    [consecutiveSuccessLimit > 0 ? 'failureLimit plus consecutiveSuccessLimit' : 'failureLimit']:
      Math.max(failureLimit, 0) + consecutiveSuccessLimit,
    inconclusiveLimit,
  };
  for (const [limit, needed] of Object.entries(needs)) {
    if (count < needed)
      yield problem(['count'], `is ${count}, below ${limit} (${needed}); raise it, or lower the limit`);
  }
}
