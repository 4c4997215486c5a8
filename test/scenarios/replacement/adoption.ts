import {
  absent,
  atLeast,
  atMost,
  daemonSet,
  downAtMost,
  forBothKinds,
  HELD_PARTITION,
  has,
  healthyOn,
  type Line,
  noPodIsRemoved,
  pausedAt,
  pausingAt,
  releasedAtMost,
  type Scenario,
  type Setup,
  statefulSet,
  stays,
} from './vocabulary.ts';

const annotation = '33% manual';
const canary = { steps: pausingAt(33) };
const handedBack = (updateStrategy: object): Line => ({
  rests: { marked: false, objects: { 'Rollout/web': absent }, updateStrategy },
});

const STRATEGIES: [what: string, setup: Setup, own: object, held: object][] = [
  ['a StatefulSet', statefulSet(3), { type: 'RollingUpdate', rollingUpdate: { partition: 0 } }, HELD_PARTITION],
  [
    'a StatefulSet with a partition',
    statefulSet(3),
    { type: 'RollingUpdate', rollingUpdate: { partition: 2 } },
    HELD_PARTITION,
  ],
  [
    'a DaemonSet',
    { ...daemonSet(1), essential: true },
    { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 2, maxSurge: 0 } },
    { type: 'OnDelete' },
  ],
  ['a DaemonSet under OnDelete', daemonSet(1), { type: 'OnDelete' }, { type: 'OnDelete' }],
];

export const adoption: Scenario[] = [
  ...STRATEGIES.map(
    ([what, setup, own, held]): Scenario => ({
      name: `adopting ${what} and handing it back replace no pod, and restore its update strategy`,
      ...setup,
      unadopted: true,
      workload: { updateStrategy: own },
      canary,
      script: [
        noPodIsRemoved,
        { annotate: annotation },
        healthyOn('v1', { marked: true, updateStrategy: held }),
        { annotate: null },
        handedBack(own),
        'create the Rollout',
        healthyOn('v1', { marked: true, updateStrategy: held }),
        { delete: 'Rollout/web' },
        handedBack(own),
        stays({ revisions: ['v1'] }, 'Kubernetes has nothing to roll out'),
      ],
    }),
  ),
  ...forBothKinds('after a hand-back, Kubernetes releases the next template by itself', {
    annotation,
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'promote',
      healthyOn('v2'),
      { annotate: null },
      handedBack({ type: 'RollingUpdate' }),
      stays({ created: { total: 6 } }, 'every pod has the template'),
      { deploy: 'v3' },
      { rests: { pods: { v3: 3 } } },
    ],
  }),
  ...forBothKinds('an annotation that is removed in mid-update lets that update run its last steps first', {
    annotation,
    script: [
      downAtMost(1),
      { deploy: 'v2' },
      pausedAt(1),
      { annotate: null },
      stays({ phase: 'Paused', pods: { v2: 1 } }, 'the step waits for a person'),
      'promote',
      handedBack({ type: 'RollingUpdate' }),
      { rests: { created: { v1: 3, v2: 3 }, pods: { v2: 3 } } },
    ],
  }),
  {
    name: "deleting a StatefulSet's Rollout aborts its update, and the template stays held until it is reverted",
    ...statefulSet(3),
    canary,
    script: [
      releasedAtMost('v2', 1),
      { deploy: 'v2' },
      pausedAt(1),
      { delete: 'Rollout/web' },
      { expect: { ready: { v1: 3 }, events: has(/^Warning HandBackHeld/) } },
      stays({ updateStrategy: HELD_PARTITION, pods: { v1: 3 } }, 'the template has not been promoted'),
      { deploy: 'v1' },
      handedBack({ rollingUpdate: { partition: 0 } }),
    ],
  },
  {
    name: "deleting a DaemonSet's Rollout aborts its update",
    ...daemonSet(1),
    canary,
    script: [
      releasedAtMost('v2', 1),
      { deploy: 'v2' },
      pausedAt(1),
      { delete: 'Rollout/web' },
      { rests: { pods: { v1: 3 }, template: 'v1', objects: { 'Rollout/web': absent } } },
      stays({ pods: { v1: 3 } }, 'the stable has its template back'),
    ],
  },
  ...forBothKinds('an image that comes in one apply with the annotation runs the steps', {
    unadopted: true,
    script: [
      downAtMost(1),
      releasedAtMost('v2', 1),
      { annotate: annotation, deploy: 'v2' },
      pausedAt(1, { stable: 'v1', created: { v1: 3, v2: 1 } }),
    ],
  }),
  ...forBothKinds('a first install with the annotation runs no steps', {
    fresh: true,
    script: [
      { annotate: annotation, deploy: 'v1' },
      noPodIsRemoved,
      { never: { phase: 'Paused' } },
      healthyOn('v1', { pods: { v1: 3 } }),
    ],
  }),
  ...forBothKinds('a first install that never gets ready is mended by a full promotion', {
    fresh: true,
    script: [
      { break: 'v1' },
      { annotate: annotation, deploy: 'v1' },
      { expect: { stable: 'v1', created: { v1: atLeast(1) } } },
      { deploy: 'v2' },
      { expect: { status: { currentPodHash: 'v2' } } },
      'promote fully',
      healthyOn('v2', { pods: { v1: 0, v2: 3 } }),
    ],
  }),
  ...forBothKinds('an annotation in the middle of a rolling update takes the oldest revision for the stable', {
    unadopted: true,
    script: [
      { break: 'v2' },
      { deploy: 'v2' },
      { expect: { pods: { v1: 2, v2: 1 } } },
      { annotate: annotation },
      { expect: { stable: 'v1', unkept: 0 } },
      { always: { pods: { v2: atMost(1) } } },
      { mend: 'v2' },
      pausedAt(1, { pods: { v1: 2, v2: 1 } }),
    ],
  }),
];
