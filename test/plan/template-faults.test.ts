import { expect, test } from 'vitest';
import { REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import { planLive } from '../../src/plan/live.ts';
import { planText, rollout, yaml } from './fixtures.ts';
import { staged } from './staged.ts';

const { selector, template } = rollout().spec;
const pods = (container = {}, more = {}) => ({
  metadata: { ...template.metadata, creationTimestamp: null },
  spec: { containers: [{ name: 'web', image: 'web:1', ...container }], ...more },
});
const borrowing = (apiVersion, kind) =>
  rollout({}, { template: undefined, workloadRef: { apiVersion, kind, name: 'old' } });

const HOLDERS = {
  Rollout: (template) => [rollout({}, { template })],
  Deployment: (template) => [
    borrowing('apps/v1', 'Deployment'),
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'old' }, spec: { selector, template } },
  ],
  PodTemplate: (template) => [
    borrowing('v1', 'PodTemplate'),
    { apiVersion: 'v1', kind: 'PodTemplate', metadata: { name: 'old' }, template },
  ],
};
const FAULTS = {
  readinesProbe: pods({ readinesProbe: { tcpSocket: { port: 80 } } }),
  memory: pods({ resources: { limits: { memory: '512MB' } } }),
  ephemeralContainers: pods({}, { ephemeralContainers: [{ name: 'debug' }] }),
};

for (const [kind, holding] of Object.entries(HOLDERS)) {
  test.for(Object.entries(FAULTS))(`%s in a ${kind} is named, and nothing is planned`, async ([field, faulty]) => {
    const { outcome, problems } = await planText(yaml(...holding(faulty)));
    expect([outcome, problems]).toMatchObject(['invalid', [{ message: expect.stringContaining(`.${field}: is `) }]]);
  });

  test(`an unknown field in a ${kind} is placed at its line`, async () => {
    const text = yaml(...holding(FAULTS.readinesProbe));
    const { problems } = await planText(text);
    expect(text.split('\n')[problems[0].line - 1]).toContain('readinesProbe');
  });

  test(`a ${kind} that a Go client has saved is planned`, async () => {
    expect((await planText(yaml(...holding(pods({ resources: {} }, { ephemeralContainers: [] }))))).outcome).toBe(
      'promoted',
    );
  });
}

test("a live plan knows a newer field from the cluster's own ReplicaSets, and no other", async () => {
  const { cluster } = await staged(rollout());
  const where = { namespace: 'shop', name: 'web' };
  const planned = (): Promise<any> => planLive(cluster, where, { now: cluster.clock.now() });
  const newer = { spec: { template: { spec: { fieldOfALaterKubernetes: true } } } };
  const [{ metadata }] = cluster.store.list(REPLICA_SET);
  cluster.store.patch({ kind: ROLLOUT, ...where }, newer);
  expect((await planned()).message).toContain('unknown field "spec.template.spec.fieldOfALaterKubernetes"');
  cluster.store.patch({ kind: REPLICA_SET, ...where, name: metadata.name }, newer);
  expect((await planned()).outcome).toBe('promoted');
});
