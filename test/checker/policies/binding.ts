// Which policies bind a Rollout. What a controller remembers depends on what it has seen, so there are two answers.
import { isDeepStrictEqual } from 'node:util';
import type { LabelSelector } from '../../../src/api/objects.ts';
import { matches } from '../../../src/api/selector.ts';
import { backFrom, type Version } from '../history.ts';
import type { Rollout } from '../manifest.ts';
import { isInvalidPolicy, isMalformed, nameOf, type Policy } from './spec.ts';

/** `must` is what a controller has to hold an update for, and `may` is what it is allowed to. */
export type Bound = 'must' | 'may';

export function binds(version: Version<Policy>, rollout: Version<Rollout>, bound: Bound): boolean {
  const policy = version.object;
  const { namespace = '', labels } = rollout.object?.metadata ?? {};
  if (!policy || !reaches(policy, namespace)) return false;
  const { selector = {} } = policy.spec;
  if (isMalformed(selector) || matches(selector, labels)) return true;
  const isUnchanged = [...backFrom(version)].every(
    ({ object }) => object && canHold(object) && isDeepStrictEqual(object.spec.selector, policy.spec.selector),
  );
  return canHold(policy) && (bound === 'may' || isUnchanged) && hasLostLabels(rollout, nameOf(policy), selector, bound);
}

function reaches({ metadata, spec: { namespaceSelector } }: Policy, namespace: string): boolean {
  return namespaceSelector
    ? matches(namespaceSelector, { 'kubernetes.io/metadata.name': namespace })
    : metadata.namespace === namespace;
}

function canHold(policy: Policy): boolean {
  return policy.spec.freezes !== undefined || policy.spec.approval !== undefined || isInvalidPolicy(policy);
}

/** Whether Serin has seen the policy bind the Rollout by its labels, at the last promotion or since. */
function hasLostLabels(rollout: Version<Rollout>, name: string, selector: LabelSelector, bound: Bound): boolean {
  for (const { object, previous, records } of backFrom(rollout)) {
    if (!object?.status?.stableRS && !object?.status?.serin) return false;
    const isListed = object.status.serin?.policy?.bindings?.some((each) => each.name === name);
    if (records && isListed && matches(selector, object.metadata.labels)) return true;
    // A revision that is promoted at a fault in the spec may leave the labels for the next promotion.
    if (object.status.stableRS !== previous?.object?.status?.stableRS && (bound === 'must' || !isListed)) return false;
  }
  return false;
}
