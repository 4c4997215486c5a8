import { expect, test } from 'vitest';
import { checkConfig } from '../../src/api/checks/config.ts';
import { checkInPlace } from '../../src/api/checks/in-place.ts';
import { under } from '../../src/api/checks/problems.ts';
import { parseCanary } from '../../src/api/in-place/annotation.ts';

const STEPS = [{ setWeight: 10 }, { pause: { duration: '2m' } }, { setWeight: 50 }, { pause: {} }];

test.for([
  '10% 2m, 50% manual',
  '10%2m,50%manual',
  '10 % 2m, 50% Manual,',
  '10% 2m\n50% manual\n',
  '\uFEFF10%\t2m,\r\n50%\u00A0manual\r\n',
])('the annotation %j has two steps', (text) => {
  expect(parseCanary(text)).toEqual({ steps: STEPS });
});

test.for([
  ['', 'has no steps'],
  ['true', 'entry 1, which does not begin with a whole percentage'],
  ['10% 2m, 12.5% 2m', 'entry 2, which does not begin with a whole percentage'],
  ['101% 2m', 'whose weight is above 100%'],
  ['10%', 'does not say how long to wait'],
  ['10% 2m 50% manual', 'lacks a comma'],
  ['10% 2', 'is not a duration'],
  ['10% -2m', 'is not a duration'],
  ['10% 2 minutes', 'is not a duration'],
  ['1% 1s,'.repeat(101), 'has 101 entries, above the limit of 100'],
])('the annotation %j is refused with its cause and the right form', ([text, cause]) => {
  const { problem } = parseCanary(text) as any;
  expect(problem).toContain(cause);
  expect(problem).toContain('as in "10% 2m, 50% manual"');
});

const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', mode: 'InPlace' };
const faultsOf = (spec) =>
  [...checkInPlace({ workloadRef, ...spec }), ...under(['config'], checkConfig({ workloadRef, ...spec }))].map(
    ({ path }) => path.join('.'),
  );

test.for([
  ['workloadRef.kind', { workloadRef: { ...workloadRef, kind: 'ReplicaSet' } }],
  ['workloadRef.scaleDown', { workloadRef: { ...workloadRef, scaleDown: 'onsuccess' } }],
  ['replicas', { replicas: 0 }],
  ['selector', { selector: {} }],
  ['config', { config: { configMaps: 'Snapshot' } }],
  ['minReadySeconds', { minReadySeconds: 5 }],
  ['strategy.blueGreen.antiAffinity', { strategy: { blueGreen: { antiAffinity: {} } } }],
  ['strategy.canary.scaleSelector', { strategy: { canary: { scaleSelector: 'Stable' } } }],
  [
    'strategy.canary.canaryMetadata.labels',
    { strategy: { canary: { canaryMetadata: { labels: { 'pod-template-hash': 'x' } } } } },
  ],
] as any[])('%s is refused in place, and only there', ([path, spec]) => {
  expect(faultsOf(spec)).toEqual([path]);
  expect(faultsOf({ ...spec, workloadRef: { ...(spec.workloadRef ?? workloadRef), mode: undefined } })).toEqual([]);
});
