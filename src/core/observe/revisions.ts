// Which revision is the current one, and which the stable.

import { entryFor } from '../../api/config.ts';
import { safeHash } from '../../api/hash.ts';
import { isInPlace } from '../../api/in-place/rollout.ts';
import type { Rollout } from '../../api/rollout.ts';
import { isObserved } from '../../api/status-format.ts';
import { undoOf } from '../../workloads/config/undo.ts';
import { newReplicaSetAmong } from '../../workloads/deployment/index.ts';
import { generationOf, type ReferencedWorkload } from '../../workloads/referenced.ts';
import { isAlike, templateDigest } from '../../workloads/template.ts';
import type { Revision, StableRecord } from '../../workloads/workload.ts';
import { conditionOf } from '../model/conditions.ts';
import { CONFIG_UNDONE, type Config, haveSameContent, isCopied, knownCopies, NO_CONFIG } from '../model/config.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { isLost } from '../model/state.ts';
import { NOT_ACTED_ON } from '../model/unread.ts';
import { hasAppliedContent, isConfigObserved } from './config.ts';
import { withPods } from './pods.ts';

export interface Revisions {
  /** Oldest first. */
  all: Revision[];
  /** The one with the Rollout's template, unless that may not start. It has the highest number, also after a rollback. */
  current: Revision;
  /** The one that the status calls stable, even if its object is gone. On a first deploy, the current one. */
  stable: Revision;
  /** The status describes an update to another template. */
  isNew: boolean;
  /** The digest of the Rollout's template if that may not start, or `ANY_TEMPLATE` if there is no telling what will. */
  waiting: string | undefined;
  /** Nothing is at fault, and the template starts once its configuration has settled and been copied. */
  isSettling: boolean;
  collisionCount: number | undefined;
}

export const ANY_TEMPLATE = '*';

/** What a fault leaves of the Rollout's template. One that is `held` can bring back the stable, but start no update. */
export type TemplateState = 'usable' | 'held' | 'unknown';

export function revisionsOf(
  snapshot: Snapshot,
  rollout: Rollout,
  referenced: ReferencedWorkload | undefined,
  state: TemplateState = 'usable',
  config: Config = NO_CONFIG,
): Revisions {
  const { stableRS, currentPodHash, abort } = rollout.status ?? {};
  const existing = existingRevisions(snapshot).map((revision) => withPods(snapshot, rollout, revision));
  const byHash = (hash: string): Revision =>
    existing.find((revision) => revision.hash === hash) ?? deletedRevision(snapshot, rollout, existing, hash);
  // With no revision and no update on record, there is nothing to compare with or go back to. An abort still holds.
  const isFirst = existing.length === 0 && stableRS === currentPodHash && !abort;
  const isStartable = state === 'usable' && isCopied(config);
  const formerStable =
    stableRS && !(isFirst && isStartable && !stableInStatus(rollout)?.template) ? byHash(stableRS) : undefined;
  const known = formerStable && !formerStable.object ? [formerStable, ...existing] : existing;

  const own = state === 'unknown' ? undefined : templateRevision(snapshot, rollout, known, referenced, config);
  const mayStart = own && (isStartable || own.isRecorded || own.revision.hash === stableRS);
  const chosen = mayStart ? own.revision : byHash(currentPodHash ?? stableRS ?? '');
  // A revision whose name has been taken comes back under another hash, and keeps its role.
  const isRenamedStable = mayStart && own.isRecorded && stableRS === currentPodHash;
  const others = known
    .filter((revision) => revision.hash !== chosen.hash && (revision.object || !isRenamedStable))
    .sort((a, b) => a.number - b.number);
  const current = { ...chosen, number: Math.max(chosen.number, (others.at(-1)?.number ?? 0) + 1) };
  const isSettling = !mayStart && state === 'usable';
  // An original that cannot be read, or is being replaced, may come back with a change for which an abort is meant.
  const mayWait =
    !mayStart ||
    config.wanted.some(({ copy }) => copy === undefined) ||
    config.originals.some(({ state }) => state === 'unread');
  const digest = isSettling ? undefined : own?.revision.blueprint?.digest;
  return {
    all: [...others, current],
    current,
    stable: others.find((revision) => revision === formerStable) ?? current,
    isNew: mayStart === true && !own.isRecorded,
    waiting: mayWait ? (digest ?? ANY_TEMPLATE) : undefined,
    isSettling,
    collisionCount: mayStart ? own.collisionCount : rollout.status?.collisionCount,
  };
}

/** Oldest first. */
export function existingRevisions({ workload, children }: Snapshot): Revision[] {
  return children
    .map(workload.revisionOf)
    .filter(({ object, hash }) => hash && !object?.metadata.deletionTimestamp)
    .sort((a, b) => a.number - b.number);
}

/** Its revisions, with those that have its name and have yet to be adopted. The Rollout need not be valid. */
export function revisionsNamedFor({ rollout, workload, children, ownedBy, canRead }: Snapshot): Revision[] {
  const orphans = canRead(workload.kind) ? ownedBy(workload.kind, undefined).map(workload.revisionOf) : [];
  const hasName = ({ ref, hash }: Revision): boolean => ref.name === workload.absentRevision(rollout, hash).ref.name;
  return [...children.map(workload.revisionOf), ...orphans.filter(hasName)];
}

/** The hash of the stable, as the newest revision has it. Only that one's record is kept up to date. */
export function stableOnRecord(revisions: readonly Revision[]): string | undefined {
  const newest = newestOf(revisions);
  return newest?.outcome === 'Promoted' ? newest.hash : newest?.stableRecord?.hash;
}

/** Two creations that crossed can share a number, and then the one that was given pods is the one that counted. */
export function newestOf(revisions: readonly Revision[]): Revision | undefined {
  return revisions.toSorted((a, b) => a.number - b.number || a.size - b.size).at(-1);
}

/** A stable can be made again from the record that a later revision has of it. */
function deletedRevision(snapshot: Snapshot, rollout: Rollout, existing: Revision[], hash: string): Revision {
  const carried = existing.findLast(({ stableRecord }) => stableRecord?.hash === hash)?.stableRecord;
  const remembered = stableInStatus(rollout);
  const record = remembered?.hash === hash ? { ...carried, ...remembered } : carried;
  const { number = 0, template, digest, copies = [] } = record ?? {};
  const isFree = !isNameTaken(snapshot, rollout, hash);
  const absent = snapshot.workload.absentRevision(rollout, hash, template && isFree ? { template, digest } : undefined);
  const { stableRS, serin } = rollout.status ?? {};
  return {
    ...absent,
    number,
    copies,
    digest: absent.digest ?? (isFree && hash === stableRS ? (serin?.stableDigest ?? remembered?.digest) : undefined),
  };
}

/** With snapshots, the stable can have the Rollout's template and yet be another revision than the one that is applied. */
function stableInStatus({ spec: { template = {} }, status }: Rollout): Omit<StableRecord, 'number'> | undefined {
  const stable = status?.serin?.config?.stable;
  if (!stable || stable.hash !== status?.stableRS) return undefined;
  return stable.digest === templateDigest(template) ? { ...stable, template } : stable;
}

/** The name of a revision that is being deleted will soon be free again. */
function isNameTaken({ workload, get }: Snapshot, rollout: Rollout, hash: string): boolean {
  const occupant = get(workload.absentRevision(rollout, hash).ref);
  if (!occupant) return false;
  const hasRole = hash === rollout.status?.stableRS || hash === rollout.status?.currentPodHash;
  return !(hasRole && occupant.metadata.deletionTimestamp && workload.revisionOf(occupant).hash === hash);
}

interface TemplateRevision {
  revision: Revision;
  /** The status describes this template. */
  isRecorded: boolean;
  collisionCount: number | undefined;
}

/** The revision that has the Rollout's template, which may have yet to be created. */
function templateRevision(
  snapshot: Snapshot,
  rollout: Rollout,
  known: Revision[],
  referenced: ReferencedWorkload | undefined,
  config: Config,
): TemplateRevision {
  const { currentPodHash, stableRS, collisionCount, abort } = rollout.status ?? {};
  const { template = {} } = rollout.spec;
  const blueprint = { template, digest: templateDigest(template) };
  const trustRecord = isRecordCurrent(rollout, referenced, config);
  const fitting = known.filter((each) => hasContent(each, config, [currentPodHash, stableRS].includes(each.hash)));
  // A candidate whose snapshots were switched off fits any content, so the stable's own content must come first.
  const isStableAgain = (each: Revision): boolean =>
    each.hash === stableRS &&
    stableRS !== currentPodHash &&
    each.digest === blueprint.digest &&
    hasAppliedContent(snapshot, rollout, config, each);
  const match = fitting.find(isStableAgain) ?? findTemplate(rollout, fitting, trustRecord);
  const identity = [blueprint.digest, ...config.wanted.map(({ copy }) => copy)].join('/');
  const hashAt = (collisions: number, of = identity): string => safeHash(`${of}/${collisions}`);
  // Kubernetes can get past the policies and make a second ReplicaSet for a template. Its update, and any abort, go on there.
  const isSame = ({ hash, digest }: Revision): boolean => hash === currentPodHash && digest === blueprint.digest;
  const isTwin = isInPlace(rollout) && (hashAt(collisionCount ?? 0) === currentPodHash || known.some(isSame));
  if (match)
    return { revision: { ...match, blueprint }, isRecorded: match.hash === currentPodHash || isTwin, collisionCount };

  const isGone = currentPodHash !== undefined && !known.some(({ hash, object }) => hash === currentPodHash && object);
  // An abort also holds for a candidate from before snapshots were switched on, whose hash follows from its template alone.
  const wasAborted =
    abort && stableRS !== currentPodHash && hashAt(collisionCount ?? 0, blueprint.digest) === currentPodHash;
  const isRecorded = isGone && (trustRecord || wasAborted || hashAt(collisionCount ?? 0) === currentPodHash);
  let collisions = collisionCount ?? 0;
  let hash = isRecorded ? currentPodHash : hashAt(collisions);
  while (isNameTaken(snapshot, rollout, hash)) hash = hashAt(++collisions);
  const revision = {
    ...snapshot.workload.absentRevision(rollout, hash, blueprint),
    copies: knownCopies(config.wanted),
  };
  return { revision, isRecorded, collisionCount: collisions || undefined };
}

/**
 * A revision that has a role keeps it where there is nothing to compare: the original is missing, or the revision is from before
 * snapshots were switched on. Any other must have been tried with this very content, or a rollback to it could skip the steps.
 */
function hasContent(revision: Revision, { wanted, copies }: Config, hasRole: boolean): boolean {
  return wanted.every((each) => {
    const own = entryFor(revision.copies, each);
    return own && each.copy !== undefined ? haveSameContent(copies, own, each.copy) : hasRole;
  });
}

/** The API server and webhooks rewrite a stored template and Argo's hash varies by release, so the digest comes first. */
export function findTemplate(rollout: Rollout, revisions: Revision[], trustRecord: boolean): Revision | undefined {
  const { template = {} } = rollout.spec;
  if (isInPlace(rollout)) return newReplicaSetAmong(revisions, template);
  const recorded = revisions.find((revision) => revision.hash === rollout.status?.currentPodHash && !isLost(revision));
  const equal = revisions.filter(({ digest }) => digest === templateDigest(template));
  // Revisions that differ only in their configuration have one template.
  const inRole = (hash: string | undefined): Revision | undefined => equal.find((revision) => revision.hash === hash);
  return (
    inRole(rollout.status?.currentPodHash) ??
    inRole(rollout.status?.stableRS) ??
    equal.at(-1) ??
    (recorded && ((!recorded.digest && trustRecord) || isAlike(recorded, template)) ? recorded : undefined) ??
    revisions.findLast((revision) => isAlike(revision, template))
  );
}

/** An invalid spec is marked as observed too, though its template may not have been started. */
function isRecordCurrent(rollout: Rollout, referenced: ReferencedWorkload | undefined, config: Config): boolean {
  const { status = {} } = rollout;
  return (
    isObserved(rollout) &&
    isConfigObserved(rollout, config) &&
    !status.serin?.config?.settling &&
    (config.undo ? undoOf(rollout)?.over !== undefined : !conditionOf(status.conditions, CONFIG_UNDONE)) &&
    (!referenced || status.workloadObservedGeneration === generationOf(referenced)) &&
    !NOT_ACTED_ON.some((type) => conditionOf(status.conditions, type))
  );
}
