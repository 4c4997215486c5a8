// The changes to routers' objects, Services and subsets. Each carries the move and its stamp together.

import { isDeepStrictEqual } from 'node:util';
import {
  type Change,
  deletionOf,
  normalEvent,
  patchBetween,
  type RolloutEvent,
  warningEvent,
} from '../../api/changes.ts';
import { describeRef } from '../../api/kinds.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { NO_SPLIT } from '../model/intent.ts';
import { releaseRoute } from '../model/release-route.ts';
import { stampOf, withStamp } from '../model/stamp.ts';
import { hasOtherPods, type ObservedState, yieldsToWorkload } from '../model/state.ts';
import { describeSelection, type LiveSelector, type LiveSplitter, type LostObject } from '../model/traffic.ts';
import { claimable } from '../observe/claims.ts';
import { withRoutingRecord } from '../observe/routing-record.ts';
import { ownershipChange } from './field-ownership.ts';
import { changesSplit, type Move, type MoveOf, movesOf } from './moves.ts';

export function trafficChanges(state: ObservedState, moves: readonly Move[]): Change[] {
  const { splitters, selectors, lost } = state.traffic;
  const splits = movesOf(moves, 'split');
  const released = movesOf(moves, 'release-route');
  const orOwnership = (shared: LiveSplitter | LiveSelector, changes: Change[]): Change[] =>
    changes.length > 0 || released.length > 0 ? changes : ownershipChange(state, shared);
  return [
    ...splitters.flatMap((splitter) => {
      const move = splits.findLast((each) => each.splitter === splitter);
      return splitter.onlyRoute === undefined
        ? orOwnership(splitter, splitterChange(state, splitter, move))
        : routeObjectChange(state, splitter, move);
    }),
    ...selectors.flatMap((selector) => {
      const own = moves.filter((move) => 'selector' in move && move.selector === selector);
      // Its stamp says which hash it has lost. The next pass needs that, if the weights have to come back first.
      const keepsStamp =
        own.length === 0 && selector.removed && splits.some((move) => changesSplit(move) && !move.splitter.refused);
      return keepsStamp ? [] : orOwnership(selector, selectorChange(state, selector, own));
    }),
    ...lost.flatMap((each) => lostObjectChange(state, each)),
    ...released.flatMap(({ splitter }) => releaseRoute(splitter, state.rollout)),
  ];
}

/** Once it is mended it may do just what its stamp says, and the wait for the proxies must begin again all the same. */
function lostObjectChange({ rollout }: ObservedState, { ref, object }: LostObject): Change[] {
  const stamp = object && stampOf(object, rollout);
  return stamp ? changeTo({ ref, object }, withStamp(object, rollout, { ...stamp, pending: true })) : [];
}

function splitterChange(
  { traffic, rollout, now }: ObservedState,
  splitter: LiveSplitter,
  move: MoveOf<'split'> | undefined,
): Change[] {
  const { object, stamp, confirmation, fixed } = splitter;
  // A creation has no precondition and could land late, so it carries no traffic.
  const next = !object ? splitter.withSplit(NO_SPLIT) : move ? splitter.withSplit(move.split) : object;
  const stamped = (to: string, pending: boolean): KubeObject => withStamp(next, rollout, { to, at: now, pending });
  if (move && changesSplit(move)) {
    const { weight, routes, arms } = move.split;
    const to = traffic.describeSplit({ weights: [weight], routes: routes.map(({ name }) => name), arms, fixed });
    const event = normalEvent('TrafficWeightUpdated', `${describeChange(move)} in ${describeRef(splitter.ref)}`);
    return changeTo(splitter, stamped(to, confirmation !== undefined), event);
  }
  const isUnconfirmed = confirmation?.confirmed === false;
  // A router's word is no proof that requests have moved, so the wait counts from its confirmation.
  const startsWait = !stamp || (stamp.pending && !isUnconfirmed);
  return changeTo(splitter, startsWait ? stamped(traffic.describeSplit(splitter), isUnconfirmed) : next);
}

/** A creation has no precondition and a deletion leaves no stamp, so the object is idle at both. Patches move its traffic. */
function routeObjectChange(state: ObservedState, splitter: LiveSplitter, move: MoveOf<'split'> | undefined): Change[] {
  const { ref, object, onlyRoute } = splitter;
  if (move && changesSplit(move)) {
    const split = object ? move.split : NO_SPLIT;
    const routes = split.routes.map(({ name }) => name).filter((name) => name === onlyRoute);
    const stamp = { to: state.traffic.describeSplit({ weights: [], routes }), at: state.now, pending: false };
    const message = `Managed route ${onlyRoute} ${routes.length > 0 ? 'opened' : 'closed'} in ${describeRef(ref)}`;
    const event = object && normalEvent('TrafficWeightUpdated', message);
    return changeTo(splitter, withStamp(splitter.withSplit(split), state.rollout, stamp), event);
  }
  if (!object) return [];
  if (splitter.routes.length > 0 || !splitter.settled) return splitterChange(state, splitter, move);
  return object.metadata.deletionTimestamp ? [] : [deletionOf(ref, object)];
}

function describeChange({ splitter: live, split: { weight, routes, arms = {} } }: MoveOf<'split'>): string {
  if (live.weights.some((other) => other !== weight))
    return `Traffic weight updated from ${Math.round(Math.max(...live.weights))} to ${weight}`;
  if (isDeepStrictEqual(arms, live.arms ?? {}))
    return `Managed routes set to [${routes.map((route) => route.name).join(', ')}]`;
  const weights = Object.entries(arms).map((entry) => entry.join(': '));
  return `Experiment weights set to [${weights.join(', ')}]`;
}

/** Only a router waits for anything to settle, so a basic canary's Services get no stamp until they are handed back. */
function selectorChange(state: ObservedState, selector: LiveSelector, moves: readonly Move[]): Change[] {
  const { strategy, rollout, update, traffic, now } = state;
  const [move] = moves;
  // As for a splitter, the wait counts from the router's confirmation, where it gives one.
  const pending = move ? selector.confirmed !== undefined : selector.confirmed === false;
  const stamped = (
    object: KubeObject,
    change: Partial<Pick<LiveSelector, 'hashes' | 'arms'>>,
    restored = false,
  ): KubeObject => {
    const stamp = { to: describeSelection({ ...selector, ...change }), at: now, pending, restored };
    return strategy.routed || yieldsToWorkload(state) ? withStamp(object, rollout, stamp) : object;
  };
  const recorded = (next: KubeObject, event?: RolloutEvent): Change[] =>
    changeTo(selector, withRoutingRecord(next, rollout, update.stableSide), event);
  const startsWait = !selector.stamp || (selector.stamp.pending && !pending);
  if (!move) return recorded(startsWait ? stamped(selector.object, {}) : selector.object, hashLost(state, selector));

  const name = describeRef(selector.ref);
  if (move.kind === 'select') {
    const { backend, revision } = move;
    const from = selector.hashes[backend] ?? 'every revision';
    const event = normalEvent(
      'SwitchService',
      `Switched the ${backend} selector of ${name} from ${from} to ${revision.hash}`,
    );
    // A DestinationRule has two hashes to get back, one in each write, so its stamp keeps the other.
    const isRestored = selector.removed?.[backend] === revision.hash;
    const hashes = { ...selector.hashes, ...(isRestored && selector.removed), [backend]: revision.hash };
    const restored = isRestored && selector.settledOn !== undefined;
    return recorded(stamped(selector.withHash(backend, revision.hash), { hashes }, restored), event);
  }
  if (move.kind === 'deselect') {
    const next = applyPatch(selector.object, {
      spec: claimable(selector.ref.kind.kind)?.unhashed(selector.object),
    }) as KubeObject;
    const hashes = Object.fromEntries(Object.keys(selector.hashes).map((backend) => [backend, null]));
    const message = `Took the pod hash off ${name}, so that it selects the pods of ${state.referenced?.ref.name}`;
    return changeTo(selector, stamped(next, { hashes, arms: [] }), normalEvent('SwitchService', message));
  }
  const has = (kind: 'add-subset' | 'remove-subset', service: string): boolean =>
    movesOf(moves, kind).some((each) => each.service === service);
  const backends = traffic.experimentBackends.filter(({ service }) =>
    selector.arms?.includes(service) ? !has('remove-subset', service) : has('add-subset', service),
  );
  return recorded(
    stamped(selector.withArms?.(backends) ?? selector.object, { arms: backends.map(({ service }) => service) }),
  );
}

/** The hash would leave its requests with no pod, and keeping requests served comes before keeping a revision out. */
function hashLost(state: ObservedState, { ref, removed }: LiveSelector): RolloutEvent | undefined {
  const { stable } = state;
  if (removed?.stable !== stable.hash || stable.available > 0 || !hasOtherPods(state)) return undefined;
  return warningEvent(
    'HashRemoved',
    `${describeRef(ref)} has lost its hash, and leads to pods that are not promoted until the stable revision has an available pod; mend the stable, or promote`,
  );
}

function changeTo(
  { ref, object }: Pick<LostObject, 'ref' | 'object'>,
  next: KubeObject,
  event?: RolloutEvent,
): Change[] {
  return object ? patchBetween(ref, object, object, next, event) : [{ verb: 'create', ref, object: next, event }];
}
