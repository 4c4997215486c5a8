import { REPLICA_SET, refTo } from '../../api/kinds.ts';
import { controlledBy } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { matches } from '../../api/selector.ts';
import { normalEvent, patchWrite, type Snapshot, type Write } from '../decision.ts';

/** Claims the ownerless revisions that the selector matches, as after `kubectl delete --cascade=orphan` or a restore. */
export function adoptions(snapshot: Snapshot, rollout: Rollout): Write[] {
  return snapshot
    .ownedBy(REPLICA_SET, undefined)
    .filter(({ metadata }) => !metadata.deletionTimestamp && matches(rollout.spec.selector ?? {}, metadata.labels))
    .map((replicaSet) => {
      const ownerReferences = [...(replicaSet.metadata.ownerReferences ?? []), controlledBy(rollout)];
      const event = normalEvent('AdoptedReplicaSet', `Adopted ReplicaSet ${replicaSet.metadata.name}`);
      return patchWrite(refTo(REPLICA_SET, replicaSet), replicaSet, { metadata: { ownerReferences } }, event);
    });
}
