import { setTimeout as delay } from 'node:timers/promises';

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

/**
 * Polls until `check` returns something truthy, and returns that. A throw counts as "not yet", and the last one is
 * reported on timeout. `what` completes "Timed out waiting for …"; as a function it can describe the last state seen.
 */
export async function waitFor<T>(
  what: string | (() => string | Promise<string>),
  check: () => T | Promise<T>,
  {
    timeoutMs = 45_000,
    intervalMs = 100,
    signal,
  }: { timeoutMs?: number; intervalMs?: number; signal?: AbortSignal } = {},
): Promise<Truthy<T>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    signal?.throwIfAborted();
    let cause: unknown;
    try {
      const result = await check();
      if (result) return result as Truthy<T>;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) {
      const subject = typeof what === 'string' ? what : await what();
      throw new Error(`Timed out waiting for ${subject}${cause ? `: ${(cause as Error).message}` : ''}`, { cause });
    }
    await delay(intervalMs);
  }
}
