import { z } from 'zod';
import { flag, integer, text } from './fields.ts';

export const guardSettings = z
  .object({
    // kubectl sends a bare `Off` as false, and a CRD has no other way to allow both a string and a boolean.
    action: z.unknown().optional().meta({
      description: 'What to do when the new pods keep crashing: Abort, Pause or Off. Default: Abort.',
      'x-kubernetes-preserve-unknown-fields': true,
    }),
    restarts: integer('The fewest crashes on which the action is taken. Default: 3.'),
    upSeconds: integer('How long a pod that has crashed must be ready before the update goes on. Default: 60.'),
  })
  .describe(
    'Holds an update after a crash of its pods, and stops one whose pods keep crashing. It is on unless action is Off. Serin only.',
  );

const count = (description: string): z.ZodInt32 => z.int32().describe(description);

/** `status.serin.guard`. A pod shows only its last exit, and goes with an abort, so the crashes are counted here. */
export const guardRecord = z
  .object({
    podHash: z.string().describe('The candidate that this is about.'),
    crashes: count("The crashes of the candidate's pods."),
    stableCrashes: count("The crashes of the stable's pods in the same time."),
    inARow: z
      .number()
      .describe("The candidate's latest crashes that each ended a short run, with none of the stable's between."),
    evidence: z.number().describe('The log of the likelihood ratio that the candidate crashes more than the stable.'),
    stableShare: z.number().describe("The largest share of the stable's pods that have been recovering at once."),
    restarts: z
      .record(z.string(), z.int32())
      .optional()
      .describe('For each pod that has restarted, by the end of its uid: how many restarts have been looked at.'),
    last: z
      .object({
        container: z.string().describe('Its container.'),
        reason: z.string().describe('How it ended.'),
        at: z.string().describe('When it happened.'),
      })
      .optional()
      .describe("The candidate's latest crash."),
    suspectedAt: text('Since when the crashes have been enough to act on.'),
    acceptedAt: text('When a person last promoted the update past its crashes.'),
    paused: flag('The guard has paused the update.'),
    sawPromote: flag('A promote of the present pause has been seen, and passes no crash that comes after it.'),
    promoted: flag('Set it to promote the update past the crashes so far.'),
  })
  .describe('Present during an update in which a pod has crashed.');

export type GuardRecord = z.infer<typeof guardRecord>;
