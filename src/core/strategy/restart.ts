// The pods that start so that a restart can evict the old ones.

import type { Revision } from '../../workloads/workload.ts';
import { hasLostCopy } from '../model/config.ts';
import { isHeld, isHeldByPolicy } from '../model/holds.ts';
import { type Intent, podsThroughRestart, type Target } from '../model/intent.ts';
import { fewestAvailable, sum } from '../model/limits.ts';
import { mustRetreatBySelector } from '../model/selection.ts';
import { currentStep, isUpdating, type ObservedState } from '../model/state.ts';
import { availableAmong } from '../observe/pods.ts';

/**
 * Where maxUnavailable leaves no room to evict, the new pods start first: at N = 1 the revision grows to 2, the old pod goes
 * once the new one is available, and the size returns to 1. An update on the move needs that room itself, and so does a
 * retreat round a broken route.
 */
export function withRestartPods(state: ObservedState, intent: Intent): Intent {
  const { restart, limits, strategy } = state;
  if (!restart || limits.replicas === 0 || mustRetreatBySelector(state)) return intent;
  if (isUpdating(state) && !isHeld(state, 'growth') && !currentStep(state)?.pause) return intent;
  const lack = fewestAvailable(limits) - sum(intent.targets, (target) => target.size);
  const hasNoSpare = strategy.capped && lack >= 0;
  const podsFor = (target: Target): number => {
    if (hasLostCopy(state.copyNeeds, target.revision)) return 0;
    // Without a router any pod stands in for any other, so one revision grows for all.
    if (!strategy.routed)
      return hasNoSpare && target === intent.targets.find(({ size }) => size > 0) ? basicPods(state, target) : 0;
    // A pin can ask for fewer pods than must stay available. The stable makes that up, or the room would go to do so.
    return routedPods(state, target, hasNoSpare) + (hasNoSpare && target.revision === state.stable ? lack : 0);
  };
  return { ...intent, targets: intent.targets.map((target) => ({ ...target, restartPods: podsFor(target) })) };
}

function basicPods(state: ObservedState, { revision }: Target): number {
  if (revision !== state.stable && startsNoPod(state)) return 0;
  return Math.min(
    state.limits.maxSurge,
    sum(state.revisions, (each) => outdatedIn(state, each)),
  );
}

function routedPods(state: ObservedState, target: Target, hasNoSpare: boolean): number {
  const { revision, size } = target;
  const { wanted, kept } = podsThroughRestart(state, target);
  const mayGrow = revision === state.stable || (revision === state.current && isUpdating(state) && !startsNoPod(state));
  // Even with no surge there may be room, beside a pin or where maxSurge does not apply. The gate gives only what there is.
  const extra = Math.min(Math.max(1, state.limits.maxSurge), outdatedIn(state, revision));
  const isShort = wanted > 0 && extra > 0 && (hasNoSpare || kept >= wanted);
  return mayGrow && isShort ? wanted + extra - size : 0;
}

/** An update that is paused, at fault or held by a policy starts no pod of the new revision, not even to replace one. */
function startsNoPod(state: ObservedState): boolean {
  return isHeldByPolicy(state) || (isHeld(state, 'start') && isHeld(state, 'growth'));
}

function outdatedIn({ restart, now, copyNeeds }: ObservedState, revision: Revision): number {
  if (hasLostCopy(copyNeeds, revision)) return 0;
  return availableAmong(restart?.outdated.get(revision) ?? [], revision, now).length;
}
