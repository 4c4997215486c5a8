// Where an update stands, and how people's commands change that. A command is an edit of the spec or a patch of the status.

import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import { lastAttempt } from '../checks/checks.ts';
import { hasChecks } from '../checks/roles.ts';
import { hasPluginSteps } from '../checks/step-plugins.ts';
import { clamp } from '../model/limits.ts';
import { recordedSide } from '../model/routing.ts';
import type { Aborted, UpdateState, Updating } from '../model/state.ts';
import { currentStepHash, pauseReason, recordedStep, stepsOf } from '../model/strategy.ts';
import type { Observation } from '../observe/observe.ts';
import { ANY_TEMPLATE } from '../observe/revisions.ts';
import { isFastRollback } from './rollback.ts';

/** The state that the status records, changed by whatever people have asked for since. */
export function updateStateOf(observation: Observation, now: number): UpdateState {
  const { rollout, ownedChecks } = observation;
  const isCounted = hasChecks(rollout) || hasPluginSteps(rollout);
  const { attempt = lastAttempt(ownedChecks), fastTrack } = rollout.status?.serin ?? {};
  const update = commanded(observation, isCounted ? attempt : undefined, now);
  if (update.phase !== 'updating') return update;
  if (rollout.metadata.deletionTimestamp) return aborted(update, now, 'the Rollout is being deleted');
  if (!isCounted) return update;
  if (update.start) return { ...update, attempt: attempt + 1, fastTrack: update.start === 'fast-rollback' };
  return fastTrack ? { ...update, fastTrack, step: stepsOf(rollout).length, atStep: REACHING } : update;
}

export const REACHING: Updating['atStep'] = { state: 'reaching' };

function commanded({ rollout, revisions, faults }: Observation, attempt: number | undefined, now: number): UpdateState {
  const { all, current, stable, isNew, waiting } = revisions;
  const status = rollout.status ?? {};
  const end = stepsOf(rollout).length;
  const record = {
    attempt,
    stableSide: recordedSide(rollout),
    stableShrunk: status.serin?.stableShrunk,
    abortedTemplate: abortedWhileWaiting(status, waiting),
  };
  if (stable === current) return { phase: 'completed', step: end, ...record };
  const abortedAt = isNew ? undefined : parseTime(status.abortedAt);
  // An abort and a full promotion that are seen together for the first time are an abort.
  const isAborted = isNew
    ? abortsTemplate(status, current.blueprint?.digest)
    : status.abort && !(status.promoteFull && abortedAt !== undefined);
  if (isAborted) return { phase: 'aborted', step: 0, at: abortedAt ?? now, isNew: abortedAt === undefined, ...record };

  const first: Updating = { phase: 'updating', step: 0, atStep: REACHING, ...record };
  if (isNew && isFastRollback(rollout, all, current, stable, now))
    return { ...first, start: 'fast-rollback', step: end };
  if (isNew) return { ...first, start: 'first-step' };
  const stableUnhealthy = status.serin?.stableAiling;
  if (status.promoteFull)
    return { ...first, step: end, promoteFull: true, stableUnhealthy, abortedTemplate: undefined };
  if (abortedAt !== undefined || hasNewSteps(rollout) || faults.lostStatus) return { ...first, start: 'first-step' };
  const step = clamp(recordedStep(rollout), 0, end);
  return { ...first, step, atStep: pauseAt(rollout, step, now), stableUnhealthy };
}

export function hasNewSteps(rollout: Rollout): boolean {
  return (rollout.status?.currentStepHash || undefined) !== currentStepHash(rollout);
}

/** An abort that is not yet on record may have been meant for a template that came just before it, so it goes for that. */
function abortsTemplate({ abort, abortedAt, serin }: RolloutStatus, digest: string | undefined): boolean {
  const isRemembered = serin?.abortedTemplate !== undefined && [digest, ANY_TEMPLATE].includes(serin.abortedTemplate);
  return abort === true && (abortedAt === undefined || isRemembered);
}

/** What to remember of an abort until the template that waits can start. */
function abortedWhileWaiting(status: RolloutStatus, waiting: string | undefined): string | undefined {
  if (waiting === undefined || !status.abort) return undefined;
  if (abortsTemplate(status, waiting)) return waiting;
  return waiting === ANY_TEMPLATE ? status.serin?.abortedTemplate : undefined;
}

/**
 * A promote clears the pause conditions and leaves `controllerPause`, which tells it from a pause not yet begun. A patch that
 * also moves the step on has spent itself on the step before, so a promote counts only at the step that Serin recorded.
 */
function pauseAt(rollout: Rollout, step: number, now: number): Updating['atStep'] {
  if (!stepsOf(rollout)[step]?.pause) return REACHING;
  const { pauseConditions = [], controllerPause, serin } = rollout.status ?? {};
  const recordedAt = serin?.progress?.step;
  const condition = pauseConditions.find(({ reason }) => reason === pauseReason(rollout));
  if (condition && (recordedAt ?? step) === step)
    return { state: 'paused', since: parseTime(condition.startTime) ?? now };
  return controllerPause && pauseConditions.length === 0 && recordedAt === step ? { state: 'promoted' } : REACHING;
}

export function aborted(
  { stableSide, stableShrunk, attempt, abortedTemplate }: Updating,
  at: number,
  cause: string,
): Aborted {
  return { phase: 'aborted', step: 0, at, cause, isNew: true, stableSide, stableShrunk, attempt, abortedTemplate };
}
