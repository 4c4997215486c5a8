// Which ConfigMaps and Secrets differ between two revisions. The names of their copies tell that, so nothing is read.

import { entryFor } from '../../api/config.ts';
import { pairsOf } from '../../workloads/config/pairs.ts';
import type { Copy } from '../../workloads/config/record.ts';
import type { Revision } from '../../workloads/workload.ts';

export interface CopyPair {
  before: Copy;
  after: Copy;
}

/** In the order of the later revision's copies. */
export function changedCopies(earlier: Revision, later: Revision): CopyPair[] {
  if (later.copies.length === 0) return [];
  const pairs = pairsOf(earlier.submittedTemplate() ?? {}, later.submittedTemplate() ?? {});
  return later.copies.flatMap((after) => {
    const [former] = pairs.find(([, next]) => next && entryFor([next], after)) ?? [];
    const before = former && entryFor(earlier.copies, former);
    return before && before.copy !== after.copy ? { before, after } : [];
  });
}
