import { z } from 'zod';
import { flag, integer, intOrString, opaque, text, timestamp } from './fields.ts';
import { memorySchema } from './memory.ts';

export const rolloutCondition = z.object({
  type: z
    .string()
    .describe(
      'Available, Progressing, Healthy, Completed, Paused, ReplicaFailure, InvalidSpec, ListFailed, ConfigUndone, ConfigCopyLost, StableLost, ServiceSelectsNoPods, PodsUnreadable, PoliciesMissing, PolicyUnusable, NamesUnverified, Crashing, StableCrashing or WorkloadRestored. The kstatus format adds Ready, Reconciling and Stalled.',
    ),
  status: z.string().describe('True, False or Unknown.'),
  reason: z.string().describe('The cause, as one word for programs.'),
  message: z.string().describe('The cause, for people.'),
  lastTransitionTime: timestamp.describe('When the status last changed.'),
  lastUpdateTime: timestamp.describe('When any part of the condition last changed.'),
});

/** The API server shows this until a controller has written a status. kstatus would take a Rollout with none for finished. */
export const FIRST_STATUS = {
  conditions: [
    {
      type: 'Reconciling',
      status: 'True',
      reason: 'Pending',
      message: 'waiting for a controller',
      lastTransitionTime: '1970-01-01T00:00:00Z',
      lastUpdateTime: '1970-01-01T00:00:00Z',
    },
  ],
};

const runStatus = z
  .object({
    name: z.string().describe("The AnalysisRun's name."),
    status: z.string().describe('Its phase.'),
    message: text('Why it is in that phase.'),
  })
  .optional();

const destination = z.object({
  weight: z.int32().describe('Its traffic weight.'),
  serviceName: text('The Service that gets the traffic.'),
  podTemplateHash: text('The revision behind it.'),
});

const stepPluginStatus = z.object({
  index: z.int32().describe("The step's index."),
  name: z.string().describe("The plugin's name."),
  operation: z.string().describe('Run, Terminate or Abort.'),
  phase: text('Running, Successful, Failed or Error.'),
  message: text('Why it is in that phase.'),
  startedAt: timestamp.optional().describe('When the operation began.'),
  updatedAt: timestamp.optional().describe('When the plugin last answered.'),
  finishedAt: timestamp.optional().describe('When the operation ended.'),
  backoff: text('How long until the plugin is called again.'),
  executions: integer('How many times it has been called.'),
  disabled: flag('Whether the plugin is switched off.'),
  status: opaque.optional().describe("The plugin's own state."),
});

const canaryStatus = z.object({
  weights: z
    .object({
      canary: destination.describe("The canary's part."),
      stable: destination.describe("The stable's part."),
      additional: z.array(destination).optional().describe("The parts of an experiment's pods."),
      verified: flag('Whether the router has confirmed these weights. Absent where it cannot.'),
    })
    .optional()
    .describe('How the routers split the traffic.'),
  stablePingPong: text('Which pingPong Service is the stable one: ping or pong.'),
  currentStepAnalysisRunStatus: runStatus.describe("The current step's analysis."),
  currentBackgroundAnalysisRunStatus: runStatus.describe('The analysis that runs beside the steps.'),
  currentExperiment: text("The current step's Experiment."),
  stepPluginStatuses: z.array(stepPluginStatus).optional().describe('What step plugins have done in this update.'),
});

const blueGreenStatus = z.object({
  activeSelector: text('The pod hash that the active Service selects.'),
  previewSelector: text('The pod hash that the preview Service selects.'),
  scaleUpPreviewCheckPoint: flag('Whether the preview has been cleared to grow to spec.replicas.'),
  prePromotionAnalysisRunStatus: runStatus.describe('The analysis before promotion.'),
  postPromotionAnalysisRunStatus: runStatus.describe('The analysis after promotion.'),
});

const awsResource = z
  .object({
    name: z.string().describe('Its name.'),
    arn: z.string().describe('Its ARN.'),
    fullName: text('Its name in CloudWatch dimensions.'),
  })
  .optional();

const albStatus = z.object({
  ingress: text('The Ingress that these belong to.'),
  loadBalancer: awsResource.describe('The load balancer.'),
  canaryTargetGroup: awsResource.describe("The canary's target group."),
  stableTargetGroup: awsResource.describe("The stable's target group."),
});

const updateDuration = z.object({
  rolloutStartedAt: timestamp.optional().describe('When the update began.'),
  finishedAt: timestamp.optional().describe('When it ended.'),
  completionStatus: text('How it ended.'),
  manualPauseStartedAt: timestamp.optional().describe('When the present wait for a person began.'),
  totalManualPauseDurationSeconds: z.int().optional().describe('How long earlier waits for a person took in all.'),
});

export const rolloutStatus = z.object({
  phase: text('Healthy, Progressing, Paused or Degraded.'),
  message: text('What the Rollout is waiting for, or what is wrong.'),
  conditions: z.array(rolloutCondition).optional().describe("Aspects of the Rollout's state."),
  observedGeneration: intOrString
    .optional()
    .describe('The metadata.generation that this status describes: a string, or an integer in the kstatus format.'),
  workloadObservedGeneration: text('The same, always as a string, for the workload that workloadRef names.'),
  currentPodHash: text('The pod hash of the revision that spec.template describes.'),
  stableRS: text('The pod hash of the last revision to be fully promoted.'),
  collisionCount: integer("How many times a new ReplicaSet's name was already taken."),
  currentStepIndex: integer('The step under way, from 0. Equal to the number of steps once all are done.'),
  currentStepHash: text('A hash of the steps, by which a change to them is noticed.'),
  replicas: integer('The pods of all revisions.'),
  updatedReplicas: integer('The pods of the current revision.'),
  readyReplicas: integer('The pods that are ready.'),
  availableReplicas: integer('The pods that have been ready for minReadySeconds.'),
  HPAReplicas: integer('The number of pods that an autoscaler sees.'),
  selector: text('Selects the pods that an autoscaler measures.'),
  pauseConditions: z
    .array(
      z.object({
        reason: z.string().describe('What paused the update, such as CanaryPauseStep.'),
        startTime: timestamp.describe('When the pause began.'),
      }),
    )
    .optional()
    .describe('Why the controller has paused the update. Clearing it promotes.'),
  controllerPause: flag('Whether the controller began a pause. With no pauseConditions, a person has ended it.'),
  abort: flag('Set it to abort the update, and clear it to retry.'),
  abortedAt: timestamp.optional().describe('When the abort began.'),
  promoteFull: flag('Set it to skip the remaining steps.'),
  restartedAt: timestamp.optional().describe('The last spec.restartAt that was carried out.'),
  duration: updateDuration.optional().describe('How long the latest update took.'),
  canary: canaryStatus.optional().describe('The state of a canary.'),
  blueGreen: blueGreenStatus.optional().describe('The state of a blue-green Rollout.'),
  alb: albStatus.optional().describe('The AWS resources behind the ALB Ingress.'),
  albs: z.array(albStatus).optional().describe('The same, for each of several Ingresses.'),
  serin: memorySchema.optional(),
});
