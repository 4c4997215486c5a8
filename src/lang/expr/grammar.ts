// The grammar of expr-lang: https://expr-lang.org/docs/language-definition
import * as p from 'peberminta';
import { BUILTINS } from './builtins/index.ts';
import {
  between,
  type Context,
  expect,
  listOf,
  located,
  nested,
  ofKind,
  type Parser,
  required,
  symbol,
} from './combinators.ts';
import { type BinaryOperator, isOrdering, type Node, type Ordering, type Shape } from './syntax/ast.ts';
import { ExprError } from './syntax/error.ts';
import { numberOf, stringOf, type Token } from './syntax/tokens.ts';
import { own } from './values/values.ts';

const NEGATABLE = ['in', 'matches', 'contains', 'startsWith', 'endsWith'] as const;

/** From the loosest to the tightest. */
const LEVELS: readonly (readonly string[])[] = [
  ['|'],
  ['||', 'or'],
  ['&&', 'and'],
  ['==', '!=', '<', '<=', '>', '>=', ...NEGATABLE],
  ['..'],
  ['+', '-'],
  ['*', '/', '%'],
  ['**', '^'],
  ['??'],
];

const levelOf = (operator: string): number => LEVELS.findIndex((level) => level.includes(operator));

const SYNONYMS: Record<string, BinaryOperator> = { and: '&&', or: '||', '^': '**' };
const CONSTANTS: Record<string, boolean | null> = { true: true, false: false, nil: null };
const RESERVED = ['and', 'or', 'not', 'let', 'if', 'else', ...NEGATABLE, ...Object.keys(CONSTANTS)];

const expression: Parser<Node> = nested(() => p.first(declaration, ifElse, ternary));
const operand = (level: number): Parser<Node> => nested(() => operation(level));
const maybe = <T>(parser: Parser<T>): Parser<T | undefined> => p.option(parser, undefined);

// Values

const word = p.map(ofKind('word'), (token) => token.text);
const identifier = p.filter(word, (text) => !RESERVED.includes(text));

const literal = (parser: Parser<null | boolean | number | string>): Parser<Node> =>
  located(p.map(parser, (value): Shape => ({ type: 'literal', value })));

const number = p.map(ofKind('number'), numberOf);
const string = p.map(ofKind('string'), stringOf);
const constant: Parser<boolean | null> = p.token((token) => own(CONSTANTS, token.text));

const variable = p.map(
  p.first(
    identifier,
    p.map(ofKind('pointer'), (token) => token.text),
  ),
  (name): Shape => ({ type: 'name', name }),
);

/** The `#` that `.field` leaves out. */
const impliedItem: Parser<Node> = p.map(p.ahead(p.satisfy((token: Token) => token.text === '.')), ({ start }) => ({
  type: 'name',
  name: '#',
  start,
  end: start,
}));

const group = between('(', expression, ')');
const block = between('{', expression, '}');

const list = p.map(
  listOf('[', () => expression, ']'),
  (items): Shape => ({ type: 'list', items }),
);

const key = expect(p.first(literal(p.first(word, string, p.map(number, String))), group), 'a key');
const entry = p.abc(key, required(':'), expression, (name, _, value): [Node, Node] => [name, value]);

const map = p.map(
  listOf('{', () => entry, '}'),
  (entries): Shape => ({ type: 'map', entries }),
);

/** Where a function takes a predicate, a brace opens that and not a map. */
function callOf(name: string, piped: Node[]): Parser<Shape> {
  const isPredicate = (index: number): boolean => index + piped.length === 1 && !!own(BUILTINS, name)?.predicate;
  const args = listOf('(', (index) => (isPredicate(index) ? p.first(block, expression) : expression), ')');
  return p.map(args, (written): Shape => ({ type: 'call', name, args: [...piped, ...written] }));
}

const call = p.chain(identifier, (name) => callOf(name, []));

const value = p.first(
  literal(p.first<Token, Context, null | boolean | number | string>(number, string, constant)),
  impliedItem,
  located(p.first<Token, Context, Shape>(call, variable, list, map, group)),
);

// What follows a value

function dotted(object: Node, optional: boolean): Parser<Shape> {
  return p.ab(
    p.ahead(expect(word, "a field's name")),
    p.ab(literal(word), maybe(listOf('(', () => expression, ')')), (key, args) => ({ key, args })),
    (name, { key, args }): Shape =>
      args ? { type: 'method', object, name, args, optional } : { type: 'member', object, key, optional },
  );
}

function bracketed(object: Node, optional: boolean): Parser<Shape> {
  const bound = maybe(p.right(p.not(symbol(':', ']')), expression));
  const slice = (from: Node | undefined): Parser<Shape> =>
    p.ab(expect(symbol(':'), 'an index'), bound, (_, to) => ({ type: 'slice', object, from, to }));
  const indexOrSlice = (key: Node | undefined): Parser<Shape> =>
    key
      ? p.first(p.right(p.not(symbol(':')), p.emit({ type: 'member', object, key, optional })), slice(key))
      : slice(key);
  return between('[', p.chain(bound, indexOrSlice), ']');
}

function suffix(object: Node): Parser<Node> {
  const optional = p.right(symbol('?.'), p.first(bracketed(object, true), dotted(object, true)));
  return located(p.first(p.right(symbol('.'), dotted(object, false)), optional, bracketed(object, false)), object);
}

// Operators

const prefixed = p.chain(symbol('!', 'not', '-', '+'), (written) => {
  const operator = written === 'not' ? '!' : written;
  const rest = operand(levelOf(operator === '!' ? '*' : '**'));
  return p.map(rest, (operand): Shape => ({ type: 'unary', operator, operand }));
});

const term = expect(
  p.first(
    located(prefixed),
    p.chain(value, (node) => p.chainReduce(node, suffix)),
  ),
  'a value',
);

/** An expression with no operator looser than `level`. */
function operation(level: number): Parser<Node> {
  const operator = symbol(...LEVELS.slice(level).flat());
  const next = (left: Node): Parser<Node> => {
    const plain = p.chain(operator, (written) => infix(left, written));
    return located(level <= levelOf('in') ? p.first(plain, negated(left)) : plain, left);
  };
  return p.chain(term, (first) => p.chainReduce(first, next));
}

function infix(left: Node, written: string): Parser<Shape> {
  if (written === '|')
    return expect(
      p.chain(identifier, (name) => callOf(name, [left])),
      'a function call',
    );
  const operator = own(SYNONYMS, written) ?? (written as BinaryOperator);
  const right = operand(levelOf(operator) + (operator === '**' ? 0 : 1));
  if (isOrdering(operator)) return ordering(left, operator, right);
  const checked = operator === '??' ? p.left(right, unmixed) : right;
  return p.map(checked, (right): Shape => ({ type: 'binary', operator, left, right }));
}

function ordering(left: Node, operator: Ordering, next: Parser<Node>): Parser<Shape> {
  const link = p.ab(symbol('<', '<=', '>', '>='), next, (operator, right): [Ordering, Node] => [operator, right]);
  return p.ab(next, p.many(link), (right, links): Shape => {
    if (links.length === 0) return { type: 'binary', operator, left, right };
    return { type: 'chain', first: left, links: [[operator, right], ...links] };
  });
}

function negated(left: Node): Parser<Shape> {
  const operator = p.right(symbol('not'), expect(symbol(...NEGATABLE), `one of ${NEGATABLE.join(', ')}`));
  const positive = p.chain(operator, (written) => infix(left, written));
  return p.map(located(positive, left), (operand): Shape => ({ type: 'unary', operator: '!', operand }));
}

// ?? binds tightest here and loosely in other languages, so expr-lang asks for parentheses.
const unmixed: Parser<unknown> = maybe(
  p.token((token) => {
    if (['??', '|'].includes(token.text) || levelOf(token.text) < 0) return undefined;
    throw new ExprError(token, `${token.text} follows ??, which is ambiguous`, `write (a ?? b) ${token.text} c`);
  }),
);

// Statements

const ternary: Parser<Node> = p.chain(operation(0), (test) => {
  const yes = p.right(symbol('?'), maybe(p.right(p.not(symbol(':')), expression)));
  const branches = p.abc(
    yes,
    required(':'),
    expression,
    (yes, _, no): Shape => ({ type: 'conditional', test, yes, no }),
  );
  return p.option(located(branches, test), test);
});

const otherwise = p.right(
  required('else'),
  expect(
    p.first(
      nested(() => ifElse),
      block,
    ),
    '"{"',
  ),
);

const ifElse: Parser<Node> = located(
  p.abc(
    p.right(symbol('if'), expression),
    expect(block, '"{"'),
    otherwise,
    (test, yes, no): Shape => ({ type: 'conditional', test, yes, no }),
  ),
);

const declaration: Parser<Node> = located(
  p.abc(
    p.middle(symbol('let'), expect(identifier, 'a name'), required('=')),
    p.left(expression, required(';')),
    expression,
    (name, value, body): Shape => ({ type: 'let', name, value, body }),
  ),
);

export const program: Parser<Node> = p.left(
  p.left(expression, maybe(symbol(';'))),
  expect(ofKind('end'), 'an operator or the end'),
);
