import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { rollout, yaml } from '../plan/fixtures.ts';
import { SERIN } from '../suite/program.ts';

function start(args: string[], input = '', nodeFlags: string[] = []) {
  const child = spawn(process.execPath, [...nodeFlags, ...SERIN, ...args]);
  child.stdin.end(input);
  return child;
}

async function serin(...args: Parameters<typeof start>) {
  const child = start(...args);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { stdout, stderr, code };
}

test('--version', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await serin(['--version'])).toEqual({ stdout: `${version}\n`, stderr: '', code: 0 });
});

test.for([
  [['plan', 'absent.yaml'], 'absent.yaml: no such file'],
  [['plan', '-'], '<stdin>: no Kubernetes object'],
  [['plan', '-', '--replicas', '1.5'], 'Use a whole number'],
  [['controller', '--settle-seconds', '-1'], 'Use a number of seconds'],
  [['controller', '--kubeconfig', 'absent.yaml'], 'absent.yaml'],
] as const)('%j fails with one line', async ([args, message]) => {
  const { stdout, stderr, code } = await serin([...args]);
  expect({ stdout, stderr, code }).toEqual({ stdout: '', stderr: expect.stringMatching(/^error: .*\n$/), code: 1 });
  expect(stderr).toContain(message);
});

test('plan goes on after an invalid Rollout, and exits 1', async () => {
  const input = yaml(rollout({ steps: [{ setWeight: 120 }] }), rollout({ steps: [{ setWeight: 25 }] }));
  const { stdout, code } = await serin(['plan', '-', '--replicas', '4', '-o', 'json'], input);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).rollouts).toMatchObject([
    { name: 'web', outcome: 'invalid', steps: [], problems: [{ file: '<stdin>' }] },
    {
      name: 'web',
      outcome: 'promoted',
      peakPods: 5,
      minAvailable: 3,
      steps: [{ index: 0, canary: 1, stable: 3, weight: 25 }],
    },
  ]);
});

test('plan prints a table, and does not load the Kubernetes client', async () => {
  const module = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
  const hook = `export const resolve = (name, context, next) => {
    if (name.startsWith('@kubernetes/')) throw new Error('loaded the client');
    return next(name, context);
  };`;
  const flags = [
    '--import',
    module(`import { register } from 'node:module'; register(${JSON.stringify(module(hook))});`),
  ];
  const { stdout, stderr, code } = await serin(['plan', 'examples/basic-canary.yaml', '--replicas', '3'], '', flags);
  expect([stderr, code]).toEqual(['', 0]);
  await expect(stdout).toMatchFileSnapshot('basic-canary.txt');
  expect((await serin(['controller', '--kubeconfig', 'absent.yaml'], '', flags)).stderr).toContain('loaded the client');
});

test('--play prints a line for each change into a pipe, and then the plan', async () => {
  const { stdout, code } = await serin(['plan', '-', '--play'], yaml(rollout({}, { replicas: 1 })));
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /stable 1\/1 {2}canary 0\/1 {2}traffic +0%.*stable 0\/0 {2}canary 1\/1 {2}traffic +100%.*Promoted/s,
  );
  expect(stdout).not.toContain('\x1b');
});

test('a closed pipe ends it quietly', async () => {
  const child = start(['crds']);
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]]);
});
