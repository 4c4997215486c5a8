// What a policy asks of an update that is under way, or that begins now. `serin plan` and `serin lint` both say so.

import { freezeAt } from '../api/freezes.ts';
import type { PolicySpec } from '../api/policy.ts';
import { describePolicy } from '../api/policy-words.ts';
import type { Binding } from '../api/schema/policy-record.ts';
import { timestampInSeconds } from '../api/time.ts';
import type { BoundPolicy } from '../core/model/policy.ts';
import { freezesAt } from '../core/progress/policies.ts';
import { bindingOf } from '../core/report/policies.ts';
import type { Lacking } from './approvals.ts';
import type { PolicyPlan } from './report.ts';

/** `recorded` is the Rollout's record of the policy, if the approvals and the override in it are for the update that is planned. */
export function policyPlanOf(policy: BoundPolicy, now: number, recorded?: Binding): PolicyPlan {
  const grants = { approvers: recorded?.approval?.approvers ?? [], overriddenBy: recorded?.override?.user };
  const { freeze, approval, override } = bindingOf({ ...policy, ...freezesAt(policy.spec, now), ...grants }, []);
  return {
    name: policy.name,
    freeze,
    nextFreeze: freeze ? undefined : nextFreezeOf(policy.spec, now),
    approval,
    override,
  };
}

function nextFreezeOf({ freezes = [] }: PolicySpec, now: number): PolicyPlan['nextFreeze'] {
  const [next] = freezes
    .map((freeze) => ({ reason: freeze.reason, at: freezeAt(freeze, now).changesAt }))
    .filter(({ at }) => Number.isFinite(at))
    .sort((a, b) => a.at - b.at);
  return next && { reason: next.reason, from: timestampInSeconds(next.at) };
}

export function lackingIn(policies: readonly PolicyPlan[]): Lacking[] {
  return policies.flatMap(({ name, approval, override }) =>
    approval && override?.user === undefined && (approval.approvers?.length ?? 0) < approval.count
      ? { policy: name, aboveWeight: approval.aboveWeight }
      : [],
  );
}

export function describeUnusable(name: string, problem: string): string {
  return `${describePolicy(name)} holds every update, since it is invalid: ${problem}`;
}
