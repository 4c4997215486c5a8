// What a Rollout's ReplicaSets tell of how their revisions ended.
import type { ReplicaSet } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { formerNumbers, hashOf, revisionIn, revisionNumber } from './state/revisions.ts';

/** A ReplicaSet takes a new number each time that it is returned to, and answers to all that it has had. */
export function withNumber(kept: readonly ReplicaSet[], number: number): ReplicaSet | undefined {
  return kept.find((each) => numbersOf(each).includes(number));
}

/** Only Serin records this, so it is undefined for a revision that Argo Rollouts ran. */
export function recordedOutcome(replicaSet: ReplicaSet): string | undefined {
  return revisionIn(replicaSet).outcome;
}

/** The latest update to it has not ended in a promotion. Under Argo Rollouts that shows only while it is newer than the stable. */
export function isUnpromoted(replicaSet: ReplicaSet, kept: readonly ReplicaSet[], { status }: Rollout): boolean {
  const stable = kept.find((each) => hashOf(each) === status?.stableRS);
  if (stable === replicaSet) return false;
  const isNewer = stable !== undefined && revisionNumber(replicaSet) > revisionNumber(stable);
  return isNewer || revisionIn(replicaSet).isUnproven === true;
}

/** The revision that came next was a return to a template that is older than this one. */
export function wasRolledBack(replicaSet: ReplicaSet, kept: readonly ReplicaSet[]): boolean {
  const next = withNumber(kept, revisionNumber(replicaSet) + 1);
  return next !== undefined && isOlder(next, replicaSet);
}

export function isOlder(one: ReplicaSet, other: ReplicaSet): boolean {
  return Math.min(...numbersOf(one)) < Math.min(...numbersOf(other));
}

function numbersOf(replicaSet: ReplicaSet): number[] {
  return [revisionNumber(replicaSet), ...formerNumbers(replicaSet)];
}
