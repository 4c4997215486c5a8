// What Helm, kubectl, kstatus and Argo CD make of a Deployment's status.

import type { Deployment } from '../../api/objects.ts';
import { isStatusHeld } from '../marks.ts';
import { isHelmRelease, rollingLimits } from './settings.ts';

/** The only reason that any of them takes for a failure. */
export const FAILED = 'ProgressDeadlineExceeded';

/** The pods with which the Deployment is available, and with which its new ReplicaSet satisfies Helm 3. */
export function minimumAvailable(deployment: Deployment, replicas: number): number {
  return replicas - rollingLimits(deployment, replicas).maxUnavailable;
}

/** `reason` is that of the condition `Progressing`. Helm 3 would overlook it. */
export function failsEveryPipeline(deployment: Deployment, reason: string | undefined): boolean {
  return reason === FAILED && !isHelmRelease(deployment);
}

/** None would take the update for finished, however many pods it had. */
export function makesPipelinesWait(deployment: Deployment): boolean {
  const { observedGeneration = 0, conditions } = deployment.status ?? {};
  const reason = conditions?.find(({ type }) => type === 'Progressing')?.reason;
  const isUnobserved = observedGeneration < (deployment.metadata.generation ?? 1);
  return isStatusHeld(deployment) && (isUnobserved || failsEveryPipeline(deployment, reason));
}
