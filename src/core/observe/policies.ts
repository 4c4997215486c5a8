// Which RolloutPolicies bind an object. Where that cannot be told of a policy, it counts as binding.

import { checkSelectorForm } from '../../api/checks/pods.ts';
import { checkPolicy } from '../../api/checks/policy.ts';
import { OPT_OUT } from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { KubeObject, LabelSelector } from '../../api/objects.ts';
import { policyName, policySpecSchema, type RolloutPolicy } from '../../api/policy.ts';
import { describeProblem } from '../../api/problem.ts';
import { labelSelector } from '../../api/schema/fields.ts';
import type { Binding } from '../../api/schema/policy-record.ts';
import { formatSelector, matches } from '../../api/selector.ts';
import type { BoundPolicy, PolicyReading } from '../model/policy.ts';

/** The API server gives every namespace this label, so a selector that uses no other needs no right to read namespaces. */
const NAME_LABEL = 'kubernetes.io/metadata.name';

export function needsNamespaceLabels(policy: KubeObject, home: string): boolean {
  const { matchLabels = {}, matchExpressions = [] } = selectorsOf(policy, home).namespaceSelector ?? {};
  return [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)].some((key) => key !== NAME_LABEL);
}

/**
 * In the order of their names, with those of the object's own namespace first. `recorded` are the Rollout's bindings in its status.
 * Whoever may edit a Rollout may edit its labels, so losing one ends no freeze or approval.
 */
export function policiesBinding(
  reading: PolicyReading,
  { metadata }: KubeObject,
  recorded: readonly Binding[] = [],
): BoundPolicy[] {
  const { namespace = '', labels } = metadata;
  const bound = reading.policies.flatMap((object): BoundPolicy[] => {
    const reach = reachOf(reading, object, namespace);
    if (reach === false) return [];
    const name = policyName(object);
    const [found] = checkPolicy(object, reading.home);
    const problem = found ? describeProblem(found) : reach === true ? undefined : reach;
    const written = (object as RolloutPolicy).spec;
    const spec = problem ? { override: policySpecSchema.shape.override.safeParse(written?.override).data } : written;
    const { selector = {} } = selectorsOf(object, reading.home);
    const holds = problem !== undefined || spec.freezes !== undefined || spec.approval !== undefined;
    const text = (holds && formatSelector(selector)) || undefined;
    const isRemembered = !matches(selector, labels);
    const isKept = text !== undefined && recorded.some((each) => each.name === name && each.selector === text);
    return isRemembered && !isKept ? [] : [{ name, object, spec, problem, selector: text, isRemembered }];
  });
  const rank = ({ object }: BoundPolicy): number => Number(object.metadata.namespace !== namespace);
  return bound.sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));
}

/** The policies that would give a Deployment its strategy, of which the first does. One that has a problem gives none. */
export function strategiesFor(bound: readonly BoundPolicy[], { metadata: { labels } }: KubeObject): BoundPolicy[] {
  return bound.filter(({ object }) => {
    const { strategy, allowOptOut } = (object as Partial<RolloutPolicy>).spec ?? {};
    return strategy !== undefined && !(allowOptOut === true && labels?.[OPT_OUT] === 'true');
  });
}

/** Whether the policy binds anything in the namespace, or why that is not known. */
function reachOf(
  { home, namespaceLabels = {} }: PolicyReading,
  policy: KubeObject,
  namespace: string,
): boolean | string {
  const { namespaceSelector } = selectorsOf(policy, home);
  if (!namespaceSelector) return policy.metadata.namespace === namespace;
  if (!needsNamespaceLabels(policy, home)) return matches(namespaceSelector, { [NAME_LABEL]: namespace });
  return typeof namespaceLabels === 'string'
    ? `spec.namespaceSelector: needs the labels of this namespace, which are not known; ${namespaceLabels}`
    : matches(namespaceSelector, { ...namespaceLabels, [NAME_LABEL]: namespace });
}

/** A selector that is malformed could have been meant for anything, and so selects everything. */
const selectorsIn = memoise(({ selector, namespaceSelector }: Record<string, unknown>) => {
  const usable = (value: unknown): LabelSelector | undefined => {
    const { data } = labelSelector.safeParse(value);
    return value === undefined ? undefined : data && [...checkSelectorForm(data)].length === 0 ? data : {};
  };
  return { selector: usable(selector), namespaceSelector: usable(namespaceSelector) };
});

function selectorsOf({ metadata, spec }: KubeObject, home: string): Partial<ReturnType<typeof selectorsIn>> {
  const { selector, namespaceSelector } = selectorsIn(isRecord(spec) ? spec : {});
  return { selector, namespaceSelector: metadata.namespace === home ? namespaceSelector : undefined };
}
