// The words for the pods of a StatefulSet or DaemonSet.

import { describeRef } from '../../api/kinds.ts';
import { RESTORED_FROM } from '../../api/labels.ts';
import { counted } from '../../api/words.ts';
import { ownerRef } from '../../workloads/pod-owner/changes.ts';
import type { Slot } from '../../workloads/pod-owner/placement.ts';
import { podNameOf } from '../../workloads/pod-owner/stateful-set.ts';
import { hasPlacement, neverDowngrades, statefulSetOf } from '../model/replacement.ts';
import type { ObservedState } from '../model/state.ts';

/** `pod web-3`, or `the pod on node a-1`, since a DaemonSet's pods change their names. */
export function describeSlot(state: ObservedState, { index, node, pod }: Slot): string {
  const statefulSet = hasPlacement(state) && statefulSetOf(state);
  if (statefulSet) return `pod ${podNameOf(statefulSet, index)}`;
  const name = node?.metadata.name ?? pod?.spec?.nodeName;
  return name ? `the pod on node ${name}` : 'a pod that has yet to be created';
}

/** What an abort has left for a person to do. */
export function afterAbort(state: ObservedState): string | undefined {
  if (!hasPlacement(state)) return undefined;
  const { placement, stable } = state;
  const workload = describeRef(ownerRef(placement.owner));
  if (placement.templateHash === stable.hash && placement.owner.metadata.annotations?.[RESTORED_FROM] !== undefined)
    return `${workload} has the stable's template again, so revert your manifest too, and end this with \`serin undo\``;
  const left = placement.slots.filter(({ hash }) => hash !== undefined && hash !== stable.hash).length;
  return neverDowngrades(state) && left > 0
    ? `onAbort is Hold, which leaves ${counted(left, 'pod')} updated`
    : undefined;
}
