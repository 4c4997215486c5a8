// What is applied to a StatefulSet or DaemonSet. Serin writes the spec of both, so neither a new generation nor the template
// alone tells that.

import { isDaemonSet, isPodOwner, type PodOwner } from '../api/in-place/objects.ts';
import { inPlaceKindOf } from '../api/in-place/rollout.ts';
import { DAEMON_SET } from '../api/kinds.ts';
import { RESTORED_FROM } from '../api/labels.ts';
import type { KubeObject, PodTemplate } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { neverDowngrades } from '../core/model/replacement.ts';
import { DEFAULT_TOPOLOGY_KEY } from '../workloads/pod-owner/daemon-set.ts';
import { appliedRevision, inPodOwner } from '../workloads/pod-owner/index.ts';
import type { ReferencedWorkload } from '../workloads/referenced.ts';

export interface SeenWorkload extends ReferencedWorkload {
  /** That of the revision which was applied last, if its ControllerRevision was read. */
  appliedHash?: string | undefined;
  /** Set while an abort has put the stable's template in the place of this one, which is undefined if it may not be read. */
  displaced?: { template: PodTemplate | undefined } | undefined;
}

export function podOwnerOf(workload: ReferencedWorkload | undefined): PodOwner | undefined {
  return workload && isPodOwner(workload.object) ? (workload.object as PodOwner) : undefined;
}

export function hasRestoreMark({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[RESTORED_FROM] !== undefined;
}

/** `revisions` are its ControllerRevisions, or undefined if those may not be read. */
export function withApplied(
  { status }: Rollout,
  workload: ReferencedWorkload,
  revisions: readonly KubeObject[] | undefined,
): SeenWorkload {
  const owner = podOwnerOf(workload);
  if (!owner) return workload;
  if (!revisions) return hasRestoreMark(owner) ? { ...workload, displaced: { template: undefined } } : workload;
  const applied = appliedRevision(owner, revisions.map(inPodOwner(workload.ref, owner).revisionOf), status?.stableRS);
  // The mark outlasts an apply for a moment, and if that was of the aborted template, the workload has it again.
  const isDisplaced = applied !== undefined && applied.hash === owner.metadata.annotations?.[RESTORED_FROM];
  return { ...workload, appliedHash: applied?.hash, displaced: isDisplaced ? applied : undefined };
}

/** The node label that divides a DaemonSet into zones, if it is divided. */
export function topologyKeyOf(rollout: Rollout): string | undefined {
  const { topologyKey = DEFAULT_TOPOLOGY_KEY } = rollout.spec?.strategy?.canary ?? {};
  return (inPlaceKindOf(rollout) === DAEMON_SET && topologyKey) || undefined;
}

/** Whether an abort gives the workload the stable's template. */
export function restoresTemplate(rollout: Rollout): boolean {
  return inPlaceKindOf(rollout) === DAEMON_SET && !neverDowngrades({ rollout });
}

/**
 * Whether the status is still true of what is applied, though the workload has a later generation. Each change of the partition
 * begins one. That holds only for an update that is moving or aborted, so no wait can succeed on it.
 */
export function isSameUpdate({ status = {} }: Rollout, workload: SeenWorkload | undefined): boolean {
  const { currentPodHash, stableRS, phase, abortedAt } = status;
  const isOpen = currentPodHash !== stableRS && (phase === 'Progressing' || Boolean(abortedAt));
  return isOpen && workload?.appliedHash !== undefined && workload.appliedHash === currentPodHash;
}

/** An undo ends a DaemonSet's abort by taking an annotation off, which begins no generation. */
export function isUndoneUnseen({ status = {} }: Rollout, workload: SeenWorkload | undefined): boolean {
  const { currentPodHash, stableRS } = status;
  if (!workload?.appliedHash || !isDaemonSet(workload.object)) return false;
  return workload.appliedHash === stableRS && currentPodHash !== stableRS;
}

/** The controller has seen a new template, and its status names no revision for that until Kubernetes has made one. */
export function awaitsControllerRevision({ status }: Rollout): boolean {
  return status?.message?.startsWith('waiting for Kubernetes to make a ControllerRevision') === true;
}
