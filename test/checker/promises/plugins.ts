// Promise 6, with step plugins: one is passed only by its own success in this attempt, and hears of its end.
import type { Breach } from '../change.ts';
import { attemptStart } from '../checks.ts';
import { isRefused, isUpdating, type PluginEntry, type Status } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import { recordsBefore } from '../recorded.ts';
import type { Write } from '../write.ts';
import { type Advance, beganAsFastRollback } from './checks.ts';

const entriesOf = (status: Status | undefined): PluginEntry[] => status?.canary?.stepPluginStatuses ?? [];
const isOpen = ({ phase }: PluginEntry): boolean => phase === 'Running' || phase === 'Error';

function entryOf(status: Status | undefined, index: number | undefined, operation: string): PluginEntry | undefined {
  return entriesOf(status).find((entry) => entry.index === index && entry.operation === operation);
}

export function* pluginsAreServed({ before, after }: Write, { from, to, restarted }: Advance): Iterable<Breach> {
  if (after.status.abort || isRefused(after.status) || (!restarted && beganAsFastRollback(before))) return;
  for (let index = from; index < to; index++) {
    if (!after.canary.steps?.[index]?.plugin) continue;
    const run = entryOf(after.status, index, 'Run');
    if (restarted || !(run?.phase === 'Successful' || run?.disabled) || !beganInAttempt(before, index))
      yield { promise: 6, rule: 'plugin-skipped', detail: `went past the plugin at ${index}, which had not succeeded` };
  }
}

/** Some write since the steps last started has announced the Run. */
function beganInAttempt(state: ObservedState, index: number): boolean {
  const since = attemptStart(state)?.resourceVersion ?? Number.POSITIVE_INFINITY;
  for (const { object, previous, resourceVersion } of recordsBefore(state)) {
    const [is, was] = [object, previous?.object].map((each) => entryOf(each?.status, index, 'Run'));
    if (resourceVersion < since || !is) return false;
    const wasOver = ['Abort', 'Terminate'].some((operation) => entryOf(previous?.object?.status, index, operation));
    if (!is.executions && (!was || was.executions || wasOver || was.startedAt !== is.startedAt)) return true;
  }
  return false;
}

/** An entry that is open goes only by the plugin's answer, and no other entry takes its place. */
export function* pluginsAreTold({ before, after }: Write): Iterable<Breach> {
  const open = entriesOf(before.status).filter(isOpen);
  const ended = ({ index }: PluginEntry): boolean =>
    ['Abort', 'Terminate'].some((operation) => entryOf(before.status, index, operation));
  const owed = open.filter((entry) => entry.operation !== 'Run' || !ended(entry));
  const lost = owed.filter(({ index, operation }) => !entryOf(after.status, index, operation));
  // An earlier attempt's entries go in the write that has the last answer.
  if (lost.length > 1 || (lost[0]?.operation === 'Run' && !isReplaced(before.status, after.status)))
    yield { promise: 6, rule: 'plugin-forgotten', detail: `the ${lost[0]?.operation} at ${lost[0]?.index} is gone` };
}

function isReplaced(was: Status, is: Status): boolean {
  return was.currentPodHash !== is.currentPodHash || was.currentStepHash !== is.currentStepHash;
}

export function hasPluginFailed({ before, after }: Write): boolean {
  return entriesOf(after.status).some(
    ({ index, operation, phase }) =>
      operation === 'Run' && phase === 'Failed' && index >= (before.status.currentStepIndex ?? 0),
  );
}

/** Promise 8: no call is owed. */
export function* pluginGaps({ status }: ObservedState): Iterable<string> {
  const aborted = isUpdating(status) && status.abort === true;
  for (const entry of entriesOf(status).filter(({ disabled }) => !disabled)) {
    const { index, operation, phase } = entry;
    const has = (other: string): boolean => entryOf(status, index, other) !== undefined;
    if (operation !== 'Run') {
      if (isOpen(entry)) yield `the ${operation} of the plugin at ${index} has not ended`;
    } else if (aborted && phase !== 'Failed' && !has('Abort')) yield `the plugin at ${index} was not told of the abort`;
    else if (isOpen(entry) && !has('Abort') && !has('Terminate')) yield `the plugin at ${index} is still running`;
  }
}
