// Fields, indexes, slices and methods.
import { ExprError, excerpt, type Span } from './syntax/error.ts';
import { later, type Operand, type Run } from './values/operand.ts';
import { Duration, Time, ZONE_STEPS, Zone } from './values/time.ts';
import { describe, isMap, isNil, own, suggestion } from './values/values.ts';

export function member(object: Operand, key: Operand): unknown {
  const { value, text } = object;
  if (isMap(value)) return own(value, key.key()) ?? null;
  if (Array.isArray(value) && typeof key.value !== 'string') return item(value, object, key.integer());
  if (isNil(value)) {
    throw new ExprError(
      object.node,
      `${text} is nil, so ${key.text} cannot be read from it`,
      `to allow for that, put ?. after ${text}`,
    );
  }
  if (Array.isArray(value))
    object.refuse('a map', key.value === 'length' ? `write len(${text})` : `pick an item first: ${text}[0]`);
  return object.refuse('a list or a map', typeof value === 'number' ? `write ${text} alone` : undefined);
}

function item(list: readonly unknown[], { text, node }: Operand, index: number): unknown {
  if (index >= -list.length && index < list.length) return list.at(index) ?? null;
  const size = list.length === 0 ? 'is empty' : `has ${list.length} ${list.length === 1 ? 'value' : 'values'}`;
  const needed = index < 0 ? -index - 1 : index;
  const fix = `begin with len(${text}) > ${needed} && to make that false, or len(${text}) ${needed ? '<=' : '=='} ${needed} || to make it true`;
  throw new ExprError(node, `${text} ${size}, so there is no ${text}[${index}]`, fix);
}

export function slice(object: Operand, from: Operand | undefined, to: Operand | undefined): unknown {
  return (typeof object.value === 'string' ? object.string() : object.list()).slice(from?.integer(), to?.integer());
}

/** A method's length says whether it takes an argument. */
type Methods<T> = Record<string, (self: T, argument: Operand) => unknown>;

const DAY_MS = 86_400_000;

const TIME_METHODS: Methods<Time> = {
  Year: (time) => time.wallClock().getUTCFullYear(),
  Month: (time) => time.wallClock().getUTCMonth() + 1,
  Day: (time) => time.wallClock().getUTCDate(),
  Hour: (time) => time.wallClock().getUTCHours(),
  Minute: (time) => time.wallClock().getUTCMinutes(),
  Second: (time) => time.wallClock().getUTCSeconds(),
  Weekday: (time) => time.wallClock().getUTCDay(),
  YearDay: (time) => (time.wallClock().getTime() - time.wallClock().setUTCMonth(0, 0)) / DAY_MS,
  Unix: (time) => Math.floor(time.ms / 1000),
  UnixMilli: (time) => Math.floor(time.ms),
  UTC: (time) => new Time(time.ms),
  In: (time, zone) => new Time(time.ms, zone.zone()),
  Add: (time, duration) => later(time, duration.duration().ms, duration.node),
  Sub: (time, other) => new Duration(time.ms - other.time().ms),
  Before: (time, other) => time.ms < other.time().ms,
  After: (time, other) => time.ms > other.time().ms,
  Equal: (time, other) => time.ms === other.time().ms,
  Truncate: (time, unit) => later(time, -sinceMultiple(time, unit.duration().ms), unit.node),
};

const DURATION_METHODS: Methods<Duration> = {
  Hours: (duration) => duration.ms / 3_600_000,
  Minutes: (duration) => duration.ms / 60_000,
  Seconds: (duration) => duration.ms / 1000,
  Milliseconds: (duration) => Math.trunc(duration.ms),
  Abs: (duration) => new Duration(Math.abs(duration.ms)),
  String: (duration) => String(duration),
};

/** Go counts from the first day of year 1. */
function sinceMultiple(time: Time, unit: number): number {
  return unit > 0 ? (time.ms + 719_162 * DAY_MS) % unit : 0;
}

export function callMethod(object: Operand, name: string, args: Operand[], run: Run, at: Span): unknown {
  const { value } = object;
  if (value instanceof Duration) return apply(DURATION_METHODS, value);
  if (!(value instanceof Time)) {
    const problem = `${object.text} is ${describe(value)}, which has no methods`;
    throw new ExprError(at, problem, 'call a function, as in len(result)');
  }
  if (value.zone !== Zone.UTC) run.budget.spend(ZONE_STEPS, at);
  return apply(TIME_METHODS, value);

  function apply<T>(methods: Methods<T>, self: T): unknown {
    const method = own(methods, name);
    const names = Object.keys(methods);
    if (!method) {
      const fix = suggestion(name, names) ?? `use one of ${names.join(', ')}`;
      throw new ExprError(at, `${describe(self)} has no method ${excerpt(name)}`, fix);
    }
    if (args.length === method.length - 1) return method(self, args[0] as Operand);
    throw new ExprError(at, `${name} takes ${method.length > 1 ? 'one argument' : 'no arguments'}`);
  }
}
