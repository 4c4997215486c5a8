// Plans a Rollout, runs the same update on a real control plane, and compares the two at each step.
import { expect } from 'vitest';
import { hashIn } from '../../../src/api/in-place/rollout.ts';
import { DEPLOYMENT_REPLICA_SET, REPLICA_SET, ROLLOUT } from '../../../src/api/kinds.ts';
import { EXPERIMENT_TEMPLATE } from '../../../src/api/labels.ts';
import { parseManifests } from '../../../src/manifests/manifests.ts';
import { planRollout, rolloutsAmong } from '../../../src/plan/plan.ts';
import { surroundingsOf } from '../../../src/plan/surroundings.ts';
import { analysis, blueGreen, deployment, gateway, rollout, template, weights, yaml } from '../../plan/fixtures.ts';
import { type Rig, waitFor } from '../../rig/index.ts';

const pin = (setCanaryScale) => ({ setCanaryScale });
const [hold, second] = [{ pause: {} }, { pause: { duration: 1 } }];
const basic = (replicas, steps, canary = {}, spec = {}) => rollout({ steps, ...canary }, { replicas, ...spec });

const services = { stableService: 'stable', canaryService: 'canary' };
const istio = { istio: { virtualService: { name: 'web' } } };
const destinationRule = { name: 'web', stableSubsetName: 'stable', canarySubsetName: 'canary' };
const alb = { ingress: 'web', servicePort: 80 };
const routed = (replicas, steps, canary = {}, router: object = gateway) =>
  basic(replicas, steps, {
    ...services,
    scaleDownDelaySeconds: 1,
    trafficRouting: { settleSeconds: 1, ...router },
    ...canary,
  });
const dynamic = { dynamicStableScale: true, scaleDownDelaySeconds: undefined };
const header = { name: 'beta', match: [{ headerName: 'x-beta', headerValue: { exact: 'tester' } }] };
const switched = (replicas, strategy) => blueGreen({ scaleDownDelaySeconds: 2, ...strategy }, { replicas });
const borrowed = { template: undefined, workloadRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } };

const job = { spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'check' }] } } } };
const SMOKE = template('smoke', { provider: { job }, successCondition: undefined });
const smoke = { analysis: analysis('smoke') };
const experimentStep = (weight?) => ({
  experiment: {
    duration: '3s',
    scaleDownDelaySeconds: 1,
    templates: [
      { name: 'baseline', specRef: 'stable', weight },
      { name: 'trial', specRef: 'canary', weight, replicas: 3 },
    ],
  },
});

export const QUICK = {
  'basic, 3 pods': basic(3, [...weights(10), hold, ...weights(50), second]),
  'basic, pinned to one pod': basic(5, [pin({ replicas: 1 }), hold, ...weights(40)]),
  'in place, by an annotation': deployment('10% 1s, 50% manual', { replicas: 4 }),
  'Gateway API, dynamic': routed(4, [...weights(5), hold, ...weights(70)], dynamic),
  'blue-green with a small preview': switched(3, {
    previewService: 'preview',
    previewReplicaCount: 1,
    autoPromotionEnabled: false,
  }),
};

export const OTHERS = {
  'basic, one pod': basic(1, weights(10, 50, 90)),
  'basic, one pod and no surge': basic(1, weights(10, 50), { maxSurge: 0, maxUnavailable: 1 }),
  'basic, no pods': basic(0, [...weights(50), hold]),
  'basic, 1% of ten': basic(10, weights(1, 33, 95), { maxSurge: 1 }),
  'basic, no surge': basic(7, weights(20, 50, 95), { maxSurge: 0, maxUnavailable: 2 }),
  'basic, nothing unavailable': basic(6, weights(25, 75), { maxSurge: 1, maxUnavailable: 0 }),
  'basic, percentages': basic(12, weights(15, 45, 80), { maxSurge: '50%', maxUnavailable: '10%' }),
  'basic, a weight that falls': basic(4, weights(72, 45, 0, 100), { maxSurge: 2 }),
  'basic, a pause first and a weight twice': basic(5, [hold, ...weights(20, 20), second]),
  'basic, a floor': basic(10, [pin({ weight: 5, minReplicas: 2 }), hold, ...weights(90)]),
  'basic, a pin above the size': basic(3, [pin({ replicas: 5 }), hold], { maxSurge: 1 }),
  'basic, minReadySeconds': basic(4, weights(25, 60), {}, { minReadySeconds: 2 }),
  'basic, with Services': basic(5, weights(30, 60), services),
  "basic, a Deployment's template": basic(4, [...weights(25), hold, ...weights(75)], {}, borrowed),
  'Gateway API': routed(6, weights(1, 40, 100)),
  'Gateway API, thousandths': routed(5, weights(1, 333), {}, { ...gateway, maxTrafficWeight: 1000 }),
  'Gateway API, a pin and its end': routed(8, [
    pin({ replicas: 3 }),
    ...weights(10),
    pin({ matchTrafficWeight: true }),
  ]),
  'Gateway API, a floor': routed(10, [pin({ weight: 5, minReplicas: 2 }), ...weights(7)]),
  'Gateway API, dynamic with a floor': routed(10, weights(5, 95), { ...dynamic, minPodsPerReplicaSet: 2 }),
  'Gateway API, dynamic and capped': routed(6, weights(50, 100), { ...dynamic, maxSurge: 1 }),
  'Gateway API, dynamic, a weight that falls': routed(5, [...weights(80), second, ...weights(20)], dynamic),
  'Istio hosts': routed(3, [...weights(20), hold, ...weights(67)], {}, istio),
  'Istio subsets, dynamic': routed(
    7,
    weights(10, 50),
    { ...dynamic, stableService: undefined, canaryService: undefined },
    { istio: { ...istio.istio, destinationRule } },
  ),
  'Istio, a header route': routed(
    4,
    [pin({ replicas: 1 }), { setHeaderRoute: header }, hold, pin({ matchTrafficWeight: true }), ...weights(50)],
    {},
    { ...istio, managedRoutes: [{ name: 'beta' }] },
  ),
  NGINX: routed(4, weights(15, 85), {}, { nginx: { stableIngress: 'web' } }),
  'NGINX, dynamic to 100': routed(3, weights(34, 100), dynamic, { nginx: { stableIngress: 'web' } }),
  ALB: routed(2, weights(10, 60), {}, { alb }),
  'ALB with pingPong': routed(
    3,
    weights(25, 75),
    { pingPong: { pingService: 'ping', pongService: 'pong' }, stableService: undefined, canaryService: undefined },
    { alb: { ...alb, rootService: 'root' } },
  ),
  Traefik: routed(5, weights(30, 61), {}, { traefik: { weightedTraefikServiceName: 'web' } }),
  'basic, an analysis step': basic(4, [...weights(25), smoke, ...weights(75)]),
  'dynamic, background analysis': routed(4, [...weights(30), smoke, ...weights(60)], { ...dynamic, ...smoke }),
  'basic, an experiment': basic(3, [...weights(30), experimentStep()]),
  'Istio, a weighted experiment': routed(6, [...weights(10), experimentStep(20), ...weights(50)], {}, istio),
  'blue-green, promoted by the clock': switched(2, { autoPromotionSeconds: 1 }),
  'blue-green, a full preview': switched(4, { previewService: 'preview', autoPromotionEnabled: false }),
};

const PATIENCE = { timeoutMs: 170_000, intervalMs: 300 };

/** Applies the Rollout with the objects that its plan assumes, and updates it once it is healthy. */
export async function beginUpdate(rig: Rig, written) {
  const namespace = await rig.namespace();
  const manifests = parseManifests(
    'web.yaml',
    yaml({ ...written, metadata: { ...written.metadata, namespace } }, SMOKE),
  );
  const [source] = rolloutsAmong(manifests, ['web.yaml']);
  const object: any = source.object;
  const plan: any = await planRollout(source, manifests);
  const neighbours = surroundingsOf(object, source, manifests);
  rig.kubelet.set(namespace, '*', { startMs: 300 });
  // The controller makes the Rollout that an annotation stands for.
  await rig.cluster.apply(
    namespace,
    ...neighbours.map((neighbour) => neighbour.object),
    ...(source.annotated ? [] : [object]),
  );

  const ref = { kind: ROLLOUT, namespace, name: 'web' };
  const until = (what: string, test: (status) => unknown) =>
    waitFor(what, async () => test((await rig.cluster.get<any>(ref))?.status ?? {}), {
      ...PATIENCE,
      signal: rig.crashed,
    });
  const old = await until('the first deploy', (status) => status.phase === 'Healthy' && status.stableRS);
  const history = await watchHistory(rig, namespace, plan.deployment ? DEPLOYMENT_REPLICA_SET : REPLICA_SET);
  const next = { spec: { containers: [{ name: 'web', image: 'web:2' }] } };
  await rig.cluster.patch(object.spec.workloadRef ? neighbours[0].ref : ref, { spec: { template: next } });
  return { namespace, ref, object, plan, old, history, until };
}

export async function expectPlanToHold(rig: Rig, written) {
  const { ref, object, plan, old, history, until } = await beginUpdate(rig, written);
  await until('the promotion', async (status) => {
    const step = plan.strategy === 'canary' ? plan.steps[status.currentStepIndex] : plan.steps[1];
    if (status.pauseConditions && step.manual) await promote(rig, ref, status);
    return history.statuses().some(isDone(old)) && history.sizesAt(Infinity, old).stable === 0;
  });
  history.stop();

  const real = milestones(plan, old).map((isPast) =>
    history.sizesAt(Number(history.statuses().find(isPast).metadata.resourceVersion), old),
  );
  const pods = ({ canary, stable }) => `${canary}/${stable}`;
  expect([...real, history.sizesAt(Infinity, old)].map(pods)).toEqual(
    [...plan.steps.slice(0, real.length), plan.end].map(pods),
  );
  const templates = plan.steps.flatMap(({ step, experiment }) => (step.experiment ? experiment : []));
  expect(history.experimentSizes()).toEqual(Object.fromEntries(templates.map(({ name, pods }) => [name, pods])));
  expect([plan.outcome, real.length]).toEqual(['promoted', object.spec.strategy.canary?.steps.length ?? 3]);
}

async function promote(rig: Rig, ref, seen) {
  const { metadata, status } = await rig.cluster.get<any>(ref);
  if (status.currentStepIndex !== seen.currentStepIndex) return;
  const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status: { pauseConditions: null } };
  await rig.cluster.patch(ref, patch, 'status');
}

const isDone =
  (old) =>
  ({ status }) =>
    status.phase === 'Healthy' && status.stableRS !== old;

/** For each step, what the first status after it says. Blue-green's last stage is the end itself. */
function milestones({ strategy, steps }, old) {
  const after =
    (test) =>
    ({ status }) =>
      status.currentPodHash !== old && test(status);
  if (strategy === 'canary') return steps.map((_, i) => after((status) => status.currentStepIndex > i));
  return [
    after((status) => status.pauseConditions),
    after((status) => status.blueGreen.scaleUpPreviewCheckPoint),
    after((status) => status.blueGreen.activeSelector !== old),
  ];
}

/** Every version of the Rollout and its ReplicaSets. One etcd numbers them all, so they can be put in order. */
async function watchHistory(rig: Rig, namespace: string, replicaSetKind) {
  const stopping = new AbortController();
  const [rollouts, replicaSets] = await Promise.all(
    [ROLLOUT, replicaSetKind].map(async (kind) => {
      const scope = { namespace, hasLabel: kind.hasLabel };
      const { items, resourceVersion } = await rig.cluster.list<any>(kind, scope);
      const options = { ...scope, resourceVersion, signal: stopping.signal };
      void rig.cluster.watch<any>(kind, options, (event) => 'object' in event && items.push(event.object));
      return items;
    }),
  );
  return {
    statuses: () => rollouts,
    stop: () => stopping.abort(),
    experimentSizes: () =>
      Object.fromEntries(
        replicaSets
          .filter(({ metadata, spec }) => metadata.annotations[EXPERIMENT_TEMPLATE] && spec.replicas > 0)
          .map(({ metadata, spec }) => [metadata.annotations[EXPERIMENT_TEMPLATE], spec.replicas]),
      ),
    sizesAt(version: number, old: string) {
      const size = (isStable: boolean) =>
        replicaSets.findLast(
          ({ metadata }) =>
            Number(metadata.resourceVersion) < version &&
            metadata.ownerReferences[0].kind !== 'Experiment' &&
            (hashIn(metadata.labels) === old) === isStable,
        )?.spec.replicas ?? 0;
      return { canary: size(false), stable: size(true) };
    },
  };
}
