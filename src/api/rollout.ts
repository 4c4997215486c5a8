import { z } from 'zod';
import type { KubeObject, LabelSelector, PodTemplate } from './objects.ts';
import { configSettings } from './schema/config.ts';
import { flag, integer, labelSelector, objectFields, podTemplate, text, timestamp } from './schema/fields.ts';
import { guardSettings } from './schema/guard.ts';
import { FIRST_STATUS, type rolloutCondition, rolloutStatus } from './schema/rollout-status.ts';
import type { canaryStep, setCanaryScale, setHeaderRoute, setMirrorRoute, stringMatch } from './schema/steps.ts';
import { blueGreenStrategy, canaryStrategy } from './schema/strategy.ts';
import type { trafficRouting } from './schema/traffic-routing.ts';

export const rolloutSpecSchema = z.object({
  replicas: integer("How many pods to run. Default: 1, or with workloadRef the workload's."),
  selector: labelSelector.optional().meta({
    description:
      "Selects the Rollout's pods, as in a Deployment. It must match the template's labels, and cannot be changed. It is required unless workloadRef supplies it.",
    'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: '.spec.selector is immutable' }],
  }),
  template: podTemplate
    .optional()
    .describe(
      'The pods to run, as in a Deployment. Any change to it starts an update. It is required unless workloadRef is set.',
    ),
  workloadRef: z
    .object({
      apiVersion: text("The workload's API version, such as apps/v1."),
      kind: text(
        "The workload's kind: Deployment, ReplicaSet or PodTemplate, or with mode InPlace a Deployment, StatefulSet or DaemonSet.",
      ),
      name: text("The workload's name."),
      scaleDown: text(
        "When the workload gives up its own pods: never, onsuccess (once the Rollout is Healthy) or progressively (as the Rollout's pods become available). Default: never.",
      ),
      mode: z
        .enum(['InPlace'])
        .optional()
        .describe(
          'With InPlace, the Rollout releases the pods of a Deployment, StatefulSet or DaemonSet, and has none itself. Serin only.',
        ),
      onAbort: z
        .enum(['Restore', 'Hold'])
        .optional()
        .describe(
          "With Restore, an abort returns a StatefulSet's or DaemonSet's updated pods to the stable revision. With Hold, it leaves them. Default: Restore. Serin only.",
        ),
    })
    .optional()
    .describe('Takes the pod template from another workload, in place of template.'),
  strategy: z
    .object({
      canary: canaryStrategy
        .optional()
        .describe('Moves to the new pods in steps. With no steps, as in `canary: {}`, it is a rolling update.'),
      blueGreen: blueGreenStrategy
        .optional()
        .describe('Starts a full set of new pods, then moves all traffic at once.'),
    })
    .optional()
    .describe('How an update proceeds. Exactly one of canary and blueGreen is required.'),
  paused: flag('Holds the update where it is. Scaling goes on.'),
  minReadySeconds: integer('How long a pod must be ready before it counts as available. Default: 0.'),
  progressDeadlineSeconds: integer(
    'How long an update may make no progress, pauses aside, before the Rollout is Degraded. It must be above minReadySeconds. Default: 600.',
  ),
  progressDeadlineAbort: flag('Aborts an update that passes its progress deadline.'),
  guard: guardSettings.optional(),
  config: configSettings.optional(),
  revisionHistoryLimit: integer('How many old ReplicaSets to keep. Default: 10.'),
  rollbackWindow: z
    .object({ revisions: integer('How many revisions before the stable one count as recent.') })
    .optional()
    .describe('Skips the steps when the pod template returns to that of a recent revision.'),
  restartAt: timestamp
    .optional()
    .describe(
      'Once this time has come, the pods that were created before it are replaced, a few at a time. `serin restart` sets it.',
    ),
  analysis: z
    .object({
      successfulRunHistoryLimit: integer(
        'How many successful AnalysisRuns to keep, and how many such Experiments. Default: 5.',
      ),
      unsuccessfulRunHistoryLimit: integer(
        'How many other AnalysisRuns to keep, and how many other Experiments. Default: 5.',
      ),
    })
    .optional()
    .describe('How many old AnalysisRuns and Experiments to keep.'),
});

const inPlace = (spec: string, field: string): string =>
  `(has(${spec}.workloadRef) && has(${spec}.workloadRef.mode) && has(${spec}.workloadRef.${field}) ? ${spec}.workloadRef.${field} : '')`;

/** The revisions in its status would be another workload's, and those that it had would be left running. */
const KEEPS_ITS_WORKLOAD = {
  rule: ['kind', 'name'].map((field) => `${inPlace('self', field)} == ${inPlace('oldSelf', field)}`).join(' && '),
  message:
    'workloadRef.mode, and the kind and name of a workload in place, cannot be changed; run `serin eject`, and apply this again',
};

export const rolloutSchema = z
  .object({
    ...objectFields,
    spec: rolloutSpecSchema.meta({
      description: 'The pods to run, and how to update them.',
      'x-kubernetes-validations': [KEEPS_ITS_WORKLOAD],
    }),
    status: rolloutStatus.optional().meta({ description: 'Where the Rollout stands.', default: FIRST_STATUS }),
  })
  .describe('Runs pods as a Deployment does, and moves traffic to each new version in controlled steps.');

export interface RolloutSpec extends Omit<z.infer<typeof rolloutSpecSchema>, 'selector' | 'template'> {
  selector?: LabelSelector;
  template?: PodTemplate;
}

export interface Rollout extends KubeObject {
  spec: RolloutSpec;
  status?: RolloutStatus;
}

export type RolloutStatus = z.infer<typeof rolloutStatus>;
export type RolloutCondition = z.infer<typeof rolloutCondition>;
export type CanaryStrategy = z.infer<typeof canaryStrategy>;
export type BlueGreenStrategy = z.infer<typeof blueGreenStrategy>;
export type PodMetadata = NonNullable<CanaryStrategy['canaryMetadata']>;
export type CanaryStep = z.infer<typeof canaryStep>;
export type RolloutAnalysis = NonNullable<CanaryStep['analysis']>;
export type ExperimentStep = NonNullable<CanaryStep['experiment']>;
export type SetCanaryScale = z.infer<typeof setCanaryScale>;
export type SetHeaderRoute = z.infer<typeof setHeaderRoute>;
export type SetMirrorRoute = z.infer<typeof setMirrorRoute>;
export type StringMatch = z.infer<typeof stringMatch>;
export type TrafficRouting = z.infer<typeof trafficRouting>;
