// Users with tokens of their own and Kubernetes' `edit` role, and the policies that bind them.
import { ROLLOUT_POLICY } from '../../../src/api/kinds.ts';
import { serin } from '../../cli/in-process.ts';
import { type Rig, waitFor } from '../../rig/index.ts';

export const PEOPLE = { dev: ['developers'], ann: ['releasers'], bob: ['releasers'], oli: ['on-call'] };

export async function grantEdit(rig: Rig): Promise<void> {
  const apiGroup = 'rbac.authorization.k8s.io';
  await rig.cluster.apply('', {
    apiVersion: `${apiGroup}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: 'people' },
    roleRef: { apiGroup, kind: 'ClusterRole', name: 'edit' },
    subjects: Object.keys(PEOPLE).map((name) => ({ apiGroup, kind: 'User', name })),
  });
  const dev = await rig.clusterOf('dev');
  await waitFor("Serin's rules to be added to the edit role", () => dev.list(ROLLOUT_POLICY));
}

export function policy(spec: object, name = 'rules') {
  return { apiVersion: ROLLOUT_POLICY.apiVersion, kind: ROLLOUT_POLICY.kind, metadata: { name }, spec };
}

export function runAs(rig: Rig, person: string, namespace: string, ...args: string[]) {
  return serin([`--kubeconfig=${rig.controlPlane.kubeconfig(person)}`, '-n', namespace, ...args]);
}
