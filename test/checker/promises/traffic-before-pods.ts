// Promise 4: pods go only after their traffic has, and a change waits for the one that it relies on.
import type { Breach } from '../change.ts';
import { needToKeep } from '../need.ts';
import { BACKENDS, type Backend } from '../traffic.ts';
import { EPSILON, percent, type Resize, resizeIn, touchesSelector, touchesTraffic, type Write } from '../write.ts';
import { gainsWithoutPods } from './pods-before-traffic.ts';

export function* trafficBeforePods(write: Write): Iterable<Breach> {
  if (!write.after.limits.routed) return;
  const resize = resizeIn(write);
  if (resize && resize.to < resize.from && !isForcedByCap(write, resize)) yield* keepsItsNeed(write, resize);
  if (touchesSelector(write)) yield* selectorWaitsForWeight(write);
  else if (touchesTraffic(write)) yield* weightWaitsForSelector(write);
}

function* keepsItsNeed({ after }: Write, { hash, to }: Resize): Iterable<Breach> {
  for (const proxyView of ['written', 'lagging'] as const) {
    const share = after.traffic.share(hash, proxyView);
    const tapped = after.limits.replicas > 0 && after.traffic.taps(hash, proxyView) > 0;
    const need = Math.max(needToKeep(after, hash, share), tapped ? 1 : 0);
    if (to >= need) continue;
    const traffic = share > 0 ? percent(share) : 'a header route or mirror';
    const [rule, has] =
      proxyView === 'written' ? ['shrunk-under-traffic', 'has'] : ['shrunk-unsettled', 'may still have'];
    yield { promise: 4, rule, detail: `${hash} shrank to ${to}, but ${has} ${traffic} and needs ${need}` };
    return;
  }
}

/** A cap of one pod leaves no other way, and under any cap unavailable pods may make room for another revision. */
function isForcedByCap({ before }: Write, { hash, to }: Resize): boolean {
  const { capped, replicas, maxSurge } = before.limits;
  const { stableRS, currentPodHash } = before.status;
  const hasRival = hash !== stableRS || hash !== currentPodHash;
  const isOverCap = before.sum('size') > replicas + maxSurge;
  const keepsAvailable = to >= before.revision(hash).available;
  return capped && ((hasRival && replicas + maxSurge === 1) || ((hasRival || isOverCap) && keepsAvailable));
}

function* selectorWaitsForWeight(write: Write): Iterable<Breach> {
  if ([...gainsWithoutPods(write, 'written')].length > 0) return;
  for (const detail of gainsWithoutPods(write, 'lagging')) {
    yield { promise: 4, rule: 'selector-unsettled', detail: `on a router that lags, ${detail}` };
  }
}

function* weightWaitsForSelector(write: Write): Iterable<Breach> {
  if (write.after.limits.replicas === 0) return;
  for (const backend of BACKENDS) {
    const { hash, lagging, removed } = write.after.traffic.backends[backend];
    if (
      hash !== undefined &&
      lagging.some((earlier) => (earlier ?? removed) !== hash) &&
      gainsTraffic(write, backend)
    ) {
      const detail = `the ${backend} backend gained traffic before its move to ${hash} had settled`;
      yield { promise: 4, rule: 'weight-unsettled', detail };
    }
  }
}

export function gainsTraffic({ before, after }: Write, backend: Backend): boolean {
  return after.traffic.splitters.some((splitter) => {
    const [tapsBefore = 0, tapsAfter = 0] = [before, after].map(
      ({ traffic }) => traffic.routes(splitter).taps.filter((tapped) => tapped === backend).length,
    );
    const rise = after.traffic.backendShare(splitter, backend) - before.traffic.backendShare(splitter, backend);
    return rise > EPSILON || tapsAfter > tapsBefore;
  });
}
