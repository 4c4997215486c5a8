// Snapshots that are switched on and off, and objects that go missing.
import type { Scenario } from '../vocabulary.ts';
import { abortedTo, absent, has, healthyOn, not, pausedAt, pausingAt } from '../vocabulary.ts';
import { config, snapshots } from './updates.ts';

export const configFaults: Scenario[] = [
  {
    name: 'a ConfigMap is live by default, and where an override says so',
    ...snapshots,
    spec: {},
    canary: { steps: pausingAt(25) },
    script: [
      { always: { copies: [], revisions: { v1: 1, v2: absent }, phase: 'Healthy' } },
      { configure: 'v2' },
      {
        edit: {
          config: { ...config, secrets: 'Live', overrides: [{ kind: 'ConfigMap', name: 'settings', mode: 'Live' }] },
        },
      },
      { configure: 'v3' },
      { stays: { reading: { v3: 4 } }, for: 15, because: 'nothing is snapshotted' },
    ],
  },

  {
    name: "switching snapshots on restarts no pod, and protects the stable's pods that are made from then on",
    ...snapshots,
    spec: {},
    canary: { steps: pausingAt(20) },
    script: [
      { edit: { config } },
      healthyOn('v1', {
        copies: ['v1'],
        created: { v1: 4 },
        revisions: { v1: 1 },
        events: has(/^Normal ConfigModeChanged/),
      }),
      { scale: 5 },
      healthyOn('v1', { created: { v1: 5 } }),
      'restart',
      { rests: { stale: { total: 0 }, phase: 'Healthy' } },
      { configure: 'v2' },
      pausedAt(1, { reading: { v1: 4, v2: 1 } }),
    ],
  },

  {
    name: 'switching snapshots off restarts no pod, and the running ones keep their copy',
    ...snapshots,
    spec: { config, revisionHistoryLimit: 0 },
    canary: {},
    script: [
      { always: { reading: { nothing: 0 } } },
      { edit: { config: null } },
      healthyOn('v1', { created: { v1: 4 }, copies: ['v1'] }),
      { configure: 'v2' },
      { scale: 5 },
      healthyOn('v1', { created: { v1: 5 }, reading: { v1: 4, v2: 1 } }),
      { deploy: 'v3' },
      healthyOn('v3', { copies: [], status: { serin: { config: absent } } }),
    ],
  },

  {
    name: 'switching snapshots off after an abort neither lifts it nor gives the stable the aborted content',
    ...snapshots,
    canary: { steps: pausingAt(25) },
    script: [
      { configure: 'v2' },
      pausedAt(1),
      'abort',
      abortedTo('v1'),
      { edit: { config: null } },
      { scale: 6 },
      abortedTo('v1', { reading: { v1: 6, v2: 0 } }),
    ],
  },

  {
    name: 'a fault in spec.config takes no copy from the stable',
    ...snapshots,
    canary: {},
    script: [
      { edit: { config: { settleSeconds: -50 } } },
      { expect: { phase: 'Degraded', message: /spec.config.settleSeconds/ } },
      { configure: 'v2' },
      { scale: 6 },
      { expect: { available: { v1: 6 }, reading: { v1: 6, v2: 0 } } },
    ],
  },

  {
    name: 'a missing ConfigMap holds the first deploy, and later the update, until it is there',
    ...snapshots,
    fresh: true,
    without: ['ConfigMap/settings'],
    canary: { steps: [{ setWeight: 25 }, { pause: { duration: 20 } }] },
    script: [
      { deploy: 'v1' },
      { expect: { phase: 'Degraded', message: /ConfigMap "settings" does not exist; create it/, pods: { total: 0 } } },
      { configure: 'v1' },
      healthyOn('v1', { reading: { v1: 4 } }),
      { configure: 'v2' },
      { expect: { phase: 'Paused', step: 1 } },
      { delete: 'ConfigMap/settings' },
      { expect: { phase: 'Degraded' } },
      { stays: { stable: 'v1', pods: { v1: 3, v2: 1 } }, for: 30, because: 'an object is missing' },
      { configure: 'v2' },
      healthyOn('v2', { revisions: { v2: 2 } }),
    ],
  },

  {
    name: 'a copy that is deleted comes back while the original has its content, and is reported otherwise',
    ...snapshots,
    canary: { steps: pausingAt(25) },
    script: [
      { deleteCopy: 'v1' },
      healthyOn('v1', { copies: ['v1'], created: { v1: 4 }, conditions: { ConfigCopyLost: absent } }),
      { configure: 'v2' },
      pausedAt(1),
      { deleteCopy: 'v1' },
      pausedAt(1, {
        copies: ['v2'],
        events: has(/^Warning ConfigCopyLost: web-settings-\w+, revision 1's copy of ConfigMap "settings"/),
      }),
      { configure: 'v1' },
      healthyOn('v1', { reading: { v1: 4 }, conditions: { ConfigCopyLost: absent } }),
    ],
  },

  {
    name: 'a stable that is deleted in an update comes back with its content',
    ...snapshots,
    canary: { steps: pausingAt(25) },
    script: [
      { deploy: 'v2' },
      { configure: 'v2' },
      pausedAt(1),
      { deleteRevision: 'v1' },
      pausedAt(1, { available: { v1: 3 }, reading: { v1: 3, v2: 1 } }),
    ],
  },

  {
    name: 'a stable that is deleted before a change has started comes back too, and the change runs its steps',
    ...snapshots,
    spec: { config: { ...config, settleSeconds: 20 } },
    canary: { steps: pausingAt(25) },
    script: [
      { always: { stable: not('v2') } },
      { configure: 'v2' },
      { expect: { message: /^waiting for ConfigMap "settings" to stop changing/ } },
      { deleteRevision: 'v1' },
      pausedAt(1, { available: { v1: 3 }, reading: { v1: 3, v2: 1 } }),
    ],
  },

  {
    name: 'a stable that is deleted after its original comes back with its copy',
    ...snapshots,
    canary: {},
    script: [
      { delete: 'ConfigMap/settings' },
      { expect: { phase: 'Degraded' } },
      { deleteRevision: 'v1' },
      { expect: { available: { v1: 4 }, created: { v1: 8 }, reading: { v1: 4 } } },
    ],
  },

  ...(['restore', 'delete leaving orphans'] as const).map(
    (loss): Scenario => ({
      name: `aborted content stays aborted, and the stable keeps its own, through "${loss}"`,
      ...snapshots,
      canary: { steps: pausingAt(25) },
      script: [
        { configure: 'v2' },
        pausedAt(1),
        'abort',
        abortedTo('v1'),
        { always: { pods: { v2: 0 } } },
        loss,
        { deploy: 'v1' },
        abortedTo('v1', { reading: { v1: 4, v2: 0 }, copies: ['v1', 'v2'] }),
      ],
    }),
  ),

  {
    name: 'copies go with the last revision that uses them',
    ...snapshots,
    replicas: 1,
    spec: { config, revisionHistoryLimit: 1 },
    canary: {},
    script: [
      { deploy: 'v2' },
      healthyOn('v2', { copies: ['v1'] }),
      { configure: 'v3' },
      healthyOn('v3', { revisions: { v1: absent }, copies: ['v1', 'v3'] }),
      { configure: 'v4' },
      healthyOn('v4', { copies: ['v3', 'v4'] }),
    ],
  },
];
