import { isInPlace } from '../../api/in-place/rollout.ts';
import { ANALYSIS_RUN, EXPERIMENT } from '../../api/kinds.ts';
import { EXPERIMENT_NAME, POD_HASH } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { matches } from '../../api/selector.ts';
import type { Revision } from '../../workloads/workload.ts';
import { checkPrefix } from '../checks/checks.ts';
import { hasChecks } from '../checks/roles.ts';
import type { Write } from '../gate/gate.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { newestOf, stableOnRecord } from '../observe/revisions.ts';
import { adoption } from '../planner/adoption.ts';
import { type Decision, NOTHING, separately } from '../report/decision.ts';

/** Claims what has lost its owner, as after `kubectl delete --cascade=orphan` or a restore. */
export function adoptions(snapshot: Snapshot, rollout: Rollout): Write[] {
  if (rollout.metadata.deletionTimestamp) return [];
  const checkKinds = hasChecks(rollout) ? [ANALYSIS_RUN, EXPERIMENT].filter(snapshot.canRead) : [];
  return [
    ...orphanedRevisions(snapshot, rollout).flatMap(({ ref, object }) =>
      object ? adoption(ref.kind, object, rollout) : [],
    ),
    ...checkKinds.flatMap((kind) =>
      snapshot
        .ownedBy(kind, undefined)
        .filter((orphan) => isCheckOf(rollout, orphan))
        .map((orphan) => adoption(kind, orphan, rollout)),
    ),
  ];
}

/** An Experiment's pods have the Rollout's labels too, but are no revision. */
function orphanedRevisions({ workload, children, ownedBy }: Snapshot, rollout: Rollout): Revision[] {
  // A Deployment adopts its own.
  if (isInPlace(rollout)) return [];
  const orphans = ownedBy(workload.kind, undefined)
    .filter(({ metadata }) => !metadata.deletionTimestamp && !metadata.annotations?.[EXPERIMENT_NAME])
    .filter(({ metadata }) => matches(rollout.spec.selector ?? {}, metadata.labels))
    .map(workload.revisionOf);
  if (orphans.length === 0) return [];
  // A hash is all that a selector knows a revision by, so no two may share one.
  const all = [...children.map(workload.revisionOf), ...orphans];
  return orphans.filter((orphan) => orphan.hash && all.find(({ hash }) => hash === orphan.hash) === orphan);
}

/** Left alone, it would measure for ever, and an Experiment would keep its share of the traffic. */
function isCheckOf(rollout: Rollout, { metadata }: KubeObject): boolean {
  const hash = metadata.labels?.[POD_HASH];
  return (
    hash !== undefined && !metadata.deletionTimestamp && metadata.name.startsWith(`${checkPrefix(rollout)}-${hash}-`)
  );
}

/** Nothing else is decided while revisions are missing from the count, except for checks and strays that cannot be had. */
export function whileAdopting(snapshot: Snapshot, rollout: Rollout, claims: Write[]): Decision | undefined {
  const { isRefused, failure } = snapshot;
  const { status = {} } = rollout;
  const revisions = claims.map(({ ref }) => ref).filter(({ kind }) => kind === snapshot.workload.kind);
  const isHopeless =
    revisions.length > 0 ? revisions.some(isRefused) && areStrays(snapshot, rollout) : failure !== undefined;
  if (claims.length === 0 || isHopeless) return undefined;
  const troubled = failure !== undefined || status.abort;
  const message = `waiting to adopt ${claims
    .map(({ ref }) => ref.name)
    .slice(0, 5)
    .join(', ')}${failure ? `; ${failure}` : ''}`;
  return {
    ...NOTHING,
    status: troubled ? { ...status, phase: 'Degraded', message } : status,
    chains: separately(claims),
  };
}

/** Whether the stable and the candidate are known to be none of the orphans. */
function areStrays(snapshot: Snapshot, rollout: Rollout): boolean {
  const orphans = orphanedRevisions(snapshot, rollout);
  const { stableRS, currentPodHash } = rollout.status ?? {};
  if (stableRS) {
    const names = [stableRS, currentPodHash].map(
      (hash) => hash && snapshot.workload.absentRevision(rollout, hash).ref.name,
    );
    return orphans.every(({ ref }) => !names.includes(ref.name));
  }
  const all = [...snapshot.children.map(snapshot.workload.revisionOf), ...orphans];
  const [stable, newest] = [stableOnRecord(all), newestOf(all)];
  return (
    stable !== undefined && orphans.every((orphan) => orphan.size === 0 && orphan !== newest && orphan.hash !== stable)
  );
}
