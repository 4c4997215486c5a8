// What is wrong with a RolloutPolicy.

import { durationMs } from '../duration.ts';
import { scheduleOf } from '../freezes.ts';
import { DEPLOYMENT } from '../kinds.ts';
import { memoise } from '../memoise.ts';
import { isRecord } from '../merge-patch.ts';
import type { KubeObject } from '../objects.ts';
import { type Freeze, type PolicySpec, policySpecSchema } from '../policy.ts';
import type { Problem } from '../problem.ts';
import { MOST_GRANTS } from '../schema/policy-record.ts';
import { parseTime } from '../time.ts';
import { quoted } from '../words.ts';
import { checkSelectorForm } from './pods.ts';
import { type Problems, problem, under } from './problems.ts';
import { checkShape } from './shape.ts';
import { parseRollout } from './validation.ts';

/** What is shown of a policy goes into the status of every Rollout that it holds. */
export const POLICY_LIMITS = { freezes: 50, groups: 20, reasonLength: 200, count: MOST_GRANTS / 2 } as const;

/** `home` is the controller's namespace, where that is known. */
export function checkPolicy({ metadata, spec }: KubeObject, home: string | undefined): Problem[] {
  if (!isRecord(spec)) return [...under(['spec'], checkShape(policySpecSchema, spec))];
  const isMisplaced = spec.namespaceSelector !== undefined && home !== undefined && metadata.namespace !== home;
  const misplaced = problem(
    ['spec', 'namespaceSelector'],
    `works only in the controller's namespace; move the policy to ${quoted(home ?? '')}, or remove the field`,
  );
  return [...(isMisplaced ? [misplaced] : []), ...specProblems(spec)];
}

const specProblems = memoise((spec: object): Problem[] => {
  const misshapen = checkShape(policySpecSchema, spec);
  return [...under(['spec'], misshapen.length > 0 ? misshapen : checkSpec(spec))];
});

function* checkSpec({ selector, namespaceSelector, freezes = [], approval, override, strategy }: PolicySpec): Problems {
  yield* under(['selector'], checkSelectorForm(selector ?? {}));
  yield* under(['namespaceSelector'], checkSelectorForm(namespaceSelector ?? {}));
  if (freezes.length > POLICY_LIMITS.freezes)
    yield problem(['freezes'], `has ${freezes.length} entries; use at most ${POLICY_LIMITS.freezes} in one policy`);
  else for (const [index, freeze] of freezes.entries()) yield* under(['freezes', index], checkFreeze(freeze));
  if (approval) yield* under(['approval'], checkApproval(approval));
  if (override) yield* under(['override', 'groups'], checkGroups(override.groups));
  if (strategy) yield* checkStrategy(strategy);
}

function* checkFreeze(freeze: Freeze): Problems {
  const { reason, schedule } = freeze;
  if (reason.trim() === '') yield problem(['reason'], 'is empty; say why updates are frozen');
  if (reason.length > POLICY_LIMITS.reasonLength)
    yield problem(['reason'], `has ${reason.length} characters; use at most ${POLICY_LIMITS.reasonLength}`);
  const foreign = schedule === undefined ? (['duration', 'timeZone'] as const) : (['from', 'until'] as const);
  for (const field of foreign.filter((each) => freeze[each] !== undefined))
    yield problem(
      [field],
      `is set ${schedule === undefined ? 'without' : 'beside'} schedule; use either from and until, or schedule and duration`,
    );
  yield* schedule === undefined ? checkDates(freeze) : checkSchedule(schedule, freeze);
}

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;

function* checkDates({ from, until }: Freeze): Problems {
  for (const [field, text] of Object.entries({ from, until }))
    if (text !== undefined && (!RFC_3339.test(text) || parseTime(text) === undefined))
      yield problem([field], `is ${quoted(text)}, not a time with its zone; write it as 2030-12-20T00:00:00Z`);
  if (Number(parseTime(until)) <= Number(parseTime(from)))
    yield problem(['until'], 'is not after from, so the freeze would never hold; correct one of the two');
}

function* checkSchedule(schedule: string, { duration, timeZone }: Freeze): Problems {
  if (duration === undefined) yield problem(['duration'], 'is missing; say how long each freeze lasts, such as 64h');
  // A bare number could as well be meant as hours.
  else if (!/[a-z]$/.test(duration) || !durationMs(duration))
    yield problem(['duration'], `is ${quoted(duration)}, not a length of time; write it as 30m or 64h`);
  // The library would take a schedule with a colon for one date.
  if (schedule.includes(':') || !comes(schedule))
    yield problem(
      ['schedule'],
      `is ${quoted(schedule)}, which names no time in the five fields of cron; write it as "0 16 * * FRI"`,
    );
  if (timeZone !== undefined && (timeZone === '' || !comes('@daily', timeZone)))
    yield problem(['timeZone'], `is ${quoted(timeZone)}, not a time zone; use a name such as Europe/Berlin`);
}

function comes(schedule: string, timeZone?: string): boolean {
  try {
    return Number.isFinite(scheduleOf(schedule, timeZone)(0));
  } catch {
    return false;
  }
}

function* checkApproval({ groups, count = 1, aboveWeight = 0 }: NonNullable<PolicySpec['approval']>): Problems {
  yield* under(['groups'], checkGroups(groups));
  if (count < 1 || count > POLICY_LIMITS.count)
    yield problem(['count'], `is ${count}; use a number from 1 to ${POLICY_LIMITS.count}`);
  if (aboveWeight < 0 || aboveWeight > 99)
    yield problem(['aboveWeight'], `is ${aboveWeight}; use a percentage from 0 to 99`);
}

function* checkGroups(groups: readonly string[]): Problems {
  if (groups.length === 0 || groups.includes('')) yield problem([], 'is empty, or has an empty name; name a group');
  if (groups.length > POLICY_LIMITS.groups)
    yield problem([], `has ${groups.length} entries; use at most ${POLICY_LIMITS.groups}`);
}

/** It must be valid for the Rollouts that are made from it. */
function checkStrategy(strategy: NonNullable<PolicySpec['strategy']>): Problems {
  const workloadRef = { apiVersion: DEPLOYMENT.apiVersion, kind: DEPLOYMENT.kind, name: 'any', mode: 'InPlace' };
  const parsed = parseRollout({ apiVersion: '', kind: '', metadata: { name: 'any' }, spec: { workloadRef, strategy } });
  return 'problems' in parsed ? parsed.problems.map(({ path, message }) => problem(path.slice(1), message)) : [];
}
