import type { Scenario } from '../vocabulary.ts';
import { abortedTo, healthyOn, inPreview } from '../vocabulary.ts';
import { manual } from './settings.ts';

const scaleOf = (version: string, HPAReplicas: number) => ({
  HPAReplicas,
  selector: `app=web,rollouts-pod-template-hash=${version}`,
});

export const blueGreenScaling: Scenario[] = [
  {
    name: 'both sides follow N in preview, and the scale reports the active one',
    replicas: 1,
    blueGreen: manual,
    script: [
      { scale: 2 },
      healthyOn('v1', { pods: { v1: 2 }, status: scaleOf('v1', 2) }),
      { deploy: 'v2' },
      inPreview('v1', 'v2', { status: { replicas: 4, ...scaleOf('v1', 2) } }),
      { scale: 3 },
      inPreview('v1', 'v2', { pods: { v1: 3, v2: 3 }, status: scaleOf('v1', 3) }),
      { scale: 1 },
      inPreview('v1', 'v2', { pods: { v1: 1, v2: 1 } }),
      'promote',
      { expect: { stable: 'v2', pods: { v1: 1 }, status: scaleOf('v2', 1) } },
      healthyOn('v2'),
    ],
  },
  {
    name: 'previewReplicaCount holds as N changes, and the stable follows N also when paused or aborted',
    replicas: 2,
    blueGreen: { ...manual, previewReplicaCount: 1 },
    script: [
      { always: { selects: { active: 'v1' } } },
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      { scale: 3 },
      inPreview('v1', 'v2', { pods: { v1: 3, v2: 1 } }),
      'pause',
      { scale: 2 },
      { rests: { phase: 'Paused', pods: { v1: 2, v2: 1 } } },
      'resume',
      'abort',
      { scale: 3 },
      abortedTo('v1', { pods: { v1: 3, v2: 0 } }),
    ],
  },
  {
    name: 'when N rises after a promote, both sides grow and the switch waits for the new N',
    replicas: 2,
    blueGreen: { ...manual, previewReplicaCount: 1 },
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      { break: 'v2' },
      'promote',
      { expect: { pods: { v2: 2 } } },
      { scale: 3 },
      { always: { available: { v2: 3 } }, when: { selects: { active: 'v2' } } },
      { expect: { pods: { v1: 3, v2: 3 }, available: { v1: 3 } } },
      { mend: 'v2' },
      healthyOn('v2', { pods: { v2: 3 } }),
    ],
  },
  {
    name: 'N = 0 leaves no preview pod and passes no pause',
    replicas: 1,
    blueGreen: { ...manual, previewReplicaCount: 1 },
    script: [
      { always: { selects: { active: 'v1' } } },
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      { scale: 0 },
      inPreview('v1', 'v2', { pods: { total: 0 } }),
      { scale: 1 },
      inPreview('v1', 'v2', { pods: { v1: 1, v2: 1 } }),
    ],
    losesRequests: 'it is scaled to 0',
  },
];
