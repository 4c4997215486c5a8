import { z } from 'zod';
import { analysisRunMetadata, dryRun, rolloutAnalysis, rolloutArguments } from './analysis-reference.ts';
import { flag, integer, intOrString, labelSelector, labelsAndAnnotations, opaque, text } from './fields.ts';

export const setCanaryScale = z.object({
  weight: integer('Sizes the canary as if it had this weight.'),
  replicas: integer('Keeps the canary at this many pods. It takes precedence over weight.'),
  matchTrafficWeight: flag(
    'Sizes the canary by its traffic weight again, as an empty setCanaryScale does. It takes precedence over replicas and weight.',
  ),
  minReplicas: integer(
    'The fewest pods that the canary or the stable revision runs while it has any, until the next setCanaryScale. It needs weight or matchTrafficWeight beside it. Serin only.',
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
        method: stringMatch.optional().describe('What the HTTP method must be: one of exact, prefix and regex.'),
        path: stringMatch.optional().describe('What the path must be: one of exact, prefix and regex.'),
        headers: z
          .record(z.string(), stringMatch)
          .optional()
          .describe('What each named header must be: one of exact, prefix and regex.'),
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
  replicas: integer(
    'How many pods to run. With a weight, it is at least the pods that this share of spec.replicas needs. Default: 1.',
  ),
  metadata: labelsAndAnnotations.optional().describe('Labels and annotations for these pods.'),
  selector: labelSelector.optional().describe("Selects these pods, in place of the Rollout's selector."),
  weight: integer(
    "The traffic weight that these pods get, out of the stable's, through a Service of their own. It needs a router other than NGINX, Ambassador or Consul.",
  ),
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
  analyses: z
    .array(experimentAnalysis)
    .optional()
    .describe(
      "The analyses to run once the pods are available. An argument's value may hold `{{templates.NAME.podTemplateHash}}` or `{{templates.NAME.replicaset.name}}`.",
    ),
  dryRun,
  analysisRunMetadata,
  scaleDownDelaySeconds: integer('How long the pods stay after the experiment ends. Default: 30.'),
});

export const canaryStep = z.object({
  setWeight: integer(
    "Sets the canary's part of the traffic or, without trafficRouting, of the pods. It goes from 0 to 100, or to maxTrafficWeight.",
  ),
  pause: z
    .object({
      duration: intOrString
        .optional()
        .describe(
          'Whole seconds, or a duration such as 90s, 1.5h or 1h30m. There is no unit for days. The longest is 2,147,483,647 seconds.',
        ),
    })
    .optional()
    .describe('Waits for the duration or, without one, until the Rollout is promoted.'),
  setCanaryScale: setCanaryScale
    .optional()
    .describe(
      "Sets the canary's number of pods apart from its weight. Without trafficRouting, that lasts only until the next setWeight.",
    ),
  nodeSelector: z
    .record(z.string(), z.string())
    .optional()
    .describe("Updates a DaemonSet's pods on the nodes that have these labels. Serin only."),
  setHeaderRoute: setHeaderRoute
    .optional()
    .describe('Sends requests with certain headers to the canary. It needs a router that can do so.'),
  setMirrorRoute: setMirrorRoute
    .optional()
    .describe('Copies requests to the canary and discards its responses. It needs a router that can do so.'),
  analysis: rolloutAnalysis.optional().describe('Runs an analysis and waits for it to succeed.'),
  experiment: experimentStep.optional().describe('Runs an Experiment and waits for it to succeed.'),
  plugin: z
    .object({
      name: z.string().describe("The plugin's name."),
      config: opaque.optional().describe('Passed to the plugin as it is.'),
    })
    .optional()
    .describe('Runs a step plugin, which the controller must have, and waits for it to succeed.'),
});
