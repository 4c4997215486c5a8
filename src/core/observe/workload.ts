import { isInPlace } from '../../api/in-place/rollout.ts';
import type { Ref } from '../../api/kinds.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { inDeployment } from '../../workloads/deployment/index.ts';
import { workloadRef } from '../../workloads/referenced.ts';
import { replicaSets } from '../../workloads/replica-sets/index.ts';
import type { Workload } from '../../workloads/workload.ts';

/** What runs the Rollout's pods. The Rollout need not be valid. */
export function workloadOf(rollout: KubeObject, get: (ref: Ref) => KubeObject | undefined): Workload {
  const ref = isInPlace(rollout) ? workloadRef(rollout as Rollout) : undefined;
  return ref ? inDeployment(ref.name, get(ref) as Deployment | undefined) : replicaSets;
}
