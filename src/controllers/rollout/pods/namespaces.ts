import type { Kind } from '../../../api/kinds.ts';
import type { KubeObject } from '../../../api/objects.ts';
import { intercept } from '../../../cluster/intercept.ts';
import type { Cluster, Listing, ListOptions } from '../../../cluster/port.ts';
import { isAfter } from '../../../cluster/resource-version.ts';

/**
 * The same cluster, where a list is made of one for each of these namespaces. An API server goes through every pod that a list
 * spans, whatever its selector. The result has the oldest of their versions, so a watch from there repeats changes and misses none.
 */
export function listingEachOf(namespaces: readonly string[], cluster: Cluster): Cluster {
  async function list<T extends KubeObject>(kind: Kind, options?: ListOptions): Promise<Listing<T>> {
    const listings = await Promise.all(namespaces.map((namespace) => cluster.list<T>(kind, { ...options, namespace })));
    const versions = listings.map(({ resourceVersion }) => resourceVersion);
    return {
      items: listings.flatMap(({ items }) => items),
      resourceVersion: versions.reduce((oldest, each) => (isAfter(oldest, each) ? each : oldest)),
    };
  }
  return { ...intercept(cluster, (_, send) => send()), list };
}
