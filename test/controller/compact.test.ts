import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compacted } from '../../src/runtime/compact.ts';
import { Store } from '../../src/runtime/store.ts';

const replicaSet = (name, image, { owner = 'a', resourceVersion = '1' } = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  metadata: {
    name,
    namespace: 'shop',
    uid: name,
    resourceVersion,
    managedFields: [{ manager: 'serin' }],
    ownerReferences: [{ uid: owner, controller: true }],
  },
  spec: { containers: [{ image, env: [{ name: 'A', value: 'b' }] }] },
});
const envOf = (object) => object.spec.containers[0].env;

test('whatever it shares with, an object stays the same to the byte and neither is changed', () => {
  const key = fc.constantFrom('a', 'b', '0', 'length', '__proto__');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, '', 'x'),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 2 }),
    ),
  }));
  const text = value.map((spec) => JSON.stringify({ kind: 'Service', metadata: {}, spec }));
  const property = fc.property(text, text, (mine, theirs) => {
    const [object, like] = [JSON.parse(mine), JSON.parse(theirs)];
    const result = compacted(object, like);
    expect([result, object, like].map((each) => JSON.stringify(each))).toEqual([mine, mine, theirs]);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("listed and watched revisions share their equal parts, and no object keeps its managed fields or a pod's spec", () => {
  const store = new Store(() => {});
  const items = [replicaSet('v1', 'one'), replicaSet('v2', 'two')].map(store.sieve());
  store.replace({ items, resourceVersion: '1' });
  store.apply({ type: 'ADDED', object: replicaSet('v3', 'three', { resourceVersion: '2' }) });
  const [first, ...later] = store.all();
  for (const object of later) expect(envOf(object)).toBe(envOf(first));
  expect(store.all().map(({ spec }) => spec.containers[0].image)).toEqual(['one', 'two', 'three']);
  expect(JSON.stringify(store.all())).not.toContain('managedFields');
  expect(compacted({ ...replicaSet('pod', 'one'), kind: 'Pod' }, undefined).spec).toBeUndefined();
});

test('a new version keeps the very spec that it has not changed', () => {
  const store = new Store(() => {});
  store.apply({ type: 'ADDED', object: replicaSet('v1', 'one') });
  const { spec } = store.get('shop', 'v1');
  store.apply({ type: 'MODIFIED', object: replicaSet('v1', 'one', { resourceVersion: '2' }) });
  expect(store.get('shop', 'v1').metadata.resourceVersion).toBe('2');
  expect(store.get('shop', 'v1').spec).toBe(spec);
});

test('an object that is nested as deep as an API server allows does not stop a list', () => {
  const deep = (resourceVersion) => ({
    ...replicaSet('deep', 'one', { resourceVersion }),
    spec: JSON.parse(`${'{"a":'.repeat(9000)}1${'}'.repeat(9000)}`),
  });
  const store = new Store(() => {});
  store.apply({ type: 'ADDED', object: deep('1') });
  store.replace({ items: [deep('2'), replicaSet('v1', 'one')].map(store.sieve()), resourceVersion: '2' });
  expect(store.all().map(({ metadata }) => metadata.resourceVersion)).toEqual(['2', '1']);
});
