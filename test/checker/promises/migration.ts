// Promise 2, in a migration: the workload gives up only pods that the Rollout has replaced.

import type { Breach } from '../change.ts';
import { backFrom } from '../history.ts';
import { isInPlace } from '../in-place.ts';
import type { Rollout } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import { isHandingBack, workloadPods, workloadSize } from '../workload.ts';
import { resizeIn, type Write } from '../write.ts';

export function* migrationKeepsPods(write: Write): Iterable<Breach> {
  const { version, before, after } = write;
  if (!after.workload || isInPlace(after.rollout)) return;
  if (write.kind === 'Rollout') yield* takesWorkloadsSize(write);
  if (isHandingBack(after)) yield* podsOutlastHash(write);
  if (version !== after.workload) return;
  const { scaleDown = 'never' } = after.rollout.spec.workloadRef ?? {};
  if (scaleDown === 'never') {
    yield { promise: 2, rule: 'workload-touched', detail: `${version.key} was written, though scaleDown is never` };
  }
  const least = Math.min(servedAtFirst(after), after.limits.replicas);
  const left = serving(after);
  if (left < serving(before) && left < least) {
    const detail = `${version.key} shrank to ${workloadSize(after.workload.object)}, leaving ${left} pods that serve, below ${least}`;
    yield { promise: 2, rule: 'migration', detail };
  }
}

/** Until the stable backend has settled without its hash, requests reach only the Rollout's pods. */
function* podsOutlastHash(write: Write): Iterable<Breach> {
  const resize = resizeIn(write);
  if (resize?.to === 0 && write.after.traffic.backends.stable.lagging.includes(resize.hash)) {
    yield {
      promise: 4,
      rule: 'handed-back-early',
      detail: `${resize.hash} lost its pods while the stable backend may select only them`,
    };
  }
}

function* takesWorkloadsSize({ version, before, after }: Write): Iterable<Breach> {
  const wasUnset = (version.previous?.object as Rollout | undefined)?.spec.replicas === undefined;
  if (wasUnset && after.limits.replicas < before.limits.replicas) {
    const detail = `replicas was set to ${after.limits.replicas}, below the workload's ${before.limits.replicas}`;
    yield { promise: 2, rule: 'migration', detail };
  }
}

/** A hash in the stable backend keeps requests from the workload's pods, once it has settled. */
function serving(state: ObservedState): number {
  const shutOut = state.limits.routed && !state.traffic.backends.stable.lagging.includes(undefined);
  return state.sum('available') + (shutOut ? 0 : workloadPods(state.workload?.object));
}

/** The workload's size before Serin first wrote to it. */
function servedAtFirst({ workload }: ObservedState): number {
  return workloadSize([...backFrom(workload)].findLast(({ bySerin }) => bySerin)?.previous?.object);
}
