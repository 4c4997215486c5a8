import type { Line, Scenario } from '../vocabulary.ts';
import { abortedTo, atLeast, healthyOn, inPreview, podsOrTraffic } from '../vocabulary.ts';
import { activeHasAllPods, brisk, manual } from './settings.ts';

const abortInPreview: Line[] = [
  activeHasAllPods,
  { deploy: 'v2' },
  inPreview('v1', 'v2'),
  { always: { endpoints: { preview: atLeast(1) } }, until: { status: { currentPodHash: 'v3' } } },
  'abort',
];

export const blueGreenAborts: Scenario[] = [
  ...[undefined, 10].map(
    (delay): Scenario => ({
      name: `an aborted preview keeps its pods and Service for ${delay ? 'abortScaleDownDelaySeconds' : '30 s'}`,
      replicas: 1,
      blueGreen: { autoPromotionEnabled: false, ...(delay && { abortScaleDownDelaySeconds: delay }) },
      script: [
        { always: { selects: { active: 'v1' } } },
        ...abortInPreview,
        { expect: { selects: { preview: 'v1' } }, after: delay ?? 30, within: (delay ?? 30) + 2 },
        abortedTo('v1', { message: /^RolloutAborted: /, pods: { v1: 1, v2: 0 } }),
      ],
    }),
  ),
  {
    name: 'with abortScaleDownDelaySeconds 0 an aborted preview stays until the next update',
    replicas: 1,
    blueGreen: { ...manual, abortScaleDownDelaySeconds: 0 },
    script: [
      ...abortInPreview,
      abortedTo('v1'),
      { stays: { pods: { v2: 1 }, selects: { active: 'v1', preview: 'v2' } }, for: 40, because: '0 is for good' },
      { deploy: 'v3' },
      inPreview('v1', 'v3', { pods: { v2: 0 } }),
    ],
  },
  {
    name: 'a retry returns to the preview and its pause, even if that had been promoted',
    replicas: 2,
    blueGreen: { ...manual, previewReplicaCount: 1 },
    script: [
      activeHasAllPods,
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      { break: 'v2' },
      'promote',
      { expect: { pods: { v2: 2 } } },
      'abort',
      abortedTo('v1', { pods: { v2: 0 }, selects: { active: 'v1', preview: 'v1' } }),
      { mend: 'v2' },
      'retry',
      inPreview('v1', 'v2', { aborted: false, pods: { v2: 1 } }),
      'promote',
      healthyOn('v2'),
    ],
  },
  {
    name: 'an abort after the promotion changes nothing',
    replicas: 1,
    blueGreen: { scaleDownDelaySeconds: 600 },
    script: [
      { deploy: 'v2' },
      { expect: { phase: 'Healthy', stable: 'v2' } },
      { stays: { stable: 'v2' }, for: 10, because: 'the switch settles' },
      { never: { wrote: podsOrTraffic }, until: { pods: { v1: 0 } } },
      'abort',
      { expect: { aborted: false, phase: 'Healthy' } },
      { stays: { selects: { active: 'v2' }, pods: { v1: 1, v2: 1 } }, for: 10, because: 'no update is under way' },
    ],
  },
  {
    name: 'a preview that never starts is Degraded at the deadline, and aborted if the spec says so',
    replicas: 1,
    blueGreen: brisk,
    script: [
      { always: { selects: { active: 'v1' } } },
      { break: 'v2' },
      { edit: { progressDeadlineSeconds: 20 } },
      { deploy: 'v2' },
      { expect: { message: /^ProgressDeadlineExceeded: /, aborted: false, pods: { v2: 1 } }, after: 20, within: 22 },
      { edit: { progressDeadlineAbort: true } },
      abortedTo('v1', { pods: { v1: 1, v2: 0 }, selects: { preview: 'v1' } }),
    ],
  },
];
