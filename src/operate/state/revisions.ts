// A Rollout's revisions and their records: its own ReplicaSets, its Deployment's, or its workload's ControllerRevisions.
import { inPlaceRefOf } from '../../api/in-place/rollout.ts';
import { CONTROLLER_REVISION, DEPLOYMENT } from '../../api/kinds.ts';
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

/** One whose object exists. A ControllerRevision counts no pods, so its size is 0 here. */
export type Kept = Revision & { object: KubeObject };

export function revisionsIn(objects: RolloutObjects): Kept[] {
  const runner = runnerOf(objects);
  const read = (object: KubeObject): Kept =>
    runner.kind === CONTROLLER_REVISION ? (runner.revisionOf(object) as Kept) : revisionIn(object as ReplicaSet);
  const owner = runner.ownerOf(objects.subject);
  if (owner) return ownedBy(objects, runner.kind, owner).map(read);
  const ref = inPlaceRefOf(objects.subject);
  if (!ref || !objects.denied.includes(ref.kind.kind)) return [];
  // Someone who may not read the workload can still tell its revisions by their owner's name.
  const isOwn = (each: KubeObject): boolean =>
    each.kind === runner.kind.kind &&
    controllerOf(each)?.kind === ref.kind.kind &&
    controllerOf(each)?.name === ref.name;
  return objects.others.filter(isOwn).map(read);
}

/** It also reads an Experiment's ReplicaSet, which has the same labels as a Rollout's own. */
export const revisionIn: (replicaSet: ReplicaSet) => Kept = memoise(
  (replicaSet) => (isOfDeployment(replicaSet) ? revisionOf(replicaSet) : replicaSets.revisionOf(replicaSet)) as Kept,
);

export function isControllerRevision({ ref }: Revision): boolean {
  return ref.kind === CONTROLLER_REVISION;
}

export function hasTemplate(revision: Revision, template: PodTemplate | undefined): boolean {
  return template !== undefined && (revision.digest === templateDigest(template) || isAlike(revision, template));
}

/** The numbers that it had before it was returned to. A ControllerRevision has at most the one that Serin last recorded. */
export function formerNumbers(revision: Kept): number[] {
  const { object, number, storedNumber } = revision;
  if (isControllerRevision(revision)) return storedNumber < number ? [storedNumber] : [];
  const key = isOfDeployment(object) ? DEPLOYMENT_REVISION_HISTORY : REVISION_HISTORY;
  return object.metadata.annotations?.[key]?.split(',').map(Number).filter(Boolean) ?? [];
}

function isOfDeployment(object: KubeObject): boolean {
  return controllerOf(object)?.kind === DEPLOYMENT.kind;
}
