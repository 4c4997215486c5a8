// Surge and availability: how far each revision may shrink and grow now.
import { fewestAvailable, mostPods, sum } from '../capacity/limits.ts';
import type { Intent } from '../intent/intent.ts';
import { podsOf, type Revision } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import type { Floor, Floors } from './floors.ts';

interface Row {
  revision: Revision;
  target: number;
  floor: Floor;
  size: number;
}

/** The sizes that change. Growth may use room that shrinking frees, so the shrinking must be written first. */
export function safeSizes(scene: Scene, intent: Intent, floors: Floors): Map<Revision, number> {
  const rows: Row[] = intent.targets.map((target) => ({
    revision: target.revision,
    target: target.size,
    floor: floors(target),
    size: target.revision.size,
  }));
  const cap = scene.capped ? mostPods(scene.limits) : Number.POSITIVE_INFINITY;
  const keepAvailable = scene.capped ? fewestAvailable(scene.limits) : 0;
  const capped = rows.filter((row) => !row.floor.outsideCap);
  const room = (): number => cap - sum(capped, (row) => row.size);

  /** Kubernetes removes unavailable pods first, and those cost nothing. */
  const shrink = (row: Row, to: number): void => {
    const spare = Math.max(0, sum(rows, availableIn) - keepAvailable);
    row.size = Math.min(row.size, Math.max(to, availableIn(row) - spare));
  };

  for (const row of rows.toReversed()) shrink(row, Math.max(row.target, row.floor.usual));
  for (const row of capped.toReversed()) {
    const lacking = sum(capped, shortfall) - room();
    if (lacking > 0) shrink(row, Math.max(row.target, row.floor.squeezed, row.size - lacking));
  }
  // When N falls, pods that never became available go too, even from a revision that is within its target.
  for (const row of capped.toReversed()) {
    if (room() < 0) shrink(row, Math.max(availableIn(row), row.floor.squeezed, row.size + room()));
  }
  // With no surge allowed, the room is free only once Kubernetes has told the old pods to stop.
  const draining = scene.capped && scene.limits.maxSurge === 0 && capped.some((row) => podsOf(row.revision) > row.size);
  grow(rows, draining ? 0 : Math.max(0, room()));
  return new Map(rows.filter((row) => row.size !== row.revision.size).map((row) => [row.revision, row.size]));
}

function grow(rows: Row[], room: number): void {
  let left = room;
  for (const row of rows) {
    const pods = row.floor.outsideCap ? shortfall(row) : Math.min(shortfall(row), left);
    if (!row.floor.outsideCap) left -= pods;
    if (row.revision.replicaSet && !countsRemovedPods(row.revision)) row.size += pods;
  }
}

function shortfall(row: Row): number {
  return Math.max(0, row.target - row.size);
}

function availableIn(row: Row): number {
  return Math.min(row.size, row.revision.available);
}

/** After a scale-down from 4 to 2 the status says 4 for a moment. Growing back then would make the two dead pods count again. */
function countsRemovedPods({ replicaSet, size }: Revision): boolean {
  return (replicaSet?.status?.availableReplicas ?? 0) > size;
}
