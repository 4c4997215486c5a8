// How Rollouts and Experiments ask for analysis.
import { z } from 'zod';
import { flag, integer, labelsAndAnnotations, text } from './fields.ts';

export const fieldRef = z
  .object({
    fieldPath: z
      .string()
      .describe("The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`."),
  })
  .optional()
  .describe('Takes the value from a field of the Rollout.');

export const dryRun = z
  .array(z.object({ metricName: z.string().describe("A metric's name, or a regular expression for several.") }))
  .optional()
  .describe('Metrics that are measured but do not affect the result.');

export const measurementRetention = z
  .array(
    z.object({
      metricName: z.string().describe("A metric's name, or a regular expression for several."),
      limit: z.int32().describe('How many of its latest measurements to keep.'),
    }),
  )
  .optional()
  .describe('How many measurements the status keeps for particular metrics.');

export const templateReferences = z
  .array(
    z.object({
      templateName: text("The template's name."),
      clusterScope: flag('Whether it is a ClusterAnalysisTemplate.'),
    }),
  )
  .optional()
  .describe('The templates whose metrics are combined in one run.');

export const analysisRunMetadata = labelsAndAnnotations
  .optional()
  .describe('Labels and annotations for the AnalysisRuns.');

export const rolloutArguments = z
  .array(
    z.object({
      name: z.string().describe("The argument's name in the template."),
      value: text('A literal value.'),
      valueFrom: z
        .object({ podTemplateHashValue: text("Takes a revision's pod hash: Stable or Latest."), fieldRef })
        .optional()
        .describe('Where to find the value when the run starts.'),
    }),
  )
  .optional()
  .describe("Values for the templates' arguments.");

export const rolloutAnalysis = z.object({
  templates: templateReferences,
  args: rolloutArguments,
  dryRun: dryRun.describe("Metrics that are measured but do not affect the result, besides the templates' own."),
  measurementRetention: measurementRetention.describe(
    "How many measurements the status keeps for particular metrics, besides the templates' own rules.",
  ),
  analysisRunMetadata,
});

export const backgroundAnalysis = rolloutAnalysis.extend({
  startingStep: integer('The index of the step at which the run starts, where 0 is the first step. Default: 0.'),
});

export const analysisArguments = z
  .array(
    z.object({
      name: z.string().describe('The name by which metrics use it: `{{args.NAME}}`.'),
      value: text('A literal value. In a template, the default.'),
      valueFrom: z
        .object({
          secretKeyRef: z
            .object({ name: z.string().describe("The Secret's name."), key: z.string().describe('The key in it.') })
            .optional()
            .describe("Takes the value from a Secret in the run's namespace."),
          fieldRef,
        })
        .optional()
        .describe('Where to find the value.'),
    }),
  )
  .optional()
  .describe("The metrics' arguments.");
