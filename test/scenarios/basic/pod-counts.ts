import { atLeast, atMost, healthyOn, pause, pausedAt, pausingAt, type Scenario } from '../vocabulary.ts';

const NEAREST_SPLITS = [
  { replicas: 1, maxSurge: 0, weight: 10, v2: 0, v1: 1 },
  { replicas: 1, maxSurge: 0, weight: 50, v2: 1, v1: 0 },
  { replicas: 3, maxSurge: 1, weight: 33, v2: 1, v1: 2 },
  { replicas: 3, maxSurge: 0, weight: 50, v2: 2, v1: 1 },
  { replicas: 10, maxSurge: 1, weight: 1, v2: 1, v1: 10 },
  { replicas: 10, maxSurge: 0, weight: 95, v2: 9, v1: 1 },
];

const LARGE_PINS = [
  { replicas: 3, maxSurge: 1, pin: 3, v2: 3, v1: 1 },
  { replicas: 3, maxSurge: 0, pin: 5, v2: 2, v1: 1 },
  { replicas: 1, maxSurge: 1, pin: 1, v2: 1, v1: 1 },
  { replicas: 1, maxSurge: 0, pin: 2, v2: 1, v1: 0 },
];

export const podCounts: Scenario[] = [
  {
    name: 'one pinned pod of 400 stays alone until promoted, also when scaled to 500',
    replicas: 400,
    canary: { maxSurge: '25%', steps: [{ setCanaryScale: { replicas: 1 } }, pause, { setWeight: 10 }, pause] },
    script: [
      { deploy: 'v2' },
      { always: { pods: { v2: atMost(1) }, running: { v2: atMost(1) } }, until: { step: 2 } },
      pausedAt(1, { running: { v1: 399, v2: 1 } }),
      { scale: 500 },
      pausedAt(1, { running: { v1: 499, v2: 1 } }),
      'promote',
      pausedAt(3, { running: { v1: 450, v2: 50 } }),
      'promote',
      healthyOn('v2', { running: { v1: 0, v2: 500 } }),
    ],
  },

  ...NEAREST_SPLITS.map(
    ({ replicas, maxSurge, weight, v2, v1 }): Scenario => ({
      name: `weight ${weight} of ${replicas} with maxSurge ${maxSurge} gives ${v2} new and ${v1} old`,
      replicas,
      canary: { maxSurge, steps: pausingAt(weight) },
      script: [
        { always: { pods: { total: atMost(replicas + maxSurge) } } },
        { deploy: 'v2' },
        pausedAt(1, { pods: { v1, v2 } }),
      ],
    }),
  ),

  ...LARGE_PINS.map(
    ({ replicas, maxSurge, pin, v2, v1 }): Scenario => ({
      name: `a pin of ${pin} of ${replicas} with maxSurge ${maxSurge} gives ${v2} new and ${v1} old`,
      replicas,
      canary: { maxSurge, steps: [{ setCanaryScale: { replicas: pin } }, pause] },
      script: [{ deploy: 'v2' }, pausedAt(1, { pods: { v1, v2 } })],
    }),
  ),

  {
    name: 'minReplicas raises a small canary, and the stable gets the rest',
    replicas: 10,
    canary: { steps: [{ setCanaryScale: { weight: 5, minReplicas: 2 } }, pause] },
    script: [{ deploy: 'v2' }, pausedAt(1, { pods: { v1: 8, v2: 2 } })],
  },
  {
    name: 'a pinned step completes only when its pods are available',
    replicas: 4,
    canary: { steps: [{ setCanaryScale: { replicas: 1 } }, { setWeight: 50 }, pause] },
    script: [
      { break: 'v2' },
      { deploy: 'v2' },
      { expect: { running: { v2: 1 } } },
      { stays: { step: 0, pods: { v2: 1 } }, for: 15, because: 'the pinned pod has not started' },
      { mend: 'v2' },
      pausedAt(2, { pods: { v1: 2, v2: 2 } }),
    ],
  },
  {
    name: 'a scale by weight acts as that weight, until matchTrafficWeight returns to the last setWeight',
    replicas: 4,
    canary: {
      steps: [
        { setWeight: 25 },
        { setCanaryScale: { weight: 75 } },
        pause,
        { setCanaryScale: { matchTrafficWeight: true } },
        pause,
      ],
    },
    script: [
      { deploy: 'v2' },
      pausedAt(2, { pods: { v1: 1, v2: 3 } }),
      'promote',
      pausedAt(4, { pods: { v1: 3, v2: 1 } }),
    ],
  },
  {
    name: 'without surge, three pods at half are never two and two',
    replicas: 3,
    canary: { maxSurge: '0%', maxUnavailable: '100%', steps: pausingAt(50) },
    script: [
      { always: { pods: { total: atMost(3) } } },
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 1, v2: 2 } }),
      'promote',
      healthyOn('v2'),
    ],
  },
  {
    name: 'with maxUnavailable 0, every old pod waits for its replacement',
    replicas: 3,
    canary: { maxSurge: 1, maxUnavailable: 0 },
    script: [
      { always: { pods: { total: atMost(4) }, available: { total: atLeast(3) } } },
      { deploy: 'v2' },
      healthyOn('v2'),
    ],
  },
];
