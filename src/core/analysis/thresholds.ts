// Finds the numbers with which a metric's conditions compare its value, for a chart's lines and the cause of a failure.

import type { Metric } from '../../api/analysis.ts';
import { ExprError, isOrdering, type Node, parse } from '../../lang/expr/index.ts';
import type { Ordering } from '../../lang/expr/syntax/ast.ts';

export interface Threshold {
  condition: 'success' | 'failure';
  /** With the measured value on its left. */
  operator: Ordering;
  value: number;
}

/** The keys that lead from `result` to a number. One that ends at a list stands for each of its items. */
export type Path = (string | number)[];

type Conditions = Pick<Metric, 'successCondition' | 'failureCondition'>;

interface Comparison extends Omit<Threshold, 'condition'> {
  path: Path;
}

const MIRRORED = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;
/** Functions that leave a number as it is. */
const CONVERSIONS = ['asFloat', 'float', 'default'];

/** A chart has one axis, so it follows the first value that is compared, and leaves out comparisons of others. */
export function thresholdsOf(metric: Conditions): { path: Path; thresholds: Threshold[] } {
  const found = (['success', 'failure'] as const).flatMap((condition) =>
    comparisonsInText(metric[`${condition}Condition`]).map((comparison) => ({ condition, ...comparison })),
  );
  const path = found[0]?.path ?? [];
  const alike = found.filter((each) => String(each.path) === String(path));
  return { path, thresholds: alike.map(({ condition, operator, value }) => ({ condition, operator, value })) };
}

function comparisonsInText(source: string | undefined): Comparison[] {
  try {
    return source ? comparisonsIn(parse(source)) : [];
  } catch (error) {
    if (error instanceof ExprError) return [];
    throw error;
  }
}

/** Goes through `&&`, `||`, `all` and `any`, under which a comparison keeps its sense. `item` is what `#` stands for. */
function comparisonsIn(node: Node, item?: Path): Comparison[] {
  if (node.type === 'chain') {
    return node.links.flatMap(([operator, right], i) =>
      compare(node.links[i - 1]?.[1] ?? node.first, operator, right, item),
    );
  }
  if (node.type === 'call' && ['all', 'any'].includes(node.name)) {
    const [list, predicate] = node.args;
    return predicate ? comparisonsIn(predicate, pathOf(list, item)) : [];
  }
  if (node.type !== 'binary') return [];
  if (isOrdering(node.operator)) return compare(node.left, node.operator, node.right, item);
  return ['&&', '||'].includes(node.operator)
    ? [node.left, node.right].flatMap((each) => comparisonsIn(each, item))
    : [];
}

function compare(left: Node, operator: Ordering, right: Node, item: Path | undefined): Comparison[] {
  const reading = (subject: Node, sense: Ordering, bound: Node): Comparison[] => {
    const [path, value] = [pathOf(subject, item), numberOf(bound)];
    return path && value !== undefined ? [{ path, operator: sense, value }] : [];
  };
  return [...reading(left, operator, right), ...reading(right, MIRRORED[operator], left)];
}

function pathOf(node: Node | undefined, item: Path | undefined): Path | undefined {
  if (node?.type === 'name' && node.name === 'result') return [];
  if (node?.type === 'name') return node.name === '#' ? item : undefined;
  if (node?.type === 'call') return CONVERSIONS.includes(node.name) ? pathOf(node.args[0], item) : undefined;
  if (node?.type !== 'member' || node.key.type !== 'literal') return undefined;
  const [above, key] = [pathOf(node.object, item), node.key.value];
  return above && (typeof key === 'string' || typeof key === 'number') ? [...above, key] : undefined;
}

function numberOf(node: Node): number | undefined {
  if (node.type === 'literal') return typeof node.value === 'number' ? node.value : undefined;
  const operand = node.type === 'unary' && node.operator === '-' ? numberOf(node.operand) : undefined;
  return operand === undefined ? undefined : -operand;
}

/** The finite numbers at that place in a measurement's value. */
export function numbersIn(value: string | undefined, path: Path): number[] {
  return follow(read(value ?? ''), path).flatMap((each) => {
    const number = typeof each === 'string' && each.trim() !== '' ? Number(each) : each;
    return Number.isFinite(number) ? [number as number] : [];
  });
}

/** Providers write JSON, except that a vector may hold NaN or an infinity. */
function read(value: string): unknown {
  try {
    return JSON.parse(value);
  } catch {
    return /^\[.*\]$/.test(value) ? value.slice(1, -1).split(',') : value;
  }
}

function follow(value: unknown, path: Path): unknown[] {
  const [key, ...rest] = path;
  if (Array.isArray(value) && typeof key !== 'number') return value.flatMap((each) => follow(each, path));
  return key === undefined ? [value] : follow((value as Record<string | number, unknown> | null)?.[key], rest);
}
