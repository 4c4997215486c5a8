import { isPodOwner } from '../../api/in-place/objects.ts';
import { needsManagedFields } from '../../api/managed-fields.ts';
import { isRecord } from '../../api/merge-patch.ts';

/**
 * An object, a list or a watch event, without the managed fields that Serin does not read. Only an object's own go: a copy
 * that was pasted into a pod template is part of that template's identity.
 */
export function parseWithoutManagedFields(json: string): unknown {
  const parsed: unknown = JSON.parse(json);
  if (!isRecord(parsed)) return parsed;
  for (const object of objectsIn(parsed)) {
    if (!isRecord(object) || !isRecord(object.metadata) || !('managedFields' in object.metadata)) continue;
    // The answer to a hand-back has lost Serin's annotations, and says which fields Serin has yet to give up.
    if (needsManagedFields(object.metadata) || (object === parsed && isPodOwner(object))) continue;
    // Deleting the field would leave a slower and larger kind of object in the cache.
    const { managedFields: _, ...metadata } = object.metadata;
    object.metadata = metadata;
  }
  return parsed;
}

function objectsIn(answer: Record<string, unknown>): unknown[] {
  if (!answer.metadata) return [answer.object];
  const isList = Array.isArray(answer.items) && String(answer.kind).endsWith('List');
  return isList ? [answer, ...(answer.items as unknown[])] : [answer];
}
