// What blue-green adds to promises 3, 4 and 6: the preview, the pause before the switch, and the delays after it.
import { ANALYSIS_TYPE } from '../../../src/api/labels.ts';
import type { Pod } from '../../../src/api/objects.ts';
import { matches } from '../../../src/api/selector.ts';
import type { Breach } from '../change.ts';
import { backFrom } from '../history.ts';
import { blueGreenOf, isRestarting, isUpdating, type Status, stepIndexOf } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import { runningPodsOf } from '../pods.ts';
import { isStableOut } from '../roles.ts';
import { gainsIn, resizeIn, type Write } from '../write.ts';

const DEFAULT_DELAY_SECONDS = 30;

export function* blueGreenHolds(write: Write): Iterable<Breach> {
  const { blueGreen, status } = write.after;
  if (!blueGreen || write.kind === 'Rollout') return;
  yield* delaysAreServed(write);
  if (!isUpdating(status) || status.abort) return;
  yield* labelsComeBeforeAnalysis(write);
  yield* switchWaits(write);
}

/** A query by label would otherwise measure the old pods. */
function* labelsComeBeforeAnalysis({ kind, version, after }: Write): Iterable<Breach> {
  const isNew = kind === 'AnalysisRun' && !version.previous?.object;
  if (!isNew || version.object?.metadata.labels?.[ANALYSIS_TYPE] !== 'PostPromotion') return;
  const replicaSet = after.revision(after.status.currentPodHash).version?.object;
  const active = { matchLabels: after.blueGreen?.activeMetadata?.labels ?? {} };
  if (runningPodsOf(replicaSet, after.all<Pod>('Pod')).some(({ metadata }) => !matches(active, metadata.labels))) {
    yield {
      promise: 6,
      rule: 'measured-before-relabel',
      detail: `${version.key} began before the live pods had activeMetadata`,
    };
  }
}

function* switchWaits(write: Write): Iterable<Breach> {
  const { rollout, status, limits, blueGreen, traffic } = write.after;
  const hash = status.currentPodHash ?? '';
  const switches = gainsIn(write, 'written').some((gain) => gain.hash === hash) && !isStableOut(write.after);
  if (switches && rollout.spec.paused) {
    yield { promise: 6, rule: 'moved-while-paused', detail: `the active Service went to ${hash} under spec.paused` };
  }
  if (status.promoteFull || stepIndexOf(rollout) > 0) return;
  if (switches) yield { promise: 6, rule: 'ahead-of-step', detail: `the active Service went to ${hash} in preview` };

  const resize = resizeIn(write);
  const allowed = (blueGreen?.previewReplicaCount ?? limits.replicas) + (isRestarting(rollout) ? limits.maxSurge : 0);
  if (resize?.hash === hash && resize.to > Math.max(resize.from, allowed) && traffic.share(hash, 'lagging') === 0) {
    yield { promise: 6, rule: 'ahead-of-step', detail: `${hash} grew to ${resize.to} in a preview of ${allowed}` };
  }
}

function* delaysAreServed(write: Write): Iterable<Breach> {
  const { after } = write;
  const resize = resizeIn(write);
  if (!resize || resize.to > 0 || after.rollout.metadata.deletionTimestamp || after.limits.replicas === 0) return;
  const { hash } = resize;
  const isAborted = (status: Status): boolean => status.currentPodHash === hash && status.abort === true;
  const isRetired = (status: Status): boolean => status.stableRS !== hash && status.currentPodHash !== hash;
  const early = isAborted(after.status)
    ? isInDelay(after, 'abortScaleDownDelaySeconds', isAborted, () => true)
    : isInDelay(after, 'scaleDownDelaySeconds', isRetired, ({ stableRS }) => stableRS === hash);
  if (early) yield { promise: 4, rule: 'delay-cut-short', detail: `${hash} lost its pods before its delay had ended` };
}

/** Whether the shortest delay that was set since the status went from `was` to `is` has yet to end. */
function isInDelay(
  state: ObservedState,
  field: 'scaleDownDelaySeconds' | 'abortScaleDownDelaySeconds',
  is: (status: Status) => boolean,
  was: (status: Status) => boolean,
): boolean {
  let seconds = Number.POSITIVE_INFINITY;
  let since: number | undefined;
  for (const { object, sentAt, records } of backFrom(state.version)) {
    const blueGreen = object && blueGreenOf(object);
    if (
      !blueGreen ||
      (object.spec.replicas ?? object.status?.serin?.replicas) === 0 ||
      blueGreen.scaleDownDelayRevisionLimit !== undefined
    )
      return false;
    const status = object.status ?? {};
    if (is(status)) since = sentAt;
    else if (records) return since !== undefined && was(status) && !state.hasWaited(since, seconds * 1000);
    const delay = blueGreen[field] ?? DEFAULT_DELAY_SECONDS;
    // An abort delay of 0 means for good.
    if (delay > 0 || field === 'scaleDownDelaySeconds') seconds = Math.min(seconds, delay);
  }
  return false;
}
