// A value is JSON (nil is null, and a number may be NaN or infinite), or one of the three classes of time.ts.
import { excerpt } from '../syntax/error.ts';
import { Duration, Time, Zone } from './time.ts';

export type ValueMap = Readonly<Record<string, unknown>>;

export type Kind = 'nil' | 'boolean' | 'number' | 'string' | 'list' | 'map' | 'time' | 'duration' | 'time zone';

export function kindOf(value: unknown): Kind {
  const type = typeof value;
  if (type === 'boolean' || type === 'number' || type === 'string') return type;
  if (type !== 'object' || value === null) return 'nil';
  if (Array.isArray(value)) return 'list';
  if (value instanceof Time) return 'time';
  if (value instanceof Duration) return 'duration';
  return value instanceof Zone ? 'time zone' : 'map';
}

export function isMap(value: unknown): value is ValueMap {
  return kindOf(value) === 'map';
}

export function isNil(value: unknown): boolean {
  return kindOf(value) === 'nil';
}

/** The only way in which a key is read, so that nothing inherited can be reached. */
export function own<T>(map: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Names a value's kind, never its content: a response may echo a secret. */
export function describe(value: unknown): string {
  if (isNil(value)) return 'nil';
  return Array.isArray(value) && value.length === 0 ? 'an empty list' : `a ${kindOf(value)}`;
}

export function equal(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (isMap(a) && isMap(b)) {
    const keys = Object.keys(a);
    return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]));
  }
  if (a instanceof Zone && b instanceof Zone) return a.name === b.name;
  return kindOf(a) === kindOf(b) && (isNil(a) || (rank(a) ?? a) === (rank(b) ?? b));
}

/** What a value is ordered by among others of its kind. Undefined if its kind has no order. */
export function rank(value: unknown): number | string | undefined {
  if (value instanceof Time || value instanceof Duration) return value.ms;
  return typeof value === 'number' || typeof value === 'string' ? value : undefined;
}

/** The candidate that `word` is probably a slip for, as a fix. */
export function suggestion(word: string, candidates: readonly string[]): string | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/s$/, '');
  const meant = candidates.find((candidate) => plain(candidate) === plain(word));
  return meant && `write ${meant} for ${excerpt(word)}`;
}
