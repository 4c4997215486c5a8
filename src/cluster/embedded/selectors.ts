import type { LabelSelector, ReplicaSet } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';

/** Whether a selector matches a ReplicaSet's pods. */
export function selectsPodsOf(selector: LabelSelector, replicaSet: ReplicaSet): boolean {
  return matches(selector, replicaSet.spec.template.metadata?.labels);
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
