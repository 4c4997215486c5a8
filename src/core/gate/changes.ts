// What a move changes, for the kinds that share their objects with no other move.

import { type Change, deletionOf, patchOf, type RolloutEvent } from '../../api/changes.ts';
import { EXPERIMENT, ROLLOUT, refTo, SERVICE } from '../../api/kinds.ts';
import {
  CONSUL_SYNC,
  FENCE,
  HAND_BACK,
  IN_TRAFFIC,
  MANAGED_BY,
  ROUTING_RECORD,
  TRAFFIC_STAMP,
} from '../../api/labels.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import { BACKENDS } from '../../routers/weights.ts';
import { deploymentChanges, withoutHold } from '../../workloads/deployment/marks.ts';
import { unmarkRevisions } from '../../workloads/marks.ts';
import { podLabelChanges, releaseChanges } from '../../workloads/pod-owner/changes.ts';
import { podsOfReferenced, scaleReferenced } from '../../workloads/referenced.ts';
import { releaseChange } from '../model/release-route.ts';
import { stampOf } from '../model/stamp.ts';
import { claimable, hasHash, managerOf, subsetsOf } from '../observe/claims.ts';
import { experimentPodChanges, experimentServiceChanges } from './experiment-changes.ts';
import type { Move, MoveOf } from './moves.ts';
import { routeResets } from './route-resets.ts';

export type SingleMove = Exclude<
  Move,
  MoveOf<
    | 'resize'
    | 'evict'
    | 'delete-revision'
    | 'split'
    | 'select'
    | 'deselect'
    | 'add-subset'
    | 'remove-subset'
    | 'release-route'
    | 'replace'
    | 'set-partition'
    | 'set-template'
  >
>;

export function changesOf(move: SingleMove): Change[] {
  switch (move.kind) {
    case 'scale-referenced':
      return scaleReferenced(move.referenced, move.size, move.replaced);
    case 'scale-stable-alone':
      return move.workload.changesToScale(move.stable, {
        size: move.size,
        sizedFor: move.replicas,
        scaleDownAt: move.stable.scaleDownAt,
      });
    case 'release-experiment':
      return [
        patchOf(refTo(EXPERIMENT, move.experiment), move.experiment, {
          metadata: { annotations: { [IN_TRAFFIC]: null } },
        }),
      ];
    case 'delete-copy':
      return [deletionOf(move.ref, move.copy)];
    case 'delete-experiment':
      return [deletionOf(refTo(EXPERIMENT, move.experiment), move.experiment)];
    case 'resize-experiment-pods':
      return experimentPodChanges(move);
    case 'select-experiment-pods':
      return experimentServiceChanges(move);
    case 'delete-experiment-service':
      return [deletionOf(refTo(SERVICE, move.service), move.service)];
    case 'remove-finalizer':
      return [finalizerChange(move.rollout, false)];
    case 'release-workload':
      return workloadReleaseChanges(move);
    case 'delete-generated':
      return [deletionOf(refTo(ROLLOUT, move.rollout), move.rollout)];
    case 'hand-back':
      return handBackChanges(move);
    case 'release-claim': {
      const { object, routes } = move.claim;
      if (move.part === 'routes') return routeResets(routes);
      return move.part === 'hash' ? unhash(object, managerOf(object) ?? '') : unclaim(object, routes?.routing.rollout);
    }
  }
}

/** One chain, in which the workload comes last, so that its mark says that more is to be done. */
function workloadReleaseChanges({
  workload,
  revisions,
  placement,
  lacksPolicies,
  event,
}: MoveOf<'release-workload'>): Change[] {
  // Under an annotation Kubernetes keeps copying it to a ReplicaSet, which is no mark of Serin's.
  const unmarked = unmarkRevisions(revisions.filter(({ isHeld }) => isHeld || !lacksPolicies));
  if (!placement) {
    const deployment = workload as Deployment;
    return [...unmarked, ...deploymentChanges(deployment, undefined, withoutHold(deployment), event)];
  }
  // The pods may take several passes, and until they are done the revisions must still show which one is the stable.
  const pods = podLabelChanges({ kept: [], unwanted: [...placement.kept, ...placement.unwanted] });
  return pods.length > 0 ? pods : [...unmarked, ...releaseChanges(placement.owner, event)];
}

function handBackChanges({ state, stage, event }: MoveOf<'hand-back'>): Change[] {
  const { rollout, referenced, claimed, routes, isRestored } = state;
  if (stage === 'finalizer') return [finalizerChange(rollout, false, event)];
  if (stage === 'routes') return routeResets(routes);
  if (stage === 'selectors') return claimed.flatMap((object) => unhash(object, rollout.metadata.name));
  if (!referenced) return [];
  const { size, replaced } = podsOfReferenced(referenced);
  // A workload at 0 is always scaled up, since an autoscaler leaves one alone.
  return size > 0 && isRestored
    ? []
    : scaleReferenced(referenced, Math.max(1, rollout.spec.replicas ?? 1, size + replaced), 0);
}

/** Puts the finalizer on the Rollout or takes it off, and leaves any others. */
export function finalizerChange(rollout: KubeObject, wanted: boolean, event?: RolloutEvent): Change {
  const others = rollout.metadata.finalizers?.filter((name) => name !== HAND_BACK) ?? [];
  const finalizers = wanted ? [...others, HAND_BACK] : others;
  return patchOf(refTo(ROLLOUT, rollout), rollout, { metadata: { finalizers } }, event);
}

/** Makes the object select every revision, and leaves the claim on it, so that its routes can still be found. */
function unhash(object: KubeObject, manager: string): Change[] {
  const claim = claimable(object.kind);
  if (!claim || !hasHash(object)) return [];
  const patch = { metadata: { annotations: { [MANAGED_BY]: manager } }, spec: claim.unhashed(object) };
  return [patchOf(refTo(claim.kind, object), object, patch)];
}

/**
 * Takes the hash and the claim off an object, which would otherwise go on selecting a revision that is about to lose its
 * pods. Given the Rollout that has gone, its experiments' subsets go too.
 */
function unclaim(object: KubeObject, gone: KubeObject | undefined): Change[] {
  const claim = claimable(object.kind);
  if (!claim) return [];
  const ofExperiments = (gone && stampOf(object, gone)?.to.split(' ').slice(BACKENDS.length)) ?? [];
  const subsets = subsetsOf(object)?.filter(({ name }) => !ofExperiments.includes(name));
  const annotations = {
    [MANAGED_BY]: null,
    [TRAFFIC_STAMP]: null,
    [ROUTING_RECORD]: null,
    [FENCE]: null,
    [CONSUL_SYNC]: null,
  };
  const patch = {
    metadata: { annotations },
    spec: claim.unhashed(subsets ? { ...object, spec: { subsets } } : object),
  };
  const rollout = { namespace: object.metadata.namespace, name: managerOf(object) ?? '' };
  return releaseChange(refTo(claim.kind, object), object, applyPatch(object, patch) as KubeObject, rollout);
}
