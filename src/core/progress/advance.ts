import { isOutcome } from '../../api/analysis.ts';
import { describeRef } from '../../api/kinds.ts';
import { describeCheck } from '../checks/checks.ts';
import { describeEntry } from '../checks/step-plugin-entries.ts';
import { describeCrashes, podTrouble } from '../guard/words.ts';
import type { Blocker } from '../model/blockers.ts';
import { activeChecks, type Check } from '../model/checks.ts';
import { isHeld } from '../model/holds.ts';
import { type Completed, currentStep, type ObservedState, type UpdateState, type Updating } from '../model/state.ts';
import { aborted, REACHING } from './commands.ts';
import { whyExperimentIsCutOff } from './cut-off.ts';
import { dueAt, isStableUnhealthy, type Progress } from './deadline.ts';
import { pauseEndsAt } from './holds.ts';

/** The update one move on, or undefined where it must wait. With no blocker, the step's pods and traffic are in place. */
export function advance(
  state: ObservedState,
  blocker: Blocker | undefined,
  progress: Progress | undefined,
): UpdateState | undefined {
  const { update, now, rollout, current } = state;
  if (update.phase !== 'updating') return undefined;
  const failure = whyFailed(state);
  if (failure) return aborted(update, now, failure);
  const isCutOff = state.holds.some(({ reason }) => reason === 'cut-off');
  if (isCutOff && isBeingJudged(state)) return restarted(update);
  if (!update.stableUnhealthy && isStableUnhealthy(state, progress)) return { ...update, stableUnhealthy: true };
  // A strategy that was kept gives way only in the pass after the last approval or override, and must pass no step meanwhile.
  const mustWait = isCutOff || state.policy.isStrategyKept;
  const next = mustWait ? undefined : nextStep(state, update, blocker === undefined && !isHeld(state, 'growth'));
  if (next || now < dueAt(state, progress) || !rollout.spec.progressDeadlineAbort) return next;
  const causes = [podTrouble(state, true), `${describeRef(current.ref)} has timed out progressing`];
  return aborted(update, now, causes.filter(Boolean).join(', and '));
}

function whyFailed(state: ObservedState): string | undefined {
  const { run } = state.checks.plugins;
  const failed = activeChecks(state.checks).find(({ phase }) => phase === 'Failed' || phase === 'Error');
  if (state.guard.aborts) return describeCrashes(state.guard, state.current);
  if (failed) return describeFailure(failed);
  return run?.phase === 'Failed' ? describeEntry(run) : whyExperimentIsCutOff(state);
}

/** A check's own message names the metric and its value, and a generated name in front of that would only hide it. */
function describeFailure(check: Check): string {
  if (!check.message) return describeCheck(check);
  return check.request.role === 'Experiment' ? `${check.message}, in ${describeRef(check.ref)}` : check.message;
}

/** An analysis or a timed pause would go on to pass a canary that has no requests, so the update must earn them again. */
function isBeingJudged(state: ObservedState): boolean {
  const { step } = state.checks;
  return step ? !isOutcome(step.phase) : Number.isFinite(pauseEndsAt(state));
}

function restarted({ stableSide, stableShrunk, attempt = 0 }: Updating): Updating {
  return {
    phase: 'updating',
    step: 0,
    atStep: REACHING,
    start: 'first-step',
    attempt: attempt + 1,
    stableSide,
    stableShrunk,
  };
}

function nextStep(state: ObservedState, update: Updating, hasArrived: boolean): UpdateState | undefined {
  const { checks, now } = state;
  const step = currentStep(state);
  if (step?.pause && update.atStep.state === 'reaching')
    return isHeld(state, 'start') ? undefined : { ...update, atStep: { state: 'paused', since: now } };
  if (isHeld(state, 'steps') || checks.background?.phase === '') return undefined;
  if (!step) return hasArrived ? promoted(state, update) : undefined;

  const next: Updating = { ...update, step: update.step + 1, atStep: REACHING };
  if (step.pause) return next;
  if (checks.step) return checks.step.phase === 'Successful' || checks.step.overruled ? next : undefined;
  if (checks.plugins.run) return checks.plugins.passed ? next : undefined;
  if (!hasArrived) return undefined;
  return step.analysis || step.experiment || step.plugin ? { ...update, atStep: { state: 'beginning' } } : next;
}

function promoted({ strategy }: ObservedState, { stableSide, start, attempt }: Updating): Completed {
  const swapped = stableSide === 'ping' ? 'pong' : 'ping';
  return {
    phase: 'completed',
    step: strategy.steps.length,
    start: start === 'fast-rollback' ? start : undefined,
    attempt,
    stableSide: strategy.canary.pingPong ? swapped : stableSide,
  };
}
