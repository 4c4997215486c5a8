import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { planText, stepLines } from './fixtures.ts';

const EXPECTED = {
  'basic-canary.yaml': { stepLines: ['1/9 10%', '1/9 10%', '5/5 50%', '5/5 50%'], peakPods: 13, minAvailable: 10 },
  'blue-green.yaml': { stepLines: ['2/6 0%', '2/6 0%', '6/6 100%', '6/0 100%'], peakPods: 12, minAvailable: 6 },
  'cache-warm-up.yaml': {
    stepLines: ['1/399 0.25%', '1/399 0.25%', '40/360 10%', '40/360 10%'],
    peakPods: 500,
    minAvailable: 400,
  },
  'configuration.yaml': { stepLines: ['2/6 25%', '2/6 25%'], peakPods: 10, minAvailable: 6 },
  'daemonset.yaml': { stepLines: ['3/27 10%', '3/27 10%', '15/15 50%', '15/15 50%'], peakPods: 30, minAvailable: 28 },
  'statefulset.yaml': { stepLines: ['1/4 20%', '1/4 20%', '3/2 60%', '3/2 60%'], peakPods: 5, minAvailable: 4 },
  'deployment.yaml': { stepLines: ['1/9 10%', '1/9 10%', '5/5 50%', '5/5 50%'], peakPods: 13, minAvailable: 8 },
  'policy.yaml': { stepLines: ['1/9 10%', '1/9 10%', '5/5 50%', '5/5 50%'], approvals: [{ index: 2 }] },
  'gateway-api.yaml': {
    stepLines: ['1/10 5%', '1/10 5%', '3/7 30%', '3/7 30%', '6/4 60%', '6/4 60%'],
    peakPods: 14,
    minAvailable: 10,
  },
};

const files = readdirSync('examples').filter((name) => name.endsWith('.yaml'));

test.for(files)('examples/%s needs nothing else, and is promoted', async (file) => {
  const plan = await planText(readFileSync(`examples/${file}`, 'utf8'));
  expect({ ...plan, stepLines: stepLines(plan) }).toMatchObject({ outcome: 'promoted', ...EXPECTED[file] });
  expect(plan.notes.join()).not.toMatch(/not in the files/i);
});
