// A Service reaches the pods that its whole selector matches, and the hash is only one part of that.

import { describeRef } from '../../api/kinds.ts';
import type { PodMetadata } from '../../api/rollout.ts';
import type { BackendName, Selector } from '../../routers/router.ts';
import { inRole } from '../../workloads/pod-metadata.ts';
import type { Revision } from '../../workloads/workload.ts';
import { hasUnreadable, isIdle, selectorsOf, touches } from './shares.ts';
import { isUpdating, type ObservedState } from './state.ts';

/** The first label, as `key=value`, that the selector asks for in this backend and the revision's pods lack. */
export function lackingLabel(
  { strategy: { blueGreen } }: ObservedState,
  selector: Selector,
  backend: BackendName,
  { template, addedMetadata }: Revision,
): string | undefined {
  const metadata = template?.metadata;
  if (!metadata) return undefined;
  // In blue-green the pods are relabelled as the active Service moves to them.
  const { labels = {} } =
    blueGreen && backend === 'stable' ? inRole(metadata, blueGreen.activeMetadata, addedMetadata) : metadata;
  return Object.entries(selector.labels?.[backend] ?? {})
    .find(([key, value]) => labels[key] !== value)
    ?.join('=');
}

/** Whether the backend would reach the revision's pods, were it pointed at them. */
export function isSelected(state: ObservedState, backend: BackendName, revision: Revision): boolean {
  return (
    !state.traffic.closedBackends.includes(backend) &&
    selectorsOf(state.traffic, backend).every((selector) => !lackingLabel(state, selector, backend, revision))
  );
}

/** Whether a retreat must point the canary backend itself at the stable, since no weight can bring the traffic back. */
export function mustRetreatBySelector(state: ObservedState): boolean {
  const { traffic, stable } = state;
  if (isUpdating(state)) return false;
  if (hasUnreadable(traffic) || traffic.splitters.some(({ rejection }) => rejection !== undefined)) return true;
  return !isIdle(traffic) && (!isSelected(state, 'stable', stable) || traffic.splitters.some(({ refused }) => refused));
}

/** Names a Service that should lead to pods and matches none. The canary backend matters only to a candidate. */
export function describeUnselected(state: ObservedState): string | undefined {
  const expected: [BackendName, Revision][] = [['stable', state.stable]];
  if (isUpdating(state)) expected.push(['canary', state.current]);
  for (const [backend, revision] of expected) {
    for (const selector of selectorsOf(state.traffic, backend)) {
      const label = lackingLabel(state, selector, backend, revision);
      if (!label) continue;
      const cause = `${describeRef(selector.ref)} selects ${label}, which the pods of revision ${revision.number} lack`;
      return `${cause}, so it leads to none of them and gets no more traffic; remove that label from its selector`;
    }
  }
  return undefined;
}

/** Whether the canary backend is a preview Service or the spare of `pingPong`, and has no requests to lose. */
export function hasIdleService({ strategy, traffic }: ObservedState): boolean {
  return Boolean(strategy.blueGreen ?? strategy.canary.pingPong) && isIdle(traffic);
}

/** In blue-green, the revision that has the traffic. */
export function activeOf({ revisions, traffic, stable }: ObservedState): Revision {
  return revisions.find(({ hash }) => touches(traffic, 'stable', hash)) ?? stable;
}

/** The labels and annotations that the revision's pods have in its role: canary, stable, preview or active. */
export function roleMetadata(state: ObservedState, revision: Revision): PodMetadata | undefined {
  const { stable, current } = state;
  const { canary, blueGreen } = state.strategy;
  if (!blueGreen)
    return revision === stable ? canary.stableMetadata : revision === current ? canary.canaryMetadata : undefined;
  // The labels follow the switch, or an analysis after it that queries by label would measure the old pods.
  if (revision === activeOf(state) || (revision === stable && !isUpdating(state))) return blueGreen.activeMetadata;
  return revision === current ? blueGreen.previewMetadata : undefined;
}

/** The revisions whose pods the status counts as ready or available. */
export function countedRevisions(state: ObservedState): readonly Revision[] {
  return state.strategy.blueGreen ? [activeOf(state)] : state.revisions;
}
