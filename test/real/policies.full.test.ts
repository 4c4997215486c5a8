// What takes a control plane to itself: a policy for many Deployments, and the admission policy or the controller's rights taken away.
import { beforeAll, expect, test } from 'vitest';
import { DEPLOYMENT, ROLLOUT, ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { objectPath } from '../../src/cluster/kube/paths.ts';
import { describeOnRig, POD, waitFor } from '../rig/index.ts';
import { grantRights, HOME } from '../rig/installation.ts';
import { App } from './helpers/app.ts';
import { grantEdit, PEOPLE, policy, runAs } from './helpers/people.ts';

const WAIT = { timeoutMs: 150_000, intervalMs: 500 };

describeOnRig('policies', { routerCrds: false, people: PEOPLE }, (rig) => {
  let controller: ReturnType<typeof rig.startController>;
  beforeAll(async () => {
    await grantEdit(rig);
    controller = rig.startController({ settleSeconds: 0 });
  });

  test('one policy puts 50 unchanged Deployments under canaries, and deleting it replaces no pod', async () => {
    const namespace = await rig.namespace();
    const list = async (kind) => (await rig.cluster.list<any>(kind, { namespace })).items;
    const names = Array.from({ length: 50 }, (_, index) => `app-${index}`);
    const template = (app: string, image: string) => ({
      metadata: { labels: { app } },
      spec: { containers: [{ name: 'web', image }] },
    });
    const { apiVersion, kind } = DEPLOYMENT;
    for (const name of names) {
      const spec = { replicas: 2, selector: { matchLabels: { app: name } }, template: template(name, 'v1') };
      await rig.cluster.apply(namespace, { apiVersion, kind, metadata: { name }, spec });
    }
    const pods = async () => (await list(POD)).filter(({ metadata }) => !metadata.deletionTimestamp);
    const uids = async () => (await pods()).map(({ metadata }) => metadata.uid);
    const running = async (image: string) =>
      (await pods()).filter(({ spec }) => spec.containers[0].image === image).length;
    const all = (what: string, each, holds: (object: any) => unknown) =>
      waitFor(what, async () => (await list(each)).filter(holds).length === 50, WAIT);
    const unwritten = async () => (await list(DEPLOYMENT)).map(({ metadata, spec }) => [metadata.generation, spec]);
    await all('the pods', DEPLOYMENT, ({ status }) => status.availableReplicas === 2);
    const [first, specs] = [await uids(), await unwritten()];

    const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': namespace } };
    await rig.cluster.apply(
      HOME,
      policy({ namespaceSelector, strategy: { canary: { steps: [{ setWeight: 50 }, { pause: {} }] } } }),
    );
    await all('the Rollouts', ROLLOUT, ({ status }) => status.phase === 'Healthy');
    expect([await uids(), await unwritten()]).toEqual([first, specs]);

    for (const name of names)
      await rig.cluster.patch({ kind: DEPLOYMENT, namespace, name }, { spec: { template: template(name, 'v2') } });
    await all('the pauses', ROLLOUT, ({ status }) => status.phase === 'Paused');
    // Kubernetes may have yet to delete the last pods of a ReplicaSet that has been scaled down.
    await expect.poll(async () => [await running('v1'), await running('v2')], { timeout: 60_000 }).toEqual([50, 50]);
    for (const name of names)
      await rig.cluster.patch({ kind: ROLLOUT, namespace, name }, { status: { pauseConditions: null } }, 'status');
    await all('the promotions', ROLLOUT, ({ status }) => status.phase === 'Healthy');
    const second = await uids();
    expect([second.length, await running('v2')]).toEqual([100, 100]);

    await rig.cluster.delete({ kind: ROLLOUT_POLICY, namespace: HOME, name: 'rules' });
    await all(
      'the hand-back',
      DEPLOYMENT,
      ({ metadata }) => !JSON.stringify(metadata.annotations).includes('serin.dev'),
    );
    expect([await list(ROLLOUT), await uids()]).toEqual([[], second]);
  }, 480_000);

  test('a Deployment that is replaced in a freeze keeps no pod of the new template', async () => {
    const app = await App.unapplied(rig, { replicas: 4, weights: [], inPlace: true });
    const deployment = (image: string) => ({
      apiVersion: DEPLOYMENT.apiVersion,
      kind: DEPLOYMENT.kind,
      metadata: { name: 'web' },
      spec: { replicas: 4, selector: { matchLabels: { app: 'web' } }, template: app.template(image) },
    });
    await rig.cluster.apply(
      app.namespace,
      deployment('v1'),
      policy({ freezes: [{ reason: 'x' }], strategy: { canary: {} } }),
    );
    await waitFor('the Rollout', () => app.rollout());
    await app.restsOn('v1');
    await (await rig.clusterOf('dev')).request('PUT', objectPath(app.scaled), deployment('v2'));
    await app.restsOn('v1', 'Paused');
    await rig.cluster.delete({ kind: ROLLOUT_POLICY, namespace: app.namespace, name: 'rules' });
    await expect.poll(() => app.podCounts(), { timeout: 60_000 }).toEqual({ v2: 4 });
  });

  test('without the admission policy no approval counts, and none that was forged meanwhile counts later', async () => {
    const app = await App.deploy(rig, { replicas: 2, weights: [] });
    await rig.cluster.apply(app.namespace, policy({ approval: { groups: ['releasers'] } }));
    await app.until('the policy', ({ status }) => status.serin.policy);
    await app.update('v2');
    await app.until('the hold', ({ status }) => status.message?.startsWith('ApprovalRequired:'));
    const { candidate } = (await app.rollout()).status.serin.policy;
    const forged = [{ command: 'approve', user: 'ann', groups: ['releasers'], candidate }];
    const dev = await rig.clusterOf('dev');
    const isUnverified = ({ status }) => status.conditions.some(({ type }) => type === 'NamesUnverified');

    await rig.kubectl('delete', 'validatingadmissionpolicybinding', 'serin-rollout-status');
    const serin = { requests: forged, policy: { grants: forged } };
    await waitFor('the binding to go', () => dev.patch(app.ref, { status: { serin } }, 'status'));
    await app.until('the condition', isUnverified);
    const { at, ...recorded } = (await app.rollout()).status.serin.commands[0];
    expect(recorded).toEqual({ command: 'approve', revision: 2, ignored: true });
    expect(await runAs(rig, 'ann', app.namespace, 'approve', 'web')).toMatchObject({ code: 1 });

    await grantRights(rig.cluster);
    await app.until('the condition to go', (rollout) => !isUnverified(rollout));
    expect([(await app.rollout()).status.phase, await app.podCounts()]).toEqual(['Paused', { v1: 2 }]);
    expect(await runAs(rig, 'ann', app.namespace, 'approve', 'web')).toMatchObject({ code: 0 });
    await app.restsOn('v2');
  });

  test('a controller that may not read policies holds updates, and lets a retreat through', async () => {
    const app = await App.deploy(rig, { replicas: 2, weights: [50] });
    await app.update('v2');
    await app.pausesAt(50);
    await controller.stop();
    const role = {
      kind: { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', plural: 'clusterroles' },
      namespace: '',
      name: 'serin',
    };
    const { rules } = await rig.cluster.get<any>(role);
    await rig.cluster.patch(role, { rules: rules.filter(({ apiGroups }) => !apiGroups.includes('serin.dev')) });
    await app.promote();
    controller = rig.startController({ settleSeconds: 0 });
    await app.until('the hold', ({ status }) => /^PolicyUnusable: .*grant Serin/.test(status.message));
    expect(await app.podCounts()).toEqual({ v1: 1, v2: 1 });
    await app.abort();
    await app.restsOn('v1', 'Degraded');
    await app.retry();
    await grantRights(rig.cluster);
    await app.pausesAt(50);
  });
});
