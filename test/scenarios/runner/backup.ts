// What a namespace holds, and what a backup tool keeps of it.
import { controllerOf, type KubeObject } from '../../../src/api/objects.ts';
import type { Change } from '../../checker/change.ts';
import { isNamespaced, keyOf } from './manifests.ts';

/** Other kinds come back between the Services and the Rollout. */
const ORDER: Record<string, number> = { ReplicaSet: -2, Service: -1, Rollout: 1 };

/** The objects that exist after these changes. */
export function liveIn(changes: Change[]): KubeObject[] {
  const latest = new Map(changes.map(({ before, after }) => [keyOf((after ?? before) as KubeObject), after]));
  return [...latest.values()].filter((object) => object !== undefined);
}

export function isOwnedBy(owner: KubeObject): (object: KubeObject) => boolean {
  return ({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) === true;
}

/** In the order in which they are restored. Kubernetes makes pods, and the ReplicaSet of a plain Deployment, again. */
export function backUp(objects: KubeObject[], isInPlace: boolean): KubeObject[] {
  return objects
    .filter((each) => isNamespaced(each) && !['Event', 'Pod'].includes(each.kind))
    .filter((each) => isInPlace || controllerOf(each)?.kind !== 'Deployment')
    .sort((a, b) => (ORDER[a.kind] ?? 0) - (ORDER[b.kind] ?? 0))
    .map(({ status: _, metadata: { name, labels, annotations }, ...rest }) =>
      JSON.parse(JSON.stringify({ ...rest, metadata: { name, labels, annotations } })),
    );
}
