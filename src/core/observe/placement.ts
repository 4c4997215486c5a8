// The pods of a StatefulSet or DaemonSet. No object counts them by revision, so they are read one by one.

import { isDaemonSet, type PodDisruptionBudget, type PodOwner } from '../../api/in-place/objects.ts';
import { replacesPods } from '../../api/in-place/rollout.ts';
import { NODE, POD_DISRUPTION_BUDGET, REVISION_POD } from '../../api/kinds.ts';
import { memoise } from '../../api/memoise.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { matches } from '../../api/selector.ts';
import { placementOf, revisionOfTemplate } from '../../workloads/pod-owner/index.ts';
import type { Placement, Slot } from '../../workloads/pod-owner/placement.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { ObservedPlacement } from '../model/placement.ts';
import type { WithPlacement } from '../model/replacement.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { availableAmong, availableAt } from './pods.ts';

/** Undefined for any other workload, and for one that does not exist. */
export const observePlacement: (snapshot: Snapshot) => ObservedPlacement | undefined = memoise((snapshot) => {
  const { rollout, workload, children, ownedBy, list, canRead } = snapshot;
  const owner = replacesPods(rollout) ? (workload.ownerOf(rollout) as PodOwner | undefined) : undefined;
  if (!owner) return undefined;
  const revisions = children.map(workload.revisionOf);
  const { stableRS } = (rollout as Rollout).status ?? {};
  const stable = revisions.find(({ hash }) => hash === stableRS);
  const nodes = isDaemonSet(owner) && canRead(NODE) ? list(NODE, '') : [];
  // After `kubectl delete --cascade=orphan`, Kubernetes adopts the pods one at a time.
  const orphans = ownedBy(REVISION_POD, undefined).filter(({ metadata }) =>
    matches(owner.spec.selector, metadata.labels),
  );
  const pods = [...orphans, ...ownedBy(REVISION_POD, owner)];
  const coversAPod = (budget: KubeObject): boolean => {
    const selector = (budget as PodDisruptionBudget).spec?.selector;
    return !!selector && pods.some(({ metadata }) => matches(selector, metadata.labels));
  };
  const budgets = canRead(POD_DISRUPTION_BUDGET)
    ? list(POD_DISRUPTION_BUDGET, owner.metadata.namespace ?? '', coversAPod)
    : [];
  return {
    ...placementOf(owner, pods, nodes, revisions, stable),
    templateHash: revisionOfTemplate(owner, revisions)?.hash,
    budgets: budgets as PodDisruptionBudget[],
  };
});

export function withPlacedPods(revision: Revision, { slots }: Placement, now: number): Revision {
  const pods = slots.flatMap(({ pod, hash }) => (pod && hash === revision.hash ? [pod] : []));
  const ready = pods.filter((pod) => Number.isFinite(availableAt(pod, revision))).length;
  const available = availableAmong(pods, revision, now).length;
  return { ...revision, pods, size: pods.length, available, reported: { pods: pods.length, ready, available } };
}

/** Infinity for a slot without a ready pod. */
export function slotAvailableAt({ placement }: WithPlacement, { pod }: Slot): number {
  const { minReadySeconds = 0 } = placement.owner.spec;
  return pod ? availableAt(pod, { minReadySeconds }) : Number.POSITIVE_INFINITY;
}

export function isAvailable(state: WithPlacement, slot: Slot): boolean {
  return slotAvailableAt(state, slot) <= state.now;
}

/** How long past its grace period a pod may take to go, before a message names it. */
const STOPPING_SLACK_MS = 30_000;

/** Infinity for a slot whose last pod is not stopping. */
export function overdueAt({ goneBy }: Slot): number {
  return goneBy ? Date.parse(goneBy) + STOPPING_SLACK_MS : Number.POSITIVE_INFINITY;
}
