// A manifest that states an update strategy undoes Serin's at each apply.
import {
  abortedTo,
  daemonSet,
  downAtMost,
  HELD_PARTITION,
  healthyOn,
  type Line,
  pausedAt,
  pausingAt,
  releasedAtMost,
  type Scenario,
  type Setup,
  statefulSet,
  stays,
} from './vocabulary.ts';

const canary = { steps: pausingAt(33) };
const rolling = (rollingUpdate: object | null) => ({ updateStrategy: { type: 'RollingUpdate', rollingUpdate } });

const SYNCS: [what: string, setup: Setup, workload: object, held: object][] = [
  ['lowers the partition', statefulSet(3), rolling({ partition: 1 }), HELD_PARTITION],
  ['removes the partition', statefulSet(3), rolling(null), HELD_PARTITION],
  ["removes a StatefulSet's strategy", statefulSet(3), { updateStrategy: null }, HELD_PARTITION],
  ['gives a DaemonSet RollingUpdate', daemonSet(1), rolling({ maxUnavailable: '100%' }), { type: 'OnDelete' }],
];

const unchanged = (pods: number): Line =>
  stays({ created: { total: pods }, down: 0 }, 'the policy keeps Kubernetes from deleting a pod');

const undoing: Scenario[] = SYNCS.flatMap(([what, setup, workload, updateStrategy]): Scenario[] => [
  {
    name: `a sync that ${what} releases nothing, with a new image, at a pause or after an abort`,
    ...setup,
    canary,
    script: [
      downAtMost(1),
      releasedAtMost('v2', 1),
      { deploy: 'v2', workload },
      pausedAt(1, { pods: { v2: 1 }, updateStrategy }),
      { deploy: 'v2', workload },
      pausedAt(1, { created: { total: 4 }, updateStrategy }),
      'abort',
      abortedTo('v1', { pods: { v1: 3 } }),
      { deploy: 'v2', workload },
      abortedTo('v1', { updateStrategy }),
      unchanged(5),
    ],
  },
  {
    name: `a sync that ${what} releases nothing while the controller is down`,
    ...setup,
    canary,
    script: [
      downAtMost(1),
      'kill the controller',
      { deploy: 'v2', workload },
      { expect: { observed: false, revisions: ['v1', 'v2'] } },
      unchanged(3),
      'start the controller',
      pausedAt(1, { created: { v1: 3, v2: 1 }, updateStrategy }),
      'promote',
      healthyOn('v2', { created: { v1: 3, v2: 3 } }),
    ],
  },
]);

export const syncs: Scenario[] = [
  ...undoing,
  {
    name: 'a sync that gives a DaemonSet maxSurge starts that many new pods, stops no old one, and is taken back',
    ...daemonSet(1),
    canary: { steps: [{ pause: {} }] },
    script: [
      { always: { ready: { v1: 3 } } },
      releasedAtMost('v2', 1),
      'kill the controller',
      { deploy: 'v2', workload: rolling({ maxSurge: 1, maxUnavailable: 0 }) },
      { expect: { observed: false, ready: { v2: 1 } } },
      unchanged(4),
      'start the controller',
      pausedAt(0, { pods: { v1: 3, v2: 0 }, updateStrategy: { type: 'OnDelete' } }),
    ],
  },
];
