// The changes to a Rollout, its revisions and their pods.

import { type Change, deletionOf, patchBetween, patchOf } from '../../api/changes.ts';
import { ROLLOUT, refTo } from '../../api/kinds.ts';
import { REVISION, UNDO, WORKLOAD_GENERATION } from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import type { Rollout } from '../../api/rollout.ts';
import { inRole, mapsOf } from '../../workloads/pod-metadata.ts';
import { generationOf } from '../../workloads/referenced.ts';
import type { Desired, Revision } from '../../workloads/workload.ts';
import { isHeld } from '../model/holds.ts';
import { deploymentOf, isStableAlone, wouldPassForReleased } from '../model/in-place.ts';
import { targetOf } from '../model/intent.ts';
import { roleMetadata } from '../model/selection.ts';
import type { ObservedState } from '../model/state.ts';
import { commonSettings } from '../model/strategy.ts';
import { type GateState, type Move, movesOf } from './moves.ts';
import { sizeAfter } from './pods.ts';

/** Few enough that an abort never waits long behind them. The next pass takes the next lot. */
const MOST_PODS_IN_A_PASS = 50;

/** The revision number is for people. The scale subresource, which autoscalers use, fails without `spec.replicas`. */
export function rolloutChanges(state: ObservedState, stored: Rollout): Change[] {
  const { current, limits, referenced, config, faults } = state;
  const isInPlace = referenced?.ref.kind.inPlace;
  const { annotations = {} } = stored.metadata;
  const undo = config.undo && JSON.stringify(config.undo);
  if (faults.spec.length > 0) {
    // An undo must note at once what it went back from, or it would swallow the change that mends the fault. A fault may be
    // the very reason that it seems to have ended, so it is not removed.
    const noted = { metadata: { annotations: { ...annotations, [UNDO]: undo } } };
    return undo ? patchBetween(refTo(ROLLOUT, stored), stored, { metadata: { annotations } }, noted) : [];
  }
  const wanted = {
    ...annotations,
    [REVISION]: String(current.number),
    [UNDO]: undo,
    [WORKLOAD_GENERATION]: isInPlace ? undefined : generationOf(referenced),
  };
  const before = { metadata: { annotations }, spec: { replicas: stored.spec.replicas } };
  return patchBetween(refTo(ROLLOUT, stored), stored, before, {
    metadata: { annotations: wanted },
    spec: { replicas: isInPlace ? undefined : limits.replicas },
  });
}

/** Growth under maxSurge may use the room that a scale-down frees, so it follows that in one chain. */
export function revisionChanges(state: GateState, moves: readonly Move[]): Change[][] {
  const { rollout, workload, revisions, intent, strategy } = state;
  const deleted = movesOf(moves, 'delete-revision').map(({ revision }) => revision);
  const changesFor = (revision: Revision): Change[] => {
    if (revision.object && deleted.includes(revision)) return [deletionOf(revision.ref, revision.object)];
    // Where every pod may be unavailable, even an empty ReplicaSet satisfies Helm 3.
    if (!revision.object && wouldPassForReleased(state, revision, 0)) return [];
    return workload.changesFor(rollout, revision, desiredOf(state, revision, sizeAfter(moves, revision)));
  };
  // At a promotion the new stable is labelled first, so that there is always one.
  if (state.placement)
    return [[state.stable, ...revisions.filter((each) => each !== state.stable)].flatMap(changesFor)];
  const direction = (revision: Revision): number => Math.sign(sizeAfter(moves, revision) - revision.size);
  const chained = intent.targets
    .map(({ revision }) => revision)
    .filter((revision) => strategy.capped && direction(revision) !== 0)
    .sort((a, b) => direction(a) - direction(b));
  return [
    chained.flatMap(changesFor),
    ...revisions.filter((revision) => !chained.includes(revision)).map(changesFor),
    movesOf(moves, 'evict').map(({ pod }) => deletionOf(refTo(workload.podKind, pod), pod, 'evict')),
  ];
}

function desiredOf(state: GateState, revision: Revision, size: number): Desired {
  const { rollout, current, stable, limits, intent, update, faults } = state;
  const isRecreated = !revision.object && revision === stable && hasRun(state);
  // A revision with no N on record is one that has been held since it was created.
  const starts =
    !isHeld(state, 'start') && revision.sizedFor === undefined && (revision === current || !revision.object);
  const { scaleDownAt } = targetOf(intent, revision);
  const isScalable = deploymentOf(state) && isStableAlone(state);
  const stableAs =
    revision === stable && state.referenced?.ref.kind.inPlace ? (isScalable ? 'scalable' : 'held') : undefined;
  return {
    size,
    stableAs,
    // Kubernetes takes any other number on a stable that it may scale for a change of N that it has yet to follow.
    sizedFor: size !== revision.size || starts || isRecreated || stableAs === 'scalable' ? limits.replicas : undefined,
    scaleDownAt: size > 0 && Number.isFinite(scaleDownAt) ? scaleDownAt : undefined,
    role: roleMetadata(state, revision),
    copies: state.copyNeeds.toSwitch.get(revision),
    isRecreated,
    update:
      revision === current
        ? {
            stable,
            isAborted: update.phase === 'aborted',
            antiAffinity: commonSettings(rollout).antiAffinity,
            minReadySeconds: faults.spec.length > 0 ? revision.minReadySeconds : (rollout.spec.minReadySeconds ?? 0),
          }
        : undefined,
  };
}

/** Whether the stable revision had an object before, so that this is no first deploy. */
function hasRun({ rollout: { metadata, status = {} }, stable, revisions }: ObservedState): boolean {
  const { duration, stableRS, currentPodHash } = status;
  const hasHadUpdate =
    revisions.length > 1 ||
    currentPodHash !== stableRS ||
    duration?.completionStatus === 'FastRolledBack' ||
    Number(metadata.annotations?.[REVISION]) > 1;
  const isFirstUnderWay = !hasHadUpdate && duration !== undefined && !duration.finishedAt;
  return stableRS === stable.hash && !isFirstUnderWay;
}

/** Patches for the running pods whose metadata is not their role's. */
export function podMetadataChanges(state: ObservedState): Change[] {
  const changes: Change[] = [];
  if (state.placement) return changes;
  for (const revision of state.revisions) {
    const role = roleMetadata(state, revision);
    for (const pod of revision.pods) {
      const metadata = diff(mapsOf(pod.metadata), mapsOf(inRole(pod.metadata, role, revision.addedMetadata)));
      if (metadata) changes.push(patchOf(refTo(state.workload.podKind, pod), pod, { metadata }));
      if (changes.length === MOST_PODS_IN_A_PASS) return changes;
    }
  }
  return changes;
}
