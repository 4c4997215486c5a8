// Which passes go ahead of the rest, in the queue and for the request budget. A wrong guess costs only a place in a line.
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../api/objects.ts';
import type { Rollout, RolloutStatus } from '../api/rollout.ts';

/** What `abort`, `retry` and `promote` write. */
const COMMAND_FIELDS: (keyof RolloutStatus)[] = ['abort', 'promoteFull', 'pauseConditions', 'currentStepIndex'];

/** Whether a person has aborted, retried, promoted, paused, resumed or restarted the Rollout. Its spec may be invalid. */
export function isCommand(before: KubeObject | undefined, after: KubeObject): boolean {
  if (!before) return false;
  const [was, is] = [before as Partial<Rollout>, after as Partial<Rollout>];
  if (was.spec?.paused !== is.spec?.paused || was.spec?.restartAt !== is.spec?.restartAt) return true;
  const differs = (field: keyof RolloutStatus): boolean => !isDeepStrictEqual(was.status?.[field], is.status?.[field]);
  // When the controller changes one of these, it changes its own record too.
  return !differs('serin') && COMMAND_FIELDS.some(differs);
}

/** Every pass of an abort is urgent, also those that wait for the stable's pods or for the router. */
export function isAborted(rollout: KubeObject | undefined): boolean {
  return (rollout as Rollout | undefined)?.status?.abort === true;
}

/** An AnalysisRun or Experiment that has just failed is about to abort its owner. */
export function hasJustFailed(before: KubeObject | undefined, after: KubeObject): boolean {
  const hasFailed = ({ status }: KubeObject): boolean =>
    ['Failed', 'Error'].includes((status as { phase?: string } | undefined)?.phase ?? '');
  return before !== undefined && !hasFailed(before) && hasFailed(after);
}
