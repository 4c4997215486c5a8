// What an autoscaler sees through the scale subresource. A routed canary that is not dynamic runs up to 2N pods for N pods'
// worth of traffic, and an autoscaler that counted them all would chase its own tail.

import { HORIZONTAL_POD_AUTOSCALER } from '../../api/kinds.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import { formatSelector } from '../../api/selector.ts';
import type { Revision } from '../../workloads/workload.ts';
import { deploymentOf } from '../model/in-place.ts';
import { sum } from '../model/limits.ts';
import { activeOf } from '../model/selection.ts';
import { shareOf } from '../model/shares.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { isUpdating, type ObservedState } from '../model/state.ts';
import { type Signal, signalsOf } from '../observe/autoscalers.ts';

export interface ScaleStatus {
  fields: Pick<RolloutStatus, 'HPAReplicas' | 'selector'>;
  /** No selector suits all of the autoscalers' metrics. */
  warning?: string | undefined;
}

const CONFLICT =
  'An autoscaler mixes a metric that needs all pods counted (CPU, Pods or a VerticalPodAutoscaler) with one that does not ' +
  '(memory or a Value target), so it may add too many pods during this update. Set dynamicStableScale: true to cure that.';

const CONFLICT_IN_PLACE =
  "An autoscaler with a memory or Value metric counts all of the Deployment's pods, so it may add too many during this update. " +
  'Remove dynamicStableScale and scaleDownDelaySeconds to cure that.';

const BLIND =
  'Serin cannot list HorizontalPodAutoscalers, so any autoscaler is shown all pods and may add too many. ' +
  'Grant it list and watch on them, or set scaleSelector.';

export function scaleStatus(snapshot: Snapshot, state: ObservedState): ScaleStatus {
  const {
    revisions,
    stable,
    strategy: { canary },
  } = state;
  if (state.strategy.blueGreen) {
    const active = activeOf(state);
    return { fields: { HPAReplicas: active.reported.pods, selector: selectorFor(state, active) } };
  }
  const hasOthers =
    isUpdating(state) ||
    revisions.some((revision) => revision !== stable && revision.size + revision.reported.pods > 0);
  if (!state.strategy.routed || state.strategy.dynamic || !hasOthers) {
    return {
      fields: { HPAReplicas: sum(revisions, ({ reported }) => reported.pods), selector: selectorFor(state, undefined) },
    };
  }
  const choice = canary.scaleSelector ?? 'Auto';
  const blind = choice === 'Auto' && !snapshot.canRead(HORIZONTAL_POD_AUTOSCALER);
  const signals = choice === 'Auto' && !blind ? signalsOf(snapshot) : new Set<Signal>();
  const isInPlace = deploymentOf(state) !== undefined;
  const all = isInPlace || choice === 'All' || blind || signals.has('load');
  const conflict = isInPlace ? CONFLICT_IN_PLACE : CONFLICT;
  const one = (signals.has('memory') && busiest(state)) || stable;
  return {
    fields: { HPAReplicas: stable.reported.pods, selector: selectorFor(state, all ? undefined : one) },
    warning: blind ? BLIND : all && (signals.has('memory') || signals.has('value')) ? conflict : undefined,
  };
}

/**
 * In place, an `AverageValue` metric is divided by the Deployment's `status.replicas`, and within its tolerance the HPA asks for
 * just that many. Pods that a router or a Service keeps in reserve would ratchet it up, so under such an HPA the status stops at N.
 */
export function mostPodsShown(snapshot: Snapshot, { strategy, limits }: ObservedState): number {
  const hasReserve = (strategy.routed || strategy.blueGreen) && snapshot.canRead(HORIZONTAL_POD_AUTOSCALER);
  return hasReserve && signalsOf(snapshot).has('average') ? limits.replicas : Number.POSITIVE_INFINITY;
}

/** The canary, once it has N pods and most of the traffic. */
function busiest({ current, limits, traffic }: ObservedState): Revision | undefined {
  const { weight, total } = shareOf(traffic, current.hash);
  return current.available >= limits.replicas && weight * 2 > total ? current : undefined;
}

function selectorFor({ rollout, workload }: ObservedState, revision: Revision | undefined): string {
  const selector = rollout.spec.selector ?? {};
  return formatSelector(
    revision
      ? { ...selector, matchLabels: { ...selector.matchLabels, [workload.hashLabel]: revision.hash } }
      : selector,
  );
}
