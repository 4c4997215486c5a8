import { z } from 'zod';
import type { KubeObject } from '../../api/objects.ts';
import { frozenCopy, reasonOf, returned, storable } from '../../api/plugin-values.ts';
import { withinTimeLimit } from '../../cluster/clock.ts';
import { notInstalled } from '../../core/model/plugins.ts';
import type { StepCall, StepReply } from '../../core/model/snapshot.ts';
import { installedOf, type Plugins } from '../../plugins/plugins.ts';
import type { Runtime } from '../../runtime/runtime.ts';

const TIME_LIMIT_MS = 30_000;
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

/** One Rollout's calls to step plugins. They run outside its passes and one at a time, so an Abort overtakes no Run. */
export class StepCalls {
  /** The last one. It counts only while the status awaits its turn. */
  reply: StepReply | undefined;
  readonly #runtime: Runtime;
  readonly #plugins: Plugins;
  readonly #wake: () => void;
  #underWay: AbortController | undefined;

  constructor(runtime: Runtime, plugins: Plugins, wake: () => void) {
    this.#runtime = runtime;
    this.#plugins = plugins;
    this.#wake = wake;
  }

  /** `seen` is the reply that the Decision knew of. One that has come since may make the call needless, or stale. */
  start(rollout: KubeObject, call: StepCall, seen: StepReply | undefined): void {
    if (this.#underWay || this.reply !== seen || this.#runtime.signal.aborted) return;
    this.#underWay = new AbortController();
    void this.#call(rollout, call, this.#underWay.signal);
  }

  stop(): void {
    this.#underWay?.abort();
  }

  async #call(rollout: KubeObject, call: StepCall, stopped: AbortSignal): Promise<void> {
    const { clock, signal } = this.#runtime;
    const tooLate = `it gave no answer within ${TIME_LIMIT_MS / 1000}s`;
    const answer = await withinTimeLimit({ clock, signal: stopped }, TIME_LIMIT_MS, tooLate, (limit) =>
      this.#ask(rollout, call, limit),
    ).catch((error: unknown) => ({ phase: 'Error' as const, message: reasonOf(error) }));
    this.#underWay = undefined;
    // A call that the controller's own end cut short is the next controller's to make.
    if (stopped.aborted || signal.aborted) return;
    this.reply = { ...answer, turn: call.turn, at: clock.now() };
    this.#wake();
  }

  async #ask(rollout: KubeObject, call: StepCall, signal: AbortSignal): Promise<z.infer<typeof result>> {
    const { name, operation, attempt, index, podHash, config, state } = call;
    const plugin = this.#plugins.steps?.get(name);
    if (!plugin) throw new Error(notInstalled(installedOf(this.#plugins), 'step', name));
    const id = [rollout.metadata.uid, podHash, attempt, index].join('-');
    const task = frozenCopy({ id, rollout, index, podHash, config, state });
    const tools = { cluster: this.#runtime.cluster, clock: this.#runtime.clock, signal };
    if (operation === 'Run') return returned('run', result, await plugin.run(task, tools));
    await (operation === 'Abort' ? plugin.abort?.(task, tools) : plugin.terminate?.(task, tools));
    return { phase: 'Successful' };
  }
}
