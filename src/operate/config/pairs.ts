// Which ConfigMaps and Secrets differ between two revisions. The names of their copies tell that, so nothing is read.

import { type ConfigName, entryFor } from '../../api/config.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { Copy } from '../../workloads/config/record.ts';
import { configReferencesIn } from '../../workloads/config/references.ts';
import type { Revision } from '../../workloads/workload.ts';

export interface CopyPair {
  before: Copy;
  after: Copy;
}

/** What Kustomize appends to a generated name. */
const GENERATED_SUFFIX = /-[a-z0-9]{10}$/;

/** A generated name changes with the content, so an object without a namesake is paired with the one that it has replaced. */
export function changedCopies(earlier: Revision, later: Revision): CopyPair[] {
  const stem = ({ name }: Copy): string => name.replace(GENERATED_SUFFIX, '');
  const isReplaced = (before: Copy, after: Copy): boolean => !names(later, before) && !names(earlier, after);
  const ties: ((before: Copy, after: Copy) => boolean)[] = [
    (before, after) => before.name === after.name,
    (before, after) => isReplaced(before, after) && stem(before) === stem(after),
    (before, after) =>
      isReplaced(before, after) && placesOf(earlier, before).some((place) => placesOf(later, after).includes(place)),
  ];
  const formerOf = new Map<Copy, Copy>();
  const free = new Set(earlier.copies);
  for (const isTied of ties) {
    for (const after of later.copies.filter((each) => !formerOf.has(each))) {
      const before = [...free].find((each) => each.kind === after.kind && isTied(each, after));
      if (!before) continue;
      formerOf.set(after, before);
      free.delete(before);
    }
  }
  return later.copies.flatMap((after) => {
    const before = formerOf.get(after);
    return before && before.copy !== after.copy ? { before, after } : [];
  });
}

/** A revision's stored template names its copies. */
function names({ copies, template }: Revision, original: ConfigName): boolean {
  return entryFor([...copies, ...configReferencesIn(template ?? {})], original) !== undefined;
}

/** An item of a list goes by its name if it has one, so one that is put in before it does not move it. */
function placesOf({ template = {} }: Revision, { kind, copy }: Copy): string[] {
  return configReferencesIn(template)
    .filter((reference) => reference.kind === kind && reference.name === copy)
    .map(({ path }) => {
      let value: unknown = template;
      const steps = path.map((step) => {
        value = (value as Record<string | number, unknown>)[step];
        return typeof step === 'number' && isRecord(value) ? (value.name ?? step) : step;
      });
      return JSON.stringify(steps);
    });
}
