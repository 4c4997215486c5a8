import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lint } from '../../src/lint/lint.ts';
import { readInput } from '../../src/manifests/read.ts';
import { planText } from './fixtures.ts';

const FILES = ['gateway-api', 'gateway-api-rollout'].map((name) => `examples/analysis/${name}.yaml`);

test('the Gateway API templates and their Rollout have no findings', async () => {
  expect(await lint(await readInput(FILES))).toMatchObject({ findings: [], objects: 4 });
});

test('that Rollout needs nothing else, and is promoted', async () => {
  const plan = await planText(FILES.map((file) => readFileSync(file, 'utf8')).join('---\n'));
  expect(plan.outcome).toBe('promoted');
  expect(plan.notes.join()).not.toMatch(/not in the files/i);
});
