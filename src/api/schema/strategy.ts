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
      .describe('Keeps the new and the stable pods apart where possible.'),
    requiredDuringSchedulingIgnoredDuringExecution: z
      .object({})
      .optional()
      .describe('Always keeps the new and the stable pods apart. Write it as `{}`.'),
  })
  .optional()
  .describe("Keeps new pods off the nodes that run the stable revision's pods. Give exactly one of its two rules.");

const scaleDownDelayRevisionLimit = integer(
  'The most old revisions that may be waiting out scaleDownDelaySeconds at once. Default: no limit.',
);

export const canaryStrategy = z.object({
  steps: z
    .array(canaryStep)
    .optional()
    .describe('What an update does, in order, with one action in each step. There can be up to 1,000.'),
  canaryService: text(
    'A Service whose selector Serin keeps on the canary pods. A router needs it, unless it uses Istio subsets, Consul or pingPong.',
  ),
  stableService: text(
    'A Service whose selector Serin keeps on the stable pods. A router needs it, unless it uses Istio subsets, Consul or pingPong.',
  ),
  trafficRouting: trafficRouting
    .optional()
    .describe(
      'The routers, such as an ingress controller or a mesh, that split traffic by weight. Several can be used together. Without it, traffic follows the number of pods.',
    ),
  maxSurge: intOrString
    .optional()
    .describe(
      'How many pods may run above spec.replicas: a number, or a percentage rounded up. With trafficRouting it counts only when set together with dynamicStableScale. Default: 25%.',
    ),
  maxUnavailable: intOrString
    .optional()
    .describe(
      'How many of spec.replicas may be unavailable: a number, or a percentage rounded down. It and maxSurge cannot both be written as 0, and if both round to 0 it is 1. Default: 25%; for a StatefulSet or DaemonSet, its own or else 1.',
    ),
  topologyKey: text(
    "The node label by which a DaemonSet's pods are replaced one zone at a time, or empty for none. Default: topology.kubernetes.io/zone. Serin only.",
  ),
  dynamicStableScale: flag(
    'Shrinks the stable revision as traffic leaves it. It needs trafficRouting, and cannot go with scaleDownDelaySeconds.',
  ),
  minPodsPerReplicaSet: integer(
    'With trafficRouting, the fewest pods that the canary or the stable revision runs while it has any. Default: 1.',
  ),
  replicaProgressThreshold: z
    .object({
      type: z.string().describe('What the value counts: Percent or Pods.'),
      value: z.int32().describe('How many must be available.'),
    })
    .optional()
    .describe("Lets an update go on when only part of the canary's pods are available. Default: all of them."),
  scaleDownDelaySeconds: integer(
    'With trafficRouting, how long the old stable pods stay after an update. Default: 30.',
  ),
  scaleDownDelayRevisionLimit,
  abortScaleDownDelaySeconds: integer(
    'With trafficRouting, how long the canary pods stay after an abort; 0 keeps them. Default: 30, or no delay with dynamicStableScale.',
  ),
  pingPong: z
    .object({
      pingService: z.string().describe('The name of one of the two Services.'),
      pongService: z.string().describe('The name of the other Service.'),
    })
    .optional()
    .describe(
      'Two Services that swap the stable and canary roles at each update, so that the selector of a serving one never changes. It works with ALB, Istio and Gateway API.',
    ),
  scaleSelector: text(
    "Which pods an autoscaler measures during an update with trafficRouting: Stable, All, or Auto to choose by the autoscaler's metrics. Default: Auto. Serin only.",
  ),
  analysis: backgroundAnalysis.optional().describe('An analysis that runs beside the steps and aborts if it fails.'),
  antiAffinity,
  canaryMetadata: labelsAndAnnotations
    .optional()
    .describe(
      'Labels and annotations that pods have while their revision is the canary. Running pods are changed in place. They must not change what the selector matches.',
    ),
  stableMetadata: labelsAndAnnotations
    .optional()
    .describe('Labels and annotations that pods have while their revision is the stable one, as for canaryMetadata.'),
});

export const blueGreenStrategy = z.object({
  activeService: z.string().describe('The Service that carries live traffic. Promotion points it at the new pods.'),
  previewService: text('A Service that selects the new pods before promotion.'),
  previewReplicaCount: integer('How many new pods run before promotion. Default: spec.replicas.'),
  autoPromotionEnabled: flag(
    'Whether to promote without being asked once the new pods are available. If false, the update pauses until it is promoted. Default: true.',
  ),
  autoPromotionSeconds: integer(
    'How long to pause before promoting without being asked. It is ignored if autoPromotionEnabled is false. Default: 0.',
  ),
  maxUnavailable: intOrString
    .optional()
    .describe(
      'How many new pods may still be unavailable at promotion, and how many a restart may take at once: a number, or a percentage rounded down. Default: 0.',
    ),
  scaleDownDelaySeconds: integer(
    'How long the old pods stay after promotion. A rollback in that time needs no promotion. Default: 30.',
  ),
  scaleDownDelayRevisionLimit,
  abortScaleDownDelaySeconds: integer('How long the new pods stay after an abort; 0 keeps them. Default: 30.'),
  prePromotionAnalysis: rolloutAnalysis
    .optional()
    .describe('An analysis that must succeed before promotion. It comes before any pause.'),
  postPromotionAnalysis: rolloutAnalysis
    .optional()
    .describe('An analysis that runs after promotion. If it fails, the active Service returns to the old pods.'),
  antiAffinity,
  activeMetadata: labelsAndAnnotations
    .optional()
    .describe(
      'Labels and annotations that pods have while their revision is the active one. Running pods are changed in place.',
    ),
  previewMetadata: labelsAndAnnotations.optional().describe('Labels and annotations that pods have in preview.'),
});
