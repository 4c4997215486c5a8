import { type Kind, refTo, SERVICE } from '../../api/kinds.ts';
import { FENCE, HAND_BACK, MANAGED_BY, POD_HASH, ROUTING_RECORD, TRAFFIC_STAMP } from '../../api/labels.ts';
import type { MergePatch } from '../../api/merge-patch.ts';
import type { KubeObject, Labels, ReplicaSet, Service } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import { namesRule, withoutHashes } from '../../routers/built-in/istio/destination-rule.ts';
import { DESTINATION_RULE } from '../../routers/built-in/istio/settings.ts';
import { patchWrite, type Write } from '../decision.ts';
import type { Installed } from '../plugins.ts';
import { checkRollout } from '../rollout/check.ts';
import { underEachStrategy } from '../rollout/strategy.ts';
import { LANES, namesService } from '../traffic/routing.ts';
import { stampOf } from '../traffic/stamp.ts';

/** A kind whose objects a Rollout claims, by giving them a hash to select. */
export interface Claimable {
  kind: Kind;
  isNamedBy(rollout: Rollout, name: string): boolean;
  selectors(object: KubeObject): (Labels | undefined)[];
  /** The patch of its spec. */
  unhashed(object: KubeObject): MergePatch;
}

const RESTORE_MS = 120_000;

export const CLAIMABLE: readonly Claimable[] = [
  {
    kind: SERVICE,
    isNamedBy: namesService,
    selectors: (service) => [(service as Service).spec?.selector],
    unhashed: () => ({ selector: { [POD_HASH]: null } }),
  },
  {
    kind: DESTINATION_RULE,
    isNamedBy: (rollout, name) => underEachStrategy(rollout).some((each) => namesRule(each, name)),
    selectors: (rule) => subsetsOf(rule)?.map(({ labels }) => labels) ?? [],
    unhashed: withoutHashes,
  },
];

export function claimable(kind: string): Claimable | undefined {
  return CLAIMABLE.find((each) => each.kind.kind === kind);
}

/** The name of the Rollout that has claimed the object. */
export function managerOf({ metadata }: KubeObject): string | undefined {
  return metadata.annotations?.[MANAGED_BY];
}

/** The revisions that a Service or DestinationRule selects. */
export function hashesOf(object: KubeObject): string[] {
  return (claimable(object.kind)?.selectors(object) ?? []).flatMap((labels) => labels?.[POD_HASH] || []);
}

/** A Rollout that is being deleted decides nothing more, unless it has yet to hand back to its workload. */
export function isInCharge({ metadata }: KubeObject): boolean {
  return !metadata.deletionTimestamp || metadata.finalizers?.includes(HAND_BACK) === true;
}

/** Whether one of these Rollouts of its namespace still needs the object. */
export function isHeld(object: KubeObject, rollouts: readonly KubeObject[], installed?: Installed): boolean {
  // Nothing of an invalid Rollout's is touched: the fault may be the very name.
  const holds = (rollout: KubeObject): boolean =>
    claimable(object.kind)?.isNamedBy(rollout as Rollout, object.metadata.name) ||
    (rollout.metadata.name === managerOf(object) && 'problems' in checkRollout(rollout, installed));
  return rollouts.filter(isInCharge).some(holds);
}

/** Whether a ReplicaSet that one of these objects selects has pods, whoever owns it. */
export function selectPods(objects: readonly KubeObject[], replicaSets: readonly KubeObject[]): boolean {
  const hashes = objects.flatMap(hashesOf);
  return (replicaSets as readonly ReplicaSet[]).some(
    ({ metadata, spec, status }) =>
      hashes.includes(metadata.labels?.[POD_HASH] ?? '') &&
      !metadata.deletionTimestamp &&
      (spec.replicas > 0 || (status?.replicas ?? 0) > 0),
  );
}

/** Until when a restore that has brought this object may yet bring its ReplicaSets or its Rollout. */
export function restoreEndsAt(object: KubeObject, now: number): number {
  const { namespace, creationTimestamp } = object.metadata;
  const createdAt = parseTime(creationTimestamp) ?? now;
  const stamp = stampOf(object, { ...object, metadata: { namespace, name: managerOf(object) ?? '' } });
  // A copy's stamp is older than the copy.
  return stamp && stamp.at >= createdAt ? 0 : Math.min(createdAt, now) + RESTORE_MS;
}

/** Makes the object select every revision, and leaves the claim on it, so that its routes can still be found. */
export function unhash(object: KubeObject, manager: string): Write[] {
  const claim = claimable(object.kind);
  if (!claim || hashesOf(object).length === 0) return [];
  const patch = { metadata: { annotations: { [MANAGED_BY]: manager } }, spec: claim.unhashed(object) };
  return [patchWrite(refTo(claim.kind, object), object, patch)];
}

/**
 * Takes the hash and the claim off an object, which would otherwise go on selecting a revision that is about to lose its
 * pods. Without a hash it selects them all. Given the Rollout that has gone, its experiments' subsets go too.
 */
export function release(object: KubeObject, gone?: KubeObject): Write[] {
  const claim = claimable(object.kind);
  if (!claim) return [];
  const arms = (gone && stampOf(object, gone)?.to.split(' ').slice(LANES.length)) ?? [];
  const subsets = subsetsOf(object)?.filter(({ name }) => !arms.includes(name));
  return [
    patchWrite(refTo(claim.kind, object), object, {
      metadata: { annotations: { [MANAGED_BY]: null, [TRAFFIC_STAMP]: null, [ROUTING_RECORD]: null, [FENCE]: null } },
      spec: claim.unhashed({ ...object, spec: { subsets } }),
    }),
  ];
}

function subsetsOf({ spec }: KubeObject): { name: string; labels?: Labels }[] | undefined {
  return (spec as { subsets?: { name: string; labels?: Labels }[] } | undefined)?.subsets;
}
