// `serin freeze` and `serin unfreeze`, which write a RolloutPolicy that has one freeze and so need the right to.

import { checkPolicy } from '../api/checks/policy.ts';
import { type Ref, ROLLOUT_POLICY } from '../api/kinds.ts';
import { diff } from '../api/merge-patch.ts';
import type { PolicySpec, RolloutPolicy } from '../api/policy.ts';
import { describePolicy } from '../api/policy-words.ts';
import { describeProblem } from '../api/problem.ts';
import { timestampInSeconds } from '../api/time.ts';
import { type Cluster, hasStatus } from '../cluster/port.ts';
import { FREEZE_ALL, FREEZE_ONE } from '../status/policy.ts';
import { type Result, unlessChanged, untilNoConflict } from './command.ts';
import { readAll, unlessForbidden } from './read.ts';
import { Refusal } from './state/refusal.ts';

/** With `everywhere`, the namespace must be the controller's. */
export interface FreezeScope {
  namespace: string;
  everywhere?: boolean | undefined;
}

export interface FreezeSettings {
  reason: string;
  until?: number | undefined;
  /** The groups whose members may let a revision past it. Default: none. */
  overrideGroups?: string[] | undefined;
}

export function freezeRef({ namespace, everywhere }: FreezeScope): Ref {
  return { kind: ROLLOUT_POLICY, namespace, name: everywhere ? FREEZE_ALL : FREEZE_ONE };
}

/** It takes the place of an earlier one with the same scope. */
export async function freeze(
  cluster: Cluster,
  scope: FreezeScope,
  settings: FreezeSettings,
  now: number,
): Promise<Result> {
  const { reason, until, overrideGroups = [] } = settings;
  if (until !== undefined && until < now + 1000)
    throw new Refusal(
      'invalid',
      `Nothing was frozen: ${timestampInSeconds(until)} is not in the future. Give a later time, or none.`,
    );
  const ref = freezeRef(scope);
  const spec: PolicySpec = {
    ...(scope.everywhere && { namespaceSelector: {} }),
    freezes: [{ reason, ...(until !== undefined && { until: timestampInSeconds(until) }) }],
    ...(overrideGroups.length > 0 && { override: { groups: overrideGroups } }),
  };
  const { apiVersion, kind } = ROLLOUT_POLICY;
  const policy = { apiVersion, kind, metadata: { namespace: ref.namespace, name: ref.name }, spec };
  const [problem] = checkPolicy(policy, undefined);
  if (problem) throw new Refusal('invalid', `Nothing was frozen: ${describeProblem(problem)}.`);
  return untilNoConflict(async () => {
    const earlier = await cluster.get<RolloutPolicy>(ref);
    if (!earlier) return { object: await create(cluster, scope, policy), changed: true };
    const patch = diff({ spec: earlier.spec }, { spec });
    if (!patch) return { object: earlier, changed: false, note: 'that freeze is already in force' };
    const note = `it takes the place of the freeze ${JSON.stringify(earlier.spec.freezes?.[0]?.reason ?? '')}`;
    return { object: await cluster.patch(ref, unlessChanged(earlier, patch)), changed: true, note };
  });
}

async function create(cluster: Cluster, scope: FreezeScope, policy: RolloutPolicy): Promise<RolloutPolicy> {
  try {
    return await cluster.create(ROLLOUT_POLICY, policy);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    await mustBeInstalled(cluster, scope);
    const fix = scope.everywhere
      ? "Name the controller's with --controller-namespace"
      : 'Check --namespace and --context';
    throw new Refusal('invalid', `Nothing was frozen: there is no namespace "${scope.namespace}". ${fix}.`);
  }
}

/** A missing CRD, namespace and object are all a 404. */
async function mustBeInstalled(cluster: Cluster, { namespace }: FreezeScope): Promise<void> {
  await readAll(cluster, ROLLOUT_POLICY, { namespace }).catch(unlessForbidden);
}

/** Ends what `freeze` began. A freeze in any other policy is for that policy's owner to end. */
export async function unfreeze(cluster: Cluster, scope: FreezeScope): Promise<void> {
  const ref = freezeRef(scope);
  try {
    await cluster.delete(ref);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    await mustBeInstalled(cluster, scope);
    const other = scope.everywhere ? 'Check --controller-namespace.' : 'A freeze of all namespaces needs -A.';
    const name = describePolicy(`${ref.namespace}/${ref.name}`);
    throw new Refusal(
      'invalid',
      `There is no ${name}, which \`serin freeze\` would have made. ${other} To end another freeze, edit its policy.`,
    );
  }
}
