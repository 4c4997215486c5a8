// Policies against users who have the `edit` role, on a real API server.
import { beforeAll, test } from 'vitest';
import { NAMESPACE, REPLICA_SET, ROLLOUT, ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { objectPath } from '../../src/cluster/kube/paths.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { HOME } from '../rig/installation.ts';
import { App } from './helpers/app.ts';
import { grantEdit, PEOPLE, policy, runAs } from './helpers/people.ts';

const APPROVAL = { approval: { groups: ['releasers'], aboveWeight: 20 }, override: { groups: ['on-call'] } };
const FREEZE = { freezes: [{ reason: 'Incident' }], override: { groups: ['on-call'] } };
const BASIC = { stableService: undefined, canaryService: undefined };

describeOnRig('policies', { routerCrds: false, concurrent: true, people: PEOPLE }, (rig) => {
  beforeAll(async () => {
    await grantEdit(rig);
    rig.startController({ settleSeconds: 0 });
  });

  /** v2 has 1 pod of 5 at its first pause, and then the policy comes. */
  async function bound(spec: object) {
    const app = await App.deploy(rig, { replicas: 5, weights: [20, 60], canary: BASIC });
    const dev = await rig.clusterOf('dev');
    await dev.patch(app.ref, { metadata: { labels: { tier: 'production' } } });
    await app.update('v2');
    await app.pausesAt(20);
    await rig.cluster.apply(app.namespace, policy({ selector: { matchLabels: { tier: 'production' } }, ...spec }));
    await app.until('the policy to bind it', ({ status }) => status.serin.policy);
    const sizes = async () => {
      const { items } = await rig.cluster.list<any>(REPLICA_SET, { namespace: app.namespace });
      const all = items.map(({ spec }) => [spec.template.spec.containers[0].image, spec.replicas]);
      return Object.fromEntries(all.filter(([, size]) => size > 0));
    };
    const as = (person: string, ...args: string[]) => runAs(rig, person, app.namespace, ...args);
    const patchStatus = (status: object | null) => dev.patch(app.ref, { status }, 'status');
    const says = (start: string, also = (_: any): unknown => true) =>
      app.until(start, ({ status }) => status.message?.startsWith(start) && also(status));
    const record = async () => ((await app.rollout()).status.serin.commands ?? []).map(({ at, ...rest }) => rest);
    return { app, dev, sizes, as, patchStatus, says, record };
  }

  test.for([
    ['a freeze', FREEZE, 'Frozen:'],
    ['an approval', APPROVAL, 'ApprovalRequired:'],
  ] as const)('nothing that a developer writes to a Rollout passes %s', async ([, spec, held], { expect }) => {
    const { app, dev, sizes, as, patchStatus, says } = await bound(spec);
    const edit = (spec: object) => dev.patch(app.ref, { spec });
    const isHeld = async (also?: (status: any) => unknown) => {
      await says(held, also);
      expect(await sizes()).toEqual({ v1: expect.any(Number), v2: 1 });
    };
    const policyRef = { kind: ROLLOUT_POLICY, namespace: app.namespace, name: 'rules' };
    await expect(dev.delete(policyRef)).rejects.toMatchObject({ status: 403 });
    await expect(dev.patch(policyRef, { spec: { freezes: null } })).rejects.toMatchObject({ status: 403 });

    await patchStatus({ pauseConditions: null });
    await isHeld(({ serin }) => serin.commands?.length === 1);
    expect(await as('dev', 'promote', 'web')).toMatchObject({ code: 1, stderr: expect.stringContaining('rules') });
    await patchStatus({ currentStepIndex: 4 });
    await isHeld(({ serin }) => serin.commands.length === 2);
    await patchStatus({ promoteFull: true });
    await isHeld(({ serin }) => serin.commands.length === 3);
    await edit({ strategy: { canary: { steps: [] } } });
    await dev.patch(app.ref, { metadata: { labels: { tier: null } } });
    await isHeld();
    await edit({ strategy: { canary: null, blueGreen: { activeService: 'stable', previewService: 'canary' } } });
    await isHeld();
    await edit({ strategy: { canary: {}, blueGreen: null } });
    await isHeld();

    const { status } = await app.rollout();
    const { candidate } = status.serin.policy;
    const approval = { command: 'approve', user: 'ann', groups: ['releasers'], candidate };
    const forgeries = [
      null,
      { stableRS: status.currentPodHash },
      { stableRS: null },
      { serin: null },
      { serin: { policy: null } },
      { serin: { commands: [] } },
      { serin: { policy: { grants: [approval] } } },
      { serin: { requests: [approval] } },
      { serin: { requests: [{ ...approval, user: 'dev' }] } },
      { serin: { requests: [{ command: 'override', user: 'dev', groups: ['on-call'], reason: 'x', candidate }] } },
    ];
    for (const forged of forgeries)
      await expect(patchStatus(forged), JSON.stringify(forged)).rejects.toMatchObject({ status: 403 });
    await patchStatus({ serin: { requests: [{ ...approval, user: 'dev', groups: ['developers'] }] } });
    await isHeld(({ serin }) => serin.commands.at(-1).ignored);

    // Only an administrator can leave its ReplicaSets behind. Created again over those, it finds its stable.
    for (const options of [{ propagationPolicy: 'Orphan' }, { orphanDependents: true }])
      await expect(dev.request('DELETE', objectPath(app.ref), options)).rejects.toMatchObject({ status: 403 });
    const [, , manifest] = app.manifests('v2');
    const again = { ...manifest, metadata: { name: 'web', labels: { tier: 'production' } } };
    again.spec.strategy = { canary: {} };
    const recreate = async (propagationPolicy: string, deleter = dev) => {
      await deleter.request('DELETE', objectPath(app.ref), { propagationPolicy });
      await waitFor('the Rollout to go', async () => !(await app.rollout()));
      await dev.apply(app.namespace, again);
    };
    await recreate('Orphan', rig.cluster);
    await isHeld();

    // Retreats and scaling get through.
    await edit({ replicas: 8 });
    await expect.poll(sizes, { timeout: 60_000 }).toEqual({ v1: 7, v2: 1 });
    await edit({ replicas: 1 });
    await expect.poll(sizes, { timeout: 60_000 }).toEqual({ v1: 1 });
    await edit({ replicas: 3 });
    expect(await as('dev', 'abort', 'web')).toMatchObject({ code: 0 });
    await app.restsOn('v1', 'Degraded');
    await edit({ template: app.template('v1') });
    await app.restsOn('v1');

    // Created again from nothing, it has no revision until it is let past.
    await recreate('Foreground');
    await says(held);
    expect(await sizes()).toEqual({});
    expect(await as('dev', 'override', 'web', '--reason', 'x')).toMatchObject({ code: 1 });
    expect(await as('oli', 'override', 'web', '--reason', 'Outage')).toMatchObject({ code: 0 });
    await app.restsOn('v2');
  });

  test('an approval is for one revision and attempt, and one user counts once', async ({ expect }) => {
    const { app, sizes, as, says, record } = await bound({ approval: { ...APPROVAL.approval, count: 2 } });
    const ann = await rig.clusterOf('ann');
    const approvers = (count: number) => (status: any) =>
      (status.serin.policy.bindings[0].approval.approvers ?? []).length === count && !status.serin.requests;
    const ok = async (person: string, command: string) =>
      expect(await as(person, ...command.split(' '), 'web')).toMatchObject({ code: 0 });
    await ok('dev', 'promote');
    await says('ApprovalRequired: waiting for 2 approvals');
    expect(await as('dev', 'approve', 'web')).toMatchObject({ code: 1, stderr: expect.stringContaining('releasers') });
    await ok('ann', 'approve');
    await says('ApprovalRequired: waiting for 1 more approval');
    const { candidate } = (await app.rollout()).status.serin.policy;
    const again = { command: 'approve', user: 'ann', groups: ['releasers', 'system:authenticated'], candidate };
    await ann.patch(app.ref, { status: { serin: { requests: [again] } } }, 'status');
    await says('ApprovalRequired: waiting for 1 more approval', approvers(1));
    expect(await sizes()).toEqual({ v1: 4, v2: 1 });
    await ok('bob', 'approve');
    await app.pausesAt(60);

    await app.abort();
    await app.restsOn('v1', 'Degraded');
    await ok('dev', 'retry rollout');
    await app.pausesAt(20);
    await app.until('the approvals to have gone', ({ status }) => approvers(0)(status));
    await ok('ann', 'approve');
    await app.update('v3');
    await app.pausesAt(20);
    await ann.patch(app.ref, { status: { pauseConditions: null, serin: { requests: [again] } } }, 'status');
    await says('ApprovalRequired: waiting for 2 approvals', approvers(0));

    expect(await record()).toEqual([
      { command: 'promote', user: 'dev', revision: 2, step: 2 },
      { command: 'approve', user: 'ann', revision: 2, step: 3 },
      { command: 'approve', user: 'ann', revision: 2, step: 3, ignored: true },
      { command: 'approve', user: 'bob', revision: 2, step: 3 },
      { command: 'abort', revision: 2, step: 4 },
      { command: 'retry', user: 'dev', revision: 2 },
      expect.objectContaining({ command: 'approve', user: 'ann', revision: 2 }),
      { command: 'approve', user: 'ann', revision: 3, step: 2, ignored: true },
      { command: 'promote', revision: 3, step: 2 },
    ]);
    expect((await as('dev', 'history', 'web')).stdout).toMatch(/"?bob"?/);
    expect(await rig.kubectl('get', 'events', '-n', app.namespace)).toContain('"bob" approved revision 2 at step 3');
  });

  test('a freeze begins and ends by the clock alone', async ({ expect }) => {
    const app = await App.deploy(rig, { replicas: 2, weights: [50], canary: BASIC });
    await app.update('v2');
    await app.pausesAt(50);
    const from = Math.ceil(Date.now() / 1000) * 1000 + 4000;
    const [begins, ends] = [from, from + 10_000].map((ms) => new Date(ms).toISOString());
    await rig.cluster.apply(app.namespace, policy({ freezes: [{ reason: 'Soon', from: begins, until: ends }] }));
    await app.until('the freeze', ({ status }) => status.message?.startsWith('Frozen:'));
    expect(Date.now()).toBeGreaterThanOrEqual(from);
    await app.promote();
    await app.restsOn('v2');
    const scalings = rig.writes(app.namespace).filter(({ resource }) => resource === 'replicasets');
    expect(scalings.filter(({ at }) => Date.parse(at) > from && Date.parse(at) < Date.parse(ends))).toEqual([]);
  });

  test("a policy in the controller's namespace binds the namespaces with its label, and an invalid one holds them", async ({
    expect,
  }) => {
    const [inside, outside] = await Promise.all(
      [1, 2].map(() => App.deploy(rig, { replicas: 1, weights: [], canary: BASIC })),
    );
    const namespace = { kind: NAMESPACE, namespace: '', name: inside.namespace };
    await rig.cluster.patch(namespace, { metadata: { labels: { tier: 'production' } } });
    const namespaceSelector = { matchLabels: { tier: 'production' } };
    const freezes = [{ reason: 'Weekend', schedule: '0 16 * * FRY', duration: '1s' }];
    await rig.cluster.apply(HOME, policy({ namespaceSelector, freezes }));
    await inside.until('the condition', ({ status }) =>
      status.conditions.some(({ type }) => type === 'PolicyUnusable'),
    );
    const dev = await rig.clusterOf('dev');
    await expect(dev.patch(namespace, { metadata: { labels: null } })).rejects.toMatchObject({ status: 403 });

    await Promise.all([inside.update('v2'), outside.update('v2')]);
    await outside.restsOn('v2');
    await inside.until('the hold', ({ status }) => /^PolicyUnusable: .*schedule/.test(status.message));
    expect(await inside.podCounts()).toEqual({ v1: 1 });
    await rig.cluster.apply(HOME, policy({ namespaceSelector }));
    await inside.restsOn('v2');
  });

  test('a controller of another kind, such as Argo Rollouts, may write any status', async ({ expect }) => {
    const namespace = await rig.namespace();
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'controller' } };
    const rules = [{ apiGroups: ['argoproj.io'], resources: ['rollouts/finalizers'], verbs: ['update'] }];
    const binding = { roleRef: { kind: 'Role', name: 'controller' }, subjects: [{ kind: 'User', name: 'bob' }] };
    const metadata = { name: 'web', labels: { 'argo-rollouts.argoproj.io/controller-instance-id': 'other' } };
    const rollout = { apiVersion: ROLLOUT.apiVersion, kind: ROLLOUT.kind, metadata, spec: {} };
    await rig.cluster.apply(
      namespace,
      { ...rbac, kind: 'Role', rules },
      { ...rbac, kind: 'RoleBinding', ...binding },
      rollout,
    );
    const write = async (person: string) =>
      (await rig.clusterOf(person)).patch(
        { kind: ROLLOUT, namespace, name: 'web' },
        { status: { stableRS: 'a' } },
        'status',
      );
    await expect(write('dev')).rejects.toMatchObject({ status: 403 });
    expect((await waitFor('the role to count', () => write('bob'))).status).toMatchObject({ stableRS: 'a' });
  });
});
