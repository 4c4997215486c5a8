// The API server's record of which program has set each field of an object. Server-side apply and Argo CD go by it.

import { MANAGED_BY, TRAFFIC_STAMP, UPDATE_STRATEGY } from './labels.ts';
import { applyPatch, isRecord, type MergePatch } from './merge-patch.ts';
import type { FieldSet, ManagedFieldsEntry, ObjectMeta } from './objects.ts';

/** It is Argo Rollouts' name, so that a rule which ignores that controller's fields goes on working. */
export const CONTROLLER_MANAGER = 'rollouts-controller';
/** What a person changes with a command differs from Git, and no such rule should hide that. */
export const COMMAND_MANAGER = 'serin';

const UPDATING = 'serin-updating:';
/** The API server's limit. */
const LONGEST_MANAGER = 128;
const OWN_ANNOTATION = /^f:(serin\.dev|(argo-)?rollouts\.argoproj\.io)\//;

/** Each Rollout has a name of its own, so that one at rest does not give up a shared route for one that is updating. */
export function updatingManager({ namespace, name }: Partial<ObjectMeta>): string {
  return `${UPDATING}${namespace}/${name}`.slice(0, LONGEST_MANAGER);
}

/** Earlier releases of the controller wrote under the commands' name. */
export function isSerins({ manager = '' }: ManagedFieldsEntry): boolean {
  return manager === CONTROLLER_MANAGER || manager === COMMAND_MANAGER || manager.startsWith(UPDATING);
}

/** Managed fields are half of an object's bytes, and Serin reads only those of users' objects whose specs it writes. */
export function needsManagedFields({ annotations }: Partial<ObjectMeta>): boolean {
  return [TRAFFIC_STAMP, MANAGED_BY, UPDATE_STRATEGY].some((key) => annotations?.[key] !== undefined);
}

/** Serin's own annotations are in no manifest. ALB's weights are in an annotation that may be. */
export function withoutUsersFields(entry: ManagedFieldsEntry): ManagedFieldsEntry {
  const { fieldsV1 = {} } = entry;
  const annotations = Object.keys(fieldsV1['f:metadata']?.['f:annotations'] ?? {}).filter(
    (field) => field !== '.' && !OWN_ANNOTATION.test(field),
  );
  if (!('f:spec' in fieldsV1) && annotations.length === 0) return entry;
  const removals = annotations.length > 0 ? Object.fromEntries(annotations.map((field) => [field, null])) : undefined;
  const patch = { 'f:spec': null, 'f:metadata': removals && { 'f:annotations': removals } };
  return { ...entry, fieldsV1: applyPatch(fieldsV1, patch) as FieldSet };
}

/** The fields of the object that the patch would change. A list counts as one field. */
export function fieldsChanged(object: object, patch: MergePatch): FieldSet {
  const fields = Object.entries(object).flatMap(([name, value]): [string, FieldSet][] => {
    const change = patch[name];
    if (change === undefined) return [];
    if (!isRecord(value) || !isRecord(change)) return [[`f:${name}`, {}]];
    const within = fieldsChanged(value, change);
    return Object.keys(within).length > 0 ? [[`f:${name}`, within]] : [];
  });
  return Object.fromEntries(fields);
}

/**
 * The managed fields with none of the spec left to Serin, or undefined if it has none. What it has written of the template goes
 * to whoever applies that, so that their next apply removes what it no longer has. The update strategy goes to nobody, or an apply
 * that does not state it would remove the partition.
 */
export function withoutSpecOfSerin(entries: readonly ManagedFieldsEntry[]): ManagedFieldsEntry[] | undefined {
  const specOf = ({ fieldsV1 }: ManagedFieldsEntry): FieldSet | undefined => fieldsV1?.['f:spec'];
  const own = entries.find((entry) => entry.manager === CONTROLLER_MANAGER && specOf(entry));
  if (!own) return undefined;
  const template = specOf(own)?.['f:template'];
  const applier = entries.find((entry) => entry.operation === 'Apply' && specOf(entry)?.['f:template']);
  return entries.map((entry) => {
    if (entry !== own && !(entry === applier && template)) return entry;
    const spec = entry === own ? null : { 'f:template': template };
    return { ...entry, fieldsV1: applyPatch(entry.fieldsV1, { 'f:spec': spec }) as FieldSet };
  });
}

/** Serin gives this field up, so another owner has stated the value that it has. */
export function statesUpdateStrategyType({ managedFields = [] }: ObjectMeta): boolean {
  return managedFields.some(
    ({ manager, fieldsV1 }) => manager !== CONTROLLER_MANAGER && fieldsV1?.['f:spec']?.['f:updateStrategy']?.['f:type'],
  );
}
