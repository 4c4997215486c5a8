import { diff } from '../../api/merge-patch.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
import type { Splitter } from '../../routers/router.ts';
import { patchWrite, type Write } from '../decision.ts';
import { NO_SPLIT } from '../intent/shared.ts';
import { withoutStamp } from '../traffic/stamp.ts';

/**
 * Leaves a router's object with all its weight on the stable Service and nothing of the Rollout's in it, or deletes it if
 * the Rollout made it. The caller must know that the stable Service can take that traffic, or that no revision can.
 */
export function releaseRoute({ ref, object, withSplit }: Splitter, rollout: KubeObject): Write[] {
  if (!object || object.metadata.deletionTimestamp) return [];
  const owner = controllerOf(object);
  if (owner?.kind === rollout.kind && owner.name === rollout.metadata.name)
    return [{ verb: 'delete', ref, resourceVersion: object.metadata.resourceVersion ?? '' }];
  const patch = diff(object, withoutStamp(withSplit(NO_SPLIT), rollout));
  return patch ? [patchWrite(ref, object, patch)] : [];
}
