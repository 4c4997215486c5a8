import { abortedTo, atLeast, atMost, healthyOn, pausedAt, pausingAt, type Scenario } from '../vocabulary.ts';

export const scaling: Scenario[] = [
  {
    name: 'scaling at rest starts no update',
    replicas: 2,
    canary: { steps: pausingAt(50) },
    script: [
      { never: { phase: 'Paused' } },
      { scale: 5 },
      healthyOn('v1', { pods: { v1: 5 } }),
      { scale: 0 },
      healthyOn('v1', { pods: { v1: 0 } }),
      { scale: 1 },
      healthyOn('v1', { pods: { v1: 1 }, revisions: { v1: 1 } }),
    ],
  },
  {
    name: 'scaling at a pause keeps the weight and passes no pause, even by way of 0',
    replicas: 4,
    canary: { steps: pausingAt(25, 50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { always: { step: 1, stable: 'v1' } },
      { scale: 8 },
      pausedAt(1, { pods: { v1: 6, v2: 2 } }),
      { scale: 0 },
      pausedAt(1, { pods: { total: 0 } }),
      { scale: 4 },
      pausedAt(1, { pods: { v1: 3, v2: 1 } }),
    ],
  },
  {
    name: 'no replicas means no pods, whatever a pin or a floor says',
    replicas: 0,
    canary: {
      steps: [
        { setCanaryScale: { replicas: 2 } },
        { setCanaryScale: { weight: 10, minReplicas: 2 } },
        { setWeight: 50 },
      ],
    },
    script: [{ always: { pods: { total: 0 } } }, { deploy: 'v2' }, healthyOn('v2')],
  },
  {
    name: 'scaling an aborted update grows only the stable',
    replicas: 2,
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'abort',
      abortedTo('v1'),
      { always: { pods: { v2: 0 } } },
      { scale: 4 },
      abortedTo('v1', { pods: { v1: 4 } }),
    ],
  },
  {
    name: 'scaling a stalled update buys pods that work',
    replicas: 4,
    canary: { maxSurge: 2, maxUnavailable: 0 },
    script: [
      { always: { pods: { total: atMost(10) }, available: { total: atLeast(4) } } },
      { break: 'v2' },
      { deploy: 'v2' },
      { expect: { running: { v1: 4, v2: 2 } } },
      { scale: 8 },
      { expect: { available: { v1: 8 } } },
      { scale: 4 },
      { expect: { pods: { total: atMost(6) }, available: { total: 4 } } },
      { stays: { pods: { total: atMost(6) }, available: { total: 4 } }, for: 15, because: 'v2 is still broken' },
    ],
  },
];
