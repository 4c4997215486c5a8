import type { LabelSelector, Labels, ReplicaSet } from '../../api/objects.ts';

/** Whether a selector matches a ReplicaSet's pods. */
export function selectsPodsOf(selector: LabelSelector, replicaSet: ReplicaSet): boolean {
  const labels: Labels = replicaSet.spec.template.metadata?.labels ?? {};
  for (const key in selector.matchLabels) if (labels[key] !== selector.matchLabels[key]) return false;
  return (selector.matchExpressions ?? []).every(({ key, operator, values = [] }) => {
    const value = labels[key];
    if (operator === 'Exists') return value !== undefined;
    if (operator === 'DoesNotExist') return value === undefined;
    return (value !== undefined && values.includes(value)) === (operator === 'In');
  });
}

const REQUIREMENT = /(!?)([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([^)]*)\))?/g;

/** Reads the form that a scale subresource uses: `app=web,tier in (a,b),!legacy`. */
export function parseSelector(text: string): LabelSelector {
  const matchExpressions = [...text.matchAll(REQUIREMENT)].map(([, not, key = '', sign, value, word, list]) => {
    const values = (value ?? list)?.split(',').map((item) => item.trim());
    if (!values) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
    return { key, operator: sign === '!=' || word === 'notin' ? 'NotIn' : 'In', values };
  });
  return { matchExpressions };
}
