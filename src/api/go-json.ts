// Writes values byte for byte as Go's encoding/json would after reading them into structs.
import { isRecord } from './merge-patch.ts';

/** Gives the JSON for a value, or undefined to leave its field out. */
export type Encoder = (value: unknown) => string | undefined;

/** Anything, with its keys sorted as a map's are. As a field it is an `omitempty` pointer: left out only when absent. */
export const json: Encoder = (value) => (value == null ? undefined : marshal(value));

/** `omitempty` on a string, boolean, slice or map. */
export function omitEmpty(encode: Encoder = json): Encoder {
  return (value) =>
    !value || (typeof value === 'object' && Object.keys(value).length === 0) ? undefined : encode(value);
}

/** A field that is written even when absent, as its type's zero value. */
export function always(zero: unknown, encode: Encoder = json): Encoder {
  return (value) => encode(value ?? zero) ?? 'null';
}

/** These fields, in this order, and no others. */
export function struct(fields: Record<string, Encoder>): Encoder {
  return (value) =>
    isRecord(value) ? object(Object.entries(fields).map(([key, encode]) => [key, encode(value[key])])) : undefined;
}

export function slice(encode: Encoder): Encoder {
  return (value) => (Array.isArray(value) ? `[${value.map(encode).join(',')}]` : undefined);
}

export function map(encode: Encoder): Encoder {
  return (value) => (isRecord(value) ? object(sortedKeys(value).map((key) => [key, encode(value[key])])) : undefined);
}

function marshal(value: unknown): string | undefined {
  if (Array.isArray(value)) return slice(marshal)(value);
  if (isRecord(value)) return map(marshal)(value);
  return typeof value === 'string' ? quote(value) : JSON.stringify(value);
}

function object(entries: [string, string | undefined][]): string {
  const members = entries.flatMap(([key, value]) => (value === undefined ? [] : `${quote(key)}:${value}`));
  return `{${members.join(',')}}`;
}

/** By UTF-8 bytes, which is not JavaScript's order beyond U+FFFF. */
function sortedKeys(value: object): string[] {
  return Object.keys(value).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
}

/** Go also escapes what is unsafe in HTML. */
function quote(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(/[<>&\u2028\u2029]/g, escaped);
}
