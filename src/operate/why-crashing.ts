// The answers of `why` for pods that crash, on either side.

import { duration } from '../api/words.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { CANDIDATE_CRASHING, CRASHING, GUARD_PAUSE, guardSettingsOf, STABLE_CRASHING } from '../core/model/guard.ts';
import { ABORT, type Advice, type Case, type Finding, sentenceOf } from './finding.ts';
import { isUnpromoted } from './past.ts';
import { revisionsIn } from './state/revisions.ts';

export function crashing({ rollout, view, atStep }: Case): Finding | undefined {
  const condition = conditionOf(rollout.status?.conditions, CRASHING);
  if (condition?.reason !== CANDIDATE_CRASHING) return undefined;
  const pause = rollout.status?.pauseConditions?.find(({ reason }) => reason === GUARD_PAUSE);
  const up = duration((guardSettingsOf(rollout)?.upMs ?? 0) / 1000);
  const fate = pause
    ? `The crash guard has paused the update${atStep}, so a person must decide.`
    : `The update is held${atStep} until the pods that crashed have been ready for ${up}.`;
  return {
    state: 'crashing',
    summary: `${sentenceOf(condition.message)} ${fate}`,
    detail: view.phase === 'Degraded' ? 'It has passed its progress deadline' : undefined,
    since: pause?.startTime ?? condition.lastTransitionTime,
    advice: [ABORT, { text: 'Go on all the same', action: 'promote' }],
  };
}

/** With an update under way, that is the answer, and only this one's advice is added to it. */
export function stableCrashing(subject: Case): Finding | undefined {
  const { rollout } = subject;
  const condition = conditionOf(rollout.status?.conditions, STABLE_CRASHING);
  if (!condition) return undefined;
  return {
    state: 'stable-crashing',
    summary: `${sentenceOf(condition.message)} It has been promoted, so there is nothing to abort.`,
    since: condition.lastTransitionTime,
    advice: [wayBack(subject)],
  };
}

/** To the newest revision before the stable, leaving out those that were aborted or replaced before their promotion. */
function wayBack({ objects, rollout }: Case): Advice {
  const kept = revisionsIn(objects);
  const stable = kept.find(({ hash }) => hash === rollout.status?.stableRS);
  const [earlier] = kept
    .filter((each) => each.number < (stable?.number ?? 0) && !isUnpromoted(each, kept, rollout))
    .sort((a, b) => b.number - a.number);
  return earlier
    ? {
        text: `Go back to revision ${earlier.number} without the steps`,
        action: 'undo',
        toRevision: earlier.number,
        full: true,
      }
    : { text: 'No earlier revision is left to go back to, so apply a template that works' };
}
