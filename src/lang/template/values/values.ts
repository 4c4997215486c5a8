// Values are those of core/expr, and `undefined` for a field that is not there.
import { json } from '../../../api/go-json.ts';
import { Time } from '../../expr/values/time.ts';
import { isMap, isNil, type ValueMap } from '../../expr/values/values.ts';
import { formatTime } from './layout.ts';

export function isTrue(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isMap(value) ? Object.keys(value).length > 0 : Boolean(value);
}

/** In the order in which Go prints and ranges over a map. */
export function sortedEntries(map: ValueMap): [string, unknown][] {
  return Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** As Go's `%v`. */
export function print(value: unknown): string {
  if (isNil(value)) return '<nil>';
  if (Array.isArray(value)) return `[${value.map(print).join(' ')}]`;
  if (value instanceof Time) return formatTime(value, '2006-01-02 15:04:05.999 -0700 MST');
  if (!isMap(value)) return String(value);
  const entries = sortedEntries(value).map(([key, item]) => `${key}:${print(item)}`);
  return `map[${entries.join(' ')}]`;
}

/** As Go's encoding/json: keys sorted, and `<`, `>` and `&` escaped. */
export function toJson(value: unknown): string {
  return json(JSON.parse(JSON.stringify(value) ?? 'null')) ?? 'null';
}

const HTML: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&#34;', "'": '&#39;' };

export function escapeHtml(text: string): string {
  return text.replace(/[<>&"']/g, (character) => HTML[character] ?? '');
}

/** As Sprig converts: what is not a number is 0. */
export function toNumber(value: unknown): number {
  return (typeof value === 'object' ? 0 : Number(value)) || 0;
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
