import { SCALE_DOWN_DEADLINE } from '../../../src/api/labels.ts';
import type { Scenario } from '../vocabulary.ts';
import { claim, healthyOn, inPreview } from '../vocabulary.ts';
import { activeHasAllPods, manual } from './settings.ts';

const oneDeadline = claim<Record<string, any>>(
  'one object with a scale-down deadline',
  (objects) =>
    Object.values(objects).filter(({ metadata }) => metadata.annotations?.[SCALE_DOWN_DEADLINE]).length === 1,
);

export const blueGreenDelays: Scenario[] = [
  {
    name: 'with scaleDownDelaySeconds 0 the old pods still wait for the switch to settle',
    replicas: 1,
    blueGreen: { scaleDownDelaySeconds: 0 },
    script: [
      activeHasAllPods,
      { deploy: 'v2' },
      { expect: { selects: { active: 'v2' } } },
      { expect: { pods: { v1: 0 } }, after: 5, within: 7 },
      healthyOn('v2'),
    ],
  },
  {
    name: 'scaleDownDelayRevisionLimit ends the delay of the oldest revision',
    replicas: 1,
    blueGreen: { scaleDownDelaySeconds: 600, scaleDownDelayRevisionLimit: 1 },
    script: [
      activeHasAllPods,
      { deploy: 'v2' },
      { expect: { phase: 'Healthy', stable: 'v2', pods: { v1: 1 }, objects: oneDeadline } },
      { deploy: 'v3' },
      { expect: { stable: 'v3', pods: { v1: 0, v2: 1, v3: 1 } }, within: 75 },
      { stays: { pods: { v2: 1 } }, for: 10, because: 'it is within the limit' },
    ],
  },
  {
    name: 'a rollback within the scale-down delay needs no promote and no new pod',
    replicas: 2,
    blueGreen: { ...manual, scaleDownDelaySeconds: 600, previewReplicaCount: 1 },
    script: [
      activeHasAllPods,
      { always: { available: { v1: 2 } }, until: { stable: 'v1', revisions: { v1: 3 } } },
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      'promote',
      { expect: { phase: 'Healthy', stable: 'v2' } },
      { never: { phase: 'Paused' } },
      { deploy: 'v1' },
      { expect: { phase: 'Healthy', stable: 'v1', selects: { active: 'v1', preview: 'v1' } }, within: 10 },
      { stays: { pods: { v1: 2, v2: 2 } }, for: 10, because: 'v2 has a delay of its own' },
    ],
  },
  {
    name: 'an aborted preview that still has its pods gets no fast rollback',
    replicas: 1,
    blueGreen: { ...manual, scaleDownDelaySeconds: 600, abortScaleDownDelaySeconds: 600 },
    script: [
      { always: { selects: { active: 'v1' } } },
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      'abort',
      { expect: { phase: 'Degraded', pods: { v2: 1 }, objects: oneDeadline } },
      { deploy: 'v1' },
      { expect: { aborted: false, status: { currentPodHash: 'v1' }, pods: { v2: 1 } } },
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
    ],
  },
];
