// What a plan says of the policies that bind the Rollout. Users' text in these sentences is always quoted.
import { describeApproval, describeFreeze, describeGroups, describePolicy } from '../../api/policy-words.ts';
import type { ApprovalWait, Forecast, Mark, PolicyPlan } from '../../plan/report.ts';
import { counted, printable } from '../terminal/text.ts';
import { stepNumber } from './wording.ts';

/** One for each time that the update stops, however many policies it then waits for. */
export function approvalStops({ approvals = [] }: Forecast): Mark[] {
  return [...new Map(approvals.map((each) => [`${each.afterSteps}/${each.seconds}`, each])).values()];
}

export function isFrozen({ policies = [] }: Forecast): boolean {
  return policies.some(({ freeze, override }) => freeze && override?.user === undefined);
}

/** What holds the update, or may. */
export function warningsOnPolicies(plan: Forecast): string[] {
  return (plan.policies ?? []).flatMap((policy) => [...holdsOf(policy, plan)]).map(printable);
}

function* holdsOf({ name, freeze, approval, override, unknown }: PolicyPlan, plan: Forecast): Generator<string> {
  if (override?.user !== undefined) return;
  if (unknown === 'everything')
    yield `${describePolicy(name)} binds it, and you may not read that. Its freezes and approval are unknown until an update begins.`;
  if (freeze) {
    const way = override ? ` A member of ${describeGroups(override.groups)} may override that.` : '';
    yield `It is held now by ${describeFreeze(name, freeze)}.${way}`;
  }
  const waitIn = ({ approvals }: Pick<Forecast, 'approvals'>): ApprovalWait | undefined =>
    approvals?.find(({ policy }) => policy === name);
  const wait = waitIn(plan);
  if (!approval || !wait) return;
  const elsewhere = (plan.range?.sizes ?? []).flatMap((size) => {
    const other = waitIn(size);
    return other && other.index !== wait.index
      ? ` At ${counted(size.replicas, 'replica')}, it waits ${placeOf(other)}.`
      : [];
  });
  yield `It waits ${placeOf(wait)} for ${describeApproval(name, approval)}.${elsewhere.join('')}`;
}

function placeOf({ index }: ApprovalWait): string {
  return index === null ? 'before its promotion' : `before step ${stepNumber(index)}`;
}

export function assumptionsOnPolicies(plan: Forecast): string[] {
  return [
    ...(isFrozen(plan) ? ['The freeze is assumed to end, and the wait for that is not in the times.'] : []),
    ...(plan.approvals ? ['Approval is assumed to be given at once.'] : []),
    ...(plan.policies ?? []).flatMap((policy) => [...factsOn(policy)]).map(printable),
  ];
}

function* factsOn({
  name,
  approval,
  override,
  nextFreeze,
  givesStrategy,
  assumed,
  unknown,
}: PolicyPlan): Generator<string> {
  const policy = describePolicy(name);
  if (givesStrategy) yield `The strategy is that of ${policy}.`;
  if (assumed) yield `${policy} is assumed to bind it, since the files do not show whether it binds this namespace.`;
  if (override?.user !== undefined)
    return yield `${JSON.stringify(override.user)} has overridden ${policy} for this revision.`;
  if (approval?.approvers)
    yield `Approved under ${policy} by ${approval.approvers.map((user) => JSON.stringify(user)).join(' and ')}.`;
  if (nextFreeze)
    yield `${policy} has no freeze now. Its next, ${JSON.stringify(nextFreeze.reason)}, begins at ${nextFreeze.from}.`;
  if (unknown === 'laterFreezes')
    yield `You may not read ${policy}, so the plan goes by the Rollout's status. Freezes that have yet to begin are unknown.`;
}
