import type { Scenario } from '../vocabulary.ts';
import { abortedTo, absent, atLeast, has, pause, pausedAt } from '../vocabulary.ts';
import { args, DETAILED, TEMPLATES } from './templates.ts';

const experimentTemplate = (name: string, specRef: string, weight?: number) => ({
  name,
  specRef,
  weight,
  service: { name },
});
const bothSides = (weight: number) => [
  experimentTemplate('baseline', 'stable', weight),
  experimentTemplate('candidate', 'canary', weight),
];
const required = (templateName: string) => [{ name: 'health', templateName, requiredForCompletion: true }];
const gone = { share: 0, service: false };
const base = { objects: TEMPLATES, podsStartIn: 5 };

export const experiments: Scenario[] = [
  ...(
    ['istio-hosts', 'istio-subsets', 'gateway', 'alb', 'traefik', 'smi', 'apisix', 'openshift', 'contour'] as const
  ).map(
    (router): Scenario => ({
      name: `through ${router}, an experiment backend has weight only while it has pods and a Service`,
      ...base,
      replicas: 5,
      routers: [router],
      canary: { steps: [{ experiment: { templates: bothSides(5), duration: '1m', scaleDownDelaySeconds: 0 } }, pause] },
      script: [
        { deploy: 'v2' },
        {
          expect: {
            experimentBackends: { baseline: { share: 5, pods: 1 }, candidate: { share: 5, pods: 1 } },
            share: { v1: 90 },
            status: { canary: { weights: { stable: { weight: 90 }, additional: [{ weight: 5 }, { weight: 5 }] } } },
          },
        },
        pausedAt(1, {
          experimentBackends: { baseline: gone, candidate: gone },
          checks: ['web-v2-2-0 Successful'],
          status: { canary: { currentExperiment: absent, weights: { additional: absent } } },
        }),
      ],
    }),
  ),
  {
    name: 'experiment backends keep their weight past the duration for as long as a required analysis measures them',
    only: { embedded: 'it times the analysis against the duration' },
    ...base,
    replicas: 5,
    routers: ['istio-hosts'],
    canary: {
      steps: [{ experiment: { templates: bothSides(5), duration: '20s', analyses: required('long') } }, pause],
    },
    script: [
      { deploy: 'v2' },
      { expect: { share: { v1: 90 } } },
      { always: { share: { v1: 90 } }, when: { checks: [/Running/] } },
      { expect: { share: { v1: 100 } }, after: 30 },
      pausedAt(1),
    ],
  },
  {
    name: 'a template runs the pods that its weight needs, also when N rises, and an abort takes its weight first',
    ...base,
    replicas: 4,
    routers: ['gateway'],
    canary: {
      abortScaleDownDelaySeconds: 5,
      steps: [
        { setWeight: 25 },
        {
          experiment: {
            templates: [{ ...experimentTemplate('baseline', 'stable', 50), replicas: 1 }],
            scaleDownDelaySeconds: 0,
          },
        },
      ],
    },
    script: [
      { deploy: 'v2' },
      { expect: { experimentBackends: { baseline: { share: 50, pods: 2 } }, share: { v1: 25, v2: 25 } } },
      { scale: 6 },
      { expect: { experimentBackends: { baseline: { share: 50, pods: 3 } } } },
      'abort',
      abortedTo('v1', { experimentBackends: { baseline: gone } }),
    ],
  },
  {
    name: "an experiment's analysis gets its templates' hashes, and its pods their metadata",
    ...base,
    replicas: 1,
    objects: [DETAILED],
    canary: {
      steps: [
        {
          experiment: {
            templates: [
              {
                ...experimentTemplate('candidate', 'canary'),
                metadata: { labels: { arm: 'candidate' }, annotations: { note: 'kept' } },
                selector: {
                  matchLabels: { app: 'web' },
                  matchExpressions: [{ key: 'arm', operator: 'In', values: ['candidate'] }],
                },
              },
            ],
            analyses: [
              {
                ...required('detailed')[0],
                clusterScope: false,
                args: [{ name: 'literal', value: '{{templates.candidate.replicaset.name}}' }, ...args.slice(1)],
              } as never,
            ],
            dryRun: [{ metricName: 'trial' }],
            analysisRunMetadata: { labels: { team: 'shop' }, annotations: { note: 'kept' } },
            scaleDownDelaySeconds: 0,
          },
        },
        pause,
      ],
    },
    script: [
      { deploy: 'v2' },
      pausedAt(1, {
        objects: {
          'AnalysisRun/web-v2-2-0-health': {
            spec: { args: [{ value: 'web-v2-2-0-candidate' }, { value: 'v2' }, { value: 'web' }] },
          },
          'ReplicaSet/web-v2-2-0-candidate': {
            spec: { template: { metadata: { labels: { arm: 'candidate' } }, spec: { containers: [{ image: 'v2' }] } } },
          },
        },
        events: has(/^Normal ExperimentCreated/),
      }),
    ],
  },
  {
    name: 'a failed experiment aborts, an inconclusive one pauses, and their Service names are used again',
    ...base,
    replicas: 2,
    routers: ['gateway'],
    canary: {
      steps: [
        { experiment: { templates: bothSides(10), analyses: required('long'), scaleDownDelaySeconds: 0 } },
        pause,
      ],
    },
    script: [
      { deploy: 'v2' },
      { expect: { experimentBackends: { candidate: { share: atLeast(1) } } } },
      { metrics: 'bad' },
      { expect: { aborted: true, message: /revision 2: .*, in Experiment "web-v2-2-0"/ } },
      { metrics: 'unclear' },
      'retry',
      pausedAt(0, { message: 'InconclusiveExperiment' }),
      'promote',
      pausedAt(1, { checks: ['web-v2-2-0 Failed', 'web-v2-2-0.1 Inconclusive'] }),
    ],
  },
];
