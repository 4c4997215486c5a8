import type { AnalysisRun, Measurement, Metric, MetricResult } from '../../api/analysis.ts';
import { durationMs } from '../../api/duration.ts';
import type { Experiment } from '../../api/experiment.ts';
import { ANALYSIS_RUN, REPLICA_SET } from '../../api/kinds.ts';
import { ANALYSIS_TYPE, STEP_INDEX } from '../../api/labels.ts';
import type { KubeObject, ReplicaSet } from '../../api/objects.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import { literalValues, withSettingsFilled } from '../../core/analysis/arguments.ts';
import { limitsOf, providersOf } from '../../core/analysis/limits.ts';
import { verdictOn } from '../../core/analysis/verdict.ts';
import { revisionNumberOf } from '../../status/update.ts';
import { ownedBy, type Surroundings } from '../state/objects.ts';
import { type ReplicaSetView, replicaSetView } from './pods.ts';

type Tally = Record<'successful' | 'failed' | 'inconclusive' | 'error', number>;

/** It leaves out the provider's settings, which may hold credentials. */
export interface MetricView extends Tally {
  name: string;
  provider: string;
  phase: string;
  /** Its run ended before it had an outcome of its own. Its phase is then Successful, though it has proved nothing. */
  stopped: boolean;
  message: string | undefined;
  dryRun: boolean;
  successCondition: string | undefined;
  failureCondition: string | undefined;
  /** How many measurements are to be taken, if there is a limit. */
  count: number | undefined;
  failureLimit: number;
  /** The latest, oldest first. */
  measurements: (Pick<Measurement, 'phase' | 'value' | 'message' | 'startedAt' | 'finishedAt'> & { job?: string })[];
}

export interface AnalysisRunView {
  name: string;
  createdAt: string | undefined;
  /** Step, Background, PrePromotion or PostPromotion, in a Rollout's own. */
  type: string | undefined;
  stepIndex: number | undefined;
  /** The number that its revision had then. A revision that is rolled back to gets a new one. */
  revision: number | undefined;
  phase: string;
  /** It was terminated before it had an outcome of its own, as by an abort or a promotion. */
  stopped: boolean;
  message: string | undefined;
  metrics: MetricView[];
}

export interface ExperimentSummary {
  name: string;
  namespace: string;
  createdAt: string | undefined;
  phase: string;
  /** As for an AnalysisRun. */
  stopped: boolean;
  message: string | undefined;
  duration: string | undefined;
  /** When its duration is over. Undefined until its pods are available. */
  endsAt: string | undefined;
}

export interface ExperimentView extends ExperimentSummary {
  /** As for an AnalysisRun. */
  revision: number | undefined;
  replicaSets: ReplicaSetView[];
  analysisRuns: AnalysisRunView[];
}

export function analysisRunView({ metadata, spec, status }: AnalysisRun): AnalysisRunView {
  const stepIndex = metadata.labels?.[STEP_INDEX];
  const metrics = spec.metrics.map((metric) => withSettingsFilled(metric, literalValues(spec.args)));
  const resultOf = ({ name }: Metric): MetricResult | undefined => status?.metricResults?.find((r) => r.name === name);
  const views = metrics.map((metric) => metricView(metric, resultOf(metric)));
  return {
    name: metadata.name,
    createdAt: metadata.creationTimestamp,
    type: metadata.labels?.[ANALYSIS_TYPE],
    stepIndex: stepIndex ? Number(stepIndex) : undefined,
    revision: revisionNumberOf({ metadata }),
    phase: status?.phase || 'Pending',
    stopped: spec.terminate === true && views.some(({ stopped }) => stopped) && status?.phase === 'Successful',
    message: status?.message,
    metrics: views,
  };
}

function metricView(metric: Metric, result: Partial<MetricResult> = {}): MetricView {
  const { successful = 0, failed = 0, inconclusive = 0, error = 0, measurements = [] } = result;
  const limits = limitsOf(metric);
  const { count, failureLimit, awaitsVerdict } = limits;
  return {
    name: metric.name,
    provider: providersOf(metric)[0] ?? '',
    phase: result.phase ?? 'Pending',
    stopped: result.phase === 'Successful' && !awaitsVerdict && !verdictOn(result as MetricResult, limits, metric),
    message: result.message,
    dryRun: result.dryRun === true,
    successCondition: metric.successCondition,
    failureCondition: metric.failureCondition,
    count: awaitsVerdict ? undefined : count,
    failureLimit: failureLimit || 0,
    successful,
    failed,
    inconclusive,
    error,
    measurements: measurements.map(({ phase, value, message, startedAt, finishedAt, metadata }) => ({
      phase,
      value,
      message,
      startedAt,
      finishedAt,
      job: metadata?.['job-name'],
    })),
  };
}

export function experimentSummary({ metadata, spec, status }: Experiment): ExperimentSummary {
  const start = parseTime(status?.availableAt);
  const length = spec.duration ? durationMs(spec.duration) : undefined;
  return {
    name: metadata.name,
    namespace: metadata.namespace ?? '',
    createdAt: metadata.creationTimestamp,
    phase: status?.phase || 'Pending',
    stopped: spec.terminate === true && status?.phase === 'Successful',
    message: status?.message,
    duration: spec.duration,
    endsAt: start === undefined || length === undefined ? undefined : timestamp(start + length),
  };
}

export function experimentView(objects: Surroundings<KubeObject>, experiment: Experiment): ExperimentView {
  const revision = revisionNumberOf(experiment);
  return {
    ...experimentSummary(experiment),
    revision,
    replicaSets: ownedBy<ReplicaSet>(objects, REPLICA_SET, experiment).map((each) => replicaSetView(objects, each)),
    analysisRuns: ownedBy<AnalysisRun>(objects, ANALYSIS_RUN, experiment).map((run) => ({
      ...analysisRunView(run),
      revision,
    })),
  };
}
