// What the tools that wait on a Deployment make of it, by each one's own rules.

import type { Deployment, ReplicaSet } from '../../src/api/objects.ts';

export type Reading = 'waiting' | 'done' | 'failed';

/** `updated` is the ReplicaSet that has the Deployment's template. Argo CD reads a Deployment as kubectl does. */
export function readingsOf(
  deployment: Deployment,
  updated: ReplicaSet | undefined,
): Record<'kubectl' | 'kstatus' | 'helm3', Reading> {
  const { metadata, spec, status = {} } = deployment;
  if (status.observedGeneration !== metadata.generation)
    return { kubectl: 'waiting', kstatus: 'waiting', helm3: 'waiting' };
  const { replicas: wanted = 1 } = spec;
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0, conditions = [] } = status;
  const has = (reason: string): boolean => conditions.some((each) => each.reason === reason);
  const reading = (isDone: boolean): Reading =>
    has('ProgressDeadlineExceeded') ? 'failed' : isDone ? 'done' : 'waiting';
  const isCounted = updatedReplicas >= wanted && replicas <= updatedReplicas && availableReplicas >= updatedReplicas;
  const hasEnough = updated && (updated.status?.readyReplicas ?? 0) >= wanted - maxUnavailableOf(deployment);
  return {
    kubectl: reading(isCounted),
    kstatus: reading(
      isCounted && replicas === wanted && has('NewReplicaSetAvailable') && has('MinimumReplicasAvailable'),
    ),
    helm3: hasEnough ? 'done' : 'waiting',
  };
}

export function maxUnavailableOf({ spec: { replicas = 1, strategy } }: Deployment): number {
  const { maxSurge = '25%', maxUnavailable = '25%' } = strategy?.rollingUpdate ?? {};
  const pods = (limit: number | string): number =>
    typeof limit === 'number' ? limit : (Number.parseInt(limit, 10) * replicas) / 100;
  return Math.floor(pods(maxUnavailable)) || Number(pods(maxSurge) === 0);
}
