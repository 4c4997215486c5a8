// A controller that may not read its Lease cannot know that no other leads.
import { expect, test } from 'vitest';
import { ROLLOUT } from '../../../src/api/kinds.ts';
import type { Child, Rig } from '../../rig/index.ts';
import { ACCOUNT } from '../../rig/installation.ts';
import { FULL } from '../../suite/full.ts';
import { SERIN } from '../../suite/program.ts';

/** The full set keeps the default timing. */
const TIMING = FULL ? [] : ['lease-duration=5s', 'renew-deadline=4s', 'retry-period=500ms'];
/** At either timing, more than a lease duration's worth. */
const TRIES = FULL ? 10 : 14;
const RBAC = 'rbac.authorization.k8s.io';

async function ask(child: Child, flag: string, path: string): Promise<{ status: number; text: string }> {
  const line = () =>
    child
      .logs()
      .split('\n')
      .find((each) => each.includes(`"${flag}"`));
  await child.until('it listens', line);
  const response = await fetch(`http://127.0.0.1:${JSON.parse(line() ?? '').port}${path}`);
  return { status: response.status, text: await response.text() };
}

export function testLeaderRights(rig: Rig): void {
  test.concurrent.for([1, 2])(
    'runs nothing and says why, until it may: %i shards',
    { timeout: 120_000 },
    async (shards) => {
      // Its account has rights to Leases only in the installation's namespace.
      const namespace = await rig.namespace();
      const ref = { kind: ROLLOUT, namespace, name: 'web' };
      await rig.cluster.apply(namespace, {
        apiVersion: ROLLOUT.apiVersion,
        kind: ROLLOUT.kind,
        metadata: { name: 'web' },
        spec: {},
      });
      const serin = [process.execPath, ...SERIN, 'controller'];
      const flags = [
        '--namespaced',
        `--shards=${shards}`,
        '--listen-address=127.0.0.1',
        '--metricsPort=0',
        '--healthzPort=0',
        ...TIMING.map((flag) => `--leader-election-${flag}`),
      ];
      const child = rig.sandbox.spawn(
        'serin',
        [...serin, ...flags, '--kubeconfig', rig.controlPlane.kubeconfig('serin')],
        {
          env: { ...process.env, POD_NAMESPACE: namespace },
        },
      );
      const hasActed = async () => (await rig.cluster.get<any>(ref)).status.observedGeneration !== undefined;
      const refusals = async () => {
        const { text } = await ask(child, '--metricsPort', '/metrics');
        return Number(/^(?=.*kind="leases")(?=.*verb="Get")(?=.*status_code="403").* (\d+)$/im.exec(text)?.[1] ?? 0);
      };

      await child.until(
        'it has been refused again and again',
        async () => (await hasActed()) || (await refusals()) >= TRIES,
      );
      expect(await hasActed()).toBe(false);
      expect(await ask(child, '--healthzPort', '/readyz')).toEqual({
        status: 503,
        text: expect.stringContaining('Lease'),
      });
      expect(child.logs()).toMatch(/^(?=.*is forbidden)(?=.*grant get.*--leader-elect=false)/m);

      const [apiVersion, metadata] = [`${RBAC}/v1`, { name: 'leases' }];
      const rules = [
        {
          apiGroups: ['coordination.k8s.io'],
          resources: ['leases'],
          verbs: ['get', 'list', 'watch', 'create', 'patch'],
        },
      ];
      const binding = {
        roleRef: { apiGroup: RBAC, kind: 'Role', name: 'leases' },
        subjects: [{ kind: 'User', name: ACCOUNT }],
      };
      await rig.cluster.apply(namespace, { apiVersion, kind: 'Role', metadata, rules });
      await rig.cluster.apply(namespace, { apiVersion, kind: 'RoleBinding', metadata, ...binding });
      await child.until('it runs the Rollout', hasActed);
      await child.stop();
    },
  );
}
