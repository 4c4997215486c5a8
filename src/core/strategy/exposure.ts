// How far a step would expose the candidate, which decides whether it needs approval.

import { experimentSize } from '../checks/specs.ts';
import { targetOf } from '../model/intent.ts';
import { type Share, sum } from '../model/limits.ts';
import { type AppliedPolicy, lacksApproval } from '../model/policy.ts';
import { canaryWeight } from '../model/shares.ts';
import { currentStep, isPromoting, isUpdating, type ObservedState } from '../model/state.ts';
import { settingsAt } from '../model/steps.ts';
import { NO_ROUTING, routingDigest } from '../observe/routing-change.ts';
import { intentOf } from './intent.ts';
import { weightAt } from './routed.ts';

const EVERYTHING: Share = { weight: 1, total: 1 };

/** The policies that keep the update from its present step, for want of approval. */
export function unapprovedAt(state: ObservedState): AppliedPolicy[] {
  const lacking = isUpdating(state) ? state.policy.applied.filter(lacksApproval) : [];
  if (lacking.length === 0) return [];
  // Other holds are left out, so that they make no approval come and go.
  const { weight, total } = exposureOf({ ...state, holds: [] });
  return lacking.filter(({ spec }) => weight * 100 > (spec.approval?.aboveWeight ?? 0) * total);
}

function exposureOf(state: ObservedState): Share {
  const intent = intentOf(state);
  const { rollout, strategy, update, current, limits, traffic } = state;
  if (state.policy.isStrategyKept || isPromoting(state) || intent.backends.stable === current) return EVERYTHING;
  const experiments = (currentStep(state)?.experiment?.templates ?? []).filter(({ specRef }) => specRef !== 'stable');
  const pods = targetOf(intent, current).size;
  const extra = sum(experiments, (template) => experimentSize(rollout, template) ?? 1);
  // A preview or canary Service that has been named since the last promotion could be the one that has all the requests.
  const routing = routingDigest(rollout);
  if (routing !== NO_ROUTING && routing !== releasedRouting(state) && pods + extra > 0) return EVERYTHING;
  if (!strategy.routed) {
    // Stable pods that only stand in for new ones are about to go.
    const all = Math.min(
      limits.replicas + 1,
      sum(intent.targets, ({ size }) => size),
    );
    return { weight: pods + extra, total: all + extra };
  }
  const settings = settingsAt(strategy.canary, update.step);
  // A header route or a mirror can match every request.
  if (settings.routes.length > 0) return EVERYTHING;
  const inherited = intent.detour === 'takeover' ? canaryWeight(traffic) : 0;
  const own = strategy.blueGreen ? 0 : Math.max(weightAt(state, settings), inherited);
  return { weight: own + sum(experiments, ({ weight = 0 }) => weight), total: traffic.total };
}

/** That of the last promotion or, for a Rollout that a policy has only just come to bind, of that moment. */
export function releasedRouting({ rollout, faults }: ObservedState): string {
  return (
    rollout.status?.serin?.policy?.routing ?? (faults.lostStatus === undefined ? routingDigest(rollout) : NO_ROUTING)
  );
}
