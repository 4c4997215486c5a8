// Scaling for a Rollout whose strategy Serin has never been able to run, so that it cannot tell where the traffic goes.
import { REPLICA_SET, refTo } from '../../api/kinds.ts';
import { DESIRED_REPLICAS, POD_HASH } from '../../api/labels.ts';
import type { Rollout } from '../../api/rollout.ts';
import { sum } from '../capacity/limits.ts';
import { patchWrite, type Snapshot, type Write } from '../decision.ts';
import { replicaSetsNamedFor, sizedFor } from '../rollout/revisions.ts';
import { stableOnRecord } from '../rollout/stable-record.ts';
import { scalingEvent } from './scaling-event.ts';

/** A stable that has every pod follows N. Beside another revision's pods it only grows, by as much as N has risen. */
export function scaleStableAlone(snapshot: Snapshot): Write[] {
  const replicaSets = replicaSetsNamedFor(snapshot);
  const { spec, status } = snapshot.rollout as Partial<Rollout>;
  const replicas = spec?.replicas;
  const hash = status?.stableRS ?? stableOnRecord(replicaSets);
  const stable = replicaSets.find(({ metadata }) => hash && metadata.labels?.[POD_HASH] === hash);
  if (!stable || stable.metadata.deletionTimestamp || replicas === undefined || !(replicas >= 0)) return [];
  const from = stable.spec.replicas;
  const others = sum(replicaSets, (each) => each.spec.replicas) - from;
  const risen = Math.min(replicas, from + replicas - (sizedFor(stable) ?? replicas));
  const to = others === 0 ? replicas : Math.max(from, risen);
  // A Rollout that was created paused has yet to start.
  if (to === from || (spec?.paused && sizedFor(stable) === undefined)) return [];
  const patch = { metadata: { annotations: { [DESIRED_REPLICAS]: String(replicas) } }, spec: { replicas: to } };
  return [patchWrite(refTo(REPLICA_SET, stable), stable, patch, scalingEvent(stable.metadata.name, from, to))];
}
