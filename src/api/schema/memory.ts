import { z } from 'zod';
import { configRecord } from './config.ts';
import { guardRecord } from './guard.ts';
import { commands, lastSeen, policyRecord, requests } from './policy-record.ts';

const noticeSchema = z.object({
  trigger: z.string().describe('The trigger that called for it.'),
  templates: z.array(z.string()).describe('The names of its templates.'),
  service: z.string().describe("The service's name."),
  recipient: z.string().describe('The recipient.'),
  selfService: z.boolean().optional().describe("It is served by the ConfigMap in the Rollout's own namespace."),
  key: z.string().optional().describe('The entry that the notified annotation gets once it has been sent.'),
});

const pendingSchema = z.object({
  id: z.string().describe('Tells it from the others.'),
  at: z.string().describe('When it happened.'),
  event: z
    .object({
      type: z.string().describe('Normal or Warning.'),
      reason: z.string().describe('Its reason.'),
      message: z.string().describe('Its message.'),
    })
    .optional()
    .describe('Absent for a change of status, at which a condition may have come true.'),
  revision: z.string().optional().describe("The Rollout's revision at the time."),
  status: z.string().optional().describe('The status at the time, as JSON. Absent if it is that of the next item.'),
  notices: z.array(noticeSchema).optional().describe('What is still to be sent. Absent until the triggers have run.'),
});

/** `status.serin`: what Serin must remember between passes and cannot read from any other object. */
export const memorySchema = z
  .object({
    progress: z
      .object({
        at: z.string().describe('When the update last made progress. The progress deadline counts from here.'),
        step: z.int32().describe('The step that the update was at.'),
        replicas: z.int32().describe('The value of spec.replicas when last seen.'),
        current: z.int32().describe('The most pods of the current revision that have been available in this step.'),
        stable: z.int32().describe('The most pods of the stable revision that have been available in this step.'),
        stopped: z.boolean().optional().describe('The deadline is not running, as during an analysis or experiment.'),
      })
      .optional()
      .describe('Present while the progress deadline runs.'),
    replicas: z.int32().optional().describe('In place, how many pods the workload was to have when last seen.'),
    stableDigest: z
      .string()
      .optional()
      .describe("In place, the digest of the stable's template, from which Kubernetes' hash does not follow."),
    stableShrunk: z
      .boolean()
      .optional()
      .describe('The stable revision gave up pods in this update, so it takes traffic back only as they return.'),
    stableAiling: z
      .boolean()
      .optional()
      .describe(
        "The stable revision is too unhealthy to take over a superseded canary's traffic, so the current revision does.",
      ),
    adopted: z
      .array(z.string())
      .optional()
      .describe('The Services and DestinationRules that have had a pod hash, so that losing it is no first adoption.'),
    formerStables: z
      .array(z.string())
      .optional()
      .describe('Blue-green revisions that were stable and still have pods, to which a rollback needs no promotion.'),
    podMetadata: z.boolean().optional().describe("Some pods have, or may get, a role's labels and annotations."),
    attempt: z
      .int32()
      .optional()
      .describe(
        'How often the steps have started. An AnalysisRun or Experiment counts only for the attempt that made it.',
      ),
    fastTrack: z.boolean().optional().describe('This update is a rollback that skips analysis along with the steps.'),
    experimentPhase: z.string().optional().describe("The current Experiment's phase."),
    arms: z
      .array(
        z.object({
          service: z.string().describe('Its Service.'),
          hash: z.string().describe("Its pods' hash."),
        }),
      )
      .optional()
      .describe("The groups of Experiments' pods that a router's object may name."),
    stepPlugins: z
      .object({
        attempt: z.int32().describe('The attempt.'),
        podHash: z.string().describe('The revision that it was for.'),
        configs: z
          .array(
            z.object({
              index: z.int32().describe("The step's index."),
              json: z.string().describe('Its config.'),
            }),
          )
          .describe('What the plugins ran with, so that they can be ended after the steps have changed.'),
      })
      .optional()
      .describe('The attempt that canary.stepPluginStatuses belongs to.'),
    strategy: z
      .string()
      .optional()
      .describe('The strategy in force, as JSON. It is the last that could be run, so a retreat never needs the spec.'),
    abortedTemplate: z
      .string()
      .optional()
      .describe('The digest of a pod template that was aborted while a fault kept it from starting, or * for any.'),
    guard: guardRecord.optional(),
    config: configRecord.optional(),
    policy: policyRecord.optional(),
    requests: requests.optional(),
    commands: commands.optional(),
    lastSeen: lastSeen.optional(),
    stableImages: z
      .array(z.string())
      .optional()
      .describe(
        "During an update and after an abort, the stable revision's images, so that a list can show what serves.",
      ),
    cause: z
      .string()
      .optional()
      .describe('Why the update was aborted, has passed its progress deadline, or was paused by the crash guard.'),
    promotedAt: z
      .string()
      .optional()
      .describe('When a person last promoted it, so that a repeat within 3 seconds does not end a second pause.'),
    seal: z
      .string()
      .optional()
      .describe('The status that this record belongs to. If that has changed, another controller has had a turn.'),
    notifications: z
      .object({
        uid: z
          .string()
          .describe("The Rollout's. A copy that is restored from a backup has another, and sends nothing."),
        pending: z.array(pendingSchema).describe('Events and earlier statuses, oldest first.'),
        lapsed: z.array(z.string()).optional().describe('Entries that have yet to leave the notified annotation.'),
      })
      .optional()
      .describe('Present while subscribers have yet to be told of something.'),
    journal: z
      .array(
        z.object({
          object: z.string().describe("The object's kind, namespace and name."),
          version: z.string().describe('The resourceVersion that the write replaces, or 0 for a creation.'),
        }),
      )
      .optional()
      .describe(
        "Serin's latest write to each object, listed before it is sent, so that no controller decides without it.",
      ),
  })
  .describe("The controller's own record of the update. Do not edit it. Serin only.");

export type Memory = z.infer<typeof memorySchema>;
