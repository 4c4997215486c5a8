// What a Rollout's status, conditions and events say of the policies that bind it.

import { normalEvent, type RolloutEvent } from '../../api/changes.ts';
import { policyVersion } from '../../api/policy.ts';
import { describeApproval, describeFreeze } from '../../api/policy-words.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import type { Binding, PolicyRecord } from '../../api/schema/policy-record.ts';
import { timestampInSeconds } from '../../api/time.ts';
import type { Finding } from '../model/conditions.ts';
import type { Hold, PolicyHold } from '../model/holds.ts';
import {
  type AppliedPolicy,
  lacksApproval,
  NAMES_UNVERIFIED,
  POLICY_UNUSABLE,
  type PolicyState,
  policyProblems,
} from '../model/policy.ts';
import type { ObservedState } from '../model/state.ts';
import { routingDigest } from '../observe/routing-change.ts';
import { releasedRouting } from '../strategy/exposure.ts';

const UNVERIFIED =
  "no approval or override counts, since Serin's admission policy that verifies names is not in force in this namespace. " +
  'Install it from deploy/policies or the chart; it needs Kubernetes 1.30';

/** Changes to the Rollout's labels and routing are released with its next revision, and so take effect at that promotion. */
export function policyRecordOf(state: ObservedState): PolicyRecord | undefined {
  const { rollout, policy, holds, stable, update, faults } = state;
  const stored = rollout.status?.serin?.policy;
  const isPromotion = rollout.status?.stableRS !== stable.hash && faults.spec.length === 0;
  const applied = policy.applied.filter(({ isRemembered }) => !(isRemembered && isPromotion));
  const candidate = update.phase === 'completed' ? undefined : policy.candidate;
  const record = recordOf({ ...policy, applied, candidate }, holds, stored);
  if (!record || !applied.some(({ spec }) => spec.approval)) return record;
  return { ...record, routing: isPromotion ? routingDigest(rollout) : releasedRouting(state) };
}

/** With no candidate it says only what binds the Rollout, so that a freeze costs no write for those that are at rest. */
export function recordOf(
  policy: PolicyState,
  holds: readonly Hold[],
  stored: PolicyRecord | undefined,
): PolicyRecord | undefined {
  const { applied, candidate, grants, unreadable } = policy;
  const isOpen = candidate !== undefined;
  const known = applied.map((each) => (isOpen ? bindingOf(each, holds) : atRest(each)));
  const bindings =
    unreadable && known.length === 0
      ? (stored?.bindings ?? []).map((each) => ({ ...atRest(each), version: each.version }))
      : known;
  if (bindings.length === 0 && !(isOpen && unreadable)) return undefined;
  return {
    bindings: bindings.length > 0 ? bindings : undefined,
    routing: policyProblems(policy).length > 0 ? stored?.routing : undefined,
    ...(isOpen && {
      candidate,
      unreadable,
      grants: grants.length > 0 ? [...grants] : undefined,
      unverified: needsNames(policy) || undefined,
    }),
  };
}

function atRest({ name, selector, problem }: Pick<Binding, 'name' | 'selector' | 'problem'>): Binding {
  return { name, selector, problem };
}

export function bindingOf(policy: AppliedPolicy, holds: readonly Hold[]): Binding {
  const { spec, freeze, approvers, overriddenBy } = policy;
  const { approval, override } = spec;
  return {
    ...atRest(policy),
    version: policyVersion(policy.object),
    freeze: freeze && {
      reason: freeze.reason,
      until: Number.isFinite(freeze.until) ? timestampInSeconds(freeze.until) : undefined,
    },
    approval: approval && {
      groups: approval.groups,
      count: approval.count ?? 1,
      aboveWeight: approval.aboveWeight ?? 0,
      approvers: approvers.length > 0 ? approvers : undefined,
      awaited: holds.some((hold) => hold.reason === 'approval' && hold.policy.name === policy.name) || undefined,
    },
    override: override && { groups: override.groups, user: overriddenBy },
  };
}

/** The summary begins with a word that scripts can match. */
export function describePolicyHold(hold: PolicyHold): { summary: string; detail: string } {
  if (hold.reason === 'policy-unusable')
    return { summary: `${POLICY_UNUSABLE}: ${hold.cause}`, detail: `since ${hold.cause}` };
  const { name, freeze, approval } = bindingOf(hold.policy, []);
  if (hold.reason === 'freeze' && freeze)
    return { summary: `Frozen: held by ${describeFreeze(name, freeze)}`, detail: `by ${describeFreeze(name, freeze)}` };
  const awaited = approval ? describeApproval(name, approval) : '';
  return { summary: `ApprovalRequired: waiting for ${awaited}`, detail: `until it has ${awaited}` };
}

function needsNames({ isUnverified, applied }: PolicyState): boolean {
  return isUnverified && applied.some((each) => lacksApproval(each) || (each.spec.override && each.freeze));
}

/** A policy that is invalid is reported at rest too, so that it can be mended before it holds anything. */
export function policyFindings(policy: PolicyState, isOpen: boolean): Finding[] {
  const problems = policyProblems(isOpen ? policy : { ...policy, unreadable: undefined });
  const messages = {
    [POLICY_UNUSABLE]: problems.length > 0 && `every update is held, since ${problems.slice(0, 3).join('. ')}`,
    [NAMES_UNVERIFIED]: isOpen && needsNames(policy) && UNVERIFIED,
  };
  return Object.entries(messages).flatMap(([type, message]) =>
    message ? [{ type, status: 'True', reason: type, message }] : [],
  );
}

/** One for each freeze that begins to hold the candidate, and one for each approval that it comes to wait for. */
export function policyEvents(before: RolloutStatus, after: RolloutStatus, revision: number): RolloutEvent[] {
  const [was, is] = [before.serin?.policy, after.serin?.policy];
  if (after.abort) return [];
  return (is?.bindings ?? []).flatMap((binding) => {
    const { name, freeze, approval, override } = binding;
    const last =
      was?.candidate === is?.candidate && !before.abort ? was?.bindings?.find((each) => each.name === name) : undefined;
    return [
      ...(freeze && !last?.freeze && !override?.user
        ? [normalEvent('RolloutFrozen', `Revision ${revision} is held by ${describeFreeze(name, freeze)}`)]
        : []),
      ...(approval?.awaited && !last?.approval?.awaited
        ? [normalEvent('ApprovalRequired', `Revision ${revision} needs ${describeApproval(name, approval)}`)]
        : []),
    ];
  });
}
