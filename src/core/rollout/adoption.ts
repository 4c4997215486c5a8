import { ANALYSIS_RUN, EXPERIMENT, type Kind, REPLICA_SET, refTo } from '../../api/kinds.ts';
import { EXPERIMENT_NAME, POD_HASH } from '../../api/labels.ts';
import { controlledBy, type KubeObject, type ReplicaSet } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { matches } from '../../api/selector.ts';
import { type Decision, NOTHING, normalEvent, patchWrite, type Snapshot, type Write } from '../decision.ts';
import { replicaSetRef } from './revisions.ts';
import { newestOf, stableOnRecord } from './stable-record.ts';
import { hasTrials } from './trials/roles.ts';
import { trialPrefix } from './trials/trials.ts';

/** Claims what has lost its owner, as after `kubectl delete --cascade=orphan` or a restore. */
export function adoptions(snapshot: Snapshot, rollout: Rollout): Write[] {
  if (rollout.metadata.deletionTimestamp) return [];
  const trialKinds = hasTrials(rollout) ? [ANALYSIS_RUN, EXPERIMENT].filter(snapshot.canRead) : [];
  return [
    ...orphanedRevisions(snapshot, rollout).map((orphan) => adoption(REPLICA_SET, orphan, rollout)),
    ...trialKinds.flatMap((kind) =>
      snapshot
        .ownedBy(kind, undefined)
        .filter((orphan) => isTrialOf(rollout, orphan))
        .map((orphan) => adoption(kind, orphan, rollout)),
    ),
  ];
}

export function adoption(kind: Kind, orphan: KubeObject, owner: KubeObject): Write {
  const ownerReferences = [...(orphan.metadata.ownerReferences ?? []), controlledBy(owner)];
  const event = normalEvent(`Adopted${kind.kind}`, `Adopted ${kind.kind} ${orphan.metadata.name}`);
  return patchWrite(refTo(kind, orphan), orphan, { metadata: { ownerReferences } }, event);
}

/** An Experiment's pods have the Rollout's labels too, but are no revision. */
function orphanedRevisions(snapshot: Snapshot, rollout: Rollout): ReplicaSet[] {
  const orphans = (snapshot.ownedBy(REPLICA_SET, undefined) as ReplicaSet[])
    .filter(({ metadata }) => !metadata.deletionTimestamp && !metadata.annotations?.[EXPERIMENT_NAME])
    .filter(({ metadata }) => matches(rollout.spec.selector ?? {}, metadata.labels));
  // A hash is all that a selector knows a revision by, so no two may share one.
  const hashOf = ({ metadata }: KubeObject): string | undefined => metadata.labels?.[POD_HASH];
  const all = [...snapshot.replicaSets, ...orphans];
  return orphans.filter((orphan) => hashOf(orphan) && all.find((other) => hashOf(other) === hashOf(orphan)) === orphan);
}

/** Left alone, it would measure for ever, and an Experiment would keep its share of the traffic. */
function isTrialOf(rollout: Rollout, { metadata }: KubeObject): boolean {
  const hash = metadata.labels?.[POD_HASH];
  return (
    hash !== undefined && !metadata.deletionTimestamp && metadata.name.startsWith(`${trialPrefix(rollout)}-${hash}-`)
  );
}

/** Nothing else is decided while revisions are missing from the count, except for trials and strays that cannot be had. */
export function whileAdopting(snapshot: Snapshot, rollout: Rollout, claims: Write[]): Decision | undefined {
  const { isRefused, failure } = snapshot;
  const { status = {} } = rollout;
  const revisions = claims.map(({ ref }) => ref).filter(({ kind }) => kind === REPLICA_SET);
  const isHopeless =
    revisions.length > 0 ? revisions.some(isRefused) && areStrays(snapshot, rollout) : failure !== undefined;
  if (claims.length === 0 || isHopeless) return undefined;
  const troubled = failure !== undefined || status.abort;
  const message = `waiting to adopt ${claims
    .map(({ ref }) => ref.name)
    .slice(0, 5)
    .join(', ')}${failure ? `; ${failure}` : ''}`;
  const chains = claims.map((write) => [write]);
  return { ...NOTHING, status: troubled ? { ...status, phase: 'Degraded', message } : status, chains };
}

/** Whether the stable and the candidate are known to be none of the orphans. */
function areStrays(snapshot: Snapshot, rollout: Rollout): boolean {
  const orphans = orphanedRevisions(snapshot, rollout);
  const { stableRS, currentPodHash } = rollout.status ?? {};
  if (stableRS) {
    const names = [stableRS, currentPodHash].map((hash) => hash && replicaSetRef(rollout, hash).name);
    return orphans.every(({ metadata }) => !names.includes(metadata.name));
  }
  const all = [...snapshot.replicaSets, ...orphans];
  const [stable, newest] = [stableOnRecord(all), newestOf(all)];
  const isStray = (orphan: ReplicaSet): boolean =>
    orphan.spec.replicas === 0 && orphan !== newest && orphan.metadata.labels?.[POD_HASH] !== stable;
  return stable !== undefined && orphans.every(isStray);
}
