// The advice of `why` for a stable revision whose pods crash.

import { conditionOf } from '../../core/model/conditions.ts';
import { STABLE_CRASHING } from '../../core/model/guard.ts';
import { isUnpromoted, wasRolledBack } from '../past.ts';
import { revisionsIn } from '../state/revisions.ts';
import { ABORT, type Advice, type Case } from './finding.ts';

/** An abort would return to the pods that crash, so the way further back comes before it. */
export function withCrashingStable(subject: Case, advice: Advice[]): Advice[] {
  if (!conditionOf(subject.rollout.status?.conditions, STABLE_CRASHING)) return advice;
  const back = backFromStable(subject);
  if (!advice.includes(ABORT)) return [...advice, back];
  return advice.flatMap((each) =>
    each === ABORT ? [back, { ...ABORT, text: `${ABORT.text}, whose pods crash` }] : each,
  );
}

/** To the newest revision before the stable that was promoted, and that nobody has rolled back. */
function backFromStable({ objects, rollout }: Case): Advice {
  const kept = revisionsIn(objects);
  const stable = kept.find(({ hash }) => hash === rollout.status?.stableRS);
  const [earlier] = kept
    .filter(
      (each) => each.number < (stable?.number ?? 0) && !isUnpromoted(each, kept, rollout) && !wasRolledBack(each, kept),
    )
    .sort((a, b) => b.number - a.number);
  return earlier
    ? {
        text: `Go back to revision ${earlier.number} without the steps`,
        action: 'undo',
        toRevision: earlier.number,
        full: true,
      }
    : { text: 'No earlier revision is known to be good, so apply a template that works' };
}
