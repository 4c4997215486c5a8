import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { ROLLOUT } from '../notifications/cases.ts';
import { dataOf } from '../notifications/harness.ts';
import { mock } from '../providers/harness.ts';
import { serin } from './in-process.ts';

const folder = mkdtempSync(join(tmpdir(), 'serin-notifications-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, ...objects: object[]) {
  writeFileSync(
    join(folder, name),
    `\ufeff${objects.map((object) => stringify(object)).join('---\n---\n')}`.replaceAll('\n', '\r\n'),
  );
  return join(folder, name);
}

const data = dataOf({
  'service.webhook.hook': { url: '$url' },
  'template.news': { message: '{{.rollout.metadata.name}} {{.secrets.url}}', webhook: { hook: { method: 'POST' } } },
  'template.bell': { message: '{{"a\\x1b[2J\\u009b"}}' },
  'trigger.on-bad': [
    { when: "rollout.status.phase == 'Degraded'", send: ['news', 'bell'] },
    { when: 'rollout.no.such', send: ['news'] },
  ],
});
const rollout = file('rollout.yaml', ROLLOUT);
const config = file('config.yaml', ROLLOUT, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'any' }, data });
const secret = (url: string) =>
  file('secret.yaml', { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'any' }, stringData: { url } });

// There is no such kubeconfig, so a command that looked for a cluster would fail.
const run = (...args: string[]) =>
  serin(['notifications', ...args, '--config-map', config, '--kubeconfig', join(folder, 'none')]);

test('lists templates and triggers, with the stock ones', async () => {
  expect((await run('template', 'get', '-o=name')).stdout).toMatch(
    /^analysis-run-error\n.*\nnews\n.*scaling-replicaset\n$/s,
  );
  expect((await run('template', 'get', 'news')).stdout).toBe(
    'NAME  PREVIEW\nnews  {{.rollout.metadata.name}} {{.secrets.url}}\n',
  );
  expect((await run('trigger', 'get', 'on-bad')).stdout).toContain(
    "on-bad  news, bell  rollout.status.phase == 'Degraded'\n",
  );
  expect(JSON.parse((await run('trigger', 'get', '-o', 'json')).stdout)['on-rollout-paused']).toEqual([
    { send: ['rollout-paused'] },
  ]);
});

test('runs a trigger, and says why a condition cannot be evaluated', async () => {
  const { stdout, stderr } = await run('trigger', 'run', 'on-bad', rollout);
  expect(stdout).toMatch(/Degraded' +true\nrollout.no.such +false\n$/);
  expect(stderr).toContain('rollout.no is nil');
});

test('previews from files, with no secret and nothing that a terminal acts on', async () => {
  const { stdout } = await run('template', 'notify', 'news', rollout, '--secret', secret('hidden'));
  expect(parse(stdout)).toEqual({ message: 'web *****', webhook: { hook: { method: 'POST' } } });
  const bell = (await run('template', 'notify', 'bell', rollout)).stdout;
  expect(bell).toMatch(/^[ -~\n]+$/);
  expect(parse(bell)).toEqual({ message: 'a\x1b[2J\u009b' });
});

test('sends to each recipient, and fails if any is not reached', async () => {
  const { address, requests } = await mock({ text: '' });
  const { code, stderr } = await run(
    'template',
    'notify',
    'news',
    rollout,
    '--secret',
    secret(address),
    '--recipient=slack:a',
    '--recipient=hook',
  );
  expect(requests).toMatchObject([{ method: 'POST', body: `web ${address}` }]);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/sent news to hook\nerror: not sent to slack:a: there is no service "slack"/),
  ]);
});

test("shows the server's refusal, with the secret masked", async () => {
  const { address } = await mock(({ url }) => ({ status: 400, text: `no hook at ${url}` }));
  const { stderr } = await run(
    'template',
    'notify',
    'news',
    rollout,
    '--secret',
    secret(`${address}/key`),
    '--recipient=hook',
  );
  expect(stderr).toContain('the webhook answered 400: no hook at *****');
});

test.each([
  [['template', 'notify', 'nope', rollout], 'there is no template "nope"'],
  [
    ['trigger', 'run', 'on-bad', file('other.yaml', { apiVersion: 'v1', kind: 'Service', metadata: { name: 'a' } })],
    'holds no Rollout',
  ],
  [['template', 'notify', 'news', rollout, '--secret=:empty', '--recipient=hook'], 'url refers to $url'],
])('refuses %j', async (args, message) => {
  expect(await run(...args)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
});
