// The states of a Rollout that the benchmark waits for, as either controller reports them.
import { DEPLOYMENT_REVISION, REVISION } from '../../src/api/labels.ts';
import type { ReplicaSet } from '../../src/api/objects.ts';
import type { Rollout } from '../../src/api/rollout.ts';
import type { Scope } from '../../src/cluster/port.ts';
import type { Role } from './fleet.ts';

export function having(role: Role): Scope {
  return { selector: { matchLabels: { role } } };
}

export function restsOn(revision: number): (rollout: Rollout) => boolean {
  return (rollout) => {
    const { phase, stableRS, currentPodHash } = rollout.status ?? {};
    return isAt(rollout, revision) && phase === 'Healthy' && stableRS === currentPodHash && hasPods(rollout);
  };
}

export function pausesOn(revision: number): (rollout: Rollout) => boolean {
  return (rollout) => isAt(rollout, revision) && rollout.status?.phase === 'Paused' && hasPods(rollout);
}

export function isAborted(rollout: Rollout): boolean {
  return rollout.status?.abort === true && rollout.status.phase === 'Degraded' && hasPods(rollout);
}

function isAt({ metadata, status }: Rollout, revision: number): boolean {
  const isObserved = String(status?.observedGeneration) === String(metadata.generation);
  return isObserved && metadata.annotations?.[REVISION] === String(revision);
}

function hasPods({ spec, status }: Rollout): boolean {
  return (status?.availableReplicas ?? 0) >= (spec.replicas ?? 1);
}

export function revisionOf({ metadata }: ReplicaSet): number {
  return Number(metadata.annotations?.[DEPLOYMENT_REVISION] ?? metadata.annotations?.[REVISION]);
}
