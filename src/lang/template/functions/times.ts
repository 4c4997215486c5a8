import { Duration, MAX_TIME_MS, parseByLayout, Time, ZONE_STEPS, Zone } from '../../expr/values/time.ts';
import { describe } from '../../expr/values/values.ts';
import { formatTime } from '../values/layout.ts';
import { type Call, type Functions, fn } from './function.ts';

const RFC_3339 = '2006-01-02T15:04:05Z07:00';

/** A time, seconds since 1970, or a timestamp such as Kubernetes writes. */
function timeOf(value: unknown, call: Call): Time {
  if (value instanceof Time) return value;
  if (typeof value === 'number') return at(value * 1000, call);
  const time = typeof value === 'string' ? parseByLayout(value, RFC_3339, Zone.UTC) : undefined;
  return time ?? call.refuse(`needs a time, and cannot read one from ${describe(value)}`);
}

function at(ms: number, call: Call): Time {
  return Math.abs(ms) <= MAX_TIME_MS ? new Time(ms) : call.refuse('gives a time too far away');
}

function dateInZone(layout: string, time: unknown, name: string, call: Call): string {
  call.pay(8 * ZONE_STEPS);
  return formatTime(new Time(timeOf(time, call).ms, Zone.named(name) ?? Zone.UTC), layout);
}

function dateModify(change: string, time: unknown, call: Call): Time {
  const duration = (change.length <= 100 && Duration.parse(change)) || call.refuse('needs a duration such as "-1h"');
  return at(timeOf(time, call).ms + duration.ms, call);
}

function toDate(layout: string, text: string, call: Call): Time {
  call.pay(16 * layout.length);
  return parseByLayout(text, layout, Zone.UTC) ?? call.refuse('cannot read the time by that layout');
}

/** The variable `time`, as in `call .time.Parse .rollout.status.abortedAt`. Its values only name what `call` runs. */
export const TIME_VARIABLE = { Now: 'time.Now', Parse: 'time.Parse' } as const;

export const TIMES: Functions = {
  now: fn([], (call) => new Time(call.now)),
  date: fn(['text', 'any'], (layout, time, call) => formatTime(timeOf(time, call), layout)),
  dateInZone: fn(['text', 'any', 'text'], dateInZone),
  dateModify: fn(['text', 'any'], dateModify),
  toDate: fn(['text', 'text'], toDate),
  unixEpoch: fn(['any'], (time, call) => String(Math.floor(timeOf(time, call).ms / 1000))),
  ago: fn(['any'], (time, call) => String(new Duration(Math.round((call.now - timeOf(time, call).ms) / 1000) * 1000))),
  duration: fn(['whole'], (seconds) => String(new Duration(seconds * 1000))),
  call: fn(['any', 'rest'], (name, [argument], call) => {
    if (name === TIME_VARIABLE.Now) return new Time(call.now);
    return name === TIME_VARIABLE.Parse ? timeOf(argument, call) : call.refuse('takes only .time.Now and .time.Parse');
  }),
};
