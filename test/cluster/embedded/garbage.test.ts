import { expect, test } from 'vitest';
import { ROLLOUT, refTo, SERVICE } from '../../../src/api/kinds.ts';
import { controlledBy, type KubeObject } from '../../../src/api/objects.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';

function setUp() {
  const { store, clock } = new EmbeddedCluster();
  const named = (name: string, metadata = {}) => ({ metadata: { name, namespace: 'shop', ...metadata } }) as KubeObject;
  const owner = store.create(ROLLOUT, named('web'));
  const own = (name: string, finalizers?: string[]) =>
    refTo(SERVICE, store.create(SERVICE, named(name, { finalizers, ownerReferences: [controlledBy(owner)] })));
  return { store, clock, owner: refTo(ROLLOUT, owner), own };
}

test('an owner that leaves orphans goes once nothing refers to it', async () => {
  const { store, clock, owner, own } = setUp();
  const child = own('child');
  store.delete(owner, {}, 'orphan');
  expect(store.get(owner)?.metadata.finalizers).toEqual(['orphan']);
  await clock.advance(1000);
  expect(store.get(owner)).toBeUndefined();
  expect(store.get(child)?.metadata).not.toHaveProperty('ownerReferences');
});

test('an owner that is deleted in the foreground outlasts what it owns', async () => {
  const { store, clock, owner, own } = setUp();
  const [quick, slow] = [own('quick'), own('slow', ['example.com/hold'])];
  store.delete(owner, {}, 'foreground');
  await clock.advance(1000);
  expect(store.get(quick)).toBeUndefined();
  expect(store.get(owner)?.metadata.finalizers).toEqual(['foregroundDeletion']);
  store.patch(slow, { metadata: { finalizers: null } });
  await clock.advance(1000);
  expect([store.get(slow), store.get(owner)]).toEqual([undefined, undefined]);
});
