// How a wait ends.

import type { Rollout } from '../../api/rollout.ts';
import { sentenceOf } from '../../api/words.ts';
import { conditionOf } from '../../core/model/conditions.ts';
import { STABLE_CRASHING } from '../../core/model/guard.ts';
import { pauseReason, recordedStep, stepsOf } from '../../core/model/strategy.ts';
import { isPaused } from '../../status/in-place.ts';
import { isHeldByCrashes } from '../../status/update.ts';
import type { RolloutSummary } from '../view/summary.ts';
import type { Reading } from './reading.ts';

const SUCCESSES = ['healthy', 'paused', 'promoted'] as const;

export type Outcome =
  | (typeof SUCCESSES)[number]
  | 'aborted'
  | 'degraded'
  | 'crashing'
  | 'needs-attention'
  | 'replaced'
  | 'rolled-back'
  | 'deleted'
  | 'unknown';

export type Goal = 'healthy' | 'paused';

export interface Ending {
  outcome: Outcome;
  /** Whole sentences. Every failure has some. */
  detail?: string | undefined;
}

export function isSuccess({ outcome }: Ending): boolean {
  return SUCCESSES.some((each) => each === outcome);
}

/** A pipeline's log may show little of an error, so the cause comes first. */
export function causeFirst({ cause }: Pick<RolloutSummary, 'cause'>, text: string): string {
  return cause ? `${cause.replace(/\.$/, '')}. ${text}` : text;
}

/** How the wait for the current revision ends, if it does so here. */
export function endingOfCurrent(
  { rollout, workload }: Reading,
  summary: RolloutSummary,
  goal: Goal | undefined,
): Ending | undefined {
  const { phase, message, aborted } = summary;
  const { sentence } = summary.standing;
  if (phase === 'Degraded') {
    // The rest of the message would only repeat the sentence.
    const [reason] = message?.split(':') ?? [];
    const rest = summary.standing.detail ? ` ${sentenceOf(summary.standing.detail)}` : '';
    const detail = `${sentence}${rest} The rollout is in a degraded state${reason ? ` (${reason})` : ''}.`;
    return { outcome: aborted ? 'aborted' : 'degraded', detail };
  }
  // Between its crashes, such a revision is Healthy.
  const crashes = summary.updating ? undefined : conditionOf(rollout.status?.conditions, STABLE_CRASHING)?.message;
  if (crashes) return { outcome: 'crashing', detail: `${crashes}. \`serin why\` shows the way back.` };
  if (phase === 'Healthy')
    return { outcome: 'healthy', detail: goal === 'paused' ? 'It is Healthy, with no pause left.' : undefined };
  if (phase !== 'Paused' || goal !== 'paused') return undefined;
  if (isAtUnplannedPause(rollout))
    return {
      outcome: 'needs-attention',
      detail: `${sentence} That is no planned pause. \`serin why\` says what to do.`,
    };
  // Under spec.paused a promote would only end that hold, and the revision may have no pods to test.
  // And while crashes hold the update, a pipeline's promote would accept them unseen. Under a policy's hold it would fail.
  return isAtManualPause(rollout) && !isPaused(rollout, workload) && !isHeldByCrashes(rollout) && !summary.heldByPolicy
    ? { outcome: 'paused' }
    : undefined;
}

/** As after an inconclusive analysis. It may lie on top of a step's own pause. */
function isAtUnplannedPause(rollout: Rollout): boolean {
  return rollout.status?.pauseConditions?.some(({ reason }) => reason !== pauseReason(rollout)) === true;
}

function isAtManualPause(rollout: Rollout): boolean {
  const pause = stepsOf(rollout)[recordedStep(rollout)]?.pause;
  return pause !== undefined && pause.duration === undefined && Boolean(rollout.status?.pauseConditions?.length);
}
