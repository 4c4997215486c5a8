import { REPLICA_SET, refTo } from '../../api/kinds.ts';
import { POD_HASH } from '../../api/labels.ts';
import { controlledBy, type KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { matches } from '../../api/selector.ts';
import { type Decision, NOTHING, normalEvent, patchWrite, type Snapshot, type Write } from '../decision.ts';
import { replicaSetRef } from './revisions.ts';

/** Claims the ownerless revisions that the selector matches, as after `kubectl delete --cascade=orphan` or a restore. */
export function adoptions(snapshot: Snapshot, rollout: Rollout): Write[] {
  const orphans = snapshot
    .ownedBy(REPLICA_SET, undefined)
    .filter(({ metadata }) => !metadata.deletionTimestamp && matches(rollout.spec.selector ?? {}, metadata.labels));
  // A hash is all that a selector knows a revision by, so no two may share one.
  const hashOf = ({ metadata }: KubeObject): string | undefined => metadata.labels?.[POD_HASH];
  const all = [...snapshot.replicaSets, ...orphans];
  return orphans
    .filter((orphan) => hashOf(orphan) && all.find((other) => hashOf(other) === hashOf(orphan)) === orphan)
    .map((replicaSet) => {
      const ownerReferences = [...(replicaSet.metadata.ownerReferences ?? []), controlledBy(rollout)];
      const event = normalEvent('AdoptedReplicaSet', `Adopted ReplicaSet ${replicaSet.metadata.name}`);
      return patchWrite(refTo(REPLICA_SET, replicaSet), replicaSet, { metadata: { ownerReferences } }, event);
    });
}

/** Nothing else is decided while revisions are missing from the count, except for a stray one that cannot be had. */
export function whileAdopting(
  { isRefused, failure }: Snapshot,
  rollout: Rollout,
  claims: Write[],
): Decision | undefined {
  const { status = {} } = rollout;
  const recorded = [status.stableRS, status.currentPodHash].map((hash) => hash && replicaSetRef(rollout, hash).name);
  if (claims.every(({ ref }) => isRefused(ref) && !recorded.includes(ref.name))) return undefined;
  const troubled = failure !== undefined || status.abort;
  const message = `waiting to adopt ${claims.length} ReplicaSets${failure ? `; ${failure}` : ''}`;
  return { ...NOTHING, status: troubled ? { ...status, phase: 'Degraded', message } : status, chains: [claims] };
}
