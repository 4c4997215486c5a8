import { ExprError } from '../syntax/error.ts';
import type { Operand } from '../values/operand.ts';
import { isMap, isNil, type Kind, kindOf } from '../values/values.ts';
import { builtins, type Call } from './builtin.ts';

export const CONVERSIONS = builtins({
  'int(value)': (_, value) => toInteger(value),
  'asInt(value)': (_, value) => toInteger(value),
  'float(value)': (_, value) => toFloat(value),
  'asFloat(value)': (_, value) => toFloat(value),
  'string(value)': (call, value) => paidFor(call, print(value.whole())),
  'type(value)': (_, { value }) => (Number.isInteger(value) ? 'int' : GO_TYPES[kindOf(value)]),
  'isNil(value)': (_, { value }) => isNil(value),
  'default(value, fallback)': (_, { value }, fallback) => value ?? fallback.value,
  'toJSON(value)': (call, value) => paidFor(call, JSON.stringify(value.whole(), null, 2)),
  'fromJSON(string)': fromJson,
  'toBase64(string)': (_, string) => Buffer.from(string.string()).toString('base64'),
  'fromBase64(string)': (_, string) => fromBase64(string),
});

const GO_TYPES: Record<Kind, string> = {
  nil: 'nil',
  boolean: 'bool',
  number: 'float',
  string: 'string',
  list: 'array',
  map: 'map',
  time: 'time.Time',
  duration: 'time.Duration',
  'time zone': 'time.Location',
};

function toInteger(operand: Operand): number {
  if (typeof operand.value !== 'string') return Math.trunc(operand.number());
  if (/^[+-]?\d+$/.test(operand.string())) return Number(operand.value);
  throw unreadable(operand, 'a whole number', 'use asFloat if it has a fraction');
}

function toFloat(operand: Operand): number {
  if (typeof operand.value !== 'string') return operand.number();
  const text = operand.string();
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$|^nan$/i.test(text)) return Number(text);
  if (/^[+-]?inf(inity)?$/i.test(text))
    return text.startsWith('-') ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  throw unreadable(operand, 'a number');
}

function fromJson(call: Call, operand: Operand): unknown {
  const text = operand.string();
  call.budget.spend(text.length, call.at);
  try {
    return JSON.parse(text);
  } catch {
    throw unreadable(operand, 'JSON');
  }
}

function fromBase64(operand: Operand): string {
  const bytes = Buffer.from(operand.string(), 'base64');
  if (bytes.toString('base64') === operand.value) return bytes.toString();
  throw unreadable(operand, 'Base64');
}

export function unreadable(operand: Operand, what: string, fix?: string): ExprError {
  return new ExprError(operand.node, `the text of ${operand.text} is not ${what}`, fix);
}

function paidFor(call: Call, text: string): string {
  call.budget.spendOnText(text.length, call.at);
  return text;
}

/** As Go prints it. */
function print(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(print).join(' ')}]`;
  if (value === Number.POSITIVE_INFINITY || value === Number.NEGATIVE_INFINITY) return value > 0 ? '+Inf' : '-Inf';
  if (!isMap(value)) return String(value ?? '<nil>');
  const keys = Object.keys(value).sort();
  return `map[${keys.map((key) => `${key}:${print(value[key])}`).join(' ')}]`;
}
