import type { Scenario } from '../vocabulary.ts';
import { abortedTo, has, healthyOn, pause, pausedAt, pausingAt } from '../vocabulary.ts';
import { by, DETAILED, detailed, detailedRun, TEMPLATES, template } from './templates.ts';

const base = { replicas: 2, objects: TEMPLATES, podsStartIn: 5 };
const timed = (duration: string) => [{ setWeight: 50 }, { pause: { duration } }];
const missingImage = { containers: [{ name: 'check', image: 'missing' }], restartPolicy: 'Never' };

export const backgroundAnalysis: Scenario[] = [
  {
    name: 'background analysis within its limits holds nothing up, and ends with the update',
    ...base,
    canary: { analysis: by('endless'), steps: timed('15s') },
    script: [{ deploy: 'v2' }, healthyOn('v2', { checks: ['web-v2-2 Successful'] })],
  },
  {
    name: 'background analysis waits for its startingStep',
    ...base,
    objects: [DETAILED],
    canary: { analysis: { ...detailed, startingStep: 2 }, steps: pausingAt(25, 50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { checks: [] }),
      'promote',
      pausedAt(3, { checks: ['web-v2-2 Successful'], objects: { 'AnalysisRun/web-v2-2': detailedRun('Background') } }),
    ],
  },
  ...([pause, 'pause'] as const).map(
    (how): Scenario => ({
      name: `background analysis that fails aborts ${how === pause ? 'at a pause step' : 'under spec.paused'}`,
      ...base,
      routers: ['gateway'],
      canary: { analysis: by('endless'), steps: pausingAt(50), abortScaleDownDelaySeconds: 5 },
      script: [
        { deploy: 'v2' },
        pausedAt(1),
        ...(how === 'pause' ? [how] : []),
        { metrics: 'bad' },
        abortedTo('v1', { checks: ['web-v2-2 Failed'] }),
      ],
    }),
  ),
  {
    name: 'inconclusive background analysis is run once, and outlasts a timed pause',
    ...base,
    canary: { analysis: by('endless'), steps: timed('30s') },
    script: [
      { deploy: 'v2' },
      { expect: { step: 1 } },
      { metrics: 'unclear' },
      { expect: { message: 'InconclusiveAnalysisRun' } },
      {
        stays: {
          phase: 'Paused',
          stable: 'v1',
          checks: ['web-v2-2 Inconclusive'],
          status: { pauseConditions: has({ reason: 'InconclusiveAnalysisRun' }) },
        },
        for: 40,
        because: 'only a person passes it',
      },
      { metrics: 'good' },
      'promote',
      healthyOn('v2', { checks: ['web-v2-2 Inconclusive', /^web-v2-2\.1 /] }),
    ],
  },
  {
    name: 'inconclusive background analysis gives the canary no more traffic',
    ...base,
    podsStartIn: 60,
    only: { embedded: 'the pods must start after the first measurement' },
    routers: ['gateway'],
    canary: { analysis: by('endless'), steps: timed('30s') },
    script: [
      { metrics: 'unclear' },
      { always: { weight: 0 } },
      { deploy: 'v2' },
      pausedAt(0, { message: 'InconclusiveAnalysisRun', checks: ['web-v2-2 Inconclusive'] }),
    ],
  },
  {
    name: 'no pause is passed while the background run cannot be created',
    only: { embedded: 'it refuses writes' },
    ...base,
    canary: { analysis: by('endless'), steps: [{ pause: { duration: '10s' } }] },
    script: [
      { refuseWritesTo: ['AnalysisRun'] },
      { deploy: 'v2' },
      { expect: { step: 0 } },
      { stays: { step: 0 }, for: 60, because: 'nothing is watching' },
      { refuseWritesTo: [] },
      healthyOn('v2'),
    ],
  },
  {
    name: 'an analysis Job that cannot start promotes nothing, and names the pull failure',
    only: { real: 'it needs the Job controller' },
    ...base,
    objects: [template('job', { provider: { job: { spec: { template: { spec: missingImage } } } } })],
    canary: { analysis: by('job'), steps: timed('60s') },
    script: [
      { deploy: 'v2' },
      {
        expect: {
          status: { canary: { currentBackgroundAnalysisRunStatus: { status: 'Inconclusive', message: /ImagePull/ } } },
        },
      },
      { stays: { phase: 'Paused', stable: 'v1' }, for: 70, because: 'nothing was measured' },
    ],
  },
  {
    name: 'an analysis Job that gets no pod passes no step, says why, and is given up',
    only: { embedded: 'it takes ten minutes' },
    ...base,
    objects: [template('job', { provider: { job: { spec: { template: { spec: missingImage } } } } })],
    canary: { analysis: by('job'), steps: timed('60s') },
    spec: { progressDeadlineSeconds: 900 },
    script: [
      { always: { stable: 'v1' } },
      { deploy: 'v2' },
      { expect: { message: /waiting for AnalysisRun "web-v2-2": Job .* has not started: it has no pod/ } },
      { stays: { step: 0 }, for: 590, because: 'nothing is watching' },
      pausedAt(0, { message: 'InconclusiveAnalysisRun', checks: ['web-v2-2 Inconclusive'] }),
    ],
  },
  {
    name: "an analysis step begins before the background analysis's Job does, and is not passed",
    only: { embedded: 'there a Job gets no pod' },
    ...base,
    objects: [...TEMPLATES, template('job', { provider: { job: { spec: { template: { spec: missingImage } } } } })],
    canary: { analysis: by('job'), steps: [{ setWeight: 50 }, { analysis: by('brief') }] },
    script: [
      { deploy: 'v2' },
      { expect: { checks: has(/^web-v2-2-1 Successful/) } },
      { stays: { step: 1, stable: 'v1' }, for: 60, because: 'nothing is watching' },
      'abort',
      abortedTo('v1'),
    ],
  },
  {
    name: 'a full promotion and a rollback in the window run no analysis',
    ...base,
    spec: { rollbackWindow: { revisions: 2 } },
    canary: { analysis: { ...by('endless'), startingStep: 1 }, steps: [pause, { analysis: by('brief') }] },
    script: [
      { always: { checks: [] } },
      { deploy: 'v2' },
      pausedAt(0),
      'promote fully',
      healthyOn('v2'),
      { deploy: 'v1' },
      healthyOn('v1'),
    ],
  },
];
