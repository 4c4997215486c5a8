// Promises 3 and 4 for an experiment's backends: pods, Service and subset come before the weight, and go after it.
import { isDeepStrictEqual } from 'node:util';
import { EXPERIMENT_NAME, POD_HASH } from '../../../src/api/labels.ts';
import { controllerOf, type KubeObject, type ReplicaSet } from '../../../src/api/objects.ts';
import type { Breach } from '../change.ts';
import { backFrom } from '../history.ts';
import { strategyInForce } from '../manifest.ts';
import { fullNeed } from '../need.ts';
import { availableIn, type ObservedState } from '../observed-state.ts';
import { statusLostAt } from '../recorded.ts';
import { selectedBy } from '../traffic.ts';
import { EPSILON, percent, type Write } from '../write.ts';

interface ExperimentBackend {
  service: string;
  /** Undefined once the Service is gone. */
  hash: string | undefined;
}

const isExperiments = (object: KubeObject | undefined): boolean =>
  object !== undefined &&
  (controllerOf(object)?.kind === 'Experiment' || object.metadata.annotations?.[EXPERIMENT_NAME] !== undefined);

export function experimentBackendsOf(state: ObservedState): ExperimentBackend[] {
  return state.all('Service').flatMap(({ object, previous }) => {
    const last = object ?? previous?.object;
    return last && isExperiments(last) ? [{ service: last.metadata.name, hash: selectedBy(object) }] : [];
  });
}

export function experimentReplicaSet(state: ObservedState, hash: string | undefined): ReplicaSet | undefined {
  const objects = state.all<ReplicaSet>('ReplicaSet').map(({ object }) => object);
  return objects.find((object) => isExperiments(object) && object?.metadata.labels?.[POD_HASH] === hash);
}

export function* experimentTrafficHasPods({ before, after }: Write): Iterable<Breach> {
  if (!after.limits.routed) return;
  for (const { service, hash } of experimentBackendsOf(after)) {
    const [was = 0, share = 0] = [before, after].map(({ traffic }) => traffic.experimentShare(service, 'written'));
    if (share > was + EPSILON) yield* gainHasPods(after, service, hash, share);
  }
  for (const { service, hash } of experimentBackendsOf(before)) {
    const share = after.traffic.experimentShare(service, 'lagging');
    const [was = 0, size = 0] = [before, after].map((state) => experimentReplicaSet(state, hash)?.spec.replicas);
    const [reached, reaches] = [before, after].map(({ traffic }) => traffic.reaches(service, hash, 'written'));
    if (share > 0 && (size < was || (reached && !reaches))) {
      const detail = `${service} lost pods, its Service or its subset while it may have ${percent(share)}`;
      yield { promise: 4, rule: 'experiment-removed-under-traffic', detail };
    }
  }
}

function* gainHasPods(
  state: ObservedState,
  service: string,
  hash: string | undefined,
  share: number,
): Iterable<Breach> {
  const replicaSet = experimentReplicaSet(state, hash);
  const [available, need] = [replicaSet ? availableIn(replicaSet) : 0, Math.max(1, fullNeed(state, share))];
  if (available < need)
    yield {
      promise: 3,
      rule: 'experiment-without-pods',
      detail: `${service} got ${percent(share)} with ${available} of ${need} pods`,
    };
  else if (!state.traffic.reaches(service, hash, 'lagging'))
    yield {
      promise: 4,
      rule: 'experiment-unsettled',
      detail: `${service} got weight before its Service or subset had settled`,
    };
}

export function* experimentGaps(state: ObservedState): Iterable<string> {
  if (forgotRoute(state)) return;
  for (const { service, hash } of experimentBackendsOf(state)) {
    if (hash) yield `Service ${service} is still there`;
    if (state.traffic.lists(service)) yield `a route still lists ${service}`;
  }
  for (const { key, object } of state.all<ReplicaSet>('ReplicaSet')) {
    if (isExperiments(object) && object?.spec.replicas !== 0) yield `${key} still has pods`;
  }
}

/** The status was lost while it alone knew of a route that had left the spec. */
function forgotRoute(state: ObservedState): boolean {
  const lostAt = statusLostAt(state);
  const last = [...backFrom(state.version)].find(
    (each) => each.resourceVersion < lostAt && each.object?.status?.stableRS,
  );
  if (!last?.object) return false;
  const [former, next] = [strategyInForce(last.object), last.object.spec.strategy];
  return !isDeepStrictEqual(former?.canary?.trafficRouting, next?.canary?.trafficRouting);
}
