import type { Kind } from '../api/kinds.ts';
import { type Cluster, hasStatus } from '../cluster/port.ts';
import type { Entry } from './world.ts';

export type Reader = Pick<Cluster, 'get' | 'list'>;

/** A kind that is not installed has no objects. */
export async function listed(cluster: Reader, kind: Kind, namespace: string, ...excused: number[]): Promise<Entry[]> {
  try {
    const { items } = await cluster.list(kind, { namespace, hasLabel: kind.hasLabel });
    return items.map((object) => ({ kind, object }));
  } catch (error) {
    if (hasStatus(error, 404, ...excused)) return [];
    throw error;
  }
}
