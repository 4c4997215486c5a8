// Code outside the gate has no way to a write that moves pods or traffic.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ANALYSIS_RUN, DEPLOYMENT, EXPERIMENT, POD, REPLICA_SET, ROLLOUT, SERVICE } from '../../../src/api/kinds.ts';
import { HAND_BACK, IN_TRAFFIC } from '../../../src/api/labels.ts';
import { bookkeeping } from '../../../src/core/gate/gate.ts';

test('the type checker refuses a write that the gate did not make', () => {
  const { stdout } = spawnSync('node_modules/.bin/tsc', ['-p', 'test/core/gate/forgeries', '--pretty', 'false'], {
    encoding: 'utf8',
  });
  const lines = readFileSync('test/core/gate/forgeries/forgeries.ts', 'utf8').split('\n');
  const refused = [...stdout.matchAll(/\((\d+),\d+\): error/g)].map(([, line]) => lines[Number(line) - 1]);
  expect(refused).toEqual(lines.filter((line) => line.endsWith('// refused')));
  expect(refused).toHaveLength(6);
});

test('only the gate asserts that something is a Write', () => {
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((path) => /\.tsx?$/.test(path));
  const asserting = sources.filter((path) => /\bas \(?(readonly )?Write\b/.test(readFileSync(`src/${path}`, 'utf8')));
  expect(asserting).toEqual(['core/gate/gate.ts']);
});

const change = (kind, verb, patch?): any => ({ ref: { kind, namespace: 'shop', name: 'web' }, verb, patch });
const OWNERS = { ownerReferences: [{ name: 'web' }] };

test.for([
  ['a size', change(REPLICA_SET, 'patch', { spec: { replicas: 0 } })],
  ['a size beside an adoption', change(REPLICA_SET, 'patch', { metadata: OWNERS, spec: { replicas: 0 } })],
  ['a new ReplicaSet', change(REPLICA_SET, 'create')],
  ['a deleted ReplicaSet', change(REPLICA_SET, 'delete')],
  ["a workload's size", change(DEPLOYMENT, 'patch', { spec: { replicas: 0 } })],
  ['a selector', change(SERVICE, 'patch', { spec: { selector: { app: 'other' } } })],
  ['a weight in an annotation', change({ kind: 'Ingress' }, 'patch', { metadata: { annotations: { weight: '100' } } })],
  ['an eviction', change(POD, 'evict')],
  ["a pod's labels", change(POD, 'patch', { metadata: { labels: { app: null } } })],
  ["a Rollout's size", change(ROLLOUT, 'patch', { spec: { replicas: 0 } })],
  ['the loss of the finalizer', change(ROLLOUT, 'patch', { metadata: { finalizers: [] } })],
  ['the release of an Experiment', change(EXPERIMENT, 'patch', { metadata: { annotations: { [IN_TRAFFIC]: null } } })],
  ['a deleted Experiment', change(EXPERIMENT, 'delete')],
])('%s is no bookkeeping', ([, move]) => {
  expect(() => bookkeeping(move)).toThrow('must be proposed to the gate');
});

test.for([
  ['an adoption', change(REPLICA_SET, 'patch', { metadata: OWNERS })],
  ["a Rollout's annotation", change(ROLLOUT, 'patch', { metadata: { annotations: { notified: '{}' } } })],
  ['the finalizer', change(ROLLOUT, 'patch', { metadata: { finalizers: [HAND_BACK] } })],
  ['a new AnalysisRun', change(ANALYSIS_RUN, 'create')],
  ['the end of an Experiment', change(EXPERIMENT, 'patch', { spec: { terminate: true } })],
])('%s is bookkeeping', ([, each]) => {
  expect(bookkeeping(each)).toBe(each);
});
