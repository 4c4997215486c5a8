// Promise 5: nothing takes pods or traffic from a stable with no update, and an aborted revision gains nothing.
import type { Breach } from '../change.ts';
import { isUpdating } from '../manifest.ts';
import { fullNeed } from '../need.ts';
import { isStableOut } from '../roles.ts';
import { EPSILON, gainsIn, percent, resizeIn, tappedIn, touchesTraffic, type Write } from '../write.ts';

export function* stableIsSafe(write: Write): Iterable<Breach> {
  const { status } = write.after;
  if (write.kind === 'Rollout' || status.stableRS === undefined) return;
  yield* stableKeepsItsPods(write);
  if (!isUpdating(status)) yield* onlyStableGains(write);
  else if (status.abort) yield* abortedGainsNothing(write);
}

function* stableKeepsItsPods(write: Write): Iterable<Breach> {
  const { status, limits } = write.after;
  const resize = resizeIn(write);
  if (!resize || resize.hash !== status.stableRS || resize.to >= Math.min(resize.from, limits.replicas)) return;
  const yieldsToCanary = isUpdating(status) && !status.abort && (limits.dynamic || !limits.routed);
  const { before } = write;
  const overCap = limits.capped && before.sum('size') > limits.replicas + limits.maxSurge;
  if (!yieldsToCanary && !(overCap && resize.to >= before.revision(resize.hash).available)) {
    yield { promise: 5, rule: 'stable-shrunk', detail: `the stable shrank to ${resize.to} of ${limits.replicas}` };
  }
}

function* onlyStableGains(write: Write): Iterable<Breach> {
  const { before, after } = write;
  const { stableRS } = after.status;
  const resize = resizeIn(write);
  if (resize && resize.hash !== stableRS && resize.to > resize.from) {
    // On the way back to the stable, a canary that still has traffic may follow a rise of N.
    const need = after.limits.routed ? fullNeed(after, after.traffic.share(resize.hash, 'lagging')) : 0;
    if (resize.to > need) yield { promise: 5, rule: 'idle-gain', detail: `${resize.hash} grew to ${resize.to}` };
  }
  if (!touchesTraffic(write)) return;
  const gains = gainsIn(write, 'written');
  for (const { hash, to } of gains.filter(({ hash }) => hash !== stableRS)) {
    yield { promise: 5, rule: 'idle-gain', detail: `${hash} went to ${percent(to)} with no update under way` };
  }
  for (const splitter of gains.length === 0 ? after.traffic.splitters : []) {
    const share = after.traffic.backendShare(splitter, 'canary');
    if (share > before.traffic.backendShare(splitter, 'canary') + EPSILON) {
      const detail = `the canary backend went to ${percent(share)} with no update under way`;
      yield { promise: 5, rule: 'idle-weight', detail };
    }
  }
}

function* abortedGainsNothing(write: Write): Iterable<Breach> {
  const aborted = write.after.status.currentPodHash ?? '';
  const resize = resizeIn(write);
  if (resize?.hash === aborted && resize.to > resize.from) {
    yield { promise: 5, rule: 'aborted-gain', detail: `${aborted} grew to ${resize.to} after its abort` };
  }
  const gainers = [...gainsIn(write, 'written').map(({ hash }) => hash), ...tappedIn(write, 'written')];
  if (gainers.includes(aborted) && !isStableOut(write.after)) {
    yield { promise: 5, rule: 'aborted-gain', detail: `${aborted} gained traffic after its abort` };
  }
}
