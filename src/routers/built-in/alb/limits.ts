// What one listener rule holds: https://docs.aws.amazon.com/elasticloadbalancing/latest/application/load-balancer-limits.html
// AWS refuses a rule that has more, and the load balancer controller then applies no further change to that load balancer.

import { isRecord } from '../../../api/merge-patch.ts';
import type { SetHeaderRoute } from '../../../api/rollout.ts';
import { quoted } from '../../../api/words.ts';
import type { IngressPath, IngressSpec } from '../../ingress.ts';
import { actionOf, valuesByHeader } from './header-routes.ts';

export const VALUES_PER_RULE = 5;
const WILDCARDS_PER_RULE = 6;

/** Why some copy of a path to the action `root` cannot carry the route. It continues a sentence that names the Ingress. */
export function whyTooLarge(
  route: SetHeaderRoute,
  { rules = [] }: IngressSpec,
  root: string,
  inherited: readonly unknown[],
): string | undefined {
  const headers = [...valuesByHeader(route).values()].flat().map(wildcardsIn);
  const conditions = inherited.flatMap(valuesOf);
  for (const [index, { host, http }] of rules.entries()) {
    for (const path of (http?.paths ?? []).filter(({ backend }) => actionOf(backend) === root)) {
      const parts = Object.entries({
        'the host': host ? [wildcardsIn(host)] : [],
        'the path': patternsOf(path).map(wildcardsIn),
        "the action's conditions": conditions,
        'the headers': headers,
      }).filter(([, values]) => values.length > 0);
      const all = parts.flatMap(([, values]) => values);
      const wildcards = all.reduce((sum, each) => sum + each, 0);
      const place = `for the header route ${quoted(route.name ?? '')} on the path ${quoted(path.path ?? '')} of spec.rules[${index}]`;
      if (all.length > VALUES_PER_RULE) {
        const sum = parts.map(([part, values]) => `${values.length} for ${part}`).join(', ');
        return `would need ${all.length} condition values ${place} (${sum}), but a listener rule takes ${VALUES_PER_RULE}; match fewer header values, or use a path that is not a Prefix`;
      }
      if (wildcards > WILDCARDS_PER_RULE)
        return `would need ${wildcards} wildcards ${place}, but a listener rule takes ${WILDCARDS_PER_RULE}; use fewer of * and ? in the header values`;
    }
  }
  return undefined;
}

/** The load balancer controller needs two patterns for a prefix of whole segments. */
function patternsOf({ path = '', pathType }: IngressPath): string[] {
  if (pathType !== 'Prefix') return path ? [path] : [];
  return path === '/' ? ['/*'] : [path, `${path}/*`];
}

/** For each of a condition's values, its wildcards. The load balancer controller takes keys in any case. */
function valuesOf(condition: unknown): number[] {
  const configs = Object.values(isRecord(condition) ? condition : {}).filter(isRecord);
  return configs.flatMap(Object.entries).flatMap(([key, values]): number[] => {
    if (!Array.isArray(values)) return [];
    return values.map((value) => (key.toLowerCase() === 'values' ? wildcardsIn(JSON.stringify(value)) : 0));
  });
}

function wildcardsIn(value: string): number {
  return value.match(/[*?]/g)?.length ?? 0;
}
