// Why a worker thread ended, and which of its calls are made again.

import type { Caller } from './calls.ts';

/**
 * Whose code was running at the end, as one call sees it.
 *
 * - `own`: this call's.
 * - `other`: another call's.
 * - `none`: that of no call, such as a module's own timer, or what an earlier call for the same object left behind.
 */
export type Blame = 'own' | 'other' | 'none';

export interface Ending {
  /** Fit for a status. */
  cause: string;
  /** It was terminated because it had stopped answering. */
  stalled: boolean;
  /** For whom the code that was running had been called. */
  culprit: Pick<Caller, 'namespace' | 'name'> | undefined;
}

/** The thread ended before the call did, which need not be that call's fault. */
export class ThreadEnded extends Error {
  readonly blame: Blame;
  readonly stalled: boolean;

  constructor(message: string, blame: Blame = 'none', stalled = false) {
    super(message);
    this.blame = blame;
    this.stalled = stalled;
  }
}

/** Memory runs out under whichever call happens to be running, so one crash proves nothing. */
const TRIES = 3;

/** Makes a call that is safe to repeat until it has ended by itself, has stalled its thread, or has seen it crash too often. */
export async function despiteOthers<T>(call: () => Promise<T>, onRetry?: (error: ThreadEnded) => void): Promise<T> {
  for (let suspicions = 0; ; ) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ThreadEnded) || (error.stalled && error.blame === 'own')) throw error;
      if (error.blame !== 'other' && ++suspicions === TRIES) throw error;
      onRetry?.(error);
    }
  }
}

/** It leaves out the error's message, which may hold a secret that only the thread knew to conceal. */
export function causeOfCrash(thrown: unknown): string {
  if (!(thrown instanceof Error)) return 'an uncaught exception';
  if ((thrown as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY') return 'it ran out of memory';
  const [stack, message] = [String(thrown.stack), String(thrown.message)];
  const frames = stack.includes(message) ? stack.slice(stack.indexOf(message) + message.length) : '';
  const place = /^ {4}at .*?([^/\s]+\.[cm]?js:\d+):\d+\)?$/m.exec(frames)?.[1];
  return `an uncaught ${/^\w+$/.exec(String(thrown.name))?.[0] ?? 'exception'}${place ? ` at ${place}` : ''}`;
}

/** How the log names a culprit. */
export function calledFor(culprit: Ending['culprit']): string | undefined {
  return [culprit?.namespace, culprit?.name].filter(Boolean).join('/') || undefined;
}
