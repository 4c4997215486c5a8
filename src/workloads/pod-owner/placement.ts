// A StatefulSet runs one pod for each ordinal, and a DaemonSet one on each node. Either is a slot here. An update adds no slot:
// it changes which revision each one runs.

import type { Node, PodOwner } from '../../api/in-place/objects.ts';
import { REVISION_HASH } from '../../api/labels.ts';
import { isLive, type Pod } from '../../api/objects.ts';

export interface Slot {
  /** In a StatefulSet, the ordinal counted from the first, as the partition is. */
  index: number;
  /** Undefined while the last pod is stopping, or the next has yet to be created. */
  pod: Pod | undefined;
  /** That of the pod's revision. */
  hash: string | undefined;
  /** When the grace period of the last pod ends, while that is stopping. */
  goneBy?: string | undefined;
  /** In a DaemonSet, if it is known. */
  node?: Node | undefined;
}

/** Where the pods of a StatefulSet or DaemonSet are. */
export interface Placement {
  owner: PodOwner;
  slots: readonly Slot[];
  /** The live pods that Kubernetes must not delete, which in a DaemonSet can be more than those in its slots. */
  kept: readonly Pod[];
  /** Those that it is right to delete, as after a scale-down. */
  unwanted: readonly Pod[];
}

export function slotOf(index: number, pod: Pod | undefined, revisionOf = hashOf): Slot {
  return pod && isLive(pod)
    ? { index, pod, hash: revisionOf(pod) }
    : { index, pod: undefined, hash: undefined, goneBy: pod?.metadata.deletionTimestamp };
}

export function hashOf({ metadata }: Pod): string | undefined {
  return metadata.labels?.[REVISION_HASH];
}
