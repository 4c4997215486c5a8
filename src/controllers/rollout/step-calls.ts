import type { KubeObject } from '../../api/objects.ts';
import { notInstalled } from '../../core/model/plugins.ts';
import type { StepCall, StepReply } from '../../core/model/snapshot.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { despiteOthers } from '../../runtime/threads/ended.ts';
import type { PluginCalls } from '../plugins/plugin-calls.ts';
import { errorAnswer, type StepAnswer } from '../plugins/stepping.ts';

/** One Rollout's calls to step plugins. They run outside its passes and one at a time, so an Abort overtakes no Run. */
export class StepCalls {
  /** The last one. It counts only while the status awaits its turn. */
  reply: StepReply | undefined;
  readonly #dependencies: Dependencies;
  readonly #plugins: PluginCalls;
  readonly #wake: () => void;
  #underWay: AbortController | undefined;

  constructor(dependencies: Dependencies, plugins: PluginCalls, wake: () => void) {
    this.#dependencies = dependencies;
    this.#plugins = plugins;
    this.#wake = wake;
  }

  /** `seen` is the reply that the Decision knew of. One that has come since may make the call needless, or stale. */
  start(rollout: KubeObject, call: StepCall, seen: StepReply | undefined): void {
    if (this.#underWay || this.reply !== seen || this.#dependencies.runtime.signal.aborted) return;
    this.#underWay = new AbortController();
    void this.#call(rollout, call, this.#underWay.signal);
  }

  stop(): void {
    this.#underWay?.abort();
  }

  async #call(rollout: KubeObject, call: StepCall, stopped: AbortSignal): Promise<void> {
    const { clock, signal } = this.#dependencies.runtime;
    const answer = await this.#ask(rollout, call, stopped).catch(errorAnswer);
    this.#underWay = undefined;
    // A call that the controller's own end cut short is the next controller's to make.
    if (stopped.aborted || signal.aborted) return;
    this.reply = { ...answer, turn: call.turn, at: clock.now() };
    this.#wake();
  }

  async #ask(rollout: KubeObject, call: StepCall, signal: AbortSignal): Promise<StepAnswer> {
    const { name, operation, attempt, index, podHash, config, state } = call;
    const plugin = this.#plugins.steps.get(name);
    if (!plugin) throw new Error(notInstalled(this.#plugins.installed(), 'step', name));
    const { namespace = '', uid } = rollout.metadata;
    const task = { id: [uid, podHash, attempt, index].join('-'), rollout, index, podHash, config, state };
    const caller = {
      namespace,
      name: rollout.metadata.name,
      cluster: this.#dependencies.clusterFor(namespace),
      signal,
    };
    return despiteOthers(() => plugin.call('step', { operation, task }, caller));
  }
}
