// The spec of the AnalysisRun or Experiment that a request stands for.

import type { RunSpec } from '../../api/analysis.ts';
import { checkExperiment } from '../../api/checks/experiment.ts';
import { problem, under } from '../../api/checks/problems.ts';
import type { ExperimentSpec, ExperimentTemplate } from '../../api/experiment.ts';
import { NO_HASH } from '../../api/in-place/rollout.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import type { PodTemplate } from '../../api/objects.ts';
import type { ExperimentStep, Rollout, RolloutAnalysis } from '../../api/rollout.ts';
import { quoted } from '../../api/words.ts';
import type { Lookup } from '../../routers/router.ts';
import type { CheckBudget } from '../analysis/check-budget.ts';
import { runSpecOf, type Unstartable } from '../analysis/templates.ts';
import type { CheckRequest } from '../model/checks.ts';
import { need } from '../model/limits.ts';
import { type Installed, lackingMetricPlugins } from '../model/plugins.ts';
import { totalWeight } from '../model/steps.ts';
import { resolveArguments, type Sources } from './arguments.ts';

export interface Materials extends Sources {
  get: Lookup;
  installed?: Installed | undefined;
  /** Shared with the Rollout's other requests, if those are checked too. */
  budget?: CheckBudget;
  /** The pods that each `specRef` stands for. */
  pods: { stable: PodTemplate; canary: PodTemplate };
}

/** The paths of the problems start at the Rollout. */
export function specOf(request: CheckRequest, materials: Materials): { spec: RunSpec | ExperimentSpec } | Unstartable {
  const result =
    request.role === 'Experiment'
      ? experimentSpec(request.experiment, materials)
      : analysisSpec(request.analysis, materials);
  return 'spec' in result ? result : { ...result, problems: [...under(request.path, result.problems)] };
}

function analysisSpec(analysis: RolloutAnalysis, materials: Materials): { spec: RunSpec } | Unstartable {
  const { args, problems } = resolveArguments(analysis.args, materials);
  if (problems.length > 0) return { problems };
  const request = { ...analysis, templates: analysis.templates ?? [], args };
  const { rollout, get, installed, budget } = materials;
  const result = runSpecOf(request, rollout.metadata.namespace ?? '', get, budget);
  if (!installed || !('spec' in result)) return result;
  const lacking = result.spec.metrics.flatMap((metric) =>
    lackingMetricPlugins(metric, installed).map(({ message }) =>
      problem(['templates'], `for the metric ${quoted(metric.name)}, ${message}`),
    ),
  );
  return lacking.length > 0 ? { problems: lacking } : result;
}

function experimentSpec(step: ExperimentStep, materials: Materials): { spec: ExperimentSpec } | Unstartable {
  const templates = step.templates.map((template) => experimentTemplate(template, materials));
  for (const [index, { templateName, clusterScope, args }] of (step.analyses ?? []).entries()) {
    const run = analysisSpec({ templates: [{ templateName, clusterScope }], args }, materials);
    if ('spec' in run) continue;
    const problems = run.problems.map(({ path, message }) => ({
      path: ['analyses', index, ...(path[0] === 'templates' ? ['templateName'] : path)],
      message,
    }));
    return { ...run, problems };
  }
  const spec: ExperimentSpec = {
    ...step,
    templates,
    analyses: step.analyses?.map((analysis) => ({
      ...analysis,
      args: resolveArguments(analysis.args, materials).args,
    })),
    progressDeadlineSeconds: materials.rollout.spec.progressDeadlineSeconds,
  };
  const problems = checkExperiment(spec).map(({ path, message }) => problem(path.slice(1), message));
  return problems.length > 0 ? { problems } : { spec };
}

function experimentTemplate(
  template: ExperimentStep['templates'][number],
  { rollout, pods }: Materials,
): ExperimentTemplate {
  const { name, specRef, metadata = {}, selector = rollout.spec.selector ?? {}, weight, service } = template;
  const own = applyPatch(specRef === 'stable' ? pods.stable : pods.canary, {
    metadata: { labels: NO_HASH },
  });
  return {
    name,
    replicas: experimentSize(rollout, template),
    minReadySeconds: rollout.spec.minReadySeconds,
    selector: { ...selector, matchLabels: { ...selector.matchLabels, ...metadata.labels } },
    template: applyPatch(own, { metadata }) as ExperimentTemplate['template'],
    service: service ?? (weight === undefined ? undefined : {}),
  };
}

/** A template with a weight runs at least the pods that its share needs. */
export function experimentSize(
  { spec }: Rollout,
  { replicas, weight }: ExperimentStep['templates'][number],
): number | undefined {
  if (!weight) return replicas;
  const share = { weight, total: totalWeight(spec.strategy?.canary ?? {}) };
  return Math.max(replicas ?? 1, need({ replicas: spec.replicas ?? 1 }, share));
}
