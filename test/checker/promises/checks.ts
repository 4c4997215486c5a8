// Promise 6, for analyses and experiments: a check is passed only by its own success or by a person, and its failure aborts.

import { isInPlace } from '../../../src/api/in-place/rollout.ts';
import { ATTEMPT, REVISION } from '../../../src/api/labels.ts';
import type { Breach } from '../change.ts';
import {
  attemptChecks,
  attemptStart,
  CHECK_KINDS,
  type Check,
  checksOf,
  hasFailed,
  isOverruled,
  namedChecks,
  outcomeOf,
  unmeasured,
} from '../checks.ts';
import { backFrom, type Version } from '../history.ts';
import { isRefused, isUpdating, type Rollout, stepIndexOf } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import { statusLostAt } from '../recorded.ts';
import { isFastRollback } from '../rollback.ts';
import type { Write } from '../write.ts';

/** What one status write of Serin's does to an update. */
export interface Advance {
  from: number;
  to: number;
  promoted: boolean;
  /** The steps start again in this very write, so no check can have run for them. */
  restarted: boolean;
}

export function* checksAreServed({ before, after }: Write, advance: Advance): Iterable<Breach> {
  if (after.status.abort || isRefused(after.status) || (!advance.restarted && beganAsFastRollback(before))) return;
  const checks = advance.restarted ? [] : attemptChecks(before);
  const named = advance.restarted ? [] : namedChecks(before);
  const isOpen = (gate: string): boolean =>
    checks.some((check) => check.gate === gate && (check.outcome === 'Successful' || isOverruled(before, check)));
  for (const gate of gatesPassed(after, advance).filter((each) => !isOpen(each))) {
    yield { promise: 6, rule: 'check-skipped', detail: `went past the check at ${gate}, which had not succeeded` };
  }

  // A step that a person has promoted past no longer counts.
  const inPlay = named.filter(({ gate }) => Number.isNaN(Number(gate)) || Number(gate) === advance.from);
  const failed = inPlay.find(hasFailed);
  if (failed) yield { promise: 6, rule: 'failure-ignored', detail: `${failed.name} has failed, and there is no abort` };

  const { analysis } = after.canary;
  const last = advance.promoted ? advance.to : advance.to - 1;
  if (!analysis || last < Math.max(advance.from, analysis.startingStep ?? 0)) return;
  const background = named.find(({ gate }) => gate === 'Background');
  if (!background) yield { promise: 6, rule: 'unwatched', detail: `passed step ${last} with no background analysis` };
  else if (background.outcome === 'Inconclusive')
    yield {
      promise: 6,
      rule: 'check-skipped',
      detail: `passed step ${last} though ${background.name} is inconclusive`,
    };
  else if (advance.promoted && !failed) {
    for (const metric of unmeasured(before))
      yield { promise: 10, rule: 'unmeasured', detail: `promoted with no measurement of background metric ${metric}` };
  }
}

function gatesPassed({ canary, blueGreen, rollout }: ObservedState, { from, to, promoted }: Advance): string[] {
  if (!blueGreen) {
    const steps = [...(canary.steps ?? []).entries()].slice(from, to);
    return steps.filter(([, step]) => step.analysis ?? step.experiment).map(([index]) => String(index));
  }
  const switches = from === 0 && (promoted || stepIndexOf(rollout) > 0);
  return [
    ...(blueGreen.prePromotionAnalysis && switches ? ['PrePromotion'] : []),
    ...(blueGreen.postPromotionAnalysis && promoted ? ['PostPromotion'] : []),
  ];
}

/** The write that began it was judged for that, and only a fast rollback begins with every step behind it. */
export function beganAsFastRollback(state: ObservedState): boolean {
  const start = attemptStart(state);
  const earlier = start?.previous && state.at(start.previous);
  if (!start || !earlier || earlier.status.currentPodHash === state.status.currentPodHash) return false;
  const atEnd = stepIndexOf(start.object as Rollout) >= (state.blueGreen ? 1 : (state.canary.steps ?? []).length);
  return atEnd && isFastRollback(earlier, state.status.currentPodHash, start.sentAt, state.status.stableRS);
}

/** Each gate has one check in an attempt, and its outcome is final. */
export function* checksRunOnce({ kind, version, after }: Write): Iterable<Breach> {
  if (!CHECK_KINDS.has(kind) || !version.object) return;
  const was = outcomeOf(version.previous?.object);
  if (was && outcomeOf(version.object) !== was)
    yield { promise: 6, rule: 'outcome-changed', detail: `${version.key} was ${was}` };

  const checks = checksOf(after);
  const made = checks.find(({ created }) => created === version);
  const attemptOf = ({ created }: Check): unknown => created.object?.metadata.annotations?.[ATTEMPT];
  // A write that was under way as the Rollout was created again is its predecessor's.
  const ownerOf = (check: Check): unknown => check.created.object?.metadata.ownerReferences?.[0]?.uid;
  const repeats = (one: Check, other: Check): boolean =>
    other.gate === one.gate && attemptOf(other) === attemptOf(one) && ownerOf(other) === ownerOf(one);
  const twin = checks.findLast((other) => made && other !== made && other.created.bySerin && repeats(made, other));
  // Kubernetes numbers a Deployment's revisions too, and a check is named after its revision.
  const numberOf = ({ created }: Check): unknown => created.object?.metadata.annotations?.[REVISION];
  // So does a pass that began before a restore of etcd, whose writes count as somebody else's.
  const mayBeRenumbered =
    isInPlace(after.rollout) ||
    checks.some(({ created }) => !created.bySerin) ||
    (twin && wasNumberedByOthers(after, twin));
  if (twin && made && mayBeRenumbered && numberOf(twin) !== numberOf(made)) return;
  // Past the policies, Kubernetes names the candidate's ReplicaSet itself. A check of the other hash would measure the wrong pods.
  if (twin && made && isInPlace(after.rollout) && twin.hash !== made.hash) return;
  if (twin && wasSentBack(after, twin)) return;
  if (twin && twin.created.resourceVersion > statusLostAt(after) && !isOverruled(after, twin))
    yield { promise: 6, rule: 'check-repeated', detail: `${version.key} repeats ${twin.name}` };
}

/** Whether somebody else has made or renumbered a revision since the check was made, which the candidate must then outrank. */
function wasNumberedByOthers({ revisions }: ObservedState, { created }: Check): boolean {
  const numberIn = (version: Version | undefined): unknown => version?.object?.metadata.annotations?.[REVISION];
  return revisions
    .flatMap(({ version }) => [...backFrom(version)])
    .filter(({ bySerin, object, resourceVersion }) => !bySerin && object && resourceVersion > created.resourceVersion)
    .some((each) => numberIn(each) !== numberIn(each.previous));
}

/** A promote that arrives late can name an earlier step, and the gates after that are then passed again. */
function wasSentBack({ version }: ObservedState, { created, gate }: Check): boolean {
  return [...backFrom(version)].some(
    ({ object, previous, bySerin, resourceVersion }) =>
      !bySerin &&
      resourceVersion > created.resourceVersion &&
      (gate === 'Background' || Number(gate) >= (object?.status?.currentStepIndex ?? 0)) &&
      (object?.status?.currentStepIndex ?? 0) < (previous?.object?.status?.currentStepIndex ?? 0),
  );
}

/** Promise 8: nothing runs but the background analysis of an update that waits. */
export function* checkGaps(state: ObservedState): Iterable<string> {
  const { status } = state;
  const watching =
    isUpdating(status) && !status.abort ? status.canary?.currentBackgroundAnalysisRunStatus?.name : undefined;
  for (const { name, object, outcome } of checksOf(state)) {
    if (object && !outcome && name !== watching) yield `${name} is still running`;
  }
  if (isUpdating(status) && namedChecks(state).some(hasFailed)) yield 'a check has failed, and there is no abort';
}
