// From one of an Experiment's analyses to the spec of its run.

import type { RunSpec } from '../../api/analysis.ts';
import { problem } from '../../api/checks/problems.ts';
import type { ExperimentSpec } from '../../api/experiment.ts';
import { type Variables, withVariables } from '../../api/experiment-variables.ts';
import { memoise } from '../../api/memoise.ts';
import type { Problem } from '../../api/problem.ts';
import { quoted } from '../../api/words.ts';
import { CheckBudget, TOO_MUCH_TO_CHECK } from '../analysis/check-budget.ts';
import { pickedBy, type Rule } from '../analysis/rules.ts';
import { type RunRequest, runSpecOf } from '../analysis/templates.ts';
import type { ExperimentSnapshot } from './snapshot.ts';

export type Analysis = NonNullable<ExperimentSpec['analyses']>[number];

export type Result = { spec: RunSpec } | { problem: Problem };

/**
 * Gives the spec of each analysis. The Experiment's `dryRun` and `measurementRetention` serve all its analyses, and each run
 * gets the rules for its metrics.
 */
export function specsOf(snapshot: ExperimentSnapshot, variables: Variables): (analysis: Analysis) => Result {
  const { analyses = [], dryRun, measurementRetention } = snapshot.experiment.spec;
  const budget = new CheckBudget();
  const bare = memoise((analysis: Analysis) => resolve(snapshot, analysis, variables, {}, budget));
  if (!(dryRun?.length || measurementRetention?.length)) return bare;
  const faultOfRules = memoise((all: Analysis[]) => checkRules(snapshot, all.map(bare), budget));
  return (analysis) => {
    const result = bare(analysis);
    if ('problem' in result) return result;
    const fault = faultOfRules(analyses);
    if (fault) return { problem: fault };
    const applies = (rule: Rule): boolean => picksFrom(rule, result.spec);
    const rules = { dryRun: dryRun?.filter(applies), measurementRetention: measurementRetention?.filter(applies) };
    return resolve(snapshot, analysis, variables, rules, new CheckBudget());
  };
}

function resolve(
  { experiment, get }: ExperimentSnapshot,
  analysis: Analysis,
  variables: Variables,
  rules: Partial<RunRequest>,
  budget: CheckBudget,
): Result {
  const { templateName, clusterScope } = analysis;
  const args = analysis.args?.map((each) =>
    each.value ? { ...each, value: withVariables(each.value, variables) } : each,
  );
  const request = { templates: [{ templateName, clusterScope }], args, ...rules };
  const result = runSpecOf(request, experiment.metadata.namespace ?? '', get, budget);
  if ('spec' in result) return result;
  const { path, message } = result.problems[0] as Problem;
  const place = ['spec', 'analyses', experiment.spec.analyses?.indexOf(analysis) ?? 0];
  if (path[0] === 'templates') return { problem: problem([...place, 'templateName'], message) };
  return { problem: problem(path[0] === 'args' ? [...place, ...path] : ['spec', path[0] ?? ''], message) };
}

/** Finds a rule that picks no metric of any analysis. That cannot be told while one of them has no spec. */
function checkRules(
  { experiment }: ExperimentSnapshot,
  results: readonly Result[],
  budget: CheckBudget,
): Problem | undefined {
  const names = results.flatMap((result) => ('spec' in result ? result.spec.metrics.map(({ name }) => name) : []));
  for (const field of ['dryRun', 'measurementRetention'] as const) {
    if (!budget.spendOnRules(experiment.spec[field] ?? [], names)) return problem(['spec', field], TOO_MUCH_TO_CHECK);
    for (const [index, rule] of (experiment.spec[field] ?? []).entries()) {
      if (results.some((result) => 'problem' in result || picksFrom(rule, result.spec))) continue;
      const message = `is ${quoted(rule.metricName)}, which picks no metric of any analysis; correct or remove it`;
      return problem(['spec', field, index, 'metricName'], message);
    }
  }
  return undefined;
}

function picksFrom(rule: Rule, { metrics }: RunSpec): boolean {
  return (
    pickedBy(
      rule,
      metrics.map(({ name }) => name),
    ).length > 0
  );
}
