import type { Metric, Outcome } from '../../api/analysis.ts';
import {
  ExprError,
  evaluateCondition,
  excerpt,
  isOrdering,
  type Node,
  nodesOf,
  parse,
  type Span,
} from '../../lang/expr/index.ts';
import { NOT_SHOWN } from './safe-error.ts';

type Conditions = Pick<Metric, 'successCondition' | 'failureCondition'>;

/** For a measurement that has used a secret. */
interface Secrecy {
  hasSecret(text: string): boolean;
  /** The result without the server's text. */
  masked(): unknown;
}

export interface Judgement {
  phase: Outcome;
  message?: string;
}

/**
 * With no condition every result succeeds, and one alone decides both ways. With both, failure wins, and a result that
 * meets neither is inconclusive. A condition that cannot be evaluated is an error, whatever the other says.
 */
export function judgeResult(result: unknown, metric: Conditions, now: number, secrecy?: Secrecy): Judgement {
  const succeeds = test('successCondition', metric, result, now, secrecy);
  if (typeof succeeds === 'object') return succeeds;
  const fails = test('failureCondition', metric, result, now, secrecy);
  if (typeof fails === 'object') return fails;
  if (fails) return { phase: 'Failed' };
  if (succeeds !== false) return { phase: 'Successful' };
  return { phase: fails === undefined ? 'Failed' : 'Inconclusive' };
}

/** Undefined if the metric has no such condition. */
function test(
  field: keyof Conditions,
  metric: Conditions,
  result: unknown,
  now: number,
  secrecy: Secrecy | undefined,
): boolean | Judgement | undefined {
  const source = metric[field];
  if (!source) return undefined;
  try {
    return evaluateCondition(source, { result }, now);
  } catch (error) {
    if (!(error instanceof ExprError)) throw error;
    const isEmpty = (result ?? null) === null || (Array.isArray(result) && result.length === 0);
    const cause = isEmpty ? ', as the query returned no data' : '';
    const detail = secrecy ? safeDetail(error, source, now, secrecy) : error.message;
    return { phase: 'Error', message: `${field} "${excerpt(source)}" cannot be evaluated${cause}: ${detail}` };
  }
}

/** An error may quote the result, so it is told only as it comes out when the masked result is judged. */
function safeDetail({ span, message }: ExprError, source: string, now: number, secrecy: Secrecy): string {
  // The error may quote one word of a secret, which could not be masked.
  if (secrecy.hasSecret(source)) {
    return 'the fault is not shown, as the condition holds a secret; check that its argument is in quotes';
  }
  try {
    evaluateCondition(source, { result: secrecy.masked() }, now);
  } catch (error) {
    if (error instanceof ExprError && error.message === message) return message;
  }
  return `at character ${span.start + 1}, the fault is ${NOT_SHOWN}`;
}

/** The strings and the names of members that a condition spells out. */
export function stringsIn(source: string): string[] {
  const tree = read(source);
  const nodes = tree instanceof ExprError ? [] : nodesOf(tree);
  return nodes.flatMap((node) => (node.type === 'literal' && typeof node.value === 'string' ? node.value : []));
}

/** What is wrong with a condition, whatever its result and arguments turn out to be. */
export function checkCondition(source: string): string | undefined {
  const tree = read(source);
  if (!(tree instanceof ExprError)) return undefined;
  // An argument may hold a name or an operator, as well as the number that stood in for it.
  const touches = ({ start, end }: Span): boolean => tree.span.start <= end && tree.span.end >= start;
  return placeholdersIn(source).some(touches) ? undefined : tree.message;
}

/** Whether it takes `result` itself for a number, as `result >= 0.95` does, which fails on a vector. */
export function comparesVectorWithNumber(source: string): boolean {
  const tree = read(source);
  return !(tree instanceof ExprError) && nodesOf(tree).some((node) => takenAsNumbers(node).some(isResult));
}

function takenAsNumbers(node: Node): Node[] {
  if (node.type === 'chain') return [node.first, ...node.links.map(([, operand]) => operand)];
  if (node.type === 'call') return ['isNaN', 'isInf', 'asInt', 'asFloat', 'abs'].includes(node.name) ? node.args : [];
  if (node.type !== 'binary') return [];
  const sides = [node.left, node.right];
  if (isOrdering(node.operator) || ['+', '-', '*', '/'].includes(node.operator)) return sides;
  const hasNumber = sides.some((side) => side.type === 'literal' && typeof side.value === 'number');
  return hasNumber && ['==', '!='].includes(node.operator) ? sides : [];
}

function isResult(node: Node | undefined): boolean {
  if (node?.type === 'call' && node.name === 'default') return isResult(node.args[0]);
  return node?.type === 'name' && node.name === 'result';
}

const PLACEHOLDER = /\{\{[^{}]*\}\}/g;

function placeholdersIn(source: string): Span[] {
  return [...source.matchAll(PLACEHOLDER)].map(({ index, 0: text }) => ({ start: index, end: index + text.length }));
}

/** Reads it with a number of the same length in place of each argument, so that positions stay true. */
function read(source: string): Node | ExprError {
  try {
    return parse(
      source.replace(PLACEHOLDER, (placeholder) => '0'.repeat(placeholder.length)),
      ['result'],
    );
  } catch (error) {
    if (error instanceof ExprError) return error;
    throw error;
  }
}
