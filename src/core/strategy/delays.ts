// Behind a router or an active Service, a revision that has lost its traffic keeps its pods for a scale-down delay.

import type { Revision } from '../../workloads/workload.ts';
import type { Target } from '../model/intent.ts';
import { isServing } from '../model/shares.ts';
import { abortOf, type ObservedState, oldRevisions } from '../model/state.ts';
import { commonSettings } from '../model/strategy.ts';

const DEFAULT_DELAY_SECONDS = 30;

/** The revisions that are on their way to no pods, newest first. */
export function retiredTargets(state: ObservedState): Target[] {
  const { scaleDownDelayRevisionLimit: limit, scaleDownDelaySeconds = DEFAULT_DELAY_SECONDS } = commonSettings(
    state.rollout,
  );
  const old = oldRevisions(state).toReversed();
  const delayed = old.filter((revision) => isDelayed(state, revision)).slice(0, Math.max(0, limit ?? old.length));
  return [
    ...(abortOf(state) ? [retired(state, state.current, abortDelaySeconds(state))] : []),
    ...old.map((revision) => retired(state, revision, delayed.includes(revision) ? scaleDownDelaySeconds : 0)),
  ];
}

/** A delay begins when the revision's traffic has been moved away. A Rollout that is being deleted has no use for one. */
function retired(state: ObservedState, revision: Revision, delaySeconds: number): Target {
  const { rollout, traffic, current, now } = state;
  const target = { revision, size: 0 };
  const delayMs = delaySeconds * 1000;
  if (delayMs <= 0 || revision.size === 0 || rollout.metadata.deletionTimestamp) return target;
  if (isServing(traffic, revision.hash)) return { ...target, scaleDownAt: Number.POSITIVE_INFINITY };
  // An aborted rollback may still carry the deadline of the delay that it came back from.
  const earliest = revision === current ? (abortOf(state)?.at ?? 0) + delayMs : 0;
  return { ...target, scaleDownAt: Math.max(earliest, revision.scaleDownAt ?? now + delayMs) };
}

/** A delay that has begun runs out. None begins for a canary that a later update supersedes. */
function isDelayed({ current, stable, strategy }: ObservedState, revision: Revision): boolean {
  return revision.size > 0 && (revision.scaleDownAt !== undefined || (current === stable && !strategy.dynamic));
}

/** A dynamic canary gives its pods back as the stable regrows, unless the manifest asks for a delay. There, 0 means for ever. */
function abortDelaySeconds({ rollout, strategy }: ObservedState): number {
  const seconds = commonSettings(rollout).abortScaleDownDelaySeconds;
  if (seconds === undefined) return strategy.dynamic ? 0 : DEFAULT_DELAY_SECONDS;
  return seconds === 0 ? Number.POSITIVE_INFINITY : seconds;
}
