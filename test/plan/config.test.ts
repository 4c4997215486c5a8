import { expect, test } from 'vitest';
import { parseInput, parseManifests } from '../../src/manifests/manifests.ts';
import { BOTH, configMap, configured, STEPS, secret } from './config-fixtures.ts';
import { analysis, deployment, plan, planWith, rollout, stepLines, template, yaml } from './fixtures.ts';

const settings = configMap({ level: 'info' });
const db = secret({ stringData: { password: 'hunter2' } });
const secondsOf = ({ steps, end }) => [...steps, end].map(({ seconds }) => seconds);
const since = (earlier, ...objects) => planWith({ from: parseManifests('old.yaml', yaml(...earlier)) }, ...objects);

test.each([
  [undefined, 10],
  [0, 0],
  [3600, 3600],
])('with settleSeconds %s, every step comes %i seconds later than without snapshots', async (settleSeconds, wait) => {
  const plain = await plan(rollout({ steps: STEPS }));
  const result = await plan(configured({ ...BOTH, settleSeconds }), settings, db);
  expect(stepLines(result)).toEqual(stepLines(plain));
  expect(secondsOf(result)).toEqual(secondsOf(plain).map((seconds) => seconds + wait));
  expect(result.steps.map((step) => step.abortSeconds)).toEqual(plain.steps.map((step) => step.abortSeconds));
  expect(result).toMatchObject({ notes: [], config: { settleSeconds: wait, changes: null } });
  expect(plain).not.toHaveProperty('config');
});

test('what the files lack is assumed and noted, unless it is live', async () => {
  expect(await plan(configured())).toMatchObject({
    outcome: 'promoted',
    notes: ['Not in the files, so assumed: ConfigMap "settings", Secret "db".'],
  });
  expect(await plan(configured({ configMaps: 'Snapshot' }), settings)).toMatchObject({
    notes: [],
    config: { snapshots: [{ kind: 'ConfigMap', name: 'settings' }] },
  });
});

test.each([
  [{ type: 'abort', step: 1 }, 'aborted', 2],
  [{ type: 'secondUpdate', step: 1 }, 'promoted', 6],
  [{ type: 'scale', step: 0, replicas: 20 }, 'promoted', 4],
  [{ type: 'neverStarts' }, 'stalled', 0],
])('%j ends as it does without snapshots', async (whatIf, outcome, length) => {
  const result = await planWith({ whatIf }, configured(), settings, db);
  expect(result).toMatchObject({ outcome, steps: { length } });
  expect(stepLines(result)).toEqual(stepLines(await planWith({ whatIf }, rollout({ steps: STEPS }))));
});

test("a workload's template has its snapshots too", async () => {
  const { spec, ...written } = configured();
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', scaleDown: 'onsuccess' };
  const objects = [
    { ...written, spec: { ...spec, template: undefined, workloadRef } },
    deployment(undefined, { template: spec.template }),
  ];
  expect(await since([...objects, configMap({})], ...objects, settings)).toMatchObject({
    outcome: 'promoted',
    config: { snapshots: { length: 2 }, changes: [{ name: 'settings', keys: [{ key: 'level', change: 'added' }] }] },
  });
});

test('a snapshotted Secret may also be an argument of an analysis', async () => {
  const args = [{ name: 'token', valueFrom: { secretKeyRef: { name: 'db', key: 'token' } } }];
  const objects = [configured(BOTH, {}, [{ analysis: analysis('errors') }]), template('errors', {}, { args })];
  expect([await plan(...objects), await plan(...objects, db)]).toMatchObject([
    { outcome: 'promoted' },
    { outcome: 'promoted' },
  ]);
});

test("the earlier files give the keys that changed, with a ConfigMap's values alone", async () => {
  const earlier = [
    configured(),
    configMap({ level: 'warn', same: 'x', gone: 'old' }),
    secret({ data: { user: btoa('web'), password: btoa('hunter1') } }),
  ];
  const later = secret({ data: { user: btoa('overruled') }, stringData: { user: 'web', password: 'hunter2' } });
  const { config } = await since(earlier, configured(), configMap({ level: 'info', same: 'x' }), later);
  expect(config.changes).toEqual([
    {
      kind: 'ConfigMap',
      name: 'settings',
      change: 'changed',
      keys: [
        { key: 'gone', change: 'removed', before: 'old' },
        { key: 'level', change: 'changed', before: 'warn', after: 'info' },
      ],
    },
    { kind: 'Secret', name: 'db', change: 'changed', keys: [{ key: 'password', change: 'changed' }] },
  ]);
});

test('a new name is paired with the one whose place it takes, wherever that has moved', async () => {
  const earlier = [
    configured(BOTH, { files: 'settings-v1', flags: 'flags-7g2k9bt4cm', old: 'retired' }),
    ...['settings-v1', 'flags-7g2k9bt4cm', 'retired'].map((name) => configMap({ was: name }, name)),
  ];
  const { config } = await since(
    earlier,
    configured(BOTH, { first: 'extra', files: 'settings-v2', renamed: 'flags-dd6f8h5c22' }),
    ...['extra', 'settings-v2', 'flags-dd6f8h5c22'].map((name) => configMap({ was: name }, name)),
  );
  expect(config.changes).toMatchObject([
    { name: 'extra', change: 'added', keys: [{ after: 'extra' }] },
    { name: 'flags-dd6f8h5c22', formerName: 'flags-7g2k9bt4cm', keys: [{ before: 'flags-7g2k9bt4cm' }] },
    { name: 'retired', change: 'removed', keys: [{ before: 'retired' }] },
    { name: 'settings-v2', formerName: 'settings-v1', keys: [{ before: 'settings-v1', after: 'settings-v2' }] },
  ]);
});

test("the digest in a generated Secret's name is left out", async () => {
  const generated = (name, content) => {
    const written = configured(BOTH, {});
    written.spec.template.spec.containers[0].envFrom[0].secretRef.name = name;
    return [written, ...(content ? [secret(content, name)] : [])];
  };
  const earlier = generated('db-hd2b67fh42', { stringData: { password: 'hunter1' } });
  const contents = [{ stringData: { password: 'hunter2' } }, undefined, { data: { password: '!' } }];
  const results = await Promise.all(contents.map((content) => since(earlier, ...generated('db-cf85kd65mm', content))));
  expect(results).toMatchObject([
    { config: { changes: [{ name: 'db-…', change: 'changed', keys: [{ key: 'password' }] }] } },
    { notes: [expect.stringContaining('Secret "db-…"')] },
    { outcome: 'invalid' },
  ]);
  expect(JSON.stringify(results)).not.toMatch(/hd2b67fh42|cf85kd65mm/);
});

test('nothing is claimed of what the earlier files lack', async () => {
  expect((await since([configured()], configured(), settings)).config.changes).toEqual([
    { kind: 'ConfigMap', name: 'settings', change: 'unknown', keys: null },
  ]);
  expect(await since([settings], configured(), settings, db)).toMatchObject({
    config: { changes: null },
    notes: [expect.stringContaining('lack this Rollout')],
  });
});

test('of several environments, the one with the same path is compared', async () => {
  const environment = (file, level) => parseManifests(file, yaml(configured(), configMap({ level })));
  const from = [...environment('old/web.yaml', 'warn'), ...environment('old/dev.yaml', 'debug')];
  expect((await planWith({ from }, configured(), settings)).config.changes).toMatchObject([
    { keys: [{ before: 'warn' }] },
  ]);
  const rivals = [...environment('a/web.yaml', 'warn'), ...environment('b/web.yaml', 'debug')];
  expect((await planWith({ from: rivals }, configured(), settings, db)).notes).toEqual([
    expect.stringContaining('several Rollouts'),
  ]);
});

test.each([
  [{ data: { password: 'hunter2!' } }, 'data.password: is not base64'],
  [{ stringData: { pin: 424242 } }, 'stringData.pin: is not text'],
  [{ stringData: { password: { hunter2: 'x' } } }, 'stringData.password: is not text'],
  [{ stringData: { 'hunter2 is': 'x' } }, 'stringData: has a key that is not allowed'],
  [{ data: 'hunter2' }, 'data: is not a mapping'],
])('a Secret with %j is refused, and not quoted', async (content, message) => {
  const result = await plan(configured(), secret(content));
  expect(result.problems).toMatchObject([{ message: expect.stringContaining(`Secret "db": ${message}`) }]);
  expect(JSON.stringify(result)).not.toMatch(/hunter2|424242/);
});

test('a Secret that is decrypted or filled in later is planned', async () => {
  const data = { sops: 'ENC[AES256_GCM,data:abc]', vault: '<path:kv/db#password>' };
  expect((await plan(configured(), secret({ data }))).outcome).toBe('promoted');
});

test.each(['*hunter2', '|hunter2', '"hunter\\q2"', '"hun" ter2', '@hunter2', '.inf', '"hunter2'])(
  'a fault at the password %s tells nothing of it',
  (password) => {
    const faultsWith = (value) => parseInput('db.yaml', `kind: Secret\nstringData:\n  password: ${value}`).faults;
    expect(faultsWith(password)).toMatchObject([{ rule: 'invalid-yaml', where: { line: 3 } }]);
    expect(faultsWith(password)).toEqual(faultsWith('"a much longer one" than that'));
  },
);
