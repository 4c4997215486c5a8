// Which passes go ahead of the rest, and which can wait a moment. A wrong guess costs only a place in a line.

import { isDeepStrictEqual } from 'node:util';
import { REPLICA_SET } from '../../api/kinds.ts';
import { diff } from '../../api/merge-patch.ts';
import type { KubeObject, ReplicaSet } from '../../api/objects.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import type { Write } from '../../core/gate/gate.ts';
import type { Snapshot } from '../../core/model/snapshot.ts';
import { deadlineMsOf } from '../../core/model/strategy.ts';
import { PATIENCE } from '../../core/progress/deadline.ts';
import type { Decision } from '../../core/report/decision.ts';
import type { Revision } from '../../workloads/workload.ts';

/**
 * - `urgent`: an abort, a person's command, or a failed check that is about to cause an abort.
 * - `background`: only counts of pods have changed, and the update is waiting for pods that are still starting.
 */
const PRIORITIES = ['urgent', 'ordinary', 'background'] as const;
export type Priority = (typeof PRIORITIES)[number];

export function higherOf(a: Priority | undefined, b: Priority): Priority {
  return a && PRIORITIES.indexOf(a) < PRIORITIES.indexOf(b) ? a : b;
}

/** What `abort`, `retry` and `promote` write. */
const COMMAND_FIELDS: (keyof RolloutStatus)[] = ['abort', 'promoteFull', 'pauseConditions', 'currentStepIndex'];

/** Whether a person has aborted, retried, promoted, approved, paused, resumed or restarted the Rollout. Its spec may be invalid. */
export function isCommand(before: KubeObject | undefined, after: KubeObject): boolean {
  if (!before) return false;
  const [was, is] = [before as Partial<Rollout>, after as Partial<Rollout>];
  if (was.spec?.paused !== is.spec?.paused || was.spec?.restartAt !== is.spec?.restartAt) return true;
  if ((is.status?.serin?.requests?.length ?? 0) > (was.status?.serin?.requests?.length ?? 0)) return true;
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

/**
 * Whether a ReplicaSet's change can wait: no pod has become available or been lost, and either no count has moved or one of
 * `family`, which are its owner's ReplicaSets, has pods that are still starting.
 */
export function isOnlyCounted(before: KubeObject | undefined, after: KubeObject, family: () => KubeObject[]): boolean {
  const [was, is] = [before as ReplicaSet | undefined, after as ReplicaSet];
  if (!was || diff(withoutCounts(was), withoutCounts(is))) return false;
  const [had, has] = [availableIn(was), availableIn(is)];
  if (has > had || has < Math.min(had, sizeOf(is))) return false;
  const isOnlyAcknowledged =
    has === had && was.status?.observedGeneration !== undefined && was.status.replicas === is.status?.replicas;
  return isOnlyAcknowledged || (family() as ReplicaSet[]).some((each) => availableIn(each) < sizeOf(each));
}

function withoutCounts({ metadata, spec, status }: ReplicaSet): object {
  return { metadata: { ...metadata, resourceVersion: undefined }, spec, conditions: status?.conditions };
}

const availableIn = ({ status }: ReplicaSet): number => status?.availableReplicas ?? 0;
const sizeOf = ({ spec }: ReplicaSet): number => spec.replicas ?? 0;

/** Whether a Decision asks for more pods and writes only ReplicaSets, so that the next move will be waiting for those pods. */
export function asksForPods({ workload, children }: Snapshot, { chains }: Decision): boolean {
  const writes = chains.flat();
  if (writes.length === 0 || writes.some(({ ref }) => ref.kind !== REPLICA_SET)) return false;
  return children.map(workload.revisionOf).some((revision) => writes.some((write) => grows(write, revision)));
}

function grows(write: Write, { ref, size }: Revision): boolean {
  if (write.verb !== 'patch' || write.ref.kind !== REPLICA_SET || write.ref.name !== ref.name) return false;
  return ((write.patch as Partial<ReplicaSet>).spec?.replicas ?? 0) > size;
}

/** Whether a Decision only takes an update forward, with time in hand. Then nothing is lost if it waits. */
export function isMereStep({ rollout, workload, children, now }: Snapshot, { status, chains }: Decision): boolean {
  if (status.phase !== 'Progressing' || status.abort || status.stableRS === status.currentPodHash) return false;
  const stable = children.map(workload.revisionOf).find(({ hash }) => hash === status.stableRS);
  const growsStable = chains.flat().some((write) => stable && grows(write, stable));
  const stalledMs = now - (parseTime(status.serin?.progress?.at) ?? now);
  return !growsStable && stalledMs < deadlineMsOf(rollout as Rollout) * PATIENCE;
}
