import { createLexer } from 'leac';
import { ExprError, type Span } from './error.ts';

export interface Token extends Span {
  kind: 'number' | 'string' | 'word' | 'pointer' | 'symbol' | 'end';
  text: string;
}

const lex = createLexer([
  { name: 'space', regex: /\s+|\/\/.*|\/\*[\s\S]*?\*\//, discard: true },
  { name: 'number', regex: /0x[\da-f_]+|0o[0-7_]+|0b[01_]+|(\d[\d_]*(\.(?!\.)[\d_]*)?|\.\d[\d_]*)(e[+-]?\d+)?/i },
  { name: 'string', regex: /"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|`(``|[^`])*`/ },
  { name: 'word', regex: /[\p{L}_$][\p{L}\p{Nd}_$]*/u },
  { name: 'pointer', regex: /#\w*/ },
  { name: 'symbol', regex: /&&|\|\||[=!<>]=|\*\*|\.\.|\?\?|\?\.(?!\d)|[-+*/%^<>!=?:;,.|()[\]{}]/ },
]);

/** The last token is the end of the source, so that an error always has one to point at. */
export function tokenize(source: string): Token[] {
  const { tokens, offset, complete } = lex(source);
  if (!complete) throw stray(source, offset);
  return [
    ...tokens.map(({ name, text, offset: start, len }) => ({
      kind: name as Token['kind'],
      text,
      start,
      end: start + len,
    })),
    { kind: 'end', text: '', start: source.length, end: source.length },
  ];
}

function stray(source: string, start: number): ExprError {
  const [character = ''] = source.slice(start);
  const span = { start, end: start + character.length };
  if ('"\'`'.includes(character)) return new ExprError(span, 'a string is never closed', `end it with ${character}`);
  const fix = character === '&' ? 'write &&' : /[‘’“”]/.test(character) ? 'use straight quotes' : 'remove it';
  return new ExprError(span, `${JSON.stringify(character)} has no meaning`, fix);
}

export function numberOf(token: Token): number {
  const value = Number(token.text.replaceAll('_', ''));
  if (!Number.isFinite(value)) throw new ExprError(token, 'this is not a number that can be held');
  return value;
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' };

const ESCAPE = /\\(?:([0-3][0-7]{2})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/g;

export function stringOf(token: Token): string {
  const [quote] = token.text;
  const body = token.text.slice(1, -1);
  if (quote === '`') return body.replaceAll('``', '`');
  return body.replace(ESCAPE, (written, octal?: string, hex?: string, letter: string = '') => {
    if (octal) return String.fromCodePoint(Number.parseInt(octal, 8));
    if (hex) return String.fromCodePoint(Number.parseInt(hex.slice(1), 16));
    const character = letter === quote ? quote : ESCAPES[letter];
    if (character) return character;
    throw new ExprError(token, `${written} is not an escape`, `write \\${written}, or put the string in backticks`);
  });
}
