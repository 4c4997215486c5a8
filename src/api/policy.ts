import { z } from 'zod';
import type { KubeObject } from './objects.ts';
import { flag, integer, labelSelector, objectFields, text, timestamp } from './schema/fields.ts';
import { canaryStrategy } from './schema/strategy.ts';

const freezeSchema = z.object({
  reason: z.string().describe('Why, for the people whose updates it holds.'),
  from: timestamp.optional().describe('When it begins. Default: it has begun.'),
  until: timestamp.optional().describe('When it ends. Default: never, which is an emergency stop.'),
  schedule: text(
    'When a repeating freeze begins, in the five fields of cron. It needs duration, and goes in place of from and until.',
  ),
  duration: text('How long it lasts from each time in schedule, such as 64h.'),
  timeZone: text('The time zone of schedule, such as Europe/Berlin. Default: UTC.'),
});

const groups = (description: string): z.ZodArray<z.ZodString> => z.array(z.string()).describe(description);

export const policySpecSchema = z.object({
  selector: labelSelector
    .optional()
    .describe('Selects the Rollouts that it applies to, and the Deployments that get its strategy. Default: all.'),
  namespaceSelector: labelSelector
    .optional()
    .describe(
      "Selects the namespaces that it applies to. Only a policy in the controller's namespace may have it. Default: its own.",
    ),
  freezes: z.array(freezeSchema).optional().describe('The times at which no update gains pods or traffic.'),
  approval: z
    .object({
      groups: groups('The groups whose members may approve.'),
      count: integer('How many different members must approve. Default: 1.'),
      aboveWeight: integer(
        'The percentage of the traffic, or of the pods where there is no router, that an update may have before it is approved. Default: 0.',
      ),
    })
    .optional()
    .describe('Who must approve a revision before it is released.'),
  override: z
    .object({ groups: groups('The groups whose members may override.') })
    .optional()
    .describe("Who may let one revision past this policy's freezes and approval."),
  strategy: z
    .object({
      canary: canaryStrategy.pick({ steps: true, analysis: true }).describe('Moves to the new pods in steps.'),
    })
    .optional()
    .describe('Releases each Deployment that has no Rollout and no serin.dev/canary in place, with this strategy.'),
  allowOptOut: flag('Leaves a Deployment with the label `serin.dev/opt-out: "true"` out of strategy.'),
});

export const policySchema = z
  .object({
    ...objectFields,
    spec: policySpecSchema.describe('Which Rollouts it applies to, and what it asks of them.'),
  })
  .describe(
    'Sets freezes, approvals and a default strategy for Rollouts, whose authors need have no right to edit it. Serin only.',
  );

export type PolicySpec = z.infer<typeof policySpecSchema>;
export type Freeze = z.infer<typeof freezeSchema>;

export interface RolloutPolicy extends KubeObject {
  spec: PolicySpec;
}

/** `NAMESPACE/NAME`, since a Rollout can be bound from two namespaces. */
export function policyName({ metadata }: KubeObject): string {
  return `${metadata.namespace}/${metadata.name}`;
}

/** Changes with the spec, and when the policy is created again. */
export function policyVersion({ metadata }: KubeObject): string {
  return `${metadata.uid}/${metadata.generation}`;
}
