// A RolloutPolicy by itself.

import { checkPolicy } from '../api/checks/policy.ts';
import type { PolicySpec, RolloutPolicy } from '../api/policy.ts';
import { formatSelector } from '../api/selector.ts';
import { parseTime } from '../api/time.ts';
import { quoted } from '../api/words.ts';
import { asApplied, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { type Remark, refusal, remark } from './rules.ts';

/** Every user is in the first two, and whoever may create pods in a namespace can get the tokens of its service accounts. */
const OPEN_GROUPS = /^system:(?:authenticated$|unauthenticated$|serviceaccounts(?::|$))/;

export function* lintPolicy(manifest: Manifest, now: number): Generator<Remark> {
  const policy = asApplied(manifest, namespaceOf(manifest));
  // The files do not say which namespace is the controller's.
  const problems = checkPolicy(policy, undefined);
  if (problems.length > 0) return yield* problems.map(refusal);
  const { spec } = policy as RolloutPolicy;
  yield* checkEffects(spec);
  yield* checkGroups(spec);
  for (const [index, { until }] of (spec.freezes ?? []).entries())
    if (Number(parseTime(until)) <= now)
      yield remark(
        'ended-freeze',
        ['spec', 'freezes', index, 'until'],
        'has passed, so the freeze holds nothing; remove it, or correct the date',
      );
  if (holds(spec) && formatSelector(spec.selector ?? {})) {
    const cause = "goes by labels that a Rollout's author can leave off, and then no freeze or approval applies";
    yield remark('avoidable-policy', ['spec', 'selector'], `${cause}; bind whole namespaces, or --ignore this rule`);
  }
}

function holds({ freezes = [], approval }: PolicySpec): boolean {
  return freezes.length > 0 || approval !== undefined;
}

function* checkEffects(spec: PolicySpec): Generator<Remark> {
  if (!holds(spec) && !spec.strategy)
    return yield remark(
      'no-effect',
      ['spec'],
      'asks for nothing; add freezes, approval or strategy, or remove the policy',
    );
  if (spec.allowOptOut && !spec.strategy)
    yield remark(
      'no-effect',
      ['spec', 'allowOptOut'],
      'has no effect without strategy, since nobody can opt out of freezes or approval; remove it',
    );
}

function* checkGroups(spec: PolicySpec): Generator<Remark> {
  for (const [field, verb] of [
    ['approval', 'approve'],
    ['override', 'override'],
  ] as const)
    for (const [index, group] of (spec[field]?.groups ?? []).entries()) {
      if (!OPEN_GROUPS.test(group)) continue;
      const who = group.includes('serviceaccounts')
        ? "whoever can get a service account's token"
        : 'whoever may edit a Rollout';
      const message = `is ${quoted(group)}, so ${who} can ${verb} their own update; name a group of people`;
      yield remark('open-group', ['spec', field, 'groups', index], message);
    }
}
