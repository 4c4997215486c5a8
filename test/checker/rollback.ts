// The rollbacks that may skip the steps, other than a return to stable.
import { REVISION, SCALE_DOWN_DEADLINE, STABLE_REVISION } from '../../src/api/labels.ts';
import { backFrom } from './history.ts';
import type { ObservedState, Revision } from './observed-state.ts';

/** For a revision that becomes the current one by a write that was sent at `sentAt`. */
export function isFastRollback(
  before: ObservedState,
  hash: string | undefined,
  sentAt: number,
  stableRS = before.status.stableRS,
): boolean {
  const revision = before.revision(hash);
  return (
    revision.version !== undefined &&
    (isInWindow(before, revision, before.revision(stableRS)) || isInDelay(before, revision, sentAt))
  );
}

export function isInWindow(state: ObservedState, revision: Revision, stable: Revision): boolean {
  const isOlder = numberOf(revision) < numberOf(stable) && createdAt(revision) <= createdAt(stable);
  const between = state.revisions.filter(
    (each) => numberOf(each) > numberOf(revision) && numberOf(each) < numberOf(stable),
  );
  const isUnproven = revision.version?.object?.metadata.annotations?.[STABLE_REVISION] && !wasStable(state, revision);
  return isOlder && !isUnproven && between.length < (state.rollout.spec.rollbackWindow?.revisions ?? 0);
}

function wasStable({ version }: ObservedState, { hash }: Revision): boolean {
  return [...backFrom(version)].some(({ object }) => object?.status?.stableRS === hash);
}

function isInDelay(state: ObservedState, revision: Revision, sentAt: number): boolean {
  const { blueGreen, settings } = state;
  const deadline = Date.parse(revision.version?.object?.metadata.annotations?.[SCALE_DOWN_DEADLINE] ?? '');
  const isOver = deadline < sentAt - settings.toleranceMs - (settings.clockBehindMs ?? 0);
  return blueGreen !== undefined && wasStable(state, revision) && revision.size > 0 && !isOver;
}

export function numberOf({ version }: Revision): number {
  return Number(version?.object?.metadata.annotations?.[REVISION] ?? 0);
}

function createdAt({ version }: Revision): string {
  return version?.object?.metadata.creationTimestamp ?? '';
}
