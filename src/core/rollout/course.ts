// Where an update stands, and how people's commands change that. A command is an edit of the spec or a patch of the status.
import type { CanaryStep, Rollout, RolloutStatus } from '../../api/rollout.ts';
import { stepHash } from '../../api/step-hash.ts';
import { clamp } from '../capacity/limits.ts';
import { memoise } from '../memoise.ts';
import { parseTime } from '../time.ts';
import type { Revision, Revisions } from './revisions.ts';

export const STEP_PAUSE = 'CanaryPauseStep';

export interface Course {
  /** The current revision itself when no update is under way. */
  stable: Revision;
  /** The number of steps once they have all been passed. */
  step: number;
  pause?: { state: 'waiting'; since: number } | { state: 'promoted' } | undefined;
  abort?: { at: number; timedOut?: boolean } | undefined;
  promoteFull?: boolean | undefined;
  /** The steps start from the first in this pass: for a new template, new steps or a retry. */
  starting?: boolean | undefined;
  /** With `pingPong`, which of the two Services is the stable one. */
  stableSide: 'ping' | 'pong';
  stableShrunk?: boolean | undefined;
  stableAiling?: boolean | undefined;
}

const hashOfSteps = memoise(stepHash as (steps: readonly CanaryStep[]) => string);

export function currentStepHash({ spec }: Rollout): string {
  const steps = spec.strategy?.canary?.steps;
  return steps ? hashOfSteps(steps) : stepHash(undefined);
}

/** The recorded course, changed by whatever people have asked for since. */
export function courseOf(rollout: Rollout, { all, current }: Revisions, now: number): Course {
  const status = rollout.status ?? {};
  const end = rollout.spec.strategy?.canary?.steps?.length ?? 0;
  const base: Course = {
    // On the first deploy there is nothing to compare with or go back to.
    stable: all.find((revision) => revision.hash === status.stableRS) ?? current,
    step: 0,
    stableSide: status.canary?.stablePingPong === 'pong' ? 'pong' : 'ping',
    stableShrunk: status.serin?.stableShrunk,
  };
  if (base.stable === current) return { ...base, step: end };
  if (status.currentPodHash !== current.hash) return { ...base, starting: true };

  // An abort and a full promotion that are seen together for the first time are an abort.
  const abortedAt = parseTime(status.abortedAt);
  if (status.abort && !(status.promoteFull && abortedAt !== undefined))
    return { ...base, abort: { at: abortedAt ?? now } };

  const stableAiling = status.serin?.stableAiling;
  if (status.promoteFull) return { ...base, step: end, promoteFull: true, stableAiling };
  if (abortedAt !== undefined || status.currentStepHash !== currentStepHash(rollout))
    return { ...base, starting: true };
  return { ...base, step: clamp(status.currentStepIndex ?? 0, 0, end), pause: pauseOf(status, now), stableAiling };
}

/** A promote clears the pause conditions and leaves `controllerPause`, which tells it from a pause not yet begun. */
function pauseOf(status: RolloutStatus, now: number): Course['pause'] {
  const condition = status.pauseConditions?.find(({ reason }) => reason === STEP_PAUSE);
  if (condition) return { state: 'waiting', since: parseTime(condition.startTime) ?? now };
  return status.controllerPause ? { state: 'promoted' } : undefined;
}

export function aborted({ stable, stableSide, stableShrunk }: Course, now: number): Course {
  return { stable, stableSide, stableShrunk, step: 0, abort: { at: now, timedOut: true } };
}
