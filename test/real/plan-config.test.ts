// `serin plan --live` on a Rollout that takes snapshots. The controller needs rights that the other suites must not give it.
import { expect, test } from 'vitest';
import { CONFIG_MAP, ROLLOUT, SECRET } from '../../src/api/kinds.ts';
import { serin } from '../cli/in-process.ts';
import { BOTH, configMap, configured, secret } from '../plan/config-fixtures.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { ACCOUNT } from '../rig/installation.ts';

function rightsOf(user: string, kind: string, rules: object[]) {
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'snapshots' } };
  const binding = { roleRef: { kind, name: 'snapshots' }, subjects: [{ kind: 'User', name: user }] };
  return [
    { ...rbac, kind, rules },
    { ...rbac, kind: `${kind}Binding`, ...binding },
  ];
}

const CONTROLLER = rightsOf(ACCOUNT, 'ClusterRole', [
  {
    apiGroups: [''],
    resources: ['configmaps', 'secrets'],
    verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete'],
  },
]);
const READER = rightsOf('reader', 'Role', [
  { apiGroups: ['*'], resources: ['rollouts', 'configmaps'], verbs: ['get'] },
  { apiGroups: ['apps'], resources: ['replicasets'], verbs: ['list'] },
]);

describeOnRig('a plan of snapshots', { routerCrds: false }, (rig) => {
  test("compares with the stable's copies, also for a user who may not read Secrets", async () => {
    const namespace = await rig.namespace();
    const web = configured({ ...BOTH, settleSeconds: 3 }, undefined, [{ setWeight: 20 }, { pause: {} }]);
    const db = secret({ stringData: { user: 'web', password: 'hunter1' } });
    await rig.cluster.apply('', ...CONTROLLER);
    await rig.cluster.apply(namespace, ...READER, configMap({ level: 'info' }), db, web);
    rig.startController();
    const status = async () => (await rig.cluster.get<any>({ kind: ROLLOUT, namespace, name: 'web' }))?.status;
    const reached = (phase: string) =>
      waitFor(
        async () => `${phase}, with ${JSON.stringify(await status())}`,
        async () => (await status())?.phase === phase,
        { timeoutMs: 90_000, signal: rig.crashed },
      );
    const planned = async (...more: string[]) => {
      const flags = ['--live', 'web', '-n', namespace, '--kubeconfig', rig.kubeconfig, '-o', 'json', ...more];
      return JSON.parse((await serin(['plan', ...flags])).stdout).rollouts[0];
    };
    await reached('Healthy');
    expect(await planned()).toMatchObject({ live: { state: 'resting' }, config: { changes: [] } });

    await rig.cluster.patch({ kind: CONFIG_MAP, namespace, name: 'settings' }, { data: { level: 'debug' } });
    await rig.cluster.patch({ kind: SECRET, namespace, name: 'db' }, { stringData: { password: 'hunter2' } });
    await reached('Paused');
    const [full, blind] = [await planned(), await planned('--as', 'reader')];
    const level = { name: 'settings', keys: [{ key: 'level', before: 'info', after: 'debug' }] };
    expect(full.config.changes).toMatchObject([level, { name: 'db', keys: [{ key: 'password', change: 'changed' }] }]);
    expect(blind.config.changes).toMatchObject([level, { name: 'db', change: 'changed', keys: null }]);
    expect([full.outcome, blind.outcome]).toEqual(['promoted', 'promoted']);
  });
});
