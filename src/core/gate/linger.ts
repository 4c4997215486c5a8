import { scaleDownDeadline } from '../intent/delays.ts';
import type { Intent } from '../intent/intent.ts';
import type { Revision } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import { isServing } from '../traffic/shares.ts';

/** Until when each revision in a scale-down delay keeps its pods. Infinity while the delay has yet to begin, or never ends. */
export type Delays = Map<Revision, number>;

/** A delay begins when the revision's traffic has been moved away. A Rollout that is being deleted has no use for one. */
export function lingering({ rollout, traffic, current, course, now }: Scene, { targets }: Intent): Delays {
  const delays: Delays = new Map();
  if (rollout.metadata.deletionTimestamp) return delays;
  for (const { revision, size, lingerMs } of targets) {
    if (lingerMs === undefined || lingerMs <= 0 || revision.size <= size) continue;
    const waiting = isServing(traffic, revision.hash) || !Number.isFinite(lingerMs);
    // An aborted rollback may still carry the deadline of the delay that it came back from.
    const earliest = revision === current && course.abort ? course.abort.at + lingerMs : 0;
    delays.set(
      revision,
      waiting ? Number.POSITIVE_INFINITY : Math.max(earliest, scaleDownDeadline(revision) ?? now + lingerMs),
    );
  }
  return delays;
}
