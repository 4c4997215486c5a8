import type { Measurement } from '../api/analysis.ts';
import type { Observation } from '../core/analysis/observation.ts';
import { SafeError } from '../core/analysis/safe-error.ts';
import type { Reply } from '../http/message.ts';

export interface RateLimit {
  vendor: string;
  /** What it is called, in Serin's words and not the server's: `the rate limit on queries`. */
  name: string;
  /** How long it lasts. NaN where the server should have said so, and did not. */
  seconds: number;
}

/** For a server that does not say when its limit ends. */
export const BACK_OFF_SECONDS = 5;

const MOST_WAITS = 3;
const LONGEST_WAIT_SECONDS = 60;

/** A whole organisation shares a limit, so meeting it says nothing of the release. A short wait is not an error. */
export function awaitReset(
  reply: Reply,
  { vendor, name, seconds }: RateLimit,
  pending: Measurement | undefined,
  now: number,
): Observation {
  const waits = Number(pending?.metadata?.rateLimitWaits ?? 0);
  if (!(seconds <= LONGEST_WAIT_SECONDS && waits < MOST_WAITS)) {
    const fix = `measure less often, or ask ${vendor} to raise it`;
    throw new SafeError(`${reply.from} answered ${reply.status}: ${name} is reached; ${fix}`);
  }
  const notes = { message: `${vendor} says ${name} is reached`, metadata: { rateLimitWaits: String(waits + 1) } };
  return { type: 'pending', resumeAt: now + Math.max(seconds, 1) * 1000, ...notes, safe: notes };
}
