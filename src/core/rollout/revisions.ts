import { safeHash } from '../../api/hash.ts';
import { REPLICA_SET, type Ref } from '../../api/kinds.ts';
import { DESIRED_REPLICAS, POD_HASH, REVISION, TEMPLATE_DIGEST } from '../../api/labels.ts';
import type { Pod, PodTemplate, ReplicaSet } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Snapshot } from '../decision.ts';
import { withoutAdditions } from '../pods/additions.ts';
import { availableAt, isRestarting, livePods, readsPods } from '../pods/pods.ts';
import { normalisedTemplate, templateDigest } from './template.ts';
import { generationOf, type Workload } from './workload.ts';

/** One ReplicaSet of a Rollout. */
export interface Revision {
  hash: string;
  number: number;
  ref: Ref;
  /** Undefined for a current revision that is yet to be created. */
  replicaSet: ReplicaSet | undefined;
  size: number;
  /** Never more than `size`: pods that are about to be removed serve nobody's need. */
  available: number;
  /** Empty unless a restart or pod metadata needs them. */
  pods: readonly Pod[];
  /** The Rollout's `spec.replicas` when this revision was last sized. */
  sizedFor: number | undefined;
}

export interface Revisions {
  /** Oldest first. */
  all: Revision[];
  /** The one with the Rollout's template. It has the highest number, also after a rollback. */
  current: Revision;
  collisionCount: number | undefined;
}

export function revisionsOf(snapshot: Snapshot, rollout: Rollout, workload: Workload | undefined): Revisions {
  const known = snapshot.replicaSets
    .filter(({ metadata }) => !metadata.deletionTimestamp && metadata.labels?.[POD_HASH])
    .map((replicaSet) => revisionOf(snapshot, rollout, replicaSet))
    .sort((a, b) => a.number - b.number);
  const match = findCurrent(rollout, known, isRecordCurrent(rollout, workload));
  const others = known.filter((revision) => revision !== match);
  const number = Math.max(match?.number ?? 0, (others.at(-1)?.number ?? 0) + 1);
  const { revision, collisionCount } = match
    ? { revision: match, collisionCount: rollout.status?.collisionCount }
    : newRevision(snapshot, rollout);
  const current = { ...revision, number };
  return { all: [...others, current], current, collisionCount };
}

export function templateOf(rollout: Rollout): PodTemplate {
  return rollout.spec.template ?? {};
}

export function replicaSetRef(rollout: Rollout, hash: string): Ref {
  return { kind: REPLICA_SET, namespace: rollout.metadata.namespace ?? '', name: `${rollout.metadata.name}-${hash}` };
}

/** Pods that exist, which for a moment may be more or fewer than its size. */
export function podsOf(revision: Revision): number {
  return revision.replicaSet?.status?.replicas ?? 0;
}

/** The available pods by the ReplicaSet's word alone, whatever a watch on pods has seen. */
export function reportedAvailable({ size, replicaSet }: Revision): number {
  return Math.min(size, replicaSet?.status?.availableReplicas ?? 0);
}

/** Why the ReplicaSet cannot make its pods, such as a quota. */
export function replicaFailureOf({ replicaSet }: Revision): { reason?: string; message?: string } | undefined {
  return replicaSet?.status?.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
}

function revisionOf(snapshot: Snapshot, rollout: Rollout, replicaSet: ReplicaSet): Revision {
  const { name, labels, annotations } = replicaSet.metadata;
  const hash = labels?.[POD_HASH] ?? '';
  const size = replicaSet.spec.replicas;
  const pods = readsPods(rollout) ? livePods(snapshot, replicaSet) : [];
  // The ReplicaSet's status goes on counting an evicted pod for a moment.
  const seen = isRestarting(rollout, snapshot.now)
    ? pods.filter((pod) => availableAt(pod, replicaSet) <= snapshot.now).length
    : size;
  return {
    hash,
    number: wholeNumber(annotations?.[REVISION]) ?? 0,
    ref: { ...replicaSetRef(rollout, hash), name },
    replicaSet,
    size,
    available: Math.min(size, seen, replicaSet.status?.availableReplicas ?? 0),
    pods,
    sizedFor: wholeNumber(annotations?.[DESIRED_REPLICAS]),
  };
}

/** Its number before this pass, which gives a revision that is current again a new one. */
export function storedNumber({ replicaSet }: Revision): number {
  return wholeNumber(replicaSet?.metadata.annotations?.[REVISION]) ?? 0;
}

function wholeNumber(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

/** The API server and webhooks rewrite a ReplicaSet's template and Argo's hash varies by release, so neither comes first. */
function findCurrent(rollout: Rollout, revisions: Revision[], trustRecord: boolean): Revision | undefined {
  const template = templateOf(rollout);
  const stampOf = ({ replicaSet }: Revision): string | undefined => replicaSet?.metadata.annotations?.[TEMPLATE_DIGEST];
  const recorded = (revision: Revision): boolean => revision.hash === rollout.status?.currentPodHash;
  const alike = ({ replicaSet }: Revision): boolean =>
    replicaSet !== undefined &&
    normalisedTemplate(withoutAdditions(replicaSet.spec.template, replicaSet)) ===
      normalisedTemplate(withoutAdditions(template));
  return (
    revisions.findLast((revision) => stampOf(revision) === templateDigest(template)) ??
    revisions.find((revision) => recorded(revision) && ((!stampOf(revision) && trustRecord) || alike(revision))) ??
    revisions.findLast(alike)
  );
}

/** An invalid spec is marked as observed too, though its template was never looked at. */
function isRecordCurrent({ metadata, status }: Rollout, workload: Workload | undefined): boolean {
  const invalid = status?.conditions?.some((condition) => condition.type === 'InvalidSpec');
  return (
    status?.observedGeneration === String(metadata.generation) &&
    (!workload || status.workloadObservedGeneration === generationOf(workload)) &&
    !invalid
  );
}

/** The name follows from the template, so a creation that is tried twice cannot make two ReplicaSets. */
function newRevision(snapshot: Snapshot, rollout: Rollout): { revision: Revision; collisionCount: number | undefined } {
  for (let collisions = rollout.status?.collisionCount ?? 0; ; collisions++) {
    const hash = safeHash(`${templateDigest(templateOf(rollout))}/${collisions}`);
    const ref = replicaSetRef(rollout, hash);
    if (snapshot.get(ref)) continue;
    const revision = {
      hash,
      number: 0,
      ref,
      replicaSet: undefined,
      size: 0,
      available: 0,
      pods: [],
      sizedFor: undefined,
    };
    return { revision, collisionCount: collisions || undefined };
  }
}
