// What a Rollout's status says of the policies that bind it. A web page can import this.

import type { UserInfo } from '../api/objects.ts';
import { describeApproval, describeFreeze, describePolicy } from '../api/policy-words.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Binding, PolicyRecord } from '../api/schema/policy-record.ts';

/** The policies that `serin freeze` writes. They differ, so that freezing the controller's own namespace cannot end a freeze of all. */
export const FREEZE_ONE = 'serin-freeze';
export const FREEZE_ALL = 'serin-freeze-all';
/** Where `serin freeze -A` writes, unless it is told another. */
export const CONTROLLER_NAMESPACE = 'argo-rollouts';

export function policyRecordIn({ status }: Rollout): PolicyRecord {
  return status?.serin?.policy ?? {};
}

/** The policies that have not been overridden for the candidate. There are none at rest. */
export function bindingsInForce({ candidate, bindings = [] }: PolicyRecord): Binding[] {
  return candidate === undefined ? [] : bindings.filter(({ override }) => override?.user === undefined);
}

/** A clause for each way in which a policy holds the update now, the gravest first. An aborted one is not held. */
export function policyHoldsOf(rollout: Rollout): string[] {
  const record = rollout.status?.abort ? {} : policyRecordIn(rollout);
  const bindings = bindingsInForce(record);
  const holds = [
    ...bindings.map(({ name, problem }) => problem && `${describePolicy(name)} cannot be applied (${problem})`),
    ...bindings.map(({ name, freeze }) => freeze && `it is held by ${describeFreeze(name, freeze)}`),
    ...bindings.map(({ name, approval }) => approval?.awaited && `it needs ${describeApproval(name, approval)}`),
  ];
  return [record.unreadable, ...holds].filter((hold) => typeof hold === 'string');
}

export function isHeldByPolicy(rollout: Rollout): boolean {
  return policyHoldsOf(rollout).length > 0;
}

/** The policies whose approval is incomplete, whether or not the update has come as far as to wait for it. */
export function unapprovedIn(record: PolicyRecord): Binding[] {
  return bindingsInForce(record).filter(
    ({ approval }) => approval && (approval.approvers?.length ?? 0) < approval.count,
  );
}

/** Those of them that this caller's approval would count for. */
export function approvableBy(record: PolicyRecord, caller: UserInfo): Binding[] {
  return unapprovedIn(record).filter(
    ({ approval }) =>
      groupsAmong(approval?.groups, caller).length > 0 && !approval?.approvers?.includes(caller.username),
  );
}

export function overridableBy(record: PolicyRecord, caller: UserInfo): Binding[] {
  return bindingsInForce(record).filter(({ override }) => groupsAmong(override?.groups, caller).length > 0);
}

export function groupsAmong(named: readonly string[] = [], { groups = [] }: UserInfo): string[] {
  return named.filter((group) => groups.includes(group));
}
