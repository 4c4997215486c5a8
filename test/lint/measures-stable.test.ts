import { expect, test } from 'vitest';
import { blueGreen, lintObjects, prometheus, rollout, routed, template } from './fixtures.ts';

const asking = (query, metric = {}, spec = {}) =>
  template({ provider: prometheus(query), ...metric }, { args: [{ name: 'service' }], ...spec });
const byName = asking('up{service="{{args.service}}"}');
const repeated = asking('up{service="{{args.service}}"}', { interval: '1m' });
const args = [{ name: 'service', value: 'canary' }];
const analysis = { templates: [{ templateName: 'health' }], args };
const experiment = (group = {}, more = {}) => ({
  templates: [{ name: 'canary', specRef: 'canary', ...group }],
  analyses: [{ name: 'health', templateName: 'health', requiredForCompletion: true, args, ...more }],
});
const steps = (...list) => routed({ steps: list });
const first = steps({ analysis });
const preview = (more) => blueGreen({ previewService: 'canary', ...more });
const withHeader = routed(
  {
    steps: [{ setHeaderRoute: { name: 'a', match: [{ headerName: 'a', headerValue: { exact: 'a' } }] } }, { analysis }],
  },
  {},
  { istio: { virtualService: { name: 'web' } }, managedRoutes: [{ name: 'a' }] },
);
const tiny = (spec) =>
  rollout({ canaryService: 'canary', maxSurge: 0, steps: [{ setWeight: 10 }, { analysis }] }, spec);

const placesIn = async (objects) =>
  (await lintObjects(...objects)).flatMap(
    (line) => /^measures-stable (\S+): would measure the stable/.exec(line)?.[1] ?? [],
  );

test.for<[string, object[], string]>([
  ['an experiment as the first step', [steps({ experiment: experiment() }), byName], 'steps[0].experiment.analyses[0]'],
  ['an analysis as the first step', [first, byName], 'steps[0].analysis'],
  ['one whose template is not in the files', [first], 'steps[0].analysis'],
  [
    'one after a return to no weight',
    [steps({ setWeight: 5 }, { setWeight: 0 }, { analysis }), byName],
    'steps[2].analysis',
  ],
  [
    'one beside a pin at no pods',
    [steps({ setCanaryScale: { replicas: 0 } }, { setWeight: 5 }, { analysis }), byName],
    'steps[2].analysis',
  ],
  ['one after a weight that rounds to no pods', [tiny({ replicas: 1 }), byName], 'steps[1].analysis'],
  ['an address in the template', [first, asking('probe{url="http://canary.default.svc:80/"}')], 'steps[0].analysis'],
  ["a router's name for it", [first, asking('up{service="default-canary-80@kubernetescrd"}')], 'steps[0].analysis'],
  ['background analysis of steps with no pods', [routed({ analysis, steps: [{ pause: {} }] }), repeated], 'analysis'],
  ['one measurement at the start', [routed({ analysis, steps: [{ setWeight: 5 }] }), byName], 'analysis'],
  [
    'a preview of no pods',
    [preview({ previewReplicaCount: 0, prePromotionAnalysis: analysis }), byName],
    'spec.strategy.blueGreen.prePromotionAnalysis',
  ],
])('says that the gate would measure the stable: %s', async ([, objects, place]) => {
  expect(await placesIn(objects)).toEqual([place]);
});

test.for<[string, object[]]>([
  ['a weight comes first', [steps({ setWeight: 5 }, { analysis }, { experiment: experiment() }), byName]],
  ['a pin comes first', [steps({ setCanaryScale: { replicas: 1 } }, { analysis }), byName]],
  ['a header route comes first', [withHeader, byName]],
  ['the size is left to an autoscaler', [tiny({ replicas: undefined }), byName]],
  ['no metric uses the argument', [first, asking('up')]],
  ['the name is part of something else', [first, asking('canary_up{canary!="",a="canary-db",path="/canary"}')]],
  ['the metric is a dry run', [first, asking('up{service="canary"}', {}, { dryRun: [{ metricName: '.*' }] })]],
  [
    "the experiment's pods are queried by hash",
    [
      steps({
        experiment: experiment({}, { args: [{ name: 'service', value: '{{templates.canary.podTemplateHash}}' }] }),
      }),
      byName,
    ],
  ],
  ['or by a label', [steps({ experiment: experiment({ metadata: { labels: { role: 'canary' } } }) }), byName]],
  ['background analysis goes on measuring', [routed({ analysis, steps: [{ setWeight: 5 }] }), repeated]],
  [
    'or starts later',
    [routed({ analysis: { ...analysis, startingStep: 1 }, steps: [{ setWeight: 5 }, { pause: {} }] }), byName],
  ],
  ['the preview has pods', [preview({ prePromotionAnalysis: analysis }), byName]],
  ['the switch has been made', [preview({ previewReplicaCount: 0, postPromotionAnalysis: analysis }), byName]],
])('says nothing when %s', async ([, objects]) => {
  expect((await lintObjects(...objects)).filter((line) => /^(measures-stable|invalid-)/.test(line))).toEqual([]);
});
