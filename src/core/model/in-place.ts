// What the rules ask about a Rollout that releases a Deployment in place.

import { isGenerated } from '../../api/in-place/rollout.ts';
import { CANARY } from '../../api/labels.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { areRunByKubernetes, labelledStable, newReplicaSetAmong } from '../../workloads/deployment/index.ts';
import { makesPipelinesWait, minimumAvailable } from '../../workloads/deployment/pipelines.ts';
import { hasFinalizer } from '../../workloads/referenced.ts';
import type { Revision } from '../../workloads/workload.ts';
import { conditionOf } from './conditions.ts';
import { type Intent, wantedSize } from './intent.ts';
import type { ObservedState } from './state.ts';

/** The condition of a Rollout whose Deployment nothing keeps Kubernetes from updating. */
export const POLICIES_MISSING = 'PoliciesMissing';

export function lacksPolicies({ status }: KubeObject): boolean {
  return conditionOf((status as Rollout['status'])?.conditions, POLICIES_MISSING) !== undefined;
}

export function deploymentOf({ referenced }: Pick<ObservedState, 'referenced'>): Deployment | undefined {
  return referenced?.ref.kind.inPlace ? (referenced.object as Deployment) : undefined;
}

/** Whether the stable is to have N pods and no other revision has any. Kubernetes can then scale it as well as Serin can. */
export function isStableAlone({ intent, stable, limits }: ObservedState & { intent: Intent }): boolean {
  return intent.targets.every((target) =>
    target.revision === stable
      ? wantedSize(target) === limits.replicas
      : wantedSize(target) + target.revision.size === 0,
  );
}

/**
 * A Rollout that went in the middle of an update would leave its pods and traffic frozen, so it stays until they are back on the
 * stable, and Kubernetes may scale that. One that an annotation asks for is made again at once.
 */
export function mustOutlastDeletion(state: ObservedState & { intent: Intent }, stored: KubeObject): boolean {
  const { object, stableAs, size } = state.stable;
  const comesBack = isGenerated(stored) && deploymentOf(state)?.metadata.annotations?.[CANARY] !== undefined;
  const isSettling = hasFinalizer(stored) && object && (stableAs !== 'scalable' || size !== state.limits.replicas);
  return !comesBack && (!isStableAlone(state) || isSettling === true);
}

/** Whether a pipeline would take the update for finished once this revision had this size, by the Deployment's present status. */
export function wouldPassForReleased(state: ObservedState, revision: Revision, size: number): boolean {
  const deployment = deploymentOf(state);
  if (!deployment || revision === state.stable || makesPipelinesWait(deployment)) return false;
  const isUpdated = revision === newReplicaSetAmong(state.revisions, deployment.spec.template);
  return isUpdated && size >= minimumAvailable(deployment, state.limits.replicas);
}

/** Whether Kubernetes, left to itself, would give pods to a template that has not been promoted. */
export function holdsTemplateBack({ spec }: Deployment, revisions: readonly Revision[]): boolean {
  if (areRunByKubernetes(revisions)) return false;
  const stable = labelledStable(revisions);
  return !stable || !spec.template || newReplicaSetAmong(revisions, spec.template) !== stable;
}

/** A template is held, or a revision other than the stable has pods that a Rollout has yet to drain. */
export function isUpdateOpen(deployment: Deployment, revisions: readonly Revision[]): boolean {
  const hasOthers = revisions.some((each) => each !== labelledStable(revisions) && each.size > 0);
  return holdsTemplateBack(deployment, revisions) || (hasOthers && !areRunByKubernetes(revisions));
}
