// A route that is taken out of the spec goes on sending the canary its share, so Serin must first take that traffic back.

import { type Ref, refKey, refTo, SERVICE } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { NO_SPLIT } from '../model/intent.ts';
import { releaseRoute } from '../model/release-route.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { stampOf } from '../model/stamp.ts';
import { type Leaving, type LiveSplitter, LONGEST_CONFIRMATION_MS, type Traffic } from '../model/traffic.ts';
import { lostObject } from './traffic.ts';

/** Undefined once the spec's strategy can take over. `observeFormer` reads the traffic under the strategy in force. */
export function leavingRoutes(
  snapshot: Snapshot,
  observeFormer: (snapshot: Snapshot) => Traffic,
  next: Traffic,
): Leaving | undefined {
  const former = observeFormer(snapshot);
  // Without the stable Service there is nowhere to take the traffic back to.
  if (former.closedBackends.includes('stable')) return undefined;
  // An object that both strategies name may have rules or managed routes that only the former one knows.
  const untended = observeFormer(withRoutesReset(snapshot, next)).splitters.filter(leadsAway);
  const isIn = (splitters: LiveSplitter[], { ref }: LiveSplitter): boolean =>
    splitters.some((other) => refKey(other.ref) === refKey(ref));
  const isBusy = (splitter: LiveSplitter): boolean =>
    isIn(next.splitters, splitter)
      ? leadsAway(splitter) && isIn(untended, splitter)
      : leadsAway(splitter) || isSettling(splitter, snapshot);

  const busy = former.splitters.filter(isBusy);
  const idle = former.splitters.filter((splitter) => !isIn(next.splitters, splitter) && !busy.includes(splitter));
  const isMarked = (splitter: LiveSplitter): boolean =>
    releaseRoute(splitter, snapshot.rollout).length > 0 && !snapshot.isRefused(splitter.ref);
  const faults = faultsOfFormer(former, next);
  const deleted = idle
    .filter(({ object }) => !object)
    .map(({ ref }) => lostObject(snapshot, ref, former.settleMs))
    .filter(({ settled }) => !settled);
  const waits = busy.length > 0 || faults.length > 0 || deleted.length > 0 || idle.some(isMarked);
  return waits ? { busy, idle, faults, deleted } : undefined;
}

function faultsOfFormer({ lost, faults }: Traffic, next: Traffic): string[] {
  const read = [...next.splitters, ...next.selectors].map(({ ref }) => refKey(ref));
  const unknown = lost
    .filter(({ ref, object, unreadable, settled }) => ref.kind !== SERVICE && (!settled || (unreadable && !object)))
    .map(({ ref }) => refKey(ref))
    .filter((key) => !read.includes(key));
  return faults.filter(({ ref }) => unknown.includes(refKey(ref))).map(({ message }) => message);
}

function leadsAway({ weights, routes, arms }: LiveSplitter): boolean {
  return weights.some((weight) => weight > 0) || routes.length > 0 || arms !== undefined;
}

function isSettling({ object, stamp, settled, rejection, refused }: LiveSplitter, { now, rollout }: Snapshot): boolean {
  // A stamp that tells of another split shows that someone else has changed the weights, and does not say when.
  if (!stamp) return object !== undefined && stampOf(object, rollout) !== undefined && !refused;
  if (settled) return false;
  return stamp.pending || rejection !== undefined ? now < stamp.at + LONGEST_CONFIRMATION_MS : true;
}

/** The cluster as it would be once the spec's strategy had sent all traffic to the stable. */
function withRoutesReset(snapshot: Snapshot, { splitters }: Traffic): Snapshot {
  const reset = new Map(splitters.map(({ ref, withSplit }) => [refKey(ref), withSplit(NO_SPLIT)]));
  const find = (ref: Ref): KubeObject | undefined => reset.get(refKey(ref));
  return {
    ...snapshot,
    get: (ref) => find(ref) ?? snapshot.get(ref),
    list: (kind, namespace, isOwn) =>
      snapshot.list(kind, namespace, isOwn).map((object) => find(refTo(kind, object)) ?? object),
  };
}
