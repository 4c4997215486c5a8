// Kubernetes creates a StatefulSet's pod from the template if its ordinal is at or above the partition, and otherwise from
// `status.currentRevision`. Serin sets both.

import { wholeNumber } from '../../api/annotation.ts';
import type { StatefulSet } from '../../api/in-place/objects.ts';
import { UPDATED_FROM } from '../../api/labels.ts';
import { isLive, type Pod } from '../../api/objects.ts';
import { type Placement, slotOf } from './placement.ts';

/** The partition that holds every pod, however far the StatefulSet is scaled. */
export const ABOVE_EVERY_ORDINAL = 2 ** 31 - 1;
/** Each pass looks at every ordinal. */
export const MOST_REPLICAS = 10_000;

export function placementInStatefulSet(owner: StatefulSet, pods: readonly Pod[]): Placement {
  const { replicas = 1, ordinals } = owner.spec;
  const indexOf = ({ metadata }: Pod): number =>
    Number(metadata.name.slice(owner.metadata.name.length + 1)) - (ordinals?.start ?? 0);
  const isInRange = (pod: Pod): boolean => indexOf(pod) >= 0 && indexOf(pod) < replicas;
  const byIndex = new Map(pods.map((pod) => [indexOf(pod), pod]));
  const live = pods.filter(isLive);
  return {
    owner,
    slots: Array.from({ length: Math.min(replicas, MOST_REPLICAS) }, (_, index) => slotOf(index, byIndex.get(index))),
    kept: live.filter(isInRange),
    unwanted: live.filter((pod) => !isInRange(pod)),
  };
}

export function podNameOf({ metadata, spec }: StatefulSet, index: number): string {
  return `${metadata.name}-${(spec.ordinals?.start ?? 0) + index}`;
}

/** Under OnDelete every pod comes from the template, as at a partition of 0. */
export function partitionOf({ spec }: StatefulSet): number {
  return spec.updateStrategy?.rollingUpdate?.partition ?? 0;
}

/** Whether Kubernetes creates a pod only once all those with lower ordinals are available. */
export function isOrdered({ spec }: StatefulSet): boolean {
  return spec.podManagementPolicy !== 'Parallel';
}

/** The record counts too, since an ordinal keeps its volumes while it has no pod. */
export function lowestUpdated({ owner, slots }: Placement, stableHash: string | undefined): number | undefined {
  const seen = slots.find(({ hash }) => hash !== undefined && hash !== stableHash)?.index;
  const recorded = recordedUpdatedFrom(owner);
  return seen === undefined || recorded === undefined ? (seen ?? recorded) : Math.min(seen, recorded);
}

export function recordedUpdatedFrom({ metadata }: Placement['owner']): number | undefined {
  return wholeNumber(metadata.annotations?.[UPDATED_FROM]);
}
