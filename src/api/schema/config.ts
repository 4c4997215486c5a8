import { z } from 'zod';
import { flag, integer } from './fields.ts';

const mode = z.enum(['Live', 'Snapshot']);
export const configKind = z.enum(['ConfigMap', 'Secret']);

export const configSettings = z
  .object({
    configMaps: mode
      .optional()
      .describe(
        'With Snapshot, each revision gets its own copy of the ConfigMaps that its pod template names, so that a change to one starts an update. Default: Live.',
      ),
    secrets: mode
      .optional()
      .describe(
        'With Snapshot, each revision gets its own copy of the Secrets that its pod template names. Default: Live.',
      ),
    overrides: z
      .array(
        z.object({
          kind: configKind.describe('ConfigMap or Secret.'),
          name: z.string().describe('Its name, as the pod template has it.'),
          mode: mode.describe('Live or Snapshot.'),
        }),
      )
      .optional()
      .describe('Gives single ConfigMaps or Secrets another mode than the rest.'),
    settleSeconds: integer(
      'How long the template and its snapshotted objects must be unchanged before an update starts, from 0 to 3,600. Default: 10.',
    ),
  })
  .describe('Makes the content of ConfigMaps and Secrets part of a revision. Serin only.');

export const copiesSchema = z.array(
  z.object({
    kind: configKind.describe('ConfigMap or Secret.'),
    name: z.string().describe("The original's name, as the submitted template has it."),
    copy: z.string().describe("The copy's name."),
  }),
);

/** `status.serin.config`. */
export const configRecord = z
  .object({
    observed: z
      .array(
        z.object({
          kind: configKind.describe('ConfigMap or Secret.'),
          name: z.string().describe('Its name.'),
          version: z.string().describe('Its resourceVersion, or nothing if it does not exist.'),
        }),
      )
      .optional()
      .describe('The originals that this status answers, as observedGeneration says of the spec.'),
    settling: flag('The template or its configuration has changed, and the update has yet to start.'),
    stable: z
      .object({
        hash: z.string().describe('Its pod hash.'),
        digest: z.string().describe('The digest of its template.'),
        copies: copiesSchema.describe('The copies that its pods get.'),
      })
      .optional()
      .describe('The stable revision, so that it comes back with its own content if its ReplicaSet is deleted.'),
    kinds: z.array(configKind).optional().describe('The kinds of which the Rollout may have copies.'),
  })
  .describe('Present while the Rollout takes snapshots of configuration, or still has some.');

export type ConfigSettings = z.infer<typeof configSettings>;
export type ConfigRecord = z.infer<typeof configRecord>;
export type ConfigKind = z.infer<typeof configKind>;
