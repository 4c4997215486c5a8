// What promise 13 asks of any workload: which gains a policy forbids, what a status may pass, and how a held update reads.
import type { Breach } from '../change.ts';
import { backFrom, type Version } from '../history.ts';
import { isUpdating, type Rollout, stepIndexOf } from '../manifest.ts';
import { type Demands, demandsAt, type Moment } from './demands.ts';
import { requestsIn } from './grants.ts';

export type PolicyGoal = 'frozen' | 'unusable' | 'unapproved';

const MESSAGES: Record<PolicyGoal, string> = {
  unusable: 'PolicyUnusable:',
  frozen: 'Frozen:',
  unapproved: 'ApprovalRequired:',
};

export function isPolicyGoal(goal: string): goal is PolicyGoal {
  return goal in MESSAGES;
}

/** `share` is what the candidate has after the gain, from 0 to 1. */
export function* gainBreaches(moment: Moment, what: string, share: number): Iterable<Breach> {
  const { freeze, unusable, approval } = demandsAt(moment, 'must');
  if (freeze) yield { promise: 13, rule: 'gain-in-freeze', detail: `${what} while ${freeze} is frozen` };
  else if (unusable)
    yield { promise: 13, rule: 'gain-while-unusable', detail: `${what} while ${unusable} is unusable` };
  else if (approval && share * 100 > approval.aboveWeight + 1e-6) {
    const detail = `${what}, which is above the ${approval.aboveWeight}% that ${approval.policy} allows without approval`;
    yield { promise: 13, rule: 'gain-unapproved', detail };
  }
}

/** `moment` is right after one of Serin's writes of the status. `isFirst` says that the Rollout has no revision that runs. */
export function* statusGainBreaches(moment: Moment, isFirst: boolean): Iterable<Breach> {
  const { object, previous } = moment.rollout;
  const [was = {}, is = {}] = [previous?.object?.status, object?.status];
  if (!object || !previous?.object || is.stableRS === undefined) return;
  if (is.stableRS !== was.stableRS && (was.stableRS || isFirst || isNewStable(previous, is.stableRS)))
    yield* gainBreaches(moment, `${is.stableRS} became the stable`, 1);
  // A full promotion or a fast rollback puts the index at the end, and gains nothing by that.
  const isSameRun = was.currentPodHash === is.currentPodHash && was.currentStepHash === is.currentStepHash;
  if (isUpdating(is) && isSameRun && !is.promoteFull && stepIndexOf(object) > stepIndexOf(previous.object))
    yield* gainBreaches(moment, `step ${stepIndexOf(previous.object)} was passed`, 0);
}

/** For a status that has been lost, whether the revision has never been the stable though another has. */
function isNewStable(version: Version<Rollout>, hash: string): boolean {
  const stables = [...backFrom(version)].flatMap(({ object }) => object?.status?.stableRS ?? []);
  return stables.length > 0 && !stables.includes(hash);
}

/**
 * What holds a candidate at rest, if a policy does. Where a hold is allowed and not required, the status says whether there is
 * one. `mayExceed` says whether its step may give it more than a share.
 */
export function policyGoalOf(moment: Moment, mayExceed: (share: number) => boolean): PolicyGoal | undefined {
  const { bindings = [] } = moment.rollout.object?.status?.serin?.policy ?? {};
  const [must, may] = [demandsAt(moment, 'must'), demandsAt(moment, 'may')];
  const holding = bindings.filter(({ override }) => !override?.user);
  const holds = (part: keyof Demands, isShown: boolean): boolean => !!(must[part] ?? (isShown && may[part]));
  if (
    holds(
      'unusable',
      holding.some(({ problem }) => problem),
    )
  )
    return 'unusable';
  if (
    holds(
      'freeze',
      holding.some(({ freeze }) => freeze),
    )
  )
    return 'frozen';
  const isAwaited = holding.some(({ approval }) => approval?.awaited);
  return isAwaited && may.approval && mayExceed(may.approval.aboveWeight / 100) ? 'unapproved' : undefined;
}

/** At rest, whatever the goal. The message tells of `spec.paused` before any other hold. */
export function* policyGaps(moment: Moment, goal: string, isPaused = false): Iterable<string> {
  const { status = {} } = moment.rollout.object as Rollout;
  if (requestsIn(status).length > 0) yield 'a request has not been recorded';
  const isShown = status.conditions?.some(({ type, status }) => type === 'PolicyUnusable' && status === 'True');
  const { unusable } = demandsAt(moment, isShown ? 'may' : 'must');
  if (!!unusable !== !!isShown) yield `the condition PolicyUnusable is ${isShown ? 'set' : 'missing'}`;
  if (isPolicyGoal(goal) && !isPaused && !status.message?.startsWith(MESSAGES[goal]))
    yield `the message does not begin ${MESSAGES[goal]}`;
}
