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

const limited = (image: string, memory: string) => [
  { name: 'web', image, resources: { limits: { cpu: '1', memory } } },
];
const debug = [{ name: 'debug', image: 'busybox' }];
const malformed = { edit: { template: { spec: { containers: limited('v2', '512MB'), ephemeralContainers: debug } } } };
const without = {
  spec: {
    template: {
      spec: { containers: [{ resources: { limits: { cpu: '1', memory: absent } } }], ephemeralContainers: absent },
    },
  },
};

export const refusals: Scenario[] = [
  {
    name: 'pods run without a malformed limit or ephemeral containers, and the Rollout says so until that is mended',
    replicas: 2,
    script: [
      malformed,
      healthyOn('v2', {
        conditions: { FieldsIgnored: 'True FieldsIgnored' },
        events: has(/^Warning FieldsIgnored.*limits\.memory: is "512MB", not a quantity.*ephemeralContainers/),
        objects: {
          'ReplicaSet/web-v2': without,
          'Rollout/web': without,
        },
      }),
      malformed,
      { expect: { objects: { 'Rollout/web': without } } },
      {
        stays: {
          stable: 'v2',
          pods: { v2: 2, total: 2 },
          revisions: { v2: 2 },
          conditions: { FieldsIgnored: /^True/ },
        },
        for: 10,
        because: 'a sync changes no pod',
      },
      { edit: { template: { spec: { containers: limited('v3', '512M'), ephemeralContainers: null } } } },
      healthyOn('v3', { conditions: { FieldsIgnored: absent } }),
    ],
  },
  {
    name: 'a bad field is named, and the pods are left alone until it is mended',
    replicas: 4,
    canary: { steps: pausingAt(25) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { editCanary: { steps: pausingAt(120) } },
      refused(/^InvalidSpec: spec\.strategy\.canary\.steps\[0\]\.setWeight: .*120.*100/),
      { scale: 8 },
      ...leftAlone,
      { expect: { pods: { v1: 3, v2: 1 }, events: has(/^Warning InvalidSpec/) } },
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
