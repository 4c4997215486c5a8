// Events are read off the difference between two statuses, so each is sent once and only for what was saved.

import type { RolloutStatus } from '../../api/rollout.ts';
import { normalEvent, type RolloutEvent, warningEvent } from '../decision.ts';
import { describeEntry } from '../rollout/plugins/entries.ts';
import type { Scene } from '../rollout/scene.ts';
import { describeStep } from '../rollout/steps.ts';
import { conditionOf } from './conditions.ts';
import { trialEvents } from './trials.ts';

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
    isNew && normalEvent('RolloutUpdated', `Rollout updated to revision ${current.number}`),
    isNew &&
      scene.updating &&
      normalEvent('RolloutNotCompleted', `Rollout not completed, started update to ${revision}`),
    isNew && scene.updating && scaleWarning !== undefined && warningEvent('AutoscalerConflict', scaleWarning),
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
    became('InvalidSpec') && warningEvent('InvalidSpec', progressing?.message ?? ''),
    became('RolloutAborted') && warningEvent('RolloutAborted', progressing?.message ?? ''),
    became('ProgressDeadlineExceeded') && warningEvent('ProgressDeadlineExceeded', after.message ?? ''),
    promoted &&
      normalEvent('RolloutCompleted', `Rollout completed update to ${revision}: ${howPromoted(scene, before)}`),
  ];
  return events.filter((event) => event !== false);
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
