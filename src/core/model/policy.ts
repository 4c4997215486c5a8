// What the RolloutPolicies ask of one Rollout.

import type { KubeObject, Labels } from '../../api/objects.ts';
import type { PolicySpec } from '../../api/policy.ts';
import { describePolicy } from '../../api/policy-words.ts';
import type { CommandRequest } from '../../api/schema/policy-record.ts';

/** The condition of a Rollout that a policy may bind, and that policy is invalid or cannot be read. */
export const POLICY_UNUSABLE = 'PolicyUnusable';
/** The condition of an update that needs a person's name, where the API server does not verify names. */
export const NAMES_UNVERIFIED = 'NamesUnverified';

/** The policies that could bind what is in one namespace. */
export interface PolicyReading {
  /** The controller's namespace. */
  home: string;
  /** Those of that namespace and of `home`, valid or not. */
  policies: readonly KubeObject[];
  /** Why they cannot be read, and the fix. */
  unreadable?: string | undefined;
  /** The namespace's labels, or why they are not known. It may be left out unless `needsNamespaceLabels` says so. */
  namespaceLabels?: Labels | string | undefined;
}

export const NO_POLICIES: PolicyReading = { home: '', policies: [] };

/** A policy that binds a Rollout or, if it has a problem, that may. */
export interface BoundPolicy {
  /** `NAMESPACE/NAME`. */
  name: string;
  object: KubeObject;
  /** If it has a problem, only what can be read of `override`. */
  spec: PolicySpec;
  problem: string | undefined;
  /** Its selector, if it goes on binding a Rollout that loses those labels. */
  selector: string | undefined;
  /** The Rollout has lost them. */
  isRemembered: boolean;
}

/** A bound policy, as it bears on the candidate now. */
export interface AppliedPolicy extends BoundPolicy {
  /** Of those in force, the one that ends last. Without an end in sight, `until` is Infinity. */
  freeze: { reason: string; until: number } | undefined;
  /** When a freeze may next begin or end. */
  changesAt: number;
  /** The different members of its groups who have approved this attempt. */
  approvers: string[];
  overriddenBy: string | undefined;
}

export interface PolicyState {
  applied: readonly AppliedPolicy[];
  /** Why it is not known what binds the Rollout, or who has approved. */
  unreadable: string | undefined;
  /** Identifies the revision that is yet to become the stable one, if there is one. */
  candidate: string | undefined;
  /** The approvals and overrides that count for it. */
  grants: readonly CommandRequest[];
  /** The admission policy that verifies names is known not to be in force. */
  isUnverified: boolean;
  /** The spec's strategy has other Services, routers or pod metadata, and waits. */
  isStrategyKept: boolean;
}

export function lacksApproval({ spec: { approval }, approvers, overriddenBy }: AppliedPolicy): boolean {
  return approval !== undefined && overriddenBy === undefined && approvers.length < (approval.count ?? 1);
}

export const UNBOUND: PolicyState = {
  applied: [],
  unreadable: undefined,
  candidate: undefined,
  grants: [],
  isUnverified: false,
  isStrategyKept: false,
};

/** What keeps Serin from telling what the policies ask, each as a sentence. */
export function policyProblems({ applied, unreadable }: Pick<PolicyState, 'applied' | 'unreadable'>): string[] {
  const invalid = applied.filter(({ problem, overriddenBy }) => problem && overriddenBy === undefined);
  return [
    ...(unreadable ? [unreadable] : []),
    ...invalid.map(({ name, problem }) => `${describePolicy(name)} cannot be applied: ${problem}`),
  ];
}
