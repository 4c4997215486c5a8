import { type Change, deletionOf, patchBetween } from '../../api/changes.ts';
import type { Ref } from '../../api/kinds.ts';
import { isSerins, needsManagedFields, updatingManager, withoutUsersFields } from '../../api/managed-fields.ts';
import { controllerOf, type KubeObject, type ObjectMeta } from '../../api/objects.ts';
import type { Splitter } from '../../routers/router.ts';
import { NO_SPLIT } from './intent.ts';
import { withoutStamp } from './stamp.ts';

/**
 * Leaves a router's object with all its weight on the stable Service and nothing of the Rollout's in it, or deletes it if
 * the Rollout made it. There is no change once that has been done.
 */
export function releaseRoute({ ref, object, withSplit }: Splitter, rollout: KubeObject): Change[] {
  if (!object || object.metadata.deletionTimestamp) return [];
  const owner = controllerOf(object);
  if (owner?.kind === rollout.kind && owner.name === rollout.metadata.name) return [deletionOf(ref, object)];
  return releaseChange(ref, object, withoutStamp(withSplit(NO_SPLIT), rollout), rollout.metadata);
}

/** A Rollout's last write to an object, after which an apply must meet no conflict. Other Rollouts on a route keep their fields. */
export function releaseChange(ref: Ref, object: KubeObject, next: KubeObject, rollout: Partial<ObjectMeta>): Change[] {
  const isShared = needsManagedFields(next.metadata);
  const entries = object.metadata.managedFields ?? [];
  const others = entries.filter((entry) => (isShared ? entry.manager !== updatingManager(rollout) : !isSerins(entry)));
  // With no entry at all, the API server would take every field for somebody else's at the next apply.
  const owners = others.length > 0 ? others : entries.map(withoutUsersFields);
  const isOwner = others.length < entries.length;
  return patchBetween(ref, object, object, next).map((change) => (isOwner ? { ...change, owners } : change));
}
