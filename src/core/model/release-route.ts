import { type Change, deletionOf, patchBetween } from '../../api/changes.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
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
  return patchBetween(ref, object, object, withoutStamp(withSplit(NO_SPLIT), rollout));
}
