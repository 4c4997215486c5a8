import type { RolloutStatus } from '../../api/rollout.ts';
import { conditionOf } from '../model/conditions.ts';
import { guardSettingsOf, type PodInterest, STABLE_CRASHING } from '../model/guard.ts';
import { isUpdating, type ObservedState } from '../model/state.ts';

/** A fleet has far more pods than revisions, so pods are watched during an update alone. */
export function podInterestOf(state: ObservedState, { conditions }: RolloutStatus): PodInterest | undefined {
  const { rollout, current, stable } = state;
  if (!guardSettingsOf(rollout)) return undefined;
  if (isUpdating(state)) return { mode: 'watch', hashes: [stable.hash, current.hash] };
  const isInTrouble =
    conditionOf(conditions, STABLE_CRASHING) !== undefined ||
    conditionOf(conditions, 'Progressing')?.reason === 'ProgressDeadlineExceeded';
  return { mode: 'list', hash: stable.hash, size: stable.size, ready: stable.reported.ready, isInTrouble };
}

/** A promotion cannot be taken back, so it does not rest on a watch that may have missed a crash. */
export function promotesUnderGuard({ rollout, current, stable }: ObservedState): boolean {
  const { stableRS, promoteFull } = rollout.status ?? {};
  const promotes = current === stable && stableRS !== undefined && stableRS !== current.hash;
  return promotes && !promoteFull && current.size > 0 && guardSettingsOf(rollout) !== undefined;
}
