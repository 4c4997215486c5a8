// What a plan with `--crashes-after` says of the guard, whatever the format.
import type { Crashes, Forecast, Mark, Prompt } from '../../plan/report.ts';
import { duration, printable } from '../terminal/text.ts';
import { stepNumber } from './wording.ts';

/** The sentence beside the outcome. */
export function crashSentence({ outcome, abort, stoppedIn }: Forecast, crashes: Crashes): string {
  const place = placeOf(stoppedIn?.index ?? null);
  const { stopped, promoted, first } = crashes;
  if (promoted) {
    const when = `It is promoted at ${at(promoted)}`;
    const late = !first || first.seconds >= promoted.seconds;
    return `The guard would NOT catch this release. ${when}, ${late ? 'before any pod has crashed' : `though its pods crash from ${at(first)} on`}.`;
  }
  if (stopped) {
    const cause = printable(crashes.cause ?? 'its pods keep crashing').replace(/^./, (first) => first.toUpperCase());
    const when = `it at ${at(stopped)}, ${place}.`;
    if (outcome === 'aborted') return `${cause}, so the guard aborts ${when}`;
    return `${cause}, so the guard pauses ${when} Nothing is rolled back until someone aborts.`;
  }
  if (abort) return `It is aborted at ${at(abort)}, ${place}, and not by the guard.`;
  return `It stops ${place}, and its pods go on crashing. Nothing aborts it.`;
}

export function warningsOnCrashes(plan: Forecast, crashes: Crashes, afterSeconds: number): string[] {
  const { action, promoted, stopped } = crashes;
  if (plan.replicas === 0) return ['There are no pods, so none crashes. Pass --replicas.'];
  const prompt = plan.promptly ? warningOnPromptness(plan, plan.promptly) : [];
  if (stopped || plan.outcome === 'unfinished') return prompt;
  const off =
    action === 'Off' ? ['The guard is off. Remove spec.guard.action, and plan again to see what it would do.'] : [];
  if (!promoted) return [...off, ...prompt];
  return [
    ...off,
    adviceOn(crashes, afterSeconds),
    'No abort helps after the promotion. The way back is: serin undo --full',
  ];
}

/** Each of these keeps the update from ever passing, so none rests on how soon the guard can count. */
function adviceOn({ upSeconds }: Crashes, afterSeconds: number): string {
  const seconds = Math.floor(afterSeconds);
  const ready = `minReadySeconds above ${seconds} (and below progressDeadlineSeconds)`;
  if (upSeconds === null) return `Without the guard, ${ready} would stop it, since no new pod would become available.`;
  const hold = upSeconds > afterSeconds ? '' : `, together with spec.guard.upSeconds above ${seconds}`;
  const pause = `a pause longer than ${duration(afterSeconds)} while the new pods run${hold}`;
  return `What would stop it: ${ready}, or ${pause}.`;
}

function warningOnPromptness({ crashes }: Forecast, { outcome, seconds, stepIndex }: Prompt): string[] {
  const who = 'If that person promotes at once';
  const wait = 'This plan has a person wait at the pause.';
  if (outcome === 'promoted') {
    const least = crashes?.first ? ` Crashes show only from ${at(crashes.first)} on.` : '';
    return [`${wait} ${who}, the guard would NOT catch it: it is promoted at ${duration(seconds)}.${least}`];
  }
  const what = outcome === 'aborted' || outcome === 'paused' ? `is ${outcome} at ${duration(seconds)},` : 'stops';
  return [`${wait} ${who}, the update ${what} ${placeOf(stepIndex)}.`];
}

export function assumptionsOnCrashes({ steps, stoppedIn }: Forecast, afterSeconds: number): string[] {
  const hasExperiment = [...steps, stoppedIn].some((each) => each?.step.experiment);
  return [
    `Each new pod crashes ${duration(afterSeconds)} after it is ready, and restarts with the kubelet's back-off. The stable's never do.`,
    ...(hasExperiment
      ? ["An experiment's pods are not made to crash, and the guard would not see it if they did."]
      : []),
  ];
}

/** In the order in which they can come within one step. */
export function crashEvents({ crashes, outcome }: Forecast): { at: Mark; text: string }[] {
  if (!crashes) return [];
  const { first, held, stopped, promoted } = crashes;
  const isAtOnce = first && held && held.afterSteps === first.afterSteps && held.seconds - first.seconds <= 2;
  return [
    { at: first, text: `the first crash${isAtOnce ? ' holds the update' : ''}` },
    { at: isAtOnce ? null : held, text: 'crashes hold the update' },
    { at: stopped, text: `the guard ${outcome === 'paused' ? 'pauses' : 'aborts'}` },
    { at: promoted, text: 'the new revision is promoted' },
  ].flatMap(({ at, text }) => (at ? [{ at, text }] : []));
}

function placeOf(stepIndex: number | null): string {
  return stepIndex === null ? 'short of its promotion' : `in step ${stepNumber(stepIndex)}`;
}

function at({ seconds }: Mark): string {
  return duration(seconds);
}
