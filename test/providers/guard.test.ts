import { describe, expect, test } from 'vitest';
import { addressGuard } from '../../src/http/guard.ts';
import { parseRange } from '../../src/network/ranges.ts';
import { controller, mock } from './harness.ts';

// These only compare addresses. No test may connect to one that is not a mock's.
describe('the rules', () => {
  test.each([
    '169.254.0.0',
    '169.254.255.255',
    '::ffff:169.254.1.2',
    '::ffff:a9fe:102',
    'fe80::1',
    'FEBF::1%lo',
    'fd00:ec2::1',
  ])('deny %s by default', (address) => expect(addressGuard({})(address)).toBe(false));

  test.each([
    '169.253.255.255',
    '169.255.0.0',
    '10.0.0.1',
    '127.0.0.1',
    '::1',
    '::ffff:10.0.0.1',
    'fec0::1',
    'fd00::1',
  ])('permit %s by default', (address) => expect(addressGuard({})(address)).toBe(true));

  test.each([
    [{ deny: ['10.0.0.0/8'] }, '::ffff:10.1.2.3', false],
    [{ deny: ['10.0.0.0/8'] }, '169.254.1.2', false],
    [{ deny: ['::ffff:10.0.0.0/104'] }, '10.1.2.3', false],
    [{ deny: ['127.0.0.0/8'] }, '0.0.0.0', false],
    [{ deny: ['::1'] }, '::', false],
    [{ deny: ['::/0'] }, '10.1.2.3', true],
    [{ deny: ['0.0.0.0/0'] }, 'fd00::1', true],
    [{ deny: ['0.0.0.0/0'], allow: ['10.1.2.3'] }, '10.1.2.3', true],
    [{ deny: ['0.0.0.0/0'], allow: ['10.1.2.3'] }, '10.1.2.4', false],
    [{ allow: ['169.254.1.2'] }, '169.254.1.2', true],
    [{ allow: ['::/0'] }, '169.254.1.2', false],
  ])('%j say of %s: %s', (rules, address, permitted) => expect(addressGuard(rules)(address)).toBe(permitted));

  test.each(['', 'localhost', '10.0.0.0/', '10.0.0.0/33', '::/129', '10.0.0/8', '10.0.0.0/8,::1', 'fe80::1%lo'])(
    'have no range %j',
    (text) => expect(parseRange(text)).toBeUndefined(),
  );
});

describe('a denied mock gets no connection', () => {
  const deny = ['127.0.0.0/8', '::1'];

  test.each(['localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'])('as %s', async (host) => {
    const server = await mock({ json: 1 });
    for (const [scheme, insecure] of [
      ['http', false],
      ['https', false],
      ['https', true],
    ]) {
      const { error } = await controller({ deny }).measure({
        web: { url: `${scheme}://${host}:${server.port}`, insecure },
      });
      expect(error).toContain('the controller denies');
    }
    expect(server.connections).toBe(0);
  });

  test('unless it is excepted', async () => {
    const { port } = await mock({ json: 1 });
    const { measure } = controller({ deny, allow: ['127.0.0.1'] });
    expect((await measure({ web: { url: `http://localhost:${port}` } })).result).toBe(1);
  });

  test('as an OAuth2 server', async () => {
    const [issuer, server] = [await mock({}, { host: '127.0.0.2' }), await mock({})];
    const authentication = { oauth2: { tokenUrl: issuer.address, clientId: 'id', clientSecret: 'secret' } };
    const { error } = await controller({ deny: ['127.0.0.2'] }).measure({
      web: { url: server.address, authentication },
    });
    expect(error).toMatch(/the OAuth2 server .* denies 127\.0\.0\.2/);
    expect([issuer.connections, server.connections]).toEqual([0, 0]);
  });
});
