// When a freeze is in force.

import { Cron } from 'croner';
import { durationMs } from './duration.ts';
import { memoise } from './memoise.ts';
import type { Freeze } from './policy.ts';
import { parseTime } from './time.ts';

/** A freeze at one moment. */
export interface FreezeState {
  isActive: boolean;
  /** When it next begins or ends. Infinity if it never does, or not within `MOST_JOINED` times of its schedule. */
  changesAt: number;
  /** When to ask again, which is no later than that. */
  knownUntil: number;
}

/** A schedule whose times follow each other more closely than its duration may never end. */
const MOST_JOINED = 100;
const NEVER = Number.POSITIVE_INFINITY;

/**
 * The first time of the schedule after a moment. It throws on a schedule or time zone that it cannot read. A time that daylight
 * saving skips counts as the end of the gap, and one that comes twice counts the first time.
 */
export function scheduleOf(schedule: string, timezone = 'UTC'): (after: number) => number {
  const cron = new Cron(schedule, { timezone, mode: '5-part', fixedTimeRule: 'no-wildcard' });
  return (after) => cron.nextRun(new Date(after))?.getTime() ?? NEVER;
}

/** Working out a time in a zone takes about as long as a whole pass, and every Rollout that is bound asks. */
const lastAnswer = memoise((_: Freeze): { at?: number; state?: FreezeState } => ({}));

/** The freeze must be valid. */
export function freezeAt(freeze: Freeze, now: number): FreezeState {
  if (freeze.schedule === undefined) return onceAt(freeze, now);
  const last = lastAnswer(freeze);
  if (last.state && (last.at ?? NEVER) <= now && now < last.state.knownUntil) return last.state;
  const state = recurringAt(scheduleOf(freeze.schedule, freeze.timeZone), durationMs(freeze.duration ?? 0) ?? 0, now);
  Object.assign(last, { at: now, state });
  return state;
}

function onceAt(freeze: Freeze, now: number): FreezeState {
  const [from, until] = [parseTime(freeze.from) ?? now, parseTime(freeze.until) ?? NEVER];
  const changesAt = [from, until].find((time) => time > now) ?? NEVER;
  return { isActive: from <= now && now < until, changesAt, knownUntil: changesAt };
}

function recurringAt(next: (after: number) => number, lengthMs: number, now: number): FreezeState {
  let start = next(now - lengthMs);
  if (start > now) return { isActive: false, changesAt: start, knownUntil: start };
  for (let joined = 0; joined < MOST_JOINED; joined++) {
    const [end, following] = [start + lengthMs, next(start)];
    if (following > end) return { isActive: true, changesAt: end, knownUntil: end };
    start = following;
  }
  return { isActive: true, changesAt: NEVER, knownUntil: start + lengthMs };
}
