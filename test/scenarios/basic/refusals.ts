import { ROLLOUT } from '../../../src/api/kinds.ts';
import { object, templateOf } from '../runner/manifests.ts';
import { absent, has, healthyOn, type Line, pausedAt, pausingAt, podsOrTraffic, type Scenario } from '../vocabulary.ts';

const refused = (message: RegExp): Line => ({
  expect: { phase: 'Degraded', message, conditions: { InvalidSpec: 'True InvalidSpec' } },
});

const leftAlone: Line[] = [
  { never: { wrote: podsOrTraffic, conditions: { InvalidSpec: /^True/ } } },
  { stays: { phase: 'Degraded' }, for: 10, because: 'nothing has been mended' },
];

const badNeighbour = object(ROLLOUT, 'neighbour', {
  selector: { matchLabels: { app: 'neighbour' } },
  template: templateOf('other', { app: 'neighbour' }),
  strategy: { canary: { maxSurge: 'many', steps: [{ pause: { duration: 'soon' } }] } },
});

const unmountable = { name: 'web', image: 'v2', volumeMounts: [{ name: 'no-such-volume', mountPath: '/data' }] };

const running = (container: object, more: object = {}): Line => ({
  edit: { template: { spec: { containers: [{ name: 'web', image: 'v2', ...container }], ...more } } },
});
const probe = { tcpSocket: { port: 8080 } };

/** From here on v2 has no ReplicaSet, and the stable keeps every pod, until the template is mended. */
const notStarted = (fault: Line, named: Line, template: object, mended: Line): Line[] => [
  { always: { stable: 'v1', available: { v1: 4 }, revisions: { v2: absent } }, until: { revisions: { v3: 2 } } },
  fault,
  named,
  { stays: { objects: { 'Rollout/web': { spec: { template } } } }, for: 15, because: 'the spec is never edited' },
  mended,
  pausedAt(1, { pods: { v1: 3, v3: 1 } }),
];

export const refusals: Scenario[] = [
  {
    name: 'a revision with a misspelt pod field is not started, and the field is named',
    replicas: 4,
    canary: { steps: pausingAt(25) },
    script: notStarted(
      running({ readinesProbe: probe }),
      {
        expect: {
          message: /unknown field "spec\.template\.spec\.containers\[0\]\.readinesProbe"/,
          events: has(/^Warning ReconciliationError.*readinesProbe/),
        },
      },
      { spec: { containers: [{ readinesProbe: probe }] } },
      running({ image: 'v3', readinessProbe: probe }),
    ),
  },
  {
    name: 'a revision with ephemeral containers is not started, and the field is named',
    replicas: 4,
    canary: { steps: pausingAt(25) },
    script: notStarted(
      running({}, { ephemeralContainers: [{ name: 'debug', image: 'busybox' }] }),
      refused(/^InvalidSpec: spec\.template\.spec\.ephemeralContainers: is not allowed/),
      { spec: { ephemeralContainers: [{ name: 'debug' }] } },
      running({ image: 'v3' }, { ephemeralContainers: null }),
    ),
  },
  {
    name: 'a revision with a malformed quantity is not started, and the field is named',
    only: { embedded: 'a real API server refuses the edit, and has such a Rollout only from an earlier CRD' },
    replicas: 4,
    canary: { steps: pausingAt(25) },
    script: notStarted(
      running({ resources: { limits: { memory: '512MB' } } }),
      refused(/^InvalidSpec: spec\.template\.spec\.containers\[0\]\.resources\.limits\.memory: is "512MB", not a/),
      { spec: { containers: [{ resources: { limits: { memory: '512MB' } } }] } },
      running({ image: 'v3', resources: { limits: { memory: '512M' } } }),
    ),
  },
  {
    name: 'what Go clients and charts leave in a template is no unknown field',
    replicas: 2,
    script: [
      running({ resources: {}, env: null }, { volumes: [{ name: 'scratch', emptyDir: { sizeLimit: null } }] }),
      healthyOn('v2'),
    ],
  },
  {
    name: 'a bad field is named, and only the stable is scaled until it is mended',
    replicas: 4,
    canary: { steps: pausingAt(25) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { editCanary: { steps: pausingAt(120) } },
      refused(/^InvalidSpec: spec\.strategy\.canary\.steps\[0\]\.setWeight: .*120.*100/),
      { scale: 8 },
      { expect: { pods: { v1: 7, v2: 1 }, events: has(/^Warning InvalidSpec/) } },
      { stays: { phase: 'Degraded', pods: { v1: 7, v2: 1 } }, for: 10, because: 'nothing has been mended' },
      { editCanary: { steps: pausingAt(25) } },
      pausedAt(1, { pods: { v1: 6, v2: 2 }, conditions: { InvalidSpec: absent } }),
    ],
  },
  {
    name: 'a missing Service is named, and the update starts once it exists',
    replicas: 2,
    services: true,
    script: [
      { delete: 'Service/canary' },
      refused(/Service "canary"/),
      { deploy: 'v2' },
      ...leftAlone,
      { expect: { pods: { v1: 2 }, revisions: { v2: absent } } },
      { sync: 'Service/canary' },
      healthyOn('v2', { conditions: { InvalidSpec: absent } }),
    ],
  },
  {
    name: 'a bad Rollout does not hold up a good one',
    replicas: 2,
    script: [
      { create: badNeighbour },
      { deploy: 'v2' },
      healthyOn('v2', { objects: { 'Rollout/neighbour': { status: { phase: 'Degraded', message: /^InvalidSpec/ } } } }),
    ],
  },
  {
    name: "the API server's reason for refusing a template reaches the status",
    only: { real: 'only a real API server validates pods' },
    replicas: 2,
    script: [
      { always: { available: { v1: 2 } }, until: { revisions: { v3: 2 } } },
      { edit: { template: { spec: { containers: [unmountable] } } } },
      { expect: { message: /volumeMounts.*no-such-volume/ } },
      { stays: { message: /no-such-volume/, stable: 'v1' }, for: 15, because: 'it must not come and go between tries' },
      { deploy: 'v3' },
      healthyOn('v3'),
    ],
  },
];
