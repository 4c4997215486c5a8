import { isHeld } from '../model/holds.ts';
import { type Intent, NO_SPLIT } from '../model/intent.ts';
import { touches } from '../model/shares.ts';
import { isPromoting, isUpdating, type ObservedState } from '../model/state.ts';
import { retiredTargets } from './delays.ts';
import { canaryBackend, restingSize } from './shared.ts';

/** The active Service is the stable backend and always has all the traffic. The preview Service is the canary backend. */
export function blueGreenIntent(state: ObservedState): Intent {
  const { current, stable, limits, traffic, strategy } = state;
  if (!isUpdating(state)) {
    return {
      targets: [{ revision: stable, size: restingSize(state) }, ...retiredTargets(state)],
      backends: { stable, canary: isKeptForInspection(state) ? current : stable },
      split: NO_SPLIT,
    };
  }

  const held = isHeld(state, 'growth');
  const switching = isPromoting(state) && (!held || touches(traffic, 'stable', current.hash));
  const planned =
    switching || limits.replicas === 0 ? limits.replicas : (strategy.blueGreen?.previewReplicaCount ?? limits.replicas);
  const size = held && !switching ? Math.min(current.size, planned) : planned;
  return {
    // The stable follows N to the end, so that an abort has somewhere to land.
    targets: [{ revision: stable, size: limits.replicas }, { revision: current, size }, ...retiredTargets(state)],
    backends: { stable: switching ? current : stable, canary: canaryBackend(state, size) },
    split: NO_SPLIT,
  };
}

/** The preview Service stays on an aborted revision for as long as its pods are kept. */
function isKeptForInspection({ update, current, traffic, now }: ObservedState): boolean {
  const kept = current.size > 0 && (current.scaleDownAt ?? Number.POSITIVE_INFINITY) > now;
  return update.phase === 'aborted' && kept && touches(traffic, 'canary', current.hash);
}
