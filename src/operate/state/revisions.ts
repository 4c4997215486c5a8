// A Rollout's ReplicaSets and their records, whether it owns them or its Deployment does.
import { deploymentNameOf } from '../../api/in-place/rollout.ts';
import { DEPLOYMENT, REPLICA_SET } from '../../api/kinds.ts';
import { DEPLOYMENT_REVISION, REVISION_HISTORY } from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import { controllerOf, type KubeObject, type PodTemplate, type ReplicaSet } from '../../api/objects.ts';
import { revisionOf } from '../../workloads/deployment/index.ts';
import { replicaSets } from '../../workloads/replica-sets/index.ts';
import { isAlike, templateDigest } from '../../workloads/template.ts';
import type { Revision } from '../../workloads/workload.ts';
import { ownedBy, type RolloutObjects, runnerOf } from './objects.ts';

/** Kubernetes keeps this on a Deployment's ReplicaSet that it has renumbered. */
const DEPLOYMENT_REVISION_HISTORY = `${DEPLOYMENT_REVISION}-history`;

export function replicaSetsIn(objects: RolloutObjects): ReplicaSet[] {
  const owner = runnerOf(objects).ownerOf(objects.subject);
  if (owner) return ownedBy<ReplicaSet>(objects, REPLICA_SET, owner);
  if (!objects.denied.includes(DEPLOYMENT.kind)) return [];
  // Someone who may not read the Deployment can still tell its ReplicaSets by their owner's name.
  const name = deploymentNameOf(objects.subject);
  return objects.others.filter((each) => isOfDeployment(each) && controllerOf(each)?.name === name) as ReplicaSet[];
}

/** It also reads an Experiment's ReplicaSet, which has the same labels as a Rollout's own. */
export const revisionIn: (replicaSet: ReplicaSet) => Revision = memoise((replicaSet) =>
  isOfDeployment(replicaSet) ? revisionOf(replicaSet) : replicaSets.revisionOf(replicaSet),
);

export function hashOf(replicaSet: ReplicaSet): string {
  return revisionIn(replicaSet).hash;
}

export function hasTemplate(replicaSet: ReplicaSet, template: PodTemplate | undefined): boolean {
  const revision = revisionIn(replicaSet);
  return template !== undefined && (revision.digest === templateDigest(template) || isAlike(revision, template));
}

export function revisionNumber(replicaSet: ReplicaSet): number {
  return revisionIn(replicaSet).number;
}

/** The numbers that it had before it was returned to. */
export function formerNumbers(replicaSet: ReplicaSet): number[] {
  const key = isOfDeployment(replicaSet) ? DEPLOYMENT_REVISION_HISTORY : REVISION_HISTORY;
  return replicaSet.metadata.annotations?.[key]?.split(',').map(Number).filter(Boolean) ?? [];
}

function isOfDeployment(object: KubeObject): boolean {
  return controllerOf(object)?.kind === DEPLOYMENT.kind;
}
