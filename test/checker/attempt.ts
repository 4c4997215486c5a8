// The present attempt at an update, and what people have let pass in it.
import { backFrom, type Version } from './history.ts';
import { isPausedAtStep, isPausedByGuard, type Rollout, stepIndexOf } from './manifest.ts';
import type { ObservedState } from './observed-state.ts';

type Present = Version<Rollout> & { object: Rollout };

/** The Rollout's versions since this revision became the candidate or was last retried, oldest first. */
export function attemptOf({ version, status }: ObservedState, reach?: 'across a lost status'): Present[] {
  const versions: Present[] = [];
  for (const each of backFrom(version)) {
    const { currentPodHash, abort } = each.object?.status ?? {};
    if (reach && each.object && !currentPodHash) continue;
    if (currentPodHash !== status.currentPodHash || (each.records && abort)) break;
    versions.unshift(each as Present);
  }
  return versions;
}

/** Whether somebody else ended a pause here, moved the step on, or promoted the update past its crashes. */
export function isPromote({ bySerin, object, previous }: Version<Rollout>): boolean {
  const [was, is] = [previous?.object?.status, object?.status];
  if (bySerin || !was || !is) return false;
  return (
    (is.pauseConditions?.length ?? 0) < (was.pauseConditions?.length ?? 0) ||
    (is.currentStepIndex ?? 0) > (was.currentStepIndex ?? 0) ||
    (is.serin?.guard?.promoted === true && !was.serin?.guard?.promoted)
  );
}

export function endsGuardPause(version: Version<Rollout>): boolean {
  return isPromote(version) && isPausedByGuard(version.previous?.object?.status);
}

/** When Serin took up the last promote, which passes the crashes until then. One at a pause is spent when that step is passed. */
export function promotedAt(attempt: readonly Present[]): number {
  const times = attempt.flatMap((promote, index) => {
    if (!isPromote(promote)) return [];
    const isAtPause = isPausedAtStep(promote.previous?.object?.status);
    const step = stepIndexOf(promote.previous?.object ?? promote.object);
    const takesUp = ({ records, object }: Present): boolean => records && !(isAtPause && stepIndexOf(object) === step);
    return attempt.slice(index).find(takesUp)?.at ?? Number.POSITIVE_INFINITY;
  });
  return Math.max(Number.NEGATIVE_INFINITY, ...times);
}
