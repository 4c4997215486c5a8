// Where requests go, read from Services and routers' objects and never from the Rollout's status.

import type { Ref } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { routersOf } from '../../routers/index.ts';
import type { Arm, Reading, RouteObject, Routing, Selector, Splitter } from '../../routers/router.ts';
import type { Answer, Snapshot } from '../decision.ts';
import { merged } from '../merged.ts';
import { LANES, managedServices, routingOf, type StableSide, servicesOf } from './routing.ts';
import { serviceSelector } from './service.ts';
import { type Stamp, stampOf } from './stamp.ts';

/** A pass that takes longer than this from its decision to its last write has been cut off by request time limits. */
const LONGEST_PASS_MS = 120_000;

/** Whether an object's last change has had time to reach every proxy. */
export interface Settling {
  /** Undefined when it is missing or tells of another split, which starts the wait afresh. */
  stamp: Stamp | undefined;
  /** Infinity until there is a stamp that needs no more confirmation. */
  settlesAt: number;
  settled: boolean;
}

export interface LiveSplitter extends Splitter, Settling {
  /** What the router says of the object as it stands. Undefined where it cannot say. */
  confirmation: Answer | undefined;
  /** Set for an object that exists for this managed route alone, and so has no weights. */
  onlyRoute?: string;
}

export interface LiveSelector extends Selector, Settling {
  /** Each of its lanes has had a hash, so no other workload's pods can be serving through it. */
  adopted: boolean;
}

export interface Traffic {
  total: number;
  services: Routing['services'];
  /** None in a basic canary. */
  splitters: LiveSplitter[];
  selectors: LiveSelector[];
  /** The experiments' arms that the objects may name. */
  arms: readonly Arm[];
  settleMs: number;
  /** A router fails requests when the stable lane has no pods, even at no weight. */
  needsStablePod: boolean;
  /** The stamp's words for a split. They stay the same when `pingPong` swaps the lanes. */
  describeSplit(split: Pick<Splitter, 'weights' | 'routes' | 'arms' | 'fixed'>): string;
}

export function observeTraffic(
  snapshot: Snapshot,
  rollout: Rollout,
  stableSide: StableSide,
  arms: readonly Arm[] = [],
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

  const own = managedServices(rollout, stableSide).map(({ lane, name }) =>
    serviceSelector(snapshot, rollout, lane, name),
  );
  const readings: Reading[] = routing
    ? routers.map((router) => router.read(merged(routing, { arms }), snapshot.get, snapshot.list))
    : [];
  const selectors = [...own, ...readings.flatMap((reading) => reading.selectors)].map((selector) => ({
    adopted:
      Object.values(selector.hashes).every(Boolean) ||
      rollout.status?.serin?.adopted?.includes(selector.ref.name) === true,
    ...selector,
    ...settling(snapshot, selector, describeSelection(selector), settleMs),
  }));
  const live = (splitter: Splitter): LiveSplitter => ({
    confirmation: confirmationOf(snapshot, splitter),
    ...splitter,
    ...settling(snapshot, splitter, describeSplit(splitter), settleMs),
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
  return { total, services, splitters, selectors, arms, settleMs, needsStablePod, describeSplit };
}

function asSplitter({ ref, object, route, live, withRoutes }: RouteObject): Splitter {
  return { ref, object, weights: [], routes: live ? [route] : [], withSplit: ({ routes }) => withRoutes(routes) };
}

/** The stamp's words for what a selector selects. */
export function describeSelection({ hashes, arms = [] }: Pick<Selector, 'hashes' | 'arms'>): string {
  const lanes = LANES.filter((lane) => lane in hashes).map((lane) => hashes[lane] ?? '*');
  return [...lanes, ...arms.toSorted()].join(' ');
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
  if (!stamp || stamp.pending) return { stamp, settlesAt: Number.POSITIVE_INFINITY, settled: false };
  // The stamp has the time of the decision. The write landed between then and the first sight of it.
  const landedBy = Math.min(snapshot.stampSeenAt(ref, stamp), stamp.at + LONGEST_PASS_MS);
  const settlesAt = landedBy + settleMs;
  return { stamp, settlesAt, settled: settlesAt <= snapshot.now };
}

function confirmationOf(snapshot: Snapshot, { ref, confirmed }: Splitter): Answer | undefined {
  if (confirmed === undefined) return undefined;
  if (typeof confirmed === 'boolean') return { confirmed, message: '' };
  return snapshot.answer(ref) ?? { confirmed: false, message: '' };
}
