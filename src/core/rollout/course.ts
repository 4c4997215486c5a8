// Where an update stands, and how people's commands change that. A command is an edit of the spec or a patch of the status.

import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import { clamp } from '../capacity/limits.ts';
import type { Snapshot } from '../decision.ts';
import { recordedSide, type StableSide } from '../traffic/routing.ts';
import { hasPluginSteps } from './plugins/steps.ts';
import { ANY_TEMPLATE, type Revision } from './revisions.ts';
import { isFastRollback } from './rollback.ts';
import { currentStepHash, pauseReason, recordedStep, stepsOf } from './strategy.ts';
import type { Subject } from './subject.ts';
import { hasTrials } from './trials/roles.ts';
import { lastAttempt } from './trials/trials.ts';

export interface Course {
  /** The current revision itself when no update is under way. */
  stable: Revision;
  /** The number of steps once they have all been passed. */
  step: number;
  pause?: { state: 'waiting'; since: number } | { state: 'promoted' } | undefined;
  /** It is new in the pass that records it. The cause is known only then, and only if Serin itself aborts. */
  abort?: { at: number; isNew: boolean; cause?: string } | undefined;
  /** The digest of a template that has been aborted before it could start. */
  abortedTemplate?: string | undefined;
  promoteFull?: boolean | undefined;
  /** The steps start from the first in this pass: for a new template, new steps or a retry. */
  starting?: boolean | undefined;
  /** A rollback that skips the steps begins in this pass. */
  skipped?: boolean | undefined;
  /** The update is such a rollback, and skips analysis too. */
  fastTrack?: boolean | undefined;
  /** The step's analysis, experiment or plugin begins in this pass. */
  begins?: boolean | undefined;
  /** Counts the starts, in a Rollout that has analyses, experiments or plugin steps. */
  attempt?: number | undefined;
  /** With `pingPong`, which of the two Services is the stable one. */
  stableSide: StableSide;
  stableShrunk?: boolean | undefined;
  stableAiling?: boolean | undefined;
}

/** The recorded course, changed by whatever people have asked for since. */
export function courseOf(subject: Subject, snapshot: Snapshot): Course {
  const { rollout, revisions } = subject;
  const asked = commanded(subject, snapshot.now);
  const isAbandoned = rollout.metadata.deletionTimestamp && asked.stable !== revisions.current && !asked.abort;
  const course = isAbandoned ? aborted(asked, snapshot.now, 'the Rollout is being deleted') : asked;
  if (!hasTrials(rollout) && !hasPluginSteps(rollout)) return course;
  const { attempt = lastAttempt(snapshot, rollout), fastTrack } = rollout.status?.serin ?? {};
  if (course.starting) return { ...course, attempt: attempt + 1, fastTrack: course.skipped || undefined };
  const goesOn = fastTrack && !course.abort && course.stable !== revisions.current;
  return goesOn ? { ...course, attempt, fastTrack, step: stepsOf(rollout).length } : { ...course, attempt };
}

function commanded({ rollout, revisions, recovery }: Subject, now: number): Course {
  const { all, current, stable, isNew, waiting } = revisions;
  const status = rollout.status ?? {};
  const end = stepsOf(rollout).length;
  const base: Course = {
    stable,
    step: 0,
    stableSide: recordedSide(rollout),
    stableShrunk: status.serin?.stableShrunk,
    abortedTemplate: abortedWhileWaiting(status, waiting),
  };
  if (stable === current) return { ...base, step: end };
  if (isNew) {
    if (abortsTemplate(status, current.blueprint?.digest)) return { ...base, abort: { at: now, isNew: true } };
    const skipped = isFastRollback(rollout, all, current, stable, now);
    return { ...base, starting: true, skipped, step: skipped ? end : 0 };
  }

  // An abort and a full promotion that are seen together for the first time are an abort.
  const abortedAt = parseTime(status.abortedAt);
  if (status.abort && !(status.promoteFull && abortedAt !== undefined))
    return { ...base, abort: { at: abortedAt ?? now, isNew: abortedAt === undefined } };

  const stableAiling = status.serin?.stableAiling;
  if (status.promoteFull) return { ...base, step: end, promoteFull: true, stableAiling, abortedTemplate: undefined };
  const newSteps = (status.currentStepHash || undefined) !== currentStepHash(rollout);
  if (abortedAt !== undefined || newSteps || recovery) return { ...base, starting: true };
  const step = clamp(recordedStep(rollout), 0, end);
  return { ...base, step, pause: pauseOf(rollout, step, now), stableAiling };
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
function pauseOf(rollout: Rollout, step: number, now: number): Course['pause'] {
  const { pauseConditions = [], controllerPause, serin } = rollout.status ?? {};
  const recordedAt = serin?.progress?.step;
  const condition = pauseConditions.find(({ reason }) => reason === pauseReason(rollout));
  if (condition && (recordedAt ?? step) === step)
    return { state: 'waiting', since: parseTime(condition.startTime) ?? now };
  return controllerPause && pauseConditions.length === 0 && recordedAt === step ? { state: 'promoted' } : undefined;
}

export function aborted(course: Course, at: number, cause: string): Course {
  const { stable, stableSide, stableShrunk, attempt, abortedTemplate } = course;
  return { stable, stableSide, stableShrunk, attempt, abortedTemplate, step: 0, abort: { at, cause, isNew: true } };
}

export function restarted({ stable, stableSide, stableShrunk, attempt = 0 }: Course): Course {
  return { stable, stableSide, stableShrunk, attempt: attempt + 1, step: 0, starting: true };
}
