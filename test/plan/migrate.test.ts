import { expect, test } from 'vitest';
import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  CONFIG_MAP,
  REPLICA_SET,
  ROLLOUT,
  refTo,
  SERVICE,
} from '../../src/api/kinds.ts';
import { renderMigration } from '../../src/cli/migrate/run.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { checkMigration } from '../../src/migrate/migrate.ts';
import { installedOf } from '../../src/plugins/plugins.ts';
import { SERVICE_RESOLVER } from '../../src/routers/built-in/consul/settings.ts';
import { ROUTER_KINDS } from '../../src/routers/built-in/index.ts';
import { analysis, inPlace, rollout, routed, weights } from './fixtures.ts';
import { staged } from './staged.ts';

const WEB = { kind: ROLLOUT, namespace: 'shop', name: 'web' };
const steps = [...weights(20), { pause: {} }];

/** A cluster that has run the Rollout, and holds nothing of Serin's. The check gets no way to write to it. */
async function inherited(written, { updating = false } = {}) {
  const stage = await staged(written);
  const { store, clock } = stage.cluster;
  if (updating) stage.update();
  await clock.advance(60_000);
  await stage.close();
  store.patch(WEB, { status: { serin: null } }, 'status');
  const annotations = { 'serin.dev/traffic': null, 'serin.dev/template-digest': null };
  for (const kind of [REPLICA_SET, SERVICE, ...ROUTER_KINDS])
    for (const object of store.list(kind)) store.patch(refTo(kind, object), { metadata: { annotations } });
  const list = stage.cluster.list.bind(stage.cluster);
  const check = (options = {}, reader = { list }) =>
    checkMigration(reader, { settleSeconds: 5, plugins: installedOf({}), now: clock.now(), ...options });
  return { store, list, check };
}

test('a paused update gets only records, and keeps its place', async () => {
  const { check } = await inherited(rollout(routed({ steps })), { updating: true });
  const { rollouts, others } = await check();
  const standing = { phase: 'Paused', revision: '2', step: 1 };
  expect(others).toEqual([]);
  expect(rollouts).toMatchObject([{ outcome: 'keeps', before: standing, after: standing, newCap: undefined }]);
  expect(rollouts[0].writes.map(({ kind, fields }) => `${kind} ${fields}`).sort()).toEqual([
    'HTTPRoute metadata.annotations[serin.dev/traffic]',
    'ReplicaSet metadata.annotations[serin.dev/template-digest]',
    'Rollout status.serin',
    'Service metadata.annotations[serin.dev/traffic]',
    'Service metadata.annotations[serin.dev/traffic]',
  ]);
});

test('a paused update behind Contour keeps its traffic', async () => {
  const router = { plugins: { 'argoproj-labs/contour': { httpProxies: ['web'] } } };
  const { check } = await inherited(rollout(routed({ steps }, router)), { updating: true });
  const [{ outcome, writes }] = (await check()).rollouts;
  expect(outcome).toBe('keeps');
  expect(writes).toContainEqual(expect.objectContaining({ kind: 'HTTPProxy', moves: false }));
});

test("the filters of Consul's plugin would be replaced", async () => {
  const settings = { serviceName: 'web', stableSubsetName: 'old', canarySubsetName: 'new' };
  const { store, check } = await inherited(
    rollout({ steps, trafficRouting: { plugins: { 'hashicorp/consul': settings } } }),
  );
  const subsets = { old: { filter: 'Service.Meta.version == 1' }, new: { filter: '' } };
  store.patch({ ...WEB, kind: SERVICE_RESOLVER }, { metadata: { annotations: null }, spec: { subsets } });
  const [{ outcome, writes }] = (await check()).rollouts;
  expect(outcome).toBe('moves');
  expect(writes.filter(({ moves }) => moves)).toMatchObject([{ kind: 'ServiceResolver', name: 'web' }]);
});

test('a template that nobody has acted on would move', async () => {
  const { store, check } = await inherited(rollout({ steps }));
  store.patch(WEB, { spec: { template: { metadata: { annotations: { next: 'one' } } } } });
  const [report] = (await check()).rollouts;
  expect(report).toMatchObject({ outcome: 'moves', before: { revision: '1' }, after: { revision: '2' } });
  expect(report.writes.filter(({ moves }) => moves)).toMatchObject([{ verb: 'create', kind: 'ReplicaSet' }]);
});

test('a move that waits for the routes to settle is reported too', async () => {
  const { store, check } = await inherited(rollout(routed({ dynamicStableScale: true, steps })), { updating: true });
  const [stable] = store.list(REPLICA_SET).filter(({ spec }) => spec.replicas === 8);
  store.patch(refTo(REPLICA_SET, stable), { spec: { replicas: 10 } });
  store.patch(refTo(REPLICA_SET, stable), { status: { replicas: 10, availableReplicas: 10 } }, 'status');
  const [{ writes }] = (await check()).rollouts;
  expect(writes.filter(({ moves }) => moves)).toMatchObject([{ message: expect.stringMatching(/from 10 to 8$/) }]);
});

test.for([
  [
    { dynamicStableScale: true, maxSurge: '20%' },
    { maxSurge: '20%', mostPods: 12 },
  ],
  [{ dynamicStableScale: true }, undefined],
  [{ maxSurge: 1 }, undefined],
])('maxSurge starts to count only in a dynamic canary that sets it: %j', async ([settings, cap]) => {
  const { check } = await inherited(rollout(routed(settings)));
  expect((await check()).rollouts[0].newCap).toEqual(cap);
});

test('says what cannot run, and goes on to the rest', async () => {
  const { store, check } = await inherited(rollout());
  const create = (kind, name, rest) =>
    store.create(kind, { apiVersion: kind.apiVersion, kind: kind.kind, ...rest, metadata: { namespace: 'old', name } });
  const metrics = [{ name: 'up', provider: { plugin: { 'acme/metrics': {} } } }];
  create(ROLLOUT, 'plugged', rollout(routed({}, { plugins: { 'acme/router': {} } })));
  create(ROLLOUT, 'unwatched', rollout({ analysis: analysis('absent') }));
  create(ANALYSIS_RUN, 'running', { spec: { metrics } });
  create(ANALYSIS_RUN, 'ended', { spec: { metrics }, status: { phase: 'Successful' } });
  create(CONFIG_MAP, 'argo-rollouts-notification-configmap', { data: { 'service.nats': 'url: x' } });

  const text = renderMigration(await check(), (_style, words) => words).join('\n');
  expect(text).toMatch(/^Rollout old\/plugged cannot run\n.*"acme\/router" is not installed/m);
  expect(text).toMatch(/^Rollout old\/unwatched cannot run\n.*"absent"/m);
  expect(text).toMatch(/^AnalysisRun old\/running cannot run\n {2}spec.metrics\[0\].*"acme\/metrics"/m);
  expect(text).toMatch(/^ConfigMap old\/argo-rollouts-notification-configmap cannot run\n.*nats/m);
  expect(text).not.toContain('old/ended');
  expect(text).toContain('Checked 3 Rollouts: 1 unmoved, 0 would move, 2 cannot run.');
  expect(await check({ namespace: 'shop' })).toMatchObject({ rollouts: [{ name: 'web' }], others: [] });
});

test("a right that the user lacks is not reported as the Rollout's fault", async () => {
  const { list, check } = await inherited(rollout(routed()));
  const without = (plural) => ({
    list: (kind, scope) => (kind.plural === plural ? Promise.reject(new ApiError(403, plural)) : list(kind, scope)),
  });
  await expect(check({}, without('httproutes'))).rejects.toThrow('httproutes');
  expect((await check({}, without('verticalpodautoscalers'))).rollouts[0].outcome).toBe('keeps');
});

test('profiles that need a label are listed with what names them, and those that need none are not', async () => {
  const { store, check } = await inherited(rollout({ steps }));
  const create = (of, namespace, providers, args?) => {
    const metrics = providers.map((provider, i) => ({ name: `m${i}`, provider }));
    const metadata = { name: 'errors', namespace };
    store.create(of, { apiVersion: of.apiVersion, kind: of.kind, metadata, spec: { metrics, args } });
  };
  const datadog = (secretRef) => ({ datadog: { query: 'a', secretRef } });
  const team = datadog({ name: 'team' });
  create(ANALYSIS_TEMPLATE, 'shop', [
    team,
    team,
    datadog({ name: 'own', namespaced: true }),
    datadog({ name: 'datadog' }),
  ]);
  const newRelic = { newRelic: { query: 'a', profile: '{{args.account}}' } };
  create(CLUSTER_ANALYSIS_TEMPLATE, undefined, [team, newRelic], [{ name: 'account', value: 'eu' }]);
  const report = await check();
  expect(report.profiles).toEqual([
    {
      secret: 'team',
      label: 'profile.serin.dev/datadog=true',
      usedBy: ['AnalysisTemplate shop/errors', 'ClusterAnalysisTemplate errors'],
    },
    { secret: 'eu', label: 'profile.serin.dev/newRelic=true', usedBy: ['ClusterAnalysisTemplate errors'] },
  ]);
  expect(renderMigration(report, (_, text) => text).join('\n')).toContain(
    "Secret eu in the controller's namespace must have the label profile.serin.dev/newRelic=true\n  ClusterAnalysisTemplate errors names it",
  );
});

test.for([false, true])(
  'a Rollout in place keeps its pods, and is said to need Serin (updating: %s)',
  async (updating) => {
    const [written, workload] = inPlace(rollout(routed({ steps, dynamicStableScale: true, maxSurge: 2 })));
    const stage = await staged(written, workload);
    const { cluster } = stage;
    if (updating) stage.update();
    await cluster.clock.advance(60_000);
    await stage.close();
    const check = () =>
      checkMigration(cluster, { settleSeconds: 5, plugins: installedOf({}), now: cluster.clock.now() });
    const report = await check();
    expect(report.rollouts).toMatchObject([{ outcome: 'keeps', deployment: 'web', writes: [], newCap: undefined }]);
    expect(report.rollouts[0].after).toEqual(report.rollouts[0].before);
    expect(renderMigration(report, (_, text) => text).join()).toContain(
      'Deployment web in place, which only Serin can',
    );

    stage.update();
    expect((await check()).rollouts).toMatchObject([{ outcome: 'moves' }]);
  },
);

/** A Rollout that Serin runs with a snapshot of a Secret, and the kinds that a check of it lists. */
async function checkedWithSnapshots(patch = {}) {
  const written: any = rollout({ steps }, { config: { secrets: 'Snapshot' } });
  written.spec.template.spec.containers[0].envFrom = [{ secretRef: { name: 'db' } }];
  const stage = await staged(written);
  expect(stage.rollout.status).toMatchObject({ phase: 'Healthy', serin: { config: { kinds: ['Secret'] } } });
  stage.cluster.store.patch(WEB, patch);
  await stage.run(() => false);
  await stage.close();
  const listed = new Set<string>();
  const list: any = (kind, scope) => {
    listed.add(kind.kind);
    return stage.cluster.list(kind, scope);
  };
  const options = { settleSeconds: 5, plugins: installedOf({}), now: stage.cluster.clock.now() };
  return { report: await checkMigration({ list }, options), listed };
}

test('a Rollout that takes snapshots is named as not checked, and no Secret is listed', async () => {
  const { report, listed } = await checkedWithSnapshots();
  expect(report.rollouts).toMatchObject([{ outcome: 'not-checked', problems: [], writes: [] }]);
  expect(listed).not.toContain('Secret');
  const text = renderMigration(report, (_style, words) => words).join('\n');
  expect(text).toContain('remove spec.config before going back');
  expect(text).toContain('0 cannot run, 1 not checked.');
});

test.each([
  [{ config: { settleSeconds: -1 } }, 'cannot-run', [expect.stringContaining('settleSeconds')]],
  [{ config: { overrides: 'all' } }, 'cannot-run', [expect.not.stringContaining('cannot be read')]],
  [{ config: null }, 'keeps', []],
])('with copies and %j it is judged without a Secret', async (spec, outcome, problems) => {
  const { report, listed } = await checkedWithSnapshots({ spec });
  expect(report.rollouts).toMatchObject([{ outcome, problems }]);
  expect(listed).not.toContain('Secret');
});
