import { parseTime, timestampInSeconds } from '../../api/time.ts';
import { sum } from '../capacity/limits.ts';
import { isPaused } from '../rollout/advance.ts';
import type { Outlook } from '../rollout/outlook.ts';
import { replicaFailureOf } from '../rollout/revisions.ts';
import { countedRevisions, type Scene } from '../rollout/scene.ts';
import { pauseReason } from '../rollout/strategy.ts';
import { whyUnwatched } from '../rollout/trials/progress.ts';
import { inconclusiveReason } from '../rollout/trials/roles.ts';
import { describeTrial, inconclusiveOf } from '../rollout/trials/trials.ts';
import { conditionOf, type Finding, truth } from './conditions.ts';
import { specFault, stableLost, troublesOf, unselected } from './troubles.ts';

/** How the Rollout is doing: its phase, its message and its Progressing condition, which must agree. */
export interface Verdict {
  phase: 'Healthy' | 'Progressing' | 'Paused' | 'Degraded';
  message: string | undefined;
  progressing: Omit<Finding, 'type'>;
}

export function verdictOf({ scene, awaited, progress, timedOut }: Outlook, failure: string | undefined): Verdict {
  const name = `ReplicaSet ${JSON.stringify(scene.current.ref.name)}`;
  const cause = failure ?? replicaFailure(scene)?.message;
  const restarting = scene.restart && `rollout is restarting: ${scene.restart.left} pods are older than restartAt`;
  const stray = unselected(scene)?.message;
  const waitsFor =
    [...(scene.updating ? [awaited, restarting] : [restarting, awaited]), stray].filter(Boolean).join('; ') ||
    undefined;
  const wait = waitsFor && (cause ? `${waitsFor}; ${cause}` : waitsFor);
  const degraded = (reason: string, message: string): Verdict => ({
    phase: 'Degraded',
    message: `${reason}: ${message}${wait ? `; ${wait}` : ''}`,
    progressing: { status: 'False', reason, message },
  });

  const [lost, fault] = [stableLost(scene), specFault(scene)];
  const told = (finding: Finding | undefined): string | undefined => finding && `${finding.reason}: ${finding.message}`;
  const messageOf = (...parts: (string | undefined)[]): string => [told(lost), ...parts].filter(Boolean).join('; ');
  if (scene.course.abort) {
    const verdict = degraded('RolloutAborted', abortMessage(scene));
    return { ...verdict, message: messageOf(verdict.message, told(fault)) };
  }
  const worst = lost ?? fault;
  if (worst) return { ...degraded(worst.reason, worst.message), message: messageOf(told(fault), cause) };
  const since = parseTime(progress?.at);
  const done = { status: 'True', reason: 'NewReplicaSetAvailable', message: `${name} has successfully progressed.` };
  // With nothing under way, there is no progress to pause.
  if (isPaused(scene) && !scene.leaving)
    return { ...paused(scene, stray), ...(since === undefined && { progressing: done }) };
  if (timedOut) return degraded('ProgressDeadlineExceeded', `${name} has timed out progressing`);
  return {
    phase: wait ? 'Progressing' : 'Healthy',
    message: wait,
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

/** Only the pass that records an abort knows its cause. After that the condition remembers it. */
function abortMessage({ rollout, course, current }: Scene): string {
  const last = conditionOf(rollout.status?.conditions, 'Progressing');
  if (!course.abort?.isNew && last?.reason === 'RolloutAborted') return last.message;
  return `Rollout aborted update to revision ${current.number}${course.abort?.cause ? `: ${course.abort.cause}` : ''}`;
}

/** The message is the bare reason, which scripts match, unless requests are failing. The condition has the detail. */
function paused(scene: Scene, stray: string | undefined): Verdict {
  const verdict = (message: string, detail: string): Verdict => ({
    phase: 'Paused',
    message: stray ? `${message}; ${stray}` : message,
    progressing: { status: 'Unknown', reason: 'RolloutPaused', message: `Rollout is paused ${detail}` },
  });
  const [trial] = inconclusiveOf(scene.trials);
  if (scene.rollout.spec.paused) return verdict('manually paused', 'until spec.paused is cleared');
  if (!trial) return verdict(pauseReason(scene.rollout), describePause(scene));
  return verdict(
    inconclusiveReason(trial.request.role),
    `until it is promoted or aborted, since ${describeTrial(trial)}`,
  );
}

function describePause({ course, steps, blueGreen, trials }: Scene): string {
  const unwatched = whyUnwatched(trials);
  const more = unwatched ? `, and until the background analysis begins: ${unwatched}` : '';
  const duration = steps[course.step]?.pause?.duration;
  const length =
    duration === undefined ? 'until it is promoted' : `for ${duration}${/^\d+$/.test(String(duration)) ? 's' : ''}`;
  return `${blueGreen ? 'in preview' : `at step ${course.step + 1} of ${steps.length}`} ${length}${more}`;
}

function replicaFailure({ current, stable }: Scene): Finding | undefined {
  const failure = replicaFailureOf(current) ?? replicaFailureOf(stable);
  return (
    failure && { type: 'ReplicaFailure', status: 'True', reason: failure.reason ?? '', message: failure.message ?? '' }
  );
}

export function findingsOf({ scene }: Outlook, verdict: Verdict): Finding[] {
  const available = sum(countedRevisions(scene), (revision) => revision.available) >= scene.limits.replicas;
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
      status: truth(scene.current === scene.stable),
      reason: 'RolloutCompleted',
      message: 'RolloutCompleted',
    },
    ...[pausedFinding(scene, verdict), replicaFailure(scene), ...troublesOf(scene)].filter(
      (each) => each !== undefined,
    ),
  ];
}

/** A Rollout has none until its first pause. */
function pausedFinding({ rollout }: Scene, { phase }: Verdict): Finding | undefined {
  const stopped = phase === 'Paused';
  if (!stopped && !conditionOf(rollout.status?.conditions, 'Paused')) return undefined;
  const message = stopped ? 'Rollout is paused' : 'Rollout is not paused';
  return { type: 'Paused', status: truth(stopped), reason: 'RolloutPaused', message };
}
