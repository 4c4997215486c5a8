import { POD_DISRUPTION_BUDGET } from '../../../src/api/kinds.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import {
  absent,
  atLeast,
  atMost,
  claim,
  type Facts,
  healthyOn,
  inPreview,
  not,
  object,
  pausedAt,
  pausingAt,
} from '../vocabulary.ts';

const restarted: Line = {
  expect: claim<Facts>(
    'restartedAt has reached restartAt',
    ({ status, objects }) => Date.parse(status.restartedAt ?? '') >= Date.parse(objects['Rollout/web'].spec.restartAt),
  ),
};
const notBeforeItIsTrue: Line = { always: { stale: { total: 0 } }, when: { status: { restartedAt: /./ } } };
const budget = object(POD_DISRUPTION_BUDGET, 'web', { minAvailable: 2, selector: { matchLabels: { app: 'web' } } });

const withSparePod = { replicas: 2, canary: { maxUnavailable: 0, maxSurge: 1, steps: pausingAt(33) } };
const threeAvailable: Line[] = [
  { always: { ready: { total: atLeast(2) }, pods: { total: atMost(3) } } },
  { deploy: 'v2' },
  pausedAt(1, { available: { v1: 2, v2: 1 } }),
];

const scenarios: Scenario[] = [
  {
    name: 'a Rollout of one pod starts the new one first, and makes no revision',
    replicas: 1,
    script: [
      notBeforeItIsTrue,
      { always: { ready: { v1: atLeast(1) }, pods: { total: atMost(2) }, revisions: { v1: 1 } } },
      'restart',
      { expect: { phase: 'Progressing', message: /^rollout is restarting/ } },
      restarted,
      healthyOn('v1', { pods: { total: 1 } }),
    ],
  },
  {
    name: 'as many pods go at once as maxUnavailable allows, and no more',
    replicas: 4,
    canary: { maxUnavailable: 2, maxSurge: 0 },
    script: [
      notBeforeItIsTrue,
      { always: { ready: { v1: atLeast(2) }, pods: { v1: 4 } } },
      { break: 'v1' },
      'restart',
      { expect: { stale: { v1: 2 } }, within: 2 },
      { stays: { stale: { v1: 2 } }, for: 10, because: 'their replacements have not started' },
      { mend: 'v1' },
      restarted,
      healthyOn('v1', { created: { v1: 8 } }),
    ],
  },
  {
    name: 'an unavailable pod goes at once, though the budget is spent',
    replicas: 2,
    canary: { maxUnavailable: 1, maxSurge: 0 },
    script: [
      { always: { ready: { v1: atLeast(1) } } },
      { fail: 'v1', pods: 1 },
      { expect: { available: { v1: 1 } } },
      'restart',
      { expect: { stale: { v1: 1 } }, within: 2 },
      restarted,
      healthyOn('v1'),
    ],
  },
  {
    name: 'a disruption budget holds the restart, which says so, until it allows an eviction',
    replicas: 2,
    canary: { maxUnavailable: 2, maxSurge: 0 },
    objects: [budget],
    script: [
      { always: { ready: { v1: atLeast(1) } } },
      'restart',
      { expect: { phase: 'Progressing', message: /disruption budget/i } },
      { stays: { stale: { v1: 2 }, status: { restartedAt: absent } }, for: 10, because: 'the budget needs both pods' },
      { patch: 'PodDisruptionBudget/web', with: { spec: { minAvailable: 1 } } },
      restarted,
      healthyOn('v1', { stale: { total: 0 } }),
    ],
  },
  {
    name: 'a restart at a future time leaves the Rollout Healthy until then',
    replicas: 1,
    canary: { maxUnavailable: 1, maxSurge: 0 },
    script: [
      { restartIn: 25 },
      { expect: not({ phase: 'Healthy', ready: { v1: 1 }, pods: { v1: 1 } }), after: 25, within: 27 },
      restarted,
      healthyOn('v1', { stale: { total: 0 }, created: { v1: 2 } }),
    ],
  },
  {
    name: 'behind a router each side keeps its pods, and the update keeps its step and weight',
    replicas: 1,
    routers: ['gateway'],
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { always: { ready: { v1: atLeast(1), v2: atLeast(1) }, weight: 50, step: 1 } },
      'restart',
      restarted,
      pausedAt(1, { pods: { v1: 1, v2: 1 }, stale: { total: 0 } }),
    ],
  },
  {
    name: 'in blue-green the active and preview pods are replaced with no gap and no promotion',
    replicas: 2,
    blueGreen: { autoPromotionEnabled: false, previewReplicaCount: 1 },
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      { always: { ready: { v1: atLeast(2), v2: atLeast(1) }, selects: { active: 'v1', preview: 'v2' } } },
      'restart',
      restarted,
      inPreview('v1', 'v2', { pods: { v1: 2, v2: 1 }, stale: { total: 0 } }),
    ],
  },
  {
    name: 'a restart and an update that begin together do not spend the same spare pod',
    ...withSparePod,
    script: [
      ...threeAvailable,
      { stays: { ready: { total: 3 } }, for: 20, because: 'the pods must be older than restartAt' },
      { restartIn: -10, and: { strategy: { canary: { steps: null } } } },
      { expect: { stale: { total: atLeast(1) } } },
      restarted,
      healthyOn('v2', { stale: { total: 0 } }),
    ],
  },
  {
    name: 'a promote does not spend the spare pod that a restart has just taken',
    ...withSparePod,
    script: [
      ...threeAvailable,
      'restart',
      { expect: { stale: { total: 2 } } },
      'promote',
      restarted,
      healthyOn('v2', { stale: { total: 0 } }),
    ],
  },
];

export const restarts = scenarios.map((scenario): Scenario => ({ ...scenario, watchPods: true }));
