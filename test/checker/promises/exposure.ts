// Promise 6, in the moves: the canary gets no more traffic than the steps that it has reached allow.
import type { Breach } from '../change.ts';
import { unmeasured } from '../checks.ts';
import { isRestarting, isUpdating } from '../manifest.ts';
import { isStableOut } from '../roles.ts';
import type { Stage } from '../stage.ts';
import { EPSILON, gainsIn, percent, resizeIn, tappedIn, touchesSelector, type Write } from '../write.ts';

export function* exposureFollowsSteps(write: Write): Iterable<Breach> {
  const { stage, limits } = write.after;
  if (stage) yield* limits.routed ? weightFollowsSteps(write, stage) : podsFollowSteps(write, stage);
  else yield* weightWaitsForMeasurement(write);
}

/** Promise 10, past the last step: the rest of the traffic is part of the promotion. */
function* weightWaitsForMeasurement(write: Write): Iterable<Breach> {
  const { status, canary, limits } = write.after;
  if (!canary.analysis || !isUpdating(status) || status.abort || status.promoteFull || touchesSelector(write)) return;
  const weight = canary.steps?.findLast(({ setWeight }) => setWeight !== undefined)?.setWeight ?? 0;
  const gain = gainsIn(write, 'written').find(
    ({ hash, to }) => hash === status.currentPodHash && to > weight / limits.total + EPSILON,
  );
  if (!gain || isStableOut(write.after) || (limits.capped && limits.replicas + limits.maxSurge === 1)) return;
  for (const metric of unmeasured(write.after)) {
    yield {
      promise: 10,
      rule: 'unmeasured',
      detail: `${gain.hash} went to ${percent(gain.to)} with no measurement of ${metric}`,
    };
  }
}

function* weightFollowsSteps(write: Write, stage: Stage): Iterable<Breach> {
  const { status, limits } = write.after;
  if (stage.routes.size === 0 && tappedIn(write, 'written').includes(status.currentPodHash ?? '')) {
    yield { promise: 6, rule: 'ahead-of-step', detail: `${status.currentPodHash} got a route that no step has set` };
  }
  // By a selector, a new revision may take over the live weight of the canary that it supersedes.
  if (touchesSelector(write) || isStableOut(write.after)) return;
  const allowed =
    limits.capped && limits.replicas + limits.maxSurge === 1 && stage.weight > 0 ? 1 : stage.weight / limits.total;
  for (const { hash, to } of gainsIn(write, 'written')) {
    if (hash === status.currentPodHash && to > allowed + EPSILON) {
      const detail = `${hash} went to ${percent(to)} at a step that allows ${percent(allowed)}`;
      yield { promise: 6, rule: 'ahead-of-step', detail };
    }
  }
}

function* podsFollowSteps(write: Write, { weight, pin, floor }: Stage): Iterable<Breach> {
  const { status, limits } = write.after;
  const resize = resizeIn(write);
  if (!resize || resize.hash !== status.currentPodHash || resize.to < resize.from || pin?.replicas !== undefined)
    return;
  const byWeight = Math.ceil((limits.replicas * (pin?.weight ?? weight)) / 100);
  // A restart surges on the stable, unless the step has left that no pods.
  const surges = isRestarting(write.after.rollout) && byWeight >= limits.replicas;
  const allowed = byWeight === 0 ? 0 : Math.max(byWeight, floor) + (surges ? limits.maxSurge : 0);
  if (resize.to > allowed) {
    const detail = `${resize.hash} grew to ${resize.to} at a step that allows ${allowed}`;
    yield { promise: 6, rule: 'ahead-of-step', detail };
  }
}
