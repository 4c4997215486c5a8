import type { KubeObject } from '../api/objects.ts';
import type { Tools } from '../providers/provider.ts';

/**
 * A canary step. A controller that is killed makes its last call again, so each method must be safe to repeat.
 *
 * A Rollout has one call under way at a time, and a retry or a new update runs its steps only after the earlier ones have
 * been ended. An abort moves pods and traffic without waiting for any call. No call is made for a Rollout that has been
 * deleted, or whose spec is refused outright.
 */
export interface Step {
  /**
   * Called until it gives Successful, which passes the step, or Failed, which aborts. If it throws or takes 30 seconds, it
   * is tried again after 5 seconds, doubling up to a minute.
   */
  run(task: StepTask, tools: StepTools): Promise<StepResult>;
  /** The update has gone on, or been replaced, before `run` gave either. It is not tried again if it throws. */
  terminate?(task: StepTask, tools: StepTools): Promise<void>;
  /** The update was aborted after `run` had begun, and not failed. Later steps go first. It is not tried again if it throws. */
  abort?(task: StepTask, tools: StepTools): Promise<void>;
}

export interface StepTask {
  /** The same in every call for this step in this attempt at an update, and in no other. */
  id: string;
  /** As it is now, which for `terminate` and `abort` may be with another template. */
  rollout: KubeObject;
  /** The step's index, and the pod hash of the revision that it ran for. */
  index: number;
  podHash: string;
  /** The step's `config`, as it was when the step began. */
  config: unknown;
  /** The last state that `run` gave. */
  state: Readonly<Record<string, unknown>> | undefined;
}

export type StepTools = Pick<Tools, 'cluster' | 'clock' | 'signal'>;

export interface StepResult {
  phase: 'Running' | 'Successful' | 'Failed';
  message?: string;
  /** Up to 16 KiB of JSON. It and the message are stored in the Rollout's status as they are, so neither may hold a secret. */
  state?: Record<string, unknown>;
  /** For Running: how long until the next call, from 1 second to a day. Default: 10 seconds. */
  requeueAfterMs?: number;
}
