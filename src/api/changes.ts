import type { Ref } from './kinds.ts';
import { diff, type MergePatch } from './merge-patch.ts';
import type { KubeObject, ManagedFieldsEntry } from './objects.ts';

export interface RolloutEvent {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/**
 * A change to one object. Any code can describe one, but it is sent only once the gate has made a Write of it. All but a
 * creation hold only if the object is still at `resourceVersion`. The event follows its success.
 */
export type Change = { ref: Ref; event?: RolloutEvent | undefined } & (
  | {
      verb: 'create';
      object: Readonly<KubeObject>;
      /** For a copy: the ConfigMap or Secret whose content it gets, provided that this still has the digest. */
      contentOf?: { ref: Ref; digest: string } | undefined;
    }
  | {
      verb: 'patch';
      resourceVersion: string;
      patch: Readonly<MergePatch>;
      subresource?: 'status';
      /** The managed fields to leave on the object. They take a second request, since a write owns what it changes. */
      owners?: readonly ManagedFieldsEntry[];
      /** A second request leaves Serin no field of the spec, or the next server-side apply that states one would meet a conflict. */
      givesUpSpec?: boolean;
    }
  | { verb: 'delete' | 'evict'; resourceVersion: string }
);

export function normalEvent(reason: string, message: string): RolloutEvent {
  return { type: 'Normal', reason, message };
}

export function warningEvent(reason: string, message: string): RolloutEvent {
  return { type: 'Warning', reason, message };
}

export function patchOf(ref: Ref, object: KubeObject, patch: MergePatch, event?: RolloutEvent): Change {
  return { verb: 'patch', ref, resourceVersion: object.metadata.resourceVersion ?? '', patch, event };
}

/** The patch that takes the object, or a part of it, from `before` to `after`. There is none if they are the same. */
export function patchBetween(
  ref: Ref,
  object: KubeObject,
  before: object,
  after: object,
  event?: RolloutEvent,
): Change[] {
  const patch = diff(before, after);
  return patch ? [patchOf(ref, object, patch, event)] : [];
}

export function deletionOf(ref: Ref, object: KubeObject, verb: 'delete' | 'evict' = 'delete'): Change {
  return { verb, ref, resourceVersion: object.metadata.resourceVersion ?? '' };
}
