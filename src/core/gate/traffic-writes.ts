import { isDeepStrictEqual } from 'node:util';
import { describeRef } from '../../api/kinds.ts';
import { applyPatch, diff } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { ExperimentBackend, Split } from '../../routers/router.ts';
import { normalEvent, patchWrite, type RolloutEvent, type Write } from '../decision.ts';
import { NO_SPLIT } from '../intent/shared.ts';
import { type Scene, yieldsToWorkload } from '../rollout/scene.ts';
import { describeSelection, type LiveSelector, type LiveSplitter, type LostObject } from '../traffic/observe.ts';
import { withRoutingRecord } from '../traffic/routing-record.ts';
import { stampOf, withStamp } from '../traffic/stamp.ts';
import { claimable } from './release.ts';
import type { Repointing } from './selectors.ts';
import type { SafeSplit } from './weights.ts';

export interface TrafficMoves {
  splits: Map<LiveSplitter, SafeSplit>;
  reweighs: boolean;
  repointings: Repointing[];
  subsets: Map<LiveSelector, ExperimentBackend[]>;
  unhashed: LiveSelector[];
}

/** At most one write an object, which carries the change and its stamp together. */
export function trafficWrites(scene: Scene, { splits, repointings, subsets, unhashed }: TrafficMoves): Write[] {
  const { splitters, selectors, lost } = scene.traffic;
  return [
    ...splitters.flatMap((splitter) =>
      (splitter.onlyRoute === undefined ? splitterWrite : routeObjectWrite)(scene, splitter, splits.get(splitter)),
    ),
    ...selectors.flatMap((selector) =>
      unhashed.includes(selector)
        ? unhashingWrite(scene, selector)
        : selectorWrite(
            scene,
            selector,
            repointings.find((move) => move.selector === selector),
            subsets.get(selector),
          ),
    ),
    ...lost.flatMap((each) => lostObjectWrite(scene, each)),
  ];
}

/** Once it is mended it may do just what its stamp says, and the wait for the proxies must begin again all the same. */
function lostObjectWrite({ rollout }: Scene, { ref, object }: LostObject): Write[] {
  const stamp = object && stampOf(object, rollout);
  return stamp ? writeOf({ ref, object }, withStamp(object, rollout, { ...stamp, pending: true })) : [];
}

function splitterWrite(
  { traffic, rollout, now }: Scene,
  splitter: LiveSplitter,
  split: SafeSplit | undefined,
): Write[] {
  const { stamp, confirmation } = splitter;
  const next = split ? splitter.withSplit(split) : splitter.object;
  if (!next) return [];
  const pending = confirmation !== undefined;
  if (split?.changes) {
    const routes = split.routes.map((route) => route.name);
    const to = traffic.describeSplit({ weights: [split.weight], routes, arms: split.arms, fixed: splitter.fixed });
    return writeOf(splitter, withStamp(next, rollout, { to, at: now, pending }), splitEvent(splitter, split));
  }
  const to = traffic.describeSplit(splitter);
  if (!stamp)
    return writeOf(splitter, withStamp(next, rollout, { to, at: now, pending: pending && !confirmation.confirmed }));
  // A router's word is no proof that requests have moved, so the wait counts from its confirmation.
  const confirmedNow = stamp.pending && confirmation?.confirmed !== false;
  return writeOf(splitter, confirmedNow ? withStamp(next, rollout, { to, at: now, pending: false }) : next);
}

/** A creation has no precondition and a deletion leaves no stamp, so the object is idle at both. Patches move its traffic. */
function routeObjectWrite(scene: Scene, splitter: LiveSplitter, split: SafeSplit | undefined): Write[] {
  const { ref, object, onlyRoute } = splitter;
  const stamped = (to: Split): KubeObject => {
    const routes = to.routes.map(({ name }) => name).filter((name) => name === onlyRoute);
    const words = scene.traffic.describeSplit({ weights: [], routes });
    return withStamp(splitter.withSplit(to), scene.rollout, { to: words, at: scene.now, pending: false });
  };
  if (split?.changes && !object) return writeOf(splitter, stamped(NO_SPLIT));
  if (split?.changes) {
    const message = `Managed route ${onlyRoute} ${split.routes.length > 0 ? 'opened' : 'closed'} in ${describeRef(ref)}`;
    return writeOf(splitter, stamped(split), normalEvent('TrafficWeightUpdated', message));
  }
  if (!object) return [];
  if (splitter.routes.length > 0 || !splitter.settled) return splitterWrite(scene, splitter, split);
  return object.metadata.deletionTimestamp
    ? []
    : [{ verb: 'delete', ref, resourceVersion: object.metadata.resourceVersion ?? '' }];
}

function splitEvent(splitter: LiveSplitter, split: SafeSplit): RolloutEvent {
  return normalEvent('TrafficWeightUpdated', `${describeChange(splitter, split)} in ${describeRef(splitter.ref)}`);
}

function describeChange(live: LiveSplitter, { weight, routes, arms = {} }: SafeSplit): string {
  if (live.weights.some((other) => other !== weight))
    return `Traffic weight updated from ${Math.round(Math.max(...live.weights))} to ${weight}`;
  if (isDeepStrictEqual(arms, live.arms ?? {}))
    return `Managed routes set to [${routes.map((route) => route.name).join(', ')}]`;
  return `Experiment weights set to [${Object.entries(arms)
    .map((arm) => arm.join(': '))
    .join(', ')}]`;
}

/** Only a router waits for anything to settle, so a basic canary's Services get no stamp until they are handed back. */
function selectorWrite(
  scene: Scene,
  selector: LiveSelector,
  move: Repointing | undefined,
  arms: ExperimentBackend[] | undefined,
): Write[] {
  const { routed, rollout, course, now } = scene;
  const stamped = (object: KubeObject, change: Partial<Pick<LiveSelector, 'hashes' | 'arms'>>): KubeObject =>
    routed || yieldsToWorkload(scene)
      ? withStamp(object, rollout, { to: describeSelection({ ...selector, ...change }), at: now, pending: false })
      : object;
  const write = (next: KubeObject, event?: RolloutEvent): Write[] =>
    writeOf(selector, withRoutingRecord(next, rollout, course.stableSide), event);
  if (arms && selector.withArms)
    return write(stamped(selector.withArms(arms), { arms: arms.map(({ service }) => service) }));
  if (!move) return write(selector.stamp?.pending === false ? selector.object : stamped(selector.object, {}));
  const { lane, revision } = move;
  const from = selector.hashes[lane] ?? 'every revision';
  const event = normalEvent(
    'SwitchService',
    `Switched the ${lane} selector of ${describeRef(selector.ref)} from ${from} to ${revision.hash}`,
  );
  return write(
    stamped(selector.withHash(lane, revision.hash), { hashes: { ...selector.hashes, [lane]: revision.hash } }),
    event,
  );
}

function unhashingWrite({ workload, rollout, now }: Scene, selector: LiveSelector): Write[] {
  const { ref, object, hashes } = selector;
  const next = applyPatch(object, { spec: claimable(ref.kind.kind)?.unhashed(object) }) as KubeObject;
  const to = describeSelection({ hashes: Object.fromEntries(Object.keys(hashes).map((lane) => [lane, null])) });
  const message = `Took the pod hash off ${describeRef(ref)}, so that it selects the pods of ${workload?.ref.name}`;
  return writeOf(
    selector,
    withStamp(next, rollout, { to, at: now, pending: false }),
    normalEvent('SwitchService', message),
  );
}

function writeOf({ ref, object }: Pick<LostObject, 'ref' | 'object'>, next: KubeObject, event?: RolloutEvent): Write[] {
  if (!object) return [{ verb: 'create', ref, object: next, event }];
  const patch = diff(object, next);
  return patch ? [patchWrite(ref, object, patch, event)] : [];
}
