// Where a Rollout stands with the Deployment that it releases in place.

import { isInPlace } from '../../api/in-place/rollout.ts';
import { describeRef, type Ref } from '../../api/kinds.ts';
import { CANARY, RELEASED_BY } from '../../api/labels.ts';
import type { Rollout } from '../../api/rollout.ts';
import { isObserved } from '../../api/status-format.ts';
import { conditionOf } from '../../core/model/conditions.ts';
import { deploymentOf, lacksPolicies } from '../../core/model/in-place.ts';
import { problemsOfDeployment } from '../../workloads/deployment/settings.ts';
import type { ReferencedWorkload } from '../../workloads/referenced.ts';
import { Refusal } from './refusal.ts';

/** How the controller words a fault that lies in the Deployment, and not in the Rollout. */
const DEPLOYMENT_FAULT = new RegExp(
  `^(The annotation ${CANARY} |Deployment "[^"]*" (has the strategy|does not exist))`,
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

/** The controller has yet to adopt the Deployment and says why, in a status that names none of its generations. */
export function isPreparing(rollout: Rollout): boolean {
  const { workloadObservedGeneration, message } = rollout.status ?? {};
  return isInPlace(rollout) && isObserved(rollout) && workloadObservedGeneration === undefined && Boolean(message);
}

/** A Deployment that has been created again counts its generations afresh, so only the lack of a mark shows that it is new. */
export function isUnmarked({ metadata }: Rollout, referenced: ReferencedWorkload | undefined): boolean {
  const deployment = deploymentOf({ referenced });
  return deployment !== undefined && deployment.metadata.annotations?.[RELEASED_BY] !== metadata.name;
}

/** The status blames the Deployment for a fault that it no longer has. */
export function isMended(rollout: Rollout, referenced: ReferencedWorkload | undefined): boolean {
  const deployment = deploymentOf({ referenced });
  const fault = conditionOf(rollout.status?.conditions, 'InvalidSpec')?.message ?? '';
  return (
    deployment !== undefined && DEPLOYMENT_FAULT.test(fault) && problemsOfDeployment(rollout, deployment).length === 0
  );
}

/** Without the policies a command would be stored, and steer nothing. `done` completes "was not …". */
export function mustHavePolicies(rollout: Rollout, ref: Ref, done: string): void {
  if (!lacksPolicies(rollout)) return;
  const cause = "Serin's admission policies are not in force, so Kubernetes updates its Deployment by itself";
  throw new Refusal('invalid', `${describeRef(ref)} was not ${done}: ${cause}. \`serin why\` says what to do.`);
}
