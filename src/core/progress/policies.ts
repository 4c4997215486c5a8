// What the policies that bind a Rollout ask of its candidate, and who has approved or overridden that.

import { freezeAt } from '../../api/freezes.ts';
import { type PolicySpec, policyVersion } from '../../api/policy.ts';
import type { Rollout } from '../../api/rollout.ts';
import { type CommandRequest, MOST_GRANTS } from '../../api/schema/policy-record.ts';
import type { Activity, PolicyHold } from '../model/holds.ts';
import { type AppliedPolicy, type BoundPolicy, type PolicyState, policyProblems, UNBOUND } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { UpdateState } from '../model/state.ts';
import type { Observation } from '../observe/observe.ts';
import { isFirstDeploy } from '../observe/revisions.ts';
import { hasNewSteps } from './commands.ts';

export function policyStateOf(snapshot: Snapshot, observation: Observation, update: UpdateState): PolicyState {
  const { policies, names, now } = snapshot;
  if (observation.policies.length === 0 && !policies?.unreadable) return UNBOUND;
  const isOpen = update.phase !== 'completed' || isFirstDeploy(observation.revisions, observation.rollout);
  const candidate = isOpen ? candidateOf(observation) : undefined;
  const grants = names === 'missing' ? [] : grantsOf(snapshot, observation, update, candidate);
  const counted = names === 'in-force' ? grants : [];
  const unconfirmed = typeof names === 'object' && grants.length > 0;
  return {
    applied: observation.policies.map((policy) => applied(policy, counted, now)),
    unreadable: policies?.unreadable
      ? `RolloutPolicies cannot be read: ${policies.unreadable}`
      : unconfirmed
        ? `the API server has yet to show that it verifies approvers' names: ${names.cause}`
        : undefined,
    candidate,
    grants,
    isUnverified: names === 'missing',
    isStrategyKept: observation.isStrategyKept,
  };
}

/** A pod hash is short enough to be made to fit another template, so the template's digest goes with it. */
export function candidateOf({ revisions }: Observation): string {
  const { hash, digest, blueprint } = revisions.current;
  return `${hash}/${digest ?? blueprint?.digest ?? ''}`;
}

/** An override lasts as long as its revision is the candidate, and an approval only until that is aborted or starts again. */
function grantsOf(
  { rollout, names }: Snapshot,
  { policies, rollout: usable }: Observation,
  { phase, start }: UpdateState,
  candidate: string | undefined,
): CommandRequest[] {
  const { policy, requests = [] } = (rollout as Rollout).status?.serin ?? {};
  // Under a full promotion, an edit of the steps starts nothing again.
  const startsAgain = start !== undefined || (phase === 'updating' && hasNewSteps(usable));
  const isCurrent = (grant: CommandRequest): boolean =>
    candidate !== undefined &&
    grant.candidate === candidate &&
    (grant.command === 'override' || (phase !== 'aborted' && !startsAgain));
  // Somebody who has overridden the weekend's freeze has not overridden the emergency stop that is added to it later.
  const asSeen = (grant: CommandRequest): CommandRequest => {
    const isSeen = ({ name, object }: BoundPolicy): boolean =>
      policy?.bindings?.some((each) => each.name === name && each.version === policyVersion(object)) === true;
    const named = policies.filter(({ name }) => grant.policies?.includes(name) ?? true);
    if (grant.command !== 'override' || named.every(isSeen)) return grant;
    return { ...grant, policies: named.filter(isSeen).map(({ name }) => name) };
  };
  const grants = (policy?.grants ?? [])
    .filter(isCurrent)
    .map(asSeen)
    .filter(({ policies }) => policies?.length !== 0);
  for (const request of names === 'in-force' ? requests.filter(isCurrent).map(asSeen) : []) {
    const isNew = (each: BoundPolicy): boolean =>
      countsFor(each, request) &&
      !grants.some(
        (other) => other.command === request.command && other.user === request.user && countsFor(each, other),
      );
    if (policies.some(isNew) && grants.length < MOST_GRANTS) grants.push(request);
  }
  return grants;
}

/** Each policy goes by its own groups, or anybody who could write one could let an update past all the others. */
function countsFor(
  { name, spec }: BoundPolicy,
  { command, groups = [], policies = [name], reason }: CommandRequest,
): boolean {
  const isMember = (named: string[] = []): boolean => groups.some((group) => named.includes(group));
  if (command === 'approve') return isMember(spec.approval?.groups);
  return (
    command === 'override' && Boolean(reason?.trim()) && policies.includes(name) && isMember(spec.override?.groups)
  );
}

function applied(policy: BoundPolicy, grants: readonly CommandRequest[], now: number): AppliedPolicy {
  const usersWho = (command: CommandRequest['command']): string[] => [
    ...new Set(grants.filter((each) => each.command === command && countsFor(policy, each)).map(({ user }) => user)),
  ];
  return {
    ...policy,
    ...freezesAt(policy.spec, now),
    approvers: usersWho('approve'),
    overriddenBy: usersWho('override')[0],
  };
}

export function freezesAt({ freezes = [] }: PolicySpec, now: number): Pick<AppliedPolicy, 'freeze' | 'changesAt'> {
  const states = freezes.map((freeze) => ({ reason: freeze.reason, ...freezeAt(freeze, now) }));
  const last = states
    .filter(({ isActive }) => isActive)
    .reduce<(typeof states)[number] | undefined>(
      (latest, each) => (latest && latest.changesAt >= each.changesAt ? latest : each),
      undefined,
    );
  return {
    freeze: last && { reason: last.reason, until: last.changesAt },
    changesAt: Math.min(...states.map(({ knownUntil }) => knownUntil)),
  };
}

/** `unapproved` are the policies whose approval the step needs and lacks. */
export function holdsOfPolicies(
  policy: PolicyState,
  unapproved: readonly AppliedPolicy[],
  hasPods: boolean,
): PolicyHold[] {
  // Analysis goes on while there are pods to measure. One that began without any could only fail.
  const blocks: Activity[] = ['steps', 'growth', 'deadline', ...(hasPods ? [] : ['start' as const])];
  const frozen = policy.applied
    .filter(({ freeze, overriddenBy }) => freeze && overriddenBy === undefined)
    .sort((a, b) => Number(b.freeze?.until) - Number(a.freeze?.until) || 0);
  return [
    ...policyProblems(policy).map((cause): PolicyHold => ({ reason: 'policy-unusable', cause, blocks })),
    ...frozen.map((each): PolicyHold => ({ reason: 'freeze', policy: each, blocks })),
    ...unapproved.map((each): PolicyHold => ({ reason: 'approval', policy: each, blocks })),
  ];
}
