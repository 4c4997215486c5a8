import { abortedTo, absent, has, healthyOn, pausedAt, type Scenario, times } from '../vocabulary.ts';
import { handedBack, heldTemplate, noPodIsReplaced, rolloutInPlace } from './lines.ts';

const annotated = (annotation: string) => ({ replicas: 4, canary: {}, inPlace: { annotation, helm: true as const } });
const plain = { replicas: 4, canary: {}, inPlace: { unadopted: true as const }, fresh: true as const };

export const annotation: Scenario[] = [
  {
    name: 'its steps are run, and the update is promoted after the last',
    ...annotated('25% 30s, 50% manual'),
    script: [
      { deploy: 'v2' },
      { expect: { phase: 'Paused', step: 1, pods: { v1: 3, v2: 1 } } },
      { expect: { phase: 'Paused', step: 3 }, after: 30 },
      pausedAt(3, { pods: { v1: 2, v2: 2 } }),
      'promote',
      healthyOn('v2', { revisions: { v1: 1, v2: 2 } }),
    ],
  },
  {
    name: 'adding it and taking it off again replace no pod',
    ...plain,
    watchPods: true,
    script: [
      { deploy: 'v1' },
      { annotate: '50% manual' },
      healthyOn('v1', { events: has(/^Normal AdoptedDeployment/) }),
      noPodIsReplaced(4),
      { annotate: null },
      handedBack,
      { deploy: 'v2' },
      { expect: { pods: { v1: 0, v2: 4 } } },
    ],
  },
  {
    name: 'it holds an image that comes in the same apply',
    ...plain,
    script: [
      { deploy: 'v1' },
      { awaitPods: 'v1' },
      { annotate: '25% manual', deploy: 'v2' },
      pausedAt(1, { stable: 'v1', pods: { v1: 3, v2: 1 } }),
      { undo: 'v1' },
      healthyOn('v1', {
        objects: { 'Deployment/web': { metadata: { annotations: { 'serin.dev/canary': '25% manual' } } } },
      }),
    ],
  },
  {
    name: 'new steps count for an image that comes in the same apply',
    ...annotated('75% manual'),
    script: [
      { never: { pods: { v2: 2 } } },
      { never: { pods: { v2: 3 } } },
      { annotate: '25% manual', deploy: 'v2' },
      pausedAt(1, { pods: { v1: 3, v2: 1 } }),
    ],
  },
  {
    name: 'a malformed one holds the update, shows the right form, and stops no scaling',
    ...annotated('25% manual'),
    script: [
      { annotate: '25% 2 minutes', deploy: 'v2' },
      {
        expect: { phase: 'Degraded', events: times(2, /^Warning InvalidSpec: .*entry 1.*as in "10% 2m, 50% manual"/) },
      },
      { scale: 6 },
      { expect: { pods: { v1: 6, v2: 0 } } },
      heldTemplate(6),
      { annotate: '50% manual' },
      pausedAt(1, { pods: { v1: 3, v2: 3 } }),
    ],
  },
  {
    name: 'one that is malformed from the start holds the image that comes with it',
    ...plain,
    script: [
      { deploy: 'v1' },
      { awaitPods: 'v1' },
      { annotate: 'true', deploy: 'v2' },
      { expect: { phase: 'Degraded', message: /^InvalidSpec: The annotation serin.dev\/canary has "true"/ } },
      heldTemplate(4),
    ],
  },
  {
    name: 'taken off under an abort, it releases nothing until the template is undone',
    ...annotated('25% manual'),
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'abort',
      abortedTo('v1'),
      { annotate: null },
      { expect: { events: has(/^Warning HandBackHeld/) } },
      heldTemplate(4),
      { undo: 'v1' },
      handedBack,
    ],
  },
  {
    name: 'taken off together with a new image, it runs its last steps first',
    ...annotated('25% manual'),
    script: [{ annotate: null, deploy: 'v2' }, pausedAt(1, { pods: { v1: 3, v2: 1 } }), 'promote', handedBack],
  },
  {
    name: 'its Rollout is made again if it is deleted, and the abort stands',
    ...annotated('25% manual'),
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'abort',
      abortedTo('v1'),
      { never: { pods: { v2: 1 } } },
      { delete: 'Rollout/web' },
      { expect: { events: times(2, /^Normal RolloutCreated/) } },
      abortedTo('v1'),
    ],
  },
  {
    name: 'a rollback to the last release skips the steps, and one to an aborted revision does not',
    ...annotated('25% manual'),
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'abort',
      abortedTo('v1'),
      { deploy: 'v3' },
      pausedAt(1),
      'promote',
      healthyOn('v3'),
      { undo: 'v1' },
      healthyOn('v1'),
      { undo: 'v2' },
      pausedAt(1, {
        pods: { v1: 3, v2: 1 },
        objects: { 'Deployment/web': { metadata: { annotations: { 'serin.dev/stable-revision': absent } } } },
      }),
    ],
  },
  {
    name: 'it holds a template that comes with it, and that an old ReplicaSet has',
    ...plain,
    script: [
      { deploy: 'v2' },
      { awaitPods: 'v2' },
      { deploy: 'v1' },
      { awaitPods: 'v1' },
      { annotate: '0% manual', deploy: 'v2' },
      { always: { pods: { v1: 4, v2: 0 } } },
      pausedAt(1),
    ],
  },
  {
    name: 'a written Rollout that cannot run does not take over from it, and stops no abort',
    ...annotated('25% manual'),
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { create: rolloutInPlace('own', [{ setWeight: 150 }]) },
      {
        expect: { objects: { 'Rollout/own': { status: { phase: 'Degraded' } } }, events: has(/^Warning InvalidSpec/) },
      },
      'abort',
      abortedTo('v1'),
    ],
  },
  {
    name: 'its Rollout still follows it after losing its owner',
    ...annotated('75% manual'),
    script: [
      { patch: 'Rollout/web', with: { metadata: { ownerReferences: null } } },
      { annotate: '25% manual', deploy: 'v2' },
      pausedAt(1, {
        pods: { v1: 3, v2: 1 },
        objects: { 'Rollout/web': { metadata: { ownerReferences: [{ name: 'web' }] } } },
      }),
    ],
  },
  {
    name: 'a Rollout that is written by hand takes over from it',
    ...annotated('25% manual'),
    script: [
      { create: rolloutInPlace('own', [{ setWeight: 50 }, { pause: {} }]) },
      { expect: { objects: { 'Rollout/web': absent, 'Rollout/own': { status: { phase: 'Healthy' } } } } },
      { deploy: 'v2' },
      { expect: { pods: { v1: 2, v2: 2 }, events: has(/^Warning AnnotationIgnored/) } },
    ],
  },
];
