import { REVISION } from '../../../src/api/labels.ts';
import { absent, healthyOn, type Line, pausedAt, pausingAt, type Scenario } from '../vocabulary.ts';

const HASH = '5f7c9d8b46';

// A missing Service keeps Serin away while the other controller's work is put in place.
const takeover = { replicas: 2, canary: { steps: pausingAt(50) }, services: true, fresh: true } as const;
const handOver: Line[] = [
  { deploy: 'v1' },
  { expect: { conditions: { InvalidSpec: /^True/ } } },
  { inherit: 'v1', hash: HASH },
  { expect: { available: { v1: 2 } } },
  { always: { pods: { total: 2 }, available: { v1: 2 }, revisions: { v1: 7 } }, until: { revisions: { v2: 8 } } },
];

export const revisions: Scenario[] = [
  {
    name: 'each update gets the next number, also one that reuses a ReplicaSet',
    replicas: 1,
    script: [
      { deploy: 'v2' },
      healthyOn('v2', { revisions: { v1: 1, v2: 2 } }),
      { deploy: 'v1' },
      healthyOn('v1', {
        revisions: { v1: 3, v2: 2 },
        objects: { 'Rollout/web': { metadata: { annotations: { [REVISION]: '3' } } } },
      }),
    ],
  },
  {
    name: 'revisionHistoryLimit keeps the newest old ReplicaSets',
    replicas: 1,
    spec: { revisionHistoryLimit: 1 },
    script: [
      { deploy: 'v2' },
      healthyOn('v2', { revisions: { v1: 1, v2: 2 } }),
      { deploy: 'v3' },
      healthyOn('v3'),
      { deploy: 'v4' },
      healthyOn('v4', { revisions: { v1: absent, v2: absent, v3: 3, v4: 4 } }),
    ],
  },
  {
    name: 'a history limit of 0 never takes the stable of an update',
    replicas: 2,
    spec: { revisionHistoryLimit: 0 },
    canary: { steps: pausingAt(100) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 0 } }),
      { stays: { revisions: { v1: 1 } }, for: 10, because: 'an abort would need it' },
      'promote',
      healthyOn('v2', { revisions: { v1: absent } }),
    ],
  },
  {
    name: "another controller's ReplicaSet is kept, on the word of its status",
    ...takeover,
    without: ['Service/canary'],
    script: [
      ...handOver,
      { editStatus: { currentPodHash: HASH, stableRS: HASH, currentStepIndex: 2 } },
      { sync: 'Service/canary' },
      healthyOn('v1', { status: { currentPodHash: 'v1' } }),
      { deploy: 'v2' },
      pausedAt(1, { stable: 'v1', pods: { v1: 1, v2: 1 }, revisions: { v1: 7, v2: 8 } }),
    ],
  },
  {
    name: "another controller's ReplicaSet is kept, by its template, when there is no status",
    ...takeover,
    without: ['Service/canary'],
    script: [...handOver, { sync: 'Service/canary' }, healthyOn('v1', { status: { currentPodHash: 'v1' } })],
  },
];
