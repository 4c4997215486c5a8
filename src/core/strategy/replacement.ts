// A canary in a StatefulSet or DaemonSet. It has the sizes of a basic canary with no surge, and also says which pods make them up.

import { matches } from '../../api/selector.ts';
import type { Slot } from '../../workloads/pod-owner/placement.ts';
import { isOrdered } from '../../workloads/pod-owner/stateful-set.ts';
import type { Revision } from '../../workloads/workload.ts';
import { isHeld } from '../model/holds.ts';
import { type Intent, NO_SPLIT } from '../model/intent.ts';
import { basicSplit } from '../model/pod-split.ts';
import {
  neverDowngrades,
  type Replacements,
  statefulSetOf,
  updatedFrom,
  type WithPlacement,
  zoneOf,
} from '../model/replacement.ts';
import { abortOf, isUpdating } from '../model/state.ts';
import { settingsAt } from '../model/steps.ts';
import { isAvailable } from '../observe/placement.ts';

type Replacement = [Slot, Revision];

export function replacementIntent(state: WithPlacement): Intent {
  const { revisions, stable, placement } = state;
  const replacements: Replacements = new Map(isUpdating(state) ? inUpdate(state) : onWayToStable(state));
  const hashOf = hashesLeftAlone(state);
  const hashes = placement.slots.map((slot) => replacements.get(slot)?.hash ?? hashOf(slot));
  return {
    targets: revisions.map((revision) => ({ revision, size: hashes.filter((hash) => hash === revision.hash).length })),
    backends: { stable, canary: stable },
    split: NO_SPLIT,
    replacements,
  };
}

/** The revision that each slot has, or gets if it is empty and Serin does nothing for it. */
function hashesLeftAlone(state: WithPlacement): (slot: Slot) => string | undefined {
  const { stable, placement } = state;
  const from = statefulSetOf(state) ? (updatedFrom(state) ?? Number.POSITIVE_INFINITY) : 0;
  return ({ hash, index }) => hash ?? (index >= from ? placement.templateHash : stable.hash);
}

/** A restart waits for this, since in an update a pod could come back on another revision than it had. */
function onWayToStable(state: WithPlacement): Replacement[] {
  const { stable, placement, restart } = state;
  if (abortOf(state) && neverDowngrades(state)) return [];
  const outdated = new Set(restart?.outdated.get(stable));
  const due = placement.slots.filter(({ pod, hash }) => pod && (hash !== stable.hash || outdated.has(pod)));
  return to(stable, inOrder(state, due));
}

function inUpdate(state: WithPlacement): Replacement[] {
  const { current, stable, limits, strategy, update, placement } = state;
  const hashOf = hashesLeftAlone(state);
  const size = basicSplit(limits, settingsAt(strategy.canary, update.step)).canary;
  const updated = placement.slots.filter((slot) => hashOf(slot) === current.hash);
  const others = placement.slots.filter((slot) => hashOf(slot) !== current.hash);
  const isGrowing = !isHeld(state, 'growth');
  const picked = isGrowing ? pick(state, others, size - updated.length) : [];
  // Any pod of a DaemonSet would come back on its template.
  if (!statefulSetOf(state) || neverDowngrades(state))
    return to(current, [...(isGrowing ? inTheWay(state, picked, updated) : []), ...picked]);

  // The candidate has too many after a scale-down or a lower weight. A superseded revision has no step to keep its pods for.
  const excess = updated.slice(0, Math.max(0, updated.length - size));
  const isSuperseded = (slot: Slot): boolean => hashOf(slot) !== stable.hash && !picked.includes(slot);
  return [
    ...to(stable, inOrder(state, [...excess, ...(isGrowing ? others.filter(isSuperseded) : [])])),
    ...to(current, picked),
  ];
}

/** A broken pod of a superseded revision would block its own fix, so it goes first if the step cannot be reached otherwise. */
function inTheWay(state: WithPlacement, picked: readonly Slot[], updated: readonly Slot[]): Slot[] {
  const { placement, stable, current } = state;
  const statefulSet = statefulSetOf(state);
  const awaited = statefulSet && isOrdered(statefulSet) ? [...picked, ...updated.filter(({ pod }) => !pod)] : [];
  const below = picked.some((slot) => isAvailable(state, slot))
    ? Number.POSITIVE_INFINITY
    : Math.max(...awaited.map(({ index }) => index));
  const isSuperseded = ({ pod, hash }: Slot): boolean =>
    pod !== undefined && hash !== stable.hash && hash !== current.hash;
  return placement.slots.filter((slot) => isSuperseded(slot) && !isAvailable(state, slot) && slot.index < below);
}

/** A partition exposes every ordinal above it, so a StatefulSet is updated from the top. A DaemonSet starts on the chosen nodes. */
function pick(state: WithPlacement, slots: readonly Slot[], count: number): Slot[] {
  if (statefulSetOf(state))
    return inOrder(state, slots.slice(slots.length - Math.min(slots.length, Math.max(0, count))));
  const selectors = state.strategy.steps
    .slice(0, state.update.step + 1)
    .flatMap(({ nodeSelector }) => (nodeSelector ? [nodeSelector] : []));
  const isChosen = ({ node }: Slot): boolean =>
    node !== undefined && selectors.some((matchLabels) => matches({ matchLabels }, node.metadata.labels));
  const chosen = slots.filter(isChosen);
  // The pods of a superseded revision go before the stable's, so that as few nodes as possible run one that is unproven.
  const rest = inOrder(
    state,
    slots.filter((slot) => !isChosen(slot)),
  )
    .sort((a, b) => Number(a.hash === state.stable.hash) - Number(b.hash === state.stable.hash))
    .slice(0, Math.max(0, count - chosen.length));
  return [...inOrder(state, chosen), ...inOrder(state, rest)];
}

/**
 * Pods that are not available come first, since nothing is lost with them. The others follow zone by zone, and in a StatefulSet
 * from the highest ordinal down.
 */
function inOrder(state: WithPlacement, slots: readonly Slot[]): Slot[] {
  const ranks = zoneRanks(state);
  const rankOf = (slot: Slot): number => ranks.get(zoneOf(state, slot)) ?? 0;
  const direction = statefulSetOf(state) ? -1 : 1;
  const available = slots.filter((slot) => isAvailable(state, slot));
  return [
    ...slots.filter((slot) => !isAvailable(state, slot)).sort((a, b) => a.index - b.index),
    ...available.sort((a, b) => rankOf(a) - rankOf(b) || direction * (a.index - b.index)),
  ];
}

/** A zone that is disrupted goes on until it is whole. After that the one that is furthest along is finished first. */
function zoneRanks(state: WithPlacement): Map<string | undefined, number> {
  const goal = isUpdating(state) ? state.current : state.stable;
  const zones = new Map<string | undefined, { slots: number; done: number; isDisrupted: boolean }>();
  for (const slot of state.placement.slots) {
    const zone = zones.get(zoneOf(state, slot)) ?? { slots: 0, done: 0, isDisrupted: false };
    zone.slots++;
    if (slot.hash === goal.hash) zone.done++;
    zone.isDisrupted ||= !isAvailable(state, slot);
    zones.set(zoneOf(state, slot), zone);
  }
  const ranked = [...zones]
    .map(([name, { slots, done, isDisrupted }]) => ({ name, urgency: isDisrupted ? 2 : done / slots }))
    .sort((a, b) => b.urgency - a.urgency || (String(a.name) < String(b.name) ? -1 : 1));
  return new Map(ranked.map(({ name }, rank) => [name, rank]));
}

function to(revision: Revision, slots: readonly Slot[]): Replacement[] {
  return slots.map((slot) => [slot, revision]);
}
