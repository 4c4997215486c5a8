import { expect, test } from 'vitest';
import { safeHash } from '../../src/api/hash.ts';
import type { CanaryStep } from '../../src/api/rollout.ts';
import { stepHash } from '../../src/api/step-hash.ts';

// Each hash is what Argo Rollouts computed for these steps. Fields are out of Go's order on purpose.
test.each<[string, string, CanaryStep[] | undefined]>([
  ['no steps', '5ffbfbbd64', undefined],
  ['an empty list', '5ffbfbbd64', []],
  [
    'weights and pauses',
    '5874795b7f',
    [{ setWeight: 20 }, { pause: {} }, { setWeight: 0 }, { pause: { duration: '10m' } }],
  ],
  ['a duration as a number', '7786f684db', [{ pause: { duration: 30 } }]],
  ['a duration as a string', '84ff85bbd8', [{ pause: { duration: '30' } }]],
  ['a duration of zero', '7cd66c595f', [{ pause: { duration: 0 } }]],
  [
    'pins',
    '59b948cfbd',
    [
      { setCanaryScale: { replicas: 0, weight: 0, matchTrafficWeight: false } },
      { setCanaryScale: { matchTrafficWeight: true } },
      { setCanaryScale: {} },
    ],
  ],
  ['two actions in a step', '857fc5f46d', [{ setCanaryScale: { replicas: 1 }, setWeight: 5 }]],
  [
    'header routes',
    '676968dc76',
    [
      {
        setHeaderRoute: {
          match: [{ headerValue: { regex: '<a&b>\u2028\\d"\t\b\u0001é😀', exact: '' }, headerName: 'x' }],
          name: 'r',
        },
      },
      { setHeaderRoute: { name: '', match: [] } },
    ],
  ],
  [
    'mirrors',
    '7dd7dd7464',
    [
      {
        setMirrorRoute: {
          percentage: 0,
          name: 'm',
          match: [
            {
              headers: { '9': { prefix: 'p' }, '10': { exact: 'e' }, b: {} },
              path: { prefix: '/' },
              method: { exact: 'GET' },
            },
            { headers: {} },
          ],
        },
      },
    ],
  ],
  [
    'an analysis',
    '6ddf74c485',
    [
      {
        analysis: {
          analysisRunMetadata: { annotations: { b: '', a: '1' }, labels: {} },
          measurementRetention: [{ limit: 0, metricName: 'm' }],
          dryRun: [{ metricName: '.*' }],
          args: [
            { name: 'a', value: '' },
            { name: 'b', valueFrom: { fieldRef: { fieldPath: 'metadata.name' }, podTemplateHashValue: 'Latest' } },
          ],
          templates: [{ clusterScope: false, templateName: 't' }, {}],
        },
      },
    ],
  ],
  [
    'a bare experiment',
    '6c6bc567c6',
    [{ experiment: { templates: [{ name: 'a', specRef: 'canary' }] } }, { experiment: { templates: [] } }],
  ],
  [
    'a full experiment',
    '5b9fb8d7fb',
    [
      {
        experiment: {
          scaleDownDelaySeconds: 0,
          analysisRunMetadata: { labels: { a: 'b' } },
          dryRun: [{ metricName: 'm' }],
          analyses: [
            {
              requiredForCompletion: true,
              args: [{ name: 'a', value: '1' }],
              clusterScope: true,
              templateName: 't',
              name: 'n',
            },
          ],
          duration: '1h',
          templates: [
            {
              service: {},
              weight: 5,
              selector: { matchExpressions: [{ values: ['v'], operator: 'In', key: 'k' }], matchLabels: { a: 'b' } },
              metadata: { annotations: { c: 'd' }, labels: { a: 'b' } },
              replicas: 2,
              specRef: 'stable',
              name: 'a',
            },
          ],
        },
      },
    ],
  ],
  [
    'plugins',
    '788c67bbf7',
    [
      { plugin: { name: 'p' } },
      { plugin: { name: 'p', config: {} } },
      { plugin: { config: { '😀': null, '！': [1.5, 1e-7, 1e21, false, null, { z: '<', a: '' }], '': 0 }, name: 'p' } },
    ],
  ],
])("%s: equals Argo Rollouts' hash", (_, hash, steps) => {
  expect(stepHash(steps)).toBe(hash);
});

test('leaves out minReplicas, which Argo Rollouts never sees', () => {
  expect(stepHash([{ setCanaryScale: { weight: 5, minReplicas: 2 } }])).toBe(
    stepHash([{ setCanaryScale: { weight: 5 } }]),
  );
});

test('safeHash spells FNV-1a in the safe alphabet', () => {
  expect(safeHash('')).toBe('65bb57b6b5'); // 2166136261
  expect(safeHash('foobar')).toBe('7658c79c64'); // 0xbf9cf968 = 3214735720
});
