import { BUILTINS } from './builtins/index.ts';
import { tooDeep } from './combinators.ts';
import { program } from './grammar.ts';
import { childrenOf, type Node, type NodeOf } from './syntax/ast.ts';
import { ExprError, excerpt } from './syntax/error.ts';
import { tokenize } from './syntax/tokens.ts';
import { MAX_NESTING, MAX_SOURCE_LENGTH } from './values/limits.ts';
import { own, suggestion } from './values/values.ts';

/**
 * Reads an expression, or throws an ExprError. Calls are checked, and so are names if `variables` lists the known ones,
 * even in a branch that would never run.
 */
export function parse(source: string, variables?: readonly string[]): Node {
  if (source.length > MAX_SOURCE_LENGTH) {
    const span = { start: MAX_SOURCE_LENGTH, end: source.length };
    throw new ExprError(span, `the expression is longer than ${MAX_SOURCE_LENGTH} characters`, 'shorten it');
  }
  const result = program({ tokens: tokenize(source), options: { depth: 0 } }, 0);
  if (!result.matched) throw new Error('the grammar neither matched nor said why');
  check(result.value, { variables, declared: ['$env'] }, 1);
  return result.value;
}

interface Names {
  variables: readonly string[] | undefined;
  declared: readonly string[];
}

function check(node: Node, names: Names, depth: number): void {
  if (depth > MAX_NESTING) throw tooDeep(node);
  if (node.type === 'name') checkName(node, names);
  if (node.type === 'call') checkCall(node);
  for (const [index, child] of childrenOf(node).entries()) {
    const declared = index === 1 ? [...names.declared, ...declaredBy(node)] : names.declared;
    check(child, { ...names, declared }, depth + 1);
  }
}

/** The names that a node gives to its second child: a `let`'s body, or a predicate. */
function declaredBy(node: Node): string[] {
  if (node.type === 'let') return [node.name];
  if (node.type !== 'call' || !own(BUILTINS, node.name)?.predicate) return [];
  return node.name === 'reduce' ? ['#', '#index', '#acc'] : ['#', '#index'];
}

function checkName(node: NodeOf<'name'>, { variables, declared }: Names): void {
  const { name } = node;
  if (declared.includes(name) || variables?.includes(name)) return;
  if (name.startsWith('#')) {
    throw new ExprError(node, `${excerpt(name)} means nothing here`, 'use # in a predicate, as in all(result, # < 5)');
  }
  if (!variables) return;
  const known = variables.length > 0 ? `use ${variables.join(', ')}, or put` : 'put';
  const fix = name === 'null' ? 'write nil' : suggestion(name, [...variables, ...declared, 'true', 'false', 'nil']);
  throw new ExprError(node, `${excerpt(name)} is not a known name`, fix ?? `${known} a string in quotes`);
}

function checkCall(node: NodeOf<'call'>): void {
  const builtin = own(BUILTINS, node.name);
  if (!builtin) {
    throw new ExprError(node, `${excerpt(node.name)} is not a function`, suggestion(node.name, Object.keys(BUILTINS)));
  }
  if (node.args.length >= builtin.least && node.args.length <= builtin.most) return;
  const problem = `${node.name} is given too ${node.args.length < builtin.least ? 'few' : 'many'} arguments`;
  throw new ExprError(node, problem, `write ${node.name}(${builtin.parameters})`);
}
