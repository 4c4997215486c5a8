// Events are read off the difference between two statuses, so each is sent once and only for what was saved.

import { normalEvent, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { describeRef } from '../../api/kinds.ts';
import { describeProblem } from '../../api/problem.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import { areRunByKubernetes } from '../../workloads/deployment/index.ts';
import { gatesMeasuringStable } from '../checks/measures-stable.ts';
import { describeEntry } from '../checks/step-plugin-entries.ts';
import { conditionOf } from '../model/conditions.ts';
import { abortOf, isUpdating, type ObservedState } from '../model/state.ts';
import { describeStep } from '../model/steps.ts';
import { routerWarnings } from '../observe/validity.ts';
import { checkEvents } from './checks.ts';
import { configEvents } from './config.ts';
import { crashEvents } from './crashes.ts';
import { policyEvents } from './policies.ts';
import { TROUBLES } from './troubles.ts';

export function eventsOf(state: ObservedState, after: RolloutStatus, scaleWarning: string | undefined): RolloutEvent[] {
  const before = state.rollout.status ?? {};
  const { current, stable, update } = state;
  const revision = `revision ${current.number} (${current.hash})`;
  const isNew = before.currentPodHash !== current.hash;
  const progressing = conditionOf(after.conditions, 'Progressing');
  const reasonBefore = conditionOf(before.conditions, 'Progressing')?.reason;
  const became = (reason: string): boolean => progressing?.reason === reason && reasonBefore !== reason;
  const cause = after.serin?.cause;
  const wasPaused = conditionOf(before.conditions, 'Paused')?.status === 'True';
  const returned = isNew && before.stableRS === current.hash;
  const promoted = before.stableRS !== stable.hash && stable === current;
  const events = [
    state.faults.lostStatus !== undefined && recoveryEvent(state, state.faults.lostStatus),
    isNew && normalEvent('RolloutUpdated', `Rollout updated to revision ${current.number}`),
    isNew &&
      isUpdating(state) &&
      normalEvent('RolloutNotCompleted', `Rollout not completed, started update to ${revision}`),
    isNew && isUpdating(state) && scaleWarning !== undefined && warningEvent('AutoscalerConflict', scaleWarning),
    ...configEvents(state, after),
    ...startWarnings(state),
    ...(isNew ? routerWarnings(state.rollout) : []).map((found) =>
      warningEvent('UnknownSetting', describeProblem(found)),
    ),
    update.start === 'fast-rollback' &&
      normalEvent('SkipSteps', 'Rolled back to a recent revision without running the steps'),
    returned && normalEvent('SkipSteps', 'Returned to the stable revision without running the steps'),
    !isNew &&
      before.abortedAt !== undefined &&
      isUpdating(state) &&
      normalEvent('RolloutRetry', 'Retrying Rollout after abort'),
    ...checkEvents(state),
    ...pluginEvents(state),
    ...passedSteps(state, before),
    wasPaused && after.phase !== 'Paused' && !abortOf(state) && normalEvent('RolloutResumed', 'Rollout is resumed'),
    after.phase === 'Paused' &&
      (!wasPaused ||
        before.currentStepIndex !== after.currentStepIndex ||
        (cause !== undefined && !before.serin?.cause)) &&
      normalEvent('RolloutPaused', progressing?.reason === 'RolloutPaused' ? progressing.message : 'Rollout is paused'),
    ...policyEvents(before, after, current.number),
    ...troubleEvents(before, after),
    ...crashEvents(before, after),
    (became('RolloutAborted') || abortOf(state)?.isNew === true) &&
      warningEvent(
        'RolloutAborted',
        cause ? `${cause}; Rollout aborted update to revision ${current.number}` : (progressing?.message ?? ''),
      ),
    became('ProgressDeadlineExceeded') &&
      warningEvent('ProgressDeadlineExceeded', after.message?.replace('ProgressDeadlineExceeded: ', '') ?? ''),
    promoted &&
      normalEvent('RolloutCompleted', `Rollout completed update to ${revision}: ${howPromoted(state, before)}`),
  ];
  return events.filter((event) => event !== false);
}

function recoveryEvent(state: ObservedState, evidence: string): RolloutEvent {
  const { current, stable, update, revisions, referenced } = state;
  if (referenced?.ref.kind.inPlace && areRunByKubernetes(revisions)) {
    const message = `Adopted ${describeRef(referenced.ref)}. The stable is revision ${stable.number} (${stable.hash}), ${evidence}`;
    return (revisions.some(({ isHeld }) => isHeld) ? warningEvent : normalEvent)(
      `Adopted${referenced.ref.kind.kind}`,
      message,
    );
  }
  const found = `The Rollout has ${state.workload.kind.kind}s and no status. The stable is revision ${stable.number} (${stable.hash}), ${evidence}`;
  const fate = update.phase === 'aborted' ? 'is aborted until you retry it' : 'runs its steps from the first';
  return warningEvent('StatusRecovered', current === stable ? found : `${found}. Revision ${current.number} ${fate}`);
}

/** What will not go as the manifest's author expects. */
function startWarnings({ rollout, update, traffic, get, strategy: { canary } }: ObservedState): RolloutEvent[] {
  if (update.start !== 'first-step') return [];
  const [rule] = canary.dynamicStableScale ? traffic.stableOnlyRules : [];
  const kept = `The stable keeps all its pods in spite of dynamicStableScale, since ${rule} leads only to it; add the canary to that rule`;
  return [
    ...(rule ? [warningEvent('StableKept', kept)] : []),
    ...gatesMeasuringStable(rollout, get).map((found) => warningEvent('GateMeasuresStable', describeProblem(found))),
  ];
}

export function troubleEvents(before: RolloutStatus, after: RolloutStatus): RolloutEvent[] {
  return TROUBLES.flatMap((type) => {
    const message = conditionOf(after.conditions, type)?.message;
    return message && message !== conditionOf(before.conditions, type)?.message ? [warningEvent(type, message)] : [];
  });
}

function pluginEvents({ checks: { plugins } }: ObservedState): RolloutEvent[] {
  return plugins.news.map((entry) => {
    const event = entry.phase === 'Running' || entry.phase === 'Successful' ? normalEvent : warningEvent;
    return event(`StepPlugin${entry.phase ?? 'Disabled'}`, describeEntry(entry));
  });
}

function passedSteps(
  { update, current, stable, strategy: { steps, blueGreen } }: ObservedState,
  before: RolloutStatus,
): RolloutEvent[] {
  if (blueGreen || update.start === 'fast-rollback') return [];
  const wasUpdating = before.currentPodHash === current.hash && before.stableRS !== current.hash;
  if ((before.promoteFull && !update.start) || (current === stable && !wasUpdating)) return [];
  const from = update.start ? 0 : (before.currentStepIndex ?? 0);
  return steps
    .slice(from, update.step)
    .map((step, i) =>
      normalEvent(
        'RolloutStepCompleted',
        `Rollout step ${from + i + 1}/${steps.length} completed (${describeStep(step)})`,
      ),
    );
}

function howPromoted({ revisions, strategy: { steps, blueGreen } }: ObservedState, before: RolloutStatus): string {
  if (!revisions.some((revision) => revision.hash === before.stableRS)) return 'Initial deploy';
  if (before.promoteFull) return 'Full promotion requested';
  return blueGreen ? 'Completed blue-green update' : `Completed all ${steps.length} canary steps`;
}
