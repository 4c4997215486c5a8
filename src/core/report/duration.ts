import type { RolloutStatus } from '../../api/rollout.ts';
import { parseTime, timestampInSeconds } from '../../api/time.ts';
import { inconclusiveChecks } from '../model/holds.ts';
import { abortOf, currentStep, type ObservedState, updating } from '../model/state.ts';
import { isRollback } from '../progress/rollback.ts';

type Duration = NonNullable<RolloutStatus['duration']>;

/** How long the latest attempt at an update took, how much of that it waited for a person, and how it ended. */
export function durationOf(state: ObservedState, arrived: boolean): Duration | undefined {
  const { rollout, current, stable, now } = state;
  const attempt = attemptOf(state);
  if (!attempt || attempt.finishedAt) return attempt;

  const promotion = rollout.status?.promoteFull ? 'FastPromoted' : 'Promoted';
  const completionStatus = abortOf(state)
    ? 'Aborted'
    : (attempt.completionStatus ?? (current === stable ? promotion : undefined));
  const finished = abortOf(state) !== undefined || (current === stable && arrived);
  const waitsForPerson =
    rollout.spec.paused ||
    inconclusiveChecks(state).length > 0 ||
    state.holds.some(({ reason }) => reason === 'approval') ||
    state.guard.record?.paused === true ||
    (updating(state)?.atStep.state === 'paused' && currentStep(state)?.pause?.duration === undefined);
  const timed = withPause(attempt, !finished && waitsForPerson, now);
  return { ...timed, completionStatus, finishedAt: finished ? timestampInSeconds(now) : undefined };
}

/** A new template or a retry begins one. A rollback in the middle of an update is that same attempt's outcome. */
function attemptOf({ rollout, revisions, current, update, now }: ObservedState): Duration | undefined {
  const { duration: last, currentPodHash, stableRS } = rollout.status ?? {};
  const running = last?.rolloutStartedAt && !last.finishedAt ? last : undefined;
  const fresh = { rolloutStartedAt: timestampInSeconds(now) };
  if (currentPodHash === current.hash)
    return running ?? (stableRS !== current.hash && update.phase !== 'aborted' ? fresh : last);
  const stable = revisions.find(({ hash }) => hash === stableRS);
  if (stable === current || update.start === 'fast-rollback')
    return { ...(running ?? fresh), completionStatus: 'FastRolledBack' };
  return stable && isRollback(current, stable) ? { ...(running ?? fresh), completionStatus: 'RolledBack' } : fresh;
}

function withPause(attempt: Duration, paused: boolean, now: number): Duration {
  const since = parseTime(attempt.manualPauseStartedAt);
  if (since === undefined) return paused ? { ...attempt, manualPauseStartedAt: timestampInSeconds(now) } : attempt;
  if (paused) return attempt;
  const total = (attempt.totalManualPauseDurationSeconds ?? 0) + Math.max(0, Math.floor((now - since) / 1000));
  return { ...attempt, manualPauseStartedAt: undefined, totalManualPauseDurationSeconds: total };
}
