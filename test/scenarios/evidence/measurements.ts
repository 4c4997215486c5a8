import { by, TEMPLATES, template } from '../checks/templates.ts';
import { METRICS_URL } from '../runner/metrics.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import { abortedTo, absent, atMost, each, has, healthyOn, not, pause, pausedAt } from '../vocabulary.ts';
import { brisk, neverPromoted, ROUTED, small, warned } from './setups.ts';

const steps = [{ setWeight: 50 }, { pause: { duration: '15s' } }];
const patient = template('patient', { interval: '10s', consecutiveErrorLimit: 1000 });
const watched = { ...small, objects: [patient], canary: { analysis: by('patient'), steps } };

const unmeasured = (health: 'silent' | 'down'): Line[] => [
  { metrics: health },
  { deploy: 'v2' },
  { expect: { step: 2 } },
  { stays: { stable: 'v1', pods: { v2: atMost(1) }, checks: [/Running/] }, for: 15, because: 'nothing is measured' },
];

const byService = template(
  'by-service',
  { provider: { web: { url: `${METRICS_URL}/?service={{args.service}}` } } },
  { args: [{ name: 'service' }] },
);
const ofCanaryService = { templateName: 'by-service', args: [{ name: 'service', value: 'canary' }] };
const experiment = {
  templates: [{ name: 'candidate', specRef: 'canary' }],
  analyses: [{ name: 'health', ...ofCanaryService, requiredForCompletion: true }],
  scaleDownDelaySeconds: 0,
};
const analysis = { ...by('by-service'), args: ofCanaryService.args };

const role = (role: string) => ({ labels: { role } });
const are = (name: string) => each({ metadata: role(name) });

export const measurements: Scenario[] = [
  {
    name: 'promotion waits for a background metric that has not answered',
    essential: true,
    ...watched,
    script: [...unmeasured('silent'), { metrics: 'good' }, healthyOn('v2', { checks: ['web-v2-2 Successful'] })],
  },
  {
    name: 'a capped canary without steps keeps one pod while it waits for a measurement',
    ...watched,
    routers: ['gateway'],
    canary: { analysis: by('patient'), dynamicStableScale: true, maxSurge: 0 },
    script: [
      { metrics: 'silent' },
      { deploy: 'v2' },
      { expect: { pods: { v2: 1 } } },
      { stays: { stable: 'v1', pods: { v2: 1 }, weight: 0 }, for: 15, because: 'nothing is measured' },
      { metrics: 'good' },
      healthyOn('v2'),
    ],
  },
  {
    name: 'a late answer that is bad aborts an update whose steps are over',
    ...watched,
    routers: ['gateway'],
    canary: { ...watched.canary, ...brisk },
    script: [
      neverPromoted,
      { always: { weight: atMost(50) } },
      ...unmeasured('silent'),
      { metrics: 'bad' },
      abortedTo('v1'),
    ],
  },
  {
    name: 'a background metric that has only errors holds the promotion too',
    ...watched,
    script: [...unmeasured('down'), { metrics: 'good' }, healthyOn('v2')],
  },
  {
    name: 'the progress deadline runs while promotion waits for a measurement',
    ...watched,
    spec: { progressDeadlineSeconds: 60, progressDeadlineAbort: true },
    script: [neverPromoted, { metrics: 'silent' }, { deploy: 'v2' }, { expect: { step: 2 } }, abortedTo('v1')],
  },
  {
    name: 'a background run that is terminated before any measurement is inconclusive',
    ...watched,
    script: [
      neverPromoted,
      ...unmeasured('silent'),
      'terminate',
      { expect: { message: 'InconclusiveAnalysisRun', checks: ['web-v2-2 Inconclusive'] } },
    ],
  },
  {
    name: 'promotion does not wait for a dry-run metric, or for one that is not yet due',
    ...watched,
    objects: [patient, template('late', { name: 'late', interval: '10s', initialDelay: '1h' })],
    canary: {
      analysis: {
        templates: [{ templateName: 'patient' }, { templateName: 'late' }],
        dryRun: [{ metricName: 'health' }],
      },
      steps,
    },
    script: [{ metrics: 'silent' }, { deploy: 'v2' }, healthyOn('v2')],
  },

  {
    name: 'an experiment that would measure the stable through the canary Service is warned of',
    essential: true,
    ...ROUTED.setup,
    objects: [byService],
    canary: { ...brisk, steps: [{ experiment }, pause] },
    script: [{ deploy: 'v2' }, pausedAt(1, warned('GateMeasuresStable', 'canary'))],
  },
  {
    name: 'an analysis step that would measure the stable through the canary Service is warned of',
    ...ROUTED.setup,
    objects: [byService],
    canary: { ...brisk, steps: [{ analysis }, pause] },
    script: [{ deploy: 'v2' }, pausedAt(1, warned('GateMeasuresStable', 'canary'))],
  },
  {
    name: 'a gate that queries the canary Service once that selects the canary is not warned of',
    ...ROUTED.setup,
    objects: [byService],
    canary: { ...brisk, steps: [{ setWeight: 50 }, { analysis }, pause] },
    script: [{ deploy: 'v2' }, pausedAt(2, { events: not(has(/GateMeasuresStable/)) })],
  },

  {
    name: 'activeMetadata follows the active Service, before post-promotion analysis and back on its failure',
    essential: true,
    ...small,
    objects: TEMPLATES,
    watchPods: true,
    blueGreen: {
      ...brisk,
      activeMetadata: role('active'),
      previewMetadata: role('preview'),
      postPromotionAnalysis: by('endless'),
    },
    script: [
      { deploy: 'v2' },
      {
        always: { podObjects: { v1: each({ metadata: { labels: { role: absent } } }), v2: are('active') } },
        when: { checks: ['web-v2-2-post Running'] },
      },
      { expect: { stable: 'v1', selects: { active: 'v2' }, checks: ['web-v2-2-post Running'] } },
      { metrics: 'bad' },
      abortedTo('v1', { podObjects: { v1: are('active') }, created: { v1: 2 } }),
    ],
  },
];
