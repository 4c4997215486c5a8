import { describe, expect, test } from 'vitest';
import { applyPatch } from '../../src/api/merge-patch.ts';
import { decide } from '../../src/core/rollout/decide.ts';
import { normalisedTemplate, templateDigest } from '../../src/workloads/template.ts';
import { replicaSet, snapshot, template, updating } from './fixtures.ts';

const withContainer = (fields, spec = {}): any => ({
  metadata: { labels: { app: 'web' } },
  spec: { containers: [{ name: 'web', image: 'v1', ...fields }], ...spec },
});

describe('the template digest', () => {
  test('is stored in clusters, so it never changes', () => {
    expect(templateDigest(template('v1'))).toBe('v1:a69dab5804f31a54571ed6bf001d02c1');
  });

  test('ignores key order, the pod hash, and what clients and CRDs add', () => {
    const plain = withContainer({ ports: [{ containerPort: 80 }] });
    const roundTripped: any = {
      spec: {
        volumes: [],
        containers: [{ resources: {}, ports: [{ protocol: 'TCP', containerPort: 80 }], image: 'v1', name: 'web' }],
      },
      metadata: {
        creationTimestamp: null,
        annotations: {},
        labels: { 'rollouts-pod-template-hash': 'abc', app: 'web' },
      },
    };
    expect(templateDigest(roundTripped)).toBe(templateDigest(plain));
  });
});

describe('normalised templates', () => {
  test.each([
    [
      'defaults',
      withContainer({}),
      withContainer(
        { terminationMessagePolicy: 'File' },
        { dnsPolicy: 'ClusterFirst', securityContext: {}, restartPolicy: 'Always' },
      ),
    ],
    [
      'the pull policy',
      withContainer({ image: 'host:5000/web' }),
      withContainer({ image: 'host:5000/web', imagePullPolicy: 'Always' }),
    ],
    [
      'quantities',
      withContainer({ resources: { limits: { cpu: 0.5, memory: '1024Mi' } } }),
      withContainer({ resources: { limits: { cpu: '500m', memory: '1Gi' } } }),
    ],
    [
      'the service account',
      withContainer({}, { serviceAccountName: 'a' }),
      withContainer({}, { serviceAccountName: 'a', serviceAccount: 'a' }),
    ],
  ])('are equal across %s', (_name, submitted, stored) => {
    expect(normalisedTemplate(stored)).toBe(normalisedTemplate(submitted));
  });

  test.each([
    ['a pull policy that is not the default', withContainer({ imagePullPolicy: 'Never' })],
    ['a service account', withContainer({}, { serviceAccountName: 'a' })],
    ["a grace period that is not the pod's", withContainer({ terminationGracePeriodSeconds: 30 })],
    ['an empty selector, which selects everything', withContainer({}, { affinity: { labelSelector: {} } })],
    ['a label that looks like a default', applyPatch(withContainer({}), { metadata: { labels: { protocol: 'TCP' } } })],
    ['a false that is not the default', withContainer({}, { automountServiceAccountToken: false })],
  ])('differ by %s', (_name, other: any) => {
    expect(normalisedTemplate(other)).not.toBe(normalisedTemplate(withContainer({})));
  });
});

describe('the current revision', () => {
  const injected = { spec: { template: { spec: { initContainers: [{ name: 'proxy', image: 'proxy' }] } } } };
  const stamped = (image) => ({
    metadata: { annotations: { 'serin.dev/template-digest': templateDigest(template(image)) } },
  });
  const currentOf = (status, second) => decide(snapshot(updating({ status }), [replicaSet('v1', 4), second])).status;

  test('is found by its digest, whatever a webhook did to its template', () => {
    expect(
      currentOf({ currentPodHash: 'v1' }, applyPatch(replicaSet('v2', 0, 0, injected), stamped('v2'))).currentPodHash,
    ).toBe('v2');
  });

  test('without a digest, is the recorded one while the record is current', () => {
    const rewritten = replicaSet('v2', 1, 1, injected);
    const invalid = [{ type: 'InvalidSpec', status: 'True' }];
    expect(currentOf({ observedGeneration: '2' }, rewritten).currentPodHash).toBe('v2');
    expect(currentOf({ observedGeneration: '1' }, rewritten).currentPodHash).not.toBe('v2');
    expect(currentOf({ observedGeneration: '2', conditions: invalid }, rewritten).currentPodHash).not.toBe('v2');
  });

  test('takes another name when its own is taken', () => {
    const { currentPodHash } = currentOf({}, replicaSet('v0', 0));
    const squatter = replicaSet('v0', 0, 0, { metadata: { name: `web-${currentPodHash}` } });
    const status = currentOf({}, squatter);
    expect(status.collisionCount).toBe(1);
    expect(status.currentPodHash).not.toBe(currentPodHash);
  });
});

test('an update whose stable ReplicaSet is not in the cache asks for its absence to be confirmed', () => {
  expect(decide(snapshot(updating(), [replicaSet('v2', 1)])).toConfirm).toMatchObject([{ name: 'web-v1' }]);
});
