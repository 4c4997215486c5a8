// Contour's own CRD marks an HTTPProxy as not taken up, and no Contour runs here to take it.
import { refTo } from '../../src/api/kinds.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import type { Cluster } from '../../src/cluster/port.ts';
import { kindOf } from './api.ts';

/** Reports this generation as valid, and gives the object if that took a write. Without Contour's CRD it takes none. */
export async function answerForContour(cluster: Cluster, proxy: any): Promise<KubeObject | undefined> {
  const { generation } = proxy.metadata;
  if (!proxy.status?.currentStatus || proxy.status.conditions?.[0]?.observedGeneration === generation) return undefined;
  const valid = { type: 'Valid', status: 'True', reason: 'Valid', message: '', observedGeneration: generation };
  const status = { currentStatus: 'valid', conditions: [{ ...valid, lastTransitionTime: new Date().toISOString() }] };
  // The test may have deleted it meanwhile.
  return cluster.patch(refTo(kindOf(proxy), proxy), { status }, 'status').catch(() => undefined);
}
