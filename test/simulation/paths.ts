// Names the paths through the controller that a run took, from the changes alone.
import { POD_HASH } from '../../src/api/labels.ts';
import { controllerOf, type KubeObject, type ReplicaSet, type Service } from '../../src/api/objects.ts';
import { CHECK_KINDS, outcomeOf } from '../checker/checks.ts';
import { isSettling } from '../checker/config.ts';
import {
  blueGreenOf,
  canaryOf,
  isInvalid,
  isPausedAtStep,
  isPausedByCheck,
  isPausedByGuard,
  isRefused,
  isUpdating,
  type Rollout,
  type Status,
  stepIndexOf,
} from '../checker/manifest.ts';
import { isOnFormerStrategy } from '../checker/promises/strategy.ts';
import { stageOf } from '../checker/stage.ts';
import { type Setup, strategyOf } from './case.ts';
import type { Entry } from './world.ts';

const reports = (status: Status, wanted: string): boolean | undefined =>
  status.conditions?.some(({ reason }) => reason === wanted);
const isPromoted = (was: Status, is: Status): boolean => was.stableRS !== undefined && is.stableRS !== was.stableRS;
const isLeft = (was: Status, is: Status): boolean => isUpdating(was) && is.currentPodHash !== was.currentPodHash;

const hasPluginEntry = ({ canary }: Status, operation: string, phase: string): boolean | undefined =>
  canary?.stepPluginStatuses?.some((entry) => entry.operation === operation && entry.phase === phase);

const hasFailedAnalysis = ({ canary, blueGreen }: Status): boolean =>
  [
    canary?.currentStepAnalysisRunStatus,
    canary?.currentBackgroundAnalysisRunStatus,
    blueGreen?.prePromotionAnalysisRunStatus,
    blueGreen?.postPromotionAnalysisRunStatus,
  ].some((run) => run?.status === 'Failed' || run?.status === 'Error');

const skipsPause = (was: Status, is: Status, rollout: Rollout): boolean =>
  is.currentPodHash !== was.currentPodHash &&
  isUpdating(is) &&
  (canaryOf(rollout).steps ?? []).slice(0, stepIndexOf(rollout)).some(({ pause }) => pause);

const STATUS_PATHS: Record<string, (was: Status, is: Status, rollout: Rollout) => boolean | undefined> = {
  'promotion by steps': (was, is) => isPromoted(was, is) && !was.promoteFull,
  'full promotion': (was, is) => isPromoted(was, is) && was.promoteFull,
  'timed pause ends': (was, is) => isPausedAtStep(was) && (is.currentStepIndex ?? 0) > (was.currentStepIndex ?? 0),
  'new update in the middle of one': (was, is) => isLeft(was, is) && isUpdating(is),
  'return to stable in the middle of an update': (was, is) => isLeft(was, is) && !isUpdating(is),
  'steps restart after an edit': (was, is) => isUpdating(was) && was.currentStepHash !== is.currentStepHash,
  abort: (_, is) => is.abort && isUpdating(is),
  'abort by the deadline': (was, is) => is.abort && !was.abort && is.message?.includes('timed out'),
  'abort by an analysis': (was, is) => is.abort && !was.abort && hasFailedAnalysis(is),
  'abort by an experiment': (was, is) => is.abort && !was.abort && is.message?.includes(' Experiment "'),
  'abort by a plugin': (was, is) => is.abort && !was.abort && is.message?.includes(': step plugin'),
  'abort by the guard': (was, is) => is.abort && !was.abort && /^container(?!.*timed out)/.test(is.serin?.cause ?? ''),
  'paused by the guard': (_, is) => isPausedByGuard(is),
  'held by a crash': (_, is) => reports(is, 'CandidateCrashing'),
  'update goes on after a crash': (was, is) =>
    reports(was, 'CandidateCrashing') &&
    !reports(is, 'CandidateCrashing') &&
    !is.abort &&
    is.currentPodHash === was.currentPodHash,
  'change waits for the rest of its apply': (_, is) => isSettling(is),
  'abort while a change waits': (was, is) => isSettling(is) && is.abort && !was.abortedAt,
  'update by configuration alone': (was, is, { metadata }) =>
    isSettling(was) &&
    is.currentPodHash !== was.currentPodHash &&
    String(was.observedGeneration) === String(metadata.generation),
  'undo of configuration': (_, is) => reports(is, 'ConfigUndone'),
  'copy is lost': (_, is) => reports(is, 'ConfigCopyLost'),
  'both sides crash': (_, is) => reports(is, 'BothCrashing'),
  'stable crashes': (_, is) => reports(is, 'StableCrashing'),
  'cause is out of memory': (_, is) => is.serin?.cause?.includes('out of memory'),
  'cause is an image that cannot be pulled': (_, is) => is.serin?.cause?.includes('cannot pull'),
  'plugin step succeeds': (_, is) => hasPluginEntry(is, 'Run', 'Successful'),
  'plugin step is tried again': (_, is) => hasPluginEntry(is, 'Run', 'Error'),
  'plugin step is terminated': (_, is) => hasPluginEntry(is, 'Terminate', 'Running'),
  'plugin step is undone': (_, is) => hasPluginEntry(is, 'Abort', 'Successful'),
  'abort after the switch': (was, is) => is.abort && !was.abort && is.blueGreen?.activeSelector === is.currentPodHash,
  'inconclusive pause': (_, is) => isPausedByCheck(is),
  'held by a missing template': (_, is) => isInvalid(is) && !isRefused(is),
  'abort ended by a full promotion': (was, is) => was.abort && !is.abort && is.promoteFull,
  'stale abort cleared': (was, is) => was.abort && !is.abort && !isUpdating(was) && !isUpdating(is),
  'deadline passes': (_, is) => reports(is, 'ProgressDeadlineExceeded'),
  'abort under a fault': (was, is) => is.abortedAt !== was.abortedAt && is.abort && isRefused(is),
  'candidate found again': (was, is) => was.stableRS === undefined && isUpdating(is),
  'abort found again': (was, is) => was.stableRS === undefined && !was.abort && is.abort,
  'former strategy in force': (_was, is, rollout) => !isInvalid(is) && isOnFormerStrategy(rollout),
  'spec refused': (_, is) => isRefused(is),
  'ping-pong swap': (was, is) => isPromoted(was, is) && was.canary?.stablePingPong !== is.canary?.stablePingPong,
  'blue-green promotion': (was, is, rollout) => isPromoted(was, is) && !!blueGreenOf(rollout),
  'blue-green pause': (_was, is, rollout) => isPausedAtStep(is) && !!blueGreenOf(rollout),
  'blue-green abort': (_was, is, rollout) => is.abort && isUpdating(is) && !!blueGreenOf(rollout),
  'fast rollback in a scale-down delay': (was, is, rollout) =>
    !rollout.spec.rollbackWindow && skipsPause(was, is, rollout),
  'fast rollback with a window': (was, is, rollout) => !!rollout.spec.rollbackWindow && skipsPause(was, is, rollout),
  'change of strategy in the middle of an update': (was, is) =>
    isUpdating(was) && !was.currentStepHash !== !is.currentStepHash,
  'experiment has traffic': (_, is) =>
    (is.canary as { weights?: { additional?: unknown } } | undefined)?.weights?.additional !== undefined,
  'restart ends': (was, is) => was.restartedAt !== is.restartedAt,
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
      if (bySerin && after) addStatusPaths(paths, before as Rollout, after as Rollout);
    } else if (CHECK_KINDS.has(before.kind)) {
      const gate = before.metadata.labels?.['rollout-type'];
      if (!after) paths.add('old check deleted');
      else if (outcomeOf(after) === 'Successful') paths.add(`${gate ? `${gate} analysis` : before.kind} succeeds`);
    } else if (before.kind === 'ReplicaSet') {
      if (bySerin && !after) paths.add('old ReplicaSet deleted');
      else if (bySerin && !controllerOf(before)) paths.add('ReplicaSet adopted');
      else if (bySerin && isRevived(before as ReplicaSet, after as ReplicaSet)) paths.add('old ReplicaSet reused');
    } else if (before.kind === 'Pod') {
      if (bySerin) paths.add(after ? "running pod's metadata changed" : 'pod evicted');
    } else if (before.kind === 'Deployment' && after) {
      const change = (after as ReplicaSet).spec.replicas - (before as ReplicaSet).spec.replicas;
      if (change !== 0)
        paths.add(`workload ${change < 0 ? 'scaled down' : bySerin ? 'given pods back' : 'restored by a sync'}`);
    } else if (!bySerin) {
      if (before.spec !== after?.spec) overwritten.add(key);
    } else if (hashOf(before) && !hashOf(after)) paths.add('Service released');
    else if (overwritten.has(key) && before.spec !== after?.spec) paths.add('repair after a sync');
    else if (hashOf(before) && hashOf(before) !== hashOf(after)) paths.add('Service re-pointed');
  }
  return paths;
}

export const ANY_FEATURE = '(any of these)';

/** The features beyond a plain canary that a run came to use. */
export function featuresIn(setup: Setup, reached: ReadonlySet<string>): string[] {
  const changed = reached.has('action change-strategy');
  const { stable, canary, antiAffinity } = setup.additions ?? {};
  const used = Object.entries({
    'blue-green': changed || strategyOf(setup) === 'blue-green',
    'change of strategy': changed,
    rollbackWindow: setup.rollbackWindow !== undefined && reached.has('action rollback'),
    restartAt: reached.has('action restart'),
    [`workloadRef, ${setup.workload?.scaleDown ?? 'never'}`]: setup.workload,
    'pod metadata': stable || canary || reached.has("path running pod's metadata changed"),
    antiAffinity,
    'analyses or experiments': setup.checks,
    'step plugins': setup.plugins,
    adoption: reached.has('path ReplicaSet adopted'),
  }).flatMap(([feature, isUsed]) => (isUsed ? [feature] : []));
  return used.length > 0 ? [...used, ANY_FEATURE] : [];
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
