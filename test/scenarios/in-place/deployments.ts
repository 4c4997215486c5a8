import { HORIZONTAL_POD_AUTOSCALER } from '../../../src/api/kinds.ts';
import {
  abortedTo,
  atMost,
  has,
  healthyOn,
  inPreview,
  object,
  pausedAt,
  pausingAt,
  type Scenario,
} from '../vocabulary.ts';
import { handedBack, heldTemplate, progressing, rolloutInPlace, rolloutIsGone } from './lines.ts';

const basic = { replicas: 4, canary: { steps: pausingAt(25) } };
const deployment = (spec: object) => ({ patch: 'Deployment/web', with: { spec } });

const autoscaler = (metric: object) =>
  object(HORIZONTAL_POD_AUTOSCALER, 'web', {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    minReplicas: 10,
    maxReplicas: 40,
    metrics: [metric],
  });

// The promise checker holds every Deployment here against what Helm 3, kubectl and kstatus would make of it.
export const deployments: Scenario[] = [
  {
    name: "a pause outlasts the Deployment's deadline, and an abort is reported as a failure",
    ...basic,
    inPlace: {
      helm: true,
      spec: { progressDeadlineSeconds: 30, strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } },
    },
    podsStartIn: 5,
    script: [
      { always: { pods: { total: atMost(4) } } },
      { deploy: 'v2' },
      pausedAt(1),
      { stays: { objects: progressing('RolloutPaused') }, for: 45, because: 'a pause is no timeout' },
      'abort',
      { expect: { objects: progressing('ProgressDeadlineExceeded') }, within: 1 },
      abortedTo('v1'),
    ],
  },
  {
    name: 'no pipeline passes a canary that has every pod, before its promotion',
    replicas: 2,
    canary: { steps: pausingAt(100) },
    inPlace: { helm: true, spec: { revisionHistoryLimit: 0 } },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 0, v2: 2 }, revisions: { v1: 1 } }),
      'abort',
      abortedTo('v1', { objects: progressing('ProgressDeadlineExceeded') }),
    ],
  },
  {
    name: 'Helm 3 passes neither a preview nor one that is aborted and keeps its pods',
    replicas: 1,
    blueGreen: { autoPromotionEnabled: false },
    inPlace: { helm: true },
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      'abort',
      abortedTo('v1'),
      'retry',
      inPreview('v1', 'v2'),
      'promote',
      healthyOn('v2'),
    ],
  },
  {
    name: 'a paused Deployment holds its update and keeps its stable',
    replicas: 2,
    canary: { steps: pausingAt(100) },
    inPlace: { spec: { revisionHistoryLimit: 0 } },
    script: [
      deployment({ paused: true }),
      { deploy: 'v2' },
      heldTemplate(2),
      deployment({ paused: false }),
      pausedAt(1, { pods: { v1: 0, v2: 2 } }),
      deployment({ paused: true }),
      { stays: { revisions: { v1: 1 } }, for: 15, because: 'Kubernetes may not prune it' },
      'abort',
      abortedTo('v1'),
    ],
  },
  {
    name: 'a template that came at zero replicas still runs its steps',
    ...basic,
    inPlace: {},
    script: [{ scale: 0 }, { deploy: 'v2' }, pausedAt(1), { scale: 4 }, pausedAt(1, { pods: { v1: 3, v2: 1 } })],
  },
  {
    name: 'the strategy Recreate is refused, and the stable keeps its pods',
    ...basic,
    inPlace: {},
    script: [
      deployment({ strategy: { type: 'Recreate', rollingUpdate: null } }),
      { deploy: 'v2' },
      { expect: { message: /^InvalidSpec: Deployment "web" has the strategy Recreate/ } },
      heldTemplate(4),
    ],
  },
  {
    name: 'a setting that cannot work in place is refused, and stops no abort',
    ...basic,
    inPlace: {},
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { editCanary: { antiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: {} } } },
      { patch: 'Rollout/web', with: { spec: { replicas: 9 } } },
      { expect: { message: /^InvalidSpec: spec.replicas: is set.*antiAffinity: cannot work in place/ } },
      'abort',
      { expect: { aborted: true, pods: { v1: 4, v2: 0 } } },
    ],
  },
  {
    name: 'a second Rollout for the Deployment is refused',
    ...basic,
    inPlace: {},
    script: [
      { create: rolloutInPlace('second', []) },
      { expect: { events: has(/^Warning InvalidSpec: Deployment "web" is released by Rollout "web"/) } },
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 3, v2: 1 } }),
    ],
  },
  {
    name: 'a rolling update that is under way at the adoption runs the steps',
    ...basic,
    inPlace: { unadopted: true },
    fresh: true,
    script: [
      { deploy: 'v1' },
      { awaitPods: 'v1' },
      { break: 'v2' },
      { deploy: 'v2' },
      { create: rolloutInPlace('web', pausingAt(25)) },
      { expect: { stable: 'v1', pods: { v1: 3, v2: 1 } } },
      { mend: 'v2' },
      pausedAt(1),
    ],
  },
  {
    name: 'a rollback to a revision from before the adoption runs the steps',
    ...basic,
    inPlace: { unadopted: true },
    fresh: true,
    script: [
      { deploy: 'v1' },
      { awaitPods: 'v1' },
      { deploy: 'v2' },
      { expect: { pods: { v1: 0, v2: 4 } } },
      { create: rolloutInPlace('web', pausingAt(25), { rollbackWindow: { revisions: 3 } }) },
      healthyOn('v2'),
      { undo: 'v1' },
      pausedAt(1),
    ],
  },
  {
    name: 'a Rollout that is deleted in mid-update retreats, and its template stays held until it is undone',
    ...basic,
    routers: ['gateway'],
    inPlace: {},
    script: [
      { deploy: 'v2' },
      pausedAt(1, { weight: 25 }),
      { delete: 'Rollout/web' },
      rolloutIsGone,
      { expect: { weight: 0, selects: { stable: 'all', canary: 'all' }, events: has(/^Warning HandBackHeld/) } },
      heldTemplate(4),
      { scale: 6 },
      { expect: { pods: { v1: 6, v2: 0 } } },
      { undo: 'v1' },
      handedBack,
    ],
  },
  {
    name: 'an HPA on memory does not climb in a routed update',
    only: { embedded: 'it scripts the metrics' },
    replicas: 10,
    routers: ['gateway'],
    canary: { steps: pausingAt(10, 50, 100) },
    inPlace: {},
    objects: [
      autoscaler({
        type: 'Resource',
        resource: { name: 'memory', target: { type: 'Utilization', averageUtilization: 70 } },
      }),
    ],
    metrics: { memory: 43 },
    script: [
      { always: { replicas: 10, pods: { total: atMost(13) } } },
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 9, v2: 1 } }),
      'promote',
      pausedAt(3, { pods: { v1: 5, v2: 5 } }),
      'promote fully',
      healthyOn('v2'),
    ],
  },
];
