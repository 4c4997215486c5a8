import { abortedTo, has, healthyOn, pause, pausedAt, pausingAt, type Scenario } from '../vocabulary.ts';

const EXCEEDED = 'False ProgressDeadlineExceeded';
const deadline = { progressDeadlineSeconds: 60 };
const aborting = { ...deadline, progressDeadlineAbort: true };

export const deadlines: Scenario[] = [
  {
    name: 'an update that stalls is Degraded at the deadline, and goes on when its pods start',
    replicas: 2,
    spec: deadline,
    canary: { steps: pausingAt(50) },
    podsStartIn: 5,
    script: [
      { never: { aborted: true } },
      { break: 'v2' },
      { deploy: 'v2' },
      { expect: { phase: 'Degraded', conditions: { Progressing: EXCEEDED } }, after: 60, within: 62 },
      { expect: { message: /^ProgressDeadlineExceeded: .*timed out progressing/, pods: { v2: 1 } } },
      { mend: 'v2' },
      pausedAt(1),
    ],
  },
  {
    name: 'progressDeadlineAbort aborts at the deadline, and a retry gets a whole new one',
    replicas: 2,
    spec: aborting,
    canary: { steps: pausingAt(50) },
    script: [
      { break: 'v2' },
      { deploy: 'v2' },
      { expect: { aborted: true, phase: 'Degraded' }, after: 60, within: 62 },
      abortedTo('v1', { message: /timed out progressing/, events: has(/^Warning RolloutAborted/) }),
      'retry',
      { expect: { aborted: true }, after: 60, within: 62 },
      abortedTo('v1'),
    ],
  },
  {
    name: 'the deadline does not run in a pause step',
    replicas: 2,
    spec: aborting,
    canary: { steps: [{ setWeight: 50 }, pause] },
    podsStartIn: 5,
    script: [
      { never: { phase: 'Degraded' } },
      { deploy: 'v2' },
      pausedAt(1),
      { stays: { phase: 'Paused' }, for: 70, because: 'that is longer than the deadline' },
      'promote',
      healthyOn('v2'),
    ],
  },
  {
    name: 'the deadline does not run under spec.paused, and starts again on resuming',
    replicas: 2,
    spec: deadline,
    script: [
      { break: 'v2' },
      { deploy: 'v2' },
      { expect: { running: { v2: 1 } } },
      'pause',
      { expect: { phase: 'Paused' } },
      { stays: { phase: 'Paused' }, for: 70, because: 'that is longer than the deadline' },
      'resume',
      { expect: { phase: 'Degraded' }, after: 60, within: 62 },
    ],
  },
  {
    name: 'the deadline does not run after completion',
    replicas: 2,
    spec: aborting,
    script: [
      { fail: 'v1', pods: 1 },
      { expect: { phase: 'Progressing', conditions: { Available: /^False/ } } },
      { stays: { phase: 'Progressing', aborted: false }, for: 70, because: 'that is longer than the deadline' },
      { mend: 'v1' },
      healthyOn('v1'),
    ],
  },
  {
    name: 'each new available pod restarts the deadline',
    only: { embedded: 'pods must take most of a deadline to start' },
    replicas: 4,
    spec: aborting,
    canary: { maxSurge: 1, maxUnavailable: 0 },
    podsStartIn: 50,
    script: [
      { never: { phase: 'Degraded' } },
      { deploy: 'v2' },
      { expect: { stable: 'v2' }, after: 200 },
      healthyOn('v2'),
    ],
  },
  {
    name: 'a rise of replicas restarts the deadline',
    replicas: 2,
    spec: deadline,
    script: [
      { break: 'v1' },
      { break: 'v2' },
      { deploy: 'v2' },
      { expect: { phase: 'Progressing' } },
      { stays: { phase: 'Progressing' }, for: 25, because: 'part of the deadline must pass' },
      { scale: 3 },
      { expect: { phase: 'Degraded' }, after: 60, within: 62 },
    ],
  },
];
