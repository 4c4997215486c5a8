// Argo Rollouts may have had a turn. It neither keeps `status.serin` up to date nor removes it.
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { conditionOf } from '../model/conditions.ts';

/** Only a controller writes these, and none moves an update on without changing one. */
export function sealOf({ currentPodHash, conditions }: RolloutStatus): string {
  const { reason, lastUpdateTime } = conditionOf(conditions, 'Progressing') ?? {};
  return [currentPodHash, reason, lastUpdateTime].join(' ');
}

/**
 * The Rollout with only as much of Serin's record as can be trusted. After another controller's turn, that is what errs on the
 * safe side. The rest would skip the gates of an update that it was not written for, or count that turn toward a deadline.
 */
export function handedOver(rollout: Rollout): Rollout {
  const { spec, status } = rollout;
  const seal = status?.serin?.seal;
  if (!status || (status.serin && (seal === undefined || seal === sealOf(status)))) return rollout;
  const {
    progress,
    fastTrack,
    stableAiling,
    formerStables,
    experimentPhase,
    strategy,
    guard,
    cause,
    lastSeen,
    ...lasting
  } = status.serin ?? {};
  // There is no telling, and a stable that counts as shrunk takes only the traffic that it has pods for.
  const mayBeShrunk = spec?.strategy?.canary?.dynamicStableScale && status.stableRS !== status.currentPodHash;
  if (!status.serin && !mayBeShrunk) return rollout;
  // Anybody who may promote can break the seal, and a policy may be what keeps that strategy in force.
  const kept = lasting.policy && { strategy };
  return {
    ...rollout,
    status: { ...status, serin: { ...lasting, ...kept, ...(mayBeShrunk && { stableShrunk: true }) } },
  };
}
