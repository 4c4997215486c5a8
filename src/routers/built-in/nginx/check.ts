import { checkLabel } from '../../../api/checks/names.ts';
import { type Problems, problem, under } from '../../../api/checks/problems.ts';
import type { CanaryStep, SetHeaderRoute } from '../../../api/rollout.ts';
import { quoted } from '../../../api/words.ts';
import {
  CANARY,
  checkName,
  checkOneOrMany,
  ROUTING,
  refusePingPong,
  refuseRoutes,
  refuseWeightedTemplates,
} from '../../checks.ts';
import type { Routing } from '../../router.ts';
import { customAnnotations, fullKey, LEAST_TOTAL, prefixOf } from './annotations.ts';

const PATH = [...ROUTING, 'nginx'];

export function* checkNginx(routing: Routing, steps: readonly CanaryStep[]): Problems {
  const { stableIngress, stableIngresses } = routing.config.nginx ?? {};
  yield* checkOneOrMany(PATH, ['stableIngress', stableIngress || undefined], ['stableIngresses', stableIngresses]);
  yield* checkName([...PATH, 'annotationPrefix'], prefixOf(routing));
  yield* under(PATH, checkAnnotations(routing));
  if (routing.total < LEAST_TOTAL) {
    yield problem(
      [...ROUTING, 'maxTrafficWeight'],
      `is ${routing.total}, which NGINX would take as ${LEAST_TOTAL}; use ${LEAST_TOTAL} or more`,
    );
  }
  yield* refusePingPong('NGINX', routing);
  yield* refuseRoutes('NGINX', 'mirror', steps);
  yield* checkHeaderSteps(routing, steps);
  yield* refuseWeightedTemplates('NGINX takes only one canary for each path', steps);
}

function* checkAnnotations(routing: Routing): Problems {
  for (const field of ['additionalIngressAnnotations', 'canaryIngressAnnotations'] as const) {
    for (const [written, value] of Object.entries(routing.config.nginx?.[field] ?? {})) {
      const key = field === 'canaryIngressAnnotations' ? written : fullKey(routing, written);
      // An annotation's key is a label's, except that its prefix may have capitals.
      if ([...checkLabel(key.toLowerCase(), [])].length > 0) {
        yield problem([field], `gives ${quoted(key)}, not a valid annotation; use a key such as example.com/name`);
      } else if (key.startsWith('serin.dev/')) {
        yield problem([field], `sets ${quoted(key)}, which is Serin's own; remove it`);
      } else if (key === `${prefixOf(routing)}/canary-weight-total` && value !== String(routing.total)) {
        yield problem([field], `sets ${quoted(key)}, which would change what weights mean; use maxTrafficWeight`);
      }
    }
  }
}

/** A canary Ingress tests one header, so the steps may have one header route at a time. */
function* checkHeaderSteps(routing: Routing, steps: readonly CanaryStep[]): Problems {
  let live: string | undefined;
  for (const [index, { setHeaderRoute: route }] of steps.entries()) {
    if (!route) continue;
    if (!route.match?.length) {
      if (route.name === live) live = undefined;
      continue;
    }
    yield* under([...CANARY, 'steps', index, 'setHeaderRoute'], checkHeaderRoute(routing, route, live));
    live ??= route.name;
  }
}

function* checkHeaderRoute(routing: Routing, { name, match = [] }: SetHeaderRoute, live: string | undefined): Problems {
  if (live !== undefined && live !== name) {
    yield problem(
      [],
      `adds a second header route, but NGINX has room for one; remove ${quoted(live)} in a step before`,
    );
  }
  if (Object.keys(customAnnotations(routing)).some((key) => key.startsWith(`${prefixOf(routing)}/canary-by-header`))) {
    yield problem(
      [],
      "needs canary-by-header, which the Rollout's NGINX annotations already set; remove one of the two",
    );
  }
  if (match.length > 1) yield problem(['match'], `has ${match.length} entries, but NGINX tests one header; keep one`);
  if (match[0]) yield* under(['match', 0], checkCharacters(match[0]));
}

/** ingress-nginx refuses an annotation with any other characters. */
function* checkCharacters({ headerName, headerValue }: NonNullable<SetHeaderRoute['match']>[number]): Problems {
  if (!/^[\w.~-]*$/.test(headerName)) {
    yield problem(
      ['headerName'],
      `is ${quoted(headerName)}, not a header that NGINX can test; use letters, digits and "-"`,
    );
  }
  const { exact, prefix, regex } = headerValue;
  const allowed = exact ? /^[\w.~/: -]*$/ : /^[\w.~/:^$[\](){}*+?|&=\\-]*$/;
  if (!allowed.test(exact || prefix || regex || '')) {
    yield problem(
      ['headerValue'],
      'has a character that ingress-nginx refuses; use letters, digits and "-._~/:", or a regex with escapes such as \\x2c',
    );
  }
}
