// The three example plugins in one update, installed through Argo Rollouts' ConfigMap, and plugins that loop.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { ANALYSIS_RUN, ROLLOUT } from '../../src/api/kinds.ts';
import { leaseRef } from '../../src/runtime/leader/lease.ts';
import { mock } from '../providers/harness.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { HOME } from '../rig/installation.ts';
import { App } from './helpers/app.ts';

const FOLDER = 'examples/plugins';
const HTTP_PROXY = { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies' };

/** It stands in for Contour's, and checks nothing. */
const CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'httpproxies.projectcontour.io' },
  spec: {
    group: 'projectcontour.io',
    scope: 'Namespaced',
    names: { kind: 'HTTPProxy', plural: 'httpproxies' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

function configMap() {
  const lists = Object.entries<any[]>(parse(readFileSync(`${FOLDER}/plugins.yaml`, 'utf8'))).map(([key, list]) => {
    const local = list.map(({ name, location }) => ({ name, location: `file://${resolve(FOLDER, location)}` }));
    return [key, stringify([...local, { name: 'argoproj-labs/other', location: 'file://./plugin-linux-amd64' }])];
  });
  const metadata = { name: 'argo-rollouts-config' };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: Object.fromEntries(lists) };
}

/** Each says when it begins to loop, which it does if its settings ask. */
const LOOP = `import { writeSync } from 'node:fs';
const loop = (type) => { writeSync(2, type + ' is looping\\n'); for (;;); };
const later = () => new Promise((resolve) => setTimeout(resolve, 10));`;
const LOOPING = {
  trafficRouterPlugins: `import contour from '${pathToFileURL(resolve(FOLDER, 'contour-router.mjs'))}';
export default { ...contour, read(routing, lookup) {
  const reading = contour.read(routing, lookup);
  if (routing.config.plugins['example/contour'].loops) reading.splitters[0].withSplit = () => loop('router');
  return reading;
} };`,
  metricProviderPlugins: `export default { async measure({ metric }) {
  await later();
  if (metric.provider.plugin['example/contour'].loops) loop('metric');
  return { type: 'verdict', phase: 'Successful' };
} };`,
  stepPlugins: `export default { async run({ config, rollout }, { cluster }) {
  await cluster.list({ apiVersion: 'v1', kind: 'Service', plural: 'services' }, { namespace: rollout.metadata.namespace });
  if (config.loops) loop('step');
  return { phase: 'Successful' };
} };`,
};

describeOnRig('plugins', { routerCrds: false }, (rig) => {
  beforeAll(async () => {
    await rig.cluster.installCrds([CRD]);
    await rig.kubectl('create', 'clusterrole', 'contour', '--verb=get,list,watch,patch', '--resource=httpproxies');
    await rig.kubectl(
      'create',
      'clusterrolebinding',
      'contour',
      '--clusterrole=contour',
      `--serviceaccount=${HOME}:serin`,
    );
  });

  test('route, measure and gate an update', { timeout: 240_000 }, async () => {
    const server = await mock({ json: { remaining: 0.5, decision: 'pending' } });
    const namespace = await rig.namespace();
    await rig.cluster.apply(HOME, configMap());
    await rig.kubectl('create', 'secret', 'generic', 'error-budget', '-n', namespace, '--from-literal=token=made-up');
    const text = readFileSync(`${FOLDER}/rollout.yaml`, 'utf8').replaceAll(/http:\/\/\S+/g, server.address);
    await rig.kubectl(
      'apply',
      '-n',
      namespace,
      '-f',
      rig.sandbox.write('example.json', {
        apiVersion: 'v1',
        kind: 'List',
        items: parseAllDocuments(text).map((document) => document.toJS()),
      }),
    );
    const controller = rig.startController({ settleSeconds: 0.2 });

    const get = (kind): Promise<any> => rig.cluster.get({ kind, namespace, name: 'web' });
    const status = async () => (await get(ROLLOUT)).status;
    const until = (check) =>
      waitFor(
        async () => `${check} in ${JSON.stringify(await status())}`,
        async () => check(await status()),
        { timeoutMs: 150_000 },
      );
    const weights = async () => (await get(HTTP_PROXY)).spec.routes[0].services.map(({ weight }) => weight);
    const patch = (...args: string[]) =>
      rig.kubectl('patch', 'rollout', 'web', '-n', namespace, '--type=merge', ...args);

    await until(({ phase }) => phase === 'Healthy');
    await patch('-p', '{"spec": {"template": {"metadata": {"annotations": {"version": "2"}}}}}');
    await until(({ message }) => message.endsWith('the change is pending'));
    expect(await weights()).toEqual([50, 50]);
    await patch('--subresource=status', '-p', '{"status": {"abort": true}}');
    await until(
      ({ canary }) => canary.stepPluginStatuses[1].phase === 'Successful' && canary.weights.canary.weight === 0,
    );
    expect(await weights()).toEqual([100, 0]);
    expect([...new Set(server.requests.map(({ method }) => method))]).toEqual(['GET', 'PUT', 'DELETE']);
    expect(controller.logs()).toMatch(/argoproj-labs\/other.*runs no plugin binaries/);
    await controller.stop();
    await rig.kubectl('delete', 'rollout', 'web', '-n', namespace);
  });

  test('that loop hold up neither the Lease nor a neighbour, and fail only their callers', {
    timeout: 420_000,
  }, async () => {
    const name = 'example/contour';
    const lists = Object.entries(LOOPING).map(([key, text]) => {
      const location = rig.sandbox.path(`${key}.mjs`);
      writeFileSync(location, `${LOOP}\n${text}`);
      return [key, [{ name, location }]];
    });
    const file = rig.sandbox.write('plugins.json', Object.fromEntries(lists));
    const controller = rig.startController({ settleSeconds: 0.2, args: ['--leader-elect', '--plugins', file] });
    const server = await mock({ json: { isWell: true } });

    const analysis = { analysis: { templates: [{ templateName: 'check' }] } };
    const routed = (loops: boolean) => ({ plugins: { [name]: { httpProxy: 'web', loops } } });
    const measured = (loops: boolean) => ({ plugin: { [name]: { loops } } });
    const step = (loops: boolean) => ({ plugin: { name, config: { loops } } });
    async function deploy(first: object[], provider: object, trafficRouting?: object) {
      const canary = {
        steps: [...first, { setWeight: 50 }, { pause: {} }],
        trafficRouting,
        scaleDownDelaySeconds: trafficRouting && 0,
        abortScaleDownDelaySeconds: trafficRouting && 1,
      };
      const app = await App.withoutRollout(rig, { replicas: 2, weights: [], canary });
      const services = [
        { name: 'stable', weight: 100 },
        { name: 'canary', weight: 0 },
      ];
      const metrics = [{ name: 'm', consecutiveErrorLimit: 0, provider }];
      await rig.cluster.apply(
        app.namespace,
        {
          apiVersion: HTTP_PROXY.apiVersion,
          kind: 'HTTPProxy',
          metadata: { name: 'web' },
          spec: { routes: [{ services }] },
        },
        { apiVersion: ROLLOUT.apiVersion, kind: 'AnalysisTemplate', metadata: { name: 'check' }, spec: { metrics } },
      );
      await app.createRollout();
      await app.restsOn('v1');
      return app;
    }
    const [neighbour, fellow, byRouter, byMetric, byStep] = await Promise.all([
      deploy([analysis], { web: { url: server.address } }),
      deploy([analysis, step(false)], measured(false), routed(false)),
      deploy([], measured(false), routed(false)),
      deploy([analysis], measured(true)),
      deploy([step(true)], measured(false)),
    ]);
    const holder = async () => {
      const { holderIdentity, leaseTransitions } = (await rig.cluster.get<any>(leaseRef(HOME))).spec;
      return { holderIdentity, leaseTransitions };
    };
    const before = await holder();

    // A process that is paused for longer than a loop may last has not looped.
    controller.process.kill('SIGSTOP');
    await delay(5500);
    controller.process.kill('SIGCONT');

    await rig.cluster.patch(byRouter.ref, { spec: { strategy: { canary: { trafficRouting: routed(true) } } } });
    await Promise.all([byMetric.update('v2'), byStep.update('v2')]);
    await controller.until('all three loop', () =>
      ['router', 'metric', 'step'].every((type) => controller.logs().includes(`${type} is looping`)),
    );

    const updateAndAbort = async (app: App) => {
      await app.update('v2');
      await app.until('the pause', ({ status }) => status.phase === 'Paused');
      await app.promote();
      await app.restsOn('v2');
      await app.update('v3');
      await app.until('the next pause', ({ status }) => status.phase === 'Paused');
      await app.abort();
      await app.restsOn('v2', 'Degraded');
    };
    const isTold = (app: App) =>
      app.until('the loop', ({ status }) => status.message?.includes('it computed for 5s without returning'));
    await Promise.all([...[neighbour, fellow].map(updateAndAbort), ...[byRouter, byMetric, byStep].map(isTold)]);

    expect(await holder()).toEqual(before);
    const { items: runs } = await rig.cluster.list<any>(ANALYSIS_RUN, { namespace: fellow.namespace });
    expect(runs.map(({ status }) => status.phase)).toEqual(['Successful', 'Successful']);
    const culprits = controller
      .logs()
      .split('\n')
      .filter((line) => line.includes('plugin thread ended'))
      .map((line) => JSON.parse(line).calledFor.split('/')[0]);
    expect(new Set(culprits)).toEqual(new Set([byRouter, byMetric, byStep].map(({ namespace }) => namespace)));
    await controller.stop();
    expect(controller.process.exitCode).toBe(0);
  });
});
