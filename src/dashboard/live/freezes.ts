// Reads the freezes that `serin freeze` and the dashboard make.

import { checkPolicy } from '../../api/checks/policy.ts';
import { freezeAt } from '../../api/freezes.ts';
import { ROLLOUT_POLICY } from '../../api/kinds.ts';
import { policyName, policyVersion, type RolloutPolicy } from '../../api/policy.ts';
import { hasStatus } from '../../cluster/port.ts';
import type { Reader } from '../../operate/read.ts';
import { FREEZE_ALL, FREEZE_ONE } from '../../status/policy.ts';
import type { NamespaceFreeze } from '../protocol/messages.ts';

/** Those in force in one namespace, or in any. One of every namespace is in the controller's, which could be anywhere. */
export async function readFreezes(
  reader: Reader,
  namespace: string | undefined,
  now: number,
): Promise<NamespaceFreeze[]> {
  const lists = [true, false].map(async (everywhere) => {
    const scope = everywhere ? { name: FREEZE_ALL } : { namespace, name: FREEZE_ONE };
    const listing = await reader.list<RolloutPolicy>(ROLLOUT_POLICY, scope).catch(unlessOutOfSight);
    return (listing?.items ?? []).flatMap((policy) => freezesOf(policy, everywhere, now));
  });
  return (await Promise.all(lists)).flat();
}

/** The list of Rollouts must work for someone who may not read policies, and where their CRD is not installed. */
function unlessOutOfSight(error: unknown): undefined {
  if (hasStatus(error, 403, 404)) return undefined;
  throw error;
}

function freezesOf(policy: RolloutPolicy, everywhere: boolean, now: number): NamespaceFreeze[] {
  // Somebody may have edited it since it was made.
  if (checkPolicy(policy, undefined).length > 0) return [];
  const active = policy.spec.freezes?.find((each) => freezeAt(each, now).isActive);
  if (!active) return [];
  const namespace = everywhere ? null : (policy.metadata.namespace ?? '');
  return [
    { policy: policyName(policy), namespace, reason: active.reason, until: active.until, place: policyVersion(policy) },
  ];
}
