// Promise 3: a revision gains traffic only when it has the pods for it.

import { isDeepStrictEqual } from 'node:util';
import { isInPlace } from '../../../src/api/in-place/rollout.ts';
import type { Breach } from '../change.ts';
import { backFrom } from '../history.ts';
import { isUpdating, servicesOf } from '../manifest.ts';
import { needToGain } from '../need.ts';
import { BACKENDS, type ProxyView, selectedBy } from '../traffic.ts';
import { isHandingBack } from '../workload.ts';
import { EPSILON, type Gain, gainsIn, percent, tappedIn, touchesTraffic, type Write } from '../write.ts';

export function* podsBeforeTraffic(write: Write): Iterable<Breach> {
  if (!touchesTraffic(write)) return;
  yield* hashStays(write);
  if (!write.after.limits.routed) {
    yield* servicesFollowPods(write);
    return;
  }
  for (const detail of gainsWithoutPods(write, 'written')) yield { promise: 3, rule: 'gain-without-pods', detail };
  yield* weightsAddUp(write);
}

/** Describes each gain of share, header route or mirror for which the revision lacks the pods. */
export function* gainsWithoutPods(write: Write, proxyView: ProxyView): Iterable<string> {
  const { after } = write;
  for (const gain of gainsIn(write, proxyView)) {
    const { available } = after.revision(gain.hash);
    const need = needToGain(write, gain);
    if (available < need && !mayRegainHash(write, gain, proxyView)) {
      yield `${gain.hash} went from ${percent(gain.from)} to ${percent(gain.to)} with ${available} of ${need} pods`;
    }
  }
  for (const hash of tappedIn(write, proxyView)) {
    if (after.limits.replicas > 0 && after.revision(hash).available === 0) {
      yield `${hash} got a header route or mirror with no available pod`;
    }
  }
}

/** A hash that somebody else has removed is put back whatever the proxies have, if the revision has the size for its share. */
function mayRegainHash(write: Write, gain: Gain, proxyView: ProxyView): boolean {
  const [{ before, after }, { hash, to }] = [write, gain];
  const isPutBack = BACKENDS.some((backend) => {
    const { hash: had, removed } = before.traffic.backends[backend];
    const wasItsOwn = removed === hash || (removed && backend === 'stable' && hash === before.status.stableRS);
    return had === undefined && wasItsOwn && after.traffic.backends[backend].hash === hash;
  });
  if (!isPutBack || proxyView === 'lagging') return isPutBack;
  const { size, available } = after.revision(hash);
  const { replicas, maxUnavailable } = after.limits;
  const isAlone = hash === before.status.stableRS && before.sum('available') === available;
  const least = Math.min(needToGain(write, gain), Math.floor(replicas * to + EPSILON) - maxUnavailable);
  return isAlone || (available > 0 && size >= least);
}

/** A Service without a hash sends requests to every revision. */
function* hashStays({ kind, version, after }: Write): Iterable<Breach> {
  const { object, previous } = version;
  if (kind !== 'Service' || !object || !servicesOf(after.rollout).includes(object.metadata.name)) return;
  // The release of a deleted Rollout's Service, which selects no pod or in place every pod, can cross with the Rollout's return.
  const hasReturned = [...backFrom(after.version)].some((each) => !each.object);
  const { size } = after.revision(selectedBy(previous?.object));
  if (hasReturned && (size === 0 || (isInPlace(after.rollout) && size === after.sum('size')))) return;
  if (after.status.conditions?.some(({ type }) => type === 'PoliciesMissing')) return;
  if (selectedBy(previous?.object) !== undefined && selectedBy(object) === undefined && !isHandingBack(after)) {
    yield { promise: 3, rule: 'hash-removed', detail: `${version.key} lost its hash while the Rollout names it` };
  }
}

function* weightsAddUp({ before, after }: Write): Iterable<Breach> {
  const { total } = after.limits;
  for (const splitter of after.traffic.splitters) {
    const { splits } = after.traffic.routes(splitter);
    if (isDeepStrictEqual(splits, before.traffic.routes(splitter).splits)) continue;
    for (const { stable, canary, others } of splits) {
      const inRange = [stable, canary].every((weight) => Number.isInteger(weight) && weight >= 0);
      if (!inRange || (stable + canary !== total && stable + canary + others !== total)) {
        yield { promise: 3, rule: 'weights', detail: `${splitter} has weights ${stable} and ${canary} of ${total}` };
      }
    }
  }
}

function* servicesFollowPods({ before, after }: Write): Iterable<Breach> {
  const { replicas } = after.limits;
  for (const backend of BACKENDS) {
    const { hash } = after.traffic.backends[backend];
    const was = before.traffic.backends[backend];
    if (hash === undefined || hash === was.hash) continue;
    const adopting = backend === 'stable' && !was.adopted && !isUpdating(after.status);
    const need = adopting ? replicas : Math.min(1, replicas);
    const { available } = after.revision(hash);
    const wasItsOwn = backend === 'stable' ? was.adopted : was.removed === hash;
    const isPutBack = was.hash === undefined && wasItsOwn && hash === before.status.stableRS;
    if (available < need && !(isPutBack && before.sum('available') === 0)) {
      const detail = `the ${backend} Service went to ${hash} with ${available} of ${need} pods`;
      yield { promise: 3, rule: 'empty-service', detail };
    }
  }
}
