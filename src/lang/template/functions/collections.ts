import { describe, equal, isMap, isNil, own, type ValueMap } from '../../expr/values/values.ts';
import { isTrue, print, sortedEntries, toJson } from '../values/values.ts';
import { type Call, type Functions, fn, shallow } from './function.ts';

/** The maps that templates have made. Any other is shared with the controller, and must not change. */
const MADE = new WeakSet<object>();

function made(entries: Iterable<[string, unknown]>): ValueMap {
  const map = Object.setPrototypeOf(Object.fromEntries(entries), null);
  MADE.add(map);
  return map;
}

function changeable(map: ValueMap, call: Call): Record<string, unknown> {
  return MADE.has(map) ? map : call.refuse('changes only a map that dict, pick or omit has made');
}

function item(value: unknown, key: unknown, call: Call): unknown {
  if (isNil(value)) return undefined;
  if (isMap(value) && typeof key === 'string') return own(value, key);
  if (!Array.isArray(value) || !Number.isInteger(key))
    call.refuse(`cannot read ${describe(value)} by ${describe(key)}`);
  const [list, index] = [value as unknown[], key as number];
  return index >= 0 && index < list.length ? list[index] : call.refuse(`goes outside a list of ${list.length}`);
}

function length(value: unknown, call: Call): number {
  if (Array.isArray(value)) return value.length;
  const size = typeof value === 'string' ? Buffer.byteLength(value) : Object.keys(call.as('map', value)).length;
  call.pay(size);
  return size;
}

function dig(args: unknown[], call: Call): unknown {
  if (args.length < 3) call.refuse('takes keys, a default and a map');
  const [fallback, map] = args.slice(-2);
  return args.slice(0, -2).reduce((value, key) => (isMap(value) ? item(value, key, call) : undefined), map) ?? fallback;
}

function slice(value: unknown, bounds: unknown[], call: Call): unknown {
  const [from, to] = bounds.map((bound) => call.as('whole', bound));
  return (typeof value === 'string' ? value : call.as('list', value)).slice(from, to);
}

function without(list: readonly unknown[], unwanted: unknown[]): unknown[] {
  const keys = new Set(unwanted.map(toJson));
  return list.filter((each) => !keys.has(toJson(each)));
}

function dict(args: unknown[]): ValueMap {
  return made(args.flatMap((key, i): [string, unknown][] => (i % 2 ? [] : [[print(key), args[i + 1] ?? '']])));
}

export const COLLECTIONS: Functions = {
  len: shallow(fn(['any'], length)),
  index: shallow(fn(['any', 'rest'], (value, keys, call) => keys.reduce((at, key) => item(at, key, call), value))),
  slice: fn(['any', 'rest'], slice),
  list: fn(['rest'], (items) => items),
  first: shallow(fn(['list'], (list) => list[0])),
  last: shallow(fn(['list'], (list) => list.at(-1))),
  rest: fn(['list'], (list) => list.slice(1)),
  initial: fn(['list'], (list) => list.slice(0, -1)),
  append: fn(['list', 'any'], (list, last) => [...list, last]),
  prepend: fn(['list', 'any'], (list, first) => [first, ...list]),
  concat: fn(['rest'], (lists, call) => lists.flatMap((list) => call.as('list', list))),
  reverse: fn(['list'], (list) => list.toReversed()),
  uniq: fn(['list'], (list) => [...new Map(list.map((each) => [toJson(each), each])).values()]),
  without: fn(['list', 'rest'], without),
  has: fn(['any', 'list'], (wanted, list) => list.some((each) => equal(each, wanted))),
  compact: fn(['list'], (list) => list.filter(isTrue)),
  sortAlpha: fn(['list'], (list) => list.map(print).sort()),
  dict: fn(['rest'], dict),
  get: shallow(fn(['map', 'any'], (map, key, call) => item(map, key, call) ?? '')),
  hasKey: shallow(fn(['map', 'any'], (map, key) => typeof key === 'string' && Object.hasOwn(map, key))),
  dig: shallow(fn(['rest'], dig)),
  keys: fn(['map'], (map) => sortedEntries(map).map(([key]) => key)),
  values: fn(['map'], (map) => sortedEntries(map).map(([, value]) => value)),
  pick: fn(['map', 'rest'], (map, keys) => made(Object.entries(map).filter(([key]) => keys.includes(key)))),
  omit: fn(['map', 'rest'], (map, keys) => made(Object.entries(map).filter(([key]) => !keys.includes(key)))),
  set: fn(['map', 'text', 'any'], (map, key, value, call) => Object.assign(changeable(map, call), { [key]: value })),
  unset: fn(['map', 'text'], (map, key, call) => Reflect.deleteProperty(changeable(map, call), key) && map),
};
