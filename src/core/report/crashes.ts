// What the status and the events say of pods that crash or do not start.

import { type RolloutEvent, warningEvent } from '../../api/changes.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import { quoted } from '../../api/words.ts';
import { describeCrashes } from '../guard/words.ts';
import { conditionOf, type Finding } from '../model/conditions.ts';
import { BOTH_CRASHING, CANDIDATE_CRASHING, CRASHING, STABLE_CRASHING } from '../model/guard.ts';
import { isUpdating, type ObservedState } from '../model/state.ts';

export function crashFindings(state: ObservedState): Finding[] {
  return [isUpdating(state) ? crashing(state) : undefined, stableCrashing(state)].filter((each) => each !== undefined);
}

function crashing({ guard, current, rollout }: ObservedState): Finding | undefined {
  const finding = (reason: string, message: string): Finding => ({ type: CRASHING, status: 'True', reason, message });
  const last = conditionOf(rollout.status?.conditions, CRASHING);
  const isHeld = guard.recovering !== undefined || guard.record?.paused === true;
  if (guard.unread && last && isHeld === (last.reason === CANDIDATE_CRASHING)) return last;
  if (isHeld) return finding(CANDIDATE_CRASHING, describeCrashes(guard, current));
  if (!guard.isAlike) return undefined;
  return finding(
    BOTH_CRASHING,
    `the pods of revision ${current.number} crash, but so do the stable's, so the release is not taken for the cause`,
  );
}

export function stableCrashing({ stableCrashing: loop, stable, rollout }: ObservedState): Finding | undefined {
  if (loop === 'as-before') return conditionOf(rollout.status?.conditions, STABLE_CRASHING);
  if (!loop) return undefined;
  const { container, reason } = loop.exit;
  const message = `container ${quoted(container)} of the stable revision ${stable.number} keeps crashing (${reason})`;
  return { type: STABLE_CRASHING, status: 'True', reason: STABLE_CRASHING, message };
}

/** One as each condition begins, and none for each further crash. */
export function crashEvents(before: RolloutStatus, after: RolloutStatus): RolloutEvent[] {
  return [CRASHING, STABLE_CRASHING].flatMap((type) => {
    const condition = conditionOf(after.conditions, type);
    if (!condition || condition.reason === conditionOf(before.conditions, type)?.reason) return [];
    const advice = type === STABLE_CRASHING ? '; `serin why` shows the way back' : '';
    return [warningEvent(condition.reason, condition.message + advice)];
  });
}
