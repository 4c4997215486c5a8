// What may be written in the fields of a `compare` metric.
import type { Metric } from '../../api/analysis.ts';
import { type Problems, problem, under } from '../../api/checks/problems.ts';
import { durationMs } from '../../api/duration.ts';
import { quoted } from '../../api/words.ts';
import { type Compare, type Counters, fractionOf } from '../judge/settings.ts';
import { hasPlaceholder } from './arguments.ts';

/** Each would end the metric, or seem to, before the judge had decided. */
const NOT_FOR_COMPARE = [
  'successCondition',
  'failureCondition',
  'count',
  'failureLimit',
  'inconclusiveLimit',
  'consecutiveSuccessLimit',
] as const;

/** What is wrong with a metric's comparison, if it has one. A field that still has a placeholder is not judged. */
export function* checkCompare(metric: Metric): Problems {
  const { compare } = metric.provider;
  if (!compare) return;
  for (const field of NOT_FOR_COMPARE) {
    if (metric[field]) yield problem([field], 'does not apply to compare, which reaches its own verdict; remove it');
  }
  if (!metric.interval || (durationMs(metric.interval) ?? Number.POSITIVE_INFINITY) < 1000) {
    yield problem(['interval'], 'must be at least 1s for compare, as it is the length of a window; try 30s');
  }
  yield* under(['provider', 'compare'], [...checkSides(compare), ...checkPercentages(compare), ...checkTimes(compare)]);
}

function* checkSides(compare: Compare): Problems {
  yield* under(['canary'], checkCounters(compare.canary));
  yield* under(['baseline'], checkCounters(compare.baseline));
  if (compare.canary.total.trim() === compare.baseline.total.trim()) {
    yield problem(['baseline', 'total'], "is the same as the canary's; select each side's own requests");
  }
}

const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`/g;
const SELECTOR = /^(?=.)(?:[a-z_:][\w:]*)?\s*(?:\{[^{}#]*\})?$/i;
const LONGEST_SELECTOR = 4096;

function* checkCounters(counters: Counters): Problems {
  if (!counters.bad === !counters.good) yield problem([], 'needs exactly one of bad and good');
  for (const field of ['total', 'bad', 'good'] as const) {
    const selector = counters[field];
    if (selector === undefined || hasPlaceholder(selector)) continue;
    if (selector.length > LONGEST_SELECTOR)
      yield problem([field], `is over ${LONGEST_SELECTOR} characters; shorten it`);
    else if (!SELECTOR.test(selector.replace(STRING, '""').trim())) {
      yield problem(
        [field],
        'is not a series selector; write it like requests_total{app="web"}, with no function or range',
      );
    }
  }
}

const PERCENTAGES = { alpha: [0.0001, 50], beta: [0.0001, 50], tolerance: [10, 10_000], cleanRate: [0, 50] } as const;

function* checkPercentages(compare: Compare): Problems {
  for (const [field, [least, most]] of Object.entries(PERCENTAGES)) {
    const value = compare[field as keyof typeof PERCENTAGES];
    const fraction = fractionOf(value) ?? Number.NaN;
    if (value === undefined || hasPlaceholder(value) || (fraction >= least / 100 && fraction <= most / 100)) continue;
    yield problem([field], `is ${quoted(value)}; write a percentage from ${least}% to ${most}%`);
  }
}

function* checkTimes(compare: Compare): Problems {
  for (const field of ['deadline', 'lag'] as const) {
    const value = compare[field];
    if (value === undefined || hasPlaceholder(value) || durationMs(value) !== undefined) continue;
    yield problem([field], `is ${quoted(value)}, not a duration; write it like 30s, 5m or 1h30m`);
  }
}
