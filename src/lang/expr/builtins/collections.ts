import { ExprError } from '../syntax/error.ts';
import type { Operand } from '../values/operand.ts';
import { equal, isMap, isNil, kindOf, own, rank } from '../values/values.ts';
import { builtins, type Call } from './builtin.ts';

const holds =
  (call: Call) =>
  (item: unknown, index: number): boolean =>
    call.apply(item, index).boolean();

const found = (index: number): number | null => (index < 0 ? null : index);

export const COLLECTIONS = builtins({
  'all(list, predicate)': (call, list) => list.list().every(holds(call)),
  'any(list, predicate)': (call, list) => list.list().some(holds(call)),
  'none(list, predicate)': (call, list) => !list.list().some(holds(call)),
  'one(list, predicate)': (call, list) => list.list().filter(holds(call)).length === 1,
  'count(list, predicate?)': (call, list) => list.list().filter(holds(call)).length,
  'filter(list, predicate)': (call, list) => list.list().filter(holds(call)),
  'find(list, predicate)': (call, list) => list.list().find(holds(call)),
  'findLast(list, predicate)': (call, list) => list.list().findLast(holds(call)),
  'findIndex(list, predicate)': (call, list) => found(list.list().findIndex(holds(call))),
  'findLastIndex(list, predicate)': (call, list) => found(list.list().findLastIndex(holds(call))),
  'map(list, predicate)': (call, list) => list.list().map((item, index) => call.apply(item, index).value),
  'groupBy(list, predicate)': groupBy,
  'reduce(list, predicate, initial?)': (call, list) => reduce(call, list, call.args[1]),
  'sort(list, order?)': (call, list) => sortBy(call, list, call.args[1]),
  'sortBy(list, predicate, order?)': (call, list) => sortBy(call, list, call.args[1]),
  'concat(...lists)': (call) => call.args.flatMap((list) => list.list()),
  'flatten(list)': (_, list) => list.leaves().map((leaf) => leaf.value),
  'uniq(list)': (_, list) => uniq(list),
  'reverse(list)': (_, list) => list.list().toReversed(),
  'take(list, count)': (_, list, count) => list.list().slice(0, Math.max(count.integer(), 0)),
  'first(list)': (_, list) => itemAt(list, 0),
  'last(list)': (_, list) => itemAt(list, -1),
  'get(collection, key)': (_, collection, key) => get(collection, key),
  'len(collection)': (_, collection) => lengthOf(collection),
  'keys(map)': (_, map) => Object.keys(map.map()),
  'values(map)': (_, map) => Object.values(map.map()),
  'toPairs(map)': (_, map) => Object.entries(map.map()),
  'fromPairs(list)': (call, list) => Object.fromEntries(list.items().map((pair) => entryOf(pair, call))),
});

function lengthOf(collection: Operand): number {
  const { value, text } = collection;
  if (Array.isArray(value)) return value.length;
  if (typeof value === 'string') return [...collection.string()].length;
  if (isMap(value)) return Object.keys(collection.map()).length;
  return collection.refuse('a list, a map or a string', isNil(value) ? `test it with ${text} == nil` : undefined);
}

function itemAt(list: Operand, index: number): unknown {
  if (Array.isArray(list.value)) return list.value.at(index);
  return isNil(list.value) ? null : list.refuse('a list');
}

function get(collection: Operand, key: Operand): unknown {
  const { value } = collection;
  if (isMap(value)) return own(value, key.key());
  return isNil(value) ? null : itemAt(collection, key.integer());
}

function groupBy(call: Call, list: Operand): unknown {
  const groups = new Map<string, unknown[]>();
  for (const [index, item] of list.list().entries()) {
    const key = call.apply(item, index).key();
    call.budget.spend(10, call.at);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return Object.fromEntries(groups);
}

function reduce(call: Call, list: Operand, initial: Operand | undefined): unknown {
  const step = (accumulator: unknown, item: unknown, index: number): unknown =>
    call.apply(item, index, accumulator).value;
  const items = list.list();
  if (initial) return items.reduce(step, initial.value);
  if (items.length > 0) return items.reduce(step);
  throw new ExprError(list.node, `${list.text} is empty`, 'give reduce an initial value');
}

function sortBy(call: Call, list: Operand, order: Operand | undefined): unknown[] {
  const direction = own({ asc: 1, desc: -1 }, order?.string() ?? 'asc') ?? (order as Operand).refuse('"asc" or "desc"');
  const keyed = list.list().map((item, index) => ({ item, key: call.apply(item, index) }));
  keyed.sort(({ key: a }, { key: b }) => {
    const [x, y] = [rank(a.whole()), rank(b.whole())];
    if (x === undefined) return a.refuse('a number, a string or a time');
    if (y === undefined || kindOf(a.value) !== kindOf(b.value)) return b.refuse(`a ${kindOf(a.value)}`);
    return direction * (x < y ? -1 : x > y ? 1 : 0);
  });
  return keyed.map(({ item }) => item);
}

function uniq(list: Operand): unknown[] {
  const kept: Operand[] = [];
  for (const item of list.items()) {
    if (!kept.some((earlier) => equal(earlier.whole(), item.whole()))) kept.push(item);
  }
  return kept.map((item) => item.value);
}

function entryOf(pair: Operand, call: Call): [string, unknown] {
  const [key, value, ...rest] = pair.items();
  call.budget.spend(10, call.at);
  return key && value && rest.length === 0 ? [key.key(), value.value] : pair.refuse('a key and a value');
}
