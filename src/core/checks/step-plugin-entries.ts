// `status.canary.stepPluginStatuses`: an entry for each operation, saved before the plugin is called for it.

import { durationMs } from '../../api/duration.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import { quoted } from '../../api/words.ts';
import type { PluginEntry } from '../model/checks.ts';
import type { StepReply } from '../model/snapshot.ts';

const REQUEUE_MS = { least: 1000, usual: 10_000, most: 24 * 3_600_000 };
const RETRY_MS = { first: 5000, most: 60_000 };

export function announced(
  { index, name }: Pick<PluginEntry, 'index' | 'name'>,
  operation: string,
  now: number,
): PluginEntry {
  return { index, name, operation, phase: 'Running', startedAt: timestamp(now) };
}

/** A list is compared and written whole, so its items must have no undefined fields. */
export function changed(entry: PluginEntry, fields: Partial<PluginEntry>): PluginEntry {
  return Object.fromEntries(
    Object.entries({ ...entry, ...fields }).filter(([, value]) => value !== undefined),
  ) as PluginEntry;
}

export function isRun({ operation }: PluginEntry): boolean {
  return operation === 'Run';
}

/** Whether the plugin has yet to give its last word. */
export function isOpen({ phase }: PluginEntry): boolean {
  return phase === 'Running' || phase === 'Error';
}

/** Names the entry's next call, so that a reply counts once, and for nothing but that call. */
export function turnOf({ index, operation, startedAt, executions = 0 }: PluginEntry, attempt: number): string {
  return [attempt, index, operation, startedAt, executions].join('/');
}

export function callDueAt({ updatedAt, backoff = '0s' }: PluginEntry): number {
  return (parseTime(updatedAt) ?? 0) + (durationMs(backoff) ?? 0);
}

/** Only a Run is tried again after an error, with the state of its last answer. */
export function withReply(entry: PluginEntry, reply: StepReply): PluginEntry {
  const phase = reply.phase === 'Error' && !isRun(entry) ? 'Failed' : reply.phase;
  const goesOn = isOpen({ ...entry, phase });
  return changed(entry, {
    phase,
    message: reply.message || undefined,
    status: reply.state ?? entry.status,
    executions: (entry.executions ?? 0) + 1,
    updatedAt: timestamp(reply.at),
    finishedAt: goesOn ? undefined : timestamp(reply.at),
    backoff: goesOn ? `${Math.round(waitMs(entry, reply)) / 1000}s` : undefined,
  });
}

function waitMs(entry: PluginEntry, { phase, requeueAfterMs = REQUEUE_MS.usual }: StepReply): number {
  if (phase !== 'Error') return Math.min(Math.max(requeueAfterMs, REQUEUE_MS.least), REQUEUE_MS.most);
  const last = entry.phase === 'Error' ? (durationMs(entry.backoff ?? 0) ?? 0) : 0;
  return Math.min(Math.max(2 * last, RETRY_MS.first), RETRY_MS.most);
}

/** `step plugin "example/approval" is Failed: …`, or `the Abort of step plugin …` */
export function describeEntry(entry: PluginEntry): string {
  const { name, operation, phase, message, disabled } = entry;
  const subject = `${isRun(entry) ? '' : `the ${operation} of `}step plugin ${quoted(name)}`;
  if (disabled) return `${subject} is disabled`;
  return `${subject} ${phase === 'Error' ? 'will be tried again' : `is ${phase}`}${message ? `: ${message}` : ''}`;
}
