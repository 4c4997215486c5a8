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
  const [keys, likeKeys] = [Object.keys(value), Object.keys(like)];
  const copy = (Array.isArray(value) ? value.slice() : { ...value }) as Record<string, unknown>;
  let isSame = keys.length === likeKeys.length;
  keys.forEach((key, index) => {
    if (Object.hasOwn(like, key)) copy[key] = sharing(value[key], like[key], levels - 1);
    isSame &&= key === likeKeys[index] && copy[key] === like[key];
  });
  return isSame ? like : copy;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
