// Unquoted values as kubectl reads them, which is by neither YAML 1.1 nor 1.2: `no` is false and `0755` is 493, but
// `1:30` and dates are text.
import type { Scalar } from './nodes.ts';
import { YamlFault } from './source.ts';

const WORDS = new Map<string, boolean | null>([
  ...spellings('y', 'yes', 'on', 'true').map((word) => [word, true] as const),
  ...spellings('n', 'no', 'off', 'false').map((word) => [word, false] as const),
  ...spellings('', '~', 'null').map((word) => [word, null] as const),
]);

const OCTAL = /^0[0-7]+$/;
const NUMBER = /^(?:0x[\da-f]+|0o[0-7]+|0b[01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?)$/i;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

function spellings(...words: string[]): string[] {
  return words.flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]);
}

/** Throws YamlFault. */
export function scalarValue({ text, isText, offset }: Scalar): unknown {
  if (isText) return text;
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  if (!NOT_FINITE.test(text)) return numberIn(text) ?? text;
  throw new YamlFault('invalid-yaml', offset, `${text} is a number that JSON cannot hold; put quotes around it`);
}

function numberIn(text: string): number | undefined {
  const digits = text.replaceAll('_', '').replace(/^[-+]/, '');
  if (!NUMBER.test(digits) || text.startsWith('._')) return undefined;
  const size = OCTAL.test(digits) ? Number.parseInt(digits, 8) : Number(digits);
  if (!Number.isFinite(size)) return undefined;
  return text.startsWith('-') ? 0 - size : size;
}
