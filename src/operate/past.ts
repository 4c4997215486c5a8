// What the records on a Rollout's revisions tell of how they ended.
import type { KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { parseTime } from '../api/time.ts';
import { formerNumbers, isControllerRevision, type Kept } from './state/revisions.ts';

/** A revision takes a new number each time that it is returned to, and answers to all that are on record. */
export function withNumber(kept: readonly Kept[], number: number): Kept | undefined {
  return kept.find((each) => numbersOf(each).includes(number));
}

/** The latest update to it has not ended in a promotion. Under Argo Rollouts that shows only while it is newer than the stable. */
export function isUnpromoted(revision: Kept, kept: readonly Kept[], rollout: Rollout): boolean {
  const stable = kept.find(({ hash }) => hash === rollout.status?.stableRS);
  if (stable === revision) return false;
  if (stable && revision.number > stable.number) return true;
  if (!isControllerRevision(revision)) return revision.isUnproven === true;
  // One from before the Rollout has no outcome, since Kubernetes released it.
  return revision.outcome ? revision.outcome === 'Aborted' : createdAt(revision.object) >= createdAt(rollout);
}

/** The revision that came next was a return to a template that is older than this one. */
export function wasRolledBack(revision: Kept, kept: readonly Kept[]): boolean {
  const next = withNumber(kept, revision.number + 1);
  return next !== undefined && isOlder(next, revision);
}

export function isOlder(one: Kept, other: Kept): boolean {
  if (isControllerRevision(one)) return createdAt(one.object) < createdAt(other.object);
  return Math.min(...numbersOf(one)) < Math.min(...numbersOf(other));
}

function numbersOf(revision: Kept): number[] {
  return [revision.number, ...formerNumbers(revision)];
}

function createdAt({ metadata }: KubeObject): number {
  return parseTime(metadata.creationTimestamp) ?? 0;
}
