// The record of who did what. A command is a patch of the status. Serin's own clients add a request with the caller's name to that
// patch, and any other command shows as a difference from what the controller last saved.

import { isDeepStrictEqual } from 'node:util';
import { wholeNumber } from '../../api/annotation.ts';
import { normalEvent } from '../../api/changes.ts';
import { describeCommand } from '../../api/commands.ts';
import { REVISION } from '../../api/labels.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import {
  type Command,
  type CommandRequest,
  type LastSeen,
  MOST_COMMANDS,
  type RecordedCommand,
} from '../../api/schema/policy-record.ts';
import { timestampInSeconds } from '../../api/time.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { handedOver } from '../observe/handover.ts';
import type { Decision } from './decision.ts';

/** Completes any decision about a Rollout, whether or not that could be run. */
export function withCommands({ rollout: object, names, now }: Snapshot, decision: Decision): Decision {
  const rollout = handedOver(object as Rollout);
  const [stored, next] = [rollout.status ?? {}, decision.status];
  const { requests = [], commands = [], lastSeen } = stored.serin ?? {};
  const isOpen = next.abort === true || next.stableRS !== next.currentPodHash || next.serin?.guard !== undefined;
  if (!isOpen && !lastSeen && requests.length + commands.length === 0) return decision;

  // An approval can wait until the API server answers, and the candidate is known. Any other command has taken effect by then.
  const mustWait = typeof names === 'object' || (names === 'in-force' && !decision.revision);
  const waiting = mustWait ? requests.filter(isGrant) : [];
  const signed = requests.filter((request) => !waiting.includes(request));
  const unsigned = commandsIn(stored, lastSeen).filter((command) => !signed.some((each) => each.command === command));
  const recorded = (command: Command): RecordedCommand => ({
    command,
    at: timestampInSeconds(now),
    ...placeOf(command, rollout, decision),
  });
  // A grant may name fewer policies than its request did.
  const earlier = stored.serin?.policy?.grants ?? [];
  const fresh =
    decision.revision?.grants.filter((grant) => !earlier.some((each) => isDeepStrictEqual(each, grant))) ?? [];
  const hasCounted = (request: CommandRequest): boolean =>
    fresh.some(
      ({ command, user }) => request === signed.find((each) => each.command === command && each.user === user),
    );
  const added = [
    ...signed.map((request) => ({
      ...recorded(request.command),
      user: names === 'in-force' ? request.user : undefined,
      reason: request.reason,
      ignored: (isGrant(request) && !hasCounted(request)) || undefined,
    })),
    ...unsigned.map(recorded),
  ];
  const all = [...commands, ...added].slice(-MOST_COMMANDS);
  const serin = {
    ...next.serin,
    requests: waiting.length > 0 ? waiting : undefined,
    commands: all.length > 0 ? all : undefined,
    lastSeen: isOpen ? seenIn(next) : undefined,
  };
  const events = added.map((command) => normalEvent('CommandRecorded', describeCommand(command)));
  return { ...decision, status: { ...next, serin }, events: [...events, ...decision.events] };
}

function isGrant({ command }: CommandRequest): boolean {
  return command === 'approve' || command === 'override';
}

function seenIn({ abort, abortedAt, promoteFull, currentStepIndex, pauseConditions, serin }: RolloutStatus): LastSeen {
  return {
    abort: abort ? (abortedAt ? 'recorded' : 'asked') : undefined,
    promoteFull: promoteFull || undefined,
    step: currentStepIndex,
    guardPromoted: serin?.guard?.promoted || undefined,
    pauses: pauseConditions?.length || undefined,
  };
}

function commandsIn(status: RolloutStatus, lastSeen: LastSeen | undefined): Command[] {
  const found = seenIn(status);
  const last = lastSeen ?? { ...found, abort: status.abortedAt ? 'recorded' : undefined };
  const isPromoted =
    (found.step ?? 0) > (last.step ?? 0) ||
    (found.pauses ?? 0) < (last.pauses ?? 0) ||
    (found.guardPromoted && !last.guardPromoted);
  const given: Partial<Record<Command, unknown>> = {
    abort: found.abort && (!last.abort || (last.abort === 'recorded' && found.abort === 'asked')),
    retry: last.abort && !found.abort,
    'promote-full': found.promoteFull && !last.promoteFull,
    promote: isPromoted && !found.promoteFull,
  };
  return (Object.keys(given) as Command[]).filter((command) => given[command]);
}

/** An abort that comes with a new template is for that template. Any other command is for the revision that the status named. */
function placeOf(
  command: Command,
  { metadata, spec, status = {} }: Rollout,
  decision: Decision,
): Pick<RecordedCommand, 'revision' | 'step'> {
  const isSame = decision.status.currentPodHash === status.currentPodHash;
  const named = wholeNumber(metadata.annotations?.[REVISION]);
  const revision =
    isSame || command === 'abort' ? (decision.revision?.number ?? named) : (named ?? decision.revision?.number);
  const { step = status.currentStepIndex, abort } = status.serin?.lastSeen ?? {};
  const isAtStep = isSame && !abort && step !== undefined && step < (spec?.strategy?.canary?.steps?.length ?? 0);
  return { revision, step: isAtStep ? step + 1 : undefined };
}
