import { type Kind, refTo, SERVICE } from '../../api/kinds.ts';
import { FENCE, MANAGED_BY, POD_HASH, ROUTING_RECORD, TRAFFIC_STAMP } from '../../api/labels.ts';
import type { MergePatch } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { namesRule, withoutHashes } from '../../routers/istio/destination-rule.ts';
import { DESTINATION_RULE } from '../../routers/istio/settings.ts';
import { patchWrite, type Write } from '../decision.ts';
import type { Installed } from '../plugins.ts';
import { checkRollout } from '../rollout/check.ts';
import { namesService } from '../traffic/routing.ts';

/** A kind whose objects a Rollout claims, by giving them a hash to select. */
export interface Claimable {
  kind: Kind;
  isNamedBy(rollout: Rollout, name: string): boolean;
  /** The patch of its spec. */
  unhashed(object: KubeObject): MergePatch;
}

const CLAIMABLE: readonly Claimable[] = [
  { kind: SERVICE, isNamedBy: namesService, unhashed: () => ({ selector: { [POD_HASH]: null } }) },
  { kind: DESTINATION_RULE, isNamedBy: namesRule, unhashed: withoutHashes },
];

export function claimable(kind: string): Claimable | undefined {
  return CLAIMABLE.find((each) => each.kind.kind === kind);
}

/**
 * Takes the hash off an object that none of its namespace's Rollouts names any more, or it would go on selecting a revision
 * that is about to lose its pods. Without a hash it selects them all.
 */
export function release(object: KubeObject, rollouts: readonly KubeObject[], installed?: Installed): Write | undefined {
  const { name, annotations } = object.metadata;
  const manager = annotations?.[MANAGED_BY];
  const claim = claimable(object.kind);
  if (!claim || manager === undefined) return undefined;
  // Nothing of an invalid Rollout's is touched: the fault may be the very name.
  const holds = (rollout: KubeObject): boolean =>
    claim.isNamedBy(rollout as Rollout, name) ||
    (rollout.metadata.name === manager && 'problems' in checkRollout(rollout, installed));
  if (rollouts.some(holds)) return undefined;
  return patchWrite(refTo(claim.kind, object), object, {
    metadata: { annotations: { [MANAGED_BY]: null, [TRAFFIC_STAMP]: null, [ROUTING_RECORD]: null, [FENCE]: null } },
    spec: claim.unhashed(object),
  });
}
