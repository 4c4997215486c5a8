import type { Line, Scenario } from '../vocabulary.ts';
import {
  abortedTo,
  atMost,
  enoughPods,
  healthyOn,
  not,
  pause,
  pausedAt,
  pausingAt,
  podsOrTraffic,
} from '../vocabulary.ts';

const neverStarting = {
  replicas: 3,
  routers: ['istio-subsets'],
  spec: { progressDeadlineSeconds: 60, progressDeadlineAbort: true },
  canary: { steps: pausingAt(30) },
  podsStartIn: 5,
} satisfies Partial<Scenario>;

const timesOut: Line[] = [
  { always: { weight: 0, available: { v1: 3 } } },
  { deploy: 'v2' },
  { expect: { aborted: true, phase: 'Degraded', pods: { v2: 1 } }, after: 60, within: 70 },
  { expect: { pods: { v2: 0 } }, after: 30, within: 40 },
  abortedTo('v1'),
];

const refuseRouterWrites: Line = { refuseWritesTo: ['VirtualService', 'DestinationRule'] };
const failingWrites = { embedded: 'it fails writes between the controller and the cluster' };

const WITH_SCALING = [
  { when: 'by itself', replicas: 10 },
  { when: 'when scaled up at once', replicas: 12 },
  { when: 'when scaled down at once', replicas: 6 },
];

export const aborts: Scenario[] = [
  ...[false, true].map(
    (dynamicStableScale): Scenario => ({
      name: `aborting a fully promoted Rollout changes no pod or weight${dynamicStableScale ? ', when dynamic' : ''}`,
      replicas: 4,
      routers: ['gateway'],
      canary: { dynamicStableScale, steps: [{ setWeight: 25 }, pause] },
      script: [
        { deploy: 'v2' },
        pausedAt(1),
        'promote',
        healthyOn('v2'),
        { never: { wrote: podsOrTraffic } },
        { always: { phase: 'Healthy', available: { v2: 4 }, share: { v2: 100 } } },
        'abort',
        healthyOn('v2', { aborted: false }),
        { stays: { running: { v2: 4 } }, for: 15, because: 'a late resize would follow a settle time' },
      ],
    }),
  ),

  {
    name: 'traffic leaves an aborted canary at once, and its pods 30 seconds later',
    replicas: 2,
    routers: ['gateway'],
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'abort',
      { expect: { weight: 0, phase: 'Degraded' }, within: 1 },
      { expect: { pods: { v2: 0 } }, after: 30, within: 40 },
      abortedTo('v1', { selects: { stable: 'v1', canary: 'v1' } }),
      'retry',
      pausedAt(1, { weight: 50 }),
    ],
  },
  {
    name: 'an abort delay of 0 keeps the canary, without traffic, until the next update',
    replicas: 2,
    routers: ['gateway'],
    canary: { abortScaleDownDelaySeconds: 0, steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'abort',
      abortedTo('v1', { weight: 0 }),
      { stays: { pods: { v1: 2, v2: 1 }, weight: 0 }, for: 45, because: 'that is longer than the default delay' },
      { deploy: 'v3' },
      pausedAt(1, { pods: { v2: 0, v3: 1 } }),
    ],
  },
  {
    name: 'one available pod is enough for a stable that was never shrunk to take an abort',
    replicas: 4,
    routers: ['gateway'],
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { fail: 'v1', pods: 3 },
      { expect: { available: { v1: 1 } } },
      'abort',
      { expect: { share: { v1: 100 } }, within: 1 },
    ],
  },
  {
    name: 'a dynamic abort returns traffic as the stable grows back',
    replicas: 4,
    routers: ['gateway'],
    canary: { dynamicStableScale: true, steps: pausingAt(75) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { always: enoughPods },
      'abort',
      abortedTo('v1', { pods: { v1: 4, v2: 0 } }),
    ],
  },
  {
    name: 'a dynamic abort waits one deadline for its last stable pods, and says so',
    replicas: 4,
    routers: ['gateway'],
    spec: { progressDeadlineSeconds: 60 },
    canary: { dynamicStableScale: true, steps: pausingAt(25) },
    podsStartIn: 5,
    script: [
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 3 } }),
      { break: 'v1' },
      'abort',
      { expect: { phase: 'Degraded', message: /\b3\b.*\b4\b/, pods: { v1: 4 } } },
      { expect: { weight: 0 }, after: 60, within: 62 },
      { expect: { pods: { v2: 0 } } },
    ],
  },

  ...WITH_SCALING.map(
    ({ when, replicas }): Scenario => ({
      name: `a dynamic abort with a delay finishes ${when}`,
      replicas: 10,
      routers: ['gateway'],
      canary: {
        dynamicStableScale: true,
        abortScaleDownDelaySeconds: 30,
        steps: [{ setWeight: 20 }, { setWeight: 50 }, pause],
      },
      script: [
        { deploy: 'v2' },
        pausedAt(2, { pods: { v1: 5, v2: 5 } }),
        'abort',
        { always: { pods: { v2: atMost(5) } } },
        { scale: replicas },
        { expect: { weight: 0, available: { v1: replicas }, pods: { v2: not(0) } } },
        { expect: { pods: { v2: 0 } }, after: 30, within: 32 },
        abortedTo('v1', { pods: { v1: replicas } }),
      ],
    }),
  ),

  { name: 'a canary that never starts times out', ...neverStarting, script: [{ break: 'v2' }, ...timesOut] },
  {
    name: 'a canary that never starts times out while every router write fails',
    only: failingWrites,
    ...neverStarting,
    script: [{ break: 'v2' }, refuseRouterWrites, ...timesOut],
  },
  {
    name: 'a healthy canary times out while every router write fails',
    only: failingWrites,
    ...neverStarting,
    script: [refuseRouterWrites, ...timesOut],
  },
  {
    name: 'an abort keeps the canary while the router cannot be written, says why, and then finishes',
    only: failingWrites,
    ...neverStarting,
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      refuseRouterWrites,
      'abort',
      { expect: { phase: 'Degraded', message: /webhook is down/ } },
      { stays: { weight: 30, available: { v2: 1 } }, for: 600, because: 'the router still sends it traffic' },
      { refuseWritesTo: [] },
      abortedTo('v1'),
    ],
  },
];
