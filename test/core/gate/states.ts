// Observed states for the gate's tests, read from objects as a pass would read them.
import { applyPatch } from '../../../src/api/merge-patch.ts';
import { trafficChanges } from '../../../src/core/gate/traffic-changes.ts';
import { observe } from '../../../src/core/observe/observe.ts';
import { usableSpec } from '../../../src/core/observe/usable-spec.ts';
import { updateStateOf } from '../../../src/core/progress/commands.ts';
import { evaluate } from '../../../src/core/rollout/evaluate.ts';
import { NOW, replicaSet, snapshot, updating } from '../fixtures.ts';

const metadata = (name) => ({ name, namespace: 'shop', resourceVersion: '1' });

export const service = (name, hash) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { ...metadata(name), annotations: { 'argo-rollouts.argoproj.io/managed-by-rollouts': 'web' } },
  spec: { selector: { app: 'web', 'rollouts-pod-template-hash': hash } },
});

export function evaluated(view, usable) {
  const observation = observe(view, usable, usable.rollout);
  return evaluate(view, observation, updateStateOf(observation, view.now)).state;
}

function stateOf(view): any {
  const usable = usableSpec(view);
  if (usable.problems.length > 0) throw new Error(usable.problems.join('\n'));
  return evaluated(view, usable);
}

/** `pods` has the size and the available pods of v1, of v2 and, if given, of an older v0. */
function replicaSetsOf([v1, v2, v0]) {
  return Object.entries({ v0, v1, v2 }).flatMap(([image, pods]) => (pods ? replicaSet(image, ...pods) : []));
}

/** A canary of 10 pods without a router, on its way to half of them. */
export function basic(pods, { canary = {}, ...rest }: any = {}) {
  const steps = [{ setWeight: 50 }, { pause: {} }];
  const rollout = updating({ replicas: 10, canary: { steps, maxSurge: 1, maxUnavailable: 1, ...canary }, ...rest });
  return stateOf(snapshot(rollout, replicaSetsOf(pods)));
}

/** A canary of 10 pods with `dynamicStableScale`, on its way to weight 60. Its traffic has settled unless `isFresh`. */
export function routed(pods, { weight = 0, selected = 'v2', isFresh = false, canary = {}, ...rest }: any = {}) {
  const rollout = updating({
    replicas: 10,
    canary: {
      steps: [{ setWeight: 60 }, { pause: {} }],
      stableService: 'stable',
      canaryService: 'canary',
      dynamicStableScale: true,
      trafficRouting: { istio: { virtualService: { name: 'web' } } },
      ...canary,
    },
    ...rest,
  });
  const route = [
    { destination: { host: 'stable' }, weight: 100 - weight },
    { destination: { host: 'canary' }, weight },
  ];
  const virtualService = {
    apiVersion: 'networking.istio.io/v1',
    kind: 'VirtualService',
    metadata: metadata('web'),
    spec: { http: [{ route }] },
  };
  const objects = [service('stable', 'v1'), service('canary', selected), virtualService];
  const stamps: any[] = trafficChanges(stateOf(snapshot(rollout, replicaSetsOf(pods), objects)), []);
  const stamped = objects.map((object) =>
    applyPatch(object, stamps.find(({ ref }) => ref.name === object.metadata.name).patch),
  );
  return stateOf({ ...snapshot(rollout, replicaSetsOf(pods), stamped), now: isFresh ? NOW : NOW + 10_000 });
}

export const ABORTED = { abort: true, abortedAt: new Date(NOW).toISOString(), serin: { stableShrunk: true } };
