import { INSTANCE_ID, MANAGED_BY, POD_HASH } from '../../../src/api/labels.ts';
import { TEMPLATES } from '../checks/templates.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import { absent, claim, healthyOn, not, orphan, pause, pausedAt, pausingAt, present, service } from '../vocabulary.ts';

const owners = (ownerReferences: unknown) => ({ metadata: { ownerReferences } });
const giveTo = (id: string | null): Line => ({
  patch: 'Rollout/web',
  with: { metadata: { labels: { [INSTANCE_ID]: id } } },
});

const usurperUntouched = claim<Record<string, any>>("the other application's ReplicaSet is as it was made", (objects) =>
  Object.values(objects).some(
    ({ metadata }) => metadata.labels?.app === 'other' && metadata.generation === 1 && !metadata.ownerReferences,
  ),
);

const unhashed = { labels: { [POD_HASH]: absent } };

const released = {
  metadata: {
    annotations: claim<object | undefined>("none of Serin's", (annotations = {}) =>
      Object.keys(annotations).every((key) => key !== MANAGED_BY && !key.startsWith('serin.dev/')),
    ),
  },
  spec: { selector: { app: 'web', [POD_HASH]: absent } },
};

const withoutTrace = claim<Record<string, any>>("no object has an annotation of Serin's", (objects) =>
  Object.values(objects).every(({ metadata }) =>
    Object.keys(metadata.annotations ?? {}).every((key) => key !== MANAGED_BY && !key.startsWith('serin.dev/')),
  ),
);

const header = {
  setHeaderRoute: { name: 'testers', match: [{ headerName: 'x-canary', headerValue: { exact: 'yes' } }] },
};
const mirror = { setMirrorRoute: { name: 'shadow', match: [{ method: { exact: 'GET' } }] } };
const trafficRouting = { managedRoutes: [{ name: 'testers' }, { name: 'shadow' }] };
const lacking = (word: string) =>
  claim<Record<string, any>>(`no object mentions ${word}`, (objects) => !JSON.stringify(objects).includes(word));

/** The steps that each router can add to a weight. */
const MANAGED_STEPS = {
  gateway: [header, mirror],
  'istio-hosts': [header, mirror],
  'istio-subsets': [header, mirror],
  alb: [header],
  apisix: [header],
  nginx: [header],
  traefik: [],
  openshift: [],
  contour: [],
  consul: [],
  ambassador: [],
};

export const ownership: Scenario[] = [
  {
    name: 'an ownerless ReplicaSet that the selector matches is adopted with its pods, and another is not',
    replicas: 2,
    canary: { steps: pausingAt(50) },
    objects: [orphan('v1', 'ours', 2), orphan('v3', 'theirs', 0, { app: 'other' })],
    fresh: true,
    watchPods: true,
    script: [
      { deploy: 'v1' },
      { always: { created: { v1: 2 }, revisions: { v3: absent } } },
      healthyOn('v1', { revisions: { v1: 7 }, objects: { 'ReplicaSet/web-theirs': owners(absent) } }),
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 1, v2: 1 }, revisions: { v2: 8 } }),
    ],
  },
  {
    name: 'an adopted ReplicaSet of another template keeps its pods until they are replaced',
    replicas: 2,
    objects: [orphan('v1', 'ours', 2)],
    fresh: true,
    watchPods: true,
    script: [
      { deploy: 'v2' },
      { never: { ready: { total: 1 } } },
      healthyOn('v2', { pods: { v1: 0, v2: 2 }, revisions: { v1: 7, v2: 8 } }),
    ],
  },
  ...[{ app: 'other' }, { app: 'other', [POD_HASH]: 'theirs' }].map(
    (labels): Scenario => ({
      name: `a name that is taken by a ReplicaSet ${POD_HASH in labels ? 'with' : 'without'} a pod hash gives another hash`,
      replicas: 1,
      script: [
        { deploy: 'v2' },
        healthyOn('v2', { status: { collisionCount: absent } }),
        { usurp: 'v1', labels: labels as Record<string, string> },
        { always: { objects: usurperUntouched } },
        // Serin's watch of ReplicaSets moves past the usurper, as it soon does on any cluster.
        { scale: 2 },
        healthyOn('v2'),
        { deploy: 'v1' },
        healthyOn('v1', { status: { collisionCount: 1 } }),
      ],
    }),
  ),

  {
    name: 'a Rollout with an instance id is run only by the controller of that id, and no other releases its Services',
    replicas: 1,
    labels: { [INSTANCE_ID]: 'blue' },
    instanceId: 'blue',
    services: true,
    script: [
      { always: { selects: { stable: not('all') } } },
      giveTo('green'),
      { deploy: 'v2' },
      { stays: { revisions: { v2: absent } }, for: 15, because: 'no controller has that id' },
      giveTo('blue'),
      healthyOn('v2'),
    ],
  },
  {
    name: 'a controller with no instance id runs a Rollout only once its label is gone',
    replicas: 1,
    labels: { [INSTANCE_ID]: 'green' },
    fresh: true,
    script: [
      { deploy: 'v1' },
      { stays: { phase: absent, revisions: { v1: absent } }, for: 10, because: "it is another controller's" },
      giveTo(null),
      healthyOn('v1'),
    ],
  },
  {
    name: 'a controller with an instance id leaves a Rollout that has none',
    only: { embedded: 'on the real cluster the shared controller would run it' },
    replicas: 1,
    instanceId: 'blue',
    fresh: true,
    script: [
      { deploy: 'v1' },
      { stays: { phase: absent, revisions: { v1: absent } }, for: 60, because: 'it has no label' },
    ],
  },

  {
    name: 'a Service loses the hash when the Rollout names another in its place',
    replicas: 1,
    services: true,
    objects: [service('next')],
    script: [
      { expect: { objects: { 'Service/stable': { metadata: { annotations: { [MANAGED_BY]: present } } } } } },
      { always: { selects: { canary: 'v1' } } },
      { editCanary: { stableService: 'next' } },
      healthyOn('v1', { selects: { next: 'v1' }, objects: { 'Service/stable': released } }),
    ],
  },
  {
    name: 'subsets lose the hash when the Rollout stops routing',
    replicas: 1,
    routers: ['istio-subsets'],
    script: [
      { expect: { objects: { 'DestinationRule/web': { metadata: { annotations: { [MANAGED_BY]: present } } } } } },
      { editCanary: { trafficRouting: null, scaleDownDelaySeconds: null, abortScaleDownDelaySeconds: null } },
      { expect: { objects: { 'DestinationRule/web': { ...released, spec: { subsets: [unhashed, unhashed] } } } } },
    ],
  },
  {
    name: 'Services lose the hash when their Rollout is deleted',
    replicas: 1,
    blueGreen: {},
    script: [
      { expect: { objects: { 'Service/active': not(released) } } },
      { delete: 'Rollout/web' },
      { expect: { objects: { 'Rollout/web': absent, 'Service/active': released, 'Service/preview': released } } },
    ],
  },
  ...Object.entries(MANAGED_STEPS).map(
    ([router, steps]): Scenario => ({
      name: `a Rollout that is deleted in mid-update leaves all weight on the stable Service, through ${router}`,
      ...(router === 'gateway' && { essential: true }),
      replicas: 2,
      routers: [router as keyof typeof MANAGED_STEPS],
      canary: { ...(steps.length > 0 && { trafficRouting }), steps: [{ setWeight: 25 }, ...steps, pause] },
      script: [
        { deploy: 'v2' },
        pausedAt(steps.length + 1, { weight: 25 }),
        { delete: 'Rollout/web' },
        { expect: { weight: 0, objects: withoutTrace } },
        { expect: { objects: lacking('testers') } },
        { expect: { objects: lacking('shadow') } },
      ],
    }),
  ),
  ...(['gateway', 'istio-subsets', 'alb'] as const).map(
    (router): Scenario => ({
      name: `a Rollout that is deleted during an experiment leaves none of its backends, through ${router}`,
      replicas: 2,
      routers: [router],
      objects: TEMPLATES,
      canary: {
        steps: [
          {
            experiment: { templates: [{ name: 'trial', specRef: 'canary', weight: 10, service: { name: 'tryout' } }] },
          },
        ],
      },
      script: [
        { deploy: 'v2' },
        { expect: { share: { v1: 90 } } },
        { delete: 'Rollout/web' },
        { expect: { objects: lacking('tryout') } },
        { expect: { weight: 0, objects: withoutTrace } },
      ],
    }),
  ),
  ...(['gateway', 'istio-subsets', 'nginx', 'consul'] as const).map(
    (router): Scenario => ({
      name: `orphaned pods keep their traffic through ${router} until the last of them has gone`,
      ...(router === 'gateway' && { essential: true }),
      replicas: 2,
      routers: [router],
      canary: { steps: pausingAt(25) },
      script: [
        { deploy: 'v2' },
        pausedAt(1),
        'delete leaving orphans',
        { stays: { weight: 25, selects: { stable: 'v1', canary: 'v2' } }, for: 15, because: 'both have pods' },
        { deleteRevision: 'v2' },
        { stays: { weight: 25, selects: { stable: 'v1' } }, for: 10, because: 'one still has' },
        { deleteRevision: 'v1' },
        { expect: { weight: 0, selects: { stable: 'all', canary: 'all' }, objects: withoutTrace } },
      ],
    }),
  ),
];
