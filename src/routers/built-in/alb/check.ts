import { type Problems, problem, under } from '../../../api/checks/problems.ts';
import type { CanaryStep, SetHeaderRoute } from '../../../api/rollout.ts';
import { quoted } from '../../../api/words.ts';
import {
  checkName,
  checkOneOrMany,
  ROUTING,
  refuseOtherTotal,
  refuseRoutes,
  routeSteps,
  weightedTemplates,
} from '../../checks.ts';
import { declaredNames } from '../../managed-routes.ts';
import type { Routing } from '../../router.ts';
import { actionName, prefixOf } from './action.ts';
import { valuesByHeader } from './header-routes.ts';
import { VALUES_PER_RULE } from './limits.ts';

const PATH = [...ROUTING, 'alb'];
const LONGEST_STICKINESS = 604_800;
/** A backend's name that also fits, after `conditions.`, in the 63 characters of an annotation's. */
const ROUTE_NAME = /^[a-z]([-a-z0-9]{0,50}[a-z0-9])?$/;
const ACTION_NAME = /^[a-z]([-a-z0-9]{0,53}[a-z0-9])?$/;
// A listener rule makes at most three comparisons in a condition and five in all, of which the path takes one.
const VALUES_PER_HEADER = 3;
const VALUES_PER_ROUTE = VALUES_PER_RULE - 1;
const LONGEST_HEADER = { name: 40, value: 128 };
/** An action forwards to at most five target groups, of which the stable and the canary take two. */
const MOST_WEIGHTED_TEMPLATES = 3;

export function* checkAlb(routing: Routing, steps: readonly CanaryStep[]): Problems {
  yield* under(PATH, checkSettings(routing));
  yield* refuseOtherTotal('ALB', routing);
  yield* refuseRoutes('ALB', 'mirror', steps);
  const clash = declaredNames(routing).indexOf(actionName(routing));
  if (clash >= 0) {
    yield problem([...ROUTING, 'managedRoutes', clash, 'name'], 'is also the name of the weighted action; use another');
  }
  for (const { path, route } of routeSteps(steps)) {
    if (route.type === 'header') yield* under(path, checkHeaderRoute(route));
  }
  for (const { path } of weightedTemplates(steps).flatMap((templates) => templates[MOST_WEIGHTED_TEMPLATES] ?? [])) {
    yield problem(
      [...path, 'weight'],
      `needs a sixth target group, but an ALB action takes five; give at most ${MOST_WEIGHTED_TEMPLATES} templates a weight`,
    );
  }
}

function* checkSettings(routing: Routing): Problems {
  const { ingress, ingresses, rootService, servicePort = 0, stickinessConfig: sticky } = routing.config.alb ?? {};
  yield* checkOneOrMany([], ['ingress', ingress || undefined], ['ingresses', ingresses]);
  yield* checkName(['annotationPrefix'], prefixOf(routing));
  if (servicePort < 1 || servicePort > 65_535) {
    yield problem(['servicePort'], `is ${servicePort}, not a port; use the Services' port, from 1 to 65535`);
  }
  if (routing.pingPong && !rootService) {
    yield problem(
      ['rootService'],
      "is missing, but pingPong has no fixed stable Service; name the Ingress's backend here",
    );
  } else if (actionName(routing) && !ACTION_NAME.test(actionName(routing))) {
    yield problem(
      ['rootService'],
      `gives the action the invalid name ${quoted(actionName(routing))}; set it to up to 55 lower-case letters, digits and "-"`,
    );
  }
  if (sticky?.enabled && (sticky.durationSeconds < 1 || sticky.durationSeconds > LONGEST_STICKINESS)) {
    yield problem(
      ['stickinessConfig', 'durationSeconds'],
      `is ${sticky.durationSeconds}, out of range; use 1 to ${LONGEST_STICKINESS}`,
    );
  }
}

function* checkHeaderRoute(route: SetHeaderRoute): Problems {
  const { name, match = [] } = route;
  if (name && !ROUTE_NAME.test(name)) {
    yield problem(
      ['name'],
      `is ${quoted(name)}, not a name for an action; use up to 52 lower-case letters, digits and "-"`,
    );
  }
  for (const [index, { headerName, headerValue }] of match.entries()) {
    if (headerName.length > LONGEST_HEADER.name || headerName.toLowerCase() === 'host') {
      yield problem(
        ['match', index, 'headerName'],
        `is ${quoted(headerName)}, which a listener rule cannot test; use a header other than Host, of up to ${LONGEST_HEADER.name} characters`,
      );
    }
    if ((headerValue.exact ?? '').length > LONGEST_HEADER.value) {
      yield problem(
        ['match', index, 'headerValue'],
        `is longer than a listener rule holds; use up to ${LONGEST_HEADER.value} characters, with * as a wildcard`,
      );
    }
    if (!headerValue.prefix && !headerValue.regex) continue;
    yield problem(
      ['match', index, 'headerValue'],
      'cannot be a prefix or regex with ALB; use exact, with * as a wildcard',
    );
  }
  if (
    match.length > VALUES_PER_ROUTE ||
    [...valuesByHeader(route).values()].some((all) => all.length > VALUES_PER_HEADER)
  ) {
    yield problem(
      ['match'],
      `has more entries than a listener rule holds; use up to ${VALUES_PER_ROUTE}, and ${VALUES_PER_HEADER} for one header`,
    );
  }
}
