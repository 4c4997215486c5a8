// Calls providers as the controller does, against servers on loopback. Nothing here reads the real environment.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, vi } from 'vitest';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { measuringWith } from '../../src/controllers/analysis/measure.ts';
import { UNPACED } from '../../src/http/pace.ts';
import { type Circumstances, ProviderBench } from '../../src/plugins/testing/provider-bench.ts';
import { type Answer, listen, type Respond, type Seen } from '../../src/plugins/testing/server.ts';
import { builtInProviders, type ProviderOptions } from '../../src/providers/built-in/index.ts';
import type { Provider } from '../../src/providers/provider.ts';

export type { Answer, Circumstances, Respond, Seen };

/** One controller's providers. Time stands still, so no time limit passes unless the test advances the clock. */
export function controller(options: ProviderOptions = {}, clock = new VirtualClock(Date.now())) {
  const providers = builtInProviders({ env: {}, ...options });
  const bench = new ProviderBench(clock);
  const measure = (settings: object, circumstances?: Circumstances): Promise<any> =>
    bench.measure(providers[Object.keys(settings)[0] as string] as Provider, settings, circumstances);
  return { measure, clock, concealed: bench.concealed };
}

export function measure(provider: object, circumstances?: Circumstances) {
  return controller().measure(provider, circumstances);
}

/** Stands for a secret in a form that no mask knows. */
export const ECHO = 'zq7echoed';

/** What the controller would store of one measurement. */
export function stored(
  settings: object,
  {
    secrets = {},
    metric: fields,
    pending,
    state,
    provider,
    ...options
  }: Circumstances & ProviderOptions & { provider?: Provider } = {},
): Promise<any> {
  const [name = ''] = Object.keys(settings);
  const metric = { name: 'metric', provider: settings, ...fields };
  const run = { metadata: { name: 'run', namespace: 'run', uid: 'uid' }, spec: { metrics: [metric] } };
  const get = async ({ namespace, name: secret }) => {
    const entries = Object.entries(secrets[`${namespace}/${secret}`] ?? {}).map(([key, text]) => [key, btoa(text)]);
    return { metadata: {}, data: Object.fromEntries(entries) };
  };
  const result = { name: metric.name, measurements: pending && [pending], metadata: state };
  const errand: any = { run, item: { name: metric.name, provider: name, metric }, result, namespace: 'controller' };
  const context: any = {
    cluster: { get },
    clock: new VirtualClock(Date.now()),
    signal: new AbortController().signal,
    pace: UNPACED,
  };
  return measuringWith(() => provider ?? builtInProviders({ env: {}, ...options })[name]).measure(errand, context);
}

/** A server that ends with the test. */
export async function mock(...args: Parameters<typeof listen>) {
  const server = await listen(...args);
  onTestFinished(server.close);
  return server;
}

export function redirectTo(location: string, status = 302): Answer {
  return { status, headers: { location } };
}

export const hasOpenssl = spawnSync('openssl', ['version']).status === 0;

/** A certificate for the tests of one file, and the environment of a controller that trusts it. */
export function trustedCertificate() {
  const folder = mkdtempSync(join(tmpdir(), 'serin-tls-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const { authority, tls } = issueCertificate(folder);
  return { tls, env: { SSL_CERT_FILE: authority } };
}

/** The SDK reads the process's environment. It gets made-up keys, and no way to look for real ones. */
export function fakeAwsIdentity() {
  const folder = mkdtempSync(join(tmpdir(), 'serin-aws-'));
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  vi.stubEnv('AWS_CONFIG_FILE', join(folder, 'config'));
  vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', join(folder, 'credentials'));
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'AKIDFAKE');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'fake-secret');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  return folder;
}

/** Writes a private authority, and a certificate from it. */
export function issueCertificate(folder: string, name = 'IP:127.0.0.1') {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes';
  const openssl = (flags: string) =>
    execFileSync('openssl', `${request} ${flags}`.split(' '), { cwd: folder, stdio: 'pipe' });
  openssl('-keyout ca.key -out ca.crt -subj /CN=authority');
  openssl(`-keyout tls.key -out tls.crt -subj /CN=server -CA ca.crt -CAkey ca.key -addext subjectAltName=${name}`);
  const [authority, cert_file, key_file] = ['ca.crt', 'tls.crt', 'tls.key'].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  return {
    authority,
    files: { cert_file, key_file },
    tls: { cert: readFileSync(cert_file), key: readFileSync(key_file) },
  };
}

/** To match an outcome that is an error with these words. */
export function failing(words: string | RegExp) {
  return { error: typeof words === 'string' ? expect.stringContaining(words) : expect.stringMatching(words) };
}

export function parametersOf(request: Seen | undefined) {
  return Object.fromEntries(request?.url.searchParams ?? []);
}

export function bodyOf(request: Seen | undefined) {
  return JSON.parse(request?.body ?? '');
}
