// Against a mock that follows the models in Wavefront's API client.
import { describe, expect, test } from 'vitest';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { type Answer, controller, failing, hasOpenssl, mock, parametersOf, trustedCertificate } from './harness.ts';
import { CREDENTIAL, describeProvider } from './suite.ts';

const NOW = 1_900_000_000;
const chart = (...series: number[][][]) => ({ json: { query: 'q', timeseries: series.map((data) => ({ data })) } });
const secrets = { 'controller/wavefront-api-tokens': { 'other.test': 'not-this', '127.0.0.1': `${CREDENTIAL}\n` } };
const at = (address: string) => ({ wavefront: { address: new URL(address).host, query: 'ts("a", b=c&d)' } });

describe.skipIf(!hasOpenssl)('over TLS', () => {
  const { tls, env }: any = hasOpenssl ? trustedCertificate() : {};

  describeProvider('Wavefront', {
    at: (address) => ({ provider: at(address), secrets, env }),
    tls,
    good: chart([[NOW, 0.25]]),
    empty: {
      answer: { json: { query: 'q', warnings: 'No metrics matching' } },
      ...failing('no data; its warnings are not shown'),
    },
    failure: (message) => ({ status: 400, json: { message } }),
    timeoutSeconds: 30,
    skip: { 'keeps credentials in the address out of its errors': 'its address is only a host' },
  });

  const { measure } = controller({ env }, new VirtualClock(NOW * 1000 + 500));

  async function ask(answer: Answer) {
    const { address, requests } = await mock(answer, { tls });
    return { outcome: await measure(at(address), { secrets }), requests };
  }

  test("asks for the present, with the host's own token", async () => {
    const { requests } = await ask(chart());
    const headers = { authorization: `Bearer ${CREDENTIAL}` };
    expect(requests).toMatchObject([{ method: 'GET', url: { pathname: '/api/v2/chart/api' }, headers }]);
    const window = { s: `${NOW}000`, e: `${NOW}000`, g: 's' };
    expect(parametersOf(requests[0])).toEqual({ q: 'ts("a", b=c&d)', ...window, p: '1', i: 'true' });
  });

  const [early, near, late] = [
    [NOW - 60, 1],
    [NOW - 2, 0.956],
    [NOW + 30, 3],
  ] as [number[], number[], number[]];

  test.each([
    ['the nearest point', chart([early, near, late]), { result: 0.956, value: '0.96', metadata: { drift: '-2' } }],
    [
      'two series',
      chart([early], [late]),
      {
        result: [1, 3],
        value: '[1.00,3.00]',
        metadata: { timestamps: `[${NOW - 60},${NOW + 30}]`, drift: '[-60,30]' },
      },
    ],
    ['two series, one with no point', chart([], [late]), { result: [3] }],
    ['one series with no point', chart([]), failing('gives no data')],
    [
      'a warning',
      { json: { ...chart([near]).json, warnings: 'slow' } },
      { metadata: { warnings: expect.stringContaining('not shown') } },
    ],
    ['an error under 200', { json: { ...chart([near]).json, errorMessage: 'timed out' } }, failing('timed out')],
    ['pushback', { status: 406 }, { type: 'pending' }],
  ])('reads %s', async (_, answer, expected) => expect((await ask(answer)).outcome).toMatchObject(expected));

  test('asks no host that has no token', async () => {
    const server = await mock(chart(), { tls, host: '127.0.0.2' });
    expect(await measure(at(server.address), { secrets })).toMatchObject(failing('lacks 127.0.0.2; add it'));
    expect(server.connections).toBe(0);
  });
});
