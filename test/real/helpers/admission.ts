// Asks the API server, by dry runs, what the admission policies say to a write.
import { CANARY, DEPLOYMENT_REVISION } from '../../../src/api/labels.ts';
import type { Api } from '../../rig/api.ts';
import { deploymentOf } from './in-place-objects.ts';

export function replicaSetOf(name: string, metadata: object = {}, replicas = 0) {
  const { selector, template } = deploymentOf('v1', undefined, {}, name).spec;
  return {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: { name, ...metadata },
    spec: { replicas, selector, template },
  };
}

/** The path begins with the namespace. It rejects on any failure other than a policy's denial. */
export async function isDenied(cluster: Api, method: 'POST' | 'PUT' | 'DELETE', path: string, body?: object) {
  const group = path.split('/')[1] === 'pods' ? '/api/v1' : '/apis/apps/v1';
  try {
    await cluster.request(method, `${group}/namespaces/${path}?dryRun=All`, body);
    return false;
  } catch (error) {
    if (/ValidatingAdmissionPolicy .* denied request/.test((error as Error).message)) return true;
    throw error;
  }
}

/** Whether this client is denied the ReplicaSet with which Kubernetes would begin an update. */
export function deniesUpdate(cluster: Api, namespace: string, isAnnotated = true) {
  const annotations = { [DEPLOYMENT_REVISION]: '2', ...(isAnnotated && { [CANARY]: '50% manual' }) };
  return isDenied(cluster, 'POST', `${namespace}/replicasets`, replicaSetOf('next', { annotations }));
}
