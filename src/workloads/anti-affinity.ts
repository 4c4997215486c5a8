import { POD_HASH } from '../api/labels.ts';
import { applyPatch } from '../api/merge-patch.ts';
import type { LabelSelector, PodTemplate } from '../api/objects.ts';
import type { CanaryStrategy } from '../api/rollout.ts';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const NODE = 'kubernetes.io/hostname';

interface Term {
  labelSelector?: LabelSelector;
  namespaces?: string[];
  topologyKey?: string;
}

interface Rules {
  [REQUIRED]?: Term[];
  [PREFERRED]?: { weight: number; podAffinityTerm?: Term }[];
}

interface Affinity {
  podAntiAffinity?: Rules;
}

/** The template with a rule that keeps its pods off the nodes of the revision with this hash. */
export function apartFrom(
  template: PodTemplate,
  rule: NonNullable<CanaryStrategy['antiAffinity']>,
  hash: string,
  namespace: string,
): PodTemplate {
  const labelSelector = { matchExpressions: [{ key: POD_HASH, operator: 'In', values: [hash] }] };
  const term: Term = { labelSelector, namespaces: [namespace], topologyKey: NODE };
  const rules = affinityOf(template)?.podAntiAffinity ?? {};
  const preferred = rule[PREFERRED];
  const podAntiAffinity: Rules = preferred
    ? { [PREFERRED]: [...(rules[PREFERRED] ?? []), { weight: preferred.weight, podAffinityTerm: term }] }
    : { [REQUIRED]: [...(rules[REQUIRED] ?? []), term] };
  return applyPatch(template, { spec: { affinity: { podAntiAffinity } } }) as PodTemplate;
}

/** The template without such a rule, whichever controller added it. */
export function withoutAntiAffinity(template: PodTemplate): PodTemplate {
  const { podAntiAffinity: rules, ...others } = affinityOf(template) ?? {};
  const required = rules?.[REQUIRED] ?? [];
  const preferred = rules?.[PREFERRED] ?? [];
  const keptRequired = required.filter((term) => !isAdded(term));
  const keptPreferred = preferred.filter(({ podAffinityTerm }) => !isAdded(podAffinityTerm));
  const kept = keptRequired.length + keptPreferred.length;
  if (kept === required.length + preferred.length) return template;
  const orNone = <T>(terms: T[]): T[] | null => (terms.length > 0 ? terms : null);
  const podAntiAffinity = kept > 0 ? { [REQUIRED]: orNone(keptRequired), [PREFERRED]: orNone(keptPreferred) } : null;
  const affinity = kept > 0 || Object.keys(others).length > 0 ? { podAntiAffinity } : null;
  return applyPatch(template, { spec: { affinity } }) as PodTemplate;
}

function affinityOf(template: PodTemplate): Affinity | undefined {
  return (template.spec as { affinity?: Affinity } | undefined)?.affinity;
}

function isAdded(term: Term | undefined): boolean {
  const [only, ...more] = term?.labelSelector?.matchExpressions ?? [];
  return term?.topologyKey === NODE && only?.key === POD_HASH && only.operator === 'In' && more.length === 0;
}
