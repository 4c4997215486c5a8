// Walks a template, and writes its text and the values of its actions.
import { ExprError, excerpt, type Span } from '../expr/index.ts';
import { MAX_NESTING } from '../expr/values/limits.ts';
import { describe, isMap, isNil } from '../expr/values/values.ts';
import type { Node, Pipeline, Template } from './ast.ts';
import { lookUp, type Result, type Run, resultOf, type Scope, STEP } from './evaluate.ts';
import { sprintf } from './values/printf.ts';
import { isTrue, print, sortedEntries } from './values/values.ts';

export const LONGEST_OUTPUT = 2 ** 20;

const START: Span = { start: 0, end: 0 };

interface Execution extends Run {
  definitions: Template['definitions'];
  depth: number;
}

type Jump = 'break' | 'continue' | undefined;
type Control = Extract<Node, { body: Node[] }>;

export function execute({ nodes, definitions }: Template, data: unknown, run: Run): void {
  walk(nodes, rootScope(plain(data)), { ...run, definitions, depth: 0 }, START);
}

const plain = (value: unknown): Result => ({ value, origin: 'data' });
const bind = (name: string, result: Result, outer?: Scope): Scope => ({ ...result, name, outer });
const rootScope = (result: Result): Scope => bind('.', result, bind('$', result));

function walk(nodes: Node[], outer: Scope, run: Execution, at: Span): Jump {
  if (run.depth >= 2 * MAX_NESTING) throw new ExprError(at, 'templates call each other too deeply');
  const inner = { ...run, depth: run.depth + 1 };
  let scope = outer;
  run.budget.spend(STEP, at);
  for (const node of nodes) {
    if (node.type === 'action') scope = act(node.pipeline, scope, run);
    else {
      const jump = visit(node, scope, inner, at);
      if (jump) return jump;
    }
    if (run.writer.output.length > LONGEST_OUTPUT) throw new ExprError(at, 'the template gives more than 1 MiB');
  }
  return undefined;
}

function visit(node: Exclude<Node, { type: 'action' }>, scope: Scope, run: Execution, at: Span): Jump {
  switch (node.type) {
    case 'text':
      run.budget.spend(1 + node.text.length / 8, at);
      run.writer.text(node.text);
      return undefined;
    case 'break':
    case 'continue':
      return node.type;
    case 'template': {
      const body = run.definitions.get(node.name);
      if (!body) throw new ExprError(node, `no template ${excerpt(node.name)} is defined`, 'define it in this field');
      return walk(body, rootScope(node.pipeline ? resultOf(node.pipeline, scope, run) : plain(undefined)), run, node);
    }
    case 'range':
      return range(node, scope, run);
    default: {
      const result = resultOf(node.pipeline, scope, run);
      const inner = assign(node.pipeline, [result], scope, run);
      if (!isTrue(result.value)) return walk(node.otherwise, inner, run, node.pipeline);
      return walk(node.body, node.type === 'with' ? bind('.', result, inner) : inner, run, node.pipeline);
    }
  }
}

function act(pipeline: Pipeline, scope: Scope, run: Run): Scope {
  if (pipeline.variables.length > 0) return assign(pipeline, [resultOf(pipeline, scope, run)], scope, run);
  if (writesSyntax(pipeline, scope, run)) return scope;
  const { value, origin } = resultOf(pipeline, scope, run);
  run.budget.spendOnWhole(value, pipeline);
  run.writer.value(isNil(value) ? undefined : print(value), origin);
  return scope;
}

/** In `printf "{\"a\": \"%s\"}" .b` the format is the template's own text, and only the arguments are values. */
function writesSyntax({ commands }: Pipeline, scope: Scope, run: Run): boolean {
  const [head, format, ...rest] = commands.at(-1) ?? [];
  if (head?.type !== 'function' || head.name !== 'printf' || format?.type !== 'literal') return false;
  if (typeof format.value !== 'string' || !run.writer.isSyntax(format.value)) return false;
  const args = rest.map((operand) => resultOf({ commands: [[operand]] }, scope, run));
  if (commands.length > 1) args.push(resultOf({ commands: commands.slice(0, -1) }, scope, run));
  const values = args.map(({ value }) => value);
  run.budget.spendOnWhole([format.value, values], head);
  for (const { text, verb } of sprintf(format.value, values)) {
    const origin = verb && args.shift()?.origin;
    if (!origin) run.writer.text(text);
    else run.writer.value(text, verb === 'q' && run.writer.encoders.includes('quote') ? 'encoded' : origin);
  }
  return true;
}

/** The last variable gets the last result. */
function assign(pipeline: Pipeline, results: Result[], outer: Scope, run: Run): Scope {
  const { variables, declares } = pipeline;
  if (variables.length > results.length) throw new ExprError(pipeline, 'there are too many variables');
  let scope = outer;
  for (const [i, name] of variables.entries()) {
    const result = results.at(i - variables.length) as Result;
    if (declares) scope = bind(name, result, scope);
    else Object.assign(lookUp(name, scope, run, pipeline), result);
  }
  return scope;
}

function range({ pipeline, body, otherwise }: Control, scope: Scope, run: Execution): Jump {
  const entries = entriesOf(resultOf(pipeline, scope, run).value, run, pipeline);
  if (entries.length === 0) return walk(otherwise, scope, run, pipeline);
  for (const [key, item] of entries) {
    const inner = assign(pipeline, [plain(key), plain(item)], scope, run);
    if (walk(body, bind('.', plain(item), inner), run, pipeline) === 'break') break;
  }
  return undefined;
}

function entriesOf(value: unknown, { budget }: Run, at: Span): [unknown, unknown][] {
  if (isNil(value)) return [];
  if (typeof value === 'number') {
    budget.spend(value * STEP, at);
    return Array.from({ length: value }, (_, i) => [i, i]);
  }
  const entries = Array.isArray(value) ? [...value.entries()] : isMap(value) ? sortedEntries(value) : undefined;
  if (!entries) throw new ExprError(at, `range cannot go over ${describe(value)}`, 'give it a list or a map');
  budget.spend(entries.length * STEP, at);
  return entries;
}
