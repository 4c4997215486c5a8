// What a promote does to a Rollout as it was read. One promote passes one gate.

import { describeRef } from '../api/kinds.ts';
import type { MergePatch } from '../api/merge-patch.ts';
import type { Rollout } from '../api/rollout.ts';
import { parseTime, timestamp } from '../api/time.ts';
import type { Clock } from '../cluster/clock.ts';
import { isSettling } from '../core/model/config.ts';
import { GUARD_PAUSE } from '../core/model/guard.ts';
import { lacksPolicies } from '../core/model/in-place.ts';
import { unseenConfig } from '../status/config.ts';
import { deploymentHold } from '../status/in-place.ts';
import { bindingsInForce, policyHoldsOf, policyRecordIn, unapprovedIn } from '../status/policy.ts';
import {
  isAborted,
  isHeldByCrashes,
  isInconclusive,
  isInvalid,
  isPromoted,
  isStableLost,
  isUpdating,
  stepOf,
  unseenSpec,
  unseenTurn,
} from '../status/update.ts';
import type { Reading, Verdict } from './command.ts';
import { mustHavePolicies, Refusal } from './state/refusal.ts';
import { stepViews } from './view/steps.ts';

export const NO_UPDATE = 'no update is under way';
const ACCEPTED = 'accepted the crashes of its pods so far';

/** The next gate can be reached in milliseconds, and nobody has looked at it this soon after promoting the last. */
const REPEAT_MS = 3000;

/** Slow requests must not part two promotes, so the wait runs from the write of one to the asking of the next. */
export interface Timing {
  askedAt: number;
  clock: Pick<Clock, 'now'>;
}

export function passGate(reading: Reading, timing: Timing | undefined): Verdict {
  const { ref, rollout } = reading;
  mustBeCurrent(reading);
  // The Rollout's own hold comes first, and a promote can end that one.
  if (!rollout.spec.paused) mustNotBeHeld(reading);
  const request = { command: 'promote' } as const;
  const { status, note } = nextGate(rollout);
  if (!status) return { note };
  if (!timing) return { patch: { status }, request, note };
  const [last, now] = [parseTime(rollout.status?.serin?.promotedAt), timing.clock.now()];
  // The last promote may have been timed by another machine's clock, so a time far ahead must not block this one.
  if (last !== undefined && last > timing.askedAt - REPEAT_MS && last < now + REPEAT_MS) {
    const message = `${describeRef(ref)} was promoted a moment ago, so this was taken for a repeat and changed nothing.`;
    throw new Refusal('moved', `${message} To pass the next gate too, promote again in ${REPEAT_MS / 1000} seconds.`);
  }
  return {
    patch: { status: { ...status, serin: { ...(status.serin as MergePatch), promotedAt: timestamp(now) } } },
    request,
    note,
  };
}

/** The patch of the status that passes a gate. With none, the note says why. */
interface Passage {
  status?: MergePatch;
  note?: string | undefined;
}

export function passAllGates(reading: Reading): Verdict {
  mustBeCurrent(reading);
  mustNotBeHeld(reading);
  if (!isUpdating(reading.rollout)) return { note: NO_UPDATE };
  const record = policyRecordIn(reading.rollout);
  const waits = unapprovedIn(record).length > 0 || bindingsInForce(record).some(({ freeze }) => freeze);
  const note = waits ? 'that passes no approval or freeze, and `serin why` says which it waits for' : undefined;
  return { patch: { status: { promoteFull: true } }, request: { command: 'promote-full' }, note };
}

function mustNotBeHeld({ ref, rollout, workload }: Reading): void {
  const [policy] = policyHoldsOf(rollout);
  const hold =
    deploymentHold(workload) ?? (policy && `${policy}, which no promote passes. \`serin why\` says what does`);
  if (hold) throw new Refusal('invalid', `${describeRef(ref)} was not promoted: ${hold}.`);
}

/** A status that is behind says nothing of which revision or step a promotion would fall on. */
export function mustBeCurrent({ ref, rollout, workload, originals, seen }: Reading, done = 'promoted'): void {
  mustHavePolicies(rollout, ref, done);
  const refusal = (reason: Refusal['reason'], why: string): Refusal =>
    new Refusal(reason, `${describeRef(ref)} was not ${done}: ${why}.`);
  if (isSettling(rollout))
    throw refusal(
      'moved',
      'its template or configuration has changed, and that update has yet to start. Ask again then',
    );
  const config = unseenConfig(rollout, originals);
  const unseen = config ?? unseenTurn(rollout, workload);
  // The template and the steps are still those of a status that was current, so the edit is one such as an autoscaler's.
  const harmless = !config && unseen === unseenSpec(rollout, workload) && !seen.early && seen.template !== '';
  if (unseen && !harmless)
    throw refusal('moved', `no controller has seen ${unseen} yet. Check that one is running, and ask again`);
  if (lacksPolicies(rollout))
    throw refusal(
      'invalid',
      "Serin's admission policies are not in force, which holds it. `serin why` says what to do",
    );
  if (isInvalid(rollout))
    throw refusal('invalid', 'its spec is invalid, or names what cannot be read. `serin why` says what to correct');
}

function nextGate(rollout: Rollout): Passage {
  if (rollout.spec.paused) {
    const note = isUpdating(rollout) ? 'ended the hold that spec.paused set, and passed no step' : undefined;
    // Nothing else in the status changes, but the time of this promote is recorded there.
    return { status: {}, note };
  }
  if (!isUpdating(rollout)) return { note: NO_UPDATE };
  if (isAborted(rollout)) return { note: 'the update is aborted; retry it, or promote it in full' };
  if (isStableLost(rollout)) return { note: 'its stable revision is lost; apply that again, or promote in full' };
  // Another patch now would pass the next step too.
  if (isPromoted(rollout)) return { note: 'this step has already been promoted' };
  const step = stepOf(rollout);
  const next = step && step.index < step.count ? step.index + 1 : undefined;
  if (rollout.status?.pauseConditions?.length)
    return { note: isHeldByCrashes(rollout) ? ACCEPTED : undefined, ...endPause(rollout, next) };
  if (isHeldByCrashes(rollout))
    return {
      status: { serin: { guard: { promoted: true } } },
      note: `${ACCEPTED}, and skipped no step`,
    };
  const skipped = next === undefined ? undefined : stepViews(rollout)[next - 1];
  if (!skipped) return { note: 'it is at no pause or step' };
  if (skipped.type === 'pause') return { note: `the pause at step ${next} has not begun` };
  const note = `skipped step ${next} (${skipped.label}), which had not finished`;
  return { status: { pauseConditions: null, currentStepIndex: next }, note };
}

function endPause({ status = {} }: Rollout, next: number | undefined): Passage {
  const { pauseConditions = [], controllerPause, canary } = status;
  const besideGuard = pauseConditions.filter(({ reason }) => reason !== GUARD_PAUSE);
  if (besideGuard.length > 0 && besideGuard.length < pauseConditions.length)
    return { status: { pauseConditions: besideGuard }, note: 'overruled the crash guard; the other pause still holds' };
  const others = pauseConditions.filter((condition) => !isInconclusive(condition));
  if (others.length > 0 && others.length < pauseConditions.length) {
    const note = 'overruled the inconclusive analysis; the pause step still holds';
    return { status: { pauseConditions: others }, note };
  }
  const atAnalysis = controllerPause && canary?.currentStepAnalysisRunStatus?.status === 'Inconclusive';
  const onward: MergePatch = atAnalysis ? { controllerPause: false, currentStepIndex: next } : {};
  return { status: { pauseConditions: null, ...onward } };
}
