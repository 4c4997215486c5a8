// What the policies ask of a Rollout's candidate at one moment.
import { backFrom, type Version, type View } from '../history.ts';
import type { Rollout } from '../manifest.ts';
import { type Bound, binds } from './binding.ts';
import { type Gap, type Grant, grantsAt, isUnverified } from './grants.ts';
import { isFrozenAt, isInvalidPolicy, nameOf, POLICY_KIND, type Policy } from './spec.ts';

export interface Demands {
  /** A policy that is frozen. */
  freeze: string | undefined;
  /** One that is invalid, or that none could be listed. That holds as a freeze does. */
  unusable: string | undefined;
  /** Of the approvals that are lacking, the one that allows least. */
  approval: { policy: string; aboveWeight: number } | undefined;
}

export interface Moment {
  view: View;
  rollout: Version<Rollout>;
  now: number;
  /** Serin's write, if one is being judged. */
  write?: Version | undefined;
  clockBehindMs?: number | undefined;
  nameGaps?: readonly Gap[] | undefined;
}

export function demandsAt(moment: Moment, bound: Bound): Demands {
  const { view, rollout, now, write, clockBehindMs = 0 } = moment;
  const demands: Demands = {
    freeze: undefined,
    unusable: write?.isBlind ? 'every policy' : undefined,
    approval: undefined,
  };
  // A freeze cannot stop a pass that began before it.
  const times = [now, write?.passBeganAt ?? now].flatMap((time) => [time - clockBehindMs, ...(write ? [time] : [])]);
  for (const version of view.values() as Iterable<Version<Policy>>) {
    const policy = version.object;
    if (version.kind !== POLICY_KIND || !policy || !binds(version, rollout, bound)) continue;
    const name = nameOf(policy);
    const grants = grantsAt(rollout).filter((grant) => counts(grant, moment, bound));
    const { approval, override } = policy.spec;
    // An override is of the policy as it was then.
    const isOfThis = ({ policies = [name], given }: Grant): boolean =>
      policies.includes(name) && given.resourceVersion > version.resourceVersion;
    if (usersAmong(grants, 'override', override?.groups, isOfThis) > 0) continue;
    if (isInvalidPolicy(policy)) demands.unusable = name;
    else if (times.every((time) => isFrozenAt(policy, time))) demands.freeze = name;
    if (!approval || isInvalidPolicy(policy)) continue;
    const { groups, count = 1, aboveWeight = 0 } = approval;
    if (usersAmong(grants, 'approve', groups) < count && aboveWeight < (demands.approval?.aboveWeight ?? 100))
      demands.approval = { policy: name, aboveWeight };
  }
  return demands;
}

function usersAmong(
  grants: readonly Grant[],
  command: string,
  groups: readonly string[] = [],
  fits: (grant: Grant) => boolean = () => true,
): number {
  const isMember = (grant: Grant): boolean => grant.groups?.some((group) => groups.includes(group)) ?? false;
  return new Set(
    grants.filter((each) => each.command === command && isMember(each) && fits(each)).map(({ user }) => user),
  ).size;
}

/** A controller must hold an update unless a grant may count, and may hold it unless the grant is beyond doubt. */
function counts(grant: Grant, moment: Moment, bound: Bound): boolean {
  const { given, takenAt = moment.now } = grant;
  return bound === 'must' ? !isUnverified(moment.nameGaps ?? [], given.at, takenAt) : isBeyondDoubt(grant, moment);
}

/**
 * It answered a status that was up to date and named the policies as they are. Since then no policy has been changed or unreadable, and
 * nothing has been done to the Rollout that could have begun another attempt.
 */
function isBeyondDoubt({ given, candidate }: Grant, { view, rollout, nameGaps = [] }: Moment): boolean {
  const seen = given.previous;
  const { abort, serin } = seen?.object?.status ?? {};
  if (!candidate || !seen?.bySerin || abort || serin?.policy?.candidate !== candidate) return false;
  if (nameGaps.some(({ until }) => until >= given.at)) return false;
  for (const { object, resourceVersion } of backFrom(rollout)) {
    if (resourceVersion < given.resourceVersion) break;
    const { metadata, status } = object ?? {};
    const isSameAttempt = !status?.abort && status?.serin?.attempt === serin.attempt;
    const isSame = metadata?.generation === seen.object?.metadata.generation && isSameAttempt;
    if (!isSame || status?.serin?.policy?.candidate !== candidate || status?.serin?.policy?.unreadable) return false;
  }
  const listed = (serin?.policy?.bindings ?? []).map(({ name }) => name);
  return [...view.values()].every(
    (each) =>
      each.kind !== POLICY_KIND ||
      (each.resourceVersion < given.resourceVersion &&
        (each.at < given.at - LONGEST_LAG_MS || (!each.previous && listed.includes(nameOf(each.object as Policy))))),
  );
}

/** No watch in the simulation is later than this. */
const LONGEST_LAG_MS = 180_000;
