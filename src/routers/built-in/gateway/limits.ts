// The limits in the CRDs of Gateway API 1.2 to 1.6. The API server refuses a write that passes one, with its weights.
import type { Rule } from './route.ts';

const RULES = 16;
const MATCHES = 128;
const PER_RULE = { matches: 64, filters: 16, headers: 16 };
export const BACKENDS_PER_RULE = 16;

/** What a route with these rules would have too much of, such as `18 rules, but takes 16`. */
export function excessOf(rules: readonly Rule[]): string | undefined {
  const most = (count: (rule: Rule) => number): number => Math.max(0, ...rules.map(count));
  const headersIn = ({ matches = [] }: Rule): number =>
    Math.max(0, ...matches.map(({ headers = [] }) => headers.length));
  const counts: [count: number, what: string, limit: number][] = [
    [rules.length, 'rules', RULES],
    [most(({ matches = [] }) => matches.length), 'matches in one rule', PER_RULE.matches],
    // An API server gives an HTTP rule that has no match one for every path.
    [rules.reduce((sum, { matches }) => sum + (matches?.length ?? 1), 0), 'matches', MATCHES],
    [most(headersIn), 'headers in one match', PER_RULE.headers],
    [most(({ filters = [] }) => filters.length), 'filters in one rule', PER_RULE.filters],
  ];
  const [count, what, limit] = counts.find(([count, , limit]) => count > limit) ?? [];
  return what && `${count} ${what}, but takes ${limit}`;
}
