// What the cache holds of an object. Revisions of one Rollout differ in little but an image, and versions of one object in
// little but a status, so equal parts are held once. That also lets what is memoised on a spec outlive a status write.

import { POD } from '../api/kinds.ts';
import { needsManagedFields } from '../api/managed-fields.ts';
import type { KubeObject, Pod } from '../api/objects.ts';

/** An API server stores nesting that would overflow the stack, and one such object must not stop a list. */
const DEEPEST_SHARING = 100;

/** Without what no decision reads, and sharing what it can with `like`. Neither argument is changed. */
export function compacted(object: KubeObject, like: KubeObject | undefined): KubeObject {
  return sharing(trimmed(object), like, DEEPEST_SHARING) as KubeObject;
}

function trimmed(object: KubeObject): KubeObject {
  const { managedFields, ...metadata } = object.metadata;
  // The outline of a StatefulSet's or DaemonSet's pod has its node and no more.
  if (object.kind === POD.kind)
    return { ...object, metadata, spec: (object as Pod).spec?.containers ? undefined : object.spec };
  return managedFields && !needsManagedFields(metadata) ? { ...object, metadata } : object;
}

/** Equal to `value`, with `like`'s own in place of each part that is the same in both, down to the order of its keys. */
function sharing(value: unknown, like: unknown, levels: number): unknown {
  // Two equal strings are still two strings.
  if (value === like) return like;
  if (levels === 0) return value;
  if (!isContainer(value) || !isContainer(like) || Array.isArray(value) !== Array.isArray(like)) return value;
  const keys = Object.keys(value);
  const likeKeys = Object.keys(like);
  // Nearly every part is the same, so a copy is begun only at the first difference.
  let copy: Record<string, unknown> | undefined;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as string;
    const part = Object.hasOwn(like, key) ? sharing(value[key], like[key], levels - 1) : value[key];
    if (!copy && key === likeKeys[index] && part === like[key]) continue;
    copy ??= copyOf(value, like, keys.slice(0, index));
    copy[key] = part;
  }
  return copy ?? (keys.length === likeKeys.length ? like : copyOf(value, like, keys));
}

function copyOf(
  value: Record<string, unknown>,
  like: Record<string, unknown>,
  same: string[],
): Record<string, unknown> {
  const copy = (Array.isArray(value) ? value.slice() : { ...value }) as Record<string, unknown>;
  for (const key of same) copy[key] = like[key];
  return copy;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
