// Serin's writes of the Rollout's status: which gates they pass, and which revision they call stable.
import type { Breach } from '../change.ts';
import type { State } from './state.ts';

/** Status times are whole seconds. */
const ROUNDING_MS = 1000;

/** What the checker remembers beyond a status that may be lost. */
export interface Memory {
  /** The revisions that have been the stable, the latest last. */
  stables: readonly string[];
  /** How much shorter a pause may seem. */
  slackMs: number;
}

/** `after` differs from `before` in the Rollout's status alone. */
export function* statusBreaches(before: State, after: State, memory: Memory): Iterable<Breach> {
  const [was, is] = [before.status, after.status];
  if (is.phase === 'Progressing' && !is.message)
    yield { promise: 7, rule: 'silent-wait', detail: 'a wait has no message' };
  if (!is.stableRS || !before.workload) return;
  const recorded = before.revisions
    .filter(({ metadata }) => metadata.labels['serin.dev/stable'])
    .map((each) => before.hashOf(each));
  // With no record on any revision, this is an adoption, which starts from whatever runs.
  if (recorded.length === 0) return;
  const stables = was.stableRS ? [was.stableRS] : recorded;
  const isSame = was.currentPodHash === is.currentPodHash;
  const wasAborted = was.stableRS
    ? isSame && was.abort && !was.promoteFull
    : isOnRecordAsAborted(before, is.currentPodHash);
  if (wasAborted && !is.abort && !stables.includes(is.currentPodHash))
    yield { promise: 6, rule: 'abort-dropped', detail: `the abort of ${is.currentPodHash} has gone` };

  const isPromotion = !stables.includes(is.stableRS);
  if (isPromotion && is.stableRS !== is.currentPodHash)
    yield { promise: 10, rule: 'unearned-stable', detail: `${is.stableRS} became the stable` };
  if (!isPromotion && (!after.isUpdating || is.currentStepIndex === undefined)) return;
  const isFast = !isSame && before.rollout.spec.rollbackWindow && memory.stables.includes(is.currentPodHash);
  const goesOn = isSame && !was.abortedAt && was.currentStepHash === is.currentStepHash;
  const skips = isFast || (isSame && was.promoteFull) || (goesOn && was.serin?.fastTrack);
  const from = skips ? after.steps.length : goesOn ? before.step : 0;
  for (let step = from; step < after.step; step++)
    yield* stepBreaches(before, after, step, goesOn && step === from, memory);
  if (isPromotion) yield* podBreaches(before, after, after.steps.length);
}

function isOnRecordAsAborted(state: State, hash: string): boolean {
  const newest = state.revisions.toSorted((a, b) => a.revision - b.revision).at(-1);
  const isRestored =
    state.workload.metadata.annotations?.['serin.dev/restored-from'] === hash && state.templateHash !== hash;
  return (
    isRestored ||
    (state.hashOf(newest) === hash &&
      newest.metadata.labels['serin.dev/outcome'] === 'Aborted' &&
      newest.metadata.labels['serin.dev/revision'] === String(newest.revision))
  );
}

function* stepBreaches(
  before: State,
  after: State,
  step: number,
  wasAtIt: boolean,
  { slackMs }: Memory,
): Iterable<Breach> {
  const { pauseConditions = [], controllerPause, currentPodHash } = before.status;
  const pauseMs = after.pauseMsAt(step);
  if (pauseMs !== undefined) {
    const since = Date.parse(pauseConditions.find(({ reason }) => reason === 'CanaryPauseStep')?.startTime);
    const isOver =
      wasAtIt &&
      ((controllerPause && pauseConditions.length === 0) || since + pauseMs <= after.now + ROUNDING_MS + slackMs);
    if (!isOver && pauseMs > 0)
      yield { promise: 6, rule: 'pause-skipped', detail: `the pause at step ${step} was passed` };
  } else if (after.steps[step]?.analysis) {
    const name = before.status.canary?.currentStepAnalysisRunStatus?.name;
    const run = before.all('AnalysisRun').find(({ metadata }) => metadata.name === name);
    const isOwn = wasAtIt && (!run || run.metadata.labels['rollouts-pod-template-hash'] === currentPodHash);
    const phase = run?.status?.phase ?? before.status.canary?.currentStepAnalysisRunStatus?.status;
    const isPassed =
      phase === 'Successful' || (phase === 'Inconclusive' && controllerPause && pauseConditions.length === 0);
    if (!isOwn || !isPassed)
      yield { promise: 6, rule: 'check-skipped', detail: `the analysis at step ${step} was passed` };
  } else yield* podBreaches(before, after, step);
}

/** The slots are those of `before`, where the former stable's pods on nodes that are down still count for nothing. */
function* podBreaches({ slots, pods, workload }: State, after: State, step: number): Iterable<Breach> {
  // A DaemonSet's status can know that its last node has gone before the watch of the nodes does.
  if (pods.length === 0 && workload.status?.desiredNumberScheduled === 0 && !after.steps[step]?.nodeSelector) return;
  const serving = slots.filter(({ hash, isAvailable }) => isAvailable && hash === after.status.currentPodHash);
  const chosen = slots.filter((slot) => after.isChosen(slot, step));
  const least = Math.min(after.sizeAt(step).least, slots.length);
  const lacksNodes = after.steps[step]?.nodeSelector !== undefined && chosen.length === 0;
  if (serving.length < least || lacksNodes || chosen.some((slot) => !serving.includes(slot)))
    yield {
      promise: 6,
      rule: 'step-unreached',
      detail: `step ${step} was passed with ${serving.length} available pods`,
    };
}
