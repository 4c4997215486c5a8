import { createLexer } from 'leac';
import { ExprError, type Span } from '../expr/index.ts';

export interface Token extends Span {
  kind: 'text' | 'open' | 'close' | 'string' | 'number' | 'path' | 'word' | 'symbol' | 'end';
  text: string;
}

const FIELDS = String.raw`(?:\.[\p{L}_][\p{L}\p{Nd}_]*)`;

// A name and the fields after it are one token, since `.a.b` and `.a .b` differ only by a space.
const lexAction = createLexer([
  { name: 'close', regex: /(?:[ \t\r\n]-)?\}\}/, pop: true },
  { name: 'space', regex: /[ \t\r\n]/, discard: true },
  { name: 'string', regex: /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|`[^`]*`/ },
  { name: 'number', regex: /[+-]?(?:0[xob][\da-f_]+|(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)/i },
  { name: 'path', regex: new RegExp(String.raw`\$[\p{L}\p{Nd}_]*${FIELDS}*|${FIELDS}+|\.`, 'u') },
  { name: 'word', regex: new RegExp(String.raw`[\p{L}_][\p{L}\p{Nd}_]*${FIELDS}*`, 'u') },
  // Whatever else there is goes to the grammar, to be refused in its place.
  { name: 'symbol', regex: new RegExp(String.raw`:=|\)${FIELDS}*|[^]`, 'u') },
]);

const lex = createLexer([
  { name: 'comment', regex: /\{\{(?:-[ \t\r\n])?\/\*(?:[^*]|\*(?!\/))*\*\/(?:[ \t\r\n]-)?\}\}/ },
  { name: 'unclosed', regex: /\{\{(?:-[ \t\r\n])?\/\*[\s\S]*/ },
  { name: 'open', regex: /\{\{(?:-[ \t\r\n])?/, push: lexAction },
  { name: 'text', regex: /(?:[^{]|\{(?!\{))+/ },
]);

/** Without comments, and without the spaces that `{{-` and `-}}` trim. The last token is the end of the source. */
export function tokenize(source: string): Token[] {
  const { tokens } = lex(source);
  const kept = tokens.flatMap(({ name, text, offset: start, len }, i): Token[] => {
    const span = { start, end: start + len };
    if (name === 'unclosed') throw new ExprError(span, 'a comment is never closed', 'end it with */}}');
    if (name === 'comment') return [];
    if (name !== 'text') return [{ kind: name as Token['kind'], text, ...span }];
    const rest = /\s-\}\}$/.test(tokens[i - 1]?.text ?? '') ? text.trimStart() : text;
    return [{ kind: 'text', text: /^\{\{-\s/.test(tokens[i + 1]?.text ?? '') ? rest.trimEnd() : rest, ...span }];
  });
  return [...kept, { kind: 'end', text: '', start: source.length, end: source.length }];
}
