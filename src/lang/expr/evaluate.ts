import { callMethod, member, slice } from './access.ts';
import type { Builtin, Call } from './builtins/builtin.ts';
import { BUILTINS } from './builtins/index.ts';
import { operate } from './operators.ts';
import { parse } from './parse.ts';
import type { Node, NodeOf } from './syntax/ast.ts';
import { Budget } from './values/limits.ts';
import { Operand, type Run } from './values/operand.ts';
import { Duration } from './values/time.ts';
import { isNil, type ValueMap } from './values/values.ts';

/** Evaluates an expression over JSON values, or throws an ExprError. `now` is what `now()` gives, in milliseconds. */
export function evaluate(source: string, variables: ValueMap, now: number, budget?: Budget): unknown {
  return start(source, variables, now, budget).value;
}

/** For an expression that must be true or false. */
export function evaluateCondition(source: string, variables: ValueMap, now: number, budget?: Budget): boolean {
  return start(source, variables, now, budget).boolean();
}

/** For an expression that must be a time, such as `now() - duration("5m")`. In milliseconds. */
export function evaluateTime(source: string, now: number): number {
  return start(source, {}, now).time().ms;
}

/** The variables in reach, innermost first. */
interface Scope {
  name: string;
  value: unknown;
  outer: Scope | undefined;
}

function start(source: string, variables: ValueMap, now: number, budget = new Budget()): Operand {
  let scope: Scope = { name: '$env', value: variables, outer: undefined };
  for (const [name, value] of Object.entries(variables)) scope = { name, value, outer: scope };
  return operandOf(parse(source, Object.keys(variables)), scope, { source, now, budget });
}

/** What is left of `a?.b.c` once `a` is nil. */
const SKIPPED = Symbol('skipped');

function operandOf(node: Node, scope: Scope, run: Run): Operand {
  const value = visit(node, scope, run);
  return new Operand(value === SKIPPED ? null : (value ?? null), node, run);
}

function visit(node: Node, scope: Scope, run: Run): unknown {
  run.budget.spend(1, node);
  const read = (child: Node): Operand => operandOf(child, scope, run);
  switch (node.type) {
    case 'literal':
      return node.value;
    case 'name':
      return lookUp(node.name, scope);
    case 'list':
      run.budget.spend(4, node);
      return node.items.map((item) => read(item).value);
    case 'map':
      run.budget.spend(10 * node.entries.length + 4, node);
      return Object.fromEntries(node.entries.map(([key, value]) => [read(key).key(), read(value).value]));
    case 'unary':
      return unary(node.operator, read(node.operand));
    case 'binary':
      return binary(node, read, run);
    case 'chain':
      return chain(node, read, run);
    case 'conditional':
      return conditional(node, read);
    case 'member':
    case 'slice':
    case 'method':
      return access(node, visit(node.object, scope, run), read, run);
    case 'call':
      return call(node, scope, run);
    case 'let':
      return operandOf(node.body, { name: node.name, value: read(node.value).value, outer: scope }, run).value;
  }
}

type Read = (node: Node) => Operand;

function lookUp(name: string, scope: Scope | undefined): unknown {
  return !scope || scope.name === name ? scope?.value : lookUp(name, scope.outer);
}

function unary(operator: NodeOf<'unary'>['operator'], operand: Operand): unknown {
  if (operator === '!') return !operand.boolean();
  const sign = operator === '-' ? -1 : 1;
  return operand.value instanceof Duration ? new Duration(sign * operand.value.ms) : sign * operand.number();
}

function binary({ operator, left, right }: NodeOf<'binary'>, read: Read, run: Run): unknown {
  if (operator === '&&') return read(left).boolean() && read(right).boolean();
  if (operator === '||') return read(left).boolean() || read(right).boolean();
  if (operator === '??') return read(left).value ?? read(right).value;
  return operate(operator, read(left), read(right), run);
}

function chain({ first, links }: NodeOf<'chain'>, read: Read, run: Run): boolean {
  let left = read(first);
  for (const [operator, next] of links) {
    const right = read(next);
    if (!operate(operator, left, right, run)) return false;
    left = right;
  }
  return true;
}

/** `a ?: b` has no middle, and gives `a` unless that is nil or false. */
function conditional({ test, yes, no }: NodeOf<'conditional'>, read: Read): unknown {
  const decider = read(test);
  if (yes) return read(decider.boolean() ? yes : no).value;
  return decider.value === null || decider.value === false ? read(no).value : decider.value;
}

function access(node: NodeOf<'member' | 'slice' | 'method'>, value: unknown, read: Read, run: Run): unknown {
  if (value === SKIPPED || (node.type !== 'slice' && node.optional && isNil(value))) return SKIPPED;
  const object = new Operand(value, node.object, run);
  if (node.type === 'member') return member(object, read(node.key));
  if (node.type === 'slice') return slice(object, node.from && read(node.from), node.to && read(node.to));
  return callMethod(object, node.name, node.args.map(read), run, node);
}

function call(node: NodeOf<'call'>, scope: Scope, run: Run): unknown {
  run.budget.spend(4, node);
  const builtin = BUILTINS[node.name] as Builtin;
  const predicate = builtin.predicate ? node.args[1] : undefined;
  const args = node.args.filter((arg) => arg !== predicate).map((arg) => operandOf(arg, scope, run));
  const apply: Call['apply'] = (item, index, accumulator) => {
    if (!predicate) return (args[0] as Operand).part(item);
    const outer = node.name === 'reduce' ? { name: '#acc', value: accumulator, outer: scope } : scope;
    return operandOf(predicate, { name: '#', value: item, outer: { name: '#index', value: index, outer } }, run);
  };
  return builtin.run({ budget: run.budget, now: run.now, at: node, args, apply }, ...(args as [Operand, Operand]));
}
