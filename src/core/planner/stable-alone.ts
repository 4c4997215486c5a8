// Scaling for a Rollout whose strategy Serin has never been able to run, so that it cannot tell where the traffic goes.

import type { Rollout } from '../../api/rollout.ts';
import { Gate, type Write } from '../gate/gate.ts';
import { sum } from '../model/limits.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { revisionsNamedFor, stableOnRecord } from '../observe/revisions.ts';

/** A stable that has every pod follows N. Beside another revision's pods it only grows, by as much as N has risen. */
export function scaleStableAlone(snapshot: Snapshot): Write[] {
  const revisions = revisionsNamedFor(snapshot);
  const { spec, status } = snapshot.rollout as Partial<Rollout>;
  const replicas = spec?.replicas;
  const hash = status?.stableRS ?? stableOnRecord(revisions);
  const stable = revisions.find((revision) => hash && revision.hash === hash);
  if (!stable || stable.object?.metadata.deletionTimestamp || replicas === undefined || !(replicas >= 0)) return [];
  const otherPods = sum(revisions, ({ size }) => size) - stable.size;
  const risen = Math.min(replicas, stable.size + replicas - (stable.sizedFor ?? replicas));
  const size = otherPods === 0 ? replicas : Math.max(stable.size, risen);
  // A Rollout that was created paused has yet to start.
  if (size === stable.size || (spec?.paused && stable.sizedFor === undefined)) return [];
  return new Gate().writesFor({
    kind: 'scale-stable-alone',
    workload: snapshot.workload,
    stable,
    otherPods,
    replicas,
    size,
  });
}
