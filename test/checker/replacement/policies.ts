// Promise 13 for a StatefulSet or DaemonSet, where a candidate gains a pod when one is removed that would come back as its own.
import type { Breach } from '../change.ts';
import type { Moment } from '../policies/demands.ts';
import { gainBreaches, type PolicyGoal, policyGoalOf, statusGainBreaches } from '../policies/holds.ts';
import { recordBreaches } from '../policies/record.ts';
import { isRunning, type State } from './state.ts';

/** `before` and `after` differ in the object that was written. */
export function* policyBreaches(before: State, after: State, moment: Moment): Iterable<Breach> {
  const { kind, object, previous } = moment.write ?? {};
  const { stableRS, currentPodHash } = before.status;
  if (!before.workload) return;
  if (kind === 'Rollout') {
    yield* recordBreaches(moment.rollout, moment.nameGaps);
    // With no record on any revision, this is an adoption, which starts from whatever runs.
    const stables = before.revisions.filter(({ metadata }) => metadata.labels['serin.dev/stable']);
    if (stables.some((each) => stableRS !== undefined || before.hashOf(each) !== after.status.stableRS))
      yield* statusGainBreaches(moment, false);
  }
  if (!before.isUpdating) return;
  const updated = before.slots.filter(({ hash }) => hash === currentPodHash).length;
  const slot = before.slots.find(({ pod }) => pod?.metadata.uid === previous?.object?.metadata.uid);
  if (
    kind === 'Pod' &&
    slot &&
    !isRunning(object) &&
    slot.hash !== currentPodHash &&
    before.next(slot) === currentPodHash
  )
    yield* gainBreaches(moment, `${slot.name} was removed for the candidate`, (updated + 1) / before.mostSlots);
  if (kind === 'DaemonSet' && after.templateHash === currentPodHash && before.templateHash !== currentPodHash)
    yield* gainBreaches(moment, "the DaemonSet got the candidate's template", 0);
  if (kind === 'StatefulSet' && after.partition < before.partition && after.templateHash === currentPodHash) {
    // Under Hold, an ordinal that has been updated stays exposed, and so do those above it.
    const owed = Number(after.workload.metadata.annotations['serin.dev/updated-from'] ?? Number.POSITIVE_INFINITY);
    const wasOwed = Number(before.workload.metadata.annotations['serin.dev/updated-from'] ?? owed);
    const exposed = after.slots
      .slice(after.partition, Math.min(before.partition, after.holds ? Math.max(owed, wasOwed) : before.partition))
      .filter(({ hash }) => hash === stableRS);
    if (exposed.length > 0 && !(after.holds && after.slots[after.partition]?.hash !== stableRS))
      yield* gainBreaches(
        moment,
        `the partition fell to ${after.partition}`,
        (updated + exposed.length) / after.mostSlots,
      );
  }
}

export function policyGoal(state: State, moment: Moment): PolicyGoal | undefined {
  const { slots, step, steps, status } = state;
  if (!state.isUpdating) return undefined;
  const chosen = slots.filter((slot) => state.isChosen(slot)).length;
  const updated = slots.filter(({ hash }) => hash === status.currentPodHash).length;
  const most = Math.max(state.sizeAt(step).most, chosen, updated);
  return policyGoalOf(moment, (share) => step >= steps.length || slots.length === 0 || most / slots.length > share);
}
