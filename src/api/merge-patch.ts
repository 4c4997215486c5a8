// JSON merge patches (RFC 7386), the one form in which Serin changes an object.
import { isDeepStrictEqual } from 'node:util';

export type MergePatch = Record<string, unknown>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Applies a patch. Whatever it leaves alone is shared with `target`, not copied. */
export function applyPatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const result = isRecord(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === undefined || key === '__proto__') continue;
    if (value === null) delete result[key];
    else result[key] = applyPatch(result[key], value);
  }
  return result;
}

/** The patch that turns `before` into `after`, or undefined when they are equal. Undefined fields count as absent. */
export function diff(before: object, after: object): MergePatch | undefined {
  const from = before as Record<string, unknown>;
  const to = after as Record<string, unknown>;
  const patch: MergePatch = {};
  for (const key of Object.keys(from)) {
    if (to[key] == null && from[key] != null) patch[key] = null;
  }
  for (const key of Object.keys(to)) {
    const old = from[key];
    const value = to[key];
    if (value == null || value === old) continue;
    const change = isRecord(old) && isRecord(value) ? diff(old, value) : isSame(old, value) ? undefined : value;
    if (change !== undefined) patch[key] = change;
  }
  return Object.keys(patch).length > 0 ? patch : undefined;
}

/** An undefined field of a list's item is absent too. It is never stored, so it would otherwise differ at every pass. */
function isSame(before: unknown, after: unknown): boolean {
  if (Array.isArray(before) && Array.isArray(after))
    return before.length === after.length && before.every((item, index) => isSame(item, after[index]));
  if (!isRecord(before) || !isRecord(after)) return isDeepStrictEqual(before, after);
  return before === after || Object.keys({ ...before, ...after }).every((key) => isSame(before[key], after[key]));
}
