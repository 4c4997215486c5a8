// The words for a command on record, which events, notifications, `serin history` and the dashboard share.

import type { Command, RecordedCommand } from './schema/policy-record.ts';

export const NO_VERIFIED_NAME = 'a client that gave no verified name';

const VERBS: Record<Command, string> = {
  promote: 'promoted',
  'promote-full': 'fully promoted',
  abort: 'aborted',
  retry: 'retried',
  approve: 'approved',
  override: 'overrode the policies for',
};

/** `"jo" promoted revision 2 at step 3`. A name is quoted, so that none can pass for the words around it. */
export function describeCommand({ command, user, revision, step, reason, ignored }: RecordedCommand): string {
  return [
    `${user === undefined ? NO_VERIFIED_NAME : JSON.stringify(user)} ${VERBS[command]}`,
    revision === undefined ? ' the Rollout' : ` revision ${revision}`,
    step === undefined ? '' : ` at step ${step}`,
    reason === undefined ? '' : ` (${JSON.stringify(reason)})`,
    ignored ? ', which did not count' : '',
  ].join('');
}
