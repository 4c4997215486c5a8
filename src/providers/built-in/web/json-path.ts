// Kubernetes' JSONPath, rewritten as RFC 9535 for a library that runs no scripts.

import { query } from 'jsonpath-rfc9535';
import parse from 'jsonpath-rfc9535/parser';
import { SafeError } from '../../../core/analysis/safe-error.ts';

type Json = Parameters<typeof query>[0];

const LONGEST_PATH = 1000;
/** Enough to search the largest reply. */
const MOST_READS = 400_000;
const ORIGINAL = Symbol('the value behind a proxy');

// A member's name may hold what the RFC's shorthand may not, such as a dash or an escaped dot. There is no token for a
// function, `&&` or the root, none of which Kubernetes' filters have, and each of which could make one slow.
const MEMBER = /(?<dots>\.\.?)(?<name>(?:\\.|[^\s.,[\]$@{}()<>=!&|\\])*)/;
const VERBATIM = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|-?\d+(?:\.\d+)?|true|false|null|[\s[\]()?@*:,<>=!]/;
const TOKEN = new RegExp(`${MEMBER.source}|${VERBATIM.source}`, 'gy');

/** Returns what picks the path's first match out of a document, or undefined if nothing matches. */
export function compileJsonPath(template: string): (document: unknown) => unknown {
  if (template.length > LONGEST_PATH) throw new Error(`is over the limit of ${LONGEST_PATH} characters`);
  const source = template
    .trim()
    .replace(/^\{(.*)\}$/s, '$1')
    .trim()
    .replace(/^[$@]/, '');
  const tokens = [...source.matchAll(TOKEN)];
  const path = `$${tokens.map(rewritten).join('')}`;
  if (tokens.map(([text]) => text).join('') !== source || !isValid(path)) {
    throw new Error('is not one path; write it like {$.data.ok} or {$.items[?(@.name=="a")].value}');
  }
  // Each of these multiplies the work.
  const unions = path.replace(/'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/g, '').match(/,/g) ?? [];
  if (tokens.filter(({ groups }) => groups?.dots === '..').length > 1 || unions.length > 3) {
    throw new Error('is over the limit of one ".." and three commas');
  }
  return (document) => firstMatch(document, path);
}

/** The library keeps every place that it has yet to visit, and a short path can lead to millions. So its reads are counted. */
function firstMatch(document: unknown, path: string): unknown {
  let reads = 0;
  const counted = (value: unknown): unknown =>
    typeof value === 'object' && value ? new Proxy(value, counting) : value;
  const counting: ProxyHandler<object> = {
    get(target, key) {
      if (key === ORIGINAL) return target;
      if (key !== 'length' && ++reads > MOST_READS)
        throw new SafeError(`jsonPath visits over the limit of ${MOST_READS} values; use fewer of ".." and "*"`);
      return counted(Reflect.get(target, key));
    },
  };
  const [match] = query(counted(document) as Json, path);
  return typeof match === 'object' && match ? Reflect.get(match, ORIGINAL) : match;
}

function rewritten({ 0: text, groups: { dots, name } = {} }: RegExpExecArray): string {
  // Kubernetes has a dot escaped even between quotes, where the RFC forbids that.
  if (!dots) return text.replace(/\\(.)/g, (pair, escaped) => (escaped === '.' ? escaped : pair));
  const descent = dots === '..' ? dots : '';
  if (!name) return descent;
  return `${descent}[${name === '*' ? name : JSON.stringify(name.replace(/\\(.)/g, '$1'))}]`;
}

function isValid(path: string): boolean {
  try {
    return Boolean(parse(path));
  } catch {
    return false;
  }
}
