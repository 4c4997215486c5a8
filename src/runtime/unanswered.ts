// The core asks synchronously, while a router plugin answers from another thread, and a shard may have to read an object from the
// API server. So a question that has no answer yet is thrown. The core catches nothing but UnusableObject, so no result, and
// nothing that is memoised, can rest on a missing answer.

import { type Clock, sleep } from '../cluster/clock.ts';

export class Unanswered extends Error {
  /** Resolves when the question is worth asking again. */
  readonly answered: Promise<void>;

  constructor(answered: Promise<void>) {
    super('a router plugin or the API server has yet to answer');
    this.answered = answered;
  }
}

/** A pass holds one of the scheduler's workers, which must not be spent on waiting for a plugin that loops. */
const PATIENCE_MS = 200;

/** Does the work again from its start after each answer. It rejects with Unanswered if they take long. */
export async function withAnswers<T>(clock: Clock, work: () => T | Promise<T>): Promise<T> {
  let done: AbortController | undefined;
  let tooLong: Promise<false> | undefined;
  try {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof Unanswered)) throw error;
        done ??= new AbortController();
        tooLong ??= sleep(clock, PATIENCE_MS, done.signal).then(() => false);
        if (!(await Promise.race([tooLong, error.answered.then(() => true)]))) throw error;
      }
    }
  } finally {
    done?.abort();
  }
}
