// Which workloads get a pass after a change. Most of a cluster's are none of Serin's business, and never get one.

import { inPlaceRefOf, referencedDeployment } from '../../api/in-place/rollout.ts';
import {
  IN_PLACE_DEPLOYMENT,
  IN_PLACE_KINDS,
  type Kind,
  REVISION_POD,
  ROLLOUT,
  ROLLOUT_POLICY,
} from '../../api/kinds.ts';
import { KEEP, RECORDED_REVISION } from '../../api/labels.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
import type { RolloutPolicy } from '../../api/policy.ts';
import type { Cache } from '../../runtime/cache.ts';
import type { Address } from '../../runtime/keys.ts';
import { isMarked } from '../../workloads/marks.ts';

export function workloadsConcerned(
  cache: Cache,
  kind: Kind,
  object: KubeObject,
  before: KubeObject | undefined,
): Address[] {
  const marked = markedWorkload(kind, object, before);
  return marked ? [marked] : underStrategy(cache, kind, object);
}

function markedWorkload(kind: Kind, object: KubeObject, before: KubeObject | undefined): Address | undefined {
  const { namespace, name, labels = {} } = object.metadata;
  if (kind === ROLLOUT) {
    const ref = inPlaceRefOf(object);
    return ref?.name ? { kind: ref.kind.kind, namespace, name: ref.name } : undefined;
  }
  if (IN_PLACE_KINDS.includes(kind))
    return [object, before ?? object].some(isMarked) ? { kind: kind.kind, namespace, name } : undefined;
  // A label can land on a pod after its workload has been handed back.
  const isNewlyHeld =
    kind === REVISION_POD
      ? KEEP in labels && before?.metadata.labels?.[KEEP] === undefined
      : kind.inPlace && !before && RECORDED_REVISION in labels;
  const owner = isNewlyHeld ? controllerOf(object) : undefined;
  const isKnown = IN_PLACE_KINDS.some((each) => each.kind === owner?.kind);
  return owner && isKnown ? { kind: owner.kind, namespace, name: owner.name } : undefined;
}

/** The Deployments that a policy's strategy may be for. Once one has had a pass, what that has read brings the next. */
function underStrategy(cache: Cache, kind: Kind, object: KubeObject): Address[] {
  const addressOf = (namespace: string | undefined, name: string): Address => ({
    kind: IN_PLACE_DEPLOYMENT.kind,
    namespace,
    name,
  });
  const { namespace, name } = object.metadata;
  if (kind === ROLLOUT_POLICY) {
    const { strategy, namespaceSelector } = (object as Partial<RolloutPolicy>).spec ?? {};
    return (strategy ? cache.known(IN_PLACE_DEPLOYMENT) : [])
      .filter(({ metadata }) => namespaceSelector || metadata.namespace === namespace)
      .map(({ metadata }) => addressOf(metadata.namespace, metadata.name));
  }
  const named = kind === ROLLOUT ? referencedDeployment(object) : kind === IN_PLACE_DEPLOYMENT ? name : undefined;
  const hasStrategy = (policy: KubeObject): boolean => (policy as Partial<RolloutPolicy>).spec?.strategy !== undefined;
  return named && cache.known(ROLLOUT_POLICY).some(hasStrategy) ? [addressOf(namespace, named)] : [];
}
