// What must be so before a Rollout can release a workload in place: Kubernetes has made a first revision, the admission
// policies are in force, and the workload and its revisions carry the marks that those look for.

import { type InPlaceWorkload, isDaemonSet, isStatefulSet } from '../../api/in-place/objects.ts';
import { isGenerated, releases } from '../../api/in-place/rollout.ts';
import { describeRef, type Ref, ROLLOUT, refTo } from '../../api/kinds.ts';
import { CANARY, RELEASED_BY } from '../../api/labels.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import type { Rollout } from '../../api/rollout.ts';
import { matches } from '../../api/selector.ts';
import { areRunByKubernetes, labelledStable } from '../../workloads/deployment/index.ts';
import { holdChanges } from '../../workloads/deployment/marks.ts';
import { isMarked, markRevision } from '../../workloads/marks.ts';
import type { Placement } from '../../workloads/pod-owner/placement.ts';
import { whyUnadoptable } from '../../workloads/pod-owner/settings.ts';
import { lowestUpdated, recordedUpdatedFrom } from '../../workloads/pod-owner/stateful-set.ts';
import { referencedBy, workloadRef } from '../../workloads/referenced.ts';
import type { Revision } from '../../workloads/workload.ts';
import { bookkeeping, deploymentWrites, Gate, stillWrites, type Write } from '../gate/gate.ts';
import { conditionOf } from '../model/conditions.ts';
import { arePoliciesMissing, POLICIES_MISSING } from '../model/in-place.ts';
import { neverDowngrades } from '../model/replacement.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { NOT_ACTED_ON } from '../model/unread.ts';
import { observePlacement } from '../observe/placement.ts';
import { recover } from '../observe/recovery.ts';
import { existingRevisions } from '../observe/revisions.ts';
import { checkRollout } from '../observe/validity.ts';
import { type Decision, NOTHING, separately } from '../report/decision.ts';
import { invalid, unable, waiting } from '../report/invalid.ts';

const NO_POLICIES =
  "Serin's admission policies are not in force in this namespace, so Kubernetes updates the Deployment by itself, with no " +
  'steps and no abort. Install them from deploy/policies or the chart; they need Kubernetes 1.30';

/** Undefined once the Rollout can run. */
export function whilePreparing(snapshot: Snapshot): Decision | undefined {
  const rollout = snapshot.rollout as Rollout;
  const { ref, object } = referencedBy(snapshot.get, rollout) ?? {};
  if (!ref) return undefined;
  const workload = object as InPlaceWorkload;
  const name = describeRef(ref);
  const revisions = existingRevisions(snapshot);
  if (workload.metadata.deletionTimestamp)
    return waiting(snapshot, `${name} to be created again, since it is being deleted`);

  const rival = rivalFor(snapshot, workload);
  if (rival && isGenerated(rival)) {
    const checked = checkRollout(rollout, snapshot.options.plugins);
    return 'problems' in checked
      ? invalid(snapshot, checked.problems.map(describeProblem))
      : waiting(snapshot, `the Rollout that ${CANARY} stands for to be deleted`);
  }
  if (rival)
    return invalid(snapshot, [
      `${name} is released by Rollout ${JSON.stringify(rival.metadata.name)}; keep one of the two`,
    ]);
  const placement = observePlacement(snapshot);
  const isUnmarked = workload.metadata.annotations?.[RELEASED_BY] === undefined;
  const problem = placement && isUnmarked && areRunByKubernetes(revisions) && whyUnadoptable(placement.owner);
  if (problem) return invalid(snapshot, [problem]);
  // Were both to make a Deployment's first ReplicaSet, there could be two with the same template. Serin makes no other kind.
  const isFirstInstall = revisions.length === 0 && (isUnmarked || placement !== undefined);
  if (hasOrphans(snapshot, workload) || isFirstInstall)
    return waiting(snapshot, `Kubernetes to create or adopt the ${snapshot.workload.kind.kind}s of ${name}`);

  const { admission = {} } = snapshot;
  if (arePoliciesMissing(snapshot) && !placement) return withoutPolicies(snapshot, workload as Deployment, revisions);
  if (typeof admission === 'object' && !arePoliciesMissing(snapshot) && !rollout.status?.stableRS)
    return waiting(
      snapshot,
      `the API server to show that the admission policies are in force${admission.cause ? `: ${admission.cause}` : ''}`,
    );
  return whileMarking(snapshot, workload, name);
}

/**
 * A Rollout that cannot run still holds its workload. Kubernetes may not create a ReplicaSet for a Deployment then, so it must not
 * be free to shrink the others, as the strategy Recreate would at once.
 */
export function holdingStill(snapshot: Snapshot, problems: readonly string[]): Decision {
  const revisions = existingRevisions(snapshot);
  const stored = snapshot.rollout as Rollout;
  const rollout = (areRunByKubernetes(revisions) && recover(snapshot, stored)?.rollout) || stored;
  const stableRS = rollout.status?.stableRS ?? labelledStable(revisions)?.hash;
  const changes = revisions.some(({ hash }) => hash === stableRS) ? holdChanges(revisions, stableRS) : [];
  const placement = observePlacement(snapshot);
  const chains = [changes.map(bookkeeping), placement ? holdingWrites(rollout, placement) : []];
  return { ...invalid({ ...snapshot, rollout }, problems), chains: chains.filter((chain) => chain.length > 0) };
}

/** Under `onAbort: Hold`, raising the partition must not send an updated pod back, even one that Kubernetes has updated. */
function holdingWrites(rollout: Rollout, placement: Placement): Write[] {
  const { owner } = placement;
  const updatedFrom =
    isStatefulSet(owner) && neverDowngrades({ rollout })
      ? lowestUpdated(placement, rollout.status?.stableRS ?? owner.status?.currentRevision)
      : recordedUpdatedFrom(owner);
  return stillWrites(placement, rollout.metadata.name, updatedFrom);
}

/** Two would move the same pods. A mark counts only while its Rollout still names the workload. */
function rivalFor({ rollout, get }: Snapshot, workload: InPlaceWorkload): KubeObject | undefined {
  const { metadata } = workload;
  const name = metadata.annotations?.[RELEASED_BY];
  if (!name || name === rollout.metadata.name) return undefined;
  const other = get({ kind: ROLLOUT, namespace: metadata.namespace ?? '', name });
  return other && releases(other, workload) ? other : undefined;
}

/** After a restore, Kubernetes adopts them one at a time, and the stable may be among the rest. */
function hasOrphans({ workload, ownedBy }: Snapshot, { spec: { selector } }: InPlaceWorkload): boolean {
  const isItsOwn = ({ metadata }: KubeObject): boolean =>
    !metadata.deletionTimestamp && matches(selector, metadata.labels);
  return selector !== undefined && ownedBy(workload.kind, undefined).some(isItsOwn);
}

/**
 * Two controllers that both size the ReplicaSets would remove twice the pods that either allows. So Serin leaves them to
 * Kubernetes, and takes off its records, which would soon be out of date. The releaser takes the hashes off the Services.
 */
function withoutPolicies(snapshot: Snapshot, deployment: Deployment, revisions: Revision[]): Decision {
  const finding = { type: POLICIES_MISSING, status: 'True', reason: POLICIES_MISSING, message: NO_POLICIES };
  const move = { kind: 'release-workload', workload: deployment, revisions, lacksPolicies: true } as const;
  return { ...unable(snapshot, finding), chains: [new Gate().writesFor(move)] };
}

/** The cache has only the outline of an object until it is marked. A stray that cannot be marked stops no retreat. */
function whileMarking(snapshot: Snapshot, owner: InPlaceWorkload, name: string): Decision | undefined {
  const { rollout, children, workload, isRefused } = snapshot;
  const { stableRS } = (rollout as Rollout).status ?? {};
  const isNeeded = ({ ref, hash }: Revision): boolean => !isRefused(ref) || !stableRS || hash === stableRS;
  const unmarked = children.filter((each) => !isMarked(each) && isNeeded(workload.revisionOf(each)));
  const isOwn = owner.metadata.annotations?.[RELEASED_BY] === rollout.metadata.name;
  if (isOwn && unmarked.length === 0) return undefined;
  const placement = observePlacement(snapshot);
  const markOwner = (): Write[] =>
    placement
      ? holdingWrites(rollout as Rollout, placement)
      : deploymentWrites(owner as Deployment, rollout.metadata.name);
  const writes = isOwn ? unmarked.map((each) => bookkeeping(markRevision(workload.kind, each, rollout))) : markOwner();
  const decision = snapshot.failure
    ? waiting(snapshot, `${name} to be adopted; ${snapshot.failure}`)
    : unchanged(snapshot);
  return { ...decision, chains: separately(writes) };
}

function unchanged({ rollout }: Snapshot): Decision {
  return { ...NOTHING, status: rollout.status ?? {} };
}

/** A dry run of a write to each of these shows whether its policy is in force. */
function admissionProbesOf({ rollout, workload, children }: Snapshot): Ref[] | undefined {
  const ref = workloadRef(rollout as Rollout);
  const owner = workload.ownerOf(rollout);
  const revision = children.slice(0, 1).map((each) => refTo(workload.kind, each));
  // No policy guards a DaemonSet's status.
  const probes = ref && owner && [...(isDaemonSet(owner) ? [] : [ref]), ...revision];
  return probes?.length ? probes : undefined;
}

/** Completes the decision about a Rollout in place, whether or not that could be run. */
export function withInPlaceFields(snapshot: Snapshot, decision: Decision): Decision {
  const { rollout, workload } = snapshot;
  const { status, chains, isEvaluated } = decision;
  const generation = workload.ownerOf(rollout)?.metadata.generation;
  const isRefused = NOT_ACTED_ON.some((type) => conditionOf(status.conditions, type));
  // One that cannot run cannot retreat either, so its finalizer would keep nothing safe.
  const letsGo = rollout.metadata.deletionTimestamp && !isEvaluated && chains.flat().length === 0;
  return {
    ...decision,
    // Whoever waits for this generation of the workload must learn that it is held.
    status: isRefused && generation ? { ...status, workloadObservedGeneration: String(generation) } : status,
    chains: letsGo ? [new Gate().writesFor({ kind: 'remove-finalizer', rollout })] : chains,
    admissionProbes: admissionProbesOf(snapshot),
  };
}
