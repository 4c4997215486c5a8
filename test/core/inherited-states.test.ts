// States that Serin did not make: left by Argo Rollouts, a sync or a restore.
import { expect, test } from 'vitest';
import { decide } from '../../src/core/rollout/decide.ts';
import { NOW, replicaSet, snapshot, template, updating } from './fixtures.ts';

const HASH = 'rollouts-pod-template-hash';

/** A Service that has selected this hash, or none, for an hour. */
function service(name, hash?) {
  const stamp = { 'shop/web': { to: hash ?? '*', at: new Date(NOW - 3_600_000).toISOString() } };
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace: 'shop', annotations: { 'serin.dev/traffic': JSON.stringify(stamp) } },
    spec: { selector: { app: 'web', ...(hash && { [HASH]: hash }) } },
  };
}

function deployment(replicas, annotations = {}) {
  const spec = { replicas, template: template('v2') };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web', namespace: 'shop', annotations }, spec };
}

const blueGreen = (status) =>
  updating({
    spec: { strategy: { blueGreen: { activeService: 'active', autoPromotionEnabled: false } } },
    status: { currentStepHash: undefined, ...status },
  });
const migrating = (canary, status) =>
  updating({
    canary,
    status,
    spec: { template: undefined, workloadRef: { kind: 'Deployment', name: 'web', scaleDown: 'progressively' } },
  });
const patchOf = (decision, name) =>
  decision.chains.flat().find(({ ref }) => ref.name === name && ref.kind.kind !== 'Rollout')?.patch;
const both = [replicaSet('v1', 4), replicaSet('v2', 4)];

test("Argo's pause for an inconclusive analysis is no promote", () => {
  const rollout = blueGreen({ controllerPause: true, pauseConditions: [{ reason: 'InconclusiveAnalysisRun' }] });
  expect(decide(snapshot(rollout, both, [service('active', 'v1')])).status.message).toBe('BlueGreenPause');
});

test('a Rollout without its status keeps the revision that its active Service selects', () => {
  const { status } = decide(snapshot({ ...blueGreen({}), status: undefined }, both, [service('active', 'v1')]));
  expect(status).toMatchObject({ stableRS: 'v1', phase: 'Paused' });
});

test('an active Service that lost its hash gets it back on abort, though a stable pod is down', () => {
  const hashGiven = (adopted) => {
    const rollout = blueGreen({ abort: true, serin: { adopted } });
    const decision = decide(snapshot(rollout, [replicaSet('v1', 4, 3), both[1]], [service('active')]));
    return patchOf(decision, 'active')?.spec.selector[HASH];
  };
  expect([hashGiven(['active']), hashGiven([])]).toEqual(['v1', undefined]);
});

test("a preview's pods do not count as available", () => {
  const { status } = decide(snapshot(blueGreen({}), [replicaSet('v1', 4, 0), both[1]], [service('active', 'v1')]));
  expect(status.availableReplicas).toBe(0);
  expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Available', status: 'False' }));
});

test('an abort does not revive a workload that has the aborted template', () => {
  const others = [deployment(0, { 'serin.dev/replaced': '4' })];
  const decision = decide(
    snapshot(migrating({}, { abort: true }), [replicaSet('v1', 4, 2), replicaSet('v2', 0)], others),
  );
  expect(decision.status.phase).toBe('Degraded');
  expect(patchOf(decision, 'web')).toBeUndefined();
});

test("a Service is not cut off from a workload's pods for part of a stable", () => {
  const rollout = migrating(
    { stableService: 'stable', steps: [{ setWeight: 50 }, { pause: {} }] },
    { currentStepIndex: 1 },
  );
  const hashGiven = (pods) =>
    patchOf(
      decide(snapshot(rollout, [replicaSet('v1', 2), replicaSet('v2', 2)], [service('stable'), deployment(pods)])),
      'stable',
    )?.spec.selector[HASH];
  expect([hashGiven(4), hashGiven(0)]).toEqual([undefined, 'v1']);
});

test('beside pingPong, a stableService follows the stable', () => {
  const canary = { pingPong: { pingService: 'ping', pongService: 'pong' }, stableService: 'stable' };
  const services = [service('ping', 'v2'), service('pong', 'v2'), service('stable', 'v1')];
  const decision = decide(snapshot(updating({ canary, status: { stableRS: 'v2' } }), both, services));
  expect(patchOf(decision, 'stable').spec.selector[HASH]).toBe('v2');
});

test('an orphan is adopted only if no revision has its hash', () => {
  const orphan = (image) => replicaSet(image, 1, 1, { metadata: { name: `old-${image}`, ownerReferences: null } });
  const decision = decide(snapshot(updating(), both, [orphan('v1'), orphan('v0')]));
  expect(decision.chains.flat().map(({ ref }) => ref.name)).toEqual(['old-v0']);
});
