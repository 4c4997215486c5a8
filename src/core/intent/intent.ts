import type { BackendName, Split } from '../../routers/router.ts';
import type { Revision } from '../rollout/revisions.ts';
import type { RunningArm } from '../traffic/arms.ts';

/** Where the strategy wants to be. It says nothing of how to get there safely; that is the gate's work. */
export interface Intent {
  /** One for each revision. Where room is short the earlier grow first and the later shrink first. */
  targets: Target[];
  /** What each lane should select. */
  lanes: Record<BackendName, Revision>;
  split: Split;
  /** The experiment's pod groups that take part of the stable's traffic. */
  arms?: readonly RunningArm[];
  /**
   * The canary lane still carries an earlier update's traffic, so these are not yet the step's targets. That traffic is handed
   * back to the stable or, if the stable cannot take it, taken over with the lane by the current revision.
   */
  detour?: 'handback' | 'takeover';
}

export interface Target {
  revision: Revision;
  size: number;
  /** The manifest chose this size, whatever the revision's share of the traffic. */
  pinned?: boolean;
  /** Keep the pods above `size` for this long after the revision's last request; Infinity keeps them for good. */
  lingerMs?: number | undefined;
}

export function targetOf({ targets }: Intent, revision: Revision): Target {
  return targets.find((target) => target.revision === revision) ?? { revision, size: 0 };
}
