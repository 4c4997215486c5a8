// The controller keeps all its memory in the cluster. So a copy of the objects is enough to take an update up again
// elsewhere: from a live cluster, or from any step of a rehearsal.
import { type Kind, ROLLOUT } from '../api/kinds.ts';
import { applyPatch, type MergePatch } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { timestamp } from '../api/time.ts';
import type { Store } from '../cluster/embedded/store.ts';
import { DEFAULT_SETTLE_SECONDS } from '../controllers/controller.ts';
import { stampOf, withStamp } from '../core/model/stamp.ts';

export interface Entry {
  kind: Kind;
  object: KubeObject;
}

/** One Rollout and its objects at an instant. Those without a uid have yet to be applied. */
export interface World {
  /** Undefined when no object tells of a time. */
  now?: number;
  rollout: Rollout;
  others: Entry[];
}

export function withRollout(world: World, patch: MergePatch): World {
  return { ...world, rollout: applyPatch(world.rollout, patch) as Rollout };
}

export function populate(store: Store, world: World): void {
  const entries = [...world.others, { kind: ROLLOUT, object: world.rollout }];
  // New objects come last, since their uids follow from the store's version.
  for (const { kind, object } of entries) if (object.metadata.uid) store.restore(kind, longSettled(object, world));
  for (const { kind, object } of entries) if (!object.metadata.uid) store.create(kind, object);
}

/** A controller that has just started waits for recent traffic changes anew. The one that it stands in for would not. */
function longSettled(object: KubeObject, { rollout, now = 0 }: World): KubeObject {
  const stamp = stampOf(object, rollout);
  const seconds = rollout.spec.strategy?.canary?.trafficRouting?.settleSeconds ?? DEFAULT_SETTLE_SECONDS;
  if (!stamp || stamp.at + seconds * 1000 > now) return object;
  // A recent object with an old stamp would be taken for one that has just been restored.
  const aged = { ...object, metadata: { ...object.metadata, creationTimestamp: timestamp(0) } };
  return withStamp(aged, rollout, { ...stamp, at: 0 });
}
