import type { PodOwner } from '../../api/in-place/objects.ts';
import { inPlaceRefOf, replacesPods } from '../../api/in-place/rollout.ts';
import type { Ref } from '../../api/kinds.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import { inDeployment } from '../../workloads/deployment/index.ts';
import { inPodOwner } from '../../workloads/pod-owner/index.ts';
import { replicaSets } from '../../workloads/replica-sets/index.ts';
import type { Workload } from '../../workloads/workload.ts';

/** What runs the Rollout's pods. The Rollout need not be valid. */
export function workloadOf(rollout: KubeObject, get: (ref: Ref) => KubeObject | undefined): Workload {
  const ref = inPlaceRefOf(rollout);
  if (!ref) return replicaSets;
  return replacesPods(rollout)
    ? inPodOwner(ref, get(ref) as PodOwner | undefined)
    : inDeployment(ref.name, get(ref) as Deployment | undefined);
}
