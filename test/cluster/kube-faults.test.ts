// The client against a mock server, for what a real API server cannot be made to do, and its reading of kubeconfigs.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { inspect } from 'node:util';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { SERVICE } from '../../src/api/kinds.ts';
import { KubeCluster } from '../../src/cluster/kube/cluster.ts';
import { connect } from '../../src/cluster/kube/connect.ts';
import { readCredentials } from '../../src/cluster/kube/credentials.ts';
import { entriesOfPod } from '../../src/cluster/kube/entries.ts';
import { loadTarget } from '../../src/cluster/kube/kubeconfig.ts';
import { Transport } from '../../src/cluster/kube/transport.ts';
import { forwardProxy } from '../network/forward-proxy.ts';

const JWT = `e30.${Buffer.from('{"exp":99999999999}').toString('base64url')}.s`;
const SECRET = 'hunter2';
const EMPTY_LIST = '{"items":[],"metadata":{"resourceVersion":"1"}}';

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'serin-kube-'));
  vi.stubEnv('HOME', folder);
  vi.stubEnv('KUBECONFIG', undefined);
  vi.stubEnv('KUBERNETES_SERVICE_HOST', undefined);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

function write(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

function config(cluster: object, user: object = { token: SECRET }, name = 'one') {
  const contexts = [{ name, context: { cluster: name, user: name } }];
  return stringify({ clusters: [{ name, cluster }], users: [{ name, user }], contexts, 'current-context': name });
}

async function listen(server: any) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

async function client(text: string, limits = {}) {
  const cluster = new KubeCluster(new Transport(await loadTarget({ kubeconfig: write('config', text) }), limits));
  onTestFinished(() => cluster.close());
  return cluster;
}

async function mock(handler: RequestListener, { limits = {}, user = undefined as any, prefix = '' } = {}) {
  return client(config({ server: `http://${await listen(createServer(handler))}${prefix}` }, user), limits);
}

function watch(cluster: KubeCluster, onEvent = (_: any) => {}, signal = new AbortController().signal) {
  return cluster.watch(SERVICE, { resourceVersion: '1', signal }, onEvent);
}

/** The error as a log would show it, with its causes. */
function shown(promise: Promise<unknown>) {
  return promise.then(
    () => 'no error',
    (error) => inspect(error, { depth: null }),
  );
}

describe('requests', () => {
  test("keep the server's path prefix, name the client and reuse connections", async () => {
    const seen: any[] = [];
    const cluster = await mock(
      ({ url, headers, socket }, response) => {
        seen.push({ url, agent: headers['user-agent'], port: socket.remotePort });
        response.end(EMPTY_LIST);
      },
      { prefix: '/k8s/clusters/c-1/', limits: { credentialsMs: 0 } },
    );
    for (let count = 0; count < 10; count++) await cluster.list(SERVICE, { namespace: 'shop' });
    expect(seen[0]).toMatchObject({
      url: '/k8s/clusters/c-1/api/v1/namespaces/shop/services?limit=100',
      agent: 'serin',
    });
    expect(new Set(seen.map(({ port }) => port)).size).toBeLessThanOrEqual(2);
  });

  test.each<[string, RequestListener]>([
    ['never answers', () => {}],
    ['stalls in the body', (_, response) => response.write('{')],
  ])('give up on a server that %s', async (_, handler) => {
    const cluster = await mock(handler, { limits: { requestMs: 100 } });
    await expect(cluster.list(SERVICE)).rejects.toThrow(/^Cannot list services \(v1\) at .*no answer within 0.1 s/);
  });

  test('say so when the server is not Kubernetes', async () => {
    const cluster = await mock((_, response) => response.end('<html>'));
    await expect(cluster.list(SERVICE)).rejects.toThrow('check that this address is a Kubernetes API server');
  });
});

describe('a server that asks for a wait', () => {
  const web = { kind: SERVICE, namespace: 'shop', name: 'web' };

  async function refusing(status: number, retryAfter: string | undefined, limits = {}) {
    const seen = { requests: 0 };
    const handler: RequestListener = (_, response) => {
      seen.requests++;
      response.writeHead(status, retryAfter ? { 'retry-after': retryAfter } : {}).end('{"message":"slow down"}');
    };
    return { cluster: await mock(handler, { limits }), seen };
  }

  test.each([
    [429, '0', 11],
    [503, '0', 11],
    [429, undefined, 1],
    [429, 'soon', 1],
    [403, '0', 1],
  ])('with %i and Retry-After %s gets a read %i times', async (status, retryAfter, requests) => {
    const { cluster, seen } = await refusing(status, retryAfter);
    await expect(cluster.get(web)).rejects.toMatchObject({ status });
    expect(seen.requests).toBe(requests);
  });

  test.each<[string, (cluster: KubeCluster) => Promise<unknown>]>([
    ['a write', (cluster) => cluster.patch(web, {})],
    ['a watch', watch],
  ])('gets %s once, whose caller is told how long', async (_, send) => {
    const { cluster, seen } = await refusing(429, '3');
    await expect(send(cluster)).rejects.toMatchObject({ status: 429, retryAfterMs: 3000 });
    expect(seen.requests).toBe(1);
  });

  test.each([
    [429, 11],
    [504, 1],
  ])("with %i gets a command's write %i times", async (status, requests) => {
    const { cluster, seen } = await refusing(status, '0', { resendsWrites: true });
    await expect(cluster.patch(web, {})).rejects.toMatchObject({ status });
    expect(seen.requests).toBe(requests);
  });

  test("is not waited for beyond the request's time limit", async () => {
    const { cluster, seen } = await refusing(429, '5', { requestMs: 5000 });
    await expect(cluster.get(web)).rejects.toMatchObject({ status: 429 });
    expect(seen.requests).toBe(1);
  });

  test.each(['closed', 'stopping', 'done with the list'])('is waited for until the client is %s', async (how) => {
    const [stopping, done] = [new AbortController(), new AbortController()];
    const { cluster, seen } = await refusing(429, '3600', { stopping: stopping.signal });
    const outcome = shown(cluster.list(SERVICE, { signal: done.signal }));
    await vi.waitUntil(() => seen.requests > 0, 10_000);
    await expect(cluster.patch(web, {})).rejects.toThrow('slow down');
    if (how === 'closed') await cluster.close();
    else (how === 'stopping' ? stopping : done).abort();
    expect(await outcome).toContain('Cannot list services');
    expect(seen.requests).toBe(2);
  });
});

describe('a list of several pages', () => {
  /** The second page meets the mishap once. */
  async function listed(mishap: RequestListener) {
    const asked: string[] = [];
    const cluster = await mock((request, response) => {
      const query = new URL(request.url ?? '', 'http://mock').searchParams;
      const page = query.has('limit') ? (query.get('continue') ?? 'first') : 'all';
      if (asked.push(page) === 2) return mishap(request, response);
      const items = (page === 'all' ? ['first', 'second'] : [page]).map((name) => ({ metadata: { name } }));
      response.end(JSON.stringify({ items, metadata: { continue: page === 'first' ? 'second' : '' } }));
    });
    const { items } = await cluster.list(SERVICE);
    expect(items.map(({ metadata }) => metadata.name)).toEqual(['first', 'second']);
    return asked;
  }

  test.each<[string, RequestListener]>([
    ['is throttled', (_, response) => response.writeHead(429, { 'retry-after': '0' }).end()],
    ['loses its connection', ({ socket }) => socket.destroy()],
  ])('asks again for a page that %s', async (_, mishap) => {
    expect(await listed(mishap)).toEqual(['first', 'second', 'second']);
  });

  test('is asked for in one piece when its version has expired', async () => {
    expect(await listed((_, response) => response.writeHead(410).end())).toEqual(['first', 'second', 'all']);
  });
});

describe('open watches', () => {
  /** Each check gets the next answer: a revision, or an error status. The watches then stay open until the last. */
  async function checked(answers: (string | number)[]) {
    const urls: string[] = [];
    const stop = new AbortController();
    const handler: RequestListener = ({ url = '' }, response) => {
      if (url.includes('watch=true')) return response.flushHeaders();
      const answer = answers[urls.push(url) - 1];
      if (answer === undefined) stop.abort();
      else if (typeof answer === 'number') response.writeHead(answer).end();
      else response.end(JSON.stringify({ items: [], metadata: { resourceVersion: answer } }));
    };
    const cluster = await mock(handler, { limits: { revisionCheckMs: 10 } });
    const ends = ['9', '50'].map((resourceVersion) =>
      shown(cluster.watch(SERVICE, { resourceVersion, signal: stop.signal }, () => {})),
    );
    return { ends: await Promise.all(ends), urls };
  }

  test.each([
    ['etcd goes on', ['50', '60'], 'no error'],
    ['one check is lost, and others are refused', [500, '60', 429, 403, '60'], 'no error'],
    ['etcd is out of reach', [500, 504, 500], 'no error'],
    ['etcd is behind one of them', ['50', '49'], 'gone backwards'],
    ['etcd is back after an outage', [500, 504, '900'], 'may have missed changes'],
  ])('when %s', async (_, answers, end) => {
    const { ends, urls } = await checked(answers);
    expect(ends).toEqual([expect.stringContaining(end), expect.stringContaining(end)]);
    expect(urls[0]).toMatch(/^\/api\/v1\/namespaces\/default\/services\?limit=1&fieldSelector=/);
  });
});

test.each([
  ['a failure to get credentials is no outage of etcd', 'credentials', 'no error'],
  ['checks that time out are an outage of etcd', 'silence', 'may have missed changes'],
])('%s', async (_, fault, end) => {
  const stop = new AbortController();
  let [faults, answers] = [0, 0];
  const handler: RequestListener = ({ url = '' }, response) => {
    if (url.includes('watch=true')) return response.flushHeaders();
    if (fault === 'silence' && faults-- > 0) return;
    if (++answers > 2) stop.abort();
    response.end(EMPTY_LIST);
  };
  const server = new URL(`http://${await listen(createServer(handler))}`);
  const credentials = async () => {
    if (fault === 'credentials' && faults-- > 0) throw new Error('the plugin failed');
    return { headers: {}, tls: {} };
  };
  const limits = { revisionCheckMs: 10, credentialsMs: 0, requestMs: 1000 };
  const cluster = new KubeCluster(new Transport({ server, proxy: undefined, credentials }, limits));
  onTestFinished(() => cluster.close());
  const onOpen = () => {
    [faults, answers] = [2, 0];
  };
  const watching = cluster.watch(SERVICE, { resourceVersion: '1', signal: stop.signal, onOpen }, () => {});
  expect(await shown(watching)).toContain(end);
  expect(faults).toBeLessThan(0);
});

describe('a watch', () => {
  test.each([
    [200, 1],
    [429, 0],
  ])('that is answered with %i is reported as open %i times', async (status, times) => {
    const cluster = await mock((_, response) => response.writeHead(status).end());
    const onOpen = vi.fn();
    await shown(
      cluster.watch(SERVICE, { resourceVersion: '1', signal: new AbortController().signal, onOpen }, () => {}),
    );
    expect(onOpen).toHaveBeenCalledTimes(times);
  });

  const bookmark = '{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"7"}}}\n';

  test('asks for a timeout, and ends by itself when the connection falls silent', async () => {
    let url = '';
    const handler: RequestListener = (request, response) => {
      url = request.url ?? '';
      response.write(`${bookmark}{"type":"ADD`);
    };
    const events: unknown[] = [];
    await watch(await mock(handler, { limits: { silenceMs: 500 } }), (event) => events.push(event));
    expect(url).toMatch(/timeoutSeconds=[3-6]\d\d/);
    expect(events).toEqual([{ type: 'BOOKMARK', resourceVersion: '7' }]);
  });

  test('rejects when it never opens', async () => {
    await expect(watch(await mock(() => {}, { limits: { requestMs: 100 } }))).rejects.toThrow('no answer');
  });

  test('reports nothing after it is aborted', async () => {
    const control = new AbortController();
    const onEvent = vi.fn(() => control.abort());
    await watch(await mock((_, response) => response.write(bookmark.repeat(3))), onEvent, control.signal);
    expect(onEvent).toHaveBeenCalledOnce();
  });

  test("rejects with its listener's own error, which is no fault of the connection", async () => {
    const fault = new TypeError('in the listener');
    const onEvent = vi.fn(() => {
      throw fault;
    });
    await expect(watch(await mock((_, response) => response.write(bookmark.repeat(2))), onEvent)).rejects.toBe(fault);
    expect(onEvent).toHaveBeenCalledOnce();
  });

  test('resolves when it is aborted before it opens', async () => {
    const control = new AbortController();
    await expect(watch(await mock(() => control.abort()), undefined, control.signal)).resolves.toBeUndefined();
  });

  test('ends when the client is closed, which then refuses requests', async () => {
    const cluster = await mock((_, response) => response.write(bookmark));
    await watch(cluster, () => void cluster.close());
    await expect(cluster.list(SERVICE)).rejects.toThrow('the client is closed');
  });
});

describe('credentials', () => {
  test('follow a rotated token without waiting for a 401', async () => {
    const seen: unknown[] = [];
    const handler: RequestListener = ({ headers }, response) => {
      seen.push(headers.authorization);
      response.end(EMPTY_LIST);
    };
    const cluster = await mock(handler, { user: { token: 'stale', tokenFile: 'token' }, limits: { credentialsMs: 0 } });
    for (const token of ['first', 'second']) {
      write('token', token);
      await cluster.list(SERVICE);
    }
    expect(seen).toEqual(['Bearer first', 'Bearer second']);
  });

  const hasOpenssl = spawnSync('openssl', ['version']).status === 0;
  test.runIf(hasOpenssl || process.env.CI)('follow a rotated client certificate (needs openssl)', async () => {
    const issue = (name: string) => {
      const flags = 'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj'.split(' ');
      execFileSync('openssl', [...flags, `/CN=${name}`], { cwd: folder, stdio: 'ignore' });
      return { cert: readFileSync(join(folder, 'cert')), key: readFileSync(join(folder, 'key')) };
    };
    const seen: unknown[] = [];
    const options = { ...issue('server'), requestCert: true, rejectUnauthorized: false };
    const server = createTlsServer(options, ({ socket }: any, response) => {
      seen.push(socket.getPeerCertificate().subject.CN);
      response.end(EMPTY_LIST);
    });
    const entry = { server: `https://${await listen(server)}`, 'insecure-skip-tls-verify': true };
    const user = { 'client-certificate': 'cert', 'client-key': 'key' };
    const cluster = await client(config(entry, user), { credentialsMs: 0 });
    for (const name of ['first', 'second']) {
      issue(name);
      await cluster.list(SERVICE);
    }
    const whole = readFileSync(join(folder, 'key'), 'utf8');
    write('key', String(options.key));
    await expect(cluster.list(SERVICE)).rejects.toThrow('mismatch');
    write('key', whole);
    await cluster.list(SERVICE);
    expect(seen).toEqual(['first', 'second', 'second']);
  });

  test('stay out of errors', async () => {
    const echo: RequestListener = ({ headers }, response) =>
      response.writeHead(502).end(`Bad ${headers.authorization}`);
    const exec = { command: process.execPath, args: ['-p', `'${SECRET}'`] };
    const badProxy = config({ server: 'https://unused.invalid', 'proxy-url': `ftp://me:${SECRET}@unused.invalid` });
    const errors = [
      await shown((await mock(echo)).list(SERVICE)),
      await shown((await mock(echo, { user: { exec } })).list(SERVICE)),
      await shown((await mock(echo, { user: { token: `${SECRET}\nx` } })).list(SERVICE)),
      await shown(client(`users:\n- user: {token: ${SECRET}]\n`)),
      await shown(client(badProxy)),
    ];
    const causes = [
      'Bad Bearer [redacted]',
      'did not print JSON',
      'authorization',
      'invalid YAML at line 2',
      'proxy-url',
    ];
    expect(errors).toEqual(causes.map((cause) => expect.stringContaining(cause)));
    expect(errors.join()).not.toContain(SECRET);
  });
});

describe('the choice of cluster', () => {
  const named = (name: string) => config({ server: `https://${name}.invalid` }, {}, name);
  const host = async (options = {}) => (await loadTarget(options)).server.host;

  test('is refused when nothing names one', async () => {
    await expect(connect()).rejects.toThrow('Pass --kubeconfig FILE or set KUBECONFIG');
  });

  test('is the one around the pod, unless a kubeconfig is named', async () => {
    vi.stubEnv('KUBERNETES_SERVICE_HOST', 'around.invalid');
    vi.stubEnv('KUBERNETES_SERVICE_PORT', '6443');
    expect(await host()).toBe('around.invalid:6443');
    await expect(host({ kubeconfig: join(folder, 'absent') })).rejects.toThrow(/^Cannot read kubeconfig .*absent/);
    vi.stubEnv('KUBECONFIG', join(folder, 'absent'));
    await expect(host()).rejects.toThrow(/^Cannot read kubeconfig .*absent/);
  });

  test('in a pod, is reached through HTTPS_PROXY unless NO_PROXY has its address', async () => {
    const env = { KUBERNETES_SERVICE_HOST: '192.0.2.1', KUBERNETES_SERVICE_PORT: '443', HTTPS_PROXY: 'proxy.test' };
    for (const [name, value] of Object.entries({ ...env, NO_PROXY: '.svc' })) vi.stubEnv(name, value);
    expect((await loadTarget({})).proxy?.url.host).toBe('proxy.test');
    vi.stubEnv('NO_PROXY', '.svc,192.0.2.0/24');
    expect((await loadTarget({})).proxy).toBeUndefined();
  });

  test('without TLS, is asked and watched through HTTP_PROXY with no tunnel', async () => {
    const server = createServer(({ url }, response) =>
      response.end(url?.includes('watch') ? '{"type":"ADDED","object":{"metadata":{"name":"web"}}}\n' : EMPTY_LIST),
    );
    const proxy = await forwardProxy(Number((await listen(server)).split(':')[1]));
    onTestFinished(proxy.close);
    vi.stubEnv('HTTP_PROXY', proxy.address);
    const cluster = await client(config({ server: 'http://api.test:8080' }));
    const events: any[] = [];
    await cluster.list(SERVICE);
    await watch(cluster, (event) => events.push(event));
    expect(proxy.asked[0]).toBe('GET http://api.test:8080/api/v1/services?limit=100');
    expect(events).toMatchObject([{ object: { metadata: { name: 'web' } } }]);
  });

  test("in a pod, reads its account's token, authority and namespace", async () => {
    vi.stubEnv('KUBERNETES_SERVICE_HOST', 'fd00::1');
    vi.stubEnv('KUBERNETES_SERVICE_PORT', '443');
    for (const name of ['token', 'ca.crt', 'namespace']) write(name, `its ${name}`);
    const { clusters, users, contexts } = entriesOfPod(folder);
    expect([clusters[0].server, contexts[0].namespace]).toEqual(['https://[fd00::1]:443', 'its namespace']);
    expect(await readCredentials(clusters[0], users[0])).toEqual({
      headers: { authorization: 'Bearer its token' },
      tls: { ca: Buffer.from('its ca.crt'), rejectUnauthorized: true },
    });
  });

  test.for([
    [{ username: 'a', password: 'b' }, { authorization: 'Basic YTpi' }],
    [{ 'auth-provider': { name: 'gcp', config: { 'access-token': 't' } } }, { authorization: 'Bearer t' }],
    [{ 'auth-provider': { name: 'azure', config: { 'access-token': 't' } } }, { authorization: 'Bearer t' }],
    [{ 'auth-provider': { name: 'oidc', config: { 'id-token': JWT } } }, { authorization: `Bearer ${JWT}` }],
  ])('a user %j sends %j', async ([user, headers]) => {
    const target = await loadTarget({ kubeconfig: write('config', config({ server: 'https://a.invalid' }, user)) });
    expect((await target.credentials()).headers).toEqual(headers);
  });

  test("merges $KUBECONFIG's files, of which the first wins", async () => {
    const shadowed = config({ server: 'https://shadowed.invalid' }, {}, 'a');
    const files = [
      join(folder, 'absent'),
      write('0', ''),
      write('1', named('a')),
      write('2', shadowed),
      write('3', named('b')),
    ];
    vi.stubEnv('KUBECONFIG', files.join(delimiter));
    expect(await host()).toBe('a.invalid');
    expect(await host({ context: 'b' })).toBe('b.invalid');
  });

  test('reads a file with a BOM and CRLF', async () => {
    expect(await host({ kubeconfig: write('config', `\uFEFF${named('a').replaceAll('\n', '\r\n')}`) })).toBe(
      'a.invalid',
    );
  });

  test('names a missing context, cluster or user', async () => {
    const without = (from: string, to: string) => host({ kubeconfig: write('config', named('a').replace(from, to)) });
    await expect(without('current-context: a', 'current-context: x')).rejects.toThrow(/no context "x".*one of: a/);
    await expect(without('current-context: a', '')).rejects.toThrow('no current-context');
    await expect(without('cluster: a', 'cluster: x')).rejects.toThrow('names cluster "x", which is not defined');
    await expect(without('user: a', 'user: x')).rejects.toThrow('names user "x", which is not defined');
  });
});
