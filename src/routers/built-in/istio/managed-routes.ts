// A header route or mirror is a narrower copy of each weighted HTTP route, so it takes no request that the route would not,
// and treats each as the route would: https://istio.io/latest/docs/reference/config/networking/virtual-service/#HTTPRoute
import { isDeepStrictEqual } from 'node:util';
import type { SetHeaderRoute, SetMirrorRoute, StringMatch } from '../../../api/rollout.ts';
import type { ManagedRoute } from '../../router.ts';
import type { Destination, Match, Route } from './routes.ts';

const EVERY_PATH = '/';

/** What a step asks of a request. */
type Wanted = Pick<Match, 'method' | 'uri' | 'headers'>;

/** The copies of a weighted route that carry a managed one. There are none if no match can say which requests pass both. */
export function copiesOf(route: ManagedRoute, source: Route, canary: Destination): Route[] {
  const wanted = route.type === 'header' ? headerMatches(route) : mirrorMatches(route);
  const action = route.type === 'header' ? { route: [{ ...canary, weight: 100 }] } : mirroring(source, canary, route);
  const base = { ...(route.type === 'header' ? source : withoutMirror(source)), name: route.name, ...action };
  const copies: (Route & { match: Match[] })[] = [];
  for (const own of source.match?.length ? source.match : [{}]) {
    for (const match of wanted.flatMap((each) => narrowed(own, each) ?? [])) {
      const rewriting = rewritingFor(source, own, match);
      if (!rewriting) continue;
      const last = copies.at(-1);
      if (last && last.rewrite?.uri === rewriting.rewrite?.uri) last.match.push(match);
      else copies.push({ ...base, ...rewriting, match: [match] });
    }
  }
  return copies;
}

function headerMatches({ match = [] }: SetHeaderRoute): Wanted[] {
  return match.map(({ headerName, headerValue }) => ({ headers: { [headerName]: oneForm(headerValue) } }));
}

function mirrorMatches({ match = [] }: SetMirrorRoute): Wanted[] {
  return match.map(({ method, path, headers = {} }) => ({
    method: method && oneForm(method),
    uri: path && oneForm(path),
    headers: Object.fromEntries(Object.entries(headers).map(([header, value]) => [header, oneForm(value)])),
  }));
}

/** Istio refuses a match with two forms, even if one is empty. */
function oneForm(match: StringMatch): StringMatch {
  return Object.fromEntries(Object.entries(match).filter(([, value]) => value));
}

/** Istio refuses `mirror` beside `mirrors`, so a route that has a mirror of its own gets a list of both. */
function mirroring(source: Route, { destination }: Destination, { percentage = 100 }: SetMirrorRoute): Partial<Route> {
  const { mirror, mirrors = [], mirrorPercentage, mirrorPercent = source.mirror_percent } = source;
  const own = mirror
    ? [{ destination: mirror, percentage: mirrorPercentage ?? { value: mirrorPercent ?? 100 } }]
    : mirrors;
  return own.length > 0
    ? { mirrors: [...own, { destination, percentage: { value: percentage } }] }
    : { mirror: destination, mirrorPercentage: { value: percentage } };
}

function withoutMirror(source: Route): Route {
  const {
    mirror: _,
    mirrors: _list,
    mirrorPercentage: _part,
    mirrorPercent: _old,
    mirror_percent: _older,
    ...rest
  } = source;
  return rest;
}

/** Undefined if no request passes both, or one match cannot test for both. */
function narrowed(own: Match, wanted: Wanted): Match | undefined {
  const match = { ...own };
  for (const field of ['method', 'uri'] as const) {
    const test = wanted[field];
    if (!test) continue;
    match[field] = field === 'uri' && own.uri?.prefix === EVERY_PATH ? test : narrower(own[field], test);
    if (field === 'uri' && own.uri && test.prefix === EVERY_PATH) match.uri = own.uri;
    if (!match[field]) return undefined;
  }
  for (const [header, test] of Object.entries(wanted.headers ?? {})) {
    const name = Object.keys(match.headers ?? {}).find((each) => each.toLowerCase() === header.toLowerCase()) ?? header;
    const both = narrower(match.headers?.[name], test);
    if (!both) return undefined;
    match.headers = { ...match.headers, [name]: both };
  }
  return match;
}

function narrower(own: StringMatch | undefined, wanted: StringMatch): StringMatch | undefined {
  if (own && covers(wanted, own)) return own;
  return !own || covers(own, wanted) ? wanted : undefined;
}

/** Whether every value that passes `inner` is known to pass `outer`. A test with no form asks only that there be a value. */
function covers(outer: StringMatch, inner: StringMatch): boolean {
  if (Object.keys(outer).length === 0 || isDeepStrictEqual(outer, inner)) return true;
  return (
    outer.prefix !== undefined && (inner.exact ?? inner.prefix ?? literalStart(inner.regex)).startsWith(outer.prefix)
  );
}

/** What every value that matches the pattern starts with. Envoy matches a pattern against the whole value. */
function literalStart(regex = ''): string {
  return regex.includes('|') ? '' : (/^\^?((?:[\w/-](?![*?{]))*)/.exec(regex)?.[1] ?? '');
}

/** `rewrite.uri` replaces the prefix that matched, so a copy with a longer one must put the difference back. */
function rewritingFor({ rewrite }: Route, own: Match, { uri }: Match): Pick<Route, 'rewrite'> | undefined {
  if (!rewrite) return {};
  if (!rewrite.uri || uri === own.uri) return { rewrite };
  const longer = uri?.exact ?? uri?.prefix;
  const replaced = own.uri?.prefix ?? EVERY_PATH;
  return longer === undefined
    ? undefined
    : { rewrite: { ...rewrite, uri: rewrite.uri + longer.slice(replaced.length) } };
}
