// A Service reaches the pods that its whole selector matches, and the hash is only one part of that.
import { describeRef } from '../../api/kinds.ts';
import type { BackendName, Selector } from '../../routers/router.ts';
import { inRole } from '../pods/metadata.ts';
import type { Revision } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import { hasUnreadable, isIdle, selectorsOf } from './shares.ts';

/** The first label, as `key=value`, that the selector asks for in this lane and the revision's pods lack. */
export function lackingLabel(
  { blueGreen }: Scene,
  selector: Selector,
  lane: BackendName,
  { replicaSet }: Revision,
): string | undefined {
  const metadata = replicaSet?.spec.template.metadata;
  if (!metadata) return undefined;
  // In blue-green the pods are relabelled as the active Service moves to them.
  const { labels = {} } =
    blueGreen && lane === 'stable' ? inRole(metadata, blueGreen.activeMetadata, replicaSet) : metadata;
  return Object.entries(selector.labels?.[lane] ?? {})
    .find(([key, value]) => labels[key] !== value)
    ?.join('=');
}

/** Whether the lane would reach the revision's pods, were it pointed at them. */
export function isSelected(scene: Scene, lane: BackendName, revision: Revision): boolean {
  return (
    !scene.traffic.closedLanes.includes(lane) &&
    selectorsOf(scene.traffic, lane).every((selector) => !lackingLabel(scene, selector, lane, revision))
  );
}

/** Whether a retreat must point the canary lane itself at the stable, since no weight can bring the traffic back. */
export function isRetreatStuck(scene: Scene): boolean {
  const { traffic, stable, updating } = scene;
  if (updating) return false;
  if (hasUnreadable(traffic) || traffic.splitters.some(({ rejection }) => rejection !== undefined)) return true;
  return !isIdle(traffic) && (!isSelected(scene, 'stable', stable) || traffic.splitters.some(({ refused }) => refused));
}

/** Names a Service that should lead to pods and matches none. The canary lane matters only to a candidate. */
export function describeUnselected(scene: Scene): string | undefined {
  const expected: [BackendName, Revision][] = [['stable', scene.stable]];
  if (scene.updating) expected.push(['canary', scene.current]);
  for (const [lane, revision] of expected) {
    for (const selector of selectorsOf(scene.traffic, lane)) {
      const label = lackingLabel(scene, selector, lane, revision);
      if (!label) continue;
      const cause = `${describeRef(selector.ref)} selects ${label}, which the pods of revision ${revision.number} lack`;
      return `${cause}, so it leads to none of them and gets no more traffic; remove that label from its selector`;
    }
  }
  return undefined;
}
