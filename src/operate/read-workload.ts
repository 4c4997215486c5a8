// Reads the revisions of a workload in place, for when there may be no Rollout.

import { type InPlaceWorkload, isDaemonSet, isPodOwner, type PodOwner } from '../api/in-place/objects.ts';
import { CONTROLLER_REVISION, type Kind, NODE, POD, REPLICA_SET } from '../api/kinds.ts';
import { controllerOf, type KubeObject, type ReplicaSet } from '../api/objects.ts';
import { withPlacedPods } from '../core/observe/placement.ts';
import { newReplicaSetAmong } from '../workloads/deployment/index.ts';
import { ownerRef } from '../workloads/pod-owner/changes.ts';
import { inPodOwner, placementOf, revisionOfTemplate } from '../workloads/pod-owner/index.ts';
import type { Revision } from '../workloads/workload.ts';
import { type Reader, unlessForbidden } from './read.ts';
import { revisionIn } from './state/revisions.ts';

export interface WorkloadRevisions {
  /** Each with the number of its pods as its size. */
  all: Revision[];
  /** The one with the workload's template, once there is one. */
  current: Revision | undefined;
  /** Those that have pods, oldest first. */
  running: Revision[];
}

export async function readWorkloadRevisions(reader: Reader, workload: InPlaceWorkload): Promise<WorkloadRevisions> {
  const owner = isPodOwner(workload) ? (workload as PodOwner) : undefined;
  const all = owner
    ? await withTheirPods(reader, owner)
    : (await readOwned<ReplicaSet>(reader, REPLICA_SET, workload)).map(revisionIn);
  return {
    all,
    current: owner ? revisionOfTemplate(owner, all) : newReplicaSetAmong(all, workload.spec.template),
    running: all.filter(({ size }) => size > 0).sort((a, b) => a.number - b.number),
  };
}

/** For someone who may not list the nodes, every node is ready and fits the template. */
async function withTheirPods(reader: Reader, owner: PodOwner): Promise<Revision[]> {
  const [objects, pods, nodes] = await Promise.all([
    readOwned(reader, CONTROLLER_REVISION, owner),
    readOwned(reader, POD, owner),
    isDaemonSet(owner) ? reader.list(NODE, {}).catch(unlessForbidden) : undefined,
  ]);
  const revisions = objects.map(inPodOwner(ownerRef(owner), owner).revisionOf);
  const placement = placementOf(owner, pods, nodes?.items ?? [], revisions);
  return revisions.map((revision) => withPlacedPods(revision, placement, 0));
}

async function readOwned<T extends KubeObject>(
  reader: Reader,
  kind: Kind,
  { metadata, spec }: InPlaceWorkload,
): Promise<T[]> {
  const { items } = await reader.list<T>(kind, { namespace: metadata.namespace, selector: spec.selector });
  return items.filter((each) => controllerOf(each)?.uid === metadata.uid);
}
