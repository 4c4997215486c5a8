// What the rules ask about a Rollout that releases a workload in place.

import { type InPlaceWorkload, isPodOwner, type PodOwner } from '../../api/in-place/objects.ts';
import { isGenerated } from '../../api/in-place/rollout.ts';
import { IN_PLACE_DEPLOYMENT } from '../../api/kinds.ts';
import { CANARY } from '../../api/labels.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { areRunByKubernetes, labelledStable, newReplicaSetAmong } from '../../workloads/deployment/index.ts';
import { makesPipelinesWait, minimumAvailable } from '../../workloads/deployment/pipelines.ts';
import { isHelmRelease } from '../../workloads/deployment/settings.ts';
import { isStatusHeld } from '../../workloads/marks.ts';
import { revisionOfTemplate } from '../../workloads/pod-owner/index.ts';
import { hasFinalizer } from '../../workloads/referenced.ts';
import type { Revision } from '../../workloads/workload.ts';
import { conditionOf } from './conditions.ts';
import { type Intent, wantedSize } from './intent.ts';
import { hasPlacement, neverDowngrades, statefulSetOf, type WithPlacement } from './replacement.ts';
import type { Snapshot } from './snapshot.ts';
import type { ObservedState } from './state.ts';

/** The condition of a Rollout in place whose admission policies are not in force. */
export const POLICIES_MISSING = 'PoliciesMissing';

/** A StatefulSet or DaemonSet stays held without them, by its update strategy, but no step could keep its promises. */
export const HELD_WITHOUT_POLICIES =
  "Serin's admission policies are not in force in this namespace, so no update is started or taken further. Install them " +
  'from deploy/policies or the chart, which needs Kubernetes 1.30, or hand the workload back with `serin eject`';

export function lacksPolicies({ status }: KubeObject): boolean {
  return conditionOf((status as Rollout['status'])?.conditions, POLICIES_MISSING) !== undefined;
}

/** A controller that has just started goes by the last one's finding, or a question that hung would hold up an abort. */
export function arePoliciesMissing({ admission, rollout }: Pick<Snapshot, 'admission' | 'rollout'>): boolean {
  return admission === 'missing' || (admission !== 'in-force' && lacksPolicies(rollout));
}

export function deploymentOf({ referenced }: Pick<ObservedState, 'referenced'>): Deployment | undefined {
  return referenced?.ref.kind === IN_PLACE_DEPLOYMENT ? (referenced.object as Deployment) : undefined;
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
  const comesBack = isGenerated(stored) && state.referenced?.object.metadata.annotations?.[CANARY] !== undefined;
  if (hasPlacement(state)) return !comesBack && hasPodsToRestore(state);
  const isSettling = hasFinalizer(stored) && object && (stableAs !== 'scalable' || size !== state.limits.replicas);
  return !comesBack && (!isStableAlone(state) || isSettling === true);
}

function hasPodsToRestore(state: WithPlacement): boolean {
  const { placement, stable, update } = state;
  if (neverDowngrades(state) || !stable.object || update.phase === 'completed') return false;
  const isSpreading = !statefulSetOf(state) && placement.templateHash !== stable.hash;
  return update.phase === 'updating' || isSpreading || placement.slots.some(({ hash }) => hash && hash !== stable.hash);
}

/** Whether a pipeline would take the update for finished once this revision had this size, by the Deployment's present status. */
export function wouldPassForReleased(state: ObservedState, revision: Revision, size: number): boolean {
  const deployment = deploymentOf(state);
  if (!deployment || revision === state.stable || makesPipelinesWait(deployment)) return false;
  const isUpdated = revision === newReplicaSetAmong(state.revisions, deployment.spec.template);
  // Until Serin holds the status, Kubernetes could report a fall of `replicas` that an empty ReplicaSet satisfies.
  const isUnheld = isHelmRelease(deployment) && !isStatusHeld(deployment);
  return isUpdated && (isUnheld || size >= minimumAvailable(deployment, state.limits.replicas));
}

/** Whether Kubernetes, left to itself, would give pods to a template that has not been promoted. */
export function holdsTemplateBack(workload: InPlaceWorkload, revisions: readonly Revision[]): boolean {
  if (areRunByKubernetes(revisions)) return false;
  const [stable, { template }] = [labelledStable(revisions), workload.spec];
  if (!stable || !template) return true;
  const own = isPodOwner(workload)
    ? revisionOfTemplate(workload as PodOwner, revisions)
    : newReplicaSetAmong(revisions, template);
  return own !== stable;
}

/** A template is held, or a revision other than the stable has pods that a Rollout has yet to drain. */
export function isUpdateOpen(workload: InPlaceWorkload, revisions: readonly Revision[]): boolean {
  const hasOthers = revisions.some((each) => each !== labelledStable(revisions) && each.size > 0);
  return holdsTemplateBack(workload, revisions) || (hasOthers && !areRunByKubernetes(revisions));
}
