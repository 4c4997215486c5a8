// The controller's flags, and what they set up.
import { expect, onTestFinished, test } from 'vitest';
import { servedVersions, timingOf } from '../../src/cli/controller/flags.ts';
import { openPorts } from '../../src/cli/controller/listeners.ts';
import { normalise } from '../../src/cli/flags/arguments.ts';
import { createProgram } from '../../src/cli/program.ts';
import { systemClock } from '../../src/cluster/clock.ts';
import { withVersions } from '../../src/cluster/intercept.ts';
import { KubeCluster } from '../../src/cluster/kube/cluster.ts';
import { Transport } from '../../src/cluster/kube/transport.ts';
import { VIRTUAL_SERVICE } from '../../src/routers/built-in/istio/settings.ts';
import { TRAEFIK_SERVICE } from '../../src/routers/built-in/traefik.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { Metrics } from '../../src/runtime/metrics/metrics.ts';
import { mock } from '../providers/harness.ts';

function flagsOf(line: string): any {
  const silent = { write: () => true };
  const program = createProgram({ stdout: silent, stderr: silent } as any);
  const command = program.commands.find((each) => each.name() === 'controller')?.action(() => {});
  program.parse(normalise(program, ['controller', ...line.split(' ').filter(Boolean)]), { from: 'user' });
  return command?.opts();
}

async function apiServer(limits = {}) {
  const server = await mock({ json: { metadata: {} } });
  const target = {
    server: new URL(server.address),
    proxy: undefined,
    credentials: async () => ({ tls: {}, headers: {} }),
  };
  const cluster = new KubeCluster(new Transport(target, limits));
  onTestFinished(() => cluster.close());
  return { cluster, urls: () => server.requests.map(({ url }) => url) };
}

test.each([
  ['', { leaderElect: true, qps: 40, burst: 80, loglevel: 'info', logformat: 'json', settleSeconds: 5 }],
  ['--leader-elect=false', { leaderElect: false, shards: 1 }],
  ['--shards 32', { shards: 32 }],
  ['--leader-elect=false --leader-elect', { leaderElect: true }],
  ['--namespaced=true -n a,b --namespace=c,a', { namespaced: true, namespace: ['a', 'b', 'c'] }],
  ['--qps -1 --burst=0', { qps: -1, burst: 10 }],
  ['--loglevel=WARNING --logformat text', { loglevel: 'warn', logformat: 'text' }],
  ['--alb-verify-weight --controllers=analysis', { awsVerifyTargetGroup: true, controllers: 'analysis' }],
  ['--rollout-threads=30 --kloglevel 6 --alb-ingress-classes a --alb-ingress-classes b --qps 9', { qps: 9 }],
])('reads "%s"', (line, expected) => {
  expect(flagsOf(line)).toMatchObject(expected);
});

test.each([
  ['--namespace a,,b', 'names of namespaces'],
  ['--qps fast', 'requests a second'],
  ['--metricsPort 70000', 'from 0 to 65535'],
  ['--shards 0', 'from 1 to 32'],
  ['--shards 33', 'from 1 to 32'],
  ['--shards 1.5', 'from 1 to 32'],
  ['--shards 3 --leader-elect=false', 'remove --leader-elect=false'],
  ['--leader-election-lease-duration soon', 'a duration'],
  ['--leader-election-lease-duration 10s', 'must each be longer'],
  ['--leader-election-retry-period 0s', 'must each be longer'],
])('refuses %s', (line, message) => {
  expect(() => timingOf(flagsOf(line))).toThrow(message);
});

test("routers' kinds are asked for under the versions in the flags", async () => {
  const { cluster, urls } = await apiServer();
  const flags = flagsOf(
    '--istio-api-version=v1 --traefik-api-group=traefik.containo.us --traefik-api-version=traefik.containo.us/v1alpha1',
  );
  for (const kind of [VIRTUAL_SERVICE, TRAEFIK_SERVICE]) await withVersions(cluster, servedVersions(flags)).list(kind);
  expect(urls().map(({ pathname }) => pathname)).toEqual([
    '/apis/networking.istio.io/v1/virtualservices',
    '/apis/traefik.containo.us/v1alpha1/traefikservices',
  ]);
});

test('a write tells the server how long it may take, and does not leave once there is no time', async () => {
  const windows = [7000];
  const { cluster, urls } = await apiServer({ writeWindowMs: () => windows.pop() ?? expect.fail('too late') });
  const ref = { kind: VIRTUAL_SERVICE, namespace: 'shop', name: 'web' };
  await cluster.patch(ref, {});
  await expect(cluster.patch(ref, {})).rejects.toThrow('too late');
  await cluster.get(ref);
  expect(urls().map(({ searchParams }) => searchParams.get('timeout'))).toEqual(['7000ms', null]);
});

test('against a kubeconfig, only a port that was asked for is opened, and one that is taken is an error', async () => {
  const opened: any[] = [];
  const log = { ...silentLog, info: (fields) => opened.push(fields) };
  const open = (line) =>
    openPorts(
      flagsOf(`--kubeconfig x --listen-address 127.0.0.1 ${line}`),
      log,
      new Metrics(systemClock, '').registry,
      () => 'wait',
    );
  await open('');
  expect(opened).toEqual([]);

  await open('--healthzPort 0');
  const statusOf = async (path) => (await fetch(`http://127.0.0.1:${opened[0].port}${path}`)).status;
  expect(await Promise.all(['/healthz', '/readyz', '/metrics'].map(statusOf))).toEqual([200, 503, 404]);
  await expect(open(`--metricsPort ${opened[0].port}`)).rejects.toThrow(/--metricsPort \d+: .*Choose another port/);
});
