// A header route is a copy of each weighted rule, which leads to the canary alone.
import { isDeepStrictEqual } from 'node:util';
import type { SetHeaderRoute } from '../../../api/rollout.ts';
import { prefixPattern, type RouteRecord } from '../../managed-routes.ts';
import type { ManagedRoute } from '../../router.ts';
import type { Rule } from './route.ts';

type HeaderMatch = NonNullable<SetHeaderRoute['match']>[number];

/** No place in a text is both a word's boundary and not one. */
const NEVER = [{ subject: { scope: 'Header', name: 'Serin-Idle' }, op: 'RegexMatch', value: '\\b\\B' }];

/** The names of each route's copies, where they stand beside the rules themselves. */
export function copyNames(routes: readonly string[], rules: readonly string[]): RouteRecord {
  return Object.fromEntries(routes.map((route) => [route, rules.map((rule) => copyName(route, rule))]));
}

export function copyName(route: string, rule: string): string {
  return `${route}-${rule}`;
}

/** Of the rules for one path, APISIX tries that with the highest priority first. `routes` gives the precedence. */
export function headerRule(rule: Rule, route: ManagedRoute, routes: readonly ManagedRoute[], canary: string): Rule {
  const exprs = [...(rule.match.exprs ?? []), ...matchesOf(route).map(expression)];
  return toCanary(rule, canary, routes.length - routes.indexOf(route), exprs);
}

/** An ApisixRoute must have a rule, so one that is to take no requests gets a rule that none can match. */
export function idleRule(rule: Rule, canary: string): Rule {
  return toCanary(rule, canary, 1, NEVER);
}

/** A header route's own rule, made idle where there is no weighted rule to copy. */
export function closedRule(rule: Rule): Rule {
  return { ...rule, match: { ...rule.match, exprs: NEVER } };
}

export function isIdle({ match }: Rule): boolean {
  return isDeepStrictEqual(match.exprs, NEVER);
}

function toCanary({ upstreams: _, ...rule }: Rule, canary: string, rank: number, exprs: unknown[]): Rule {
  return {
    ...rule,
    priority: (rule.priority ?? 0) + rank,
    match: { ...rule.match, exprs },
    backends: (rule.backends ?? [])
      .filter(({ serviceName }) => serviceName === canary)
      .map((backend) => ({ ...backend, weight: 100 })),
  };
}

function matchesOf(route: ManagedRoute): HeaderMatch[] {
  return (route.type === 'header' && route.match) || [];
}

function expression({ headerName, headerValue: { exact, prefix = '', regex } }: HeaderMatch): object {
  const test = exact ? { op: 'Equal', value: exact } : { op: 'RegexMatch', value: regex || prefixPattern(prefix) };
  return { subject: { scope: 'Header', name: headerName }, ...test };
}
