// Metrics that are valid, and yet cannot judge as their author meant.

import type { Metric } from '../api/analysis.ts';
import { counted } from '../api/words.ts';
import { filled, hasPlaceholder, literalValues, namesIn, withSettingsFilled } from '../core/analysis/arguments.ts';
import type { TemplateSpec } from '../core/analysis/check.ts';
import { checkCompare } from '../core/analysis/check-compare.ts';
import { checkMetric, PROVIDERS } from '../core/analysis/check-metric.ts';
import { comparesVectorWithNumber } from '../core/analysis/conditions.ts';
import { limitsOf, providersOf } from '../core/analysis/limits.ts';
import { checkSettings } from '../providers/built-in/sources.ts';
import { checkMetricPlugin } from './plugins.ts';
import { type Remark, refusal, remark } from './rules.ts';

const CONDITIONS = ['successCondition', 'failureCondition'] as const;
/** The providers that only fetch a value. The others reach a verdict by themselves or, as a plugin, may. */
const FETCHERS = PROVIDERS.filter((name) => !['job', 'compare', 'kayenta', 'plugin'].includes(name));
/** Spares most conditions a second parse. */
const BARE_RESULT = /(?<!len\()\bresult\b(?!\[)/;

/** The spec must have the right shape. */
export function* checkJudging({ metrics = [], args }: TemplateSpec): Generator<Remark> {
  const defaults = literalValues(args);
  for (const [index, metric] of metrics.entries()) {
    const remarks = [
      ...checkSettings(metric).map(refusal),
      ...checkConditions(metric),
      ...checkLimits(withSettingsFilled(metric, defaults)),
      ...checkHasCondition(metric),
      ...checkSelectors(metric),
      ...checkAddress(metric),
      ...checkMetricPlugin(metric),
    ];
    for (const each of remarks) yield { ...each, path: ['spec', 'metrics', index, ...each.path] };
  }
}

function* checkConditions(metric: Metric): Generator<Remark> {
  const { prometheus, job, kayenta } = metric.provider;
  for (const field of CONDITIONS) {
    const source = metric[field];
    if (!source) continue;
    if (job) {
      yield remark('no-effect', [field], 'has no effect on a Job, which is judged by how it exits; remove it');
    } else if (kayenta) {
      yield remark('no-effect', [field], "has no effect on Kayenta's score, which threshold judges; remove it");
    } else if (prometheus && givesList(prometheus) && BARE_RESULT.test(source) && comparesVectorWithNumber(source)) {
      const fix = prometheus.rangeQuery
        ? 'test each value, as in all(result, # < 1)'
        : 'write result[0], or wrap the query in scalar()';
      const cause = 'takes result for a number, but this query gives a list, so every measurement is an error';
      yield remark('vector-comparison', [field], `${cause}; ${fix}`);
    }
  }
}

function* checkHasCondition(metric: Metric): Generator<Remark> {
  if (CONDITIONS.some((field) => metric[field]) || !providersOf(metric).some((name) => FETCHERS.includes(name))) return;
  const effect = metric.provider.web ? 'any 2xx reply passes, whatever it says' : 'every value passes';
  const fix = 'add one, or write `successCondition: "true"` if that is meant';
  yield remark('missing-condition', [], `has neither successCondition nor failureCondition, so ${effect}; ${fix}`);
}

/**
 * The controller judges a selector that has an argument only once it measures. An argument may stand for a word or for
 * matchers in braces, so a selector is taken to be wrong if it is so with a word in each argument's place, and also with nothing.
 */
function checkSelectors(metric: Metric): Remark[] {
  const { compare } = metric.provider;
  if (!compare || !hasPlaceholder(compare)) return [];
  const faultsWith = (value: string): Remark[] => {
    const values = new Map(namesIn(compare).map((name) => [name, value]));
    const problems = [...checkCompare({ ...metric, provider: { compare: filled(compare, values) } })];
    return problems.filter(({ message }) => message.startsWith('is not a series selector')).map(refusal);
  };
  const withNothing = new Set(faultsWith('').map(({ path }) => path.join()));
  const isAllArguments = ([, , side, field]: Remark['path']): boolean =>
    /^(?:\s*\{\{[^{}]*\}\})+\s*$/.test(compare[side as 'canary' | 'baseline'][field as 'total' | 'bad' | 'good'] ?? '');
  return faultsWith('a').filter(({ path }) => withNothing.has(path.join()) && !isAllArguments(path));
}

/** PromQL gives a scalar only if every series is inside `scalar()`. A query that is all arguments might give either. */
function givesList({ query = '', rangeQuery }: NonNullable<Metric['provider']['prometheus']>): boolean {
  if (rangeQuery) return true;
  const code = query.replaceAll(/\{\{[^{}]*\}\}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*/g, ' ');
  let depth = 0;
  for (const [token] of code.matchAll(/[\w:.]+\s*\(?|[()]/g)) {
    if (depth > 0) depth += token.endsWith('(') ? 1 : token === ')' ? -1 : 0;
    else if (/^(?:scalar|time|pi)\s*\($/.test(token)) depth = 1;
    else if (/^[a-z_:]/i.test(token) && !/^(?:bool|atan2|inf|nan)\b/i.test(token)) return true;
  }
  return false;
}

/** A metric fails on going past a limit, not on reaching it. */
function* checkLimits(metric: Metric): Generator<Remark> {
  const { count: written, interval } = metric;
  if (hasPlaceholder([written, interval]) || checkMetric(metric).some(({ path }) => path[0] !== 'provider')) return;
  const limits = limitsOf(metric);
  const { count } = limits;
  if (count === undefined) return;
  const taken = `the metric takes ${counted(count, 'measurement')}${Number(written) ? '' : ', having no count or interval'}`;
  const outcomes = { failureLimit: 'fails', inconclusiveLimit: 'is inconclusive' } as const;
  for (const field of ['failureLimit', 'inconclusiveLimit'] as const) {
    if (!(limits[field] >= count)) continue;
    const effect =
      limits.consecutiveSuccessLimit > 0 ? 'it is never passed' : `it succeeds even if every one ${outcomes[field]}`;
    const fix = `${count > 1 ? `use at most ${count - 1}` : 'remove it'}, or ${Number(written) ? 'raise count' : 'set count and interval'}`;
    yield remark('unreachable-limit', [field], `is ${limits[field]}, but ${taken}, so ${effect}; ${fix}`);
  }
}

function* checkAddress({ provider: { prometheus } }: Metric): Generator<Remark> {
  if (!prometheus || prometheus.address) return;
  yield remark(
    'missing-address',
    ['provider', 'prometheus'],
    'has no address, so it works only where the controller has ARGO_ROLLOUTS_PROMETHEUS_ADDRESS; add one, or set that',
  );
}
