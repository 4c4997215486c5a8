import { describe, equal, isNil, kindOf, rank } from '../../expr/values/values.ts';
import { isTrue } from '../values/values.ts';
import { type Functions, fn, shallow, type TemplateFunction } from './function.ts';

function ordering(holds: (a: number | string, b: number | string) => boolean): TemplateFunction {
  return fn(['any', 'any'], (a, b, call) => {
    const [left, right] = [rank(a), rank(b)];
    if (left !== undefined && right !== undefined && kindOf(a) === kindOf(b)) return holds(left, right);
    return call.refuse(`cannot compare ${describe(a)} with ${describe(b)}`);
  });
}

/** The evaluator runs `and` and `or` itself, since they stop early. Only a call with no arguments arrives here. */
const lazy = fn(['any', 'rest'], (first) => first);

export const LOGIC: Functions = {
  and: lazy,
  or: lazy,
  not: shallow(fn(['any'], (value) => !isTrue(value))),
  eq: fn(['any', 'any', 'rest'], (a, b, more) => [b, ...more].some((other) => equal(a, other))),
  ne: fn(['any', 'any'], (a, b) => !equal(a, b)),
  deepEqual: fn(['any', 'any'], equal),
  lt: ordering((a, b) => a < b),
  le: ordering((a, b) => a <= b),
  gt: ordering((a, b) => a > b),
  ge: ordering((a, b) => a >= b),
  default: shallow(fn(['any', 'rest'], (fallback, [given]) => (isTrue(given) ? given : fallback))),
  empty: shallow(fn(['any'], (value) => !isTrue(value))),
  coalesce: shallow(fn(['rest'], (values) => values.find(isTrue))),
  all: shallow(fn(['rest'], (values) => values.every(isTrue))),
  any: shallow(fn(['rest'], (values) => values.some(isTrue))),
  ternary: shallow(fn(['any', 'any', 'any'], (yes, no, test) => (isTrue(test) ? yes : no))),
  kindIs: fn(['text', 'any'], (kind, value) => kindsOf(value).includes(kind)),
  fail: fn(['text'], (_reason, call) => call.refuse('was called')),
};

function kindsOf(value: unknown): string[] {
  if (isNil(value)) return ['invalid'];
  if (typeof value === 'number') return Number.isInteger(value) ? ['int', 'int64', 'float64'] : ['float64'];
  return [Array.isArray(value) ? 'slice' : typeof value === 'boolean' ? 'bool' : kindOf(value)];
}
