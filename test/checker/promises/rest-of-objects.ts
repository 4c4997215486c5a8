// Promise 8, around the pods: owners, Services that are no longer named, the workload, and the record of the update.
import { controllerOf } from '../../../src/api/objects.ts';
import { backFrom } from '../history.ts';
import { servicesOf } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import { selectedBy } from '../traffic.ts';
import { workloadSize } from '../workload.ts';
import type { Goal } from './rest.ts';

export function* leftoverGaps(state: ObservedState): Iterable<string> {
  for (const { hash, version } of state.revisions) {
    if (version?.object && !controllerOf(version.object)) yield `${hash} has not been adopted`;
  }
  const named = servicesOf(state.rollout);
  const everNamed = new Set([...backFrom(state.version)].flatMap(({ object }) => (object ? servicesOf(object) : [])));
  for (const name of everNamed) {
    const service = named.includes(name) ? undefined : state.find('Service', name);
    const isOurs = state.revision(selectedBy(service?.object)).version || service?.bySerin;
    if (isOurs && selectedBy(service?.object)) yield `Service ${name} is no longer named, and keeps its hash`;
  }
}

export function* workloadGaps({ workload, rollout, version, status, limits }: ObservedState): Iterable<string> {
  if (!workload?.object) return;
  if (version.object?.spec.template) yield "the workload's template was written into the Rollout";
  const { generation } = workload.object.metadata;
  if (generation && status.workloadObservedGeneration !== String(generation))
    yield 'workloadObservedGeneration is behind';
  const { scaleDown = 'never' } = rollout.spec.workloadRef ?? {};
  const size = workloadSize(workload.object);
  if (scaleDown !== 'never' && status.phase === 'Healthy' && limits.replicas > 0 && size > 0) {
    yield `the workload has size ${size}, not 0`;
  }
}

export function* durationGaps({ status: { duration }, settings }: ObservedState, goal: Goal): Iterable<string> {
  if (!duration && goal === 'promoted') return;
  const { rolloutStartedAt = '', finishedAt, completionStatus, manualPauseStartedAt } = duration ?? {};
  const waits = goal !== 'promoted' && goal !== 'aborted';
  const tookMs = Date.parse(finishedAt ?? '') - Date.parse(rolloutStartedAt) + (settings.clockBehindMs ?? 0);
  const ended = tookMs > -1000 && completionStatus !== undefined && manualPauseStartedAt === undefined;
  // Of a policy's holds, only an approval waits for a person.
  const isTimed = manualPauseStartedAt !== undefined || goal === 'frozen' || goal === 'unusable';
  const isOpen = rolloutStartedAt !== '' && finishedAt === undefined && isTimed;
  if (!(waits ? isOpen : ended) || (completionStatus === 'Aborted') !== (goal === 'aborted')) {
    yield `status.duration is ${JSON.stringify(duration)}`;
  }
}
