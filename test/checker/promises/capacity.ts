// Promises 1 and 2: the surge and the availability of a capped canary.

import type { Breach } from '../change.ts';
import { isInvalid, isUpdating } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import { resizeIn, type Write } from '../write.ts';
import { isUsable } from './evidence.ts';
import { isOnFormerStrategy } from './strategy.ts';

export function* surge(write: Write): Iterable<Breach> {
  const { after } = write;
  const { capped, routed, replicas, maxSurge } = after.limits;
  const resize = resizeIn(write);
  if (!capped || !resize || resize.to < resize.from) return;

  if (resize.hash === after.status.stableRS && resize.to <= replicas && retreatsAllAtOnce(after)) return;
  const isCanary = resize.hash === after.status.currentPodHash;
  const exempt = isCanaryOutsideCap(after) ? after.revision(after.status.currentPodHash).size : 0;
  const sum = after.sum('size') - exempt;
  if (sum > replicas + maxSurge && !(isCanary && exempt > 0)) {
    const detail = `${resize.hash} grew to ${resize.to}, so sizes sum to ${sum}, above ${replicas} + ${maxSurge}`;
    yield { promise: 1, rule: 'surge', detail };
  }
  const pin = after.stage?.pin?.replicas;
  if (!routed && isCanary && pin !== undefined && resize.to > pin) {
    yield { promise: 1, rule: 'above-pin', detail: `${resize.hash} grew to ${resize.to} while pinned at ${pin}` };
  }
}

/** With a route that cannot be written or no stable Service, only the canary backend's selector can bring traffic back. */
function retreatsAllAtOnce(state: ObservedState): boolean {
  const { limits, status, traffic } = state;
  if (!limits.routed || (isUpdating(status) && !status.abort)) return false;
  const isBroken = mayHaveFault(state) && traffic.splitters.some((each) => traffic.routes(each).splits.length === 0);
  // What cannot be listed is as good as missing, though the checker can see it.
  const isUnread = status.conditions?.some(
    ({ type, message = '' }) =>
      type === 'ListFailed' && traffic.splitters.some((key) => message.includes(key.replace(/\/(.*)/, ' "$1"'))),
  );
  return isBroken || isUnread || lacksOriginal(state) || !isUsable(state, 'stable');
}

/** The status does not call the spec invalid for a route that has left it. */
function mayHaveFault({ status, rollout }: ObservedState): boolean {
  return isInvalid(status) || isOnFormerStrategy(rollout);
}

/** For NGINX and Emissary, Serin's object is a copy of the user's, and cannot be written while that is gone or leads elsewhere. */
function lacksOriginal(state: ObservedState): boolean {
  const { trafficRouting: { nginx, ambassador } = {}, stableService } = state.canary;
  const ingresses = nginx?.stableIngresses ?? (nginx?.stableIngress ? [nginx.stableIngress] : []);
  const originals = [
    ...ingresses.map((name) => state.find('Ingress', name)),
    ...(ambassador?.mappings ?? []).map((name) => state.find('Mapping', name)),
  ];
  const namesStable = new RegExp(`"(name|service)":"${stableService}\\b`);
  return mayHaveFault(state) && originals.some((each) => !namesStable.test(JSON.stringify(each?.object?.spec ?? {})));
}

function isCanaryOutsideCap({ limits, stage, status, canary }: ObservedState): boolean {
  const keptAfterAbort = status.abort === true && canary.abortScaleDownDelaySeconds !== undefined;
  return limits.routed && isUpdating(status) && (stage?.pin !== undefined || keptAfterAbort);
}

export function* availability(write: Write): Iterable<Breach> {
  const { capped, replicas, maxUnavailable } = write.after.limits;
  const resize = resizeIn(write);
  if (!capped || !resize) return;
  const left = write.after.sum('available');
  if (left < write.before.sum('available') && left < replicas - maxUnavailable) {
    const detail = `${resize.hash} shrank to ${resize.to}, leaving ${left} available, below ${replicas} - ${maxUnavailable}`;
    yield { promise: 2, rule: 'availability', detail };
  }
}
