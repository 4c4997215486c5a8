// Work whose size a user decides is written as functions from plain data to plain data, so that it can run on another thread.
import type { Clock } from '../../cluster/clock.ts';
import type { Cluster } from '../../cluster/port.ts';
import { type Pace, UNPACED } from '../../http/pace.ts';

/** On whose behalf a call is made. */
export interface Caller {
  /** The one that waits, and whose share of the scheduler's limits is used. */
  namespace: string;
  /** The object in that namespace, by which a caller that has ended a thread is known. */
  name?: string | undefined;
  cluster: Cluster;
  /** Aborts when the result is no longer wanted. */
  signal: AbortSignal;
}

/** All that a function has of the outside world. */
export interface Context {
  cluster: Cluster;
  /** Its timers stand still while the call waits for the scheduler, so that a wait is never taken for a slow server. */
  clock: Clock;
  signal: AbortSignal;
  pace: Pace;
}

/** Inputs and results must survive `structuredClone`. Of an error, only the message and an ApiError's fields do. */
export type Functions = Record<string, (input: never, context: Context) => Promise<unknown>>;

export interface Callee<F extends Functions> {
  call<Name extends keyof F & string>(name: Name, input: Parameters<F[Name]>[0], caller: Caller): ReturnType<F[Name]>;
}

/** For the embedded cluster, whose virtual clock would not wait for another thread. */
export function onThisThread<F extends Functions>(functions: F, clock: Clock): Callee<F> {
  return {
    call: (name, input, { cluster, signal }) =>
      functions[name]?.(input as never, { cluster, clock, signal, pace: UNPACED }) as ReturnType<F[typeof name]>,
  };
}
