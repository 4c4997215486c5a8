// Every server here is on loopback, which is never proxied. So the tests give them a name, and stand in for DNS.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LARGEST_REPLY_BYTES } from '../../src/http/body.ts';
import { proxyFor } from '../../src/http/proxy.ts';
import { controller, ECHO, hasOpenssl, issueCertificate, mock, stored } from './harness.ts';

const dns = vi.hoisted(() => (name) => (name === 'known.test' ? [{ address: '127.0.0.1', family: 4 }] : undefined));
vi.mock('node:dns/promises', () => ({ lookup: async (name) => dns(name) ?? Promise.reject(new Error('unknown')) }));
vi.mock('node:dns', () => ({ lookup: (name, _, done) => done(dns(name) ? null : new Error('unknown'), dns(name)) }));

const get = (url, options, more = {}) => controller(options).measure({ web: { url, ...more } });

test.each([
  ['http://a.test', { HTTP_PROXY: 'proxy.test:3128' }, 'http://proxy.test:3128'],
  ['https://a.test', { https_proxy: 'http://proxy.test' }, 'http://proxy.test'],
  ['https://a.test', { HTTP_PROXY: 'http://proxy.test' }, undefined],
  ['http://localhost:9090', { HTTP_PROXY: 'http://proxy.test' }, undefined],
  ['http://[::1]:9090', { HTTP_PROXY: 'http://proxy.test' }, undefined],
  ['http://192.0.2.7', { HTTP_PROXY: 'http://proxy.test', NO_PROXY: '.svc, 192.0.2.0/24' }, undefined],
  ['http://192.0.2.7', { HTTP_PROXY: 'http://proxy.test', NO_PROXY: '192.0.2.8' }, 'http://proxy.test'],
])('%s with %j goes by %s', (url, env, uri) => {
  expect(proxyFor(env, new URL(url))?.uri).toBe(uri);
});

test('a name that only the proxy knows goes to the proxy, even one at a denied address', async () => {
  const proxy = await mock({ json: { ok: true } });
  const options = { env: { HTTP_PROXY: proxy.address }, deny: ['127.0.0.0/8'] };
  expect(await get('http://outside.test/health', options)).toMatchObject({ result: { ok: true } });
  expect(proxy.requests.map(({ url }) => url.href)).toEqual(['http://outside.test/health']);
});

test('a name that resolves to a denied address does not reach the proxy', async () => {
  const proxy = await mock({ json: {} });
  const { error } = await get(`http://known.test:${proxy.port}`, {
    env: { HTTP_PROXY: proxy.address },
    deny: ['127.0.0.1'],
  });
  expect(error).toContain('denies 127.0.0.1');
  expect(proxy.connections).toBe(0);
});

test('a name in NO_PROXY is reached directly', async () => {
  const [proxy, server] = [await mock({ json: {} }), await mock({ json: { ok: true } })];
  const env = { HTTP_PROXY: proxy.address, NO_PROXY: '.test' };
  expect(await get(`http://known.test:${server.port}`, { env })).toMatchObject({ result: { ok: true } });
  expect(proxy.connections).toBe(0);
});

test("a proxy's reply is limited like any other", async () => {
  const proxy = await mock({ text: 'x'.repeat(LARGEST_REPLY_BYTES + 1) });
  expect((await get('http://outside.test', { env: { HTTP_PROXY: proxy.address } })).error).toContain('over the limit');
});

test.skipIf(!hasOpenssl)('https is tunnelled, and the certificate is still checked', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'serin-proxy-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { tls, authority } = issueCertificate(folder);
  const server = await mock({ json: { ok: true } }, { tls });
  const proxy = createServer().on('connect', (_, client) => {
    const onward = connect(server.port, '127.0.0.1');
    for (const socket of [client, onward]) socket.on('error', () => {});
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(onward).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const env = { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, SSL_CERT_FILE: authority };

  expect(await get('https://outside.test', { env }, { insecure: true })).toMatchObject({ result: { ok: true } });
  expect((await get('https://outside.test', { env })).error).toMatch(/another name|ERR_PRX_TLS/);
});

test('a proxy is quoted only if it was sent no password', async () => {
  const { address } = await mock({ status: 403, text: ECHO });
  const graphite = { address: 'http://unknown.test', query: 'target=a' };
  const messageBehind = async (HTTP_PROXY: string) =>
    (await stored({ graphite }, { env: { HTTP_PROXY } })).measurement.message;
  expect(await messageBehind(address)).toContain(`answered 403: ${ECHO}`);
  expect(await messageBehind(address.replace('//', '//me:sesame@'))).toMatch(
    /answered 403; .* its reason is not shown/,
  );
});
