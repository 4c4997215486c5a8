import type { RolloutStatus } from '../../api/rollout.ts';
import type { Revision } from '../../workloads/workload.ts';
import { sizeAfter } from '../gate/pods.ts';
import { conditionOf } from '../model/conditions.ts';
import { guardSettingsOf, type PodInterest, type PodSelection, STABLE_CRASHING } from '../model/guard.ts';
import { isUpdating, type ObservedState } from '../model/state.ts';
import type { Evaluation } from '../report/decision.ts';

/** A fleet has far more pods than revisions, so pods are watched only in an update, from the candidate's first pod. */
export function podInterestOf({ state, gate }: Evaluation, { conditions }: RolloutStatus): PodInterest | undefined {
  const { rollout, current, stable, guard } = state;
  if (!guardSettingsOf(rollout)) return undefined;
  const hasPods = current.size + sizeAfter(gate.moves, current) > 0 || guard.record !== undefined;
  if (isUpdating(state) && hasPods) return { mode: 'watch', ...selectionOf(state, [stable, current]) };
  const isInTrouble =
    conditionOf(conditions, STABLE_CRASHING) !== undefined ||
    conditionOf(conditions, 'Progressing')?.reason === 'ProgressDeadlineExceeded';
  return {
    mode: 'list',
    ...selectionOf(state, [stable]),
    size: stable.size,
    ready: stable.reported.ready,
    isInTrouble,
  };
}

function selectionOf({ workload: { hashLabel } }: ObservedState, revisions: Revision[]): PodSelection {
  const [first = {}, ...others] = revisions.flatMap(({ selector }) => (selector ? [selector.matchLabels ?? {}] : []));
  const shared = Object.entries(first).filter(
    ([key, value]) => key !== hashLabel && others.every((each) => each[key] === value),
  );
  return { hashLabel, hashes: revisions.map(({ hash }) => hash), labels: Object.fromEntries(shared) };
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
