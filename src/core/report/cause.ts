// Why an update has failed, in one phrase. It is kept in `status.serin.cause`, and whatever reports the failure begins with it.

import { podTrouble } from '../guard/words.ts';
import { conditionOf } from '../model/conditions.ts';
import { CANDIDATE_CRASHING, CRASHING } from '../model/guard.ts';
import { abortOf, type ObservedState } from '../model/state.ts';
import { describeStep } from '../model/steps.ts';
import { recordedStep, stepOfStage } from '../model/strategy.ts';

/** The ReplicaSet records that it was aborted, and not why. */
const LOST_CAUSE = "the cause of the abort was lost with the Rollout's status";

/** Only the pass that records an abort knows its cause. After that the status remembers it. */
export function causeOfAbort(state: ObservedState): string | undefined {
  const abort = abortOf(state);
  if (!abort) return undefined;
  if (!abort.isNew) return state.faults.lostStatus !== undefined ? LOST_CAUSE : state.rollout.status?.serin?.cause;
  if (abort.cause) return abort.cause;
  const { conditions, currentPodHash } = state.rollout.status ?? {};
  const crashing = currentPodHash === state.current.hash ? conditionOf(conditions, CRASHING) : undefined;
  const trouble = crashing?.reason === CANDIDATE_CRASHING ? crashing.message : podTrouble(state, false);
  return `${abortedByHand(state.current.number)} ${placeOfAbort(state)}${trouble ? `, when ${trouble}` : ''}`;
}

/** How the cause begins when a person has asked for the abort. */
export function abortedByHand(revision: number): string {
  return `someone aborted revision ${revision}`;
}

function placeOfAbort({ rollout, current, strategy: { steps, blueGreen } }: ObservedState): string {
  if (rollout.status?.currentPodHash !== current.hash) return 'before it had started';
  const index = recordedStep(rollout);
  if (blueGreen) return index < stepOfStage(blueGreen, 'switch') ? 'in preview' : 'at its promotion';
  const step = steps[index];
  if (step) return `at step ${index + 1} of ${steps.length} (${describeStep(step)})`;
  return steps.length > 0 ? 'after its last step' : 'before its promotion';
}

/** A controller that has just started has yet to see the pods, and keeps the cause that is on record meanwhile. */
export function causeOfTimeout(state: ObservedState): string | undefined {
  const { podsOf, current, rollout } = state;
  return podsOf(current).pods ? podTrouble(state, true) : rollout.status?.serin?.cause;
}
