import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { Expiring } from '../../src/http/credentials.ts';
import { controller, fakeAwsIdentity, measure, mock, type Respond, type Seen } from './harness.ts';
import { expectSigned } from './signature.ts';

const SCALAR = { json: { status: 'success', data: { resultType: 'scalar', result: [1, '1'] } } };

function prometheus(address: string, authentication: object) {
  return { prometheus: { address, query: 'a + b', authentication } };
}

test('the empty objects that Go clients write are no authentication', async () => {
  const { address, requests } = await mock(SCALAR);
  expect((await measure(prometheus(address, { basicAuth: {}, oauth2: { scopes: [] }, sigv4: {} }))).result).toBe(1);
  expect(requests[0]?.headers.authorization).toBeUndefined();
});

test.each([
  [{ basicAuth: { username: 'me' } }, 'needs both a username and a password'],
  [{ oauth2: { clientId: 'me' } }, 'needs a tokenUrl, a clientId and a clientSecret'],
  [{ basicAuth: { username: 'me' }, oauth2: { clientId: 'me' } }, 'has basicAuth and oauth2; keep one'],
  [{ sigv4: { profile: 'me' } }, 'needs a region'],
])('%j is refused', async (authentication, error) => {
  expect((await measure(prometheus((await mock(SCALAR)).address, authentication))).error).toContain(error);
});

test('only so many credentials are kept', () => {
  const kept = new Expiring<number>();
  for (let n = 0; n <= 256; n++) kept.set(n, n, Infinity);
  expect([0, 1, 256].map((n) => kept.get(n, 0))).toEqual([undefined, 1, 256]);
});

describe('OAuth2', () => {
  async function setUp({ issue, serve = SCALAR }: { issue?: Respond; serve?: Respond } = {}) {
    let issued = 0;
    const issuer = await mock(issue ?? (() => ({ json: { access_token: `token-${++issued}`, expires_in: 3600 } })));
    const server = await mock(serve);
    const own = controller();
    const oauth2 = { tokenUrl: issuer.address, clientId: 'my:id', clientSecret: 'a b&c', scopes: ['read', 'all'] };
    const ask = (changes = {}) => own.measure(prometheus(server.address, { oauth2: { ...oauth2, ...changes } }));
    const bearers = () => server.requests.map(({ headers }) => headers.authorization?.replace('Bearer token-', ''));
    return { ...own, ask, bearers, issuer, server, oauth2 };
  }

  test('asks as RFC 6749 says, for a web metric too, and conceals the token', async () => {
    const { measure, issuer, server, oauth2, bearers, concealed } = await setUp();
    await measure({ web: { url: server.address, authentication: { oauth2 } } });
    const headers = { authorization: `Basic ${btoa('my%3Aid:a+b%26c')}` };
    expect(issuer.requests).toMatchObject([
      { method: 'POST', headers, body: 'grant_type=client_credentials&scope=read+all' },
    ]);
    expect(bearers()).toEqual(['1']);
    expect([...concealed]).toEqual(expect.arrayContaining(['token-1', 'a b&c']));
  });

  test('reuses a token until just before it expires, and conceals it each time', async () => {
    const { ask, clock, bearers, concealed } = await setUp();
    for (const seconds of [3589, 1, 0]) {
      concealed.clear();
      await ask();
      expect(concealed).toContain(`token-${bearers().at(-1)}`);
      await clock.advance(seconds * 1000);
    }
    expect(bearers()).toEqual(['1', '1', '2']);
  });

  test('shares no token with other settings', async () => {
    const { ask, bearers } = await setUp();
    for (const changes of [{}, { clientSecret: 'guess' }, { scopes: [] }, {}]) await ask(changes);
    expect(bearers()).toEqual(['1', '2', '3', '1']);
  });

  test('replaces a revoked token, once', async () => {
    let valid = 'Bearer token-1';
    const { ask, bearers } = await setUp({
      serve: ({ headers }) => (headers.authorization === valid ? SCALAR : { status: 401 }),
    });
    await ask();
    valid = 'Bearer token-2';
    expect((await ask()).result).toBe(1);
    valid = 'none';
    expect((await ask()).error).toContain('answered 401; check the credentials');
    expect(bearers()).toEqual(['1', '1', '2', '2', '3']);
  });

  test('puts the secret in the form for a server that takes no header', async () => {
    const inForm = ({ body }: Seen) => new URLSearchParams(body).get('client_secret') === 'a b&c';
    const granted = { json: { access_token: 'token-1', expires_in: '60' } };
    const { ask } = await setUp({ issue: (request) => (inForm(request) ? granted : { status: 400 }) });
    expect((await ask()).result).toBe(1);
  });

  test.each([
    [
      { status: 401, json: { error: 'invalid_client', error_description: 'a b&c' } },
      /401: invalid_client; check the credentials$/,
    ],
    [{ json: { token: 'x' } }, /does not follow its API at access_token/],
  ])('reports %j and asks no further', async (issue, error) => {
    const { ask, server } = await setUp({ issue });
    expect((await ask()).error).toMatch(error);
    expect(server.connections).toBe(0);
  });
});

describe('SigV4', () => {
  let folder: string;

  beforeEach(() => {
    folder = fakeAwsIdentity();
  });

  const region = 'eu-west-1';
  const roleArn = 'arn:aws:iam::123456789012:role/metrics';

  test('signs a POST, and the GET that replaces it', async () => {
    const { address, requests } = await mock(({ method }) => (method === 'GET' ? SCALAR : { status: 405 }));
    expect((await measure(prometheus(`${address}/workspaces/ws-1`, { sigv4: { region } }))).result).toBe(1);
    expect(requests).toHaveLength(2);
    for (const request of requests) expectSigned(request, 'AKIDFAKE', 'fake-secret');
  });

  test("signs with a profile's keys", async () => {
    writeFileSync(join(folder, 'credentials'), '[team]\naws_access_key_id=AKIDTEAM\naws_secret_access_key=team-secret');
    const { address, requests } = await mock(SCALAR);
    await measure(prometheus(address, { sigv4: { region, profile: 'team' } }));
    expectSigned(requests[0] as Seen, 'AKIDTEAM', 'team-secret');
  });

  test('assumes a role once, and conceals its token', async () => {
    const keys = '<AccessKeyId>ASIAROLE</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey>';
    const session = '<SessionToken>role-token</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>';
    const result = `<AssumeRoleResult><Credentials>${keys}${session}</Credentials></AssumeRoleResult>`;
    const sts = await mock({ text: `<AssumeRoleResponse>${result}</AssumeRoleResponse>` });
    vi.stubEnv('AWS_ENDPOINT_URL', sts.address);
    const { address, requests } = await mock(SCALAR);
    const { measure, concealed } = controller();
    for (const _ of [1, 2]) await measure(prometheus(address, { sigv4: { region, roleArn } }));
    expect(sts.requests.map(({ body }) => new URLSearchParams(body).get('RoleArn'))).toEqual([roleArn]);
    expectSigned(requests[1] as Seen, 'ASIAROLE', 'role-secret');
    expect(requests[1]?.headers['x-amz-security-token']).toBe('role-token');
    expect(concealed).toContain('role-token');
  });

  test("gives only the code of AWS's refusal", async () => {
    const error = '<Error><Code>AccessDenied</Code><Message>echoed request</Message></Error>';
    const sts = await mock({ status: 403, text: `<ErrorResponse>${error}</ErrorResponse>` });
    vi.stubEnv('AWS_ENDPOINT_URL', sts.address);
    const outcome = await measure(prometheus((await mock(SCALAR)).address, { sigv4: { region, roleArn } }));
    expect(outcome.error).toMatch(/^could not get AWS credentials \(AccessDenied\); check/);
  });
});
