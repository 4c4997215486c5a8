// The values of pipelines.
import { ExprError, evaluate, excerpt, type Span } from '../expr/index.ts';
import type { Budget } from '../expr/values/limits.ts';
import { Duration, Time } from '../expr/values/time.ts';
import { describe, isMap, isNil, own } from '../expr/values/values.ts';
import type { Command, Operand, Pipeline } from './ast.ts';
import type { Origin, Writer } from './formats.ts';
import { Call, type TemplateFunction } from './functions/function.ts';
import { FUNCTIONS } from './functions/index.ts';
import { formatTime } from './values/layout.ts';
import { isTrue, print } from './values/values.ts';

export interface Result {
  value: unknown;
  origin: Origin;
}

/** The variables in reach, innermost first. */
export interface Scope extends Result {
  name: string;
  outer: Scope | undefined;
}

export interface Run {
  now: number;
  budget: Budget;
  writer: Writer;
}

/** In steps of the budget, which were sized for expressions. */
export const STEP = 5;
const METHOD_STEPS = 2500;

export function lookUp(name: string, scope: Scope, run: Run, at: Span): Scope {
  for (let each: Scope | undefined = scope; each; each = each.outer) {
    if (each.name === name) return each;
    run.budget.spend(0.1, at);
  }
  throw new ExprError(at, `${excerpt(name)} is not defined`, `declare it with ${excerpt(name)} :=`);
}

export function resultOf({ commands }: Pick<Pipeline, 'commands'>, scope: Scope, run: Run): Result {
  let piped: Result[] = [];
  for (const command of commands) piped = [runCommand(command, piped, scope, run)];
  return piped[0] as Result;
}

function runCommand([head, ...rest]: Command, piped: Result[], scope: Scope, run: Run): Result {
  run.budget.spend(STEP, head);
  const read = (operand: Operand): Result => runCommand([operand], [], scope, run);
  const isCall = head.type === 'function' && head.fields.length === 0;
  if (isCall && (head.name === 'and' || head.name === 'or')) {
    let last: Result | undefined;
    for (const operand of rest) {
      last = read(operand);
      if (isTrue(last.value) === (head.name === 'or')) return last;
    }
    return piped[0] ?? last ?? call(head.name, [], run, head);
  }
  const args = [...rest.map(read), ...piped];
  if (isCall) return call(head.name, args, run, head);
  if (head.fields.length === 0 && args.length > 0) throw notCallable(head);
  let result = termOf(head, scope, run);
  for (const [i, name] of head.fields.entries()) {
    const given = i === head.fields.length - 1 ? args.map(({ value }) => value) : [];
    result = { value: member(result.value, name, given, run, head), origin: 'data' };
  }
  return result;
}

function termOf(operand: Operand, scope: Scope, run: Run): Result {
  switch (operand.type) {
    case 'literal':
      return { value: operand.value, origin: 'literal' };
    case 'variable': {
      const { value, origin } = lookUp(operand.name, scope, run, operand);
      return { value, origin };
    }
    case 'function':
      return call(operand.name, [], run, operand);
    case 'group':
      return resultOf(operand.pipeline, scope, run);
  }
}

function call(name: string, args: Result[], run: Run, at: Span): Result {
  const values = args.map((arg) => arg.value);
  const value = new Call(name, run, at).apply(own(FUNCTIONS, name) as TemplateFunction, values);
  return { value, origin: originOf(name, value, args, run.writer) };
}

function originOf(name: string, value: unknown, args: Result[], writer: Writer): Origin {
  if (writer.encoders.includes(name)) return 'encoded';
  // A function such as `default` only picks one of its arguments.
  const picked = args.findLast((arg) => arg.value === value);
  if (picked) return picked.origin;
  const escapes = ({ origin, value }: Result): boolean =>
    origin === 'literal' && typeof value === 'string' && writer.encodingLiteral.test(value);
  // The backslashes in a pattern escape nothing in the result.
  if (args.slice(name.startsWith('regex') ? 1 : 0).some(escapes)) return 'encoded';
  const hasData = args.some(({ origin, value }) => origin === 'data' && !['number', 'boolean'].includes(typeof value));
  if (hasData || name === 'fromJson') return 'data';
  return args.some(({ origin }) => origin === 'encoded') ? 'encoded' : 'literal';
}

function member(value: unknown, name: string, args: unknown[], run: Run, at: Span): unknown {
  run.budget.spend(1, at);
  if (value instanceof Time || value instanceof Duration) return callMethod(value, name, args, run, at);
  if (args.length > 0) throw notCallable(at);
  if (isNil(value)) return undefined;
  if (isMap(value)) return own(value, name);
  const fix = Array.isArray(value) ? 'pick an item with index, or use range' : undefined;
  throw new ExprError(at, `${describe(value)} has no field ${excerpt(name)}`, fix);
}

/** But for Format, the methods are those that conditions have. */
function callMethod(self: Time | Duration, name: string, [argument]: unknown[], run: Run, at: Span): unknown {
  run.budget.spend(METHOD_STEPS, at);
  run.budget.spendOnWhole(argument, at);
  if (self instanceof Time && name === 'Format') return formatTime(self, print(argument));
  try {
    return evaluate(`it.${name}(${argument === undefined ? '' : 'argument'})`, { it: self, argument }, run.now);
  } catch (error) {
    throw error instanceof ExprError ? new ExprError(at, error.problem, error.fix) : error;
  }
}

function notCallable(at: Span): ExprError {
  return new ExprError(at, 'arguments are given to what is not a function', 'put the function first');
}
