// The status of a Deployment that is released in place. Helm, kubectl, kstatus and Argo CD wait on it, so none of them may take
// an update for finished before its promotion, and they must see an abort as a failure.

import { describeRef } from '../../api/kinds.ts';
import type { Deployment } from '../../api/objects.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import { newReplicaSetAmong } from '../../workloads/deployment/index.ts';
import { FAILED, failsEveryPipeline, minimumAvailable } from '../../workloads/deployment/pipelines.ts';
import { HELD, isStatusHeld } from '../../workloads/marks.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { GateState } from '../gate/moves.ts';
import { conditionOf, dated, type Finding, truth } from '../model/conditions.ts';
import { isStableAlone } from '../model/in-place.ts';
import { targetOf, wantedSize } from '../model/intent.ts';
import { sum } from '../model/limits.ts';
import { abortOf } from '../model/state.ts';

/** Undefined while the status is Kubernetes' to write. `status` is the Rollout's. */
export function deploymentStatusOf(
  state: GateState,
  deployment: Deployment,
  status: RolloutStatus,
  mostPods: number,
): object | undefined {
  const { revisions, stable, limits, now } = state;
  const updated = newReplicaSetAmong(revisions, deployment.spec.template);
  const isReleased = updated === stable;
  const isAtRest = isReleased && isStableAlone(state);
  if (isAtRest && !isStatusHeld(deployment)) return undefined;

  const fewest = minimumAvailable(deployment, limits.replicas);
  const progressing = progressingOf(state, deployment, status, isReleased);
  const findings = [
    progressing,
    ...[conditionOf(status.conditions, 'ReplicaFailure') ?? []].flat(),
    ...(isAtRest ? [] : [held(state)]),
  ];
  const isMistakable = !isReleased && looksFinished(state, deployment, updated, fewest, progressing);
  return statusWith(deployment, revisions, { findings, isMistakable, mostPods, now });
}

/** The status of one whose template is held and whose Rollout has gone. Nothing will move that on, so it counts as failed. */
export function abandonedStatusOf(deployment: Deployment, revisions: Revision[], message: string, now: number): object {
  const { template, replicas = 1 } = deployment.spec;
  const { size = 0, reported } = newReplicaSetAmong(revisions, template) ?? {};
  const hasEnough = Math.max(size, reported?.pods ?? 0) >= minimumAvailable(deployment, replicas);
  const findings = [
    { type: 'Progressing', status: 'False', reason: FAILED, message },
    {
      type: HELD,
      status: 'True',
      reason: 'HandBackHeld',
      message: 'Serin writes this status while the template is held',
    },
  ];
  const isMistakable = hasEnough && !failsEveryPipeline(deployment, FAILED);
  return statusWith(deployment, revisions, { findings, isMistakable, mostPods: Number.POSITIVE_INFINITY, now });
}

function statusWith(
  deployment: Deployment,
  revisions: readonly Revision[],
  {
    findings,
    isMistakable,
    mostPods,
    now,
  }: { findings: Finding[]; isMistakable: boolean; mostPods: number; now: number },
): object {
  const { template, replicas = 1 } = deployment.spec;
  const count = (which: keyof Revision['reported']): number => sum(revisions, ({ reported }) => reported[which]);
  const available = availability(count('available') >= minimumAvailable(deployment, replicas));
  const { conditions = [] } = deployment.status ?? {};
  const others = conditions.filter(({ type }) => !['Available', 'Progressing', 'ReplicaFailure', HELD].includes(type));
  // The API server stores no zero, so one that was sent would look like a change in every pass.
  const shown = (pods: number): number | undefined => Math.min(pods, mostPods) || undefined;
  return {
    ...deployment.status,
    observedGeneration: (deployment.metadata.generation ?? 1) - (isMistakable ? 1 : 0) || undefined,
    replicas: shown(count('pods')),
    updatedReplicas: shown(newReplicaSetAmong(revisions, template)?.reported.pods ?? 0),
    readyReplicas: shown(count('ready')),
    availableReplicas: shown(count('available')),
    unavailableReplicas: Math.max(0, sum(revisions, ({ size }) => size) - count('available')) || undefined,
    conditions: [...others, ...dated(conditions, [available, ...findings], now)],
  };
}

/**
 * Helm 3 reads no condition. It is done once the new ReplicaSet has N − maxUnavailable ready pods, as in a blue-green preview,
 * and kubectl and Argo CD are once it has every pod. All of them wait for a generation that has not been observed, so that is
 * how the status says that it is too soon.
 */
function looksFinished(
  { intent }: GateState,
  deployment: Deployment,
  updated: Revision | undefined,
  fewest: number,
  { reason }: Finding,
): boolean {
  const pods = updated ? Math.max(updated.size, updated.reported.pods, wantedSize(targetOf(intent, updated))) : 0;
  return pods >= fewest && !failsEveryPipeline(deployment, reason);
}

function progressingOf(state: GateState, { spec }: Deployment, status: RolloutStatus, isReleased: boolean): Finding {
  const { stable, revisions, limits } = state;
  const finding = (status: string, reason: string, message: string): Finding => ({
    type: 'Progressing',
    status,
    reason,
    message,
  });
  const own = conditionOf(status.conditions, 'Progressing');
  const message = own?.message ?? '';
  // An abort that is on record may be that of an earlier template, if a fault keeps this one from starting.
  const isOwnAbort = abortOf(state) && newReplicaSetAmong(revisions, spec.template) === state.current;
  if (isOwnAbort || own?.reason === FAILED) return finding('False', FAILED, message);
  // Kubernetes keeps trying to write this reason until it finds it there.
  if (spec.paused) return finding('Unknown', 'DeploymentPaused', 'Deployment is paused');
  const pods = sum(revisions, ({ reported }) => reported.pods);
  if (isReleased && pods === limits.replicas && stable.available === pods)
    return finding('True', 'NewReplicaSetAvailable', `${describeRef(stable.ref)} has successfully progressed.`);
  // A fault is no failure, since a pipeline often applies a Deployment a moment before the Service or template that it needs.
  if (!isReleased && status.phase === 'Degraded') return finding('Unknown', 'RolloutHeld', status.message ?? message);
  if (!isReleased && status.phase === 'Paused') return finding('Unknown', 'RolloutPaused', message);
  return finding('True', 'ReplicaSetUpdated', `${describeRef(state.current.ref)} is progressing.`);
}

function availability(isAvailable: boolean): Finding {
  return {
    type: 'Available',
    status: truth(isAvailable),
    reason: isAvailable ? 'MinimumReplicasAvailable' : 'MinimumReplicasUnavailable',
    message: `Deployment ${isAvailable ? 'has' : 'does not have'} minimum availability.`,
  };
}

function held({ rollout: { metadata } }: GateState): Finding {
  const message = `Rollout ${JSON.stringify(metadata.name)} sizes the ReplicaSets and writes this status; see \`serin why ${metadata.name}\``;
  return { type: HELD, status: 'True', reason: 'UpdateOpen', message };
}
