// A header route or mirror is a narrower copy of each weighted rule. Whatever an API server would default is either
// copied from that rule or written out here, so that the stored copy equals the next one made.
import type { SetHeaderRoute, SetMirrorRoute, StringMatch } from '../../../api/rollout.ts';
import { prefixPattern } from '../../managed-routes.ts';
import type { ManagedRoute } from '../../router.ts';
import type { Backend, Header, Match, Rule } from './route.ts';

type Path = NonNullable<Match['path']>;
type MirrorMatch = NonNullable<SetMirrorRoute['match']>[number];

/** A rule that lists both the stable and the canary backend. */
export interface Source {
  rule: Rule;
  canary: Backend;
}

/** The rules that carry `route`, as yet unnamed. `written` is every rule of the route's author. */
export function rulesFor(route: ManagedRoute, sources: readonly Source[], written: readonly Rule[]): Rule[] {
  return sources
    .flatMap((source) => (route.type === 'header' ? [headerRule(route, source)] : mirrorRules(route, source, written)))
    .filter(({ matches }) => matches?.length);
}

function headerRule({ match = [] }: SetHeaderRoute, { rule, canary }: Source): Rule {
  const headers = match.map(({ headerName, headerValue }) => headerTest(headerName, headerValue));
  return {
    ...rule,
    matches: matchesOf(rule).flatMap((each) => withHeaders(each, headers) ?? []),
    backendRefs: [{ ...canary, weight: 1 }],
  };
}

function mirrorRules(route: SetMirrorRoute, { rule, canary }: Source, written: readonly Rule[]): Rule[] {
  const { group = '', kind = 'Service', name, namespace, port } = canary;
  const backendRef = { group, kind, name, ...(namespace && { namespace }), ...(port && { port }) };
  // Left out at 100, its default, for the sake of Gateways that mirror all or nothing.
  const { percentage = 100 } = route;
  const requestMirror = { backendRef, ...(percentage < 100 && { percent: percentage }) };
  const filters = [...(rule.filters ?? []), { type: 'RequestMirror', requestMirror }];
  const matches = matchesOf(rule).flatMap((own) =>
    (route.match ?? []).flatMap((wanted) => narrow(own, wanted, rule, written) ?? []),
  );
  // A rule that replaces its prefix may have only one match.
  const groups = replacesPrefix(rule) ? matches.map((each) => [each]) : [matches];
  return groups.map((each) => ({ ...rule, matches: each, filters }));
}

/** The requests that pass both tests, or undefined if there are none or no match can say which they are. */
function narrow(own: Match, wanted: MirrorMatch, rule: Rule, written: readonly Rule[]): Match | undefined {
  const method = wanted.method?.exact;
  if (method && own.method && own.method !== method) return undefined;
  const headers = Object.entries(wanted.headers ?? {}).map(([name, value]) => headerTest(name, value));
  const match = withHeaders({ ...own, ...(method && { method }) }, headers);
  if (!match || !wanted.path) return match;

  const { exact, prefix } = wanted.path;
  const path = exact ? { type: 'Exact', value: exact } : { type: 'PathPrefix', value: prefix };
  if (covers(path, own.path)) return match;
  if (!covers(own.path, path) || replacesPrefix(rule)) return undefined;
  // The longest path wins, so a longer one must not take requests from a rule that lies between the two.
  const between = ({ path: other }: Match): boolean => covers(other, path) && !covers(other, own.path);
  return written.some((each) => matchesOf(each).some(between)) ? undefined : { ...match, path };
}

/** Whether every path that `inner` matches is known to match `outer`. Prefixes are whole segments. */
function covers(outer: Path = {}, inner: Path = {}): boolean {
  const { type = 'PathPrefix', value = '/' } = outer;
  if (type === 'Exact') return inner.type === 'Exact' && inner.value === value;
  if (type !== 'PathPrefix') return false;
  if (value === '/') return true;
  return inner.type !== 'RegularExpression' && `${inner.value ?? ''}/`.startsWith(value.replace(/\/?$/, '/'));
}

/** Undefined if the match already asks something else of one of the headers, since it can test each only once. */
function withHeaders(match: Match, wanted: readonly Header[]): Match | undefined {
  const headers = [...(match.headers ?? [])];
  for (const header of wanted) {
    const same = headers.find(({ name }) => name.toLowerCase() === header.name.toLowerCase());
    if (!same) headers.push(header);
    else if (same.value !== header.value || (same.type ?? 'Exact') !== header.type) return undefined;
  }
  return headers.length > 0 ? { ...match, headers } : match;
}

function headerTest(name: string, { exact, prefix = '', regex }: StringMatch): Header {
  if (exact) return { name, type: 'Exact', value: exact };
  return { name, type: 'RegularExpression', value: regex || prefixPattern(prefix) };
}

function matchesOf({ matches }: Rule): Match[] {
  return matches?.length ? matches : [{}];
}

function replacesPrefix({ filters = [] }: Rule): boolean {
  return filters.some(({ urlRewrite }) => urlRewrite?.path?.type === 'ReplacePrefixMatch');
}
