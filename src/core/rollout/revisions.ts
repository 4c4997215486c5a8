import { wholeNumber } from '../../api/annotation.ts';
import { safeHash } from '../../api/hash.ts';
import { REPLICA_SET, type Ref } from '../../api/kinds.ts';
import { DESIRED_REPLICAS, POD_HASH, REVISION, TEMPLATE_DIGEST } from '../../api/labels.ts';
import type { Pod, PodTemplate, ReplicaSet } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Snapshot } from '../decision.ts';
import { withoutAdditions } from '../pods/additions.ts';
import { availableAt, isRestarting, livePods, readsPods } from '../pods/pods.ts';
import { stableRecordOf } from './stable-record.ts';
import { normalisedTemplate, templateDigest } from './template.ts';
import { generationOf, type Workload } from './workload.ts';

/** One ReplicaSet of a Rollout. */
export interface Revision {
  hash: string;
  number: number;
  ref: Ref;
  /** Undefined for a current or stable revision that is yet to be created, or has been deleted. */
  replicaSet: ReplicaSet | undefined;
  /** What to create it from. Only the revision with the Rollout's template and a deleted stable can have one. */
  blueprint?: Blueprint | undefined;
  size: number;
  /** Never more than `size`: pods that are about to be removed serve nobody's need. */
  available: number;
  /** Empty unless a restart or pod metadata needs them. */
  pods: readonly Pod[];
  /** The Rollout's `spec.replicas` when this revision was last sized. */
  sizedFor: number | undefined;
}

export interface Blueprint {
  template: PodTemplate;
  /** Undefined for a revision that Argo Rollouts made. */
  digest: string | undefined;
}

export interface Revisions {
  /** Oldest first. */
  all: Revision[];
  /** The one with the Rollout's template, unless that may not start. It has the highest number, also after a rollback. */
  current: Revision;
  /** The one that the status calls stable, even if its ReplicaSet is gone. On a first deploy, the current one. */
  stable: Revision;
  /** The status describes an update to another template. */
  isNew: boolean;
  /** The digest of the Rollout's template if that may not start, or `ANY_TEMPLATE` if it cannot even be read. */
  waiting: string | undefined;
  collisionCount: number | undefined;
}

export const ANY_TEMPLATE = '*';

/** What a fault leaves of the Rollout's template. One that is `held` can bring back the stable, but start no update. */
export type TemplateState = 'usable' | 'held' | 'unknown';

export function revisionsOf(
  snapshot: Snapshot,
  rollout: Rollout,
  workload: Workload | undefined,
  state: TemplateState = 'usable',
): Revisions {
  const { stableRS, currentPodHash, abort } = rollout.status ?? {};
  const existing = existingRevisions(snapshot, rollout);
  const byHash = (hash: string): Revision =>
    existing.find((revision) => revision.hash === hash) ?? deletedRevision(snapshot, rollout, existing, hash);
  // With no ReplicaSet and no update on record, there is nothing to compare with or go back to. An abort still holds.
  const isFirst = existing.length === 0 && stableRS === currentPodHash && !abort;
  const formerStable = stableRS && !(isFirst && state === 'usable') ? byHash(stableRS) : undefined;
  const known = formerStable && !formerStable.replicaSet ? [formerStable, ...existing] : existing;

  const own = state === 'unknown' ? undefined : templateRevision(snapshot, rollout, known, workload);
  const mayStart = own && (state === 'usable' || own.isRecorded || own.revision.hash === stableRS);
  const chosen = mayStart ? own.revision : byHash(currentPodHash ?? stableRS ?? '');
  // A revision whose name has been taken comes back under another hash, and keeps its role.
  const isRenamedStable = mayStart && own.isRecorded && stableRS === currentPodHash;
  const others = known
    .filter((revision) => revision.hash !== chosen.hash && (revision.replicaSet || !isRenamedStable))
    .sort((a, b) => a.number - b.number);
  const current = { ...chosen, number: Math.max(chosen.number, (others.at(-1)?.number ?? 0) + 1) };
  return {
    all: [...others, current],
    current,
    stable: others.find((revision) => revision === formerStable) ?? current,
    isNew: mayStart === true && !own.isRecorded,
    waiting: mayStart ? undefined : (own?.revision.blueprint?.digest ?? ANY_TEMPLATE),
    collisionCount: mayStart ? own.collisionCount : rollout.status?.collisionCount,
  };
}

/** Oldest first. */
export function existingRevisions(snapshot: Snapshot, rollout: Rollout): Revision[] {
  return snapshot.replicaSets
    .filter(({ metadata }) => !metadata.deletionTimestamp && metadata.labels?.[POD_HASH])
    .map((replicaSet) => revisionOf(snapshot, rollout, replicaSet))
    .sort((a, b) => a.number - b.number);
}

/** Its ReplicaSets, with those that have its name and have yet to be adopted. */
export function replicaSetsNamedFor({ rollout, replicaSets, ownedBy, canRead }: Snapshot): ReplicaSet[] {
  if (!canRead(REPLICA_SET)) return [...replicaSets];
  const orphans = (ownedBy(REPLICA_SET, undefined) as ReplicaSet[]).filter(
    ({ metadata }) => metadata.name === `${rollout.metadata.name}-${metadata.labels?.[POD_HASH]}`,
  );
  return [...replicaSets, ...orphans];
}

/** Whether its ReplicaSet is gone, and cannot be made again. */
export function isLost({ replicaSet, blueprint }: Revision): boolean {
  return !replicaSet && !blueprint;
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
    sizedFor: sizedFor(replicaSet),
  };
}

export function sizedFor({ metadata }: ReplicaSet): number | undefined {
  return wholeNumber(metadata.annotations?.[DESIRED_REPLICAS]);
}

/** Its number before this pass, which gives a revision that is current again a new one. */
export function storedNumber({ replicaSet }: Revision): number {
  return wholeNumber(replicaSet?.metadata.annotations?.[REVISION]) ?? 0;
}

function emptyRevision(rollout: Rollout, hash: string): Revision {
  const ref = replicaSetRef(rollout, hash);
  return { hash, number: 0, ref, replicaSet: undefined, size: 0, available: 0, pods: [], sizedFor: undefined };
}

/** A stable can be made again from the record that a later revision has of it. */
function deletedRevision(snapshot: Snapshot, rollout: Rollout, existing: Revision[], hash: string): Revision {
  const revision = emptyRevision(rollout, hash);
  const records = existing.flatMap(({ replicaSet }) => (replicaSet && stableRecordOf(replicaSet)) ?? []);
  const { number = 0, template, digest } = records.findLast((record) => record.hash === hash) ?? {};
  const blueprint = template && !isNameTaken(snapshot, rollout, hash) ? { template, digest } : undefined;
  return { ...revision, number, blueprint };
}

/** The name of a ReplicaSet that is being deleted will soon be free again. */
function isNameTaken(snapshot: Snapshot, rollout: Rollout, hash: string): boolean {
  const occupant = snapshot.get(replicaSetRef(rollout, hash));
  return (
    occupant !== undefined &&
    !(occupant.metadata.deletionTimestamp && hash === occupant.metadata.labels?.[POD_HASH] && hasRole(rollout, hash))
  );
}

function hasRole({ status }: Rollout, hash: string): boolean {
  return hash === status?.stableRS || hash === status?.currentPodHash;
}

interface TemplateRevision {
  revision: Revision;
  /** The status describes this template. */
  isRecorded: boolean;
  collisionCount: number | undefined;
}

/** The revision that has the Rollout's template. A new one's name follows from that, so two tries cannot make two. */
function templateRevision(
  snapshot: Snapshot,
  rollout: Rollout,
  known: Revision[],
  workload: Workload | undefined,
): TemplateRevision {
  const { currentPodHash, collisionCount } = rollout.status ?? {};
  const template = templateOf(rollout);
  const blueprint = { template, digest: templateDigest(template) };
  const trustRecord = isRecordCurrent(rollout, workload);
  const match = findTemplate(rollout, known, trustRecord);
  if (match) return { revision: { ...match, blueprint }, isRecorded: match.hash === currentPodHash, collisionCount };

  const hashAt = (collisions: number): string => safeHash(`${blueprint.digest}/${collisions}`);
  const isGone =
    currentPodHash !== undefined && !known.some(({ hash, replicaSet }) => hash === currentPodHash && replicaSet);
  const isRecorded = isGone && (trustRecord || hashAt(collisionCount ?? 0) === currentPodHash);
  let collisions = collisionCount ?? 0;
  let hash = isRecorded ? currentPodHash : hashAt(collisions);
  while (isNameTaken(snapshot, rollout, hash)) hash = hashAt(++collisions);
  return {
    revision: { ...emptyRevision(rollout, hash), blueprint },
    isRecorded,
    collisionCount: collisions || undefined,
  };
}

/** The API server and webhooks rewrite a ReplicaSet's template and Argo's hash varies by release, so neither comes first. */
export function findTemplate(rollout: Rollout, revisions: Revision[], trustRecord: boolean): Revision | undefined {
  const template = templateOf(rollout);
  const digestOf = ({ replicaSet, blueprint }: Revision): string | undefined =>
    replicaSet ? replicaSet.metadata.annotations?.[TEMPLATE_DIGEST] : blueprint?.digest;
  const recorded = (revision: Revision): boolean =>
    revision.hash === rollout.status?.currentPodHash && !isLost(revision);
  const alike = ({ replicaSet, blueprint }: Revision): boolean => {
    const own = replicaSet ? withoutAdditions(replicaSet.spec.template, replicaSet) : blueprint?.template;
    return own !== undefined && normalisedTemplate(own) === normalisedTemplate(withoutAdditions(template));
  };
  return (
    revisions.findLast((revision) => digestOf(revision) === templateDigest(template)) ??
    revisions.find((revision) => recorded(revision) && ((!digestOf(revision) && trustRecord) || alike(revision))) ??
    revisions.findLast(alike)
  );
}

/** An invalid spec is marked as observed too, though its template may not have been started. */
function isRecordCurrent({ metadata, status }: Rollout, workload: Workload | undefined): boolean {
  const invalid = status?.conditions?.some((condition) => condition.type === 'InvalidSpec');
  return (
    status?.observedGeneration === String(metadata.generation) &&
    (!workload || status.workloadObservedGeneration === generationOf(workload)) &&
    !invalid
  );
}
