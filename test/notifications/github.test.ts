import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { Courier } from '../../src/notifications/courier.ts';
import { open } from '../controller/office.ts';
import { ECHO, mock, redirectTo } from '../providers/harness.ts';
import { APP, gitHub, HOUR_MS, NEXT_SHA, newKey, SHA } from './github-mock.ts';
import { sender } from './harness.ts';

const WHERE = { repoURLPath: 'https://github.test/shop/web.git', revisionPath: SHA };
const [status, deployment] = [{ state: 'success' }, { state: 'success' }];

async function stage({ aheadMs = 0 } = {}) {
  const { send, clock } = sender();
  const hub = await gitHub(() => clock.now() + aheadMs);
  return {
    hub,
    clock,
    send: (block: object, { message = 'hello', key = APP.privateKey, ...settings }: any = {}) =>
      send(
        'github',
        { ...hub.settings, ...settings },
        { template: { message, github: { ...WHERE, ...block } }, secrets: { key, id: `${APP.installation}\n` } },
      ),
  };
}

describe('a commit status', () => {
  test("has the template's fields, and its message as the description", async () => {
    const { hub, send } = await stage();
    const named = { state: 'pending\n', label: 'cd/{{.rollout.metadata.name}}', targetURL: 'https://serin.test/web' };
    expect(await send({ revisionPath: `${SHA}\n`, status: named }, { installationID: '$id' })).toBeUndefined();
    expect(hub.statuses).toEqual([
      { sha: SHA, state: 'pending', context: 'cd/web', target_url: 'https://serin.test/web', description: 'hello' },
    ]);
    expect(hub.deployments).toEqual([]);
  });

  test('has only as much of the message as GitHub takes', async () => {
    const { hub, send } = await stage();
    expect(await send({ status }, { message: `🚀 ${'é'.repeat(200)}` })).toBeUndefined();
    expect(hub.statuses[0].description).toBe(`${'é'.repeat(139)}…`);
  });

  test.each([
    'https://github.com/shop/web',
    'https://me:sesame@git.test:8443/shop/web.git/',
    'https://github.com/shop/web/tree/main/deploy',
    'git@github.com:shop/web.git',
    'ssh://git@github.com:22/shop/web.git',
    'shop/web',
  ])('goes to the repository in %s', async (repoURLPath) => {
    const { hub, send } = await stage();
    expect(await send({ repoURLPath, status })).toBeUndefined();
    expect(hub.statuses).toHaveLength(1);
  });

  test('follows a repository that was renamed, and is not taken as sent after a redirect that drops it', async () => {
    const { hub, send } = await stage();
    const moved = (code: number) => (request) =>
      request.url.pathname.includes('/old/') ? redirectTo(request.url.href.replace('/old/', '/web/'), code) : undefined;
    hub.intercept = moved(307);
    expect(await send({ repoURLPath: 'shop/old', status })).toBeUndefined();
    hub.intercept = moved(301);
    expect((await send({ repoURLPath: 'shop/old', status })).message).toContain('it created nothing');
    expect(hub.statuses).toHaveLength(1);
  });
});

describe('a deployment', () => {
  const states = ({ deployments }) =>
    deployments.map(({ ref, environment, statuses }) => [ref, environment, ...statuses.map(({ state }) => state)]);

  test("has the template's fields", async () => {
    const { hub, send } = await stage();
    const urls = { environmentURL: 'https://web.test/', logURL: 'https://serin.test/web' };
    const rest = { requiredContexts: ['tests'], autoMerge: true, transientEnvironment: true, reference: 'main' };
    const whole = { state: 'queued', environment: '{{.rollout.metadata.namespace}}', ...urls, ...rest };
    const block = { revisionPath: NEXT_SHA, status: { ...status, label: 'tests' }, deployment: whole };
    expect(await send(block)).toBeUndefined();
    expect(hub.deployments).toEqual([
      {
        id: 900,
        ref: 'main',
        sha: NEXT_SHA,
        environment: 'shop',
        auto_merge: true,
        required_contexts: ['tests'],
        transient_environment: true,
        statuses: [
          { state: 'queued', description: 'hello', log_url: urls.logURL, environment_url: urls.environmentURL },
        ],
      },
    ]);
  });

  test('is made once for a commit and an environment, though the commit is behind and its status is pending', async () => {
    const { hub, send } = await stage();
    await send({ status: { state: 'pending' }, deployment: { state: 'in_progress' } });
    await send({ deployment: { state: 'failure', environment: 'a&ref=b #c' } });
    await send({ revisionPath: NEXT_SHA, deployment: { state: 'queued' } });
    await send({ deployment });
    expect(states(hub)).toEqual([
      [SHA, 'production', 'in_progress', 'success'],
      [SHA, 'a&ref=b #c', 'failure'],
      [NEXT_SHA, 'production', 'queued'],
    ]);
  });

  test('of a branch is a new one once the branch has moved, or if no revision says that it has not', async () => {
    const { hub, send } = await stage();
    const reference = 'release/1.2';
    await send({ deployment: { state: 'in_progress', reference } });
    await send({ deployment: { state: 'success', reference } });
    hub.refs[reference] = NEXT_SHA;
    await send({ revisionPath: NEXT_SHA, deployment: { state: 'failure', reference } });
    await send({ revisionPath: undefined, deployment: { state: 'queued', reference } });
    expect(states(hub)).toEqual([
      [reference, 'production', 'in_progress', 'success'],
      [reference, 'production', 'failure'],
      [reference, 'production', 'queued'],
    ]);
  });

  test('is not made twice when its status is tried again', async () => {
    const { hub, send } = await stage();
    hub.intercept = ({ url }) => (url.pathname.endsWith('/statuses') ? { status: 502, text: '' } : undefined);
    expect((await send({ deployment })).retry).toBeDefined();
    hub.intercept = undefined;
    await send({ deployment });
    expect(states(hub)).toEqual([[SHA, 'production', 'success']]);
  });
});

describe("the installation's token", () => {
  test('is kept until it expires or is revoked', async () => {
    const { hub, send, clock } = await stage();
    const refused = () => hub.server.requests.length - hub.statuses.length - hub.tokens.size;
    await send({ status });
    await clock.advance(HOUR_MS / 2);
    await send({ status });
    expect(hub.tokens.size).toBe(1);
    await clock.advance(HOUR_MS / 2);
    await send({ status });
    expect([hub.tokens.size, refused()]).toEqual([2, 0]);
    for (const token of hub.tokens.keys()) hub.tokens.set(token, 0);
    await send({ status });
    expect([hub.tokens.size, refused(), hub.statuses.length]).toEqual([3, 1, 4]);
  });

  test('is not lent to a service that has the same IDs and another key', async () => {
    const { hub, send } = await stage();
    await send({ status });
    const { message } = await send({ status }, { key: newKey().privateKey });
    expect([message, hub.statuses.length]).toEqual([expect.stringContaining('appID and privateKey'), 1]);
  });

  test.each([-55_000, 55_000])("is granted though GitHub's clock is %d ms ahead", async (aheadMs) => {
    expect(await (await stage({ aheadMs })).send({ status })).toBeUndefined();
  });

  test('is in no message, fresh or kept, and goes to no other server', async () => {
    const [{ hub, send }, other] = [await stage(), await mock({ json: [] })];
    hub.intercept = ({ url, headers }) =>
      url.pathname.includes('/repos/') ? { status: 422, text: `${ECHO} ${headers.authorization}` } : undefined;
    for (const { message, quoting } of [await send({ status }), await send({ status })]) {
      expect(message).not.toContain(ECHO);
      expect(quoting).toContain(`${ECHO} Bearer *****`);
    }
    hub.intercept = ({ method }) => (method === 'GET' ? redirectTo(other.address) : undefined);
    await send({ deployment });
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});

test.each<[string, number, (now: number) => object, number]>([
  ['Retry-After', 403, () => ({ 'retry-after': '7' }), 7000],
  [
    'the time of its reset',
    403,
    (now) => ({ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.round(now / 1000) + 300}` }),
    300_000,
  ],
  ['a minute after a 403', 403, () => ({ 'x-ratelimit-remaining': '12' }), 60_000],
  ['a minute after a 429', 429, () => ({}), 60_000],
])('a rate limit is waited out: %s', async (_, code, headersAt, waitMs) => {
  const { hub, send, clock } = await stage();
  const json = { message: 'You have exceeded a secondary rate limit.' };
  hub.intercept = () => ({ status: code, headers: headersAt(clock.now()) as any, json });
  expect(Math.abs((await send({ status })).retry.afterMs - waitMs)).toBeLessThanOrEqual(500);
});

test.each<[object, object, string]>([
  [{ status }, { appID: '72' }, "401; check the service's appID and privateKey"],
  [{ status }, { installationID: '1' }, "404; check the service's installationID"],
  [{ status, repoURLPath: 'shop/other' }, {}, '404; check github.repoURLPath, and that the app is installed'],
  [{ status, revisionPath: 'a1a1a1a' }, {}, '422; check that github.revisionPath is the full SHA'],
  [{ status, revisionPath: `${SHA}#%2e` }, {}, '422; check that github.revisionPath is the full SHA'],
  [{ deployment: { ...deployment, reference: 'v9' } }, {}, '422; check that the revision or reference is'],
  [{ deployment: { ...deployment, autoMerge: true } }, {}, '202; it merged the default branch'],
  [{ deployment: { ...deployment, requiredContexts: ['tests'] } }, {}, '409; one of github.deployment.required'],
])('what GitHub refuses is given up, with a fix: %j %j', async (block, settings, words) => {
  const { message, retry } = await (await stage()).send(block, settings);
  expect([message, retry]).toEqual([expect.stringContaining(words), undefined]);
});

test('a permission that the app lacks is named', async () => {
  const { hub, send } = await stage();
  hub.permissions = [];
  expect([await send({ status }), await send({ deployment })]).toMatchObject([
    { message: 'GitHub answered 403; give the app write access to commit statuses', retry: undefined },
    { message: 'GitHub answered 403; give the app write access to deployments', retry: undefined },
  ]);
});

const { privateKey: otherType } = generateKeyPairSync('ed25519');

test.each<[string, object, object?]>([
  ['have no github.status or github.deployment', {}],
  ['github.checkRun is not supported', { status, checkRun: { name: 'a' } }],
  ['github.pullRequestComment is not supported', { pullRequestComment: { content: 'a' } }],
  ['github.status.state must render as one of', { status: { state: 'in_progress' } }],
  ['github.deployment.state must render as one of', { status, deployment: { environment: 'a' } }],
  ['github.repoURLPath must render', { status, repoURLPath: undefined }],
  ['github.repoURLPath must render', { status, repoURLPath: '{{.app.spec.source.repoURL}}' }],
  ['github.repoURLPath must render', { status, repoURLPath: 'https://me:sesame@github.com/shop' }],
  ['github.repoURLPath must render', { status, repoURLPath: 'https://github.com/../app' }],
  ['github.repoURLPath must render', { status, repoURLPath: 'shop/web?a=' }],
  ['github.revisionPath must render', { status, revisionPath: '{{.rollout.metadata.annotations.commit}}' }],
  ['github.revisionPath must render', { status, revisionPath: '..' }],
  ['github.revisionPath must render', { deployment, revisionPath: ' ' }],
  ['github.deployment.reference must render', { deployment: { ...deployment, reference: '{{.nothing}}' } }],
  ['installationID must be the number', { status }, { installationID: '../1' }],
  ['installationID refers to $absent', { status }, { installationID: '$absent' }],
  ['appID is required', { status }, { appID: undefined }],
  ['enterpriseBaseURL is not a URL', { status }, { enterpriseBaseURL: 'git.test' }],
  ["privateKey is not an app's RSA key", { status }, { key: 'sesame' }],
  ["privateKey is not an app's RSA key", { status }, { key: otherType.export({ type: 'pkcs8', format: 'pem' }) }],
])('nothing is sent, since %s: %j', async (words, block, settings) => {
  const { hub, send } = await stage();
  const { message, retry } = await send(block, settings);
  expect([message, retry, hub.server.connections]).toEqual([expect.stringContaining(words), undefined, 0]);
  expect(message).not.toContain('sesame');
});

test('a template with what GitHub is not sent still serves other services', async () => {
  const server = await mock({ text: '' });
  const template = { message: 'hello', github: { checkRun: { output: { title: 'a' } } } };
  expect(await sender().send('webhook', { url: server.address }, { template })).toBeUndefined();
  expect(server.requests).toHaveLength(1);
});

test("the manual's example tells GitHub of an update that is aborted, and of one that completes", async () => {
  const manual = readFileSync(new URL('../../docs/reference/notifications.md', import.meta.url), 'utf8');
  const keys = parse(/```yaml\n(service\.github:.*?)```/s.exec(manual)?.[1] ?? '');
  const [hub, office] = [await gitHub(), await open(undefined, {})];
  const service = `${keys['service.github']}enterpriseBaseURL: ${hub.settings.enterpriseBaseURL}`;
  office.configure({ ...keys, 'service.github': service });
  const release = (commit: string) => office.edit({ spec: { template: { metadata: { annotations: { commit } } } } });
  await office.seconds(60);
  await release(SHA);
  await office.edit({ status: { abort: true } }, 'status');
  await release(NEXT_SHA);
  await office.promote();
  // The office's clock runs ahead of any real request, so they are sent afterwards.
  const courier = new Courier({ env: {} });
  const circumstances = { clock: new VirtualClock(Date.now()), signal: new AbortController().signal };
  for (const order of office.arrived)
    await courier.send({ ...order, secrets: { 'github-privateKey': APP.privateKey } }, circumstances);
  expect(hub.statuses.map(({ sha, context, state }) => [sha, context, state])).toEqual([
    [SHA, 'rollout/web', 'pending'],
    [SHA, 'rollout/web', 'failure'],
    [NEXT_SHA, 'rollout/web', 'pending'],
    [NEXT_SHA, 'rollout/web', 'success'],
  ]);
  expect(hub.deployments).toMatchObject([
    { sha: SHA, environment: 'shop', statuses: [{ state: 'in_progress' }, { state: 'failure' }] },
    { sha: NEXT_SHA, environment: 'shop', statuses: [{ state: 'in_progress' }, { state: 'success' }] },
  ]);
});
