// The nodes and the budgets around a StatefulSet or DaemonSet in a cluster.
import { isDaemonSet } from '../api/in-place/objects.ts';
import { NODE, POD_DISRUPTION_BUDGET } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { quoted } from '../api/words.ts';
import { hasStatus } from '../cluster/port.ts';
import { covers } from './budgets.ts';
import { isPod } from './copied-pods.ts';
import { listed, type Reader } from './listing.ts';
import { fieldsOf } from './loose.ts';
import type { Site } from './replacement.ts';
import { templateOf } from './workload.ts';
import type { World } from './world.ts';

export async function siteIn(cluster: Reader, world: World, owner: KubeObject, needsNodes: boolean): Promise<Site> {
  const [budgets, nodes] = await Promise.all([
    listed(cluster, POD_DISRUPTION_BUDGET, owner.metadata.namespace ?? ''),
    needsNodes && isDaemonSet(owner) ? nodesIn(cluster, owner) : [],
  ]);
  const pods = Math.max(world.others.filter(isPod).length, Number(fieldsOf(owner.spec).replicas ?? 0));
  const own = budgets.map(({ object }) => object).filter((each) => covers(each, templateOf(owner)?.metadata?.labels));
  return {
    from: 'cluster',
    nodes,
    budgets: own.map(({ status, ...object }) => ({ object, isShared: Number(fieldsOf(status).expectedPods) > pods })),
  };
}

async function nodesIn(cluster: Reader, { metadata }: KubeObject): Promise<KubeObject[]> {
  try {
    return (await cluster.list(NODE, {})).items;
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    const cause = `you may not list nodes, on which the plan of DaemonSet ${quoted(metadata.name)} rests`;
    throw new Error(`${cause}; get that right, or between updates pass --nodes to assume some`, { cause: error });
  }
}
