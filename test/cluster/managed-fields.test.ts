import { expect, test } from 'vitest';
import { parseWithoutManagedFields } from '../../src/cluster/kube/managed-fields.ts';
import { templateDigest } from '../../src/workloads/template.ts';

const read = (answer): any => parseWithoutManagedFields(JSON.stringify(answer));
const list = (...items) => ({ kind: 'RolloutList', metadata: { resourceVersion: '1' }, items });
const managedFields = [{ manager: 'kubectl', fieldsType: 'FieldsV1', fieldsV1: {} }];
const spec = { template: { metadata: { name: 'pasted', managedFields } } };
const bare = { metadata: { name: 'web' }, spec };
const managed = { metadata: { name: 'web', managedFields }, spec };

test("takes an object's own managed fields out of a get, a watch event and a list, and keeps a pasted copy", () => {
  expect(read(managed)).toEqual(bare);
  expect(read({ type: 'ADDED', object: managed })).toEqual({ type: 'ADDED', object: bare });
  expect(read(list(managed, managed))).toEqual(list(bare, bare));
});

test('a list and a get give the same template digest, though another item has no managed fields', () => {
  const [, listed] = read(list({ metadata: { name: 'other' } }, managed)).items;
  expect(templateDigest(listed.spec.template)).toBe(templateDigest(read(managed).spec.template));
});

test('keeps a pasted copy in an object that has none of its own', () => {
  expect(read(bare)).toEqual(bare);
});

test.for([null, 'text', { kind: 'RolloutList', metadata: {}, items: null }, { type: 'ERROR', object: { code: 410 } }])(
  'passes on %j',
  (answer) => expect(read(answer)).toEqual(answer),
);
