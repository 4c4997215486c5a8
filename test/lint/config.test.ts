import { expect, test } from 'vitest';
import { deployment, inPlace } from '../plan/fixtures.ts';
import { like, lintObjects, lintTexts, rollout, yaml } from './fixtures.ts';

const SNAPSHOT = { configMaps: 'Snapshot' };
const override = (name, mode, kind = 'ConfigMap') => ({ overrides: [{ kind, name, mode }] });
const configMap = (name, more = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, ...more });

function pods(annotations, container, spec = {}) {
  const containers = [{ name: 'web', image: 'web:1', ...container }];
  return { metadata: { labels: { app: 'web' }, annotations }, spec: { containers, ...spec } };
}

const reading = (key, names = ['web-settings'], ref = 'configMapRef') =>
  pods(key && { [key]: 'abc123' }, { envFrom: names.map((name) => ({ [ref]: { name } })) });

const MOUNT = { name: 'files', mountPath: '/etc/web' };
const mounting = (mount = {}, source: object = { configMap: { name: 'web-settings' } }) =>
  pods(undefined, { volumeMounts: [{ ...MOUNT, ...mount }] }, { volumes: [{ name: 'files', ...source }] });

const linted = (template, config?, ...others) => lintObjects(rollout({}, { template, config }), ...others);

test.each([
  'checksum/config',
  'checksum/configMap',
  'checksum/web-settings',
  'checksum/settings',
  'checksum/configmap-env',
  'checksum',
  'example.com/config-checksum',
  'configHash',
])('%s over a live ConfigMap is reported', async (key) => {
  expect(await linted(reading(key))).toEqual(
    like([/^checksum-without-snapshot .*\{kind: ConfigMap, name: "web-settings", mode: Snapshot\}/]),
  );
});

test.each(['checksum/secret', 'checksum/config-secret', 'checksum/services', 'git-sha', 'example.com/config'])(
  '%s is no checksum over a ConfigMap',
  async (key) => expect(await linted(reading(key))).toEqual([]),
);

test.each([SNAPSHOT, { configMaps: 'Live' }, override('web-settings', 'Snapshot'), override('web-settings', 'Live')])(
  '%j answers the warning on a checksum',
  async (config) => expect(await linted(reading('checksum/config'), config)).toEqual([]),
);

test('a ConfigMap that never changes in place needs no snapshot', async () => {
  const immutable = configMap('web-settings', { immutable: true });
  expect(await linted(reading('checksum/config'), undefined, immutable)).toEqual([]);
  expect(await linted(reading('checksum/config', ['web-7g2k9bt4cm', 'kube-root-ca.crt']))).toEqual([]);
});

test('of several ConfigMaps, the key or else the files tell which is meant', async () => {
  const names = ['web-nginx', 'web-flags'];
  expect(await linted(reading('checksum/nginx-config', names), override('web-flags', 'Snapshot'))).toEqual(
    like(['when ConfigMap "web-nginx" changes']),
  );
  expect(await linted(reading('checksum/config', names), undefined, configMap('web-flags'))).toEqual(
    like(['when ConfigMap "web-flags" changes']),
  );
  expect(await linted(reading('checksum/config', names))).toEqual(like(['"web-nginx" or ConfigMap "web-flags"']));
  expect(await linted(reading('checksum/config', names), override('web-flags', 'Snapshot'))).toEqual([]);
});

test('a Deployment in place gets advice that it can follow', async () => {
  const template = reading('checksum/config');
  expect(await lintObjects(deployment('50% 1m', { template, replicas: 10 }))).toEqual(
    like([/cannot have snapshots.*--ignore this rule/]),
  );
  expect(await lintObjects(...inPlace(rollout({}, { template })))).toEqual(
    like([/cannot have snapshots.*configMaps to Live/]),
  );
  expect(await lintObjects(...inPlace(rollout({}, { template, config: { configMaps: 'Live' } })))).toEqual([]);
});

test('a checksum over a Secret is reported only where a snapshot makes it needless', async () => {
  const template = reading('checksum/secret', ['db'], 'secretRef');
  expect(await linted(template)).toEqual([]);
  const findings = await linted(template, { secrets: 'Snapshot' });
  expect(findings).toEqual(like([/^checksum-over-secret .*Secret "db"/]));
  expect(findings.join()).not.toContain('abc123');
  const generated = reading('checksum/secret', ['db-cf85kd65mm'], 'secretRef');
  expect(await linted(generated, { secrets: 'Snapshot' })).toEqual(like(['Secret "db-…"']));
});

test.each([
  [{ configMap: { name: 'web-settings' } }, SNAPSHOT],
  [{ projected: { sources: [{ configMap: { name: 'web-settings' } }] } }, SNAPSHOT],
  [{ secret: { secretName: 'tls' } }, { secrets: 'Snapshot' }],
])('the files of %j no longer reload', async (source, config) => {
  expect(await linted(mounting({}, source), config)).toEqual(like([/^snapshot-stops-reload .*"\/etc\/web"/]));
  expect(await linted(mounting({}, source))).toEqual([]);
});

test('a file that never reloaded, or whose mode was chosen, is not reported', async () => {
  const checksummed = { ...mounting(), metadata: reading('checksum/config').metadata };
  const findings = await Promise.all([
    linted(mounting({ subPath: 'web.conf' }), SNAPSHOT),
    linted(mounting({ subPathExpr: '$(POD)' }), SNAPSHOT),
    linted(mounting({ name: 'another' }), SNAPSHOT),
    linted(mounting({}, { configMap: { name: 'web-7g2k9bt4cm' } }), SNAPSHOT),
    linted(mounting(), SNAPSHOT, configMap('web-settings', { immutable: true })),
    linted(mounting(), { ...SNAPSHOT, ...override('web-settings', 'Snapshot') }),
    linted(mounting(), { ...SNAPSHOT, ...override('web-settings', 'Live') }),
    linted(checksummed, SNAPSHOT),
  ]);
  expect(findings).toEqual(findings.map(() => []));
});

test('of init containers, only a sidecar sees a reload', async () => {
  const mountedBy = (more) => {
    const initContainers = [{ name: 'init', image: 'init:1', volumeMounts: [MOUNT], ...more }];
    return pods(undefined, {}, { initContainers, volumes: [{ name: 'files', configMap: { name: 'web-settings' } }] });
  };
  expect(await linted(mountedBy({}), SNAPSHOT)).toEqual([]);
  expect(await linted(mountedBy({ restartPolicy: 'Always' }), SNAPSHOT)).toEqual(like(['snapshot-stops-reload']));
});

test.each([
  ['apps/v1', 'Deployment', 'spec.template.spec.volumes[0]'],
  ['v1', 'PodTemplate', 'template.spec.volumes[0]'],
])("a finding on the template of a %s %s is in the workload's file", async (apiVersion, kind, path) => {
  const template = mounting();
  const workload =
    kind === 'Deployment'
      ? deployment(undefined, { template })
      : { apiVersion, kind, metadata: { name: 'web' }, template };
  const config = { ...SNAPSHOT, ...override('absent', 'Live') };
  const referring = yaml(rollout({}, { template: undefined, config, workloadRef: { apiVersion, kind, name: 'web' } }));
  expect(await lintTexts({ 'rollout.yaml': referring, 'workload.yaml': yaml(workload) })).toMatchObject([
    { file: 'rollout.yaml', rule: 'unmatched-override' },
    { file: 'workload.yaml', rule: 'snapshot-stops-reload', message: expect.stringMatching(`^${path.slice(0, -3)}`) },
  ]);
  expect(await lintTexts({ 'rollout.yaml': referring })).toEqual([]);
});

test.each([
  ['web-settings', override('web-setings', 'Snapshot'), 'did you mean "web-settings"?'],
  ['web-settings', override('web-settings', 'Snapshot', 'Secret'), 'did you mean kind: ConfigMap?'],
  ['prod-flags', override('flags', 'Snapshot'), 'did you mean "prod-flags"?'],
  ['prod-flags-7g2k9bt4cm', override('flags', 'Snapshot'), 'Kustomize renames it'],
  ['web-settings', override('licence', 'Live'), 'correct the name, or remove the entry'],
])('beside %s, %j matches nothing', async (name, config, advice) => {
  const findings = await linted(reading(undefined, [name]), config);
  expect(findings).toEqual(like(['unmatched-override spec.config.overrides[0].name']));
  expect(findings).toEqual(like([advice]));
});

test('an override may be for what a patch adds', async () => {
  const base = yaml(rollout({}, { config: override('web-settings', 'Snapshot') }));
  const patch = yaml({ ...rollout(), spec: { template: reading(undefined) } });
  expect(await lintTexts({ 'web.yaml': base, 'patch.yaml': patch })).toEqual([]);
});

test('more snapshots than the controller takes are an error', async () => {
  const many = (length) => Array.from({ length }, (_, index) => `part-${index}`);
  expect(await linted(reading(undefined, many(50)), SNAPSHOT)).toEqual([]);
  expect(await linted(reading(undefined, many(51)), SNAPSHOT)).toEqual(like([/^invalid-spec spec.config: .* 51 /]));
});
