// Where the workload must stand once nothing is wrong and Serin has had its time.
import { isDeepStrictEqual } from 'node:util';
import type { Moment } from '../policies/demands.ts';
import { isPolicyGoal, type PolicyGoal, policyGaps } from '../policies/holds.ts';
import { policyGoal } from './policies.ts';
import { HIGHEST_PARTITION, type State } from './state.ts';

export type Goal = 'promoted' | 'aborted' | 'paused' | 'held' | 'handed back' | PolicyGoal;

export function goalOf(state: State, moment: Moment): Goal {
  const { rollout, status } = state;
  if (!rollout) return 'handed back';
  if (status.currentPodHash === status.stableRS) return 'promoted';
  if (status.abort) return 'aborted';
  return policyGoal(state, moment) ?? (rollout.spec.paused ? 'held' : 'paused');
}

/** `ownStrategies` are those that its users have given the workload. */
export function* restGaps(state: State, moment: Moment, ownStrategies: readonly object[]): Iterable<string> {
  const { status, slots, workload } = state;
  const goal = goalOf(state, moment);
  if (goal === 'handed back') {
    const marks = [workload, ...state.revisions, ...state.pods].flatMap(({ metadata }) =>
      Object.keys({ ...metadata.labels, ...metadata.annotations }),
    );
    for (const mark of new Set(marks)) if (mark.startsWith('serin.dev/')) yield `${mark} is left`;
    if (!ownStrategies.some((each) => isDeepStrictEqual(each, workload.spec.updateStrategy)))
      yield 'the update strategy is not its own';
    return;
  }
  yield* [...holdGaps(state), ...policyGaps(moment, goal, state.rollout.spec.paused)];
  for (const { name, isAvailable } of slots) if (!isAvailable) yield `${name} has no available pod`;
  if (state.pods.length > slots.length && state.isStatefulSet) yield 'a pod is left from before a scale-down';
  if (goal === 'aborted') {
    if (status.phase !== 'Degraded') yield `an abort reads ${status.phase}`;
    yield* retreatGaps(state);
    return;
  }
  // A retry gives a DaemonSet its template back only when the update may go on.
  if (state.templateHash !== status.currentPodHash && goal !== 'held' && !isPolicyGoal(goal))
    yield "the template's revision is not the current one";
  const wanted = state.rollout.spec.paused || goal !== 'promoted' ? 'Paused' : 'Healthy';
  if (status.phase !== wanted) yield `it reads ${status.phase} and not ${wanted}: ${status.message}`;
  const updated = slots.filter(({ hash }) => hash === status.currentPodHash).length;
  if (goal === 'promoted' && updated < slots.length) yield `${updated} of ${slots.length} pods are the stable's`;
  if (goal !== 'paused' || !state.steps[state.step]?.pause) return;
  const { least, most } = state.sizeAt(state.step);
  // Only a StatefulSet under Restore can give pods back.
  if (updated < least || (state.isStatefulSet && !state.holds && updated > most))
    yield `${updated} pods are updated at a pause for ${least} to ${most}`;
}

export function* retreatGaps(state: State): Iterable<string> {
  const { stableRS } = state.status;
  if (state.holds) return;
  for (const slot of state.slots) {
    if (slot.hash !== stableRS) yield `${slot.name} has not returned to the stable`;
    if (state.next(slot) !== stableRS) yield `${slot.name} would come back on the aborted revision`;
  }
}

/** What keeps the next apply, scale-up or lost pod from releasing anything. */
function* holdGaps(state: State): Iterable<string> {
  const { workload, slots, status } = state;
  for (const { name, pod } of slots)
    if (pod && !pod.metadata.labels['serin.dev/keep']) yield `Kubernetes may delete ${name}`;
  if (!state.isStatefulSet) {
    if (workload.spec.updateStrategy.type !== 'OnDelete') yield 'the update strategy is not OnDelete';
    return;
  }
  // A stable that is lost cannot be named, and a policy can hold the promotion that ends that.
  if (state.revision(status.stableRS) && workload.status.currentRevision !== status.stableRS)
    yield 'the current revision is not the stable';
  if (
    workload.status.observedGeneration !== workload.metadata.generation ||
    (workload.status.readyReplicas ?? 0) !== slots.length
  )
    yield "the StatefulSet's status is out of date";
  const lowest = slots.find(({ hash }) => hash !== status.stableRS);
  const mayStayLow = state.holds && status.currentPodHash !== status.stableRS;
  if (mayStayLow ? state.partition > (lowest?.index ?? HIGHEST_PARTITION) : state.partition !== HIGHEST_PARTITION)
    yield `the partition is ${state.partition}`;
}
