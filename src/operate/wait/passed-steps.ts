import type { Rollout } from '../../api/rollout.ts';
import { isAborted, isUpdating } from '../../status/update.ts';
import { placeOf } from '../state/place.ts';
import { stepViews } from '../view/steps.ts';

export interface PassedStep {
  /** Counts from 1. */
  number: number;
  count: number;
  label: string;
  /** By a full promotion or a fast rollback. */
  skipped: boolean;
}

/** Gives each step of one revision once in each attempt, however many are passed between two readings. */
export class PassedSteps {
  #attempt: string | undefined;
  #told = 0;
  #isUpdate: boolean;

  /** `before` is the Rollout as it was when the wait began, and `hash` the revision's. */
  constructor(before: Rollout, hash: string) {
    const { stableRS, currentPodHash } = before.status ?? {};
    // A first deploy and a return to the stable have no steps, though the status counts them all as done.
    this.#isUpdate = stableRS !== undefined && stableRS !== hash;
    if (currentPodHash !== hash) return;
    this.#attempt = attemptOf(before);
    this.#told = isAborted(before) ? 0 : (before.status?.currentStepIndex ?? 0);
  }

  /** The Rollout's status must be current, and about this revision. */
  since(rollout: Rollout): PassedStep[] {
    this.#isUpdate ||= isUpdating(rollout);
    if (!this.#isUpdate || isAborted(rollout)) return [];
    const attempt = attemptOf(rollout);
    if (attempt !== this.#attempt) this.#told = 0;
    this.#attempt = attempt;

    const { promoteFull, duration } = rollout.status ?? {};
    const skipped = promoteFull === true || duration?.completionStatus?.startsWith('Fast') === true;
    const views = stepViews(rollout);
    const fresh = views
      .map(({ label }, i) => ({ number: i + 1, count: views.length, label, skipped }))
      .filter(({ number }, i) => number > this.#told && views[i]?.state === 'done');
    this.#told = fresh.at(-1)?.number ?? this.#told;
    return fresh;
  }
}

function attemptOf(rollout: Rollout): string {
  return `${placeOf(rollout).attempt} ${rollout.status?.currentStepHash}`;
}
