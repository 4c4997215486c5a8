import { describeRef } from '../../api/kinds.ts';
import { parseTime, timestampInSeconds } from '../../api/time.ts';
import { counted } from '../../api/words.ts';
import { describeCrashes, podTrouble } from '../guard/words.ts';
import { conditionOf, type Finding, truth } from '../model/conditions.ts';
import type { Hold } from '../model/holds.ts';
import { sum } from '../model/limits.ts';
import { countedRevisions } from '../model/selection.ts';
import { abortOf, isUpdating, type ObservedState } from '../model/state.ts';
import { LIST_FAILED } from '../model/unread.ts';
import { dueAt } from '../progress/deadline.ts';
import { describeBlocker } from './blockers.ts';
import { causeOfAbort, causeOfTimeout } from './cause.ts';
import { crashFindings, stableCrashing } from './crashes.ts';
import type { Evaluation } from './decision.ts';
import { awaitedTemplate, describeHold } from './holds.ts';
import { afterAbort } from './replacements.ts';
import { specFault, stableLost, troublesOf, unselected } from './troubles.ts';

/** How the Rollout is doing: its phase, its message and its Progressing condition, which must agree. */
export interface Verdict {
  phase: 'Healthy' | 'Progressing' | 'Paused' | 'Degraded';
  message: string | undefined;
  /** Why it has failed, if it has. */
  cause?: string | undefined;
  progressing: Omit<Finding, 'type'>;
}

export function verdictOf(evaluation: Evaluation, failure: string | undefined): Verdict {
  const verdict = verdictOfCurrent(evaluation, failure);
  if (!evaluation.state.isSettling) return verdict;
  // Whoever waits for the change would take the last revision's success, pause or abort for its outcome.
  const message = `waiting for ${awaitedTemplate(evaluation.state)}${failure ? `; ${failure}` : ''}`;
  return { ...verdict, phase: 'Progressing', message };
}

function verdictOfCurrent({ state, blocker, progress }: Evaluation, failure: string | undefined): Verdict {
  const name = describeRef(state.current.ref);
  // A strategy that was kept has no blocker in the pass that brings the last approval, and yet the update is not over.
  const isKept = isUpdating(state) && state.policy.isStrategyKept;
  const awaited = blocker ? describeBlocker(blocker, state) : isKept && 'waiting for the new strategy to take effect';
  const refusal = failure ?? replicaFailure(state)?.message;
  const restarting =
    state.restart && `rollout is restarting: ${counted(state.restart.left, 'pod')} still older than restartAt`;
  const stray = unselected(state)?.message;
  const waitsFor =
    [...(isUpdating(state) ? [awaited, restarting] : [restarting, awaited]), stray].filter(Boolean).join('; ') ||
    undefined;
  const wait = waitsFor && (refusal ? `${waitsFor}; ${refusal}` : waitsFor);
  const degraded = (reason: string, message: string): Verdict => ({
    phase: 'Degraded',
    message: `${reason}: ${message}${wait ? `; ${wait}` : ''}`,
    progressing: { status: 'False', reason, message },
  });

  const [lost, fault] = [stableLost(state), specFault(state)];
  const told = (finding: Finding | undefined): string | undefined => finding && `${finding.reason}: ${finding.message}`;
  const messageOf = (...parts: (string | undefined)[]): string => [told(lost), ...parts].filter(Boolean).join('; ');
  if (abortOf(state)) {
    const cause = causeOfAbort(state);
    const verdict = degraded('RolloutAborted', abortMessage(state, cause));
    return { ...verdict, cause, message: messageOf(verdict.message, afterAbort(state), told(fault)) };
  }
  const worst = lost ?? fault;
  if (worst?.type === LIST_FAILED) {
    const progressing = { status: 'Unknown', reason: worst.reason, message: worst.message };
    return { phase: 'Progressing', message: messageOf(told(fault), refusal), progressing };
  }
  if (worst) return { ...degraded(worst.reason, worst.message), message: messageOf(told(fault), refusal) };
  const since = parseTime(progress?.at);
  const done = { status: 'True', reason: 'NewReplicaSetAvailable', message: `${name} has successfully progressed.` };
  const pause = state.holds.find(({ blocks }) => blocks.includes('deadline'));
  // With nothing under way, there is no progress to pause.
  if (pause && !state.leaving)
    return { ...paused(state, pause, stray), ...(since === undefined && { progressing: done }) };
  if (state.now >= dueAt(state, progress)) {
    const cause = causeOfTimeout(state);
    return {
      ...degraded('ProgressDeadlineExceeded', `${cause ? `${cause}, and ` : ''}${name} has timed out progressing`),
      cause,
    };
  }
  // At rest a list of pods lasts for one pass unless the stable keeps crashing, so what it showed would come and go in the message.
  const loop = isUpdating(state) ? undefined : stableCrashing(state);
  const trouble = isUpdating(state) || loop ? (podTrouble(state, false) ?? loop?.message) : undefined;
  return {
    phase: wait ? 'Progressing' : 'Healthy',
    message: wait && [wait, trouble].filter(Boolean).join('; '),
    progressing:
      since === undefined
        ? done
        : {
            status: 'True',
            reason: 'ReplicaSetUpdated',
            message: `${name} is progressing.`,
            lastUpdateTime: timestampInSeconds(since),
          },
  };
}

/** The condition stays as it is, since an abort that another controller recorded has its cause only there. */
function abortMessage(state: ObservedState, cause: string | undefined): string {
  const last = conditionOf(state.rollout.status?.conditions, 'Progressing');
  if (!abortOf(state)?.isNew && last?.reason === 'RolloutAborted') return last.message;
  return `Rollout aborted update to revision ${state.current.number}${cause ? `: ${cause}` : ''}`;
}

/** The message is the bare reason, which scripts match, unless requests are failing. The condition has the detail. */
function paused(state: ObservedState, hold: Hold, stray: string | undefined): Verdict {
  const { summary, detail } = describeHold(hold, state);
  return {
    phase: 'Paused',
    message: stray ? `${summary}; ${stray}` : summary,
    cause: state.guard.record?.paused ? describeCrashes(state.guard, state.current) : undefined,
    progressing: { status: 'Unknown', reason: 'RolloutPaused', message: `Rollout is paused ${detail}` },
  };
}

function replicaFailure({ current, stable }: ObservedState): Finding | undefined {
  const failure = current.failure ?? stable.failure;
  return (
    failure && { type: 'ReplicaFailure', status: 'True', reason: failure.reason ?? '', message: failure.message ?? '' }
  );
}

export function findingsOf({ state }: Evaluation, verdict: Verdict): Finding[] {
  const available = sum(countedRevisions(state), (revision) => revision.available) >= state.limits.replicas;
  const healthy = verdict.phase === 'Healthy';
  return [
    { type: 'Progressing', ...verdict.progressing },
    {
      type: 'Available',
      status: truth(available),
      reason: 'AvailableReason',
      message: available ? 'Rollout has minimum availability' : 'Rollout does not have minimum availability',
    },
    {
      type: 'Healthy',
      status: truth(healthy),
      reason: 'RolloutHealthy',
      message: healthy ? 'Rollout is healthy' : 'Rollout is not healthy',
    },
    {
      type: 'Completed',
      status: truth(state.current === state.stable),
      reason: 'RolloutCompleted',
      message: 'RolloutCompleted',
    },
    ...[pausedFinding(state, verdict), replicaFailure(state), ...troublesOf(state), ...crashFindings(state)].filter(
      (each) => each !== undefined,
    ),
  ];
}

/** A Rollout has none until its first pause. */
function pausedFinding({ rollout }: ObservedState, { phase }: Verdict): Finding | undefined {
  const stopped = phase === 'Paused';
  if (!stopped && !conditionOf(rollout.status?.conditions, 'Paused')) return undefined;
  const message = stopped ? 'Rollout is paused' : 'Rollout is not paused';
  return { type: 'Paused', status: truth(stopped), reason: 'RolloutPaused', message };
}
