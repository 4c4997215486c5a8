// Server-side apply replaces a Service's whole selector and a route's whole list of rules, unless another manager owns them.
// At rest that is harmless, since only the stable has pods, so Serin gives those fields up and the apply succeeds. While other
// pods could get requests, Serin owns them, and the API server refuses an apply that is not forced.

import { type Change, patchOf } from '../../api/changes.ts';
import {
  COMMAND_MANAGER,
  CONTROLLER_MANAGER,
  fieldsChanged,
  updatingManager,
  withoutUsersFields,
} from '../../api/managed-fields.ts';
import { diff } from '../../api/merge-patch.ts';
import type { KubeObject, ManagedFieldsEntry } from '../../api/objects.ts';
import { BACKENDS } from '../../routers/weights.ts';
import { hasOtherPods, type ObservedState } from '../model/state.ts';
import type { LiveSelector, LiveSplitter } from '../model/traffic.ts';

type Shared = LiveSelector | LiveSplitter;

/** For an object that this pass does not otherwise write, since a write makes Serin the owner of what it changes. */
export function ownershipChange(state: ObservedState, shared: Shared): Change[] {
  const { ref, object } = shared;
  const entries = object?.metadata.managedFields;
  if (!object || !entries || !isApplied(state, entries)) return [];
  const isWanted = hasOtherPods(state);
  if (isWanted === ownsUsersFields(state, entries)) return [];
  const claim = isWanted ? claimOn(state, shared, object) : undefined;
  if (isWanted && !claim) return [];
  // The controller's entry stays for its annotations. Without it the list could be empty, and the API server ignores an empty one.
  const kept = entries
    .filter(({ manager }) => manager !== updatingManager(state.rollout.metadata))
    .map((entry) => (isOwn(state, entry) ? withoutUsersFields(entry) : entry));
  return [patchOf(ref, object, { metadata: { managedFields: claim ? [...kept, claim] : kept } })];
}

/** Whether an apply of one of the Rollout's Services or routes would meet a conflict. */
export function blocksApply(state: ObservedState): boolean {
  return [...state.traffic.selectors, ...state.traffic.splitters].some(({ object }) => {
    const entries = object?.metadata.managedFields;
    return entries !== undefined && isApplied(state, entries) && ownsUsersFields(state, entries);
  });
}

/** Nobody applies an object that Serin made. Argo CD always forces, and tells what to ignore by what the controller owns. */
function isApplied(state: ObservedState, entries: ManagedFieldsEntry[]): boolean {
  const isMaker = (entry: ManagedFieldsEntry): boolean =>
    isOwn(state, entry) && entry.fieldsV1?.['f:metadata']?.['f:ownerReferences'] !== undefined;
  return !entries.some((entry) => isMaker(entry) || entry.manager?.startsWith('argocd'));
}

/** Another Rollout's hold on a shared route is not this one's to give up. */
function isOwn(state: ObservedState, { manager = '', subresource }: ManagedFieldsEntry): boolean {
  return (
    !subresource && [CONTROLLER_MANAGER, COMMAND_MANAGER, updatingManager(state.rollout.metadata)].includes(manager)
  );
}

function ownsUsersFields(state: ObservedState, entries: ManagedFieldsEntry[]): boolean {
  return entries.some((entry) => isOwn(state, entry) && withoutUsersFields(entry) !== entry);
}

/** An entry for the fields that hold the weights or the hash. They are found by seeing what a different value would change. */
function claimOn(state: ObservedState, shared: Shared, object: KubeObject): ManagedFieldsEntry | undefined {
  const backend = 'hashes' in shared ? BACKENDS.find((each) => shared.hashes[each]) : undefined;
  const other =
    'hashes' in shared
      ? backend && shared.withHash(backend, 'other')
      : shared.withSplit({ weight: shared.weights.includes(0) ? state.traffic.total : 0, routes: [] });
  const claim: ManagedFieldsEntry = {
    manager: updatingManager(state.rollout.metadata),
    operation: 'Update',
    apiVersion: object.apiVersion,
    fieldsType: 'FieldsV1',
    fieldsV1: fieldsChanged(object, (other && diff(object, other)) ?? {}),
  };
  return ownsUsersFields(state, [claim]) ? claim : undefined;
}
