import { checkDnsLabel, checkLabel } from '../../../api/checks/names.ts';
import { type Problems, problem, under } from '../../../api/checks/problems.ts';
import type { LabelSelector } from '../../../api/objects.ts';
import type { CanaryStep, SetHeaderRoute, SetMirrorRoute } from '../../../api/rollout.ts';
import { quoted } from '../../../api/words.ts';
import { checkHeaderName, checkName, ROUTING, type RouteStep, routeSteps } from '../../checks.ts';
import type { Routing } from '../../router.ts';
import {
  hasMatches,
  PLUGIN,
  type PluginConfig,
  ROUTE_FIELDS,
  ROUTE_KINDS,
  type Settings,
  settingsOf,
} from './settings.ts';

const MAX_WEIGHT = 1_000_000;
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'DELETE', 'CONNECT', 'OPTIONS', 'TRACE', 'PATCH'];
/** What an HTTPRoute accepts as a path: absolute, normalised and percent-encoded. */
const PLAIN_PATH = /^(?!.*(\/\/|\/\.\.?(\/|$)|%2f))\/([-\w/.~!$&'()*+,;=:@]|%[0-9a-f]{2}){0,1000}$/i;

export function* checkGateway(routing: Routing, steps: readonly CanaryStep[]): Problems {
  const added = routeSteps(steps);
  yield* PLUGIN.check(routing, (config) => checkConfig(config, settingsOf(routing), added.length > 0));
  if (routing.total > MAX_WEIGHT) {
    yield problem(
      [...ROUTING, 'maxTrafficWeight'],
      `is ${routing.total}, more than Gateway API allows; use at most ${MAX_WEIGHT}`,
    );
  }
  if (!PLUGIN.isWellFormed(routing)) return;
  yield* checkEmptiedSelectors(routing);
  for (const step of added) yield* under(step.path, checkRouteStep(step, settingsOf(routing)));
}

function* checkConfig(config: PluginConfig, { named, selected, label }: Settings, addsRoutes: boolean): Problems {
  if (named.length + selected.length === 0) {
    yield problem([], 'names no route; set httpRoute, grpcRoute, tcpRoute or tlsRoute, a list of them, or a selector');
  }
  if (config.namespace) yield* under(['namespace'], checkDnsLabel(config.namespace));
  if (label) yield* checkLabel(label.key, [label.value]);
  for (const field of ROUTE_FIELDS) {
    const { [field]: single, [`${field}s` as const]: list = [], [`${field}Selector` as const]: selector } = config;
    if (single) yield* checkName([field], single);
    if (selector) yield* under([`${field}Selector`], checkSelector(selector));
    for (const [index, entry] of list.entries()) {
      const path = [`${field}s`, index];
      yield* checkName([...path, 'name'], entry.name);
      if (addsRoutes && entry.useHeaderRoutes && !hasMatches(ROUTE_KINDS[field])) {
        yield problem(
          [...path, 'useHeaderRoutes'],
          `is true, but a ${ROUTE_KINDS[field].kind} sees no headers; remove it`,
        );
      }
    }
  }
}

/** A selector without terms finds every route in the namespace, which a misspelt one was never meant to. */
function* checkEmptiedSelectors(routing: Routing): Problems {
  const depth = ROUTING.length + PLUGIN.configPath.length;
  for (const field of ROUTE_FIELDS.map((each) => `${each}Selector` as const)) {
    const { matchLabels = {}, matchExpressions = [] } = PLUGIN.of(routing)[field] ?? {};
    if (Object.keys(matchLabels).length + matchExpressions.length > 0) continue;
    const stray = PLUGIN.unknown(routing).find(({ path }) => String(path[depth]).toLowerCase() === field.toLowerCase());
    if (!stray) continue;
    yield problem(
      stray.path,
      'is not part of a label selector, which would then find every route; use matchLabels or matchExpressions',
    );
  }
}

function* checkSelector(selector: LabelSelector): Problems {
  for (const [index, { operator, values = [] }] of (selector.matchExpressions ?? []).entries()) {
    const operators = values.length > 0 ? ['In', 'NotIn'] : ['Exists', 'DoesNotExist'];
    if (operators.includes(operator)) continue;
    yield problem(
      ['matchExpressions', index, 'operator'],
      `is ${quoted(operator)}; use In or NotIn with values, or Exists or DoesNotExist without`,
    );
  }
}

function* checkRouteStep({ route }: RouteStep, { named }: Settings): Problems {
  const carriers = named.filter(({ managed }) => managed);
  if (carriers.length === 0) {
    yield problem([], 'has no route to go on; set `useHeaderRoutes: true` on an entry of httpRoutes or grpcRoutes');
  }
  yield* checkName(['name'], route.name);
  if (route.type === 'header') return yield* checkHeaders(route);
  const grpc = carriers.some(({ kind }) => kind === ROUTE_KINDS.grpcRoute);
  for (const [index, match] of (route.match ?? []).entries()) yield* under(['match', index], checkMirror(match, grpc));
}

function* checkHeaders({ match = [] }: SetHeaderRoute): Problems {
  const names = match.map(({ headerName }) => headerName.toLowerCase());
  for (const [index, { headerName }] of match.entries()) {
    const path = ['match', index, 'headerName'];
    if (headerName) yield* checkHeaderName(path, headerName);
    if (names.indexOf(headerName.toLowerCase()) === index) continue;
    yield problem(
      path,
      `repeats ${quoted(headerName)}, but Gateway API tests a header once; join the values in a regex`,
    );
  }
}

function* checkMirror(match: NonNullable<SetMirrorRoute['match']>[number], grpc: boolean): Problems {
  const { method, path, headers = {} } = match;
  for (const name of Object.keys(headers)) yield* checkHeaderName(['headers'], name);
  if (grpc && (method || path)) {
    yield problem([], 'tests a method or path, which a GRPCRoute cannot; match on headers alone');
  }
  if (method && !METHODS.includes(method.exact ?? '')) {
    yield problem(['method'], `is not a method that Gateway API can match; set exact to one of ${METHODS.join(', ')}`);
  }
  if (path && !PLAIN_PATH.test(path.exact || path.prefix || '')) {
    yield problem(['path'], "cannot be combined with a route's own paths; set exact or prefix to a path such as /api");
  }
}
