// Where requests go, read from Services and routers' objects and never from the Rollout's status.

import { type Ref, refKey, SERVICE } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import { routersOf } from '../../routers/built-in/index.ts';
import { isInAny } from '../../routers/collections.ts';
import type { OnFault } from '../../routers/faults.ts';
import {
  type ExperimentBackend,
  type List,
  type Reading,
  type RouteObject,
  type Router,
  type Routing,
  type Selector,
  type Splitter,
  UnusableObject,
} from '../../routers/router.ts';
import { BACKENDS } from '../../routers/weights.ts';
import { managedServices, routingOf, type StableSide, servicesOf } from '../model/routing.ts';
import type { Answer, Snapshot } from '../model/snapshot.ts';
import { stampOf } from '../model/stamp.ts';
import {
  describeSelection,
  type LiveSelector,
  type LiveSplitter,
  type LostObject,
  removedHashes,
  type Settling,
  type Traffic,
} from '../model/traffic.ts';
import { serviceSelector } from './service.ts';

/** A pass that takes longer than this from its decision to its last write has been cut off by request time limits. */
const LONGEST_PASS_MS = 120_000;

/** The router sees only the collections that it has named, so no other route in the namespace brings a pass. */
function readRouter(router: Router, routing: Routing, snapshot: Snapshot, onFault: OnFault): Reading {
  const list: List = (kind, namespace) =>
    snapshot.list(kind, namespace, isInAny(router.lists?.(routing) ?? [], kind, namespace));
  return router.read(routing, snapshot.get, list, onFault);
}

/** It goes on with the objects that remain, so that a fault in one stops no retreat. */
export function observeTraffic(
  snapshot: Snapshot,
  rollout: Rollout,
  stableSide: StableSide,
  arms: readonly ExperimentBackend[] = [],
): Traffic {
  const routing = routingOf(rollout, stableSide, snapshot.options.verifyWeights);
  const routers = routing ? routersOf(routing.config, snapshot.options.plugins?.routers) : [];
  const total = routing?.total ?? 100;
  const services = servicesOf(rollout, stableSide);
  const settleMs = (routing?.config.settleSeconds ?? snapshot.options.settleSeconds) * 1000;
  const describeSplit: Traffic['describeSplit'] = ({ weights, routes, arms = {}, fixed }) => {
    const distinct = new Set(weights.map((weight) => (stableSide === 'pong' && !fixed ? total - weight : weight)));
    const shares = Object.entries(arms).map(([service, weight]) => `${service}=${weight}`);
    return [...distinct, ...routes.toSorted(), ...shares.sort()].join(' ');
  };

  const faults: UnusableObject[] = [];
  const onFault = (fault: UnusableObject): void => void faults.push(fault);
  const named = managedServices(rollout, stableSide);
  const own = named.flatMap(({ backend, name }) =>
    attempt(() => serviceSelector(snapshot, rollout, backend, name, onFault, snapshot.workload.hashLabel), onFault),
  );
  const readings: Reading[] = routing
    ? routers.flatMap((router) => attempt(() => readRouter(router, { ...routing, arms }, snapshot, onFault), onFault))
    : [];
  const selectors = [...own, ...readings.flatMap((reading) => reading.selectors)].map((selector) =>
    liveSelector(snapshot, rollout, selector, settleMs),
  );
  const live = (splitter: Splitter): LiveSplitter => ({
    confirmation: confirmationOf(snapshot, splitter),
    ...splitter,
    refused: snapshot.isRefused(splitter.ref),
    ...settling(snapshot, splitter, describeSplit(splitter), settleMs),
    // Proxies may go on with any earlier version of an object that has been turned down.
    ...(splitter.rejection !== undefined && { settlesAt: Number.POSITIVE_INFINITY, settled: false }),
  });
  const splitters = readings.flatMap((reading) => [
    ...reading.splitters.map(live),
    ...(reading.routeObjects ?? []).map((each) => ({
      ...live(asSplitter(each)),
      onlyRoute: each.route,
      // It is absent most of the time, and is deleted only after it has settled.
      ...(!each.object && { settlesAt: 0, settled: true }),
    })),
  ]);
  const needsStablePod = routers.some((router) => router.needsStablePod);
  const stableOnlyRules = readings.flatMap((reading) => reading.stableOnlyRules ?? []);
  const isRead = ({ ref }: UnusableObject): boolean =>
    [...splitters, ...selectors].some((each) => refKey(each.ref) === refKey(ref));
  const lost = faults.filter((fault) => !isRead(fault)).map(({ ref }) => lostObject(snapshot, ref, settleMs));
  const closedBackends = BACKENDS.filter(
    (backend) =>
      lost.some(({ ref }) => ref.kind === SERVICE && ref.name === services[backend]) ||
      (routing !== undefined && !selectors.some(({ hashes }) => backend in hashes)),
  );
  return {
    total,
    services,
    splitters,
    selectors,
    experimentBackends: arms,
    faults,
    lost,
    closedBackends,
    stableOnlyRules,
    settleMs,
    needsStablePod,
    describeSplit,
  };
}

function liveSelector(snapshot: Snapshot, rollout: Rollout, selector: Selector, settleMs: number): LiveSelector {
  const { ref, object, hashes } = selector;
  const adopted = Object.values(hashes).every(Boolean) || rollout.status?.serin?.adopted?.includes(ref.name) === true;
  const stamp = stampOf(object, rollout);
  const removed = adopted && stamp ? removedHashes(hashes, stamp.to) : undefined;
  const live = settling(snapshot, selector, describeSelection(selector), settleMs);
  const before = stamp && removed ? settling(snapshot, selector, stamp.to, settleMs) : live;
  const hasSettled = before.settled || (before.stamp?.restored && !before.stamp.pending);
  return { adopted, ...selector, ...live, removed, settledOn: hasSettled ? { ...hashes, ...removed } : undefined };
}

function attempt<T>(read: () => T, onFault: (fault: UnusableObject) => void): T[] {
  try {
    return [read()];
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    onFault(error);
    return [];
  }
}

/** Proxies go on using a deleted object for a while, and nothing records when it went. So the wait counts from first sight. */
export function lostObject(snapshot: Snapshot, ref: Ref, settleMs: number): LostObject {
  const [read] = attempt(
    () => ({ object: snapshot.get(ref) }),
    () => {},
  );
  // A Service that can be read, and is lost all the same, selects another Rollout's pods.
  const unreadable = !read || (read.object !== undefined && ref.kind !== SERVICE);
  const settlesAt = snapshot.stampSeenAt(ref, { to: 'lost', at: 0 }) + settleMs;
  return { ref, object: read?.object, unreadable, settlesAt, settled: settlesAt <= snapshot.now };
}

function asSplitter({ ref, object, route, live, withRoutes }: RouteObject): Splitter {
  return { ref, object, weights: [], routes: live ? [route] : [], withSplit: ({ routes }) => withRoutes(routes) };
}

function settling(
  snapshot: Snapshot,
  { ref, object }: { ref: Ref; object: KubeObject | undefined },
  to: string,
  settleMs: number,
): Settling {
  const found = object && stampOf(object, snapshot.rollout);
  // A stamp from the future is another clock's, and would hold everything up.
  const stamp = found?.to === to && found.at <= snapshot.now + LONGEST_PASS_MS ? found : undefined;
  if (!object || !stamp || stamp.pending) return { stamp, settlesAt: Number.POSITIVE_INFINITY, settled: false };
  // The stamp has the time of the decision. The write landed between then and the first sight of it.
  // An object that has been restored with its stamp is new to the proxies all the same.
  const { uid, creationTimestamp } = object.metadata;
  const seenAt = snapshot.stampSeenAt(ref, { to: `${to} ${uid}`, at: stamp.at });
  const landedBy = Math.min(seenAt, Math.max(stamp.at, parseTime(creationTimestamp) ?? 0) + LONGEST_PASS_MS);
  const settlesAt = landedBy + settleMs;
  return { stamp, settlesAt, settled: settlesAt <= snapshot.now };
}

function confirmationOf(snapshot: Snapshot, { ref, confirmed, rejection = '' }: Splitter): Answer | undefined {
  if (confirmed === undefined) return undefined;
  if (typeof confirmed === 'boolean') return { confirmed, message: rejection };
  return snapshot.answer(ref) ?? { confirmed: false, message: '' };
}
