import type { Rollout } from '../../api/rollout.ts';
import type { Decision } from '../../core/report/decision.ts';
import { isTally } from '../../core/report/tally.ts';

/** With the queue's gathering before and after, a second. */
const LONGEST_DELAY_MS = 900;

/** Lets one Rollout's counts of pods go unreported for a moment, so that a burst of them costs one write or none. */
export class TallyDelay {
  #dueAt: number | undefined;

  /** Until when this Decision's writes can wait. Pass none if it has none. */
  heldUntil(rollout: Rollout, decision: Decision | undefined, now: number): number | undefined {
    const dueAt = Math.min(this.#dueAt ?? Infinity, now + LONGEST_DELAY_MS);
    this.#dueAt = decision && now < dueAt && isOnlyTally(rollout, decision) ? dueAt : undefined;
    return this.#dueAt;
  }
}

function isOnlyTally({ status: stored = {} }: Rollout, { status, chains, events, stepCall }: Decision): boolean {
  return chains.length + events.length === 0 && !stepCall && isTally(stored, status);
}
