import { DEPLOYMENT, HORIZONTAL_POD_AUTOSCALER } from '../../../src/api/kinds.ts';
import { HAND_BACK, WORKLOAD_GENERATION } from '../../../src/api/labels.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import {
  absent,
  atLeast,
  atMost,
  deployment,
  healthyOn,
  object,
  orphan,
  pausedAt,
  pausingAt,
  podTemplate,
  replicaSet,
} from '../vocabulary.ts';

/** A Rollout that is yet to be created, beside a workload whose pods serve. */
function migration(workload: { apiVersion: string; kind: string }, scaleDown?: string, spec = {}): Partial<Scenario> {
  const workloadRef = { apiVersion: workload.apiVersion, kind: workload.kind, name: 'legacy', scaleDown };
  return { spec: { workloadRef, ...spec }, objects: [workload], services: true, fresh: true };
}

/** An orphan gives the Rollout one pod that works when no new one can start. A Deployment would adopt it first. */
const halfStarted = {
  ...migration(replicaSet(2), 'progressively'),
  objects: [replicaSet(2), orphan('v1', 'early', 1)],
};

const serving = (pods: number): Line => ({
  always: { endpoints: { stable: atLeast(pods) } },
  until: { message: /revision 2/ },
});
const resize = (replicas: number): Line => ({ patch: 'Deployment/legacy', with: { spec: { replicas } } });
const nothingCopied = { 'Rollout/web': { spec: { template: absent, selector: absent } } };
const finalizers = (names: unknown) => ({ 'Rollout/web': { metadata: { finalizers: names } } });
const keptAlone = { 'Rollout/web': { spec: { workloadRef: { scaleDown: 'never' } } } };
const hpa = object(HORIZONTAL_POD_AUTOSCALER, 'legacy', {
  scaleTargetRef: { apiVersion: DEPLOYMENT.apiVersion, kind: DEPLOYMENT.kind, name: 'legacy' },
  minReplicas: 1,
  maxReplicas: 10,
});

export const workloads: Scenario[] = [
  {
    name: 'a Deployment lends its template and selector, and is left alone until scaleDown is onsuccess',
    replicas: 1,
    ...migration(deployment(1), undefined, { selector: undefined }),
    script: [
      { deploy: 'v1' },
      serving(1),
      { always: { objects: nothingCopied } },
      healthyOn('v1', {
        status: { workloadObservedGeneration: '1' },
        objects: { 'Rollout/web': { metadata: { annotations: { [WORKLOAD_GENERATION]: '1' } } } },
      }),
      { stays: { legacy: 1 }, for: 10, because: 'the default is never' },
      { edit: { workloadRef: { scaleDown: 'never' } } },
      { stays: { legacy: 1 }, for: 10, because: 'that is the same' },
      { edit: { workloadRef: { scaleDown: 'onsuccess' } } },
      healthyOn('v1', { legacy: 0 }),
    ],
  },
  {
    name: "a change to a PodTemplate runs the Rollout's steps",
    replicas: 2,
    ...migration(podTemplate),
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v1' },
      healthyOn('v1'),
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 1, v2: 1 }, objects: { 'Rollout/web': { spec: { template: absent } } } }),
    ],
  },
  ...[deployment(2), replicaSet(2)].map(
    (workload): Scenario => ({
      name: `with onsuccess, a ${workload.kind} keeps every pod until the Rollout is Healthy`,
      replicas: 2,
      ...migration(workload, 'onsuccess', { selector: undefined }),
      script: [
        { deploy: 'v1' },
        serving(2),
        { always: { legacy: 2 }, until: { phase: 'Healthy' } },
        healthyOn('v1', { legacy: 0 }),
      ],
    }),
  ),
  {
    name: 'progressively gives up a pod for each that serves, and gets it back while the Rollout has failed',
    replicas: 2,
    ...halfStarted,
    script: [
      { break: 'v1' },
      { deploy: 'v1' },
      { always: { endpoints: { stable: atLeast(2) } }, until: { phase: 'Degraded' } },
      { expect: { pods: { v1: 2 }, available: { v1: 1 }, legacy: 1 } },
      { stays: { legacy: 1 }, for: 10, because: 'only one pod is replaced' },
      { edit: { progressDeadlineSeconds: 10 } },
      { expect: { phase: 'Degraded', legacy: 1 } },
      { fail: 'v1', pods: 9 },
      { expect: { phase: 'Degraded', available: { v1: 0 }, legacy: 2 } },
      { edit: { progressDeadlineSeconds: 600 } },
      { mend: 'v1' },
      healthyOn('v1', { legacy: 0 }),
    ],
  },
  {
    name: 'a Rollout with no replicas takes the count that an autoscaler gave the Deployment',
    replicas: undefined,
    ...migration(deployment(3), 'progressively'),
    objects: [deployment(3), hpa],
    script: [{ deploy: 'v1' }, serving(3), healthyOn('v1', { replicas: 3, pods: { v1: 3 }, legacy: 0 })],
  },
  {
    name: 'a Deployment that a sync revives during an update is drained again, and scaling does not revive it',
    replicas: 5,
    ...migration(deployment(5), 'progressively'),
    canary: { steps: pausingAt(20) },
    script: [
      { deploy: 'v1' },
      serving(5),
      healthyOn('v1', { legacy: 0 }),
      { deploy: 'v2' },
      resize(5),
      pausedAt(1),
      'promote',
      healthyOn('v2', { legacy: 0 }),
      { always: { legacy: 0 } },
      { scale: 6 },
      healthyOn('v2', { pods: { v2: 6 } }),
    ],
  },
  {
    name: 'a Deployment is drained when the first revision fails and the second succeeds, and after any later sync',
    replicas: 2,
    ...migration(deployment(2), 'progressively', { progressDeadlineSeconds: 20 }),
    podsStartIn: 5,
    script: [
      { break: 'v1' },
      { deploy: 'v1' },
      { always: { legacy: 2, endpoints: { stable: atLeast(2) } }, until: { phase: 'Degraded' } },
      { expect: { phase: 'Degraded', legacy: 2 } },
      { edit: { progressDeadlineSeconds: 600 } },
      { deploy: 'v2' },
      healthyOn('v2', { legacy: 0 }),
      resize(2),
      healthyOn('v2', { legacy: 0 }),
    ],
  },
  {
    name: 'a missing workload is refused until it exists',
    replicas: 1,
    ...migration(podTemplate),
    script: [
      { deploy: 'v1' },
      healthyOn('v1'),
      { always: { available: { v1: 1 }, pods: { total: atMost(1) } } },
      { delete: 'PodTemplate/legacy' },
      { expect: { phase: 'Degraded', message: /^InvalidSpec: .*legacy/ } },
      { create: podTemplate },
      healthyOn('v1', { revisions: { v1: 1 } }),
    ],
  },
  {
    name: 'the finalizer is on the Rollout for as long as it may scale its workload down',
    replicas: 2,
    ...migration(deployment(2), 'progressively'),
    script: [
      { deploy: 'v1' },
      { always: { objects: finalizers([HAND_BACK]) }, when: { legacy: atMost(1) }, until: { objects: keptAlone } },
      healthyOn('v1', { legacy: 0, objects: finalizers([HAND_BACK]) }),
      { edit: { workloadRef: { scaleDown: 'never' } } },
      healthyOn('v1', { objects: finalizers(absent) }),
    ],
  },
  ...[
    {},
    { routers: ['gateway'] },
    { routers: ['istio-subsets'], services: false },
    { routers: ['consul'], services: false },
    { blueGreen: {} },
  ].map(
    (traffic: Partial<Scenario>): Scenario => ({
      name: `a deleted Rollout gives its Deployment the pods back with no gap, ${traffic.blueGreen ? 'in blue-green' : `through ${traffic.routers ?? 'Services'}`}`,
      ...(traffic.routers?.includes('gateway') && { essential: true }),
      replicas: 3,
      ...migration(deployment(3), 'progressively'),
      objects: [deployment(3), hpa],
      ...traffic,
      script: [
        { deploy: 'v1' },
        healthyOn('v1', { legacy: 0 }),
        { always: { endpoints: { stable: atLeast(3) } } },
        { delete: 'Rollout/web' },
        { expect: { legacy: 3, pods: { total: 0 }, selects: { stable: 'all' }, objects: { 'Rollout/web': absent } } },
      ],
    }),
  ),
];
