// The status that the Deployment controller writes.

import type { Deployment, DeploymentCondition } from '../../api/objects.ts';
import { parseTime } from '../../api/time.ts';
import { rollingLimits } from '../../workloads/deployment/settings.ts';
import { isStatusHeld } from '../../workloads/marks.ts';
import { withCondition } from './deployment-conditions.ts';
import { type Sync, total } from './deployment-sync.ts';

type Status = Deployment['status'];

export function countsOf(sync: Sync): Status {
  const { all, deployment, replicas } = sync;
  const available = total(all, ({ status }) => status?.availableReplicas);
  const status = {
    observedGeneration: deployment.metadata.generation,
    replicas: total(all, ({ status }) => status?.replicas) || undefined,
    updatedReplicas: sync.new?.status?.replicas || undefined,
    readyReplicas: total(all, ({ status }) => status?.readyReplicas) || undefined,
    availableReplicas: available || undefined,
    unavailableReplicas: Math.max(0, total(all, ({ spec }) => spec.replicas) - available) || undefined,
    conditions: deployment.status?.conditions,
  };
  const isAvailable = available >= replicas - rollingLimits(deployment, replicas).maxUnavailable;
  return withCondition(sync, status, isAvailable ? 'MinimumReplicasAvailable' : 'MinimumReplicasUnavailable');
}

export function withProgress(sync: Sync, status: Status): Status {
  const { deployment, now } = sync;
  const before = deployment.status;
  const rose = (field: 'updatedReplicas' | 'availableReplicas'): boolean =>
    (status?.[field] ?? 0) > (before?.[field] ?? 0);
  if (status?.replicas === status?.updatedReplicas && progressingOf(before)?.reason === 'NewReplicaSetAvailable')
    return status;
  if (isComplete(deployment, status)) return withCondition(sync, status, 'NewReplicaSetAvailable');
  if (rose('updatedReplicas') || rose('availableReplicas'))
    return withCondition(sync, status, 'ReplicaSetUpdated', true);
  return now > (deadlineOf(deployment) ?? now) ? withCondition(sync, status, 'ProgressDeadlineExceeded') : status;
}

export function notePause(sync: Sync): void {
  const { spec, status } = sync.deployment;
  const { reason } = progressingOf(status) ?? {};
  if (reason === 'ProgressDeadlineExceeded' || (reason === 'DeploymentPaused') === Boolean(spec.paused)) return;
  sync.saveStatus(withCondition(sync, status, spec.paused ? 'DeploymentPaused' : 'DeploymentResumed'));
}

export function isComplete({ metadata, spec }: Deployment, status: Status): boolean {
  const { observedGeneration, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status ?? {};
  const counts = [replicas, updatedReplicas, availableReplicas];
  return observedGeneration === metadata.generation && counts.every((count) => count === spec.replicas);
}

/** When it times out, if its deadline is running and Kubernetes is the one to say so. */
export function deadlineOf(deployment: Deployment): number | undefined {
  const { spec, status } = deployment;
  const { reason, lastUpdateTime } = progressingOf(status) ?? {};
  const since = parseTime(lastUpdateTime);
  const isOver = reason === 'NewReplicaSetAvailable' || reason === 'ProgressDeadlineExceeded' || spec.paused;
  return since === undefined || isOver || isStatusHeld(deployment)
    ? undefined
    : since + (spec.progressDeadlineSeconds ?? 600) * 1000;
}

function progressingOf(status: Status): DeploymentCondition | undefined {
  return status?.conditions?.find(({ type }) => type === 'Progressing');
}
