import { expect, test } from 'vitest';
import { Store } from '../../src/runtime/store.ts';

const at = (version, uid = 'a') => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web', namespace: 'shop', uid, resourceVersion: String(version) },
});
const event = (type, version, uid?) => (store) => store.apply({ type, object: at(version, uid) });
const answer = (version, uid?) => (store) => store.learn(at(version, uid));
const list =
  (version, ...items) =>
  (store) =>
    store.replace({ items, resourceVersion: String(version) });
const begin = (store) => store.beginList();
const bury = (store) => store.bury(at(0));

test.each([
  ['an answer that the watch has overtaken', [event('MODIFIED', 10), answer(9)], '10'],
  ['an event that an answer has overtaken', [answer(10), event('MODIFIED', 9)], '10'],
  [
    'an answer about an object that has since been deleted',
    [event('ADDED', 5), event('DELETED', 7), answer(6)],
    undefined,
  ],
  ['an old event about an object that Serin deleted', [answer(5), bury, event('MODIFIED', 6)], undefined],
  ['a new object with the name of a deleted one', [answer(5), bury, event('ADDED', 8, 'b')], '8'],
  ['the deletion of an earlier object of that name', [answer(9, 'b'), event('DELETED', 7)], '9'],
  ['a list made before a creation', [begin, answer(9), list(8)], '9'],
  ['a list made before a write', [begin, answer(9), list(8, at(7))], '9'],
  ['a list made before a deletion', [answer(5), begin, bury, list(8, at(5))], undefined],
  ['a list that began after a write, and lacks it', [answer(9), begin, list(8, at(7))], '7'],
  ['a list that began after a deletion, and lacks it', [answer(5), bury, begin, list(8, at(5))], '5'],
  ['a list from a restored etcd that has passed the old version', [event('ADDED', 50), begin, list(80, at(7))], '7'],
  ['a list from a restored etcd that lacks a new object', [event('ADDED', 50), begin, list(80)], undefined],
  ['a late answer from before a restore', [event('ADDED', 50), begin, answer(51), list(8, at(7))], '7'],
  ['a list made after a deletion', [event('ADDED', 5), list(8)], undefined],
  ['a list from a restored etcd', [event('ADDED', 50), list(8, at(7))], '7'],
  ['versions beyond 2^53', [answer('9007199254740992'), answer('9007199254740993')], '9007199254740993'],
])('the store is right after %s', (_name, steps, expected) => {
  const store = new Store(() => {});
  for (const step of steps) step(store);
  expect(store.get('shop', 'web')?.metadata.resourceVersion).toBe(expected);
});

test('both owners hear when an object changes hands', () => {
  const owned = (version, uid): any => ({
    ...at(version),
    metadata: { ...at(version).metadata, ownerReferences: [{ uid, controller: true }] },
  });
  const heard = [];
  const store = new Store((object) => heard.push(object.metadata.ownerReferences[0].uid));
  store.learn(owned(1, 'first'));
  store.learn(owned(2, 'second'));
  expect(heard).toEqual(['first', 'first', 'second']);
  expect([store.ownedBy('shop', 'first').length, store.ownedBy('shop', 'second').length]).toEqual([0, 1]);
});
