// The binary operators that look at both sides.
import { RE2JS, RE2JSException } from 're2js';
import { type BinaryOperator, isOrdering, type Ordering } from './syntax/ast.ts';
import { ExprError, excerpt, type Span } from './syntax/error.ts';
import { MAX_PATTERN_LENGTH } from './values/limits.ts';
import { later, type Operand, type Run } from './values/operand.ts';
import { Duration, Time } from './values/time.ts';
import { describe, equal, isMap, isNil, kindOf, rank } from './values/values.ts';

export type StrictOperator = Exclude<BinaryOperator, '&&' | '||' | '??'>;

export function operate(operator: StrictOperator, left: Operand, right: Operand, run: Run): unknown {
  const at = { start: left.node.start, end: right.node.end };
  if (isOrdering(operator)) return inOrder(operator, left, right);
  switch (operator) {
    case '==':
    case '!=':
      return areEqual(operator, left, right) === (operator === '==');
    case '+':
      return add(left, right, at);
    case '-':
      return subtract(left, right, at);
    case '*':
      return multiply(left, right);
    case '/':
      return left.number() / right.number();
    case '%':
      if (right.integer() === 0) throw new ExprError(right.node, 'a remainder is taken of a division by zero');
      return left.integer() % right.integer();
    case '**':
      return left.number() ** right.number();
    case '..':
      return range(left.integer(), right.integer(), run, at);
    case 'in':
      return isIn(left, right);
    case 'matches':
      return !isNil(left.value) && matches(left.string(), right, run);
    case 'contains':
      return !isNil(left.value) && contains(left.string(), right.string(), run, at);
    case 'startsWith':
    case 'endsWith':
      return !isNil(left.value) && left.string()[operator](right.string());
  }
}

function inOrder(operator: Ordering, left: Operand, right: Operand): boolean {
  const [a, b] = [rank(left.whole()), rank(right.whole())];
  if (a === undefined || b === undefined || kindOf(left.value) !== kindOf(right.value)) {
    throw mismatch(operator, left, right);
  }
  if (operator === '<') return a < b;
  if (operator === '<=') return a <= b;
  return operator === '>' ? a > b : a >= b;
}

/** expr-lang knows a variable's type in advance and refuses a mismatch, so `result != 0` never passes on a vector. */
function areEqual(operator: string, left: Operand, right: Operand): boolean {
  if (kindOf(left.value) === kindOf(right.value)) return equal(left.whole(), right.whole());
  if (isNil(left.value) || isNil(right.value)) return false;
  const isTyped = ({ node }: Operand): boolean => node.type === 'name' && !node.name.startsWith('#');
  if (isTyped(left) || isTyped(right)) throw mismatch(operator, left, right);
  return false;
}

function mismatch(operator: string, left: Operand, right: Operand): ExprError {
  const [odd, other] = typeof left.value === 'number' ? [right, left] : [left, right];
  const withOdd = (text: string): string =>
    odd === left ? `${text} ${operator} ${right.text}` : `${left.text} ${operator} ${text}`;
  const problem = `${odd.text} is ${describe(odd.value)}, and is compared with ${describe(other.value)}`;
  return new ExprError(odd.node, problem, typeof other.value === 'number' ? toCompare(odd, withOdd) : undefined);
}

/** How to make a comparison with a number work. */
function toCompare({ value, text, node }: Operand, comparison: (text: string) => string): string | undefined {
  if (isNil(value)) return `to allow for no data, write ${comparison(`default(${text}, 0)`)}`;
  if (typeof value === 'string')
    return node.type === 'literal' ? 'remove the quotes' : `write ${comparison(`asFloat(${text})`)}`;
  if (!Array.isArray(value)) return undefined;
  if (value.length === 0) return `write len(${text}) > 0 && ${comparison(`${text}[0]`)}`;
  return `write ${comparison(`${text}[0]`)} for its first value, or all(${text}, ${comparison('#')}) for every one`;
}

function add(left: Operand, right: Operand, at: Span): unknown {
  if (typeof left.value === 'string' && typeof right.value !== 'number') return left.string() + right.string();
  if (left.value instanceof Time) return later(left.value, right.duration().ms, at);
  if (!(left.value instanceof Duration)) return left.number() + right.number();
  if (right.value instanceof Time) return later(right.value, left.value.ms, at);
  return new Duration(left.value.ms + right.duration().ms);
}

function subtract(left: Operand, right: Operand, at: Span): unknown {
  if (left.value instanceof Duration) return new Duration(left.value.ms - right.duration().ms);
  if (!(left.value instanceof Time)) return left.number() - right.number();
  if (right.value instanceof Time) return new Duration(left.value.ms - right.value.ms);
  return later(left.value, -right.duration().ms, at);
}

function multiply(left: Operand, right: Operand): unknown {
  if (left.value instanceof Duration) return new Duration(left.value.ms * right.number());
  if (right.value instanceof Duration) return new Duration(left.number() * right.value.ms);
  return left.number() * right.number();
}

function range(from: number, to: number, run: Run, at: Span): number[] {
  const length = Math.max(to - from + 1, 0);
  run.budget.spend(length, at);
  return Array.from({ length }, (_, i) => from + i);
}

function isIn(item: Operand, container: Operand): boolean {
  if (isNil(container.value)) return false;
  if (isMap(container.value)) return Object.hasOwn(container.value, item.key());
  if (typeof container.value === 'string')
    container.refuse('a list or a map', `write ${container.text} contains ${item.text}`);
  container.whole();
  return container.list().some((candidate) => equal(item.whole(), candidate));
}

function contains(text: string, part: string, run: Run, at: Span): boolean {
  run.budget.spendOnSearch(text, part, at);
  return text.includes(part);
}

/** RE2 takes time in proportion to the text times the compiled pattern, and both are paid for first. */
function matches(text: string, pattern: Operand, run: Run): boolean {
  const source = pattern.string();
  if (source.length > MAX_PATTERN_LENGTH) {
    throw new ExprError(pattern.node, `the pattern is longer than ${MAX_PATTERN_LENGTH} characters`, 'shorten it');
  }
  // A repeat such as {20} is compiled into that many copies, and RE2 allows 1,000 in all.
  const counts = [...source.matchAll(/(\d{1,4}),?\}/g)].map(([, count]) => Math.max(Number(count), 1));
  const copies = Math.min(
    1000,
    counts.reduce((product, count) => product * count, 1),
  );
  // A Unicode class, or a range with its case folded, is expanded into its many parts.
  const perCharacter = /\\p|\(\?[a-z]*i/i.test(source) ? 2000 : 20;
  run.budget.spend(100 + source.length * (copies * 10 + perCharacter), pattern.node);
  try {
    const compiled = RE2JS.compile(source);
    run.budget.spendOnText(text.length * compiled.programSize(), pattern.node);
    return compiled.matcher(text).find();
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw new ExprError(
      pattern.node,
      excerpt(error.message),
      'use RE2 syntax, which has no lookaround or backreferences',
    );
  }
}
