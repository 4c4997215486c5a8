// Promise 2, in a restart: an eviction has a cause, and leaves the pods that a scale-down would have to.

import type { Pod } from '../../../src/api/objects.ts';
import type { Breach } from '../change.ts';
import { backFrom } from '../history.ts';
import { needToKeep } from '../need.ts';
import type { ObservedState } from '../observed-state.ts';
import { belongsTo, endsPod, isAvailable } from '../pods.ts';
import type { Write } from '../write.ts';

export function* evictionsAreSafe({ version, after }: Write): Iterable<Breach> {
  if (!endsPod(version)) return;
  // An eviction is its predecessor's if it was under way as the Rollout was created again, or that has yet to run.
  const deletion = [...backFrom(after.version)].find(({ object }) => !object);
  if (deletion && (deletion.at >= version.sentAt || !after.status.stableRS)) return;
  const pod = version.previous?.object as Pod;
  const revision = after.revisions.find((each) => belongsTo(each.version?.object, pod));
  const { toleranceMs, clockBehindMs = 0 } = after.settings;
  const restartAt = Date.parse(after.rollout.spec.restartAt ?? '');
  const isDue = Date.parse(pod.metadata.creationTimestamp ?? '') < restartAt && restartAt <= after.now + toleranceMs;
  if (!revision || !isDue) {
    yield { promise: 2, rule: 'eviction-without-cause', detail: `no restart was due for ${version.key}` };
    return;
  }
  if (!isAvailable(pod, revision.version?.object, version.sentAt - toleranceMs - clockBehindMs)) return;

  const { capped, routed, replicas, maxUnavailable } = after.limits;
  const left = after.sum('available');
  if (capped && left < replicas - maxUnavailable) {
    const detail = `an eviction from ${revision.hash} left ${left} available, below ${replicas} - ${maxUnavailable}`;
    yield { promise: 2, rule: 'availability', detail };
  }
  const kept = routed ? podsToKeep(after, revision.hash) : 0;
  if (revision.available < kept) {
    const detail = `an eviction left ${revision.hash} ${revision.available} available pods, and its traffic needs ${kept}`;
    yield { promise: 2, rule: 'evicted-under-traffic', detail };
  }
}

/** The last pod goes only where no other can start first. */
function podsToKeep(state: ObservedState, hash: string): number {
  const { traffic, limits } = state;
  const tapped = limits.replicas > 0 && traffic.taps(hash, 'lagging') > 0;
  const need = Math.max(needToKeep(state, hash, traffic.share(hash, 'lagging')), Number(tapped));
  const room = limits.capped ? limits.replicas + limits.maxSurge - state.sum('size') : limits.maxSurge;
  return Math.max(need - limits.maxUnavailable, Math.min(need, room, 1));
}
