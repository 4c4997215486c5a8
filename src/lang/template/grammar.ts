// The grammar of Go's text/template: https://pkg.go.dev/text/template
// As in core/expr, a parser that has seen its first tokens succeeds or throws, which keeps parsing linear.
import * as p from 'peberminta';
import { ExprError, excerpt } from '../expr/index.ts';
import { stringOf } from '../expr/syntax/tokens.ts';
import { MAX_NESTING } from '../expr/values/limits.ts';
import { own, suggestion } from '../expr/values/values.ts';
import type { Command, Node, Operand, Pipeline, Term } from './ast.ts';
import { FUNCTIONS } from './functions/index.ts';
import type { Token } from './tokens.ts';

export interface Context {
  depth: number;
  /** How many `range` bodies are open. */
  loops: number;
  definitions: Map<string, Node[]>;
}

type Parser<T> = p.Parser<Token, Context, T>;

const CONSTANTS: Record<string, unknown> = { true: true, false: false, nil: null };

function ofKind(kind: Token['kind']): Parser<Token> {
  return p.satisfy((token: Token) => token.kind === kind);
}

function symbol<const T extends string>(...texts: T[]): Parser<T> {
  return p.token((token) => (token.kind === 'text' ? undefined : texts.find((text) => text === token.text)));
}

/** `{{` and one of these words. */
function keyword<const T extends string>(...words: T[]): Parser<T> {
  return p.right(ofKind('open'), symbol(...words));
}

function expect<T>(parser: Parser<T>, what: string): Parser<T> {
  return p.eitherOr(parser, ({ tokens }, i): never => {
    const token = tokens[tokens[i]?.kind === 'open' ? i + 1 : i] as Token;
    const found = token.kind === 'end' ? 'the template ends' : `there is ${excerpt(token.text)}`;
    const fix = token.text === '-' ? 'read a key that has a dash with index, as in index .labels "a-b"' : undefined;
    throw new ExprError(token, `${found} where ${what} should be`, fix);
  });
}

function nested<T>(parser: () => Parser<T>): Parser<T> {
  return (data, i) => {
    if (++data.options.depth > MAX_NESTING) {
      throw new ExprError(data.tokens[i] as Token, `the template is nested more than ${MAX_NESTING} deep`);
    }
    const result = parser()(data, i);
    data.options.depth--;
    return result;
  };
}

const close = expect(ofKind('close'), '}}');
const end = p.left(expect(keyword('end'), '{{end}}'), close);

function termOf(token: Token, name: string): Term | undefined {
  if (token.kind === 'path') return { type: 'variable', name: name || '.' };
  if (token.kind !== 'word') return undefined;
  if (Object.hasOwn(CONSTANTS, name)) return { type: 'literal', value: CONSTANTS[name] };
  if (own(FUNCTIONS, name)) return { type: 'function', name };
  const fix = suggestion(name, Object.keys(FUNCTIONS)) ?? 'begin a field with a dot, or put text in quotes';
  throw new ExprError(token, `${excerpt(name)} is not a function`, fix);
}

function literalOf(token: Token): unknown {
  if (token.kind === 'string') {
    const text = stringOf({ ...token, kind: 'string' });
    return token.text.startsWith("'") ? text.codePointAt(0) : text;
  }
  const size = Number(token.text.replace(/^[+-]|_/g, '').replace(/^0(?=\d+$)/, '0o'));
  if (!Number.isFinite(size)) throw new ExprError(token, 'this is not a number that can be held');
  return token.text.startsWith('-') ? 0 - size : size;
}

const simple: Parser<Operand> = p.token((token) => {
  const { start, end, kind, text } = token;
  if (kind === 'string' || kind === 'number')
    return { type: 'literal', value: literalOf(token), fields: [], start, end };
  const [name = '', ...fields] = text.split('.');
  const term = termOf(token, name);
  return term && { ...term, fields: fields.filter(Boolean), start, end };
});

const closingParenthesis = p.satisfy<Token, Context>(({ kind, text }) => kind === 'symbol' && text.startsWith(')'));

const group: Parser<Operand> = p.abc(
  symbol('('),
  nested(() => pipeline),
  expect(closingParenthesis, ')'),
  (_, inner, { text, end }) => ({
    type: 'group',
    pipeline: inner,
    fields: text.split('.').slice(1),
    start: inner.start,
    end,
  }),
);

const operand = p.eitherOr(simple, group);
const command: Parser<Command> = p.ab(expect(operand, 'a value'), p.many(operand), (first, rest) => [first, ...rest]);
const variable: Parser<string> = p.token(({ kind, text }) =>
  kind === 'path' && /^\$[^.]*$/.test(text) ? text : undefined,
);
const assignment = p.ab(p.sepBy1(variable, symbol(',')), symbol(':=', '='), (variables, operator) => ({
  variables: [...variables],
  declares: operator === ':=',
}));

const pipeline: Parser<Pipeline> = p.ab(
  p.option(assignment, { variables: [] as string[], declares: false }),
  p.sepBy1(command, symbol('|')),
  (assigned, commands, { tokens }, i, j) => {
    const span = { start: (tokens[i] as Token).start, end: (tokens[j - 1] as Token).end };
    return { ...assigned, commands, ...span };
  },
);

const list: Parser<Node[]> = nested(() => p.map(p.many(node), (nodes) => nodes.flat()));

/** `list`, with `break` and `continue` allowed in it or not. */
function listIn(loops: (outer: number) => number): Parser<Node[]> {
  return (data, i) => {
    const outer = data.options.loops;
    data.options.loops = loops(outer);
    const result = list(data, i);
    data.options.loops = outer;
    return result;
  };
}

/** What follows the keyword, up to and including the `{{end}}`. */
function control(type: 'if' | 'with' | 'range'): Parser<Node[]> {
  const chained = p.chain(symbol('if', 'with'), (next) => nested(() => control(next)));
  const otherwise = p.eitherOr(
    p.right(keyword('else'), p.eitherOr(chained, p.middle(close, list, end))),
    p.map(end, (): Node[] => []),
  );
  const body = type === 'range' ? listIn((outer) => outer + 1) : list;
  return p.abc(p.left(pipeline, close), body, otherwise, (pipeline, body, otherwise) => [
    { type, pipeline, body, otherwise },
  ]);
}

const name = expect(ofKind('string'), 'a name in quotes');

const invocation: Parser<Node & { type: 'template' }> = p.ab(
  name,
  p.eitherOr(
    p.map(ofKind('close'), () => null),
    p.left(pipeline, close),
  ),
  (token, pipeline) => ({
    type: 'template',
    name: String(literalOf(token)),
    pipeline,
    start: token.start,
    end: token.end,
  }),
);

const definition: Parser<Node[]> = p.abc(
  keyword('define', 'block'),
  invocation,
  p.left(
    listIn(() => 0),
    end,
  ),
  (word, call, body, { options }) => {
    options.definitions.set(call.name, body);
    return word === 'block' ? [call] : [];
  },
);

const jump: Parser<Node[]> = p.ab(keyword('break', 'continue'), close, (type, token, { options }) => {
  if (options.loops === 0) throw new ExprError(token, `{{${type}}} is outside any {{range}}`, 'remove it');
  return [{ type }];
});

const node: Parser<Node[]> = p.first(
  p.map(ofKind('text'), ({ text }): Node[] => [{ type: 'text', text }]),
  p.chain(keyword('if', 'with', 'range'), control),
  p.map(p.right(keyword('template'), invocation), (call): Node[] => [call]),
  definition,
  jump,
  p.abc(p.not(keyword('end', 'else')), p.right(ofKind('open'), pipeline), close, (_, pipeline): Node[] => [
    { type: 'action', pipeline },
  ]),
);

export const template: Parser<Node[]> = p.left(list, expect(ofKind('end'), 'text or a new action'));
