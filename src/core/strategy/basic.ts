import type { Revision } from '../../workloads/workload.ts';
import { isHeld, isHeldByPolicy, isPolicyHold } from '../model/holds.ts';
import { type Intent, NO_SPLIT, type Target } from '../model/intent.ts';
import { clamp, fewestAvailable, mostPods, sum } from '../model/limits.ts';
import { basicSplit } from '../model/pod-split.ts';
import { hasEveryPod, isUpdating, type ObservedState, oldRevisions } from '../model/state.ts';
import { settingsAt } from '../model/steps.ts';
import { canaryBackend, restingSize, yieldIfUnhealthy } from './shared.ts';

/** A canary without a router: the pods are the traffic. */
export function basicIntent(state: ObservedState): Intent {
  const { current, stable, limits, strategy, update } = state;
  if (!isUpdating(state)) {
    const others = state.revisions.filter((revision) => revision !== stable).toReversed();
    const targets = [
      { revision: stable, size: restingSize(state) },
      ...others.map((revision) => ({ revision, size: 0 })),
    ];
    return { targets, backends: { stable, canary: stable }, split: NO_SPLIT };
  }

  const split = basicSplit(limits, settingsAt(strategy.canary, update.step));
  // A policy has no reason to bring the stable back for a change of N, once the candidate has every pod.
  const holds =
    split.stable === 0 && hasEveryPod(state, current) ? state.holds.filter((hold) => !isPolicyHold(hold)) : state.holds;
  const held = isHeld({ holds }, 'growth');
  const canary: Target = {
    revision: current,
    size: held ? Math.min(heldSize(state, current), split.canary) : split.canary,
  };
  const old = oldRevisions(state)
    .toReversed()
    .map((revision) => ({ revision, size: held ? Math.min(heldSize(state, revision), limits.replicas) : 0 }));
  const planned = held ? heldStableSize(state, [canary, ...old]) : split.stable;
  // The stable's pods may yet recover, so a revision takes their room only once one of its own has worked.
  const claim = current.available > 0 ? canary.size : Math.min(1, canary.size);
  const stableSize = yieldIfUnhealthy(state, Math.max(planned, standIns(state)), claim);
  return {
    targets: [{ revision: stable, size: stableSize }, canary, ...old],
    // A step that leaves the stable no pods would leave its Service no endpoints.
    backends: {
      stable: planned === 0 && canary.size > 0 ? current : stable,
      canary: canaryBackend(state, canary.size),
    },
    split: NO_SPLIT,
  };
}

/**
 * Scaling from 10 pods to 1 would give every request to a candidate that has one. So under a policy's hold it loses pods in
 * proportion. Where that does not come out even it keeps the odd pod to be measured, unless it awaits approval.
 */
function heldSize(state: ObservedState, revision: Revision): number {
  const [{ size, sizedFor = 0 }, { replicas }] = [revision, state.limits];
  // Kubernetes has started these pods, for a Deployment that was replaced without Serin's marks.
  if (isHeldByPolicy(state) && revision.isHeld === false) return 0;
  if (!isHeldByPolicy(state) || replicas >= sizedFor) return size;
  const round = state.holds.some(({ reason }) => reason === 'approval') ? Math.floor : Math.ceil;
  return clamp(round((size * replicas) / sizedFor), 0, replicas - 1);
}

/** While the update is held, only the stable follows a change of N. */
function heldStableSize({ stable, limits }: ObservedState, others: Target[]): number {
  const taken = sum(others, (target) => target.size);
  return Math.max(0, clamp(stable.size, limits.replicas - taken, Math.min(limits.replicas, mostPods(limits) - taken)));
}

/**
 * The stable pods that stand in for new ones that are not yet available. When N rises from 4 to 8 and the new revision never
 * starts, the stable grows to 8 − maxUnavailable though its target is 0, or scaling would buy only broken pods.
 */
function standIns({ stable, revisions, limits }: ObservedState): number {
  const shortfall =
    fewestAvailable(limits) - sum(revisions, (revision) => (revision === stable ? 0 : revision.available));
  const rose = limits.replicas > (stable.sizedFor ?? limits.replicas);
  return rose ? shortfall : Math.min(stable.size, shortfall);
}
