// What the routers' checks have in common. Paths start at the Rollout's root.
import { type Problems, problem } from '../api/checks/problems.ts';
import type { Problem } from '../api/problem.ts';
import type { CanaryStep } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';
import type { ManagedRoute, Routing } from './router.ts';

type Path = Problem['path'];

export const CANARY: Path = ['spec', 'strategy', 'canary'];
export const ROUTING: Path = [...CANARY, 'trafficRouting'];

const DNS_SUBDOMAIN = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,256}$/;

export interface RouteStep {
  path: Path;
  route: ManagedRoute;
}

/** The header routes and mirrors that steps add, in order. */
export function routeSteps(steps: readonly CanaryStep[]): RouteStep[] {
  return steps.flatMap(({ setHeaderRoute: header, setMirrorRoute: mirror }, index) => {
    const added: RouteStep[] = [];
    const step = [...CANARY, 'steps', index];
    if (header?.match?.length)
      added.push({ path: [...step, 'setHeaderRoute'], route: { ...header, name: header.name ?? '', type: 'header' } });
    if (mirror?.match?.length)
      added.push({ path: [...step, 'setMirrorRoute'], route: { ...mirror, name: mirror.name, type: 'mirror' } });
    return added;
  });
}

/** For each step, the experiment templates that take traffic, with the name that they give their Service, if any. */
export function weightedTemplates(steps: readonly CanaryStep[]): { path: Path; service: string | undefined }[][] {
  return steps.map(({ experiment }, step) =>
    (experiment?.templates ?? []).flatMap(({ weight, service }, index) =>
      weight ? { path: [...CANARY, 'steps', step, 'experiment', 'templates', index], service: service?.name } : [],
    ),
  );
}

export function* refuseRoutes(router: string, type: ManagedRoute['type'], steps: readonly CanaryStep[]): Problems {
  const feat = type === 'header' ? 'route by header' : 'mirror requests';
  for (const { path, route } of routeSteps(steps)) {
    if (route.type === type)
      yield problem(path, `${router} cannot ${feat}; remove the step, or use Istio or Gateway API`);
  }
}

export function* refusePingPong(router: string, { pingPong }: Routing): Problems {
  if (!pingPong) return;
  yield problem(
    [...CANARY, 'pingPong'],
    `does not work with ${router}; use canaryService and stableService in its place`,
  );
}

export function* refuseOtherTotal(router: string, { total }: Routing): Problems {
  if (total === 100) return;
  yield problem([...ROUTING, 'maxTrafficWeight'], `is ${total}, but weights for ${router} are percentages; remove it`);
}

/** For a router that divides requests between two fixed Services by percentages, and does no more. */
export function* refuseAllButWeights(router: string, routing: Routing, steps: readonly CanaryStep[]): Problems {
  yield* refusePingPong(router, routing);
  yield* refuseOtherTotal(router, routing);
  yield* refuseRoutes(router, 'header', steps);
  yield* refuseRoutes(router, 'mirror', steps);
}

export function* refuseWeightedTemplates(cause: string, steps: readonly CanaryStep[]): Problems {
  for (const { path } of weightedTemplates(steps).flat()) {
    yield problem(
      [...path, 'weight'],
      `needs a third destination, but ${cause}; remove the weight, or use another router`,
    );
  }
}

/** The name of an object, or an annotation's prefix. */
export function* checkName(path: Path, name: string): Problems {
  if (DNS_SUBDOMAIN.test(name)) return;
  yield problem(path, `is ${quoted(name)}, not a valid name; use lower-case letters, digits, "-" and "."`);
}

export function* checkHeaderName(path: Path, name: string): Problems {
  if (HEADER_NAME.test(name)) return;
  yield problem(path, `is ${quoted(name)}, not a valid header name; use letters, digits and "-"`);
}

/** A setting that names objects in either a singular or a plural field, each given as `[field, value]`. */
export function* checkOneOrMany(
  path: Path,
  [single, one]: [string, string | undefined],
  [plural, many = []]: [string, string[] | undefined],
): Problems {
  if (one !== undefined && many.length > 0) yield problem(path, `has both ${single} and ${plural}; keep one`);
  if (one === undefined && many.length === 0) yield problem(path, `names no object; set ${single} or ${plural}`);
  if (one !== undefined) yield* checkName([...path, single], one);
  if (many.length > 0) yield* checkNames([...path, plural], 'object', many);
}

/** A list of objects, of which there must be at least one. */
export function* checkNames(path: Path, kind: string, names: readonly string[]): Problems {
  if (names.length === 0) yield problem(path, `is empty; name at least one ${kind}`);
  for (const [index, name] of names.entries()) {
    yield* checkName([...path, index], name);
    if (names.indexOf(name) < index) yield problem([...path, index], `repeats ${quoted(name)}; list it once`);
  }
}
