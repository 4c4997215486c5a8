// Programs that a kubeconfig names for its credentials, and that hang or fail.
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SERVICE } from '../../src/api/kinds.ts';
import { KubeCluster } from '../../src/cluster/kube/cluster.ts';
import { loadTarget } from '../../src/cluster/kube/kubeconfig.ts';
import { Transport } from '../../src/cluster/kube/transport.ts';

/** It prints the file `output`. While there is none it hangs, in a child of its own whose pid it adds to `hung`. */
const SCRIPT = 'cd "$(dirname "$0")"; cat output 2>/dev/null && exit; sleep 600 & echo $! >> hung; wait';

const USERS = {
  exec: (path: string) => ({ exec: { command: path } }),
  gcp: (path: string) => ({
    'auth-provider': { name: 'gcp', config: { 'cmd-path': path, 'token-key': '{.status.token}' } },
  }),
  azure: (path: string) => ({
    'auth-provider': {
      name: 'azure',
      config: { 'cmd-path': path, 'token-key': '{.status.token}', 'access-token': 'old', 'expires-on': '1' },
    },
  }),
};

async function setUp(type: keyof typeof USERS = 'exec', sharesTerminal = false) {
  const folder = mkdtempSync(join(tmpdir(), 'serin plugin-'));
  const at = (name: string) => join(folder, name);
  const refused = new Set<string | undefined>();
  const server = createServer(({ headers: { authorization } }, response) =>
    response.writeHead(refused.has(authorization) ? 401 : 200).end(JSON.stringify({ authorization })),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });
  writeFileSync(at('plugin'), `#!/bin/sh\n${SCRIPT}\n`, { mode: 0o755 });
  const config = {
    clusters: [{ name: 'one', cluster: { server: `http://127.0.0.1:${(server.address() as any).port}` } }],
    users: [{ name: 'one', user: USERS[type](at('plugin')) }],
    contexts: [{ name: 'one', context: { cluster: 'one', user: 'one' } }],
    'current-context': 'one',
  };
  writeFileSync(at('config'), JSON.stringify(config));
  const target = await loadTarget({ kubeconfig: at('config'), sharesTerminal });
  const hung = () => (existsSync(at('hung')) ? readFileSync(at('hung'), 'utf8').split('\n').filter(Boolean) : []);
  return {
    target,
    refused,
    hung,
    untilHung: (count = 1) => until(() => hung().length >= count),
    print: (status: object) => writeFileSync(at('output'), JSON.stringify({ status })),
    hang: () => rmSync(at('output')),
    connect(credentialsMs = 0) {
      const cluster = new KubeCluster(new Transport(target, { credentialsMs }));
      onTestFinished(() => cluster.close());
      const sent = async () =>
        (await cluster.get<any>({ kind: SERVICE, namespace: 'shop', name: 'web' })).authorization;
      return { sent, close: () => cluster.close() };
    },
  };
}

const until = (check: () => unknown) => vi.waitUntil(check, { timeout: 20_000, interval: 20 });

/** In a container, nobody may reap an orphan that has ended. */
function isRunning(pid: string): boolean {
  try {
    process.kill(Number(pid), 0);
    return !existsSync('/proc/self') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test.each(['exec', 'gcp', 'azure'] as const)(
  'the program of %s is killed with its children at the time limit',
  async (type) => {
    const { target, hung, untilHung, print } = await setUp(type);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const outcome = target.credentials().catch((error) => error.message);
    await untilHung();
    vi.advanceTimersByTime(25_000);
    expect(await outcome).toBe(
      'cannot get the credentials of user "one": its plugin did not finish within 25 s, and was killed',
    );
    await until(() => !hung().some(isRunning));
    print({ token: 'new' });
    expect((await target.credentials()).headers).toEqual({ authorization: 'Bearer new' });
  },
);

test('a plugin that hangs is killed when the client is closed', async () => {
  const { connect, hung, untilHung } = await setUp();
  const { sent, close } = connect();
  const outcome = sent().catch((error) => error.message);
  await untilHung();
  await close();
  expect(await outcome).toContain('the client is closed');
  await until(() => !hung().some(isRunning));
});

test('a valid token serves every connection while the plugin hangs, and each runs the plugin only once', async () => {
  const { connect, print, hang, hung, untilHung } = await setUp();
  print({ token: 'first', expirationTimestamp: '2999-01-01T00:00:00Z' });
  const [earlier, later] = [connect(), connect()];
  await earlier.sent();
  hang();
  for (const { sent } of [earlier, later, earlier, later]) expect(await sent()).toBe('Bearer first');
  await untilHung(2);
  expect(hung()).toHaveLength(2);
});

test('a new token is used once the plugin has given it', async () => {
  const { connect, print } = await setUp();
  print({ token: 'first' });
  const { sent } = connect();
  expect(await sent()).toBe('Bearer first');
  print({ token: 'second' });
  await until(async () => (await sent()) === 'Bearer second');
});

test('a plugin that can prompt a person runs again only once its token is refused', async () => {
  const { target, connect, print, refused } = await setUp('exec', true);
  const runs = vi.spyOn(target, 'credentials');
  print({ token: 'first' });
  const [earlier, later] = [connect(), connect()];
  for (const { sent } of [earlier, earlier, later, later]) await sent();
  expect(runs).toHaveBeenCalledTimes(1);
  refused.add('Bearer first');
  print({ token: 'second' });
  await expect(earlier.sent()).rejects.toMatchObject({ status: 401 });
  expect(await earlier.sent()).toBe('Bearer second');
});

test('a token that has expired is not used while the plugin runs', async () => {
  const { connect, print } = await setUp();
  print({ token: 'first', expirationTimestamp: '2000-01-01T00:00:00Z' });
  const { sent } = connect();
  await sent();
  print({ token: 'second' });
  expect(await sent()).toBe('Bearer second');
});

test('a token that was refused is not used again', async () => {
  const { connect, print, refused } = await setUp();
  print({ token: 'first' });
  const { sent } = connect(60_000);
  await sent();
  refused.add('Bearer first');
  print({ token: 'second' });
  await expect(sent()).rejects.toMatchObject({ status: 401 });
  expect([await connect().sent(), await sent()]).toEqual(['Bearer second', 'Bearer second']);
});

test.each([
  [{}, 'printed neither a token nor a certificate'],
  [{ token: 'x'.repeat(2 ** 21) }, 'printed more than 1 MiB'],
])('useless output is refused (%#)', async (status, message) => {
  const { target, print } = await setUp();
  print(status);
  await expect(target.credentials()).rejects.toThrow(message);
});

/** A request with a limit of 5 seconds, whose credentials take 4 minutes. */
async function afterSlowSignIn(isTTY: boolean) {
  const { target } = await setUp();
  const before = process.stdin.isTTY;
  process.stdin.isTTY = isTTY;
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const issued = { headers: { authorization: 'Bearer late' }, tls: {} };
  const credentials = () => new Promise<any>((resolve) => setTimeout(resolve, 240_000, issued));
  const transport = new Transport({ ...target, credentials }, { requestMs: 5000 });
  onTestFinished(() => {
    process.stdin.isTTY = before;
    vi.useRealTimers();
    return transport.close();
  });
  const outcome = transport.json({ operation: 'ask', method: 'GET', path: '/' }).catch((error) => error.message);
  vi.advanceTimersByTime(240_000);
  return outcome;
}

test("at a terminal, the time to sign in does not count toward a request's limit", async () => {
  expect(await afterSlowSignIn(true)).toEqual({ authorization: 'Bearer late' });
});

test('without a terminal, a request ends at its limit and blames the plugin', async () => {
  expect(await afterSlowSignIn(false)).toBe("Cannot ask: the kubeconfig's credential plugin did not finish within 5 s");
});
