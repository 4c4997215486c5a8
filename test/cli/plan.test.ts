import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { autoscaler, rollout, weights, yaml } from '../plan/fixtures.ts';
import { serin } from './in-process.ts';

const EXAMPLE = 'examples/basic-canary.yaml';

async function serinPlan(...args: string[]) {
  const result = await serin(['plan', ...args]);
  const code = process.exitCode ?? result.code;
  process.exitCode = undefined;
  return { ...result, code };
}

test.for([
  [['--abort-at', '1'], 0, { outcome: 'aborted', whatIf: { type: 'abort', step: 1 } }],
  [['--abort-at', '4'], 1, { outcome: 'promoted', whatIf: { at: null } }],
  [['--fail-at', '0'], 0, { outcome: 'promoted', whatIf: { type: 'failedAnalysis', step: 0 } }],
  [['--never-starts'], 0, { outcome: 'stalled', whatIf: { type: 'neverStarts' } }],
  [['--scale-at', '2:4'], 0, { end: { canary: 4 }, whatIf: { type: 'scale', step: 2, replicas: 4 } }],
  [['--update-at', '0'], 0, { steps: { length: 5 }, whatIf: { type: 'secondUpdate', step: 0 } }],
  [['--abort-at', 'step-2'], 0, { whatIf: { type: 'abort', step: 1 }, steps: [{ index: 0 }, { index: 1 }] }],
  [['--fail-at', 'step-1'], 0, { whatIf: { type: 'failedAnalysis', step: 0 } }],
  [['--scale-at', 'step-3:20'], 0, { whatIf: { type: 'scale', step: 2, replicas: 20 } }],
  [['--update-at', 'step-4'], 0, { whatIf: { type: 'secondUpdate', step: 3 } }],
  [['--pod-startup', '1m30s', '--replicas', '2..3'], 0, { podStartupSeconds: 90, range: { min: 2, max: 3 } }],
] as const)('%j exits with %i', async ([flags, expectedCode, expected]) => {
  const { stdout, code } = await serinPlan(EXAMPLE, '-o', 'json', ...flags);
  expect([code, JSON.parse(stdout).rollouts]).toMatchObject([expectedCode, [expected]]);
});

test.for([
  [[], 'nothing to plan'],
  [[EXAMPLE, '--live', 'web'], 'leave out the files'],
  [[EXAMPLE, '--abort-at', '1', '--never-starts'], 'cannot be used with'],
  [[EXAMPLE, '--abort-at', 'last'], 'Use step-N'],
  [[EXAMPLE, '--abort-at', 'step-0'], 'The first step is step-1'],
  [[EXAMPLE, '--scale-at', 'step-0:4'], 'The first step is step-1'],
  [[EXAMPLE, '--scale-at', '40'], 'such as step-3:20'],
  [[EXAMPLE, '--replicas', '9..3'], 'a range such as 3..20'],
  [[EXAMPLE, '--pod-startup', 'slow'], 'Use a duration'],
] as const)('%j is refused', async ([args, message]) => {
  expect(await serinPlan(...args)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
});

test.for([
  [
    ['--abort-at', 'step-3'],
    'What if someone aborts at the end of step 3, "setWeight 50"?',
    '✗ Aborted. It stops after step 3.',
  ],
  [
    ['--abort-at', '3'],
    'What if someone aborts at the end of step 4, "pause 10m"?',
    '✗ Aborted. It stops after step 4.',
  ],
  [
    ['--scale-at', 'step-1:4'],
    'What if it is scaled to 4 replicas at the start of step 1, "setWeight 10"?',
    '✓ Promoted.',
  ],
  [
    ['--fail-at', 'step-1'],
    'What if every measurement fails from the start of step 1, "setWeight 10"?',
    '✗ Not caught.',
  ],
  [
    ['--update-at', 'step-9'],
    'What if a second update comes at the end of step 9?',
    '✗ The what-if never happens. There is no step 9. The last is step-4.',
  ],
] as const)('the heading of %j names the step', async ([flags, heading, verdict]) => {
  const { stdout } = await serinPlan(EXAMPLE, ...flags);
  expect(stdout.split('\n')[2]).toBe(heading);
  expect(stdout).toContain(`\n${verdict}`);
  expect(stdout).toMatch(/^ {2}1 {2}setWeight 10 /m);
});

test('Markdown has the heading too', async () => {
  const { stdout } = await serinPlan(EXAMPLE, '--abort-at', 'step-3', '-o', 'markdown');
  expect(stdout).toContain('\nWhat if someone aborts at the end of step 3, `setWeight 50`?\n');
});

test('in a folder, each Rollout takes the objects that are nearest to it', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'serin-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = {
    'production/hpa.yaml': autoscaler(20, 20),
    'production/web.yaml': rollout({ steps: weights(50) }),
    'staging/hpa.yaml': autoscaler(2, 2),
    'staging/web.yaml': rollout({ steps: weights(50) }),
  };
  for (const [name, object] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), yaml(object));
  }
  const { rollouts } = JSON.parse((await serinPlan(folder, '-o', 'json')).stdout);
  expect(rollouts.map(({ range }) => range.max)).toEqual([20, 2]);
});
