// Events are read off the difference between two statuses, so each is sent once and only for what was saved.

import { describeProblem } from '../../api/problem.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import { normalEvent, type RolloutEvent, warningEvent } from '../decision.ts';
import { describeEntry } from '../rollout/plugins/entries.ts';
import type { Scene } from '../rollout/scene.ts';
import { describeStep } from '../rollout/steps.ts';
import { gatesMeasuringStable } from '../rollout/trials/measures-stable.ts';
import { conditionOf } from './conditions.ts';
import { trialEvents } from './trials.ts';
import { TROUBLES } from './troubles.ts';

export function eventsOf(scene: Scene, after: RolloutStatus, scaleWarning: string | undefined): RolloutEvent[] {
  const before = scene.rollout.status ?? {};
  const { current, stable, course } = scene;
  const revision = `revision ${current.number} (${current.hash})`;
  const isNew = before.currentPodHash !== current.hash;
  const progressing = conditionOf(after.conditions, 'Progressing');
  const reasonBefore = conditionOf(before.conditions, 'Progressing')?.reason;
  const became = (reason: string): boolean => progressing?.reason === reason && reasonBefore !== reason;
  const wasPaused = conditionOf(before.conditions, 'Paused')?.status === 'True';
  const returned = isNew && before.stableRS === current.hash;
  const promoted = before.stableRS !== stable.hash && stable === current;
  const events = [
    scene.recovery !== undefined && recoveryEvent(scene, scene.recovery),
    isNew && normalEvent('RolloutUpdated', `Rollout updated to revision ${current.number}`),
    isNew &&
      scene.updating &&
      normalEvent('RolloutNotCompleted', `Rollout not completed, started update to ${revision}`),
    isNew && scene.updating && scaleWarning !== undefined && warningEvent('AutoscalerConflict', scaleWarning),
    ...startWarnings(scene),
    course.skipped === true && normalEvent('SkipSteps', 'Rolled back to a recent revision without running the steps'),
    returned && normalEvent('SkipSteps', 'Returned to the stable revision without running the steps'),
    !isNew &&
      before.abortedAt !== undefined &&
      scene.updating &&
      normalEvent('RolloutRetry', 'Retrying Rollout after abort'),
    ...trialEvents(scene),
    ...pluginEvents(scene),
    ...passedSteps(scene, before),
    wasPaused && after.phase !== 'Paused' && !course.abort && normalEvent('RolloutResumed', 'Rollout is resumed'),
    after.phase === 'Paused' &&
      (!wasPaused || before.currentStepIndex !== after.currentStepIndex) &&
      normalEvent('RolloutPaused', progressing?.reason === 'RolloutPaused' ? progressing.message : 'Rollout is paused'),
    ...troubleEvents(before, after),
    (became('RolloutAborted') || course.abort?.isNew === true) &&
      warningEvent('RolloutAborted', progressing?.message ?? ''),
    became('ProgressDeadlineExceeded') && warningEvent('ProgressDeadlineExceeded', after.message ?? ''),
    promoted &&
      normalEvent('RolloutCompleted', `Rollout completed update to ${revision}: ${howPromoted(scene, before)}`),
  ];
  return events.filter((event) => event !== false);
}

function recoveryEvent({ current, stable, course }: Scene, evidence: string): RolloutEvent {
  const found = `The Rollout has ReplicaSets and no status. The stable is revision ${stable.number} (${stable.hash}), ${evidence}`;
  const fate = course.abort ? 'is aborted until you retry it' : 'runs its steps from the first';
  return warningEvent('StatusRecovered', current === stable ? found : `${found}. Revision ${current.number} ${fate}`);
}

/** What will not go as the manifest's author expects. */
function startWarnings({ rollout, course, canary, traffic, get }: Scene): RolloutEvent[] {
  if (!course.starting || course.skipped) return [];
  const [rule] = canary.dynamicStableScale ? traffic.stableOnlyRules : [];
  const kept = `The stable keeps all its pods in spite of dynamicStableScale, since ${rule} leads only to it; add the canary to that rule`;
  return [
    ...(rule ? [warningEvent('StableKept', kept)] : []),
    ...gatesMeasuringStable(rollout, get).map((found) => warningEvent('GateMeasuresStable', describeProblem(found))),
  ];
}

function troubleEvents(before: RolloutStatus, after: RolloutStatus): RolloutEvent[] {
  return TROUBLES.flatMap((type) => {
    const message = conditionOf(after.conditions, type)?.message;
    return message && message !== conditionOf(before.conditions, type)?.message ? [warningEvent(type, message)] : [];
  });
}

function pluginEvents({ plugins }: Scene): RolloutEvent[] {
  return plugins.news.map((entry) => {
    const event = entry.phase === 'Running' || entry.phase === 'Successful' ? normalEvent : warningEvent;
    return event(`StepPlugin${entry.phase ?? 'Disabled'}`, describeEntry(entry));
  });
}

function passedSteps({ steps, course, current, stable, blueGreen }: Scene, before: RolloutStatus): RolloutEvent[] {
  if (blueGreen || course.skipped) return [];
  const wasUpdating = before.currentPodHash === current.hash && before.stableRS !== current.hash;
  if ((before.promoteFull && !course.starting) || (current === stable && !wasUpdating)) return [];
  const from = course.starting ? 0 : (before.currentStepIndex ?? 0);
  return steps
    .slice(from, course.step)
    .map((step, i) =>
      normalEvent(
        'RolloutStepCompleted',
        `Rollout step ${from + i + 1}/${steps.length} completed (${describeStep(step)})`,
      ),
    );
}

function howPromoted({ steps, revisions, blueGreen }: Scene, before: RolloutStatus): string {
  if (!revisions.some((revision) => revision.hash === before.stableRS)) return 'Initial deploy';
  if (before.promoteFull) return 'Full promotion requested';
  return blueGreen ? 'Completed blue-green update' : `Completed all ${steps.length} canary steps`;
}
