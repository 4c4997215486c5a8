// The promises of docs/behaviour.md, as one predicate each. Every move passes all of them. Each gives the reason why it refuses
// the move, or undefined. `earlier` has the moves that this pass has admitted so far. Promises 7 and 8 are about what happens
// in the end, so no single move can break them.

import { controllerOf } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { BackendName } from '../../routers/router.ts';
import { BACKENDS } from '../../routers/weights.ts';
import { hasFinalizer, podsOfReferenced, scalesWorkloadDown } from '../../workloads/referenced.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { Need, PlainRefusal, Refusal } from '../model/blockers.ts';
import { isHeld } from '../model/holds.ts';
import { targetOf, wantedSize } from '../model/intent.ts';
import { fewestAvailable, mostPods, need, sum } from '../model/limits.ts';
import { otherBackend } from '../model/routing.ts';
import { lackingLabel } from '../model/selection.ts';
import {
  allSettled,
  backendsTo,
  hasUnreadable,
  isIdle,
  mayBeRouted,
  mayHaveWeight,
  selectorsOf,
  shareOfBackends,
  touches,
} from '../model/shares.ts';
import { isMigrated, oldRevisions, servingPods, yieldsToWorkload } from '../model/state.ts';
import { hasHash, isStillClaimed } from '../observe/claims.ts';
import { backendsOf, isInTraffic } from '../observe/experiment-backends.ts';
import { availableAt, countsEvictedPods } from '../observe/pods.ts';
import {
  carriesTooMuch,
  gainsOf,
  isIndifferentToWeights,
  isReadyForWeight,
  leadsToIntended,
  shareGained,
} from './backends.ts';
import { type Move, type MoveOf, trafficChangeOf } from './moves.ts';
import { podsForWeight, podsThroughRestart, podsToBeSelected, podsToKeep } from './need.ts';
import { availableAfter, countsTowardSurge, isBlockedBySurge, roomWith, sizeAfter } from './pods.ts';
import { routeResets } from './route-resets.ts';

type Answer = Refusal | undefined;

export const PROMISES: readonly ((move: Move, earlier: readonly Move[]) => Answer)[] = [
  surge,
  availability,
  podsBeforeTraffic,
  trafficBeforePods,
  stableIsSafe,
  gatesHold,
  crashAnywhere,
  noPromotionWithoutEvidence,
  retreatIsPossible,
];

/** 1. No write lifts the sum of sizes above N + maxSurge. */
function surge(move: Move, earlier: readonly Move[]): Answer {
  if (move.kind === 'scale-stable-alone')
    return move.size > Math.max(move.stable.size, move.replicas) ? { reason: 'surge', most: move.replicas } : undefined;
  if (move.kind !== 'resize' || !grows(move, earlier) || !countsTowardSurge(move.state, move.revision))
    return undefined;
  const { state } = move;
  if (roomWith(state, (each) => sizeAfter([...earlier, move], each)) < 0)
    return { reason: 'surge', most: mostPods(state.limits) };
  // With no surge allowed, the room is free only once Kubernetes has told the old pods to stop.
  const hasExcess = (each: Revision): boolean =>
    countsTowardSurge(state, each) && each.reported.pods > sizeAfter(earlier, each);
  return refuseIf(state.limits.maxSurge === 0 && state.revisions.some(hasExcess), 'terminating');
}

/** 2. No scale-down or eviction takes the available pods below N − maxUnavailable. */
function availability(move: Move, earlier: readonly Move[]): Answer {
  if ((move.kind !== 'resize' && move.kind !== 'evict') || !move.state.strategy.capped) return undefined;
  const available = (moves: readonly Move[]): number =>
    sum(move.state.revisions, (each) => availableAfter(moves, each));
  const fewest = fewestAvailable(move.state.limits);
  // Pods that are not available can always go.
  return available([...earlier, move]) < Math.min(fewest, available(earlier))
    ? { reason: 'availability', fewest }
    : undefined;
}

/** 3. Whatever gains requests has the available pods for them. The side that loses them is not looked at. */
function podsBeforeTraffic(move: Move): Answer {
  switch (move.kind) {
    case 'split': {
      const { own, experiment } = gainsOf(move);
      const answers = [
        ...own.map((backend) => takesWeight(move, backend)),
        ...experiment.map((service) => experimentTakesWeight(move, service)),
      ];
      return answers.find(Boolean);
    }
    case 'select': {
      const { state, selector, backend, revision } = move;
      // An idle canary backend returns to the stable in any case, or it would keep a retired revision's last pod.
      const retires = backend === 'canary' && revision === state.stable && isIdle(state.traffic);
      const isUnselected =
        !revision.object || (!retires && lackingLabel(state, selector, backend, revision) !== undefined);
      return (
        refuseIf(isUnselected || yieldsToWorkload(state), 'unselected') ??
        hasPods(move, revision, podsToBeSelected(move))
      );
    }
    case 'add-subset':
      return atLeast(move.state.intent.experiment?.find(({ service }) => service === move.service)?.available ?? 0, 1);
    case 'select-experiment-pods':
      return refuseIf(
        move.service !== undefined && controllerOf(move.service)?.uid !== move.experiment.metadata.uid,
        'in-use',
      );
    case 'deselect':
      return refuseIf(!yieldsToWorkload(move.state), 'unselected');
    case 'hand-back': {
      const { keepsPods, referenced, rollout } = move.state;
      if (move.stage === 'scale-up' || !keepsPods || !referenced) return undefined;
      const { size, available } = podsOfReferenced(referenced);
      return atLeast(available, Math.max(1, Math.min(size, rollout.spec.replicas ?? 1)));
    }
    default:
      return undefined;
  }
}

function takesWeight(move: MoveOf<'split'>, backend: BackendName): Answer {
  const { state } = move;
  return (
    refuseIf(!leadsToIntended(state, backend), 'unselected') ??
    refuseIf(!allSettled(selectorsOf(state.traffic, backend)), 'settling') ??
    hasPods(move, state.intent.backends[backend], podsForWeight(state, backend, shareGained(move, backend)))
  );
}

function experimentTakesWeight({ state, split }: MoveOf<'split'>, service: string): Answer {
  const backend = state.intent.experiment?.find((each) => each.service === service);
  if (!backend || !isReadyForWeight(state, backend)) return { reason: 'settling' };
  const share = { weight: split.arms?.[service] ?? 0, total: state.traffic.total };
  return atLeast(backend.available, Math.max(1, need(state.limits, share)));
}

/** The least is enough only when maxSurge leaves no other way. While pods are starting, it is not maxSurge that is in the way. */
function hasPods({ state, level }: MoveOf<'split' | 'select'>, { available, size }: Revision, pods: Need): Answer {
  const takesLeast = level === 'least' && available === size && isBlockedBySurge(state);
  return atLeast(available, takesLeast ? pods.least : pods.normal, pods.why);
}

/** 4. Pods, Services and routes go only once their traffic has been moved, and that has settled. */
function trafficBeforePods(move: Move, earlier: readonly Move[]): Answer {
  switch (move.kind) {
    case 'resize':
      return shrinks(move, earlier) ? keepsItsNeed(move, earlier) : undefined;
    case 'evict':
      return keepsItsNeedInRestart(move, earlier);
    case 'select':
      return refuseIf(
        move.state.strategy.routed && !isIndifferentToWeights(move) && !areWeightsKnown(move),
        'settling',
      );
    case 'delete-revision': {
      const { size, reported, hash } = move.revision;
      return refuseIf(size + reported.pods > 0 || backendsTo(move.state.traffic, hash).length > 0, 'in-use');
    }
    case 'remove-subset':
      return refuseIf(mayHaveWeight(move.state.traffic, move.service), 'in-use');
    case 'release-route':
      return refuseIf(!move.state.leaving?.idle.includes(move.splitter), 'in-use');
    case 'scale-referenced':
      return refuseIf(podsOfReferenced(move.referenced).size - move.size > replacedSince(move), 'in-use');
    case 'scale-stable-alone':
      return refuseIf(move.size < move.stable.size && (move.otherPods > 0 || move.size < move.replicas), 'in-use');
    case 'release-experiment':
      return refuseIf(
        backendsOf(move.experiment).some(({ service }) => mayBeRouted(move.state.traffic, service)),
        'in-use',
      );
    case 'resize-experiment-pods':
      return refuseIf(move.scale.size < move.pods.size && isInTraffic(move.experiment), 'in-use');
    case 'delete-experiment':
    case 'delete-experiment-service':
      return refuseIf(isInTraffic(move.experiment), 'in-use');
    case 'hand-back':
      return hasHandedBack(move);
    case 'release-claim':
      return refuseIf(isStillClaimed(move.claim), 'in-use');
    default:
      return undefined;
  }
}

function keepsItsNeed(move: MoveOf<'resize'>, earlier: readonly Move[]): Answer {
  const { state, revision, size } = move;
  const { normal, least, why } = podsToKeep(state, revision, earlier);
  // The least is enough only if every pod that this frees is wanted by another revision, or is over the limit already.
  const wanted = (each: Revision): number =>
    Math.max(sizeAfter([...earlier, move], each), wantedSize(targetOf(state.intent, each)));
  const pods = countsTowardSurge(state, revision) && roomWith(state, wanted) <= 0 ? least : normal;
  return size < pods ? { reason: 'needed', pods, why } : undefined;
}

function keepsItsNeedInRestart(move: MoveOf<'evict'>, earlier: readonly Move[]): Answer {
  const { state, revision, pod } = move;
  const { lost, splitters, selectors } = state.traffic;
  if (!state.strategy.routed || availableAt(pod, revision) > state.now) return undefined;
  if (lost.length > 0 || !allSettled(splitters) || !allSettled(selectors)) return { reason: 'settling' };
  const { kept } = podsThroughRestart(state, targetOf(state.intent, revision));
  return availableAfter([...earlier, move], revision) < kept
    ? { reason: 'needed', pods: kept, why: 'share' }
    : undefined;
}

/** A selection is judged by the backend's share. That is known only once the weights, and the other backend, have settled. */
function areWeightsKnown({ state, backend, revision }: MoveOf<'select'>): boolean {
  const { traffic } = state;
  if (!allSettled(traffic.splitters) || !allSettled(traffic.lost)) return false;
  // Behind a route that cannot be read, the stable is judged as if it had every request.
  if (hasUnreadable(traffic)) return revision === state.stable;
  const bothServe = BACKENDS.every((each) => shareOfBackends(traffic, [each]).weight > 0);
  return !bothServe || allSettled(selectorsOf(traffic, otherBackend(backend)));
}

/** How many more of the referenced workload's pods the Rollout's own have replaced. */
function replacedSince({ state, referenced }: MoveOf<'scale-referenced'>): number {
  if (isMigrated(state)) return Number.POSITIVE_INFINITY;
  return Math.max(0, servingPods(state) - podsOfReferenced(referenced).replaced);
}

/** The finalizer keeps the Rollout's pods. It goes after the routes, and those go after the Services select the workload's pods. */
function hasHandedBack({ state, stage }: MoveOf<'hand-back'>): Answer {
  const { referenced, keepsPods, claimed, trouble, routes, settlesAt, now } = state;
  if (stage === 'scale-up' || stage === 'selectors') return undefined;
  if (!referenced) return refuseIf(trouble, 'in-use');
  if (!keepsPods) return refuseIf(podsOfReferenced(referenced).size === 0, 'in-use');
  const isRouted = stage === 'finalizer' && routeResets(routes).length > 0;
  return (
    refuseIf(isRouted || trouble !== undefined || claimed.some(hasHash), 'in-use') ??
    refuseIf(now < settlesAt, 'settling')
  );
}

/** 5. An aborted revision gains no pods and no share. */
function stableIsSafe(move: Move, earlier: readonly Move[]): Answer {
  if (move.kind !== 'resize' && move.kind !== 'select' && move.kind !== 'split') return undefined;
  const { update, current, traffic } = move.state;
  if (update.phase !== 'aborted') return undefined;
  if (move.kind === 'split')
    return refuseIf(
      gainsOf(move).own.some((backend) => touches(traffic, backend, current.hash)),
      'aborted',
    );
  return refuseIf(move.revision === current && (move.kind === 'select' || grows(move, earlier)), 'aborted');
}

/** 6. No move goes past the intent, which has only what the steps that have been passed, and the holds, allow. */
function gatesHold(move: Move, earlier: readonly Move[]): Answer {
  switch (move.kind) {
    case 'resize':
      return refuseIf(
        grows(move, earlier) && move.size > wantedSize(targetOf(move.state.intent, move.revision)),
        'unearned',
      );
    case 'split': {
      const { split, splitter, state } = move;
      const isTooHigh = split.weight > Math.max(state.intent.split.weight, Math.min(...splitter.weights));
      return refuseIf(
        isTooHigh || split.routes.some((route) => !state.intent.split.routes.includes(route)),
        'unearned',
      );
    }
    case 'select': {
      const { state, backend, revision } = move;
      // A revision that takes over the canary backend would inherit whatever traffic that has.
      const inherits = backend === 'canary' && revision !== state.stable && carriesTooMuch(state);
      return refuseIf(inherits || revision !== state.intent.backends[backend], 'unearned');
    }
    default:
      return undefined;
  }
}

/** 9. A move is safe whichever of the pass's other writes land, and rests on no count that is out of date. */
function crashAnywhere(move: Move, earlier: readonly Move[]): Answer {
  const follows = (kind: Move['kind']): boolean => earlier.some((other) => other.kind === kind);
  const change = trafficChangeOf(move);
  if (change) {
    // Weights and selectors are each judged with the other standing still, and sizes are judged after both.
    const isMixed = earlier.some((other) => (trafficChangeOf(other) ?? change) !== change);
    const isRouted = move.kind !== 'select' || move.state.strategy.routed;
    return refuseIf((isMixed && isRouted) || follows('resize') || follows('evict'), 'settling');
  }
  switch (move.kind) {
    case 'resize': {
      const { state, revision } = move;
      // After a scale-down from 4 to 2 the status says 4 for a moment. Growing back then would make the two dead pods count.
      if (grows(move, earlier))
        return refuseIf(!revision.object || revision.reported.available > revision.size, 'uncounted');
      // Kubernetes would choose the pods to remove as if an evicted one were still there.
      return refuseIf(
        follows('evict') || (state.restart && state.limits.replicas > 0 && countsEvictedPods(revision)),
        'uncounted',
      );
    }
    case 'evict': {
      const { state, revision, pod } = move;
      // A ready pod becomes available by time alone, which an eviction's precondition would not notice.
      const at = availableAt(pod, revision);
      const isChanging = (at > state.now && Number.isFinite(at)) || revision.pods.length > revision.size;
      return refuseIf(isChanging || follows('resize') || earlier.some(trafficChangeOf), 'uncounted');
    }
    case 'scale-referenced':
      // Pods that are about to go replace nothing.
      return refuseIf(
        move.state.restart || move.state.revisions.some((each) => availableAfter(earlier, each) < each.available),
        'uncounted',
      );
    default:
      return undefined;
  }
}

/** 10. No revision gets requests by a side door: through the referenced workload, or through a Service that loses its hash. */
function noPromotionWithoutEvidence(move: Move): Answer {
  // During an update the workload's template is the candidate's.
  if (move.kind === 'scale-referenced')
    return refuseIf(
      move.size > podsOfReferenced(move.referenced).size && move.state.current !== move.state.stable,
      'unapproved',
    );
  if (move.kind !== 'hand-back' || !move.state.keepsPods || !move.state.referenced) return undefined;
  const { isApproved, hasOtherRevisions, referenced, claimed } = move.state;
  // A person who has scaled the workload up has accepted its template.
  if (move.stage === 'scale-up') return refuseIf(!isApproved && podsOfReferenced(referenced).size === 0, 'unapproved');
  return refuseIf(hasOtherRevisions && claimed.some(hasHash), 'unapproved');
}

/** 11. What a retreat needs is kept: the revisions to return to, and the finalizer by which the workload gets its pods back. */
function retreatIsPossible(move: Move): Answer {
  switch (move.kind) {
    case 'delete-revision':
      return refuseIf(isHeld(move.state, 'discard') || !oldRevisions(move.state).includes(move.revision), 'retreat');
    case 'scale-referenced':
      return refuseIf(!hasFinalizer(move.state.rollout) || yieldsToWorkload(move.state), 'retreat');
    case 'remove-finalizer':
      return refuseIf(scalesWorkloadDown(move.rollout as Partial<Rollout>), 'retreat');
    default:
      return undefined;
  }
}

function grows({ revision, size }: MoveOf<'resize'>, earlier: readonly Move[]): boolean {
  return size > sizeAfter(earlier, revision);
}

function shrinks({ revision, size }: MoveOf<'resize'>, earlier: readonly Move[]): boolean {
  return size < sizeAfter(earlier, revision);
}

function atLeast(available: number, needed: number, why: Need['why'] = 'share'): Answer {
  return available < needed ? { reason: 'pods', available, needed, why } : undefined;
}

function refuseIf(condition: unknown, reason: PlainRefusal): Answer {
  return condition ? { reason } : undefined;
}
