// The crash guard: whether crashes hold an update, and whether they are enough to stop it. docs/reference/guard.md gives its error rates.

import type { Rollout, RolloutCondition } from '../../api/rollout.ts';
import type { GuardRecord } from '../../api/schema/guard.ts';
import { nextOf, parseTime, timestamp } from '../../api/time.ts';
import type { Revision } from '../../workloads/workload.ts';
import { conditionOf } from '../model/conditions.ts';
import {
  CANDIDATE_CRASHING,
  CRASHING,
  GUARD_PAUSE,
  type Guard,
  type GuardSettings,
  guardSettingsOf,
  type PodHealth,
} from '../model/guard.ts';
import { sum } from '../model/limits.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { UpdateState, Updating } from '../model/state.ts';
import { CLEAR_EVIDENCE, emptyRecord, type Side, type Sides, sideOf, withNewCrashes } from './count.ts';
import { LONGEST_RUN_IN_A_LOOP_MS, lastCrashOf, loopsUntil, recoversAt } from './health.ts';

/** A failure that both sides share takes up to a liveness probe's period, which is this by default, to reach every pod. */
const WAIT_FOR_STABLE_MS = 10_000;
/** Up to this share of pods that are recovering at once can be an application's usual state. More is an incident. */
const MOST_USUAL_SHARE = 0.1;

const UNGUARDED: Guard = { record: undefined };

/** `update` is where the update stands as the pass begins. A full promotion is a person's word, and passes the guard too. */
export function guardOf(
  { now, podsOf }: Pick<Snapshot, 'now' | 'podsOf'>,
  rollout: Rollout,
  { current, stable }: { current: Revision; stable: Revision },
  update: UpdateState,
): Guard {
  const settings = guardSettingsOf(rollout);
  if (!settings || update.phase !== 'updating' || update.promoteFull) return UNGUARDED;
  const stored = storedRecord(rollout, current, update, settings, now);
  const [own, others] = [podsOf(current), podsOf(stable)];
  if (!own.pods || !others.pods) {
    const unread = current.size > 0 ? { cause: own.pods ? undefined : own.cause } : undefined;
    return { record: stored, last: stored?.last, unread, ...heldAsBefore(rollout, stored) };
  }

  const sides = { candidate: sideOf(own.pods), stable: sideOf(others.pods) };
  const empty = emptyRecord(current.hash);
  const counted = withNewCrashes(stored ?? empty, sides, startOf(rollout, update, now), now, settings.upMs);
  const sawPromote = update.atStep.state === 'promoted' || undefined;
  const guard = judged({ ...counted, sawPromote }, sides, settings, now);
  return counted === empty && !guard.recovering ? { ...guard, record: undefined } : guard;
}

/** The record that the status has for this update, after any promote since. */
function storedRecord(
  rollout: Rollout,
  { hash }: Revision,
  update: Updating,
  { action }: GuardSettings,
  now: number,
): GuardRecord | undefined {
  const { serin, pauseConditions = [], currentStepIndex = 0, conditions } = rollout.status ?? {};
  const record = serin?.guard;
  if (record?.podHash !== hash) return undefined;
  const acceptedAt = timestamp(now);
  // The crashes that it paused for would pause it again at once.
  if (record.paused && !pauseConditions.some(({ reason }) => reason === GUARD_PAUSE))
    return { ...emptyRecord(hash), restarts: record.restarts, acceptedAt };
  const isSkipped = currentStepIndex > (serin?.progress?.step ?? currentStepIndex);
  const isPromoted = record.promoted || (update.atStep.state === 'promoted' && !record.sawPromote) || isSkipped;
  return {
    ...record,
    ...(isPromoted && wasHeld(conditions) && { acceptedAt }),
    promoted: undefined,
    paused: action === 'Pause' ? record.paused : undefined,
  };
}

/** A controller that has just started has yet to list the pods, and must not report the hold as over meanwhile. */
function heldAsBefore({ status }: Rollout, record: GuardRecord | undefined): Partial<Guard> {
  const isHeld = record && record.acceptedAt === status?.serin?.guard?.acceptedAt && wasHeld(status?.conditions);
  return isHeld ? { recovering: { until: Infinity } } : {};
}

function wasHeld(conditions: RolloutCondition[] | undefined): boolean {
  return conditionOf(conditions, CRASHING)?.reason === CANDIDATE_CRASHING;
}

/** In whole seconds, as the times of exits are. */
function startOf({ status }: Rollout, update: Updating, now: number): number {
  const startedAt = update.start ? undefined : parseTime(status?.duration?.rolloutStartedAt);
  return startedAt ?? now - (now % 1000);
}

function judged(counted: GuardRecord, sides: Sides, settings: GuardSettings, now: number): Guard {
  const { action, upMs } = settings;
  const acceptedAt = parseTime(counted.acceptedAt) ?? -Infinity;
  const unaccepted = sides.candidate.exited.filter(
    (pod) => recoversAt(pod, upMs) > now && (lastCrashOf(pod)?.end.at ?? 0) > acceptedAt,
  );
  // A crashed pod that has been replaced has proved nothing, so the last crash holds the update by itself too.
  const lastAt = parseTime(counted.last?.at) ?? -Infinity;
  const ends = [...unaccepted.map((pod) => recoversAt(pod, upMs)), lastAt > acceptedAt ? lastAt + upMs : 0];
  const until = ends.reduce((a, b) => Math.max(a, b));
  const isHeld = until > now && !crashesAsOften(counted, sides, unaccepted, upMs, now);

  const isSuspected = isToBlame(counted, sides, settings, now);
  const suspectedAt = isSuspected ? (counted.suspectedAt ?? timestamp(now)) : undefined;
  const actsAt = suspectedAt === undefined ? undefined : (parseTime(suspectedAt) ?? now) + WAIT_FOR_STABLE_MS;
  const acts = actsAt !== undefined && now >= actsAt;
  const quietAt = lastAt + LONGEST_RUN_IN_A_LOOP_MS;
  const changes = [...sides.candidate.exited, ...sides.stable.exited].flatMap((pod) => [
    recoversAt(pod, upMs),
    loopsUntil(pod, upMs),
  ]);
  return {
    record: { ...counted, suspectedAt, paused: counted.paused || (acts && action === 'Pause') || undefined },
    // An update must not slip past while the guard waits for the stable, unless a person has let it.
    recovering: isHeld || (isSuspected && lastAt > acceptedAt) ? { until } : undefined,
    last: counted.last ?? unaccepted.map(lastCrashOf)[0],
    isAlike: until > now || (counted.stableCrashes > 0 && now < quietAt),
    actsAt,
    aborts: acts && action === 'Abort',
    changesAt: nextOf(now, [until, quietAt, ...new Set(changes)]),
  };
}

/**
 * Compares the shares of pods that are recovering. One in a crash loop counts twice, so a single restart of a lone stable pod
 * does not excuse a candidate that is always down. Among 500 pods some are always recovering, and the stable may have none left
 * to show that, so its share earlier in the update counts too.
 */
function crashesAsOften(
  { stableShare }: GuardRecord,
  { candidate, stable }: Sides,
  recovering: PodHealth[],
  upMs: number,
  now: number,
): boolean {
  const weightOf = (pod: PodHealth): number => (loopsUntil(pod, upMs) > now ? 2 : Number(recoversAt(pod, upMs) > now));
  const own = Math.max(1, sum(recovering, weightOf)) / Math.max(1, candidate.pods);
  return (
    own <= Math.max(sum(stable.exited, weightOf) / Math.max(1, stable.pods), Math.min(stableShare, MOST_USUAL_SHARE))
  );
}

/**
 * A comparison needs many crashes where the stable has few pods, and can show nothing where it has none. But half of the
 * candidate's pods crashing soon after they start, while none of the stable's does, is clear enough without one.
 */
function isToBlame(record: GuardRecord, { candidate, stable }: Sides, settings: GuardSettings, now: number): boolean {
  const { restarts, upMs } = settings;
  const crashing = ({ exited }: Side): number =>
    exited.filter((pod) => Math.max(recoversAt(pod, upMs), loopsUntil(pod, upMs)) > now).length;
  const isLoop =
    record.inARow >= restarts && crashing(candidate) * 2 >= Math.max(1, candidate.pods) && crashing(stable) === 0;
  return isLoop || (record.crashes >= restarts && record.evidence >= CLEAR_EVIDENCE);
}
