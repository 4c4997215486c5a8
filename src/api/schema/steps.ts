import { z } from 'zod';
import { analysisRunMetadata, dryRun, rolloutAnalysis, rolloutArguments } from './analysis-reference.ts';
import { flag, integer, intOrString, labelSelector, labelsAndAnnotations, opaque, text } from './fields.ts';

export const setCanaryScale = z.object({
  weight: integer('Sizes the canary as if it had this weight.'),
  replicas: integer('Pins the canary at this many pods.'),
  matchTrafficWeight: flag('Ends a pin: the canary is sized by its traffic weight again.'),
  minReplicas: integer(
    'The fewest pods for a side that has any, until the next setCanaryScale. Goes with weight or matchTrafficWeight. Serin only.',
  ),
});

export const stringMatch = z.object({
  exact: text('Matches this whole value.'),
  prefix: text('Matches values that start with this.'),
  regex: text("Matches a regular expression, in the router's syntax."),
});

export const setHeaderRoute = z.object({
  name: text("The route's name, which trafficRouting.managedRoutes must list."),
  match: z
    .array(
      z.object({
        headerName: z.string().describe('The request header to test.'),
        headerValue: stringMatch.describe('What its value must be: one of exact, prefix and regex.'),
      }),
    )
    .optional()
    .describe('The requests to send to the canary. Without it, the step removes the route.'),
});

export const setMirrorRoute = z.object({
  name: z.string().describe("The route's name, which trafficRouting.managedRoutes must list."),
  match: z
    .array(
      z.object({
        method: stringMatch.optional().describe('What the HTTP method must be.'),
        path: stringMatch.optional().describe('What the path must be.'),
        headers: z.record(z.string(), stringMatch).optional().describe('What each named header must be.'),
      }),
    )
    .optional()
    .describe('The requests to copy: those that pass every test of any one entry. Without it, the route is removed.'),
  percentage: integer('The percentage of matching requests to copy. Default: 100.'),
});

export const experimentService = z
  .object({ name: text("The Service's name. Default: the ReplicaSet's.") })
  .optional()
  .describe('Creates a Service for these pods.');

const experimentTemplate = z.object({
  name: z.string().describe('A name that is unique in the experiment.'),
  specRef: z.string().describe('Whose pod template to run: stable or canary.'),
  replicas: integer('How many pods to run. Default: 1.'),
  metadata: labelsAndAnnotations.optional().describe('Labels and annotations for these pods.'),
  selector: labelSelector.optional().describe("Selects these pods, in place of the Rollout's selector."),
  weight: integer('The traffic weight that these pods get.'),
  service: experimentService,
});

export const experimentAnalysis = z.object({
  name: z.string().describe('A name that is unique in the experiment.'),
  templateName: z.string().describe('The analysis template to run.'),
  clusterScope: flag('Whether it is a ClusterAnalysisTemplate.'),
  args: rolloutArguments,
  requiredForCompletion: flag('Keeps the experiment running until this analysis ends.'),
});

const experimentStep = z.object({
  templates: z.array(experimentTemplate).describe('The groups of pods to run.'),
  duration: text('How long to run, such as 30m. Default: until the required analyses end.'),
  analyses: z.array(experimentAnalysis).optional().describe('The analyses to run once the pods are available.'),
  dryRun,
  analysisRunMetadata,
  scaleDownDelaySeconds: integer('How long the pods stay after the experiment ends.'),
});

export const canaryStep = z.object({
  setWeight: integer("Sets the canary's weight: its part of the traffic or, without trafficRouting, of the pods."),
  pause: z
    .object({ duration: intOrString.optional().describe('Seconds, or a duration such as 90s, 10m or 1h30m.') })
    .optional()
    .describe('Waits for the duration or, without one, until the Rollout is promoted.'),
  setCanaryScale: setCanaryScale.optional().describe('Sizes the canary apart from its weight.'),
  nodeSelector: z
    .record(z.string(), z.string())
    .optional()
    .describe("Updates a DaemonSet's pods on the nodes that have these labels. Serin only."),
  setHeaderRoute: setHeaderRoute.optional().describe('Sends requests with certain headers to the canary.'),
  setMirrorRoute: setMirrorRoute.optional().describe('Copies requests to the canary and discards its responses.'),
  analysis: rolloutAnalysis.optional().describe('Runs an analysis and waits for it to succeed.'),
  experiment: experimentStep.optional().describe('Runs an Experiment and waits for it to succeed.'),
  plugin: z
    .object({
      name: z.string().describe("The plugin's name."),
      config: opaque.optional().describe('Passed to the plugin as it is.'),
    })
    .optional()
    .describe('Runs a step plugin.'),
});
