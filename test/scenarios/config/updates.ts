// A change of configuration is an update. A revision goes by the later of its image and its content.
import { DEPLOYMENT } from '../../../src/api/kinds.ts';
import { TEMPLATES } from '../checks/templates.ts';
import { configuredTemplateOf } from '../runner/manifests.ts';
import type { Scenario } from '../vocabulary.ts';
import {
  abortedTo,
  absent,
  has,
  healthyOn,
  inPreview,
  not,
  object,
  pause,
  pausedAt,
  pausingAt,
} from '../vocabulary.ts';

export const config = { configMaps: 'Snapshot', settleSeconds: 10 } as const;
export const snapshots = { replicas: 4, podsStartIn: 5, readsConfig: true, watchPods: true, spec: { config } } as const;

const legacy = object(DEPLOYMENT, 'legacy', {
  replicas: 0,
  selector: { matchLabels: { app: 'web' } },
  template: configuredTemplateOf('v1'),
});

export const configUpdates: Scenario[] = [
  {
    name: 'a change to a ConfigMap alone runs the steps',
    ...snapshots,
    essential: true,
    canary: { steps: pausingAt(25, 50) },
    script: [
      { configure: 'v2' },
      pausedAt(1, { pods: { v1: 3, v2: 1 }, reading: { v1: 3, v2: 1 }, copies: ['v1', 'v2'] }),
      { expect: { events: has(/^Normal ConfigChanged: Revision 2 differs from the stable in ConfigMap "settings"$/) } },
      'promote',
      pausedAt(3, { reading: { v1: 2, v2: 2 } }),
      'promote',
      healthyOn('v2', { reading: { v1: 0, v2: 4 }, revisions: { v1: 1, v2: 2 } }),
    ],
  },

  ...[false, true].map(
    (isDeleted): Scenario => ({
      name: `after an abort, scaling from 8 to 10 gives ten pods on the old content${isDeleted ? ', though the original is deleted' : ''}`,
      ...snapshots,
      ...(isDeleted && { essential: true }),
      replicas: 8,
      canary: { steps: pausingAt(25) },
      script: [
        { configure: 'v2' },
        pausedAt(1, { reading: { v1: 6, v2: 2 } }),
        'abort',
        abortedTo('v1', { reading: { v1: 8, v2: 0 } }),
        ...(isDeleted
          ? [{ delete: 'ConfigMap/settings' }, { expect: { message: /ConfigMap "settings" does not exist/ } }]
          : []),
        { always: { reading: { v2: 0, nothing: 0 }, aborted: true } },
        { scale: 10 },
        { expect: { available: { v1: 10, total: 10 }, reading: { v1: 10 } } },
      ],
    }),
  ),

  {
    name: 'a canary that crashes on new content is aborted, and the next stable pods get the old',
    ...snapshots,
    canary: { steps: pausingAt(25) },
    spec: { config, progressDeadlineSeconds: 40, progressDeadlineAbort: true },
    script: [
      { break: 'v2' },
      { deploy: 'v2' },
      { configure: 'v2' },
      abortedTo('v1', { reading: { v1: 4, v2: 0 } }),
      'restart',
      { expect: { stale: { total: 0 }, available: { v1: 4 }, reading: { v1: 4, v2: 0 } } },
    ],
  },

  ...(['configuration', 'image'] as const).map(
    (first): Scenario => ({
      name: `image and configuration in one apply are one revision, with the ${first} first`,
      ...snapshots,
      spec: { config: { ...config, settleSeconds: 30 } },
      canary: { steps: pausingAt(25) },
      script: [
        first === 'image' ? { deploy: 'v2' } : { configure: 'v3' },
        { expect: { phase: 'Progressing', message: /one apply is one revision/ } },
        {
          stays: { pods: { v1: 4, total: 4 }, revisions: { v2: absent, v3: absent } },
          for: 5,
          because: 'the rest may follow',
        },
        first === 'image' ? { configure: 'v3' } : { deploy: 'v2' },
        { expect: { revisions: { v3: 2 } }, after: 30, within: 31 },
        pausedAt(1, { revisions: { v1: 1, v2: absent, v3: 2 }, reading: { v1: 3, v3: 1 }, copies: ['v1', 'v3'] }),
      ],
    }),
  ),

  {
    name: 'putting the old content back returns to the stable with no wait',
    ...snapshots,
    spec: { config: { ...config, settleSeconds: 20 } },
    routers: ['gateway'],
    canary: { steps: pausingAt(50) },
    script: [
      { configure: 'v2' },
      pausedAt(1, { share: { v1: 50, v2: 50 } }),
      { never: { message: /one apply/ } },
      { configure: 'v1' },
      healthyOn('v1', { reading: { v1: 4, v2: 0 }, created: { total: 6 } }),
    ],
  },

  {
    name: 'an abort that comes before the change has started is for that change',
    ...snapshots,
    canary: {},
    script: [
      { always: { pods: { v1: 4, v2: 0 } }, until: { aborted: false, revisions: { v2: 2 } } },
      { configure: 'v2' },
      'abort',
      abortedTo('v1', { revisions: { v2: 2 } }),
      'retry',
      healthyOn('v2'),
    ],
  },

  {
    name: 'a fix after an abort reads Progressing until it starts, and the candidate before it goes no further',
    ...snapshots,
    spec: { config: { ...config, settleSeconds: 30 } },
    canary: { steps: pausingAt(25) },
    script: [
      { configure: 'v2' },
      pausedAt(1),
      'abort',
      abortedTo('v1'),
      { configure: 'v3' },
      { expect: { phase: 'Progressing', aborted: true, status: { currentPodHash: 'v2' } } },
      pausedAt(1, { aborted: false, reading: { v1: 3, v3: 1 } }),
      { never: { stable: 'v3' } },
      { configure: 'v4' },
      { expect: { message: /one apply/ } },
      'promote fully',
      pausedAt(1, { stable: 'v1', reading: { v1: 3, v3: 0, v4: 1 } }),
    ],
  },

  {
    name: 'blue-green previews new content, and a rollback within the window brings the old back without a pause',
    ...snapshots,
    spec: { config, rollbackWindow: { revisions: 1 } },
    blueGreen: { autoPromotionEnabled: false },
    script: [
      { configure: 'v2' },
      inPreview('v1', 'v2', { reading: { v1: 4, v2: 4 } }),
      'promote',
      healthyOn('v2', { reading: { v1: 0, v2: 4 } }),
      { never: { phase: 'Paused' } },
      { configure: 'v1' },
      healthyOn('v1', { reading: { v1: 4, v2: 0 }, copies: ['v1', 'v2'] }),
    ],
  },

  {
    name: "a workload's template gets snapshots too, and the workload is left naming the original",
    ...snapshots,
    objects: [legacy],
    spec: { config, workloadRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'legacy' } },
    routers: ['traefik'],
    canary: { dynamicStableScale: true, steps: pausingAt(50) },
    script: [
      { always: { objects: { 'Deployment/legacy': { metadata: { generation: 1 } } } } },
      { configure: 'v2' },
      pausedAt(1, { reading: { v1: 2, v2: 2 } }),
      'abort',
      abortedTo('v1', { reading: { v1: 4, v2: 0 } }),
    ],
  },

  {
    name: "an experiment's baseline gets the stable's content, and its canary the new",
    ...snapshots,
    objects: TEMPLATES,
    canary: {
      steps: [
        {
          experiment: {
            templates: [
              { name: 'baseline', specRef: 'stable', replicas: 2 },
              { name: 'canary', specRef: 'canary' },
            ],
          },
        },
        pause,
      ],
    },
    spec: { config, revisionHistoryLimit: 0 },
    script: [
      { configure: 'v2' },
      { expect: { reading: { v1: 6, v2: 1 } } },
      { always: { reading: { nothing: 0 } } },
      { configure: 'v1' },
      healthyOn('v1', { reading: { v1: 4, v2: 0 }, copies: ['v1'] }),
    ],
  },

  {
    name: 'an undo brings the old content back and says so, outlasts a sync, and ends with the next change',
    ...snapshots,
    canary: { steps: pausingAt(25) },
    script: [
      { configure: 'v2' },
      pausedAt(1),
      'promote',
      healthyOn('v2'),
      { undoTo: 1 },
      pausedAt(1, { reading: { v1: 1, v2: 3 } }),
      'promote',
      healthyOn('v1', {
        conditions: { ConfigUndone: 'True ConfigUndone' },
        objects: { 'ConfigMap/settings': { data: { version: 'v2' } } },
      }),
      { patch: 'ConfigMap/settings', with: { metadata: { annotations: { synced: 'again' } } } },
      { stays: { reading: { v1: 4, v2: 0 } }, for: 15, because: 'what is applied has not changed' },
      { expect: { events: not(has(/ConfigUndoEnded/)) } },
      { configure: 'v3' },
      pausedAt(1, {
        reading: { v1: 3, v3: 1 },
        conditions: { ConfigUndone: absent },
        events: has(/^Warning ConfigUndoEnded/),
      }),
    ],
  },

  {
    name: 'a revert that follows an undo replaces no pod',
    ...snapshots,
    canary: { steps: pausingAt(25) },
    routers: ['gateway'],
    script: [
      { configure: 'v2' },
      pausedAt(1),
      { undoTo: 1 },
      healthyOn('v1', { conditions: { ConfigUndone: 'True ConfigUndone' } }),
      { configure: 'v1' },
      healthyOn('v1', {
        created: { total: 5 },
        conditions: { ConfigUndone: absent },
        events: has(/^Normal ConfigUndoEnded/),
      }),
    ],
  },
];
