// Metrics that are valid, and yet cannot judge as their author meant.

import type { Metric } from '../api/analysis.ts';
import { counted, quoted } from '../api/words.ts';
import { argumentsUsed, hasPlaceholder, literalValues, withSettingsFilled } from '../core/analysis/arguments.ts';
import type { TemplateSpec } from '../core/analysis/check.ts';
import { checkMetric } from '../core/analysis/check-metric.ts';
import { comparesVectorWithNumber } from '../core/analysis/conditions.ts';
import { limitsOf } from '../core/analysis/limits.ts';
import { checkSettings } from '../providers/built-in/sources.ts';
import { respelling } from './guesses.ts';
import { checkMetricPlugin } from './plugins.ts';
import { type Remark, refusal, remark } from './rules.ts';

const CONDITIONS = ['successCondition', 'failureCondition'] as const;
/** Spares most conditions a second parse. */
const BARE_RESULT = /(?<!len\()\bresult\b(?!\[)/;

/** The spec must have the right shape. `declared` are the arguments that its metrics may use, if that is known. */
export function* checkJudging({ metrics = [], args }: TemplateSpec, declared: string[] | undefined): Generator<Remark> {
  const defaults = literalValues(args);
  for (const [index, metric] of metrics.entries()) {
    const remarks = [
      ...checkSettings(metric).map(refusal),
      ...checkConditions(metric),
      ...checkLimits(withSettingsFilled(metric, defaults)),
      ...(declared ? checkDeclared(metric, declared) : []),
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

function* checkDeclared(metric: Metric, declared: string[]): Generator<Remark> {
  for (const name of argumentsUsed(metric).filter((used) => !declared.includes(used))) {
    const meant = respelling(name, declared);
    const fix = meant ? `did you mean ${quoted(meant)}?` : 'add it there';
    const cause = `uses the argument ${quoted(name)}, which spec.args does not declare, so no run can start`;
    yield remark('undeclared-argument', pathToUse(metric, name), `${cause}; ${fix}`);
  }
}

/** The first field that holds the argument. */
function pathToUse(value: unknown, name: string): Remark['path'] {
  if (typeof value !== 'object' || value === null) return [];
  const uses = (field: unknown): boolean => argumentsUsed({ provider: field } as Metric).includes(name);
  const [key, field] = Object.entries(value).find(([, each]) => uses(each)) ?? [];
  return key === undefined ? [] : [Array.isArray(value) ? Number(key) : key, ...pathToUse(field, name)];
}

function* checkAddress({ provider: { prometheus } }: Metric): Generator<Remark> {
  if (!prometheus || prometheus.address) return;
  yield remark(
    'missing-address',
    ['provider', 'prometheus'],
    'has no address, so it works only where the controller has ARGO_ROLLOUTS_PROMETHEUS_ADDRESS; add one, or set that',
  );
}
