import type { RolloutStatus } from '../../api/rollout.ts';
import { conditionOf } from '../model/conditions.ts';
import { guardSettingsOf, type PodInterest, STABLE_CRASHING } from '../model/guard.ts';
import { isUpdating, type ObservedState } from '../model/state.ts';
import type { Evaluation } from '../report/decision.ts';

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

/** Neither a promotion nor blue-green's switch of all the traffic rests on a watch that may have missed a crash. */
export function needsEveryCrash({ state, gate }: Evaluation): boolean {
  const { rollout, current, stable, strategy } = state;
  const { stableRS, promoteFull } = rollout.status ?? {};
  if (!stableRS || stableRS === current.hash || promoteFull || current.size === 0 || !guardSettingsOf(rollout))
    return false;
  const switches = gate.moves.some(
    (move) => move.kind === 'select' && move.backend === 'stable' && move.revision === current,
  );
  return current === stable || (strategy.blueGreen !== undefined && switches);
}
