// The promises of docs/reference/behaviour.md, as one predicate each. Every move passes all of them. Each gives the reason why it refuses
// the move, or false. `earlier` has the moves that this pass has admitted so far. Promises 7 and 8 are about what happens
// in the end, so no single move can break them.

import { controllerOf } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { BackendName } from '../../routers/router.ts';
import { BACKENDS } from '../../routers/weights.ts';
import { hasFinalizer, podsOfReferenced, scalesWorkloadDown } from '../../workloads/referenced.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { Need, Refusal } from '../model/blockers.ts';
import { hasLostCopy } from '../model/config.ts';
import { isCopyInUse } from '../model/copies-in-use.ts';
import { isHeld } from '../model/holds.ts';
import {
  deploymentOf,
  holdsTemplateBack,
  isUpdateOpen,
  mustOutlastDeletion,
  wouldPassForReleased,
} from '../model/in-place.ts';
import { podsThroughRestart, targetOf, wantedSize } from '../model/intent.ts';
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
import { hasOtherPods, isMigrated, oldRevisions, servingPods, yieldsToWorkload } from '../model/state.ts';
import { hasHash, isStillClaimed } from '../observe/claims.ts';
import { backendsOf, isInTraffic } from '../observe/experiment-backends.ts';
import { availableAt, countsEvictedPods } from '../observe/pods.ts';
import {
  carriesTooMuch,
  gainsOf,
  isBackendSettled,
  isReadyForWeight,
  leadsToIntended,
  mayGoTogether,
  needsNoSettledWeights,
  restoresHash,
  shareGained,
} from './backends.ts';
import { type Move, type MoveOf, movesOf, trafficChangeOf } from './moves.ts';
import { podsForWeight, podsToBeSelected, podsToKeep } from './need.ts';
import { availableAfter, countsTowardSurge, isBlockedBySurge, roomWith, sizeAfter } from './pods.ts';
import { policiesHold } from './policies.ts';
import {
  checkDisruption,
  checkKept,
  checkPartition,
  checkTemplate,
  comesBackAsMeant,
  isAboutToBeAvailable,
} from './replacements.ts';
import { routeResets } from './route-resets.ts';

type Answer = Refusal | false;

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
  policiesHold,
];

/** 1. No write lifts the sum of sizes above N + maxSurge. */
function surge(move: Move, earlier: readonly Move[]): Answer {
  if (move.kind === 'scale-stable-alone')
    return move.size > Math.max(move.stable.size, move.replicas) && { reason: 'surge', most: move.replicas };
  if (move.kind !== 'resize' || !grows(move, earlier) || !countsTowardSurge(move.state, move.revision)) return false;
  const { state } = move;
  if (roomWith(state, (each) => sizeAfter([...earlier, move], each)) < 0)
    return { reason: 'surge', most: mostPods(state.limits) };
  // With no surge allowed, the room is free only once Kubernetes has told the old pods to stop.
  const hasExcess = (each: Revision): boolean =>
    countsTowardSurge(state, each) && each.reported.pods > sizeAfter(earlier, each);
  return state.limits.maxSurge === 0 && state.revisions.some(hasExcess) && { reason: 'terminating' };
}

/** 2. No scale-down or eviction takes the available pods below N − maxUnavailable. */
function availability(move: Move, earlier: readonly Move[]): Answer {
  if (move.kind === 'replace') return checkDisruption(move, earlier);
  if (move.kind === 'set-partition') return checkKept(move);
  if ((move.kind !== 'resize' && move.kind !== 'evict') || !move.state.strategy.capped) return false;
  const available = (moves: readonly Move[]): number =>
    sum(move.state.revisions, (each) => availableAfter(moves, each));
  const fewest = fewestAvailable(move.state.limits);
  // Pods that are not available can always go.
  return available([...earlier, move]) < Math.min(fewest, available(earlier)) && { reason: 'availability', fewest };
}

/** 3. Whatever gains requests has the available pods for them. The side that loses them is not looked at. */
function podsBeforeTraffic(move: Move): Answer {
  switch (move.kind) {
    case 'split': {
      const { own, experiment } = gainsOf(move);
      const answers = [
        ...own.map((backend) => checkWeight(move, backend)),
        ...experiment.map((service) => checkExperimentWeight(move, service)),
      ];
      return answers.find(Boolean) ?? false;
    }
    case 'select': {
      const { state, selector, backend, revision } = move;
      // An idle canary backend returns to the stable in any case, or it would keep a retired revision's last pod.
      const retires = backend === 'canary' && revision === state.stable && isIdle(state.traffic);
      const isUnselected =
        !revision.object || (!retires && lackingLabel(state, selector, backend, revision) !== undefined);
      if (isUnselected || yieldsToWorkload(state)) return { reason: 'unselected' };
      return restoresHash(move) ? checkRestoredHash(move) : checkPods(move, revision, podsToBeSelected(move));
    }
    case 'add-subset':
      return checkAvailable(
        move.state.intent.experiment?.find(({ service }) => service === move.service)?.available ?? 0,
        1,
      );
    case 'select-experiment-pods': {
      const { service, experiment } = move;
      return service !== undefined && controllerOf(service)?.uid !== experiment.metadata.uid && { reason: 'in-use' };
    }
    case 'deselect':
      return !yieldsToWorkload(move.state) && { reason: 'unselected' };
    case 'hand-back': {
      const { keepsPods, referenced, rollout } = move.state;
      if (move.stage === 'scale-up' || !keepsPods || !referenced) return false;
      const { size, available } = podsOfReferenced(referenced);
      return checkAvailable(available, Math.max(1, Math.min(size, rollout.spec.replicas ?? 1)));
    }
    default:
      return false;
  }
}

function checkWeight(move: MoveOf<'split'>, backend: BackendName): Answer {
  const { state } = move;
  if (!leadsToIntended(state, backend)) return { reason: 'unselected' };
  if (!isBackendSettled(state, backend)) return { reason: 'settling' };
  return checkPods(move, state.intent.backends[backend], podsForWeight(state, backend, shareGained(move, backend)));
}

/**
 * The revision would have these requests had the hash stayed, however many of its pods have died. So its size is what counts,
 * and one available pod is enough to keep other revisions out. With no others, the hash moves no request at all.
 */
function checkRestoredHash(move: MoveOf<'select'>): Answer {
  const { state, revision } = move;
  if (revision === state.stable && !hasOtherPods(state)) return false;
  const { least, why } = podsToBeSelected(move);
  return checkAvailable(revision.available, revision.size < least ? least : Math.min(1, least), why);
}

function checkExperimentWeight({ state, split }: MoveOf<'split'>, service: string): Answer {
  const backend = state.intent.experiment?.find((each) => each.service === service);
  if (!backend || !isReadyForWeight(state, backend)) return { reason: 'settling' };
  const share = { weight: split.arms?.[service] ?? 0, total: state.traffic.total };
  if (share.weight > backend.weight) return { reason: 'unearned' };
  return checkAvailable(backend.available, Math.max(1, need(state.limits, share)));
}

/** The lower number is enough only when all of the revision's pods are available and maxSurge allows no more. */
function checkPods({ state, level }: MoveOf<'split' | 'select'>, { available, size }: Revision, pods: Need): Answer {
  const takesLeast = level === 'least' && available === size && isBlockedBySurge(state);
  return checkAvailable(available, takesLeast ? pods.least : pods.normal, pods.why);
}

/** 4. Pods, Services and routes go only once their traffic has been moved, and that has settled. */
function trafficBeforePods(move: Move, earlier: readonly Move[]): Answer {
  switch (move.kind) {
    case 'resize':
      return shrinks(move, earlier) && checkScaleDown(move, earlier);
    case 'evict':
      return checkEviction(move, earlier);
    case 'select':
      return !needsNoSettledWeights(move) && !areWeightsKnown(move) && { reason: 'settling' };
    case 'delete-revision': {
      const { size, reported, hash } = move.revision;
      return (size + reported.pods > 0 || backendsTo(move.state.traffic, hash).length > 0) && { reason: 'in-use' };
    }
    case 'remove-subset':
      return mayHaveWeight(move.state.traffic, move.service) && { reason: 'in-use' };
    case 'release-route':
      return !move.state.leaving?.idle.includes(move.splitter) && { reason: 'in-use' };
    case 'scale-referenced':
      return podsOfReferenced(move.referenced).size - move.size > podsItMayGiveUp(move) && { reason: 'in-use' };
    case 'scale-stable-alone':
      return move.size < move.stable.size && (move.otherPods > 0 || move.size < move.replicas) && { reason: 'in-use' };
    case 'release-experiment': {
      const services = backendsOf(move.experiment).map(({ service }) => service);
      return services.some((service) => mayBeRouted(move.state.traffic, service)) && { reason: 'in-use' };
    }
    case 'resize-experiment-pods':
      return move.scale.size < move.pods.size && isInTraffic(move.experiment) && { reason: 'in-use' };
    case 'delete-experiment':
    case 'delete-experiment-service':
      return isInTraffic(move.experiment) && { reason: 'in-use' };
    case 'hand-back':
      return checkHandBack(move);
    case 'release-claim':
      return isStillClaimed(move.claim) && { reason: 'in-use' };
    default:
      return false;
  }
}

function checkScaleDown(move: MoveOf<'resize'>, earlier: readonly Move[]): Answer {
  const { state, revision, size } = move;
  const { normal, least, why } = podsToKeep(state, revision, earlier);
  // The least is enough only if every pod that this frees is wanted by another revision, or is over the limit already. A
  // restart can wait, so the extra pods for one do not count.
  const wanted = (each: Revision): number =>
    Math.max(sizeAfter([...earlier, move], each), targetOf(state.intent, each).size);
  const pods = countsTowardSurge(state, revision) && roomWith(state, wanted) <= 0 ? least : normal;
  return size < pods && { reason: 'needed', pods, why };
}

function checkEviction(move: MoveOf<'evict'>, earlier: readonly Move[]): Answer {
  const { state, revision, pod } = move;
  const { lost, splitters, selectors } = state.traffic;
  if (hasLostCopy(state.copyNeeds, revision)) return { reason: 'irreplaceable' };
  if (!state.strategy.routed || availableAt(pod, revision) > state.now) return false;
  if (lost.length > 0 || !allSettled(splitters) || !allSettled(selectors)) return { reason: 'settling' };
  const { kept } = podsThroughRestart(state, targetOf(state.intent, revision));
  return availableAfter([...earlier, move], revision) < kept && { reason: 'needed', pods: kept, why: 'share' };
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

/** The referenced workload may give up one pod for each of the Rollout's that serves and has not yet replaced one. */
function podsItMayGiveUp({ state, referenced }: MoveOf<'scale-referenced'>): number {
  if (isMigrated(state)) return Number.POSITIVE_INFINITY;
  return Math.max(0, servingPods(state) - podsOfReferenced(referenced).replaced);
}

/** The finalizer keeps the Rollout's pods. It goes after the routes, and those go after the Services select the workload's pods. */
function checkHandBack({ state, stage }: MoveOf<'hand-back'>): Answer {
  const { referenced, keepsPods, claimed, trouble, routes, settlesAt, now } = state;
  if (stage === 'scale-up' || stage === 'selectors') return false;
  if (!referenced) return trouble !== undefined && { reason: 'in-use' };
  if (!keepsPods) return podsOfReferenced(referenced).size === 0 && { reason: 'in-use' };
  const hasRoutesToReset = stage === 'finalizer' && routeResets(routes).length > 0;
  if (hasRoutesToReset || trouble !== undefined || claimed.some(hasHash)) return { reason: 'in-use' };
  return now < settlesAt && { reason: 'settling' };
}

/** 5. An aborted revision gains no pods and no share. */
function stableIsSafe(move: Move, earlier: readonly Move[]): Answer {
  if (move.kind === 'replace')
    return move.state.update.phase === 'aborted' && move.revision === move.state.current && { reason: 'aborted' };
  if (move.kind !== 'resize' && move.kind !== 'select' && move.kind !== 'split') return false;
  const { update, current, traffic } = move.state;
  if (update.phase !== 'aborted') return false;
  const gains =
    move.kind === 'split'
      ? gainsOf(move).own.some((backend) => touches(traffic, backend, current.hash))
      : move.revision === current && (move.kind === 'select' || grows(move, earlier));
  return gains && { reason: 'aborted' };
}

/** 6. No move goes past the intent, which has only what the steps that have been passed, and the holds, allow. */
function gatesHold(move: Move, earlier: readonly Move[]): Answer {
  switch (move.kind) {
    case 'resize': {
      const wanted = wantedSize(targetOf(move.state.intent, move.revision));
      return grows(move, earlier) && move.size > wanted && { reason: 'unearned' };
    }
    case 'split': {
      const { weight, routes } = move.state.intent.split;
      const isTooHigh = move.split.weight > Math.max(weight, Math.min(...move.splitter.weights));
      return (isTooHigh || move.split.routes.some((route) => !routes.includes(route))) && { reason: 'unearned' };
    }
    case 'select': {
      const { state, backend, revision } = move;
      // A revision that takes over the canary backend would inherit whatever traffic that has.
      const inherits = backend === 'canary' && revision !== state.stable && carriesTooMuch(state);
      return (inherits || revision !== state.intent.backends[backend]) && { reason: 'unearned' };
    }
    case 'replace':
      return move.state.intent.replacements?.get(move.slot) !== move.revision && { reason: 'unearned' };
    case 'set-partition':
      return checkPartition(move);
    case 'set-template':
      return checkTemplate(move);
    default:
      return false;
  }
}

/** 9. A move is safe whichever of the pass's other writes land, and rests on no count that is out of date. */
function crashAnywhere(move: Move, earlier: readonly Move[]): Answer {
  const follows = (kind: Move['kind']): boolean => earlier.some((other) => other.kind === kind);
  const change = trafficChangeOf(move);
  if (change) {
    // Weights and selectors are each judged with the other standing still, and sizes are judged after both.
    const isMixed = earlier.some(
      (other) => (trafficChangeOf(other) ?? change) !== change && !mayGoTogether(other, move),
    );
    return (isMixed || follows('resize') || follows('evict')) && { reason: 'settling' };
  }
  switch (move.kind) {
    case 'resize': {
      const { state, revision } = move;
      if (grows(move, earlier) && mayBeScaledByKubernetes(move)) return { reason: 'unheld' };
      if (grows(move, earlier) && revision !== state.stable && movesOf(earlier, 'select').some(restoresHash))
        return { reason: 'unhashed' };
      if (grows(move, earlier) && wouldPassForReleased(state, revision, move.size)) return { reason: 'unannounced' };
      // After a scale-down from 4 to 2 the status says 4 for a moment. Growing back then would make the two dead pods count.
      if (grows(move, earlier))
        return (!revision.object || revision.reported.available > revision.size) && { reason: 'uncounted' };
      // Kubernetes would choose the pods to remove as if an evicted one were still there.
      const hasEvicted = state.restart !== undefined && state.limits.replicas > 0 && countsEvictedPods(revision);
      return (hasEvicted || follows('evict')) && { reason: 'uncounted' };
    }
    case 'evict': {
      const { state, revision, pod } = move;
      // A ready pod becomes available by time alone, which an eviction's precondition would not notice.
      const at = availableAt(pod, revision);
      const isChanging = (at > state.now && Number.isFinite(at)) || revision.pods.length > revision.size;
      return (isChanging || follows('resize') || earlier.some(trafficChangeOf)) && { reason: 'uncounted' };
    }
    case 'replace':
      return isAboutToBeAvailable(move) && { reason: 'uncounted' };
    case 'scale-referenced': {
      // Pods that are about to go replace nothing.
      const losesPods = move.state.revisions.some((each) => availableAfter(earlier, each) < each.available);
      return (losesPods || move.state.restart !== undefined) && { reason: 'uncounted' };
    }
    default:
      return false;
  }
}

/** In place, Kubernetes could give the stable N pods beside another revision's, until the label that allows that has changed. */
function mayBeScaledByKubernetes({ state, revision }: MoveOf<'resize'>): boolean {
  const { stable } = state;
  return (
    deploymentOf(state) !== undefined &&
    revision !== stable &&
    stable.object !== undefined &&
    stable.stableAs !== 'held'
  );
}

/**
 * 10. No revision gets requests by a side door: through the referenced workload, through a Service that loses its hash,
 * through a workload that Kubernetes gets back, or through a pod that it creates from another revision than was meant.
 */
function noPromotionWithoutEvidence(move: Move, earlier: readonly Move[]): Answer {
  if (move.kind === 'replace') return !comesBackAsMeant(move, earlier) && { reason: 'other-revision' };
  if (move.kind === 'release-workload')
    return !move.lacksPolicies && holdsTemplateBack(move.workload, move.revisions) && { reason: 'unapproved' };
  // During an update the workload's template is the candidate's.
  if (move.kind === 'scale-referenced' && move.state.current !== move.state.stable)
    return move.size > podsOfReferenced(move.referenced).size && { reason: 'unapproved' };
  if (move.kind !== 'hand-back' || !move.state.keepsPods || !move.state.referenced) return false;
  const { isApproved, hasOtherRevisions, referenced, claimed } = move.state;
  // A person who has scaled the workload up has accepted its template.
  if (move.stage === 'scale-up')
    return !isApproved && podsOfReferenced(referenced).size === 0 && { reason: 'unapproved' };
  return hasOtherRevisions && claimed.some(hasHash) && { reason: 'unapproved' };
}

/** 11. What a retreat needs is kept: the revisions to return to, their copies, and the finalizer by which the workload gets its pods back. */
function retreatIsPossible(move: Move): Answer {
  switch (move.kind) {
    case 'delete-revision': {
      const isOld = oldRevisions(move.state).includes(move.revision);
      return (!isOld || isHeld(move.state, 'discard')) && { reason: 'retreat' };
    }
    case 'delete-copy':
      return (isCopyInUse(move.state, move.copy) || isHeld(move.state, 'discard')) && { reason: 'retreat' };
    case 'scale-referenced':
      return (!hasFinalizer(move.state.rollout) || yieldsToWorkload(move.state)) && { reason: 'retreat' };
    case 'remove-finalizer': {
      const { rollout, state } = move;
      const isNeeded = state ? mustOutlastDeletion(state, rollout) : scalesWorkloadDown(rollout as Partial<Rollout>);
      return isNeeded && { reason: 'retreat' };
    }
    case 'delete-generated':
      return !move.written && isUpdateOpen(move.workload, move.revisions) && { reason: 'retreat' };
    default:
      return false;
  }
}

function grows({ revision, size }: MoveOf<'resize'>, earlier: readonly Move[]): boolean {
  return size > sizeAfter(earlier, revision);
}

function shrinks({ revision, size }: MoveOf<'resize'>, earlier: readonly Move[]): boolean {
  return size < sizeAfter(earlier, revision);
}

function checkAvailable(available: number, needed: number, why: Need['why'] = 'share'): Answer {
  return available < needed && { reason: 'pods', available, needed, why };
}
