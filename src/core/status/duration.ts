import type { RolloutStatus } from '../../api/rollout.ts';
import { parseTime, timestampInSeconds } from '../../api/time.ts';
import { isRollback } from '../rollout/rollback.ts';
import type { Scene } from '../rollout/scene.ts';
import { inconclusiveOf } from '../rollout/trials/trials.ts';

type Duration = NonNullable<RolloutStatus['duration']>;

/** How long the latest attempt at an update took, how much of that it waited for a person, and how it ended. */
export function durationOf(scene: Scene, arrived: boolean): Duration | undefined {
  const { rollout, course, current, stable, steps, now } = scene;
  const attempt = attemptOf(scene);
  if (!attempt || attempt.finishedAt) return attempt;

  const promotion = rollout.status?.promoteFull ? 'FastPromoted' : 'Promoted';
  const completionStatus = course.abort
    ? 'Aborted'
    : (attempt.completionStatus ?? (current === stable ? promotion : undefined));
  const finished = course.abort !== undefined || (current === stable && arrived);
  const step = steps[course.step];
  const waitsForPerson =
    rollout.spec.paused ||
    inconclusiveOf(scene.trials).length > 0 ||
    (course.pause?.state === 'waiting' && step?.pause && step.pause.duration === undefined);
  const timed = withPause(attempt, !finished && waitsForPerson === true, now);
  return { ...timed, completionStatus, finishedAt: finished ? timestampInSeconds(now) : undefined };
}

/** A new template or a retry begins one. A rollback in the middle of an update is that same attempt's outcome. */
function attemptOf({ rollout, revisions, current, course, now }: Scene): Duration | undefined {
  const { duration: last, currentPodHash, stableRS } = rollout.status ?? {};
  const running = last?.rolloutStartedAt && !last.finishedAt ? last : undefined;
  const fresh = { rolloutStartedAt: timestampInSeconds(now) };
  if (currentPodHash === current.hash) return running ?? (stableRS !== current.hash && !course.abort ? fresh : last);
  const stable = revisions.find(({ hash }) => hash === stableRS);
  if (stable === current || course.skipped) return { ...(running ?? fresh), completionStatus: 'FastRolledBack' };
  return stable && isRollback(current, stable) ? { ...(running ?? fresh), completionStatus: 'RolledBack' } : fresh;
}

function withPause(attempt: Duration, paused: boolean, now: number): Duration {
  const since = parseTime(attempt.manualPauseStartedAt);
  if (since === undefined) return paused ? { ...attempt, manualPauseStartedAt: timestampInSeconds(now) } : attempt;
  if (paused) return attempt;
  const total = (attempt.totalManualPauseDurationSeconds ?? 0) + Math.max(0, Math.floor((now - since) / 1000));
  return { ...attempt, manualPauseStartedAt: undefined, totalManualPauseDurationSeconds: total };
}
