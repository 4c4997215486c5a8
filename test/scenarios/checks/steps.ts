import { CLUSTER_ANALYSIS_TEMPLATE } from '../../../src/api/kinds.ts';
import type { Scenario } from '../vocabulary.ts';
import { abortedTo, absent, has, healthyOn, pause, pausedAt, times } from '../vocabulary.ts';
import { by, DETAILED, detailed, detailedRun, TEMPLATES, template } from './templates.ts';

const gated = (name: string) => ({ steps: [{ setWeight: 50 }, { analysis: by(name) }, pause] });
const base = { replicas: 2, objects: TEMPLATES, podsStartIn: 5 };

export const analysisSteps: Scenario[] = [
  {
    name: 'an analysis step starts once the weight is in place, and its success moves the update on',
    ...base,
    routers: ['gateway'],
    objects: [DETAILED],
    canary: { steps: [{ setWeight: 50 }, { analysis: detailed }, pause] },
    script: [
      { always: { checks: [] }, until: { share: { v2: 50 } } },
      { deploy: 'v2' },
      { expect: { step: 1, message: 'waiting for AnalysisRun "web-v2-2-1": 0 of 2 metrics have passed' } },
      pausedAt(2, {
        checks: ['web-v2-2-1 Successful'],
        objects: { 'AnalysisRun/web-v2-2-1': detailedRun('Step') },
        status: { canary: { currentStepAnalysisRunStatus: absent } },
        events: times(1, /^Normal AnalysisRunSuccessful/),
      }),
    ],
  },
  {
    name: 'a failed analysis aborts and says why, and a retry measures anew',
    ...base,
    canary: gated('brief'),
    script: [
      { metrics: 'bad' },
      { deploy: 'v2' },
      abortedTo('v1', {
        message: /^RolloutAborted: Rollout aborted update to revision 2: health was /,
        status: { canary: { currentStepAnalysisRunStatus: { status: 'Failed' } } },
        events: has(/^Warning AnalysisRunFailed/),
      }),
      { metrics: 'good' },
      'retry',
      pausedAt(2, { checks: ['web-v2-2-1 Failed', 'web-v2-2-1.1 Successful'] }),
    ],
  },
  {
    name: 'a success before an abort opens no gate after the retry',
    ...base,
    canary: gated('brief'),
    script: [
      { deploy: 'v2' },
      pausedAt(2),
      'abort',
      abortedTo('v1'),
      { metrics: 'bad' },
      'retry',
      abortedTo('v1', { checks: ['web-v2-2-1 Successful', 'web-v2-2-1.1 Failed'] }),
    ],
  },
  {
    name: 'an inconclusive analysis pauses until a person promotes, which passes that step alone',
    ...base,
    canary: gated('brief'),
    script: [
      { metrics: 'unclear' },
      { deploy: 'v2' },
      pausedAt(1, { message: 'InconclusiveAnalysisRun', checks: ['web-v2-2-1 Inconclusive'] }),
      { scale: 4 },
      { stays: { step: 1, phase: 'Paused' }, for: 15, because: 'scaling passes no gate' },
      'promote',
      pausedAt(2, { message: 'CanaryPauseStep', pods: { v1: 2, v2: 2 }, checks: ['web-v2-2-1 Inconclusive'] }),
    ],
  },
  {
    name: 'a run that is terminated with no good measurement opens no gate',
    ...base,
    objects: [template('patient', { count: 5, interval: '10s', failureLimit: 2, consecutiveErrorLimit: 100 })],
    canary: gated('patient'),
    script: [
      { metrics: 'down' },
      { deploy: 'v2' },
      { expect: { objects: { 'AnalysisRun/web-v2-2-1': { status: { metricResults: [{ error: 1 }] } } } } },
      'terminate',
      pausedAt(1, { message: 'InconclusiveAnalysisRun', stable: 'v1' }),
    ],
  },
  {
    name: "an analysis can take the canary's target group from the status, also as ping and pong change roles",
    only: { embedded: 'it needs a load balancer that answers' },
    ...base,
    routers: ['alb'],
    verifyWeights: true,
    objects: [template('group', {}, { args: [{ name: 'group' }] })],
    canary: {
      pingPong: { pingService: 'ping', pongService: 'pong' },
      steps: [
        { setWeight: 50 },
        {
          analysis: {
            ...by('group'),
            args: [{ name: 'group', valueFrom: { fieldRef: { fieldPath: 'status.alb.canaryTargetGroup.name' } } }],
          },
        },
      ],
    },
    script: [
      { deploy: 'v2' },
      healthyOn('v2', {
        objects: { 'AnalysisRun/web-v2-2-1': { spec: { args: [{ value: 'tg-pong' }] } } },
        status: { alb: { loadBalancer: { name: 'lb', fullName: 'lb/2' }, canaryTargetGroup: { name: 'tg-ping' } } },
      }),
      { deploy: 'v3' },
      healthyOn('v3', { objects: { 'AnalysisRun/web-v3-3-1': { spec: { args: [{ value: 'tg-ping' }] } } } }),
    ],
  },
  {
    name: 'a promote during an analysis ends the run and goes on',
    ...base,
    canary: gated('long'),
    script: [
      { deploy: 'v2' },
      { expect: { checks: ['web-v2-2-1 Running'] } },
      'promote',
      pausedAt(2, { objects: { 'AnalysisRun/web-v2-2-1': { spec: { terminate: true } } } }),
    ],
  },
  {
    name: 'the progress deadline does not run through an analysis',
    only: { embedded: 'its deadline is too short for a busy machine' },
    ...base,
    spec: { progressDeadlineSeconds: 20, progressDeadlineAbort: true },
    canary: gated('long'),
    script: [{ never: { phase: 'Degraded' } }, { deploy: 'v2' }, pausedAt(2)],
  },
  {
    name: 'the progress deadline runs while a run cannot be created',
    only: { embedded: 'it refuses writes' },
    ...base,
    spec: { progressDeadlineSeconds: 60, progressDeadlineAbort: true },
    canary: gated('brief'),
    script: [
      { refuseWritesTo: ['AnalysisRun'] },
      { deploy: 'v2' },
      { expect: { message: /^waiting to create AnalysisRun "web-v2-2-1"; cannot write .* webhook is down/ } },
      abortedTo('v1', { checks: [] }),
    ],
  },
  {
    name: 'a missing template holds the update before any traffic moves, and the stable still scales',
    ...base,
    canary: gated('brief'),
    script: [
      { delete: 'AnalysisTemplate/brief' },
      {
        expect: {
          message: /^InvalidSpec: .*steps\[1\]\.analysis\.templates\[0\]: AnalysisTemplate "brief" does not exist/,
        },
      },
      { deploy: 'v2' },
      { scale: 3 },
      { expect: { phase: 'Degraded', available: { v1: 3, v2: 0 }, conditions: { InvalidSpec: 'True InvalidSpec' } } },
      { sync: 'AnalysisTemplate/brief' },
      pausedAt(2),
    ],
  },
  {
    name: 'old runs are deleted beyond the history limits, and a cluster template serves',
    ...base,
    objects: [{ ...template('everywhere', {}), kind: CLUSTER_ANALYSIS_TEMPLATE.kind }],
    spec: { analysis: { successfulRunHistoryLimit: 1, unsuccessfulRunHistoryLimit: 0 } },
    canary: { steps: [{ analysis: { templates: [{ templateName: 'everywhere', clusterScope: true }] } }] },
    script: [
      { deploy: 'v2' },
      healthyOn('v2'),
      { metrics: 'bad' },
      { deploy: 'v3' },
      abortedTo('v2', { checks: ['web-v2-2-0 Successful', 'web-v3-3-0 Failed'] }),
      { metrics: 'good' },
      { deploy: 'v4' },
      healthyOn('v4', { checks: ['web-v4-4-0 Successful'] }),
    ],
  },
];
