// Some decisions cannot be taken back, so what they rest on is read from the API server and not only from a cache that may lag.

import { isDeepStrictEqual } from 'node:util';
import { ANALYSIS_RUN } from '../../api/kinds.ts';
import { copyRef } from '../../workloads/config/copies.ts';
import { undoOf } from '../../workloads/config/undo.ts';
import { generationOf } from '../../workloads/referenced.ts';
import { type Move, movesOf } from '../gate/moves.ts';
import { deploymentOf } from '../model/in-place.ts';
import type { ToConfirm } from '../model/snapshot.ts';
import { abortOf, type ObservedState } from '../model/state.ts';
import { isConfigObserved } from '../observe/config.ts';

export function objectsToConfirm(state: ObservedState, moves: readonly Move[]): ToConfirm[] {
  return [
    ...roles(state),
    ...referencedWorkload(state),
    ...podOwner(state, moves),
    ...copies(state, moves),
    ...backgroundAnalysis(state),
    ...rejections(state),
  ];
}

/**
 * A watch that lags could start a revision with half of an apply, promote one whose change has been taken back, or hide the
 * change that an abort or an undo is meant for. One that is behind the status would make the configuration seem to go back.
 */
export function restsOnOriginals({ rollout, config, current, stable, copyNeeds }: ObservedState): boolean {
  const { currentPodHash, stableRS, abort, abortedAt } = rollout.status ?? {};
  if (copyNeeds.toSwitch.size > 0 || !isDeepStrictEqual(config.undo, undoOf(rollout))) return true;
  const isTurn = currentPodHash !== current.hash || stableRS !== stable.hash || (abort === true && !abortedAt);
  return config.originals.length > 0 && (isTurn || !isConfigObserved(rollout, config));
}

/** What takes the place of a pod follows from the workload's template and partition, which an apply may just have changed. */
function podOwner({ referenced }: ObservedState, moves: readonly Move[]): ToConfirm[] {
  return referenced && movesOf(moves, 'replace').length > 0 ? [referenced.ref] : [];
}

/** A copy's content is gone for good once it is deleted, so no revision that uses it may be missed. */
function copies({ rollout, workload, copyNeeds }: ObservedState, moves: readonly Move[]): ToConfirm[] {
  const all = {
    kind: workload.kind,
    namespace: rollout.metadata.namespace ?? '',
    selector: rollout.spec.selector ?? {},
  };
  return [
    ...copyNeeds.lost.map(({ copy }) => copyRef(rollout, copy)),
    ...(movesOf(moves, 'delete-copy').length > 0 ? [all] : []),
  ];
}

/** A first deploy passes every gate, and a lost status is made anew from the revisions, so none of those may be missed. */
function roles({
  rollout,
  workload,
  faults,
  current,
  stable,
  revisions,
  traffic,
  referenced,
}: ObservedState): ToConfirm[] {
  const { metadata, spec, status } = rollout;
  const all = { kind: workload.kind, namespace: metadata.namespace ?? '', selector: spec.selector ?? {} };
  // A list adds what the cache lacks, and only a read of its own shows that the stable has gone.
  if (faults.lostStatus !== undefined)
    return [
      all,
      ...[stable, ...traffic.selectors, ...traffic.splitters, ...(referenced ? [referenced] : [])].map(
        ({ ref }) => ref,
      ),
    ];
  if (!stable.object && current === stable && status?.stableRS !== stable.hash) return [all];
  const missing = revisions.filter(({ object, hash }) => !object && hash === status?.stableRS).map(({ ref }) => ref);
  // After a restore, a cache that lags can still show the last candidate with its former owner, and so miss its pods.
  const last = status?.currentPodHash;
  const isDropped = last !== undefined && !revisions.some(({ hash }) => hash === last);
  return isDropped ? [...missing, workload.absentRevision(rollout, last).ref] : missing;
}

/**
 * A workload that is older than the status has it has been created anew, or another controller has seen a later template. And
 * an abort that is about to be recorded or cleared may be meant for a template that the watch has yet to bring.
 */
function referencedWorkload(state: ObservedState): ToConfirm[] {
  const { rollout, referenced, current, stable, limits } = state;
  const { status } = rollout;
  const isRewound = Number(generationOf(referenced)) < Number(status?.workloadObservedGeneration);
  // Kubernetes may have scaled a Deployment's stable to a number that the watch has yet to bring.
  const mayBeScaled = deploymentOf(state) && stable.stableAs !== 'held' && stable.sizedFor !== limits.replicas;
  // It may also have renumbered another ReplicaSet, for a template that the watch has yet to bring.
  const isOvertaken = deploymentOf(state) && current.object && current.number !== current.storedNumber;
  // The template and the configuration may have come in one apply.
  const hasOtherHalf = restsOnOriginals(state);
  return referenced && (isRewound || mayBeScaled || isOvertaken || hasOtherHalf || (status?.abort && !status.abortedAt))
    ? [referenced.ref]
    : [];
}

/** The background analysis that lets a promotion through had better not have failed meanwhile. */
function backgroundAnalysis({ rollout: { metadata, status }, current, stable }: ObservedState): ToConfirm[] {
  const name = status?.canary?.currentBackgroundAnalysisRunStatus?.name;
  const promoted = current === stable && status?.stableRS !== current.hash;
  return name && promoted ? [{ kind: ANALYSIS_RUN, namespace: metadata.namespace ?? '', name }] : [];
}

/** A rejection that aborts an experiment may have ended before the watch could say so. No other abort waits for that read. */
function rejections(state: ObservedState): ToConfirm[] {
  const cause = abortOf(state)?.cause;
  return state.traffic.splitters
    .filter(({ rejection }) => rejection && cause?.endsWith(rejection))
    .map(({ ref }) => ref);
}
