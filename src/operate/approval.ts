// `serin approve` and `serin override`. Each is a request in the status, which the API server accepts only under the caller's own
// name and groups. The controller decides whether it counts; what is checked here only spares the caller one that would not.

import { describeRef, type Ref } from '../api/kinds.ts';
import type { UserInfo } from '../api/objects.ts';
import { describeApproval, describeGroups, describePolicy } from '../api/policy-words.ts';
import { type Binding, LONGEST_REASON, MOST_REQUESTS, type PolicyRecord } from '../api/schema/policy-record.ts';
import type { Cluster } from '../cluster/port.ts';
import {
  approvableBy,
  bindingsInForce,
  groupsAmong,
  overridableBy,
  policyRecordIn,
  unapprovedIn,
} from '../status/policy.ts';
import { isAborted, isUpdating } from '../status/update.ts';
import { callerOf } from './caller.ts';
import { command, type Reading, type Result } from './command.ts';
import { mustBeCurrent, NO_UPDATE } from './promotion.ts';
import { newAbort, newAttempt, newConfig, newRevision } from './state/place.ts';
import { Refusal } from './state/refusal.ts';

/** Gives one approval, for this revision and attempt alone. */
export async function approve(cluster: Cluster, ref: Ref, place?: string): Promise<Result> {
  const asker = await callerOf(cluster);
  return command(cluster, ref, place, [newRevision, newConfig, newAbort, newAttempt], (reading) => {
    const { record, caller, refusal } = prepare(reading, asker, 'approved');
    const { rollout } = reading;
    if (isAborted(rollout)) throw refusal('the update is aborted. Retry it, and approve that attempt');
    if (rollout.status?.abortedAt)
      throw refusal('no controller has seen its retry yet. Check that one is running, and ask again');
    const lacking = unapprovedIn(record);
    if (lacking.length === 0)
      return { note: record.candidate || isUpdating(rollout) ? 'it needs no further approval' : NO_UPDATE };
    const own = approvableBy(record, caller);
    const isWaiting = rollout.status?.serin?.requests?.some(
      ({ command, user, candidate }) =>
        command === 'approve' && user === caller.username && candidate === record.candidate,
    );
    if (
      isWaiting ||
      (own.length === 0 && lacking.some(({ approval }) => approval?.approvers?.includes(caller.username)))
    )
      return {
        note: ['you have approved it already', stillNeeded(lacking, isWaiting ? own : [], caller)]
          .filter(Boolean)
          .join('; '),
      };
    if (own.length === 0) throw refusal(notAMember(caller, lacking, ({ approval }) => approval?.groups));
    const groups = groupsOf(own, caller, ({ approval }) => approval?.groups);
    return {
      patch: { status: {} },
      request: { command: 'approve', user: caller.username, groups, candidate: record.candidate },
      note: stillNeeded(lacking, own, caller),
    };
  });
}

/** Lets this revision past every policy that binds it now and names one of the caller's groups. */
export async function override(cluster: Cluster, ref: Ref, reason: string, place?: string): Promise<Result> {
  if (reason.trim() === '' || reason.length > LONGEST_REASON)
    throw new Refusal(
      'invalid',
      `An override needs a reason of 1 to ${LONGEST_REASON} characters, which goes on record.`,
    );
  const asker = await callerOf(cluster);
  return command(cluster, ref, place, [newRevision, newConfig], (reading) => {
    const { record, caller, refusal } = prepare(reading, asker, 'overridden');
    if (record.unreadable) throw refusal(record.unreadable);
    const holding = bindingsInForce(record).filter(
      (each) => each.freeze || each.problem || unapprovedIn(record).includes(each),
    );
    const own = overridableBy(record, caller);
    if (own.length === 0 && holding.length === 0)
      return { note: record.candidate || isUpdating(reading.rollout) ? 'no policy holds it' : NO_UPDATE };
    if (own.length === 0) throw refusal(notAMember(caller, holding, ({ override }) => override?.groups));
    const others = holding.filter((each) => !own.includes(each)).map(({ name }) => describePolicy(name));
    const groups = groupsOf(own, caller, ({ override }) => override?.groups);
    return {
      patch: { status: {} },
      request: {
        command: 'override',
        user: caller.username,
        groups,
        candidate: record.candidate,
        policies: own.map(({ name }) => name),
        reason,
      },
      note: others.length > 0 ? `you may not override ${others.join(' or ')}, which still applies` : undefined,
    };
  });
}

function prepare(
  reading: Reading,
  caller: UserInfo | undefined,
  done: string,
): { record: PolicyRecord; caller: UserInfo; refusal: (why: string) => Refusal } {
  const { ref, rollout } = reading;
  const refusal = (why: string): Refusal => new Refusal('invalid', `${describeRef(ref)} was not ${done}: ${why}.`);
  mustBeCurrent(reading, done);
  const record = policyRecordIn(rollout);
  if (!caller) throw refusal('the API server did not say who you are. `kubectl auth whoami` shows why');
  if (record.unverified)
    throw refusal(
      "Serin's admission policy that verifies names is not in force, so it would not count. `serin why` says what to do",
    );
  if ((rollout.status?.serin?.requests?.length ?? 0) >= MOST_REQUESTS)
    throw refusal(`${MOST_REQUESTS} commands are waiting for a controller. Check that one is running, and ask again`);
  return { record, caller, refusal };
}

type GroupsOf = (binding: Binding) => string[] | undefined;

function groupsOf(bindings: readonly Binding[], caller: UserInfo, named: GroupsOf): string[] {
  return [...new Set(bindings.flatMap((each) => groupsAmong(named(each), caller)))];
}

function notAMember({ username }: UserInfo, bindings: readonly Binding[], named: GroupsOf): string {
  const allowed = bindings.map((each) => {
    const groups = named(each);
    return `${describePolicy(each.name)} allows ${groups ? `only members of ${describeGroups(groups)}` : 'nobody'}`;
  });
  return `you are ${JSON.stringify(username)}, and ${allowed.join(', and ')} to do that`;
}

/** What is lacking once the caller's approval has counted for `own`. */
function stillNeeded(lacking: readonly Binding[], own: readonly Binding[], { username }: UserInfo): string | undefined {
  const rest = lacking.flatMap((binding) => {
    const { name, approval } = binding;
    const approvers = [...(approval?.approvers ?? []), ...(own.includes(binding) ? [username] : [])];
    return approval && approvers.length < approval.count ? [describeApproval(name, { ...approval, approvers })] : [];
  });
  return rest.length > 0 ? `it still needs ${rest.join(', and ')}` : undefined;
}
