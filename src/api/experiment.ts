import { z } from 'zod';
import type { KubeObject } from './objects.ts';
import { analysisArguments, analysisRunMetadata, dryRun, measurementRetention } from './schema/analysis-reference.ts';
import { flag, integer, labelSelector, objectFields, podTemplate, text, timestamp } from './schema/fields.ts';
import { rolloutCondition } from './schema/rollout-status.ts';
import { experimentAnalysis, experimentService } from './schema/steps.ts';

const template = z.object({
  name: z.string().describe('A name that is unique in the experiment.'),
  replicas: integer('How many pods to run. Default: 1.'),
  minReadySeconds: integer('How long a pod must be ready before it counts as available. Default: 0.'),
  selector: labelSelector.describe("Selects these pods. It must match the template's labels."),
  template: podTemplate.describe('The pods to run.'),
  service: experimentService,
});

const spec = z.object({
  templates: z.array(template).describe('The groups of pods to run, up to 100.'),
  duration: text(
    'How long to run once the pods are available, such as 30m. Default: until the required analyses end or, with none, until it is terminated.',
  ),
  analyses: z
    .array(experimentAnalysis.extend({ args: analysisArguments }))
    .optional()
    .describe('The analyses to run once the pods are available, up to 100.'),
  dryRun,
  measurementRetention,
  analysisRunMetadata,
  progressDeadlineSeconds: integer('How long pods may be awaited before the experiment fails. Default: 600.'),
  scaleDownDelaySeconds: integer('How long the pods and Services stay after the experiment ends. Default: 30.'),
  terminate: flag('Set it to end the experiment early.'),
});

const templateStatus = z.object({
  name: z.string().describe("The template's name."),
  status: text('Progressing, Running, Successful, Failed or Error.'),
  message: text('Why it has that status.'),
  lastTransitionTime: timestamp.optional().describe('When it took that status.'),
  replicas: z.int32().describe('How many pods there are.'),
  updatedReplicas: z.int32().describe('How many have the template as it stands.'),
  readyReplicas: z.int32().describe('How many are ready.'),
  availableReplicas: z.int32().describe('How many have been ready for minReadySeconds.'),
  collisionCount: integer("How many times the ReplicaSet's name was already taken."),
  podTemplateHash: text("The pods' hash label."),
  serviceName: text('The Service that was created for them.'),
});

const runStatus = z.object({
  name: z.string().describe("The analysis's name in the spec."),
  analysisRun: z.string().describe("Its AnalysisRun's name."),
  phase: z.string().describe("That run's phase."),
  message: text('Why it is in that phase.'),
});

const status = z.object({
  phase: text('Pending, Running, Successful, Failed, Error or Inconclusive.'),
  message: text('Why it is in that phase.'),
  availableAt: timestamp.optional().describe('When all the pods became available. The duration counts from here.'),
  templateStatuses: z.array(templateStatus).optional().describe('The state of each group of pods.'),
  analysisRuns: z.array(runStatus).optional().describe('The state of each analysis.'),
  conditions: z
    .array(rolloutCondition.extend({ type: z.string().describe('The aspect that the condition is about.') }))
    .optional()
    .describe("Aspects of the experiment's state."),
});

export const experimentSchema = z
  .object({
    ...objectFields,
    spec: spec.describe('The pods to run, for how long, and how to judge them.'),
    status: status.optional().describe('Where the experiment stands.'),
  })
  .describe('Runs groups of pods side by side for a limited time, so that analyses can compare them.');

export interface Experiment extends KubeObject {
  spec: ExperimentSpec;
  status?: ExperimentStatus;
}

export type ExperimentSpec = z.infer<typeof spec>;
export type ExperimentStatus = z.infer<typeof status>;
export type ExperimentTemplate = z.infer<typeof template>;
