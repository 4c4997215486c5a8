import { describeRef } from '../../api/kinds.ts';
import { diff } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { normalEvent, patchWrite, type RolloutEvent, type Write } from '../decision.ts';
import type { Scene } from '../rollout/scene.ts';
import { describeHashes, type LiveSelector, type LiveSplitter } from '../traffic/observe.ts';
import { withStamp } from '../traffic/stamp.ts';
import type { Repointing } from './selectors.ts';
import type { SafeSplit } from './weights.ts';

export interface TrafficMoves {
  splits: Map<LiveSplitter, SafeSplit>;
  reweighs: boolean;
  repointings: Repointing[];
}

/** At most one write an object, which carries the change and its stamp together. */
export function trafficWrites(scene: Scene, { splits, repointings }: TrafficMoves): Write[] {
  const { splitters, selectors } = scene.traffic;
  return [
    ...splitters.flatMap((splitter) => splitterWrite(scene, splitter, splits.get(splitter))),
    ...selectors.flatMap((selector) =>
      selectorWrite(
        scene,
        selector,
        repointings.find((move) => move.selector === selector),
      ),
    ),
  ];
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
    const to = traffic.describeSplit(
      [split.weight],
      split.routes.map((route) => route.name),
    );
    return writeOf(splitter, withStamp(next, rollout, { to, at: now, pending }), splitEvent(splitter, split));
  }
  const to = traffic.describeSplit(splitter.weights, splitter.routes);
  if (!stamp)
    return writeOf(splitter, withStamp(next, rollout, { to, at: now, pending: pending && !confirmation.confirmed }));
  // A router's word is no proof that requests have moved, so the wait counts from its confirmation.
  const confirmedNow = stamp.pending && confirmation?.confirmed !== false;
  return writeOf(splitter, confirmedNow ? withStamp(next, rollout, { to, at: now, pending: false }) : next);
}

function splitEvent({ ref, weights }: LiveSplitter, { weight, routes }: SafeSplit): RolloutEvent {
  const change = weights.every((live) => live === weight)
    ? `Managed routes set to [${routes.map((route) => route.name).join(', ')}]`
    : `Traffic weight updated from ${Math.round(Math.max(...weights))} to ${weight}`;
  return normalEvent('TrafficWeightUpdated', `${change} in ${describeRef(ref)}`);
}

/** Only a router waits for anything to settle, so a basic canary's Services get no stamp. */
function selectorWrite({ routed, rollout, now }: Scene, selector: LiveSelector, move: Repointing | undefined): Write[] {
  const stamped = (object: KubeObject, hashes: LiveSelector['hashes']): KubeObject =>
    routed ? withStamp(object, rollout, { to: describeHashes(hashes), at: now, pending: false }) : object;
  if (!move) return selector.stamp ? [] : writeOf(selector, stamped(selector.object, selector.hashes));
  const { lane, revision } = move;
  const from = selector.hashes[lane] ?? 'every revision';
  const event = normalEvent(
    'SwitchService',
    `Switched the ${lane} selector of ${describeRef(selector.ref)} from ${from} to ${revision.hash}`,
  );
  return writeOf(
    selector,
    stamped(selector.withHash(lane, revision.hash), { ...selector.hashes, [lane]: revision.hash }),
    event,
  );
}

function writeOf({ ref, object }: LiveSplitter | LiveSelector, next: KubeObject, event?: RolloutEvent): Write[] {
  if (!object) return [{ verb: 'create', ref, object: next, event }];
  const patch = diff(object, next);
  return patch ? [patchWrite(ref, object, patch, event)] : [];
}
