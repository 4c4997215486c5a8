// Patterns describe part of a value. Objects match by the keys that they list, and arrays item by item.
import { inspect } from 'node:util';

export class Claim<T = any> {
  readonly text: string;
  readonly test: (value: T) => boolean;

  constructor(text: string, test: (value: T) => boolean) {
    this.text = text;
    this.test = test;
  }

  [inspect.custom]() {
    return this.text;
  }
}

export type Pattern<T> =
  Claim<T> | (T extends string ? string | RegExp : T extends object ? { [K in keyof T]?: Pattern<T[K]> } : T);

export const claim = <T>(text: string, test: (value: T) => boolean) => new Claim(text, test);
export const atMost = (limit: number): Claim => claim(`at most ${limit}`, (value: number) => value <= limit);
export const atLeast = (limit: number): Claim => claim(`at least ${limit}`, (value: number) => value >= limit);
export const absent: Claim = claim('absent', (value) => value === undefined);
export const present: Claim = claim('present', (value) => value !== undefined);
export const not = (pattern: unknown): Claim => claim(`not ${show(pattern)}`, (value) => !matches(value, pattern));

/** A list with an item for each pattern. */
export const has = (...patterns: unknown[]): Claim =>
  claim(`a list with ${patterns.map(show).join(' and ')}`, (list: unknown[]) =>
    patterns.every((pattern) => list.some((item) => matches(item, pattern))),
  );

/** A list that is not empty, in which every item matches. */
export const each = (pattern: unknown): Claim =>
  claim(
    `a list with only ${show(pattern)}`,
    (list: unknown[]) => list.length > 0 && list.every((item) => matches(item, pattern)),
  );

/** A list with exactly this many items that match. */
export const times = (count: number, pattern: unknown): Claim =>
  claim(
    `a list with ${count} of ${show(pattern)}`,
    (list: unknown[]) => list.filter((item) => matches(item, pattern)).length === count,
  );

export function matches(value: unknown, pattern: unknown): boolean {
  return differences(value, pattern).next().done === true;
}

export function* differences(value: any, pattern: unknown, path = ''): Generator<string> {
  const sameShape = Array.isArray(pattern) ? value?.length === pattern.length : value !== undefined;
  if (pattern instanceof Claim || pattern instanceof RegExp || typeof pattern !== 'object' || !pattern || !sameShape) {
    if (fits(value, pattern)) return;
    yield path ? `${path} is ${show(value)}; expected ${show(pattern)}` : `expected ${show(pattern)}`;
    return;
  }
  for (const [key, part] of Object.entries(pattern))
    yield* differences(value[key], part, path ? `${path}.${key}` : key);
}

function fits(value: unknown, pattern: unknown): boolean {
  if (pattern instanceof RegExp) return typeof value === 'string' && pattern.test(value);
  return pattern instanceof Claim ? pattern.test(value) : value === pattern;
}

export function show(value: unknown): string {
  return inspect(value, { depth: 8, breakLength: Number.POSITIVE_INFINITY, compact: true });
}
