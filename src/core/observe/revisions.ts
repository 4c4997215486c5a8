// Which revision is the current one, and which the stable.

import type { Rollout } from '../../api/rollout.ts';
import type { ReferencedWorkload } from '../../workloads/referenced.ts';
import { templateDigest } from '../../workloads/template.ts';
import type { Revision, StableRecord } from '../../workloads/workload.ts';
import { type Config, isCopied, isKnown, NO_CONFIG } from '../model/config.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { observePlacement, withPlacedPods } from './placement.ts';
import { withPods } from './pods.ts';
import { isNameTaken, templateRevision } from './template-revision.ts';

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
  /** Nothing is at fault, and the template starts once it is recorded, or its configuration has settled and been copied. */
  isSettling: boolean;
  collisionCount: number | undefined;
}

export const ANY_TEMPLATE = '*';

/**
 * What a fault leaves of the Rollout's template. One that is `held` can bring back the stable, but start no update.
 * One that is `unrecorded` is not at fault, and has no hash until Kubernetes has made a revision of it.
 */
export type TemplateState = 'usable' | 'held' | 'unknown' | 'unrecorded';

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

  const own =
    state === 'unknown' || state === 'unrecorded'
      ? undefined
      : templateRevision(snapshot, rollout, known, referenced, config);
  const mayStart = own && (isStartable || own.isRecorded || own.revision.hash === stableRS);
  const chosen = mayStart ? own.revision : byHash(currentPodHash ?? stableRS ?? '');
  // A revision whose name has been taken comes back under another hash, and keeps its role.
  const isRenamedStable = mayStart && own.isRecorded && stableRS === currentPodHash;
  const others = known
    .filter((revision) => revision.hash !== chosen.hash && (revision.object || !isRenamedStable))
    .sort((a, b) => a.number - b.number);
  const current = { ...chosen, number: Math.max(chosen.number, (others.at(-1)?.number ?? 0) + 1) };
  const isSettling = !mayStart && (state === 'usable' || state === 'unrecorded');
  // An original that cannot be read, or is being replaced, may come back with a change for which an abort is meant.
  const mayWait = !mayStart || !isKnown(config);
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
export function existingRevisions(snapshot: Snapshot): Revision[] {
  const { workload, children, now } = snapshot;
  const placement = observePlacement(snapshot);
  return children
    .map(workload.revisionOf)
    .map((revision) => (placement ? withPlacedPods(revision, placement, now) : revision))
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

/** Whether the current revision is about to become the stable one without an update, since there is no other. */
export function isFirstDeploy({ current, stable, isNew }: Revisions, { status }: Rollout): boolean {
  return isNew && current === stable && current.hash !== status?.stableRS;
}
