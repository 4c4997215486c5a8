// What the rules ask about a Rollout that releases a StatefulSet or DaemonSet, whose pods are replaced and not added.

import { isStatefulSet, type StatefulSet } from '../../api/in-place/objects.ts';
import { DEFAULT_TOPOLOGY_KEY } from '../../workloads/pod-owner/daemon-set.ts';
import type { Slot } from '../../workloads/pod-owner/placement.ts';
import { lowestUpdated } from '../../workloads/pod-owner/stateful-set.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { ObservedPlacement } from './placement.ts';
import type { ObservedState } from './state.ts';

export type WithPlacement<State extends ObservedState = ObservedState> = State & { placement: ObservedPlacement };

/** The slots that are to run another pod, the most urgent first, and the revision of each one's next. */
export type Replacements = ReadonlyMap<Slot, Revision>;

export function hasPlacement<State extends ObservedState>(state: State): state is WithPlacement<State> {
  return state.placement !== undefined;
}

export function statefulSetOf({ placement: { owner } }: WithPlacement): StatefulSet | undefined {
  return isStatefulSet(owner) ? owner : undefined;
}

/** Whether a pod that has left the stable revision goes back only if the stable's template is applied again. */
export function neverDowngrades({ rollout }: Pick<ObservedState, 'rollout'>): boolean {
  return rollout.spec.workloadRef?.onAbort === 'Hold';
}

/** Under `onAbort: Hold`, the ordinal from which no pod may come back on the stable revision, even if it is deleted. */
export function updatedFrom(state: WithPlacement): number | undefined {
  const { placement, stable } = state;
  const applies = statefulSetOf(state) && neverDowngrades(state) && placement.templateHash !== stable.hash;
  return applies ? lowestUpdated(placement, stable.hash) : undefined;
}

/** Whether an abort is in force, if only for a template that could not start, and asks for the stable's pods back. */
export function mustRestore(state: ObservedState): boolean {
  const { phase, abortedTemplate } = state.update;
  return (phase === 'aborted' || abortedTemplate !== undefined) && !neverDowngrades(state);
}

/** Nodes without the label are one zone. Undefined where the node is not known, so that it could be in any. */
export function zoneOf(state: WithPlacement, { node }: Slot): string | undefined {
  const { topologyKey = DEFAULT_TOPOLOGY_KEY } = state.strategy.canary;
  if (statefulSetOf(state) || topologyKey === '') return '';
  return node && (node.metadata.labels?.[topologyKey] ?? '');
}
