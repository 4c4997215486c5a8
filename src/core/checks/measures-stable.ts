// The canary or preview Service selects the stable for as long as the new revision has no pods. An analysis that names
// it then judges the old pods, and their good health passes the new ones.
import type { Metric } from '../../api/analysis.ts';
import { problem } from '../../api/checks/problems.ts';
import { limitsOf } from '../../api/limits.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { Problem } from '../../api/problem.ts';
import type { CanaryStrategy, ExperimentStep, Rollout, RolloutAnalysis } from '../../api/rollout.ts';
import { quoted } from '../../api/words.ts';
import { type Lookup, UnusableObject } from '../../routers/router.ts';
import { filled, literalValues } from '../analysis/arguments.ts';
import { pickedBy, type Rule } from '../analysis/rules.ts';
import { runSpecOf } from '../analysis/templates.ts';
import type { CheckRequest } from '../model/checks.ts';
import { basicSplit, routedSplit } from '../model/pod-split.ts';
import { settingsAt } from '../model/steps.ts';
import { resolveArguments } from './arguments.ts';
import { requestsOf } from './roles.ts';

/** An analysis that runs while the new revision has no pods. */
interface EarlyAnalysis {
  path: Problem['path'];
  analysis: RolloutAnalysis;
  /** An experiment's rules, which serve all its analyses and need not pick a metric of this one. */
  dryRun?: Rule[] | undefined;
  /** It lasts until there are pods, so only the metrics that end at once are misled. */
  outlasts?: boolean;
  fix: string;
}

/** Stands for a size that is left to an autoscaler or a workload, so that no weight rounds to no pods. */
const SOME_PODS = 10;
/** These fields of a provider, most of them a Job's, say what runs and not what it asks about. */
const NOT_A_TARGET = new Set(['name', 'image', 'metadata', 'serviceAccountName']);

/** The Rollout must be valid. Where an analysis's templates cannot be had, its arguments alone are judged. */
export function gatesMeasuringStable(rollout: Rollout, get: Lookup): Problem[] {
  const { canary, blueGreen } = rollout.spec.strategy ?? {};
  const service = blueGreen ? blueGreen.previewService : canary?.canaryService;
  if (!service) return [];
  const mention = mentionOf(service, rollout.metadata.namespace);
  const cause = `it names the Service ${quoted(service)}, which selects the stable while the new revision has no pods`;
  return requestsOf(rollout)
    .flatMap((request) => earlyAnalyses(rollout, request, service))
    .filter((early) => textsOf(rollout, early, get).some((text) => mention.test(text.replace(/\{\{[^{}]*\}\}/g, ''))))
    .map(({ path, fix }) => problem(path, `would measure the stable: ${cause}; ${fix}`));
}

function earlyAnalyses({ spec }: Rollout, request: CheckRequest, service: string): EarlyAnalysis[] {
  const { canary = {}, blueGreen } = spec.strategy ?? {};
  const isEmptyAt = (step: number): boolean => !hasPodsAt(canary, spec.replicas || SOME_PODS, step);
  const { path, step = 0 } = request;
  switch (request.role) {
    case 'PostPromotion':
      return [];
    case 'PrePromotion':
      if (blueGreen?.previewReplicaCount !== 0) return [];
      return [{ path, analysis: request.analysis, fix: 'set previewReplicaCount to 1 or more' }];
    case 'Step':
      if (!isEmptyAt(step)) return [];
      return [
        { path, analysis: request.analysis, fix: 'give the canary pods first, with setWeight or setCanaryScale' },
      ];
    case 'Experiment':
      return isEmptyAt(step) ? ofExperiment(request.experiment, path, service) : [];
    case 'Background': {
      const start = canary.analysis?.startingStep ?? 0;
      // It begins with its step, before that step's pods are available.
      if (start > 0 && !isEmptyAt(start - 1)) return [];
      const outlasts = !canary.steps?.length || canary.steps.some((_, index) => index >= start && !isEmptyAt(index));
      const fix = 'give the canary pods with setWeight or setCanaryScale, and set startingStep to a later step';
      return [{ path, analysis: request.analysis, outlasts, fix }];
    }
  }
}

function hasPodsAt(canary: CanaryStrategy, replicas: number, step: number): boolean {
  const [limits, settings] = [limitsOf(canary, replicas), settingsAt(canary, step)];
  if (!canary.trafficRouting) return basicSplit(limits, settings).canary > 0;
  return routedSplit(limits, settings, false).canary > 0 || (settings.routes.length > 0 && !settings.pin);
}

function ofExperiment(experiment: ExperimentStep, path: Problem['path'], service: string): EarlyAnalysis[] {
  // A query by a label of the experiment's own pods would look just the same.
  if (experiment.templates.some(({ metadata }) => Object.values(metadata?.labels ?? {}).includes(service))) return [];
  return (experiment.analyses ?? []).map(({ templateName, clusterScope, args }, index) => ({
    path: [...path, 'analyses', index],
    analysis: { templates: [{ templateName, clusterScope }], args },
    dryRun: experiment.dryRun,
    fix: "query the experiment's own pods, by {{templates.NAME.podTemplateHash}} or by a template's service",
  }));
}

/** What the metrics that count toward the outcome ask their providers. */
function textsOf(rollout: Rollout, { analysis, dryRun = [], outlasts }: EarlyAnalysis, get: Lookup): string[] {
  const { args } = resolveArguments(analysis.args, { rollout, hashes: { Stable: '', Latest: '' }, ahead: true });
  const request = { ...analysis, templates: analysis.templates ?? [], args };
  const run = runSpecOf(request, rollout.metadata.namespace ?? '', ifUsable(get));
  if (!('spec' in run)) return outlasts ? [] : args.map(({ value }) => value);
  const { metrics } = run.spec;
  const names = metrics.map(({ name }) => name);
  const idle = new Set([...dryRun, ...(run.spec.dryRun ?? [])].flatMap((rule) => pickedBy(rule, names)));
  const values = literalValues(run.spec.args);
  return metrics
    .filter((metric) => !idle.has(metric.name) && (!outlasts || endsAtOnce(metric)))
    .flatMap(({ provider }) => stringsIn(filled(provider, values)));
}

/** A Job may run for as long as the update does. */
function endsAtOnce({ initialDelay, interval, count, provider }: Metric): boolean {
  return !initialDelay && !provider.job && (!interval || Number(count) === 1);
}

function ifUsable(get: Lookup): Lookup {
  return (ref) => {
    try {
      return get(ref);
    } catch (error) {
      if (error instanceof UnusableObject) return undefined;
      throw error;
    }
  };
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, field]) => (NOT_A_TARGET.has(key) ? [] : stringsIn(field)));
}

/**
 * The whole name, or `NAMESPACE-NAME-PORT` as NGINX and Traefik label their metrics. A longer name is another Service's,
 * and neither a part of a URL's path nor a label's key is a Service.
 */
function mentionOf(service: string, namespace = ''): RegExp {
  const [name, prefix] = [service, namespace].map((text) => text.replace(/[^a-z0-9-]/gi, '\\$&'));
  return new RegExp(`(?<![\\w-]|[^/]/)(?:${name}|${prefix}-${name}-\\w+)(?![\\w-]|\\s*(?:=|![=~]))`);
}
