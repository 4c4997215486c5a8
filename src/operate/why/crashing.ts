// The advice of `why` for a stable revision whose pods crash.

import { isUnpromoted } from '../past.ts';
import { revisionsIn } from '../state/revisions.ts';
import type { Advice, Case } from './finding.ts';

/** To the newest revision before the stable, leaving out those that were aborted or replaced before their promotion. */
export function backFromStable({ objects, rollout }: Case): Advice {
  const kept = revisionsIn(objects);
  const stable = kept.find(({ hash }) => hash === rollout.status?.stableRS);
  const [earlier] = kept
    .filter((each) => each.number < (stable?.number ?? 0) && !isUnpromoted(each, kept, rollout))
    .sort((a, b) => b.number - a.number);
  return earlier
    ? {
        text: `Go back to revision ${earlier.number} without the steps`,
        action: 'undo',
        toRevision: earlier.number,
        full: true,
      }
    : { text: 'No earlier revision is left to go back to, so apply a template that works' };
}
