import { RE2JS } from 're2js';
import { MAX_PATTERN_LENGTH } from '../../expr/values/limits.ts';
import { isNil } from '../../expr/values/values.ts';
import { sprintf } from '../values/printf.ts';
import { print } from '../values/values.ts';
import { type Call, type Functions, fn } from './function.ts';

const present = (values: readonly unknown[]): string[] => values.filter((value) => !isNil(value)).map(print);

/** Go's Sprint: a space goes between two values of which neither is text. */
export function sprint(values: unknown[]): string {
  const isSpaced = (i: number): boolean => i > 0 && typeof values[i] !== 'string' && typeof values[i - 1] !== 'string';
  return values.map((value, i) => (isSpaced(i) ? ' ' : '') + print(value)).join('');
}

function join(separator: string, parts: string[], call: Call): string {
  call.pay(separator.length * parts.length);
  return parts.join(separator);
}

function split(separator: string, text: string, call: Call): string[] {
  call.pay(text.length * (1 + separator.length / 32) + (separator ? 0 : 8 * text.length));
  return separator ? text.split(separator) : [...text];
}

function repeat(count: number, text: string, call: Call): string {
  call.pay(count * (text.length || 1));
  return text.repeat(Math.max(0, count));
}

function indent(width: number, text: string, call: Call): string {
  const margin = repeat(width, ' ', call);
  return margin + join(`\n${margin}`, text.split('\n'), call);
}

function trimAll(cutset: string, text: string): string {
  const [cut, characters] = [new Set(cutset), [...text]];
  const isKept = (character: string): boolean => !cut.has(character);
  return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join('');
}

function words(text: string): string[] {
  return text
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ')
    .toLowerCase()
    .split(/[\s_-]/);
}

const title = (text: string): string => text.replace(/(?<![\p{L}\p{N}_])\p{L}/gu, (letter) => letter.toUpperCase());

/** RE2, as in Go, so that a search takes time in proportion to the pattern and the text. */
function compiled(pattern: string, text: string, call: Call): RE2JS {
  if (pattern.length > MAX_PATTERN_LENGTH) call.refuse(`takes a pattern of up to ${MAX_PATTERN_LENGTH} characters`);
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(pattern);
  } catch {
    return call.refuse('is given a pattern that is not a regular expression');
  }
  call.pay(regex.programSize() * (text.length + 400));
  return regex;
}

/** The text between the matches, and each match with its groups. Every search may read all the rest of the text. */
function search(pattern: string, text: string, most: number, call: Call): { gaps: string[]; found: string[][] } {
  const regex = compiled(pattern, text, call);
  const matcher = regex.matcher(text);
  const [gaps, found]: [string[], string[][]] = [[], []];
  let end = 0;
  while ((most < 0 || found.length < most) && matcher.find()) {
    call.pay(regex.programSize() * (text.length - end + 10));
    if (found.length > 0 && matcher.end() === end) continue;
    gaps.push(text.slice(end, matcher.start()));
    found.push(Array.from({ length: matcher.groupCount() + 1 }, (_, i) => matcher.group(i) ?? ''));
    end = matcher.end();
  }
  return { gaps: [...gaps, text.slice(end)], found };
}

function replaceMatches(pattern: string, text: string, replacement: (groups: string[]) => string, call: Call): string {
  const { gaps, found } = search(pattern, text, -1, call);
  return gaps.map((gap, i) => gap + (found[i] ? replacement(found[i]) : '')).join('');
}

function expand(replacement: string, groups: string[], call: Call): string {
  call.pay(replacement.length * (1 + (groups[0]?.length ?? 0)));
  return replacement.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (all, braced, bare) =>
    all === '$$' ? '$' : (groups[Number(braced ?? bare)] ?? ''),
  );
}

export const STRINGS: Functions = {
  print: fn(['rest'], sprint),
  println: fn(['rest'], (values) => `${values.map(print).join(' ')}\n`),
  printf: fn(['text', 'rest'], (format, args) => sprintf(format, args).reduce((all, { text }) => all + text, '')),
  toString: fn(['any'], print),
  toStrings: fn(['list'], present),
  cat: fn(['rest'], (values) => present(values).join(' ')),
  quote: fn(['rest'], (values) =>
    present(values)
      .map((text) => JSON.stringify(text))
      .join(' '),
  ),
  squote: fn(['rest'], (values) =>
    present(values)
      .map((text) => `'${text}'`)
      .join(' '),
  ),
  upper: fn(['text'], (text) => text.toUpperCase()),
  lower: fn(['text'], (text) => text.toLowerCase()),
  title: fn(['text'], title),
  snakecase: fn(['text'], (text) => words(text).join('_')),
  kebabcase: fn(['text'], (text) => words(text).join('-')),
  camelcase: fn(['text'], (text) => words(text).map(title).join('')),
  trim: fn(['text'], (text) => text.trim()),
  trimAll: fn(['text', 'text'], trimAll),
  trimPrefix: fn(['text', 'text'], (prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimSuffix: fn(['text', 'text'], (end, text) => (end && text.endsWith(end) ? text.slice(0, -end.length) : text)),
  nospace: fn(['text'], (text) => text.replace(/\s/g, '')),
  trunc: fn(['whole', 'text'], (length, text) => (length < 0 ? text.slice(length) : text.slice(0, length))),
  abbrev: fn(['whole', 'text'], (most, text) =>
    most < 4 || text.length <= most ? text : `${text.slice(0, most - 3)}...`,
  ),
  substr: fn(['whole', 'whole', 'text'], (from, to, text) => text.slice(Math.max(0, from), to < 0 ? undefined : to)),
  contains: fn(['text', 'text'], (part, text, call) => part === '' || split(part, text, call).length > 1),
  hasPrefix: fn(['text', 'text'], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: fn(['text', 'text'], (suffix, text) => text.endsWith(suffix)),
  replace: fn(['text', 'text', 'text'], (old, fresh, text, call) => join(fresh, split(old, text, call), call)),
  repeat: fn(['whole', 'text'], repeat),
  indent: fn(['whole', 'text'], indent),
  nindent: fn(['whole', 'text'], (width, text, call) => `\n${indent(width, text, call)}`),
  plural: fn(['text', 'text', 'whole'], (one, many, count) => (count === 1 ? one : many)),
  join: fn(['text', 'any'], (separator, list, call) => join(separator, present([list].flat()), call)),
  splitList: fn(['text', 'text'], split),
  split: fn(['text', 'text'], (...args) => Object.fromEntries(split(...args).map((part, i) => [`_${i}`, part]))),
  base: fn(['text'], (path) => path.split('/').findLast(Boolean) ?? (path ? '/' : '.')),
  regexMatch: fn(['text', 'text'], (pattern, text, call) => compiled(pattern, text, call).matcher(text).find()),
  regexFind: fn(['text', 'text'], (pattern, text, call) => search(pattern, text, 1, call).found[0]?.[0] ?? ''),
  regexFindAll: fn(['text', 'text', 'whole'], (...args) => search(...args).found.map(([match]) => match)),
  regexSplit: fn(['text', 'text', 'whole'], (pattern, text, most, call) =>
    most === 0 ? [] : search(pattern, text, most - 1, call).gaps,
  ),
  regexReplaceAll: fn(['text', 'text', 'text'], (pattern, text, replacement, call) =>
    replaceMatches(pattern, text, (groups) => expand(replacement, groups, call), call),
  ),
  regexReplaceAllLiteral: fn(['text', 'text', 'text'], (pattern, text, replacement, call) =>
    join(replacement, search(pattern, text, -1, call).gaps, call),
  ),
};
