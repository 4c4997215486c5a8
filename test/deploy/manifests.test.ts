import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { ROUTER_KINDS } from '../../src/routers/built-in/index.ts';
import { whyMissing } from '../rig/binaries.ts';
import { cannotRun } from '../rig/index.ts';
import { deployed } from '../rig/installation.ts';
import { helm, manifests, objects, refusalOf, render } from './manifests.ts';

const read = (path) => readFileSync(deployed(path), 'utf8');
const DASHBOARD = 'dashboard.enabled=true,dashboard.publicUrl=https://rollouts.test';
const deployments = async (...values) => (await objects(...values)).filter(({ kind }) => kind === 'Deployment');

describe('the chart', { timeout: 600_000 }, () => {
  const reason = whyMissing(['helm']);
  if (reason) return cannotRun('the chart', reason);

  test('is what the other manifests were made from', async () => {
    const stale = Object.entries(await manifests()).filter(([path, text]) => read(path) !== text);
    expect(
      stale.map(([path]) => path),
      'run: npm run manifests',
    ).toEqual([]);
  });

  test("has the package's version", () => {
    expect(parse(read('chart/Chart.yaml')).appVersion).toBe(JSON.parse(read('../package.json')).version);
  });

  test("grants every router's kinds, no wildcard, and of Secrets only get", async () => {
    const rules = (await objects()).flatMap(({ rules }) => rules ?? []);
    const verbsOn = (group, plural) =>
      rules
        .filter(({ apiGroups, resources }) => apiGroups.includes(group) && resources.includes(plural))
        .flatMap(({ verbs }) => verbs);
    for (const { apiVersion, plural } of ROUTER_KINDS)
      expect(verbsOn(apiVersion.split('/')[0], plural), plural).toEqual(
        expect.arrayContaining(['get', 'list', 'watch', 'patch']),
      );
    expect(new Set(verbsOn('', 'secrets'))).toEqual(new Set(['get']));
    expect(JSON.stringify(rules)).not.toContain('*');
  });

  test.each([
    [[], ['configmaps']],
    [['controller.snapshots.secrets=true'], ['configmaps', 'secrets']],
    [['controller.snapshots.configMaps=false'], []],
    [['controller.snapshots.configMaps=false', 'controller.snapshots.secrets=true'], ['secrets']],
    // An upgrade with --reuse-values from a chart that lacked these values has none.
    [['controller.snapshots=null'], ['configmaps']],
  ])('with %j lets the controller keep copies of %j, only where it runs Rollouts', async (values, plurals) => {
    const grants = async (...more) =>
      (await objects(DASHBOARD, ...values, ...more)).flatMap(({ kind, metadata, rules = [] }) =>
        rules
          .filter(({ resources }) => resources.includes('configmaps') || resources.includes('secrets'))
          .filter(({ resourceNames, verbs }) => !resourceNames && String(verbs) !== 'get')
          .map(({ resources, verbs }) => `${metadata.namespace ?? kind}/${metadata.name}: ${verbs} ${resources}`),
      );
    const of = (role) => plurals.map((plural) => `${role}: get,list,watch,create,patch,delete ${plural}`);
    expect(await grants()).toEqual(of('ClusterRole/serin'));
    expect(await grants('namespaces={a,b}', 'clusterAnalysisTemplates=true')).toEqual([
      ...of('a/serin'),
      ...of('b/serin'),
    ]);
  });

  test('passes on the number of shards, up to the limit', async () => {
    const { spec } = (await objects('controller.shards=3')).find(({ kind }) => kind === 'Deployment');
    expect(spec.template.spec.containers[0].args).toContain('--shards=3');
    await expect(objects('controller.shards=33')).rejects.toThrow('shards');
  });

  test("names every pod's image by its tag, or by its digest in place of that", async () => {
    const images = async (...values) =>
      (await deployments(DASHBOARD, 'image.repository=registry.test:5000/serin,image.tag=next', ...values)).map(
        ({ spec }) => spec.template.spec.containers[0].image,
      );
    const digest = `sha256:${'5'.repeat(64)}`;
    expect(await images()).toEqual(Array(2).fill('registry.test:5000/serin:next'));
    expect(await images(`image.digest=${digest}`)).toEqual(Array(2).fill(`registry.test:5000/serin@${digest}`));
  });

  test('spreads the controllers over nodes, or as told, and counts their own pods unless told', async () => {
    const [{ spec }] = await deployments();
    const labelSelector = spec.selector;
    const nodes = { topologyKey: 'kubernetes.io/hostname', maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway' };
    expect(spec.template.spec.topologySpreadConstraints).toEqual([{ ...nodes, labelSelector }]);

    const given = async (constraints) => {
      const value = `--set-json=controller.topologySpreadConstraints=${JSON.stringify(constraints)}`;
      const all = parseAllDocuments(await helm('template', 'serin', deployed('chart'), '--set=crds=false', value));
      return all.map((each) => each.toJS()).find(({ kind }) => kind === 'Deployment').spec.template.spec;
    };
    const zones = { ...nodes, topologyKey: 'topology.kubernetes.io/zone', matchLabelKeys: ['pod-template-hash'] };
    const withOthers = { ...nodes, labelSelector: { matchLabels: { tier: 'platform' } } };
    expect((await given([zones, withOthers])).topologySpreadConstraints).toEqual([
      { ...zones, labelSelector },
      withOthers,
    ]);
    expect(await given([])).not.toHaveProperty('topologySpreadConstraints');
  });

  test('for a list of namespaces, makes nothing cluster-wide unless asked to', async () => {
    const values = ['namespaces={a,b}', 'aggregateRoles=false'];
    const clusterWide = (all) => all.filter(({ metadata }) => !metadata.namespace);
    expect(clusterWide(await objects(...values))).toEqual([]);
    const asked = clusterWide(
      await objects(...values, 'clusterAnalysisTemplates=true', 'controller.rules[0].resources={gates}'),
    );
    expect(asked.flatMap(({ rules = [] }) => rules.flatMap(({ resources }) => resources))).toEqual([
      'clusteranalysistemplates',
    ]);
    expect(clusterWide(await objects(...values, 'nodes=true')).flatMap(({ rules = [] }) => rules)).toEqual([
      { apiGroups: [''], resources: ['nodes'], verbs: ['list', 'watch'] },
    ]);
  });

  test.each([
    [[], 7],
    [['admissionPolicies.enabled=false'], 0],
    [['namespaces={a,b}'], 0],
    [['namespaces={a,b}', 'crds=true'], 7],
    [['namespaces={a,b}', 'admissionPolicies.enabled=true'], 7],
  ])(
    'with crds=false and then %j has %i admission policies, bound where the controller runs',
    async (values, count) => {
      const all = (await render('crds=false', ...values))
        .filter((text) => /^kind: Validating/m.test(text))
        .map((text) => parse(text));
      const policies = all
        .filter(({ kind }) => kind === 'ValidatingAdmissionPolicy')
        .map(({ metadata }) => metadata.name);
      const bindings = all.filter(({ kind }) => kind === 'ValidatingAdmissionPolicyBinding').map(({ spec }) => spec);
      expect(policies).toHaveLength(count);
      expect(bindings.map(({ policyName }) => policyName)).toEqual(policies);
      for (const { matchResources } of bindings)
        expect(matchResources?.namespaceSelector.matchExpressions[0].values).toEqual(
          values.length ? ['a', 'b'] : undefined,
        );
    },
  );

  test('leaves the admission policies out before Kubernetes 1.30', async () => {
    const on = (version) => helm('template', deployed('chart'), '--set=crds=false', `--kube-version=${version}`);
    expect(await on('1.29.9')).not.toContain('ValidatingAdmissionPolicy');
    expect(await on('1.30.0-eks-1')).toContain('ValidatingAdmissionPolicy');
  });

  test("has a ServiceMonitor that selects the metrics' Service, and carries the alerts and the dashboard whole", async () => {
    const all = await objects(
      ...['serviceMonitor', 'alerts', 'grafanaDashboard'].map((name) => `monitoring.${name}=true`),
    );
    const the = (wanted) => all.find(({ kind }) => kind === wanted);
    expect(the('Service').metadata.labels).toMatchObject(the('ServiceMonitor').spec.selector.matchLabels);
    expect(the('ServiceMonitor').spec.endpoints[0].port).toBe(the('Service').spec.ports[0].name);
    expect(the('PrometheusRule').spec).toEqual(parse(read('chart/files/alerts.yaml')));
    expect(the('ConfigMap').data['serin.json']).toBe(read('chart/files/grafana-dashboard.json'));
  });

  test.each([
    ['namespace=shop', /namespace/],
    ['admissionPolicies.user={me}', /admissionPolicies/],
    ['admissionPolicies.users=null', /users/],
    ['controller.snapshots.secret=true', /snapshots/],
    ['controller.snapshots.secrets=no', /boolean/],
    ['image.digest=9f86d081', /digest/],
    ['controller.topologySpreadConstraints[0].topologyKey=zone', /maxSkew/],
    ['dashboard.enabled=true', /Set dashboard.publicUrl/],
  ])('refuses %s', async (value, message) => {
    expect(await refusalOf(value)).toMatch(message);
  });
});
