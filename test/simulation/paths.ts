// Names the paths through the controller that a run took, from the changes alone.
import { POD_HASH } from '../../src/api/labels.ts';
import type { KubeObject, ReplicaSet, Service } from '../../src/api/objects.ts';
import { isInvalid, isPausedAtStep, isUpdating, type Rollout, type Status } from '../checker/manifest.ts';
import { stageOf } from '../checker/stage.ts';
import type { Entry } from './world.ts';

const isLate = (status: Status): boolean =>
  status.conditions?.some(({ reason }) => reason === 'ProgressDeadlineExceeded') ?? false;
const isPromoted = (was: Status, is: Status): boolean => was.stableRS !== undefined && is.stableRS !== was.stableRS;
const isLeft = (was: Status, is: Status): boolean => isUpdating(was) && is.currentPodHash !== was.currentPodHash;

const STATUS_PATHS: Record<string, (was: Status, is: Status, rollout: Rollout) => boolean | undefined> = {
  'promotion by steps': (was, is) => isPromoted(was, is) && !was.promoteFull,
  'full promotion': (was, is) => isPromoted(was, is) && was.promoteFull,
  'timed pause ends': (was, is) => isPausedAtStep(was) && (is.currentStepIndex ?? 0) > (was.currentStepIndex ?? 0),
  'new update in the middle of one': (was, is) => isLeft(was, is) && isUpdating(is),
  'return to stable in the middle of an update': (was, is) => isLeft(was, is) && !isUpdating(is),
  'steps restart after an edit': (was, is) => isUpdating(was) && was.currentStepHash !== is.currentStepHash,
  abort: (_, is) => is.abort && isUpdating(is),
  'abort by the deadline': (was, is) => is.abort && !was.abort,
  'abort ended by a full promotion': (was, is) => was.abort && !is.abort && is.promoteFull,
  'stale abort cleared': (was, is) => was.abort && !is.abort && !isUpdating(was) && !isUpdating(is),
  'deadline passes': (_, is) => isLate(is),
  'spec refused': (_, is) => isInvalid(is),
  'ping-pong swap': (was, is) => isPromoted(was, is) && was.canary?.stablePingPong !== is.canary?.stablePingPong,
  'pinned canary': (_was, _is, rollout) => stageOf(rollout)?.pin !== undefined,
  'header route or mirror': (_was, _is, rollout) => (stageOf(rollout)?.routes.size ?? 0) > 0,
};

export function pathsIn(timeline: readonly Entry[]): Set<string> {
  const paths = new Set<string>();
  const overwritten = new Set<string>();
  for (const entry of timeline) {
    if ('note' in entry || !entry.before) continue;
    const { before, after, bySerin } = entry;
    const key = `${before.kind}/${before.metadata.name}`;
    if (before.kind === 'Rollout') {
      if (bySerin) addStatusPaths(paths, before as Rollout, after as Rollout);
    } else if (before.kind === 'ReplicaSet') {
      if (bySerin && !after) paths.add('old ReplicaSet deleted');
      else if (bySerin && isRevived(before as ReplicaSet, after as ReplicaSet)) paths.add('old ReplicaSet reused');
    } else if (!bySerin) {
      if (before.spec !== after?.spec) overwritten.add(key);
    } else if (overwritten.has(key) && before.spec !== after?.spec) paths.add('repair after a sync');
    else if (hashOf(before) && hashOf(before) !== hashOf(after)) paths.add('Service re-pointed');
  }
  return paths;
}

function addStatusPaths(paths: Set<string>, before: Rollout, after: Rollout): void {
  for (const [path, taken] of Object.entries(STATUS_PATHS)) {
    if (!paths.has(path) && taken(before.status ?? {}, after.status ?? {}, after)) paths.add(path);
  }
}

function isRevived(before: ReplicaSet, after: ReplicaSet): boolean {
  return before.spec.replicas === 0 && after.spec.replicas > 0 && (before.metadata.generation ?? 0) > 1;
}

function hashOf(object: KubeObject | undefined): string | undefined {
  return (object as Service | undefined)?.spec?.selector?.[POD_HASH];
}
