import type { Operand } from '../values/operand.ts';
import { builtins, type Call } from './builtin.ts';

export const STRINGS = builtins({
  'upper(string)': (_, string) => string.string().toUpperCase(),
  'lower(string)': (_, string) => string.string().toLowerCase(),
  'trim(string, characters?)': (call, string) => trim(call, string.string(), call.args[1]),
  'trimPrefix(string, prefix)': (_, string, prefix) => trimPrefix(string.string(), prefix.string()),
  'trimSuffix(string, suffix)': (_, string, suffix) => trimSuffix(string.string(), suffix.string()),
  'hasPrefix(string, prefix)': (_, string, prefix) => string.string().startsWith(prefix.string()),
  'hasSuffix(string, suffix)': (_, string, suffix) => string.string().endsWith(suffix.string()),
  'indexOf(string, part)': (call, string, part) => search(call, 'indexOf', string.string(), part.string()),
  'lastIndexOf(string, part)': (call, string, part) => search(call, 'lastIndexOf', string.string(), part.string()),
  'split(string, separator, most?)': (call, string, separator, most) =>
    limited(pieces(call, string.string(), separator.string()), most, separator.string()),
  'splitAfter(string, separator, most?)': (call, string, separator, most) =>
    limited(splitAfter(call, string.string(), separator.string()), most, ''),
  'replace(string, old, new)': (call, string, old, replacement) =>
    replace(call, string.string(), old.string(), (replacement as Operand).string()),
  'repeat(string, times)': repeat,
  'join(list, separator?)': (call, list) =>
    join(
      call,
      list.items().map((item) => item.string()),
      call.args[1]?.string() ?? '',
    ),
});

function pieces(call: Call, string: string, separator: string): string[] {
  call.budget.spend(string.length / Math.max(separator.length, 1), call.at);
  call.budget.spendOnSearch(string, separator, call.at);
  return separator === '' ? [...string] : string.split(separator);
}

function join(call: Call, strings: string[], separator: string): string {
  call.budget.spendOnText(strings.length * separator.length, call.at);
  return strings.join(separator);
}

function trim(call: Call, string: string, unwanted: Operand | undefined): string {
  if (!unwanted) return string.trim();
  const set = new Set(pieces(call, unwanted.string(), ''));
  const characters = pieces(call, string, '');
  const stays = (character: string): boolean => !set.has(character);
  return characters.slice(characters.findIndex(stays), characters.findLastIndex(stays) + 1).join('');
}

function trimPrefix(string: string, prefix: string): string {
  return string.startsWith(prefix) ? string.slice(prefix.length) : string;
}

function trimSuffix(string: string, suffix: string): string {
  return string.endsWith(suffix) ? string.slice(0, string.length - suffix.length) : string;
}

function search(call: Call, method: 'indexOf' | 'lastIndexOf', string: string, part: string): number {
  call.budget.spendOnSearch(string, part, call.at);
  return string[method](part);
}

function splitAfter(call: Call, string: string, separator: string): string[] {
  return pieces(call, string, separator).map((piece, i, all) => (i < all.length - 1 ? piece + separator : piece));
}

/** At most that many pieces, the last holding the rest. A negative number is no limit. */
function limited(all: string[], most: Operand | undefined, separator: string): string[] {
  const count = most?.integer() ?? -1;
  if (count < 0 || count >= all.length) return all;
  return count === 0 ? [] : [...all.slice(0, count - 1), all.slice(count - 1).join(separator)];
}

function replace(call: Call, string: string, old: string, replacement: string): string {
  const kept = pieces(call, string, old);
  return join(call, old === '' ? ['', ...kept, ''] : kept, replacement);
}

function repeat(call: Call, string: Operand, times: Operand): string {
  if (times.integer() < 0) times.refuse('one that is not negative');
  call.budget.spendOnText(string.string().length * times.integer(), call.at);
  return string.string().repeat(times.integer());
}
