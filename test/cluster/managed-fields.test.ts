import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseWithoutManagedFields } from '../../src/cluster/kube/managed-fields.ts';

const read = (object) => parseWithoutManagedFields(JSON.stringify(object));
const awkward = fc.string({ unit: fc.constantFrom(...'[]{}",:\\a\n', ',"managedFields":[{"fieldsType":"FieldsV1"}]') });

test('takes out the managed fields and nothing else, whatever the strings hold', () => {
  const entry = fc.record({
    manager: awkward.map((text) => text.replaceAll('{', '')),
    fieldsType: fc.constant('FieldsV1'),
    fieldsV1: fc.dictionary(awkward, fc.constant({})),
  });
  const item = fc.record({ name: awkward, managedFields: fc.array(entry, { minLength: 1 }), after: fc.array(awkward) });
  fc.assert(
    fc.property(fc.array(item), (items) => {
      expect(read({ items })).toEqual({ items: items.map(({ name, after }) => ({ name, after })) });
    }),
    { seed: 1 },
  );
});

test.for([
  ['no entry of an API server', [{ manager: 'Kim' }]],
  ['a list inside', [{ fieldsType: 'FieldsV1', fieldsV1: { a: [1] } }]],
  ['nothing', []],
])("keeps a user's field of that name that has %s", ([, managedFields]) => {
  expect(read({ body: 1, managedFields })).toEqual({ body: 1, managedFields });
});

test('keeps those in a template that was pasted from a live object', () => {
  const metadata = { name: 'web', managedFields: [{ fieldsType: 'FieldsV1', fieldsV1: {} }] };
  const rollout = { metadata, spec: { template: { metadata } } };
  for (const answer of [rollout, { object: rollout }, { items: [rollout, rollout] }])
    expect(read(answer)).toEqual(answer);
});
