// Serin's writes to the workload and its pods, as docs/reference/statefulsets-and-daemonsets.md allows them.
import { isDeepStrictEqual } from 'node:util';
import type { Breach } from '../change.ts';
import { hasLabels, isRunning, type Slot, type State } from './state.ts';

const KEEP = 'serin.dev/keep';

export function* removalBreaches(state: State, pod: any): Iterable<Breach> {
  const slot = state.slots.find((each) => each.pod?.metadata.uid === pod.metadata.uid);
  if (!slot) {
    yield {
      promise: 2,
      rule: 'eviction-without-cause',
      detail: `${pod.metadata.name} is none of the pods that are due`,
    };
    return;
  }
  if (slot.isAvailable) yield* disruptionBreaches(state, slot);
  const { stableRS, currentPodHash } = state.status;
  const next = state.next(slot);
  if (next === slot.hash) {
    const isOutdated = Date.parse(pod.metadata.creationTimestamp) < Date.parse(state.rollout?.spec.restartAt);
    // An eviction can outlive its Rollout, and land once the partition is back.
    if (!isOutdated && state.rollout && !state.rollout.isGone)
      yield { promise: 2, rule: 'eviction-without-cause', detail: `${slot.name} would come back as it is` };
  } else if (next === stableRS) {
    if (state.holds && currentPodHash !== stableRS)
      yield { promise: 5, rule: 'downgraded', detail: `${slot.name} goes back to the stable under onAbort: Hold` };
  } else if (next !== currentPodHash || !state.isUpdating) {
    yield {
      promise: 5,
      rule: 'aborted-gain',
      detail: `${slot.name} would come back as ${next}, whose update is not running`,
    };
  } else yield* gainBreaches(state, slot);
}

function* disruptionBreaches(state: State, slot: Slot): Iterable<Breach> {
  const down = state.slots.filter(({ isAvailable }) => !isAvailable);
  const names = (slots: Slot[]) => slots.map(({ name }) => name).join(', ');
  if (down.length >= state.maxUnavailable)
    yield {
      promise: 2,
      rule: 'availability',
      detail: `${slot.name} was removed while ${names(down)} had no available pod`,
    };
  const isUntouched = ({ pod, hash }: Slot) =>
    [hash, state.next(slot)].every((each) => each === state.status.stableRS) &&
    pod.metadata.creationTimestamp < slot.pod.metadata.creationTimestamp;
  const elsewhere = down.filter((each) => state.zoneOf(each) !== state.zoneOf(slot) && !isUntouched(each));
  if (elsewhere.length > 0)
    yield {
      promise: 2,
      rule: 'two-zones',
      detail: `${slot.name} was removed while ${names(elsewhere)} in another zone had no available pod`,
    };
  const lower = down.filter(({ index }) => index < slot.index);
  if (state.isStatefulSet && state.workload.spec.podManagementPolicy !== 'Parallel' && lower.length > 0)
    yield { promise: 2, rule: 'out-of-order', detail: `${slot.name} cannot come back before ${names(lower)}` };
}

function* gainBreaches(state: State, slot: Slot): Iterable<Breach> {
  const { stableRS, currentPodHash } = state.status;
  const updated = state.slots.filter(({ hash }) => hash === currentPodHash);
  const { most } = state.sizeAt(state.step);
  const coming = state.isStatefulSet ? [] : state.slots.filter(({ pod }) => !pod);
  const isBroken = !slot.isAvailable && slot.hash !== stableRS && (state.holds || !state.isStatefulSet);
  if (!state.isChosen(slot) && !isBroken && updated.length + coming.length >= most)
    yield {
      promise: 6,
      rule: 'ahead-of-step',
      detail: `${slot.name} would be more than the ${most} pods of step ${state.step}`,
    };
  if (updated.filter(({ isAvailable }) => !isAvailable).length >= state.maxUnavailable)
    yield {
      promise: 2,
      rule: 'spreads-unready',
      detail: `${slot.name} was removed while the candidate's pods were not available`,
    };
  if (state.rollout?.spec.paused && !state.steps[state.step]?.pause)
    yield { promise: 6, rule: 'moved-while-paused', detail: `${slot.name} was updated under spec.paused` };
}

/** This is so whatever the controller has seen, since the API server judges an eviction. */
export function* budgetBreaches(state: State, pod: any): Iterable<Breach> {
  const isHealthy = (each: any) =>
    isRunning(each) && each.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
  for (const { metadata, spec } of state.all('PodDisruptionBudget')) {
    const healthy = state.pods.filter((each) => hasLabels(each, spec.selector.matchLabels) && isHealthy(each));
    const needed = spec.minAvailable ?? state.workload.spec.replicas - spec.maxUnavailable;
    if (healthy.some((each) => each.metadata.uid === pod.metadata.uid) && healthy.length <= needed)
      yield { promise: 2, rule: 'budget-overdrawn', detail: `${pod.metadata.name} was removed past ${metadata.name}` };
  }
}

/** `after` differs from `before` in the workload alone. */
export function* workloadBreaches(before: State, after: State): Iterable<Breach> {
  const others = ({ workload: { spec } }: State) => ({
    ...spec,
    updateStrategy: undefined,
    template: before.isStatefulSet && spec.template,
  });
  if (!isDeepStrictEqual(others(before), others(after)))
    yield { promise: 2, rule: 'workload-touched', detail: 'more of the spec has changed than the update strategy' };
  const isMarked = ({ workload }: State) => workload.metadata.annotations?.['serin.dev/rollout'] !== undefined;
  if (!isMarked(after)) return;
  const { stableRS, currentPodHash, abort } = before.status;
  if (!isDeepStrictEqual(before.workload.spec.template, after.workload.spec.template)) {
    const wanted = abort ? !before.holds && stableRS : currentPodHash;
    if (after.templateHash !== wanted)
      yield {
        promise: 5,
        rule: 'wrong-template',
        detail: `the DaemonSet was given the template of ${after.templateHash}`,
      };
  }
  if (!before.isStatefulSet) return;
  const current = after.workload.status?.currentRevision;
  if (current !== before.workload.status?.currentRevision && current !== stableRS)
    yield { promise: 10, rule: 'wrong-stable', detail: `the current revision became ${current}` };
  if (after.templateHash === stableRS || stableRS === undefined) return;
  if (after.partition < before.partition) yield* loweringBreaches(after);
  const [lowest] = after.slots.filter(({ hash }) => hash && hash !== stableRS);
  if (before.holds && lowest && after.partition > Math.max(lowest.index, before.partition))
    yield { promise: 5, rule: 'downgraded', detail: `the partition rose above ${lowest.name} under onAbort: Hold` };
}

function* loweringBreaches(state: State): Iterable<Breach> {
  const { stableRS, currentPodHash } = state.status;
  const recorded = Number(state.workload.metadata.annotations['serin.dev/updated-from'] ?? Infinity);
  // Under Hold, an ordinal that has been updated stays exposed, and so do those above it.
  const isOwed = state.partition === recorded || state.slots[state.partition]?.hash !== stableRS;
  if (state.holds && isOwed && state.partition >= recorded) return;
  const exposed = state.slots.slice(state.partition).filter(({ hash }) => hash !== currentPodHash);
  if (exposed.length === 0) return;
  const { most } = state.sizeAt(state.step);
  const owed = state.holds ? exposed.filter(({ index }) => index >= recorded) : [];
  const count = state.slots.filter(({ hash }) => hash === currentPodHash).length + exposed.length - owed.length;
  if (!state.isUpdating || state.templateHash !== currentPodHash)
    yield {
      promise: 5,
      rule: 'aborted-gain',
      detail: `the partition fell to ${state.partition} with no update running`,
    };
  else if (count > most)
    yield {
      promise: 6,
      rule: 'ahead-of-step',
      detail: `the partition ${state.partition} exposes ${count} pods, above ${most}`,
    };
  const unkept = exposed.find((slot) => slot.pod && !owed.includes(slot) && !slot.pod.metadata.labels[KEEP]);
  if (unkept)
    yield { promise: 2, rule: 'left-to-kubernetes', detail: `Kubernetes may delete ${unkept.name}, past any budget` };
}

/** Only a scale-down, a node that no longer fits or a hand-back lets Kubernetes delete a pod. */
export function* labelBreaches(state: State, before: any, after: any): Iterable<Breach> {
  const isFreed = before.metadata.labels[KEEP] && !after.metadata.labels[KEEP];
  const isDue = state.slots.some(({ pod }) => pod?.metadata.uid === before.metadata.uid);
  // A hand-back that has begun may finish its pass beside a new Rollout, which then puts the labels back.
  const hasBegun = state.slots.some(({ pod }) => pod && !pod.metadata.labels[KEEP]);
  if (isFreed && isDue && !hasBegun && state.status.stableRS && !state.rollout.metadata.deletionTimestamp)
    yield { promise: 2, rule: 'left-to-kubernetes', detail: `${before.metadata.name} lost its label` };
}
