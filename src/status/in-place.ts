// Where a Rollout stands with the workload that it releases in place.

import { isInPlace, replacesPods } from '../api/in-place/rollout.ts';
import { describeRef } from '../api/kinds.ts';
import { CANARY, RELEASED_BY } from '../api/labels.ts';
import type { Rollout } from '../api/rollout.ts';
import { isObserved } from '../api/status-format.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { deploymentOf, lacksPolicies } from '../core/model/in-place.ts';
import { problemsOfDeployment } from '../workloads/deployment/settings.ts';
import { problemsOfAnnotation } from '../workloads/marks.ts';
import { problemsOfPodOwner, whyUnadoptable } from '../workloads/pod-owner/settings.ts';
import type { ReferencedWorkload } from '../workloads/referenced.ts';
import { podOwnerOf } from './pod-owner.ts';

/** How the controller words a fault that lies in the workload, and not in the Rollout. */
const WORKLOAD_FAULT = new RegExp(
  `^(The annotation ${CANARY} |(Deployment|StatefulSet|DaemonSet) "[^"]*" (has the (update )?strategy|has \\d+ replicas|does not exist))`,
);

/** The words for a Deployment that is paused, with the fix. That holds an update as the Rollout's own `spec.paused` does. */
export function deploymentHold(referenced: ReferencedWorkload | undefined): string | undefined {
  if (!referenced || !deploymentOf({ referenced })?.spec.paused) return undefined;
  const { ref } = referenced;
  return `${describeRef(ref)} is paused, which holds its updates until \`kubectl rollout resume deployment/${ref.name}\``;
}

export function isPaused({ spec }: Rollout, workload: ReferencedWorkload | undefined): boolean {
  return spec.paused === true || deploymentHold(workload) !== undefined;
}

/** The controller has yet to adopt the workload and says why, in a status that names none of its generations. */
export function isPreparing(rollout: Rollout): boolean {
  const { workloadObservedGeneration, message } = rollout.status ?? {};
  return isInPlace(rollout) && isObserved(rollout) && workloadObservedGeneration === undefined && Boolean(message);
}

/** A workload that has been created again counts its generations afresh, so only the lack of a mark shows that it is new. */
export function isUnmarked({ metadata }: Rollout, referenced: ReferencedWorkload | undefined): boolean {
  return (
    referenced?.ref.kind.inPlace === true && referenced.object.metadata.annotations?.[RELEASED_BY] !== metadata.name
  );
}

/** The status blames the workload for a fault that it no longer has. */
export function isMended(rollout: Rollout, referenced: ReferencedWorkload | undefined): boolean {
  if (!WORKLOAD_FAULT.test(conditionOf(rollout.status?.conditions, 'InvalidSpec')?.message ?? '')) return false;
  const [deployment, owner] = [deploymentOf({ referenced }), podOwnerOf(referenced)];
  if (!owner) return deployment !== undefined && problemsOfDeployment(rollout, deployment).length === 0;
  const problems = [...problemsOfAnnotation(rollout, owner), ...problemsOfPodOwner(rollout, owner)];
  return problems.length === 0 && !(isUnmarked(rollout, referenced) && whyUnadoptable(owner));
}

/** Without the policies Kubernetes updates a Deployment by itself. A StatefulSet or DaemonSet stays held by its update strategy. */
export function isLeftToKubernetes(rollout: Rollout): boolean {
  return lacksPolicies(rollout) && !replacesPods(rollout);
}
