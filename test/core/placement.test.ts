import { expect, test } from 'vitest';
import { withoutSpecOfSerin } from '../../src/api/managed-fields.ts';
import { placementInDaemonSet } from '../../src/workloads/pod-owner/daemon-set.ts';
import { fits, mayRun, mayStart } from '../../src/workloads/pod-owner/nodes.ts';
import { hashOf } from '../../src/workloads/pod-owner/placement.ts';
import { placementInStatefulSet } from '../../src/workloads/pod-owner/stateful-set.ts';

const node = (name, labels = {}, ready = 'True'): any => ({
  metadata: { name, labels },
  status: { conditions: [{ type: 'Ready', status: ready }] },
});
const requiring = (...nodeSelectorTerms): any => ({
  spec: { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } } },
});
const term = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });

test.for([
  ['no constraint', {}, true],
  ['a selector that matches', { spec: { nodeSelector: { os: 'linux' } } }, true],
  ['a selector that does not', { spec: { nodeSelector: { os: 'windows' } } }, false],
  ['another node name', { spec: { nodeName: 'b' } }, false],
  ['one of two terms', requiring(term('os', 'In', 'windows'), term('gpu', 'DoesNotExist')), true],
  ['an empty term', requiring({}), false],
  ['Gt', requiring(term('cores', 'Gt', '7')), true],
  ['Lt', requiring(term('cores', 'Lt', '8')), false],
  ['Gt of a missing label', requiring(term('gpus', 'Gt', '-1')), false],
  ['a field', requiring({ matchFields: [{ key: 'metadata.name', operator: 'NotIn', values: ['a'] }] }), false],
] as any[])('whether a template with %s fits a node', ([, template, expected]) => {
  expect(fits(template, node('a', { os: 'linux', cores: '8' }))).toBe(expected);
});

const pod = (name, hash, nodeName?, metadata = {}, status = {}): any => ({
  metadata: {
    name,
    labels: { 'controller-revision-hash': hash },
    creationTimestamp: '2030-01-01T00:00:00Z',
    ...metadata,
  },
  spec: { nodeName },
  status,
});
const summaryOf = ({ slots, kept, unwanted }) => ({
  slots: slots.map(({ hash }) => hash ?? '-').join(' '),
  kept: kept.map(({ metadata }) => metadata.name),
  unwanted: unwanted.map(({ metadata }) => metadata.name),
});

test("a StatefulSet's slots are counted from its first ordinal, and a pod that is being evicted has left its own", () => {
  const owner: any = { metadata: { name: 'db' }, spec: { replicas: 3, ordinals: { start: 5 } } };
  const evicted = { conditions: [{ type: 'DisruptionTarget', status: 'True' }] };
  const pods = [
    pod('db-4', 'v1'),
    pod('db-5', 'v1'),
    pod('db-6', 'v1', 'a', {}, evicted),
    pod('db-7', 'v2'),
    pod('db-8', 'v2'),
  ];
  expect(summaryOf(placementInStatefulSet(owner, pods))).toEqual({
    slots: 'v1 - v2',
    kept: ['db-5', 'db-7'],
    unwanted: ['db-4', 'db-8'],
  });
});

const STABLE = { hash: 'v1', template: { spec: { nodeSelector: { pool: 'old' } } } };
const daemonSet = (desiredNumberScheduled, numberMisscheduled = 0, nodeSelector = {}): any => ({
  spec: { template: { spec: { nodeSelector } } },
  status: { desiredNumberScheduled, numberMisscheduled },
});

test("on a node that is not ready, only a candidate's running pod counts", () => {
  const nodes = ['a', 'b', 'c'].map((name) => node(name, {}, 'Unknown'));
  const pods = [pod('a', 'v1', 'a'), pod('b', 'v2', 'b'), pod('c', 'v2', 'c', { deletionTimestamp: 'now' })];
  expect(summaryOf(placementInDaemonSet(daemonSet(3), pods, nodes, STABLE))).toEqual({
    slots: 'v2',
    kept: ['a', 'b'],
    unwanted: [],
  });
});

test('a pod stays on a node that only the stable fits, and may go from one that neither does', () => {
  const nodes = [node('a', { pool: 'new' }), node('b', { pool: 'old' }), node('c')];
  const pods = ['a', 'b', 'c'].map((name) => pod(name, 'v1', name));
  const placement = placementInDaemonSet(daemonSet(2, 2, { pool: 'new' }), pods, nodes, STABLE);
  expect(summaryOf(placement)).toEqual({ slots: 'v1 -', kept: ['a', 'b'], unwanted: ['c'] });
});

test('of two pods on a node, the newer may go', () => {
  const pods = [pod('surged', 'v2', 'a', { creationTimestamp: '2030-01-02T00:00:00Z' }), pod('first', 'v1', 'a')];
  expect(summaryOf(placementInDaemonSet(daemonSet(1), pods, [node('a')], STABLE))).toEqual({
    slots: 'v1',
    kept: ['first'],
    unwanted: ['surged'],
  });
});

test('the applier gets the fields of the template that Serin has written, and nobody gets the update strategy', () => {
  const annotations = { 'f:metadata': { 'f:annotations': { 'f:serin.dev/rollout': {} } } };
  const spec = { 'f:template': { 'f:image': {} }, 'f:updateStrategy': { 'f:type': {} } };
  const entries: any = [
    { manager: 'helm', operation: 'Apply', fieldsV1: { 'f:spec': { 'f:template': { 'f:name': {} } } } },
    { manager: 'rollouts-controller', operation: 'Update', fieldsV1: { ...annotations, 'f:spec': spec } },
  ];
  const after = withoutSpecOfSerin(entries) ?? [];
  expect(after.map(({ fieldsV1 }) => fieldsV1)).toEqual([
    { 'f:spec': { 'f:template': { 'f:name': {}, 'f:image': {} } } },
    annotations,
  ]);
  expect(withoutSpecOfSerin(after)).toBeUndefined();
});
