import { expect, test } from 'vitest';
import { withoutSpecOfSerin } from '../../src/api/managed-fields.ts';
import { applyPatch } from '../../src/api/merge-patch.ts';
import { holdChanges, ownerRef, releaseChanges } from '../../src/workloads/pod-owner/changes.ts';
import { placementInDaemonSet } from '../../src/workloads/pod-owner/daemon-set.ts';
import { inPodOwner, placementOf, revisionOfTemplate } from '../../src/workloads/pod-owner/index.ts';
import { fits, mayRun, mayStart } from '../../src/workloads/pod-owner/nodes.ts';
import { hashOf } from '../../src/workloads/pod-owner/placement.ts';
import { partitionOf, placementInStatefulSet } from '../../src/workloads/pod-owner/stateful-set.ts';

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

const HISTORY = {
  stable: { hash: 'v1', template: { spec: { nodeSelector: { pool: 'old' } } } },
  templateHash: 'v2',
  hashOf,
};
const daemonSet = (desiredNumberScheduled, numberMisscheduled = 0, nodeSelector = {}): any => ({
  metadata: { name: 'agent' },
  spec: { template: { spec: { nodeSelector } } },
  status: { desiredNumberScheduled, numberMisscheduled },
});

test.for([
  ["a candidate's pod", [pod('a', 'v2', 'a')], undefined, 'v2', 'v2'],
  ['a stable pod', [pod('a', 'v1', 'a')], undefined, 'v2', ''],
  ['a pod that someone else has deleted', [pod('a', 'v2', 'a', { deletionTimestamp: 'now' })], undefined, 'v2', ''],
  ['a pod that Serin has removed', [pod('a', 'v1', 'a', { deletionTimestamp: 'now' })], 'v2 a', 'v2', '-'],
  ['no pod after that', [], 'v2 a', 'v2', '-'],
  ['no pod, in the next update', [], 'v2 a', 'v3', '-'],
  ['no pod, after an abort', [], 'v2 a', 'v1', ''],
  ['the pod that an abort has put there', [pod('a', 'v1', 'a')], 'v1 a', 'v1', 'v1'],
] as any[])('whether a node that is down counts with %s', ([, pods, awaited, templateHash, slots]) => {
  const owner = { ...daemonSet(0, pods.length), metadata: { annotations: { 'serin.dev/awaited-nodes': awaited } } };
  const taints = [{ key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }];
  const down = { ...node('a', {}, 'False'), spec: { taints } };
  const placement = placementInDaemonSet(owner, pods, [down], { ...HISTORY, templateHash });
  expect(summaryOf(placement)).toMatchObject({ slots, unwanted: [] });
});

test.for([
  ['NoSchedule', { key: 'gpu', effect: 'NoSchedule' }, [], [true, false]],
  ['NoExecute', { key: 'gpu', effect: 'NoExecute' }, [], [false, false]],
  ['PreferNoSchedule', { key: 'gpu', effect: 'PreferNoSchedule' }, [], [true, true]],
  ['a cordon', { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' }, [], [true, true]],
  ['any toleration', { key: 'gpu', effect: 'NoExecute' }, [{ operator: 'Exists' }], [true, true]],
  ['another value', { key: 'gpu', value: 'a', effect: 'NoSchedule' }, [{ key: 'gpu', value: 'b' }], [true, false]],
] as any[])('whether a pod may stay and start with %s', ([, taint, tolerations, expected]) => {
  const tainted = { ...node('a'), spec: { taints: [taint] } };
  expect([mayRun, mayStart].map((may) => may({ spec: { tolerations } }, tainted))).toEqual(expected);
});

test.for([
  ['the stable', { 'serin.dev/stable': 'held' }, {}, 'old', 'old old'],
  ['an aborted one', { 'serin.dev/outcome': 'Aborted' }, { 'serin.dev/stable': 'held' }, 'old', 'old old'],
  ['one that is yet to be adopted', {}, {}, 'old', 'old old'],
  ['a candidate', {}, { 'serin.dev/stable': 'held' }, 'new', 'old new'],
] as any[])("what a DaemonSet's second revision of %s counts as", ([, labels, othersLabels, hash, slots]) => {
  const owner = { kind: 'DaemonSet', ...daemonSet(2) };
  const revisionOf = (hash, revision, metadata, labels = {}): any => ({
    metadata: { name: hash, labels: { 'controller-revision-hash': hash, ...labels } },
    revision,
    data: { spec: { template: { ...owner.spec.template, metadata, $patch: 'replace' } } },
  });
  owner.spec.template.metadata = { labels: { app: 'agent' } };
  const revisions = [
    revisionOf('other', 1, { labels: { app: 'other' } }, othersLabels),
    revisionOf('old', 2, { ...owner.spec.template.metadata, creationTimestamp: null }, labels),
    revisionOf('new', 3, owner.spec.template.metadata),
  ].map(inPodOwner(ownerRef(owner), owner).revisionOf);
  const placement = placementOf(owner, [pod('a', 'old', 'a'), pod('b', 'new', 'b')], [], revisions);
  expect([revisionOfTemplate(owner, revisions)?.hash, summaryOf(placement).slots]).toEqual([hash, slots]);
});

test('the strategy that a user has stated last is the one that is handed back', () => {
  const written = (owner, [change]: any[]): any => applyPatch(owner, change.patch);
  const held = (owner, partition) =>
    written(
      owner,
      holdChanges(owner, {
        releasedBy: 'db',
        partition,
        updatedFrom: undefined,
        restoredFrom: undefined,
        awaitedNodes: undefined,
      }),
    );
  const stating = (owner, partition) =>
    applyPatch(owner, { spec: { updateStrategy: { rollingUpdate: { partition } } } });
  const handedBack = (owner) => partitionOf(written(owner, releaseChanges(owner, undefined)));
  const adopted = held(stating({ kind: 'StatefulSet', metadata: { name: 'db' } }, 1), 4);
  expect([adopted, held(adopted, 3), stating(adopted, 2), held(stating(adopted, 2), 3)].map(handedBack)).toEqual([
    1, 1, 2, 2,
  ]);
});

test('a pod stays on a node that only the stable fits, and may go from one that neither does', () => {
  const nodes = [node('a', { pool: 'new' }), node('b', { pool: 'old' }), node('c')];
  const pods = ['a', 'b', 'c'].map((name) => pod(name, 'v1', name));
  const placement = placementInDaemonSet(daemonSet(2, 2, { pool: 'new' }), pods, nodes, HISTORY);
  expect(summaryOf(placement)).toEqual({ slots: 'v1 -', kept: ['a', 'b'], unwanted: ['c'] });
});

test('of two pods on a node, the newer may go', () => {
  const pods = [pod('surged', 'v2', 'a', { creationTimestamp: '2030-01-02T00:00:00Z' }), pod('first', 'v1', 'a')];
  expect(summaryOf(placementInDaemonSet(daemonSet(1), pods, [node('a')], HISTORY))).toEqual({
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

test.for([
  ['helm', 'OnDelete'],
  ['rollouts-controller', 'RollingUpdate'],
])('a DaemonSet whose OnDelete is owned by %s is handed back with %s', ([manager, expected]) => {
  const annotations = { 'serin.dev/update-strategy': '{"type":"RollingUpdate"}' };
  const managedFields = [{ manager, fieldsV1: { 'f:spec': { 'f:updateStrategy': { 'f:type': {} } } } }];
  const owner: any = {
    kind: 'DaemonSet',
    metadata: { annotations, managedFields },
    spec: { updateStrategy: { type: 'OnDelete' } },
  };
  const [change]: any[] = releaseChanges(owner, undefined);
  expect(applyPatch(owner, change.patch)).toMatchObject({ spec: { updateStrategy: { type: expected } } });
});
