// What `status.serin` holds of people's commands, and of the policies that bind the Rollout.

import { z } from 'zod';
import { flag, integer, text, texts } from './fields.ts';

/** How many requests can wait for the controller, and how many commands stay on record. */
export const MOST_REQUESTS = 20;
export const MOST_COMMANDS = 30;
export const MOST_GRANTS = 20;
export const LONGEST_REASON = 200;

const command = z
  .enum(['promote', 'promote-full', 'abort', 'retry', 'approve', 'override'])
  .describe('What was asked for.');

/** Anybody who may promote can write these, so every part has a limit. */
const name = z.string().max(512);
const names = z.array(name).max(100).optional();

const requestSchema = z.object({
  command,
  user: name.describe("The caller's name. The admission policy refuses any other."),
  groups: names.describe("For an approval or override, those of the caller's groups that a policy names."),
  candidate: name.optional().describe('For an approval or override, status.serin.policy.candidate.'),
  policies: names.describe('For an override, the policies that its author saw. Default: any.'),
  reason: z.string().max(LONGEST_REASON).optional().describe('For an override, why.'),
});

export const requests = z
  .array(requestSchema)
  .max(MOST_REQUESTS)
  .describe('Commands that people have put their names to, until the controller has recorded them.');

const recordedCommandSchema = z.object({
  command,
  at: z.string().describe('When the controller saw it.'),
  revision: integer('The number of the revision that it was for.'),
  step: integer('The step that the update was at, from 1. Absent if it was at none.'),
  user: text('Who gave it, as the API server knew them. Absent if the client gave no verified name.'),
  reason: text('For an override, why.'),
  ignored: flag('It is an approval or override that did not count.'),
});

export const commands = z.array(recordedCommandSchema).describe('The latest commands, oldest first.');

export const lastSeen = z
  .object({
    abort: z.enum(['asked', 'recorded']).optional().describe('status.abort, without or with status.abortedAt.'),
    promoteFull: flag('status.promoteFull.'),
    step: integer('status.currentStepIndex.'),
    guardPromoted: flag('status.serin.guard.promoted.'),
    pauses: integer('How many status.pauseConditions there were.'),
  })
  .describe("The fields that commands change, as the controller last saved them. A difference is somebody's command.");

const bindingSchema = z.object({
  name: z.string().describe("The policy's namespace and name."),
  selector: text("The policy's selector. While that stays, a change of the Rollout's labels waits for a promotion."),
  version: text("The policy's uid and generation, during an update. An override of it ends when they change."),
  problem: text('Why the policy cannot be applied, for which it holds every update.'),
  freeze: z
    .object({
      reason: z.string().describe('Why.'),
      until: text('When it ends. Absent if no end is in sight.'),
    })
    .optional()
    .describe('The freeze that is in force, during an update.'),
  approval: z
    .object({
      groups: z.array(z.string()).describe('The groups whose members may approve.'),
      count: z.int32().describe('How many must.'),
      aboveWeight: z.int32().describe('The percentage that the candidate may have without that.'),
      approvers: texts('Those who have.'),
      awaited: flag('The update is held for the rest.'),
    })
    .optional()
    .describe('The approval that the update needs.'),
  override: z
    .object({
      groups: z.array(z.string()).describe('The groups whose members may override.'),
      user: text('Who has. The policy then holds nothing of this revision.'),
    })
    .optional()
    .describe('Who may let the update past the policy.'),
});

export const policyRecord = z
  .object({
    bindings: z.array(bindingSchema).optional().describe('The policies that bind the Rollout.'),
    unreadable: text('Why it is not known which policies bind it, or who has approved. That holds every update.'),
    routing: text(
      'A digest of its Services, routers and pod metadata at its last promotion, under a policy that asks for approval.',
    ),
    candidate: text('Identifies the revision that an approval or override would be for. Absent if there is none.'),
    firstDeploy: flag("The candidate is the Rollout's first revision, and is held before it has a ReplicaSet."),
    grants: z.array(requestSchema).optional().describe('The approvals and overrides that count for the candidate.'),
    unverified: flag('The admission policy that verifies names is not in force, so no approval or override counts.'),
  })
  .describe('Present while a RolloutPolicy binds the Rollout.');

export type Command = z.infer<typeof command>;
export type CommandRequest = z.infer<typeof requestSchema>;
export type RecordedCommand = z.infer<typeof recordedCommandSchema>;
export type LastSeen = z.infer<typeof lastSeen>;
export type Binding = z.infer<typeof bindingSchema>;
export type PolicyRecord = z.infer<typeof policyRecord>;
