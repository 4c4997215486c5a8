import type { BackendName, Split } from '../../routers/router.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { WeightedBackend } from './checks.ts';
import { mostPods, need } from './limits.ts';
import type { Replacements } from './replacement.ts';
import { backendsTo, isServing, shareOf } from './shares.ts';
import type { ObservedState } from './state.ts';

/** Where the strategy wants to be. It says nothing of how to get there, or of what is safe on the way. */
export interface Intent {
  /** One for each revision. Where room is short the earlier grow first and the later shrink first. */
  targets: Target[];
  /** What each backend should select. */
  backends: Record<BackendName, Revision>;
  split: Split;
  /** The experiment's backends that take a part of the stable's traffic. */
  experiment?: readonly WeightedBackend[];
  /**
   * Set while the canary backend still carries an earlier update's traffic, so that these are not yet the step's targets.
   * That traffic returns to the stable or, if the stable cannot take it, is taken over by the current revision.
   */
  detour?: 'return' | 'takeover';
  /** In a StatefulSet or DaemonSet, which pods make up the targets' sizes. */
  replacements?: Replacements;
}

export interface Target {
  revision: Revision;
  size: number;
  /** The manifest chose this size, whatever the revision's share of the traffic. */
  pinned?: boolean;
  /** When its scale-down delay ends. Infinity while that has yet to begin, or if it never ends. */
  scaleDownAt?: number | undefined;
  /** Pods beyond `size`, which start so that a restart can evict the old ones. */
  restartPods?: number;
}

export const NO_SPLIT: Split = { weight: 0, routes: [] };

export function targetOf({ targets }: Intent, revision: Revision): Target {
  return targets.find((target) => target.revision === revision) ?? { revision, size: 0 };
}

export function wantedSize({ size, restartPods = 0 }: Target): number {
  return size + restartPods;
}

/** Behind a router each revision answers for its own traffic, so in a restart each has maxUnavailable to itself. */
export function podsThroughRestart(state: ObservedState, target: Target): { wanted: number; kept: number } {
  const { limits, traffic, strategy } = state;
  const { revision, size, pinned, scaleDownAt } = target;
  if (!strategy.routed || (scaleDownAt !== undefined && !isServing(traffic, revision.hash)))
    return { wanted: 0, kept: 0 };
  const live = pinned ? 0 : Math.min(revision.size, need(limits, shareOf(traffic, revision.hash)));
  const wanted = Math.max(size, live, backendsTo(traffic, revision.hash).length > 0 ? Math.min(1, revision.size) : 0);
  // Only a singleton gives up its last pod. Any other revision waits until there is room to start one first.
  const last = wanted === 0 || (strategy.capped && mostPods(limits) === 1) ? 0 : 1;
  return { wanted, kept: Math.max(wanted - limits.maxUnavailable, last) };
}
