// One call to a step plugin, with its time limit.

import { z } from 'zod';
import { frozenCopy, reasonOf, returned, storable } from '../../api/plugin-values.ts';
import { withinTimeLimit } from '../../cluster/clock.ts';
import type { StepCall } from '../../core/model/snapshot.ts';
import type { Step, StepTask, StepTools } from '../../plugins/step.ts';
import type { Context } from '../../runtime/threads/calls.ts';

const TIME_LIMIT_MS = 30_000;
const TOO_LATE = `it gave no answer within ${TIME_LIMIT_MS / 1000}s`;
const LARGEST_STATE = 16 * 1024;

const result = z.object({
  phase: z.enum(['Running', 'Successful', 'Failed']),
  message: z.string().transform(storable).optional(),
  state: z
    .record(z.string(), z.unknown())
    .transform((state) => JSON.stringify(state))
    .refine((json) => Buffer.byteLength(json) <= LARGEST_STATE, `is over the limit of ${LARGEST_STATE / 1024} KiB`)
    .transform((json): Record<string, unknown> => JSON.parse(json))
    .optional(),
  requeueAfterMs: z.number().optional(),
});

export type StepAnswer = z.infer<typeof result> | { phase: 'Error'; message: string };

export interface StepErrand {
  operation: StepCall['operation'];
  task: StepTask;
}

export type Stepping = {
  /** Never rejects: whatever goes wrong is an answer in the phase Error. */
  step(errand: StepErrand, context: Context): Promise<StepAnswer>;
};

/** The time limit is kept on the plugin's thread, so a call does not run into it while another call stalls that. */
export function steppingWith(plugin: Step): Stepping {
  return {
    step: (errand, { cluster, clock, signal }) =>
      withinTimeLimit({ clock, signal }, TIME_LIMIT_MS, TOO_LATE, (limit) =>
        ask(plugin, errand, { cluster, clock, signal: limit }),
      ).catch(errorAnswer),
  };
}

export function errorAnswer(thrown: unknown): StepAnswer {
  return { phase: 'Error', message: reasonOf(thrown) };
}

async function ask(plugin: Step, errand: StepErrand, tools: StepTools): Promise<StepAnswer> {
  const task = frozenCopy(errand.task);
  if (errand.operation === 'Run') return returned('run', result, await plugin.run(task, tools));
  await (errand.operation === 'Abort' ? plugin.abort?.(task, tools) : plugin.terminate?.(task, tools));
  return { phase: 'Successful' };
}
