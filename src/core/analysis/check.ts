// What is wrong with a template's spec, or a run's. Paths start at the object's root.

import { type AnalysisTemplate, analysisRunSchema, analysisTemplateSchema, type RunSpec } from '../../api/analysis.ts';
import { type Problems, problem, under } from '../../api/checks/problems.ts';
import { checkShape, nestsDeeperThan } from '../../api/checks/shape.ts';
import { LIMITS } from '../../api/checks/validation.ts';
import { memoise } from '../../api/memoise.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { Problem } from '../../api/problem.ts';
import { quoted } from '../../api/words.ts';
import { argumentsUsed, excessOf, filled, hasPlaceholder, literalValues, withSettingsFilled } from './arguments.ts';
import { CheckBudget, TOO_MUCH_TO_CHECK } from './check-budget.ts';
import { checkMetric, SCHEDULE_FIELDS } from './check-metric.ts';
import { checkJobSecrets } from './job-secrets.ts';
import { pickedBy } from './rules.ts';

export type TemplateSpec = AnalysisTemplate['spec'];

/** Of metrics, and of rules of each sort, in one run. Its status must fit in an object. */
const LONGEST_LIST = 100;
const LONGEST_NAME = 253;

/**
 * The faults that a template's or a run's spec has whatever it is combined with. Arguments need no values yet, and may
 * be declared by another template.
 */
export function checkMetrics(spec: unknown): Problem[] {
  const misshapen = checkTemplateShape(spec);
  if (misshapen.length > 0) return misshapen;
  return [
    ...under(
      ['spec'],
      inStages(spec as TemplateSpec, [
        checkLengths,
        (each) => checkCost(each, new CheckBudget()),
        checkSize,
        checkEachMetric,
      ]),
    ),
  ];
}

/** All that would keep a run with this spec from starting. */
export function checkRun(spec: unknown): Problem[] {
  const misshapen = checkSpecShape(analysisRunSchema.shape.spec, spec);
  return misshapen.length > 0 ? misshapen : [...under(['spec'], checkWhole(spec as RunSpec))];
}

export function checkTemplateShape(spec: unknown): Problem[] {
  return isRecord(spec) ? shapeOfTemplate(spec) : checkSpecShape(analysisTemplateSchema.shape.spec, spec);
}

/** As checkRun, for a spec that is known to have the right shape. Paths start at the spec. */
export function checkWhole(spec: RunSpec, budget = new CheckBudget()): Problem[] {
  const checkContent = (): Problems => [
    ...checkEachMetric(spec),
    ...checkArguments(spec),
    ...checkSecretsInJobs(spec),
    ...checkRules(spec),
  ];
  return inStages(spec, [checkLengths, () => checkCost(spec, budget), checkSize, checkContent, checkKnownAtStart]);
}

/** For a spec of the right shape. Paths start at the spec. */
export function* checkSecretsInJobs({ metrics = [], args }: TemplateSpec): Problems {
  for (const [i, metric] of metrics.entries()) yield* under(['metrics', i], checkJobSecrets(metric, args));
}

/** Each stage relies on the ones before it. */
function inStages<Spec>(spec: Spec, stages: ((spec: Spec) => Problems)[]): Problem[] {
  for (const stage of stages) {
    const problems = [...stage(spec)];
    if (problems.length > 0) return problems.slice(0, LIMITS.problems);
  }
  return [];
}

const shapeOfTemplate = memoise((spec: object) => checkSpecShape(analysisTemplateSchema.shape.spec, spec));

function checkSpecShape(schema: Parameters<typeof checkShape>[0], spec: unknown): Problem[] {
  if (nestsDeeperThan(LIMITS.depth, spec)) {
    return [problem(['spec'], `is nested deeper than the limit of ${LIMITS.depth} levels; remove the extra levels`)];
  }
  return [...under(['spec'], checkShape(schema, spec))].slice(0, LIMITS.problems);
}

function* checkLengths(spec: TemplateSpec): Problems {
  for (const field of ['metrics', 'dryRun', 'measurementRetention'] as const) {
    const { length } = spec[field] ?? [];
    if (length > LONGEST_LIST)
      yield problem([field], `has ${length} entries, above the limit of ${LONGEST_LIST}; use fewer`);
  }
}

function* checkSize(spec: TemplateSpec): Problems {
  const values = literalValues(spec.args);
  for (const [i, metric] of (spec.metrics ?? []).entries()) {
    const excess = excessOf(metric, values);
    if (excess) yield problem(['metrics', i], excess);
    else if (filled(metric.name, values).length > LONGEST_NAME) {
      yield problem(['metrics', i, 'name'], `is longer than the limit of ${LONGEST_NAME} characters; shorten it`);
    }
  }
}

function* checkCost(spec: TemplateSpec, budget: CheckBudget): Problems {
  const { metrics = [], args = [], dryRun = [], measurementRetention = [] } = spec;
  const values = literalValues(args);
  const names = (): string[] => metrics.map((metric) => (excessOf(metric, values) ? '' : filled(metric.name, values)));
  const isAffordable =
    budget.spend(args.length) &&
    metrics.every((metric) => budget.spendOnMetric(metric, values)) &&
    budget.spendOnRules([...dryRun, ...measurementRetention], names());
  if (!isAffordable) yield problem(['metrics'], TOO_MUCH_TO_CHECK);
}

function* checkEachMetric({ metrics = [], templates = [], args }: TemplateSpec): Problems {
  if (metrics.length + templates.length === 0) yield problem(['metrics'], 'is empty; add a metric');
  const values = literalValues(args);
  const names = new Set<string>();
  for (const [i, written] of metrics.entries()) {
    const metric = withSettingsFilled(written, values);
    if (names.has(metric.name)) {
      yield problem(['metrics', i, 'name'], `is ${quoted(metric.name)}, as is an earlier metric's; rename one`);
    }
    names.add(metric.name);
    yield* under(['metrics', i], checkMetric(metric));
  }
}

function* checkArguments({ metrics, args = [] }: RunSpec): Problems {
  for (const [i, { name, value, valueFrom }] of args.entries()) {
    if (value !== undefined || valueFrom?.secretKeyRef) continue;
    const fix = valueFrom?.fieldRef ? "fieldRef works only in a Rollout's own args, so pass it there" : 'give it one';
    yield problem(['args', i], `the argument ${quoted(name)} has no value; ${fix}`);
  }
  const declared = new Set(args.map(({ name }) => name));
  for (const [i, metric] of metrics.entries()) {
    for (const name of argumentsUsed(metric).filter((used) => !declared.has(used))) {
      yield problem(['metrics', i], `uses the argument ${quoted(name)}, which is not declared; add it to args`);
    }
  }
}

/** Once every argument has a value, a placeholder that is left stands for a Secret. */
function* checkKnownAtStart({ metrics, args }: RunSpec): Problems {
  const values = literalValues(args);
  for (const [i, written] of metrics.entries()) {
    const metric = withSettingsFilled(written, values);
    for (const field of ['name', ...SCHEDULE_FIELDS] as const) {
      if (!hasPlaceholder(metric[field])) continue;
      yield problem(['metrics', i, field], 'must be known when the run starts; use an argument with a plain value');
    }
  }
}

function* checkRules(spec: RunSpec): Problems {
  const values = literalValues(spec.args);
  const names = spec.metrics.map((metric) => filled(metric.name, values));
  for (const field of ['dryRun', 'measurementRetention'] as const) {
    for (const [i, rule] of (spec[field] ?? []).entries()) {
      if (pickedBy(rule, names).length > 0) continue;
      const message = `is ${quoted(rule.metricName)}, which matches no metric; use a metric's name, or .* for all`;
      yield problem([field, i, 'metricName'], message);
    }
  }
}
