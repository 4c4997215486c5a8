// Which approvals and overrides would count if the visitor gave them. It only decides what a page offers.

import type { UserInfo } from '../../api/objects.ts';
import type { Binding, PolicyRecord } from '../../api/schema/policy-record.ts';
import type { Clock } from '../../cluster/clock.ts';
import type { Cluster } from '../../cluster/port.ts';
import { callerOf } from '../../operate/caller.ts';
import { approvableBy, overridableBy } from '../../status/policy.ts';
import type { Grant } from '../protocol/messages.ts';
import { RECHECK_MS } from './rechecking.ts';

export type Caller = () => Promise<UserInfo | undefined>;

/** An answer is not kept for the life of a stream, since a renewed token can bring other groups. */
export function callerIn(cluster: Cluster, clock: Clock): Caller {
  let last: { at: number; answer: ReturnType<Caller> } | undefined;
  return () => {
    if (!last || clock.now() - last.at >= RECHECK_MS) last = { at: clock.now(), answer: callerOf(cluster) };
    return last.answer;
  };
}

/** An approval can be given ahead, but an override is offered only for a policy that holds the update now. */
export function grantsOf(record: PolicyRecord | undefined, caller: UserInfo | undefined): Record<Grant, Binding[]> {
  if (!record || !caller || record.unverified || record.unreadable) return { approve: [], override: [] };
  const overridable = overridableBy(record, caller);
  const holds = overridable.some(({ freeze, problem, approval }) => freeze || problem || approval?.awaited);
  return { approve: approvableBy(record, caller), override: holds ? overridable : [] };
}
