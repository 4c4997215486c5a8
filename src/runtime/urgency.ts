// Which passes go ahead of the rest, in the queue and for the request budget. A wrong guess costs only a place in a line.
import { isDeepStrictEqual } from 'node:util';
import { REPLICA_SET } from '../api/kinds.ts';
import type { KubeObject, ReplicaSet } from '../api/objects.ts';
import type { Rollout, RolloutStatus } from '../api/rollout.ts';
import { parseTime } from '../api/time.ts';
import type { Snapshot } from '../core/model/snapshot.ts';
import { deadlineMsOf } from '../core/model/strategy.ts';
import { PATIENCE } from '../core/progress/deadline.ts';
import type { Decision } from '../core/report/decision.ts';

/** What `abort`, `retry` and `promote` write. */
const COMMAND_FIELDS: (keyof RolloutStatus)[] = ['abort', 'promoteFull', 'pauseConditions', 'currentStepIndex'];

/** Whether a person has aborted, retried, promoted, paused, resumed or restarted the Rollout. Its spec may be invalid. */
export function isCommand(before: KubeObject | undefined, after: KubeObject): boolean {
  if (!before) return false;
  const [was, is] = [before as Partial<Rollout>, after as Partial<Rollout>];
  if (was.spec?.paused !== is.spec?.paused || was.spec?.restartAt !== is.spec?.restartAt) return true;
  const differs = (field: keyof RolloutStatus): boolean => !isDeepStrictEqual(was.status?.[field], is.status?.[field]);
  // When the controller changes one of these, it changes its own record too.
  return !differs('serin') && COMMAND_FIELDS.some(differs);
}

/** Every pass of an abort is urgent, also those that wait for the stable's pods or for the router. */
export function isAborted(rollout: KubeObject | undefined): boolean {
  return (rollout as Rollout | undefined)?.status?.abort === true;
}

/** An AnalysisRun or Experiment that has just failed is about to abort its owner. */
export function hasJustFailed(before: KubeObject | undefined, after: KubeObject): boolean {
  const hasFailed = ({ status }: KubeObject): boolean =>
    ['Failed', 'Error'].includes((status as { phase?: string } | undefined)?.phase ?? '');
  return before !== undefined && !hasFailed(before) && hasFailed(after);
}

/** Whether a Decision only takes an update forward, with time in hand. Then nothing is lost if it waits. */
export function isMereStep({ rollout, workload, children, now }: Snapshot, { status, chains }: Decision): boolean {
  if (status.phase !== 'Progressing' || status.abort || status.stableRS === status.currentPodHash) return false;
  const stable = children.map(workload.revisionOf).find(({ hash }) => hash === status.stableRS);
  const growsStable = chains.flat().some((write) => {
    if (write.verb !== 'patch' || write.ref.kind !== REPLICA_SET || write.ref.name !== stable?.ref.name) return false;
    return ((write.patch as Partial<ReplicaSet>).spec?.replicas ?? 0) > stable.size;
  });
  const stalledMs = now - (parseTime(status.serin?.progress?.at) ?? now);
  return !growsStable && stalledMs < deadlineMsOf(rollout as Rollout) * PATIENCE;
}
