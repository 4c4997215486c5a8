// The changes to a StatefulSet or DaemonSet and to its pods.
//
// The admission policy goes by a label on each pod. It could read the workload as a parameter instead, but the API server
// stops watching a built-in parameter kind for good once its last binding is deleted, as in a reinstall, and then judges by
// a frozen copy: https://github.com/kubernetes/kubernetes/issues/130887

import { z } from 'zod';
import { parseAnnotation } from '../../api/annotation.ts';
import { type Change, patchBetween, patchOf, type RolloutEvent } from '../../api/changes.ts';
import { isStatefulSet, type PodOwner, type StatefulSet } from '../../api/in-place/objects.ts';
import { DAEMON_SET, REVISION_POD, type Ref, refTo, STATEFUL_SET } from '../../api/kinds.ts';
import {
  AWAITED_NODES,
  FENCE,
  KEEP,
  PARTITION,
  RELEASED_BY,
  RESTORED_FROM,
  UPDATE_STRATEGY,
  UPDATED_FROM,
} from '../../api/labels.ts';
import { statesUpdateStrategyType, withoutSpecOfSerin } from '../../api/managed-fields.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import type { Pod, PodTemplate } from '../../api/objects.ts';
import type { Placement } from './placement.ts';
import { ABOVE_EVERY_ORDINAL, partitionOf } from './stateful-set.ts';

/** Few enough that an abort never waits long behind them. The next pass takes the next lot. */
const MOST_PODS_IN_A_PASS = 50;

/** How a workload is to be while Serin releases it. An annotation whose field is undefined is removed. */
export interface Held {
  releasedBy: string;
  /** For a StatefulSet. */
  partition: number;
  updatedFrom: number | undefined;
  /** For a DaemonSet. Without a template it keeps the one that it has. */
  template?: PodTemplate | undefined;
  restoredFrom: string | undefined;
  awaitedNodes: string | undefined;
  event?: RolloutEvent | undefined;
}

const strategySchema = z.object({
  type: z.enum(['RollingUpdate', 'OnDelete']).optional(),
  rollingUpdate: z.object({ partition: z.int32().min(0) }).optional(),
});

export function ownerRef(owner: PodOwner): Ref {
  return refTo(isStatefulSet(owner) ? STATEFUL_SET : DAEMON_SET, owner);
}

/** The mark and the strategy that holds the pods come in one write, since the policies admit a new template once there is a mark. */
export function holdChanges(owner: PodOwner, held: Held): Change[] {
  const { annotations = {} } = owner.metadata;
  const { releasedBy, partition, updatedFrom, template = owner.spec.template, restoredFrom, event } = held;
  const strategy = isStatefulSet(owner)
    ? { type: 'RollingUpdate', rollingUpdate: { partition } }
    : { type: 'OnDelete' };
  const marks = {
    [RELEASED_BY]: releasedBy,
    [UPDATE_STRATEGY]: JSON.stringify(ownStrategyOf(owner)),
    [PARTITION]: isStatefulSet(owner) ? partition.toFixed() : undefined,
    [UPDATED_FROM]: updatedFrom?.toFixed(),
    [RESTORED_FROM]: restoredFrom,
    [AWAITED_NODES]: held.awaitedNodes,
  };
  const spec = { ...owner.spec, template, updateStrategy: applyPatch(owner.spec.updateStrategy, strategy) };
  return changesTo(owner, { ...annotations, ...marks }, spec, event);
}

/** The one that a user stated last. A manifest that was exported from the cluster may have Serin's partition, which is not that. */
function ownStrategyOf(owner: PodOwner): z.infer<typeof strategySchema> {
  const { annotations = {} } = owner.metadata;
  const saved = parseAnnotation(strategySchema, annotations[UPDATE_STRATEGY]);
  if (!isStatefulSet(owner)) {
    if (owner.spec.updateStrategy?.type !== 'OnDelete') return { type: 'RollingUpdate' };
    return saved && !statesUpdateStrategyType(owner.metadata) ? saved : { type: 'OnDelete' };
  }
  const partition = partitionOf(owner);
  const isSerins = partition === ABOVE_EVERY_ORDINAL || partition.toFixed() === annotations[PARTITION];
  return isSerins ? (saved ?? { rollingUpdate: { partition: 0 } }) : { rollingUpdate: { partition } };
}

/** Gives the workload its own update strategy back, and takes the marks off. */
export function releaseChanges(owner: PodOwner, event: RolloutEvent | undefined): Change[] {
  const { annotations = {} } = owner.metadata;
  const { updateStrategy } = owner.spec;
  const marks = [RELEASED_BY, UPDATE_STRATEGY, PARTITION, UPDATED_FROM, RESTORED_FROM, AWAITED_NODES, FENCE].map(
    (key) => [key, undefined],
  );
  // A StatefulSet without a partition has been given OnDelete or a bare type since.
  const isOwn = !(UPDATE_STRATEGY in annotations) || (isStatefulSet(owner) && !updateStrategy?.rollingUpdate);
  const spec = {
    ...owner.spec,
    updateStrategy: isOwn ? updateStrategy : applyPatch(updateStrategy, ownStrategyOf(owner)),
  };
  return changesTo(owner, { ...annotations, ...Object.fromEntries(marks) }, spec, event);
}

function changesTo(owner: PodOwner, annotations: object, spec: object, event: RolloutEvent | undefined): Change[] {
  const before = { metadata: { annotations: owner.metadata.annotations ?? {} }, spec: owner.spec };
  const changes = patchBetween(ownerRef(owner), owner, before, { metadata: { annotations }, spec }, event);
  return changes.map((change) => ({ ...change, givesUpSpec: true }));
}

export function statusChanges(owner: StatefulSet, fields: StatefulSet['status']): Change[] {
  const { status = {} } = owner;
  const changes = patchBetween(ownerRef(owner), owner, { status }, { status: { ...status, ...fields } });
  return changes.map((change) => ({ ...change, subresource: 'status' }));
}

/** For a controller that ended between a write and giving up its fields. */
export function ownershipChanges(owner: PodOwner): Change[] {
  const managedFields = withoutSpecOfSerin(owner.metadata.managedFields ?? []);
  return managedFields ? [patchOf(ownerRef(owner), owner, { metadata: { managedFields } })] : [];
}

export function isKept({ metadata }: Pod): boolean {
  return metadata.labels?.[KEEP] !== undefined;
}

/** The pods that a scale-down waits for come first. */
export function podLabelChanges({ kept, unwanted }: Pick<Placement, 'kept' | 'unwanted'>): Change[] {
  const [on, off] = [{ labels: { [KEEP]: 'true' } }, { labels: { [KEEP]: null }, annotations: { [FENCE]: null } }];
  return [...unwanted.filter(isKept), ...kept.filter((pod) => !isKept(pod))]
    .slice(0, MOST_PODS_IN_A_PASS)
    .map((pod) => patchOf(refTo(REVISION_POD, pod), pod, { metadata: isKept(pod) ? off : on }));
}
