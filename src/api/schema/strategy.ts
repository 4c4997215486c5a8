import { z } from 'zod';
import { backgroundAnalysis, rolloutAnalysis } from './analysis-reference.ts';
import { flag, integer, intOrString, labelsAndAnnotations, text } from './fields.ts';
import { canaryStep } from './steps.ts';
import { trafficRouting } from './traffic-routing.ts';

const antiAffinity = z
  .object({
    preferredDuringSchedulingIgnoredDuringExecution: z
      .object({ weight: z.int32().describe('How much the scheduler cares, from 1 to 100.') })
      .optional()
      .describe('Keeps them apart where possible.'),
    requiredDuringSchedulingIgnoredDuringExecution: z.object({}).optional().describe('Always keeps them apart.'),
  })
  .optional()
  .describe("Keeps new pods off the nodes that run the stable revision's.");

const scaleDownDelayRevisionLimit = integer('The most old revisions that may be waiting out their delay at once.');

export const canaryStrategy = z.object({
  steps: z.array(canaryStep).optional().describe('What an update does, in order, with one action in each step.'),
  canaryService: text('A Service that is made to select the canary pods.'),
  stableService: text('A Service that is made to select the stable pods.'),
  trafficRouting: trafficRouting
    .optional()
    .describe('The routers that split traffic by weight. Without it, traffic follows the number of pods.'),
  maxSurge: intOrString
    .optional()
    .describe(
      'How many pods may run above spec.replicas: a number, or a percentage rounded up. Default: 25%. With trafficRouting it counts only when set together with dynamicStableScale.',
    ),
  maxUnavailable: intOrString
    .optional()
    .describe(
      'How many of spec.replicas may be unavailable: a number, or a percentage rounded down. Default: 25%, or 1 for a StatefulSet or DaemonSet.',
    ),
  topologyKey: text(
    "The node label by which a DaemonSet's pods are replaced one zone at a time, or empty for none. Default: topology.kubernetes.io/zone. Serin only.",
  ),
  dynamicStableScale: flag('Shrinks the stable revision as traffic leaves it. Needs trafficRouting.'),
  minPodsPerReplicaSet: integer('With trafficRouting, the fewest pods for a side that has any.'),
  replicaProgressThreshold: z
    .object({
      type: z.string().describe('What the value counts: Percent or Pods.'),
      value: z.int32().describe('How many must be available.'),
    })
    .optional()
    .describe("Lets an update go on when only part of the canary's pods are available."),
  scaleDownDelaySeconds: integer(
    'With trafficRouting, how long the old stable pods stay after an update. Default: 30.',
  ),
  scaleDownDelayRevisionLimit,
  abortScaleDownDelaySeconds: integer(
    'With trafficRouting, how long the canary pods stay after an abort; 0 keeps them. Default: 30.',
  ),
  pingPong: z
    .object({
      pingService: z.string().describe('One of the two Services.'),
      pongService: z.string().describe('The other.'),
    })
    .optional()
    .describe('Two Services that swap the stable and canary roles at each update, so no serving one is re-pointed.'),
  scaleSelector: text(
    'Which pods an autoscaler measures during a routed update: Auto (the default), Stable or All. Serin only.',
  ),
  analysis: backgroundAnalysis.optional().describe('An analysis that runs beside the steps and aborts if it fails.'),
  antiAffinity,
  canaryMetadata: labelsAndAnnotations.optional().describe('Labels and annotations that pods have while canary.'),
  stableMetadata: labelsAndAnnotations.optional().describe('Labels and annotations that pods have while stable.'),
});

export const blueGreenStrategy = z.object({
  activeService: z.string().describe('The Service that carries live traffic. Promotion points it at the new pods.'),
  previewService: text('A Service that selects the new pods before promotion.'),
  previewReplicaCount: integer('How many new pods run before promotion. Default: spec.replicas.'),
  autoPromotionEnabled: flag('Whether to promote without being asked once the new pods are available. Default: true.'),
  autoPromotionSeconds: integer('How long to wait before promoting without being asked.'),
  maxUnavailable: intOrString
    .optional()
    .describe('How many pods may be unavailable: a number, or a percentage rounded down. Default: 0.'),
  scaleDownDelaySeconds: integer('How long the old pods stay after promotion. Default: 30.'),
  scaleDownDelayRevisionLimit,
  abortScaleDownDelaySeconds: integer('How long the new pods stay after an abort; 0 keeps them. Default: 30.'),
  prePromotionAnalysis: rolloutAnalysis.optional().describe('An analysis that must succeed before promotion.'),
  postPromotionAnalysis: rolloutAnalysis.optional().describe('An analysis that undoes the promotion if it fails.'),
  antiAffinity,
  activeMetadata: labelsAndAnnotations.optional().describe('Labels and annotations that pods have while active.'),
  previewMetadata: labelsAndAnnotations.optional().describe('Labels and annotations that pods have in preview.'),
});
