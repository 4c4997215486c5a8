import { describe, expect, test } from 'vitest';
import { isObjectName } from '../../src/api/checks/names.ts';
import { copyName, outlineOf } from '../../src/workloads/config/copies.ts';
import { withCopies, withoutCopies } from '../../src/workloads/config/record.ts';
import { snapshottedIn } from '../../src/workloads/config/references.ts';

const BOTH = { configMaps: 'Snapshot', secrets: 'Snapshot' } as const;
const container = (prefix) => ({
  env: [
    { name: 'PLAIN', value: 'files' },
    { name: 'A', valueFrom: { configMapKeyRef: { name: `${prefix}-key`, key: 'a' } } },
    { name: 'B', valueFrom: { secretKeyRef: { name: `${prefix}-key`, key: 'b' } } },
  ],
  envFrom: [{ configMapRef: { name: `${prefix}-all` } }, { secretRef: { name: `${prefix}-all` } }],
});
const template: any = {
  spec: {
    imagePullSecrets: [{ name: 'registry' }],
    initContainers: [container('init')],
    containers: [container('main')],
    volumes: [
      { name: 'files', configMap: { name: 'files' } },
      { name: 'keys', secret: { secretName: 'files' } },
      {
        name: 'both',
        projected: { sources: [{ configMap: { name: 'projected' } }, { secret: { name: 'projected' } }] },
      },
    ],
  },
};
const keysOf = (found) => found.map(({ kind, name }) => `${kind}/${name}`);
const NAMES = ['files', 'init-all', 'init-key', 'main-all', 'main-key', 'projected'];

describe('the objects that a template names', () => {
  test('are found in env, envFrom, volumes, projected volumes and init containers', () => {
    const expected = ['ConfigMap', 'Secret'].flatMap((kind) => NAMES.map((name) => `${kind}/${name}`));
    expect(keysOf(snapshottedIn(template, BOTH))).toEqual(expected);
  });

  test('are live by default, and an override decides for one kind and name', () => {
    expect(snapshottedIn(template, {})).toEqual([]);
    const overrides = [
      { kind: 'Secret', name: 'files', mode: 'Snapshot' },
      ...NAMES.slice(1).map((name) => ({ kind: 'ConfigMap', name, mode: 'Live' })),
    ] as any;
    expect(keysOf(snapshottedIn(template, { configMaps: 'Snapshot', overrides }))).toEqual([
      'ConfigMap/files',
      'Secret/files',
    ]);
  });

  test.for([
    [[true, true], true],
    [[true, undefined], false],
    [[false, true], false],
  ] as const)('with optional %j, one is optional: %s', ([flags, optional]) => {
    const volumes = flags.map((each) => ({ configMap: { name: 'files', optional: each } }));
    expect(snapshottedIn({ spec: { volumes } } as any, BOTH)).toMatchObject([{ optional }]);
  });

  test('are passed over where the template is misshapen', () => {
    const spec = { containers: [null, { env: {}, envFrom: [7, { configMapRef: { name: 7 } }] }], volumes: 'none' };
    expect(snapshottedIn({ spec } as any, BOTH)).toEqual([]);
  });

  test('are each replaced by their copy, and nothing else is', () => {
    const copies = snapshottedIn(template, BOTH).map(({ kind, name }) => ({ kind, name, copy: `${kind}-${name}` }));
    const copied = withCopies(template, copies);
    expect(snapshottedIn(copied, BOTH).map(({ name }) => name)).toEqual(copies.map(({ copy }) => copy));
    expect(JSON.stringify(copied).replace(/(ConfigMap|Secret)-/g, '')).toBe(JSON.stringify(template));
    expect(withoutCopies(copied, copies)).toEqual(template);
  });
});

describe("a copy's name", () => {
  const nameOf = (kind, content, { rollout = 'web', name = 'app', resourceVersion = '1' } = {}) =>
    copyName(rollout, { kind, name }, outlineOf({ kind, metadata: { name, uid: 'u', resourceVersion }, ...content }));

  test('stays what it is, since a ReplicaSet records it', () => {
    expect(nameOf('ConfigMap', { data: { a: '1' } })).toBe('web-app-3273117136c5');
  });

  test("follows a ConfigMap's content, in whatever order and version", () => {
    const name = nameOf('ConfigMap', { data: { a: '1', b: '2' } });
    expect(nameOf('ConfigMap', { data: { b: '2', a: '1' } }, { resourceVersion: '2' })).toBe(name);
    expect(nameOf('ConfigMap', { data: { a: '1' }, binaryData: { b: '2' } })).not.toBe(name);
  });

  test("says nothing of a Secret's content", () => {
    expect(nameOf('Secret', { data: { a: 'MQ==' } })).toBe(nameOf('Secret', { data: { b: 'Mg==' } }));
  });

  test('is valid and private to its Rollout, also where long names are cut or run together', () => {
    const names = [
      { rollout: 'a-b', name: 'c' },
      { rollout: 'a', name: 'b-c' },
      { rollout: 'r'.repeat(239), name: 'one' },
      { rollout: 'r'.repeat(239), name: 'two' },
      { rollout: 'r'.repeat(237), name: `x.${'n'.repeat(250)}` },
    ].map((each) => nameOf('ConfigMap', {}, each));
    expect(new Set(names.filter(isObjectName)).size).toBe(names.length);
  });
});
