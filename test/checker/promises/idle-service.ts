// A load balancer gives a pod its readiness gate only if a Service selects the pod when it is made.

import { POD_HASH } from '../../../src/api/labels.ts';
import { matches } from '../../../src/api/selector.ts';
import type { Breach } from '../change.ts';
import { backFrom } from '../history.ts';
import { isInvalid, isUpdating } from '../manifest.ts';
import { resizeIn, type Write } from '../write.ts';

export function* idleServiceGoesFirst(write: Write): Iterable<Breach> {
  const { before, after } = write;
  const { status, canary, blueGreen } = after;
  if (!(canary.pingPong ?? blueGreen?.previewService) || !isUpdating(status) || isInvalid(status)) return;
  const resize = resizeIn(write);
  if (!resize || resize.hash !== status.currentPodHash || resize.to === 0) return;
  if ([...backFrom(write.version.previous)].some(({ object }) => (object?.spec as { replicas?: number })?.replicas))
    return;
  const { traffic } = before;
  const { hash, labels } = traffic.backends.canary;
  // The canary backend is then a canaryService beside the two of pingPong, and has callers of its own.
  if (canary.pingPong && canary.canaryService) return;
  const own = { ...after.rollout.spec.template?.metadata?.labels, [POD_HASH]: resize.hash };
  if (hash === resize.hash || !labels || !matches({ matchLabels: { ...labels, [POD_HASH]: resize.hash } }, own)) return;
  const isBusy =
    traffic.splitters.some((splitter) => traffic.backendShare(splitter, 'canary', 'lagging') > 0) ||
    traffic.taps(hash, 'lagging') > 0;
  if (!isBusy)
    yield {
      promise: 3,
      rule: 'pods-before-service',
      detail: `${resize.hash} got pods before the idle Service selected it`,
    };
}
