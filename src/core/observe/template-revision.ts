// Which revision has the Rollout's template and its configuration.

import { entryFor } from '../../api/config.ts';
import { safeHash } from '../../api/hash.ts';
import { isInPlace, replacesPods } from '../../api/in-place/rollout.ts';
import type { Rollout } from '../../api/rollout.ts';
import { isObserved } from '../../api/status-format.ts';
import { undoOf } from '../../workloads/config/undo.ts';
import { newReplicaSetAmong } from '../../workloads/deployment/index.ts';
import { generationOf, type ReferencedWorkload } from '../../workloads/referenced.ts';
import { isAlike, templateDigest } from '../../workloads/template.ts';
import type { Revision } from '../../workloads/workload.ts';
import { conditionOf } from '../model/conditions.ts';
import { CONFIG_UNDONE, type Config, haveSameContent, knownCopies } from '../model/config.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { isLost } from '../model/state.ts';
import { NOT_ACTED_ON } from '../model/unread.ts';
import { hasAppliedContent, isConfigObserved } from './config.ts';

/** The name of a revision that is being deleted will soon be free again. */
export function isNameTaken({ workload, get }: Snapshot, rollout: Rollout, hash: string): boolean {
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
export function templateRevision(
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
  // Its template is that of one of its revisions.
  if (replacesPods(rollout)) return revisions.findLast((revision) => revision.template === template);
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

/** An invalid spec is marked as observed too, as is a first deploy that a policy holds, though its template may not have been started. */
function isRecordCurrent(rollout: Rollout, referenced: ReferencedWorkload | undefined, config: Config): boolean {
  const { status = {} } = rollout;
  return (
    isObserved(rollout) &&
    isConfigObserved(rollout, config) &&
    !status.serin?.config?.settling &&
    !status.serin?.policy?.firstDeploy &&
    (config.undo ? undoOf(rollout)?.over !== undefined : !conditionOf(status.conditions, CONFIG_UNDONE)) &&
    (!referenced || status.workloadObservedGeneration === generationOf(referenced)) &&
    !NOT_ACTED_ON.some((type) => conditionOf(status.conditions, type))
  );
}
