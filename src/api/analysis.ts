import { z } from 'zod';
import type { KubeObject } from './objects.ts';
import { analysisArguments, dryRun, measurementRetention, templateReferences } from './schema/analysis-reference.ts';
import { flag, integer, intOrString, objectFields, text, textMap, timestamp } from './schema/fields.ts';
import { metricProvider } from './schema/metric-providers.ts';

const metric = z.object({
  name: z.string().describe('A name that is unique in the run.'),
  provider: metricProvider.describe('Where measurements come from: exactly one source.'),
  successCondition: text('An expression over `result` that is true of a good measurement.'),
  failureCondition: text('An expression over `result` that is true of a bad one.'),
  initialDelay: text("How long to wait from the run's start to the first measurement, such as 5m."),
  interval: text(
    'How long to wait from the end of one measurement to the next, at least 1s. After an error the wait is 10s.',
  ),
  count: intOrString
    .optional()
    .describe(
      'How many measurements to take. Errors are not counted. Default: 1, or no limit if there is an interval.',
    ),
  failureLimit: intOrString
    .optional()
    .describe(
      'How many measurements may fail. One more makes the metric Failed. -1 allows any number, and needs consecutiveSuccessLimit. Default: 0.',
    ),
  inconclusiveLimit: intOrString
    .optional()
    .describe('How many measurements may be inconclusive. One more makes the metric Inconclusive. Default: 0.'),
  consecutiveErrorLimit: intOrString
    .optional()
    .describe('How many errors may come in a row. One more ends the metric as Error. Default: 4.'),
  consecutiveSuccessLimit: intOrString
    .optional()
    .describe(
      'How many good measurements in a row make the metric Successful. If count is reached first, it is Inconclusive.',
    ),
});

const metrics = z.array(metric).describe('What to measure, and how to judge it.');

const templateSpec = z
  .object({
    metrics: metrics.optional(),
    templates: templateReferences,
    args: analysisArguments,
    dryRun,
    measurementRetention,
  })
  .describe('The metrics, and the arguments that they take.');

export const analysisTemplateSchema = z
  .object({ ...objectFields, spec: templateSpec })
  .describe('Metrics by which the Rollouts and Experiments of one namespace can judge a version.');

export const clusterAnalysisTemplateSchema = analysisTemplateSchema.describe(
  'Metrics by which Rollouts and Experiments in any namespace can judge a version.',
);

const runSpec = z.object({
  metrics,
  args: analysisArguments,
  dryRun,
  measurementRetention,
  terminate: flag('Set it to end the run early.'),
  ttlStrategy: z
    .object({
      secondsAfterCompletion: integer('How many seconds to keep it after any result.'),
      secondsAfterSuccess: integer('How many seconds to keep it after a success, in place of secondsAfterCompletion.'),
      secondsAfterFailure: integer('How many seconds to keep it after a failure, in place of secondsAfterCompletion.'),
    })
    .optional()
    .describe('How long the run is kept once it has ended.'),
});

const phase = z.string().describe('Pending, Running, Successful, Failed, Error or Inconclusive.');
const message = text('Why it is in that phase.');

const tally = {
  count: integer('How many there are in all.'),
  successful: integer('How many succeeded.'),
  failed: integer('How many failed.'),
  inconclusive: integer('How many were inconclusive.'),
  error: integer('How many ended in an error.'),
};

const measurement = z.object({
  phase,
  message,
  value: text('What was measured.'),
  startedAt: timestamp.optional().describe('When it began.'),
  finishedAt: timestamp.optional().describe('When it ended.'),
  resumeAt: timestamp.optional().describe('When to look at an unfinished measurement again.'),
  metadata: textMap("The provider's notes on it, such as a Job's name."),
});

const metricResult = z.object({
  name: z.string().describe("The metric's name."),
  phase,
  message,
  measurements: z.array(measurement).optional().describe('The latest measurements.'),
  ...tally,
  consecutiveError: integer('How many errors have just come in a row.'),
  consecutiveSuccess: integer('How many good measurements have just come in a row.'),
  dryRun: flag("Whether the metric is left out of the run's result."),
  metadata: textMap("The provider's notes on the metric, such as the query as it was sent."),
});

const runStatus = z.object({
  phase,
  message,
  startedAt: timestamp.optional().describe('When the run began.'),
  completedAt: timestamp.optional().describe('When it ended.'),
  metricResults: z.array(metricResult).optional().describe("Each metric's measurements, and a count of their results."),
  runSummary: z.object(tally).optional().describe('The results of the metrics that count.'),
  dryRunSummary: z.object(tally).optional().describe('The results of the dry-run metrics.'),
});

export const analysisRunSchema = z
  .object({
    ...objectFields,
    spec: runSpec.describe('The metrics, with values for their arguments.'),
    status: runStatus.optional().describe('What has been measured, and the verdict.'),
  })
  .describe('One run of a set of metrics, which ends in a verdict.');

export interface AnalysisTemplate extends KubeObject {
  spec: z.infer<typeof templateSpec>;
}

export interface AnalysisRun extends KubeObject {
  spec: RunSpec;
  status?: RunStatus;
}

export type RunSpec = z.infer<typeof runSpec>;
export type RunStatus = z.infer<typeof runStatus>;
export type Metric = z.infer<typeof metric>;
export type MetricResult = z.infer<typeof metricResult>;
export type Measurement = z.infer<typeof measurement>;

/** The phases in which a measurement, a run or an Experiment ends. */
export const OUTCOMES = ['Successful', 'Inconclusive', 'Error', 'Failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export function isOutcome(phase: string | undefined): phase is Outcome {
  return OUTCOMES.includes(phase as Outcome);
}
