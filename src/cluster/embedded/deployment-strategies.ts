// The sizes that the Deployment controller gives to ReplicaSets.

import type { ReplicaSet } from '../../api/objects.ts';
import { rollingLimits } from '../../workloads/deployment/settings.ts';
import { ApiError } from '../port.ts';
import { type Sync, total } from './deployment-sync.ts';

const sizeOf = ({ spec }: ReplicaSet): number => spec.replicas;
const availableIn = ({ spec, status }: ReplicaSet): number => Math.min(spec.replicas, status?.availableReplicas ?? 0);

/** One step of it. The new ReplicaSet grows if it can, and only otherwise do the old ones shrink. */
export function rollingUpdate(sync: Sync): void {
  const { replicas, deployment, new: current } = sync;
  const { maxSurge, maxUnavailable } = rollingLimits(deployment, replicas);
  const room = Math.max(0, replicas + maxSurge - total(sync.all, sizeOf));
  const size = Math.min(replicas, (current?.spec.replicas ?? 0) + room);
  if (!current) sync.createNew(size);
  else if (size !== sizeOf(current)) sync.resize(current, size);
  else shrinkOld(sync, current, replicas - maxUnavailable);
}

/** The real controller overlooks a refusal here, and goes on to write the status. */
function shrinkOld(sync: Sync, current: ReplicaSet, fewest: number): void {
  const shrinkBy = (most: number, spare: (replicaSet: ReplicaSet) => number): void => {
    let left = most;
    for (const old of sync.old) {
      const pods = Math.min(left, spare(old));
      if (pods > 0) sync.resize(old, sizeOf(old) - pods);
      left -= pods;
    }
  };
  try {
    shrinkBy(total(sync.old, sizeOf) + availableIn(current) - fewest, (old) => sizeOf(old) - availableIn(old));
    shrinkBy(total(sync.all, availableIn) - fewest, sizeOf);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
  }
}

export function recreate(sync: Sync): void {
  for (const old of sync.old) if (sizeOf(old) > 0) sync.resize(old, 0);
  if (total(sync.old, ({ status }) => status?.replicas) > 0) return;
  const current = sync.new;
  if (!current) sync.createNew(sync.replicas);
  else if (sizeOf(current) !== sync.replicas) sync.resize(current, sync.replicas);
}

/** Follows a change of `spec.replicas`. In the middle of an update each ReplicaSet keeps its proportion. */
export function scale(sync: Sync): void {
  const { replicas, deployment, active, new: current } = sync;
  if (active.length < 2) {
    const only = active[0] ?? current ?? sync.all.at(-1);
    if (only && sizeOf(only) !== replicas) sync.resize(only, replicas);
    return;
  }
  const most = replicas === 0 ? 0 : replicas + rollingLimits(deployment, replicas).maxSurge;
  const [largest, ...others] = active.toSorted((a, b) => sizeOf(b) - sizeOf(a)) as [ReplicaSet, ...ReplicaSet[]];
  const shareOf = (each: ReplicaSet): number => Math.floor((sizeOf(each) * most) / total(active, sizeOf));
  sync.resize(largest, most - total(others, shareOf));
  for (const other of others) sync.resize(other, shareOf(other));
}
