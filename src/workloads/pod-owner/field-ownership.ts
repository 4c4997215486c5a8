import { CONTROLLER_MANAGER } from '../../api/managed-fields.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import type { FieldSet, ManagedFieldsEntry } from '../../api/objects.ts';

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
