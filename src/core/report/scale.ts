// What an autoscaler sees through the scale subresource. A routed canary that is not dynamic runs up to 2N pods for N pods'
// worth of traffic, and an autoscaler that counted them all would chase its own tail.

import { HORIZONTAL_POD_AUTOSCALER, ROLLOUT, VERTICAL_POD_AUTOSCALER } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import { formatSelector } from '../../api/selector.ts';
import type { Revision } from '../../workloads/workload.ts';
import { sum } from '../model/limits.ts';
import { activeOf } from '../model/selection.ts';
import { shareOf } from '../model/shares.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { isUpdating, type ObservedState } from '../model/state.ts';

interface Metric {
  type: string;
  resource?: { name: string };
  containerResource?: { name: string };
  object?: { target?: { type?: string } };
  external?: { target?: { type?: string } };
}

interface Autoscaler extends KubeObject {
  spec?: {
    scaleTargetRef?: { kind: string; name: string };
    targetRef?: { kind: string; name: string };
    metrics?: Metric[];
  };
}

/**
 * - `load` is shared out among the pods that serve, so it must be summed over all of them.
 * - `memory` is there in idle pods too, and `value` is multiplied by the number of pods selected, so both want one set of N.
 * - `average` depends on `status.HPAReplicas` alone.
 */
export type Signal = 'load' | 'memory' | 'value' | 'average';

export interface ScaleStatus {
  fields: Pick<RolloutStatus, 'HPAReplicas' | 'selector'>;
  /** No selector suits all of the autoscalers' metrics. */
  warning?: string | undefined;
}

const CONFLICT =
  'An autoscaler mixes a metric that needs all pods counted (CPU, Pods or a VerticalPodAutoscaler) with one that does not ' +
  '(memory or a Value target), so it may add too many pods during this update. Set dynamicStableScale: true to cure that.';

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
  const all = choice === 'All' || blind || signals.has('load');
  const one = (signals.has('memory') && busiest(state)) || stable;
  return {
    fields: { HPAReplicas: stable.reported.pods, selector: selectorFor(state, all ? undefined : one) },
    warning: blind ? BLIND : all && (signals.has('memory') || signals.has('value')) ? CONFLICT : undefined,
  };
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

export function signalsOf({ list, canRead, rollout }: Pick<Snapshot, 'list' | 'canRead' | 'rollout'>): Set<Signal> {
  const { namespace = '', name } = rollout.metadata;
  const targetsRollout = ({ spec }: Autoscaler): boolean => {
    const target = spec?.scaleTargetRef ?? spec?.targetRef;
    return target?.kind === ROLLOUT.kind && target.name === name;
  };
  const horizontal = (list(HORIZONTAL_POD_AUTOSCALER, namespace) as Autoscaler[]).filter(targetsRollout);
  // Most clusters have none, and so no role that grants them.
  const vertical = (
    (canRead(VERTICAL_POD_AUTOSCALER) ? list(VERTICAL_POD_AUTOSCALER, namespace) : []) as Autoscaler[]
  ).filter(targetsRollout);
  // An autoscaler that names no metric scales on CPU.
  const signals = horizontal.flatMap(({ spec }): Signal[] =>
    spec?.metrics?.length ? spec.metrics.map(signalOf) : ['load'],
  );
  return new Set(vertical.length > 0 ? [...signals, 'load'] : signals);
}

function signalOf({ resource, containerResource, object, external }: Metric): Signal {
  const outside = object ?? external;
  if (outside) return outside.target?.type === 'Value' ? 'value' : 'average';
  return (resource ?? containerResource)?.name === 'memory' ? 'memory' : 'load';
}
