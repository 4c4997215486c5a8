// Every server here is on loopback, which is never proxied. So the tests give them a name, and stand in for DNS.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { confirmAlbWeights } from '../../src/controllers/rollout/alb-prober.ts';
import { LARGEST_REPLY_BYTES } from '../../src/http/body.ts';
import { MockElb } from '../controller/alb-mock.ts';
import { forwardProxy } from '../network/forward-proxy.ts';
import { controller, ECHO, fakeAwsIdentity, hasOpenssl, issueCertificate, mock, stored } from './harness.ts';

const dns = vi.hoisted(() => (name) => (name === 'known.test' ? [{ address: '127.0.0.1', family: 4 }] : undefined));
vi.mock('node:dns/promises', () => ({ lookup: async (name) => dns(name) ?? Promise.reject(new Error('unknown')) }));
vi.mock('node:dns', () => ({ lookup: (name, _, done) => done(dns(name) ? null : new Error('unknown'), dns(name)) }));

const get = (url, options, more = {}) => controller(options).measure({ web: { url, ...more } });

async function proxyTo(port: number, credentials?: string) {
  const proxy = await forwardProxy(port, credentials);
  onTestFinished(proxy.close);
  return proxy;
}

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
  const env = { HTTPS_PROXY: (await proxyTo(server.port)).address, SSL_CERT_FILE: authority };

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

describe('AWS, whose mocks have names that only the proxy knows,', () => {
  const roleArn = 'arn:aws:iam::123456789012:role/metrics';
  const keys =
    '<AccessKeyId>ASIAROLE</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>' +
    '<SessionToken>token</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>';
  const sts = ({ body }) => {
    const action = new URLSearchParams(body).get('Action');
    return {
      text: `<${action}Response><${action}Result><Credentials>${keys}</Credentials></${action}Result></${action}Response>`,
    };
  };
  const stub = (env: object) => {
    for (const [name, value] of Object.entries({ NO_PROXY: '', no_proxy: '', ...env })) vi.stubEnv(name, value);
  };

  /** The identity of a pod on EKS, in place of keys. Its STS is behind HTTPS_PROXY. */
  async function webIdentity() {
    const folder = fakeAwsIdentity();
    const { tls, authority } = issueCertificate(folder, 'DNS:sts.test');
    const server = await mock(sts, { tls });
    const proxy = await proxyTo(server.port);
    writeFileSync(join(folder, 'token'), 'web-token');
    stub({
      AWS_ACCESS_KEY_ID: undefined,
      AWS_SECRET_ACCESS_KEY: undefined,
      AWS_ROLE_ARN: roleArn,
      AWS_WEB_IDENTITY_TOKEN_FILE: join(folder, 'token'),
      AWS_ENDPOINT_URL_STS: 'https://sts.test',
      HTTPS_PROXY: proxy.address,
      SSL_CERT_FILE: authority,
    });
    return { proxy, actions: () => server.requests.map(({ body }) => new URLSearchParams(body).get('Action')) };
  }

  const askAlb = (region: string) => {
    const hostname = `web-1.${region}.elb.amazonaws.com`;
    const targetGroups = [{ service: 'stable', resource: 'shop/web-stable:80', weight: 100 }];
    return confirmAlbWeights({ hostname, targetGroups }, new AbortController().signal);
  };

  test.skipIf(!hasOpenssl)("gives a pod's identity, and then a role", async () => {
    const { proxy, actions } = await webIdentity();
    const { address, requests } = await mock({
      json: { status: 'success', data: { resultType: 'scalar', result: [0, '1'] } },
    });
    const authentication = { sigv4: { region: 'us-east-1', roleArn } };
    expect(await controller().measure({ prometheus: { address, query: 'up', authentication } })).toMatchObject({
      result: 1,
    });
    expect(actions()).toEqual(['AssumeRoleWithWebIdentity', 'AssumeRole']);
    expect(proxy.asked).toContain('CONNECT sts.test:443');
    expect(requests[0]?.headers.authorization).toContain('ASIAROLE');
  });

  test('gives metrics from CloudWatch', async () => {
    fakeAwsIdentity();
    const series = { Id: 'a', Label: 'a', StatusCode: 'Complete', Timestamps: [1], Values: [2] };
    const proxy = await proxyTo((await mock({ json: { MetricDataResults: [series] } })).port);
    const env = {
      AWS_REGION: 'eu-west-1',
      AWS_ENDPOINT_URL_CLOUDWATCH: 'http://monitoring.test',
      HTTP_PROXY: proxy.address,
    };
    const outcome = await controller({ env }).measure({
      cloudWatch: { metricDataQueries: [{ id: 'a', expression: 'b' }] },
    });
    expect([outcome.value, proxy.asked]).toEqual(['[[2]]', ['POST http://monitoring.test/']]);
  });

  test.skipIf(!hasOpenssl)("confirms a load balancer's weights", async () => {
    const { actions } = await webIdentity();
    const elb = new MockElb();
    elb.balancers = { 'web-1.eu-west-2.elb.amazonaws.com': [[{ 'shop/web-stable:80': 100 }]] };
    const proxy = await proxyTo(Number(new URL(await elb.start()).port));
    onTestFinished(() => elb.stop());
    stub({ AWS_ENDPOINT_URL: 'http://elb.test', HTTP_PROXY: proxy.address });
    expect(await askAlb('eu-west-2')).toMatchObject({ confirmed: true });
    expect([actions(), proxy.asked[0]]).toEqual([['AssumeRoleWithWebIdentity'], 'POST http://elb.test/']);
    expect(elb.signatures[0]).toContain('ASIAROLE');
  });

  test('is not blamed when the proxy refuses', async () => {
    fakeAwsIdentity();
    const { host } = await proxyTo((await mock({})).port, 'me:other');
    stub({ AWS_ENDPOINT_URL: 'https://aws.test', HTTPS_PROXY: `me:sesame@${host}` });
    const authentication = { sigv4: { region: 'us-east-1', roleArn } };
    const { measurement } = await stored({
      prometheus: { address: (await mock({})).address, query: 'up', authentication },
    });
    for (const { message } of [measurement, await askAlb('eu-west-3')]) {
      expect(message).toContain(
        `the proxy at ${host}, which HTTPS_PROXY names; to go directly, add aws.test to NO_PROXY`,
      );
      expect(message).not.toContain('sesame');
    }
  });
});
