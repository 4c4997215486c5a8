import { abortedTo, absent, has, healthyOn, inPreview, pausedAt, pausingAt, type Scenario } from '../vocabulary.ts';

const PULL = '1 pod of revision 2 cannot pull missing';
const causeIs = (cause: unknown) => ({ status: { serin: { cause } } }) as object;

export const causes: Scenario[] = [
  {
    name: 'an image that cannot be pulled is named at once, and first at the deadline',
    replicas: 4,
    podsStartIn: 2,
    spec: { progressDeadlineSeconds: 40 },
    canary: { steps: pausingAt(25) },
    script: [
      { deploy: 'missing' },
      { expect: { phase: 'Progressing', message: new RegExp(`; ${PULL}$`) }, within: 2 },
      { expect: { message: new RegExp(`^ProgressDeadlineExceeded: ${PULL}`), ...causeIs(PULL) } },
      { expect: { events: has(new RegExp(`^Warning ProgressDeadlineExceeded: ${PULL}`)) } },
      { deploy: 'v1' },
      healthyOn('v1', causeIs(absent)),
    ],
  },
  {
    name: 'the cause of an abort at the deadline outlives the pods',
    replicas: 4,
    podsStartIn: 2,
    spec: { progressDeadlineSeconds: 40, progressDeadlineAbort: true },
    canary: { steps: pausingAt(25) },
    script: [{ deploy: 'missing' }, abortedTo('v1', { running: { total: 4 }, ...causeIs(new RegExp(`^${PULL}`)) })],
  },
  {
    name: 'a first deploy that cannot be pulled says so at the deadline',
    fresh: true,
    replicas: 1,
    podsStartIn: 2,
    spec: { progressDeadlineSeconds: 40 },
    script: [
      { deploy: 'missing' },
      { expect: { phase: 'Degraded', ...causeIs('1 pod of revision 1 cannot pull missing') } },
    ],
  },
  {
    name: 'an abort by hand records its step',
    replicas: 4,
    canary: { steps: pausingAt(25, 50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'abort',
      abortedTo('v1', {
        ...causeIs('someone aborted revision 2 at step 2 of 4 (pause)'),
        events: has(/^Warning RolloutAborted: someone aborted revision 2 at step 2 of 4/),
      }),
    ],
  },
  {
    name: 'an abort by hand in blue-green records that it was in preview',
    replicas: 2,
    blueGreen: { autoPromotionEnabled: false },
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      'abort',
      abortedTo('v1', causeIs('someone aborted revision 2 in preview')),
    ],
  },
];
