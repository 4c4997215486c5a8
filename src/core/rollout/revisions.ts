import { safeHash } from '../../api/hash.ts';
import { REPLICA_SET, type Ref } from '../../api/kinds.ts';
import { DESIRED_REPLICAS, POD_HASH, REVISION, TEMPLATE_DIGEST } from '../../api/labels.ts';
import type { PodTemplate, ReplicaSet } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Snapshot } from '../decision.ts';
import { normalisedTemplate, templateDigest } from './template.ts';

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

export function revisionsOf(snapshot: Snapshot, rollout: Rollout): Revisions {
  const known = snapshot.replicaSets
    .filter((replicaSet) => !replicaSet.metadata.deletionTimestamp)
    .map((replicaSet) => revisionOf(rollout, replicaSet))
    .sort((a, b) => a.number - b.number);
  const match = findCurrent(rollout, known);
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

function revisionOf(rollout: Rollout, replicaSet: ReplicaSet): Revision {
  const { name, labels, annotations } = replicaSet.metadata;
  const hash = labels?.[POD_HASH] ?? '';
  const size = replicaSet.spec.replicas;
  return {
    hash,
    number: wholeNumber(annotations?.[REVISION]) ?? 0,
    ref: { ...replicaSetRef(rollout, hash), name },
    replicaSet,
    size,
    available: Math.min(size, replicaSet.status?.availableReplicas ?? 0),
    sizedFor: wholeNumber(annotations?.[DESIRED_REPLICAS]),
  };
}

function wholeNumber(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

/** The API server and webhooks rewrite a ReplicaSet's template and Argo's hash varies by release, so neither comes first. */
function findCurrent(rollout: Rollout, revisions: Revision[]): Revision | undefined {
  const template = templateOf(rollout);
  const stampOf = ({ replicaSet }: Revision): string | undefined => replicaSet?.metadata.annotations?.[TEMPLATE_DIGEST];
  const recorded = (revision: Revision): boolean => revision.hash === rollout.status?.currentPodHash;
  const alike = ({ replicaSet }: Revision): boolean =>
    replicaSet !== undefined && normalisedTemplate(replicaSet.spec.template) === normalisedTemplate(template);
  return (
    revisions.findLast((revision) => stampOf(revision) === templateDigest(template)) ??
    revisions.find(
      (revision) => recorded(revision) && ((!stampOf(revision) && isRecordCurrent(rollout)) || alike(revision)),
    ) ??
    revisions.findLast(alike)
  );
}

/** An invalid spec is marked as observed too, though its template was never looked at. */
function isRecordCurrent({ metadata, status }: Rollout): boolean {
  const invalid = status?.conditions?.some((condition) => condition.type === 'InvalidSpec');
  return status?.observedGeneration === String(metadata.generation) && !invalid;
}

/** The name follows from the template, so a creation that is tried twice cannot make two ReplicaSets. */
function newRevision(snapshot: Snapshot, rollout: Rollout): { revision: Revision; collisionCount: number | undefined } {
  for (let collisions = rollout.status?.collisionCount ?? 0; ; collisions++) {
    const hash = safeHash(`${templateDigest(templateOf(rollout))}/${collisions}`);
    const ref = replicaSetRef(rollout, hash);
    if (snapshot.get(ref)) continue;
    const revision = { hash, number: 0, ref, replicaSet: undefined, size: 0, available: 0, sizedFor: undefined };
    return { revision, collisionCount: collisions || undefined };
  }
}
