// A Rollout claims a Service, a DestinationRule or a ServiceResolver by giving it a hash to select.

import { hashIn, NO_HASH } from '../../api/in-place/rollout.ts';
import { type Kind, SERVICE } from '../../api/kinds.ts';
import { MANAGED_BY, POD_HASH, TEMPLATE_HASH } from '../../api/labels.ts';
import type { MergePatch } from '../../api/merge-patch.ts';
import type { KubeObject, Labels, Service } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import { hashesBySubset, namesResolver, withoutFilters } from '../../routers/built-in/consul/resolver.ts';
import { SERVICE_RESOLVER } from '../../routers/built-in/consul/settings.ts';
import { namesRule, withoutHashes } from '../../routers/built-in/istio/destination-rule.ts';
import { DESTINATION_RULE } from '../../routers/built-in/istio/settings.ts';
import { hasFinalizer } from '../../workloads/referenced.ts';
import type { PodGroup } from '../../workloads/workload.ts';
import type { Claim } from '../model/deletion.ts';
import { lacksPolicies } from '../model/in-place.ts';
import type { Installed } from '../model/plugins.ts';
import { namesService } from '../model/routing.ts';
import { stampOf } from '../model/stamp.ts';
import { underEachStrategy } from '../model/strategy.ts';
import { checkRollout } from './validity.ts';

/** A kind whose objects a Rollout claims, by giving them a hash to select. */
export interface Claimable {
  kind: Kind;
  isNamedBy(rollout: Rollout, name: string): boolean;
  selectors(object: KubeObject): (Labels | undefined)[];
  /** The patch of its spec. */
  unhashed(object: KubeObject): MergePatch;
}

/** How long a restore from a backup is given to bring all of its objects. */
export const RESTORE_MS = 120_000;

export const CLAIMABLE: readonly Claimable[] = [
  {
    kind: SERVICE,
    isNamedBy: namesService,
    selectors: (service) => [(service as Service).spec?.selector],
    unhashed: () => ({ selector: NO_HASH }),
  },
  {
    kind: DESTINATION_RULE,
    isNamedBy: (rollout, name) => underEachStrategy(rollout).some((each) => namesRule(each, name)),
    selectors: (rule) => subsetsOf(rule)?.map(({ labels }) => labels) ?? [],
    unhashed: withoutHashes,
  },
  {
    kind: SERVICE_RESOLVER,
    isNamedBy: (rollout, name) => underEachStrategy(rollout).some((each) => namesResolver(each, name)),
    // A filter goes by the hash in a pod's name, which may be a Deployment's pod or a Rollout's own.
    selectors: (resolver) => hashesBySubset(resolver).map(([, hash]) => ({ [POD_HASH]: hash, [TEMPLATE_HASH]: hash })),
    unhashed: withoutFilters,
  },
];

export function claimable(kind: string): Claimable | undefined {
  return CLAIMABLE.find((each) => each.kind.kind === kind);
}

/** The name of the Rollout that has claimed the object. */
export function managerOf({ metadata }: KubeObject): string | undefined {
  return metadata.annotations?.[MANAGED_BY];
}

/** The revisions that a claimed object selects. */
export function hashesOf(object: KubeObject): string[] {
  return (claimable(object.kind)?.selectors(object) ?? []).flatMap((labels) => hashIn(labels) || []);
}

export function selectsDeploymentPods(object: KubeObject): boolean {
  return (claimable(object.kind)?.selectors(object) ?? []).some((labels) => labels?.[TEMPLATE_HASH] !== undefined);
}

export function hasHash(object: KubeObject): boolean {
  return hashesOf(object).length > 0;
}

/** A Rollout that is being deleted decides nothing more, unless it has yet to hand back to its workload. */
export function isInCharge(rollout: KubeObject): boolean {
  return !rollout.metadata.deletionTimestamp || hasFinalizer(rollout);
}

/** Whether one of these Rollouts of its namespace still needs the object. */
export function isNamed(object: KubeObject, rollouts: readonly KubeObject[], installed?: Installed): boolean {
  // Nothing of an invalid Rollout's is touched: the fault may be the very name.
  const names = (rollout: KubeObject): boolean =>
    claimable(object.kind)?.isNamedBy(rollout as Rollout, object.metadata.name) ||
    (rollout.metadata.name === managerOf(object) && 'problems' in checkRollout(rollout, installed));
  // Where Kubernetes replaces the pods by itself, a hash would soon select none.
  return rollouts.filter((rollout) => isInCharge(rollout) && !lacksPolicies(rollout)).some(names);
}

/** Whether a revision that one of these objects selects has pods, whoever owns it. */
export function selectPods(objects: readonly KubeObject[], groups: readonly PodGroup[]): boolean {
  const hashes = objects.flatMap(hashesOf);
  return groups.some(
    ({ hash, object, size, reported }) =>
      hashes.includes(hash) && !object?.metadata.deletionTimestamp && size + reported.pods > 0,
  );
}

/** While the pods of a Rollout that has gone remain, so does all of its traffic, since it may be created again. */
export function isStillClaimed({ object, rollouts, installed, left }: Claim): boolean {
  if (isNamed(object, rollouts, installed)) return true;
  return !hasManager(object, rollouts) && (!left || selectPods(left.claimed, left.pods));
}

export function hasManager(object: KubeObject, rollouts: readonly KubeObject[]): boolean {
  return rollouts.some((each) => each.metadata.name === managerOf(object) && isInCharge(each));
}

/** Until when a restore that has brought this object may yet bring its ReplicaSets or its Rollout. */
export function restoreEndsAt(object: KubeObject, now: number): number {
  const { namespace, creationTimestamp } = object.metadata;
  const createdAt = parseTime(creationTimestamp) ?? now;
  const stamp = stampOf(object, { ...object, metadata: { namespace, name: managerOf(object) ?? '' } });
  // A copy's stamp is older than the copy.
  return stamp && stamp.at >= createdAt ? 0 : Math.min(createdAt, now) + RESTORE_MS;
}

/** A DestinationRule's. */
export function subsetsOf({ kind, spec }: KubeObject): { name: string; labels?: Labels }[] | undefined {
  if (kind !== DESTINATION_RULE.kind) return undefined;
  return (spec as { subsets?: { name: string; labels?: Labels }[] } | undefined)?.subsets;
}
