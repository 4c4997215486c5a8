// The Prometheus provider against the real program, which needs no control plane.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { controller, hasOpenssl, issueCertificate, measure } from '../providers/harness.ts';
import { cannotRun, Prometheus, whyNoPrometheus } from '../rig/index.ts';
import { Sandbox } from '../rig/sandbox.ts';

const PASSWORD = 'open sesame';
const PASSWORD_HASH = '$2b$04$abcdefghijklmnopqrstuu/LVz6MZlItEy42I2juLihZ66HnQx/cy';
const TWO_SERIES = 'label_replace(vector(1), "n", "a", "", "") or label_replace(vector(2), "n", "b", "", "")';

describe('real Prometheus', () => {
  const reason = whyNoPrometheus() ?? (hasOpenssl ? undefined : 'openssl not found.');
  if (reason) return cannotRun('real Prometheus', reason);
  let [open, guarded, authority] = ['', '', ''];
  let sandbox: Sandbox;

  beforeAll(async () => {
    sandbox = new Sandbox();
    const certificate = issueCertificate(sandbox.folder);
    const web = { tls_server_config: certificate.files, basic_auth_users: { serin: PASSWORD_HASH } };
    authority = certificate.authority;
    open = (await Prometheus.start(sandbox)).address;
    guarded = (await Prometheus.start(sandbox, { web })).address;
  }, 600_000);
  afterAll(() => sandbox.close());

  test.each([
    ['1 / 4', 0.25, '0.25'],
    ['0 / 0', NaN, 'NaN'],
    ['vector(1) / 0', [Infinity], '[+Inf]'],
    ['vector(-1) / 0', [-Infinity], '[-Inf]'],
    ['vector(1.5e-9)', [1.5e-9], '[0.0000000015]'],
    ['1e21', 1e21, '1000000000000000000000'],
    [`sort(${TWO_SERIES})`, [1, 2], '[1,2]'],
    ['no_such_metric', [], '[]'],
  ])('%s', async (query, result, value) => {
    expect(await measure({ prometheus: { address: open, query } })).toMatchObject({ result, value });
  });

  test('a range is evaluated at each step, up to now', async () => {
    const { measure, clock } = controller();
    const rangeQuery = { start: 'now() - duration("2m")', end: 'now()', step: '1m' };
    const { result } = await measure({ prometheus: { address: open, query: 'time()', rangeQuery } });
    expect(result).toEqual([120, 60, 0].map((ago) => expect.closeTo(clock.now() / 1000 - ago, 2)));
    const several = await measure({ prometheus: { address: open, query: TWO_SERIES, rangeQuery } });
    expect(several.value).toBe('[1,1,1,2,2,2]');
  });

  test.each([
    [{ query: 'sum(' }, /answered 400: .*parse error/],
    [{ query: '"text"' }, /gives a string/],
    [{ query: 'up', rangeQuery: { start: 'now()', end: 'now() - duration("1m")', step: '1s' } }, /before start/],
  ])('%j is an error that keeps the query', async (settings, error) => {
    const state = { ResolvedPrometheusQuery: settings.query };
    expect(await measure({ prometheus: { address: open, ...settings } })).toEqual({
      error: expect.stringMatching(error),
      state,
    });
  });

  describe('behind a password and a private authority', () => {
    const metric = (password: string, insecure = false) => {
      const authentication = { basicAuth: { username: 'serin', password } };
      return { prometheus: { address: guarded, query: '1', authentication, insecure } };
    };

    test('is not trusted by default', async () => {
      expect((await measure(metric(PASSWORD))).error).toContain("its certificate's authority is unknown");
      expect((await measure(metric(PASSWORD, true))).result).toBe(1);
    });

    test('is trusted through SSL_CERT_FILE, and checks the password', async () => {
      const { measure } = controller({ env: { SSL_CERT_FILE: authority } });
      expect((await measure(metric(PASSWORD))).result).toBe(1);
      expect((await measure(metric('wrong'))).error).toContain('answered 401: Unauthorized; check the credentials');
    });

    test('is trusted through NODE_EXTRA_CA_CERTS, which Node reads as it starts', async () => {
      const script = `
        import { systemClock as clock } from './src/cluster/clock.ts';
        import { builtInProviders } from './src/providers/built-in/index.ts';
        const task = { metric: { provider: ${JSON.stringify(metric(PASSWORD))} } };
        const tools = { clock, signal: new AbortController().signal, conceal() {} };
        console.log(JSON.stringify(await builtInProviders().prometheus.measure(task, tools)));`;
      const args = ['--import', 'tsx', '--input-type=module', '--eval', script];
      const { stdout } = await promisify(execFile)(process.execPath, args, { env: { NODE_EXTRA_CA_CERTS: authority } });
      expect(JSON.parse(stdout)).toMatchObject({ result: 1 });
    });
  });
});
