/** Stands for a server's words, once a measurement has used a secret. */
export const NOT_SHOWN =
  "not shown, as a reply could repeat the metric's secret; see the server's log, or send the request yourself";

/**
 * An error that can be told of a request with a secret. Of any other error nothing is stored then, since no mask can
 * know every way in which a server may echo what it was sent.
 */
export class SafeError extends Error {
  /** It has no text from a reply: only Serin's words, the user's settings, numbers, and words from a fixed list. */
  readonly safeMessage: string;

  /** `message` may quote the server. */
  constructor(safeMessage: string, message = safeMessage) {
    super(message);
    this.safeMessage = safeMessage;
  }
}

/** It goes by the field and not the class, so that a plugin can set it without importing anything. */
export function safeMessageOf(error: unknown): string | undefined {
  const { safeMessage } = (error ?? {}) as Partial<SafeError>;
  return typeof safeMessage === 'string' ? safeMessage : undefined;
}

/** For the errors of code that is given no text from a reply. */
export function rethrowAsSafe(error: unknown): never {
  throw new SafeError((error as Error).message);
}

/** A server's word, if it is one of those that its API documents. */
export function oneOf(vocabulary: readonly string[], word: unknown): string | undefined {
  return vocabulary.find((known) => known === word);
}
