// A controller that is limited to some namespaces, or to AnalysisRuns.
import { expect, test } from 'vitest';
import { ANALYSIS_RUN, ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE, ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { FIRST_STATUS } from '../../src/api/schema/rollout-status.ts';
import { intercept } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { METRICS, Shop } from './shop.ts';

const analysed = (clusterScope) => ({
  steps: [{ analysis: { templates: [{ templateName: 'check', clusterScope }] } }],
});

/** It runs in `a`, which is its own, and `b`, and has rights in `granted`. */
function limited(granted: string[]) {
  const shop = new Shop();
  const refused = new Set<string>();
  const cluster = intercept(shop.cluster, ({ kind, namespace }, send) => {
    if (granted.includes(namespace)) return send();
    refused.add(kind.kind);
    return Promise.reject(new ApiError(403, 'forbidden'));
  });
  const errors: string[] = [];
  shop.start({
    cluster,
    namespace: 'a',
    namespaces: ['a', 'b'],
    log: { ...silentLog, error: ({ kind }) => errors.push(kind) },
  });
  return { shop, refused, errors };
}

test('it runs what is in its namespaces, and needs no right beyond them', async () => {
  const { shop, refused } = limited(['a', 'b']);
  for (const namespace of ['a', 'b', 'c']) {
    shop.create(ANALYSIS_TEMPLATE, namespace, 'check', { metrics: METRICS });
    shop.rollout(namespace, analysed(false));
  }
  await shop.minute();
  for (const namespace of ['a', 'b', 'c']) await shop.update(namespace, 'v2');
  expect(['a', 'b', 'c'].map((namespace) => shop.status(namespace)?.phase)).toEqual(['Healthy', 'Healthy', undefined]);
  expect(shop.store.list(ANALYSIS_RUN)).toHaveLength(2);
  expect([...refused]).toEqual(['ClusterAnalysisTemplate']);
});

test('a namespace without rights holds up no other, and is taken up when they come', async () => {
  const granted = ['a'];
  const { shop } = limited(granted);
  for (const namespace of ['a', 'b']) shop.rollout(namespace);
  await shop.minute();
  expect([shop.status('a').phase, shop.status('b')]).toEqual(['Healthy', FIRST_STATUS]);
  granted.push('b');
  await shop.minute();
  expect(shop.status('b').phase).toBe('Healthy');
});

test('it reads the policies in its own namespace, also where it runs no Rollouts', async () => {
  const shop = new Shop();
  shop.start({ namespace: 'home', namespaces: ['a'] });
  shop.create(ROLLOUT_POLICY, 'home', 'stop', { namespaceSelector: {}, freezes: [{ reason: 'Incident' }] });
  shop.rollout('a');
  await shop.minute();
  expect(shop.status('a').message).toMatch(/^Frozen: .*"home\/stop"/);
});

test('a Rollout that needs a ClusterAnalysisTemplate says so, and goes on once it may be read', async () => {
  const granted = ['a', 'b'];
  const { shop } = limited(granted);
  shop.create(CLUSTER_ANALYSIS_TEMPLATE, undefined, 'check', { metrics: METRICS });
  shop.rollout('a', analysed(true));
  await shop.minute();
  await shop.update('a', 'v2');
  expect(shop.status('a').message).toContain('grant Serin get, list and watch on clusteranalysistemplates');
  granted.push('');
  await shop.minute();
  expect(shop.status('a').phase).toBe('Healthy');
});

test('a moment of refusals, as from an API server that is starting, is not taken for a lost right', async () => {
  const granted = ['a', 'b'];
  const { shop, errors } = limited(granted);
  shop.create(ANALYSIS_TEMPLATE, 'a', 'check', { metrics: METRICS });
  shop.rollout('a', analysed(false));
  await shop.minute();
  granted.length = 0;
  shop.cluster.watches.end(ANALYSIS_TEMPLATE);
  await shop.clock.advance(5000);
  expect(errors).toEqual([]);
  await shop.minute();
  expect(errors).toContain('AnalysisTemplate');
});

test('a route in a namespace that it does not watch is named, with the fix', async () => {
  const { shop } = limited(['a', 'b']);
  const plugins = { 'argoproj-labs/gatewayAPI': { httpRoute: 'web', namespace: 'edge' } };
  const service = { apiVersion: 'v1', kind: 'Service', plural: 'services' };
  for (const name of ['stable', 'canary']) shop.create(service, 'a', name, { selector: { app: 'web' } });
  shop.rollout('a', { stableService: 'stable', canaryService: 'canary', trafficRouting: { plugins } });
  await shop.minute();
  expect(shop.status('a').message).toContain('add "edge" to the controller\'s --namespace');
});

test('with only analyses, it leaves Rollouts alone', async () => {
  const shop = new Shop();
  shop.start({ analysisOnly: true });
  shop.rollout('a');
  shop.create(ANALYSIS_RUN, 'a', 'run', { metrics: METRICS });
  await shop.minute();
  expect([shop.status('a'), shop.store.list<any>(ANALYSIS_RUN)[0].status.phase]).toEqual([FIRST_STATUS, 'Successful']);
});

test('a Rollout without analysis needs no right to analyses or Experiments', async () => {
  const shop = new Shop();
  const cluster = intercept(shop.cluster, ({ kind }, send) =>
    /Analysis|Experiment/.test(kind.kind) ? Promise.reject(new ApiError(403, 'forbidden')) : send(),
  );
  shop.start({ cluster });
  shop.rollout('a', { steps: [{ setWeight: 50 }] });
  await shop.minute();
  await shop.update('a', 'v2');
  expect(shop.status('a')).toMatchObject({ phase: 'Healthy', currentStepIndex: 1, observedGeneration: '2' });
});

test('a list of policies that hangs holds an update, and delays an abort by a moment only', async () => {
  const shop = new Shop();
  const stop = shop.start();
  shop.rollout('a', { steps: [{ setWeight: 50 }, { pause: {} }] });
  await shop.minute();
  await shop.update('a', 'v2');
  stop();
  shop.store.patch(shop.ref('a'), { status: { pauseConditions: null } }, 'status');
  shop.start({
    cluster: intercept(shop.cluster, ({ kind }, send) => (kind === ROLLOUT_POLICY ? new Promise(() => {}) : send())),
  });
  await shop.clock.advance(3000);
  expect(shop.status('a')).toMatchObject({ message: expect.stringMatching(/^PolicyUnusable/), updatedReplicas: 1 });
  shop.store.patch(shop.ref('a'), { status: { abort: true } }, 'status');
  await shop.clock.advance(3000);
  expect(shop.status('a')).toMatchObject({ phase: 'Degraded', updatedReplicas: 0 });
});
