import type { Deployment } from '../../api/objects.ts';
import { timestamp } from './admission.ts';

type Status = Deployment['status'];

/** The type and status that go with each reason. */
const CONDITIONS = {
  MinimumReplicasAvailable: ['Available', 'True'],
  MinimumReplicasUnavailable: ['Available', 'False'],
  NewReplicaSetCreated: ['Progressing', 'True'],
  ReplicaSetUpdated: ['Progressing', 'True'],
  NewReplicaSetAvailable: ['Progressing', 'True'],
  ReplicaSetCreateError: ['Progressing', 'False'],
  ProgressDeadlineExceeded: ['Progressing', 'False'],
  DeploymentPaused: ['Progressing', 'Unknown'],
  DeploymentResumed: ['Progressing', 'Unknown'],
} as const;

export function withCondition(
  { now }: { now: number },
  status: Status,
  reason: keyof typeof CONDITIONS,
  renews = false,
): Status {
  const [type, truth] = CONDITIONS[reason];
  const conditions = status?.conditions ?? [];
  if (!renews && conditions.some((each) => each.type === type && each.reason === reason)) return status;
  const at = timestamp(now);
  const condition = { type, status: truth, reason, message: reason, lastUpdateTime: at, lastTransitionTime: at };
  return { ...status, conditions: [...conditions.filter((each) => each.type !== type), condition] };
}
