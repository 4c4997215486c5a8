// What the grammar is written in. A parser that has seen its first token commits: it succeeds or throws, and never
// backtracks, which keeps parsing linear and puts each error at the token that caused it.
import * as p from 'peberminta';
import type { Node, Shape } from './syntax/ast.ts';
import { ExprError, excerpt, type Span } from './syntax/error.ts';
import type { Token } from './syntax/tokens.ts';
import { MAX_NESTING } from './values/limits.ts';
import { own } from './values/values.ts';

export interface Context {
  depth: number;
}

export type Parser<T> = p.Parser<Token, Context, T>;

export function ofKind(kind: Token['kind']): Parser<Token> {
  return p.satisfy((token: Token) => token.kind === kind);
}

/** Any one of these symbols or words. */
export function symbol<const T extends string>(...texts: T[]): Parser<T> {
  return p.token((token) => texts.find((text) => text === token.text));
}

const FIXES: Record<string, string> = {
  '=': 'write == to compare, and <= or >= in that order',
  '%': 'write a percentage as a fraction, such as 0.95',
  AND: 'write and',
  OR: 'write or',
};

export function expect<T>(parser: Parser<T>, what: string): Parser<T> {
  return p.eitherOr(parser, ({ tokens }, i): never => {
    const token = tokens[i] as Token;
    const found = token.kind === 'end' ? 'the expression ends' : `there is ${excerpt(token.text)}`;
    const fix = own(FIXES, token.text) ?? (tokens[i - 1]?.text === '%' ? FIXES['%'] : undefined);
    throw new ExprError(token, `${found} where ${what} should be`, fix);
  });
}

export function required(text: string): Parser<string> {
  return expect(symbol(text), `"${text}"`);
}

export function between<T>(open: string, inner: Parser<T>, close: string): Parser<T> {
  return p.middle(symbol(open), inner, required(close));
}

/** Items with commas between them and perhaps after the last, up to `close`. */
export function listOf<T>(open: string, item: (index: number) => Parser<T>, close: string): Parser<T[]> {
  const separator = expect(p.first(symbol(','), p.ahead(symbol(close))), `"," or "${close}"`);
  const oneMore = (items: T[]): Parser<T[]> =>
    p.abc(p.not(symbol(close)), item(items.length), separator, (_, next) => [...items, next]);
  return between(open, p.chainReduce([], oneMore), close);
}

/** Gives a shape the span of the tokens that it was read from, reaching back to `from` if there is one. */
export function located(parser: Parser<Shape>, from?: Span): Parser<Node> {
  return p.mapR(parser, (match, { tokens }, i) => {
    const span = { start: (from ?? (tokens[i] as Token)).start, end: (tokens[match.position - 1] as Token).end };
    return { ...match, value: { ...match.value, ...span } };
  });
}

export function nested<T>(parser: () => Parser<T>): Parser<T> {
  return (data, i) => {
    if (++data.options.depth > MAX_NESTING) throw tooDeep(data.tokens[i] as Token);
    const result = parser()(data, i);
    data.options.depth--;
    return result;
  };
}

export function tooDeep(at: Span): ExprError {
  return new ExprError(at, `the expression is nested more than ${MAX_NESTING} deep`, 'simplify it');
}
