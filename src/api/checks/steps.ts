import { durationMs } from '../duration.ts';
import type {
  CanaryStep,
  ExperimentStep,
  SetCanaryScale,
  SetHeaderRoute,
  SetMirrorRoute,
  StringMatch,
  TrafficRouting,
} from '../rollout.ts';
import { canaryStep } from '../schema/steps.ts';
import { quoted } from '../words.ts';
import { type Problems, problem, under } from './problems.ts';

const ACTIONS = canaryStep.keyof().options;
/** A step has at most one of these. Argo Rollouts lets the other actions share a step, and manifests rely on that. */
const EXCLUSIVE_ACTIONS = ['setWeight', 'nodeSelector', 'pause', 'analysis', 'experiment'] as const;

export function* checkStep(step: CanaryStep, routing: TrafficRouting | undefined): Problems {
  const { setWeight, pause, setCanaryScale, setHeaderRoute, setMirrorRoute } = step;
  yield* checkActions(step, routing);
  if (setWeight !== undefined) yield* under(['setWeight'], checkWeight(setWeight, routing?.maxTrafficWeight ?? 100));
  if (pause?.duration !== undefined && durationMs(pause.duration) === undefined) {
    yield problem(
      ['pause', 'duration'],
      `is ${quoted(pause.duration)}, not a length of time; use seconds, or the units s, m and h, such as 90, 10m or 1h30m`,
    );
  }
  if (setCanaryScale) yield* under(['setCanaryScale'], checkScale(setCanaryScale, routing));
  if (setHeaderRoute) yield* under(['setHeaderRoute'], checkHeaderRoute(setHeaderRoute, routing));
  if (setMirrorRoute) yield* under(['setMirrorRoute'], checkMirrorRoute(setMirrorRoute, routing));
}

function* checkActions(step: CanaryStep, routing: TrafficRouting | undefined): Problems {
  if (ACTIONS.every((action) => step[action] === undefined)) {
    yield problem([], `has no action; give it one of ${ACTIONS.join(', ')} (a pause with no end is \`pause: {}\`)`);
  }
  const exclusive = EXCLUSIVE_ACTIONS.filter((action) => step[action] !== undefined);
  if (exclusive.length > 1) {
    yield problem([], `has ${exclusive.join(' and ')} together; give each a step of its own`);
  }
  if (!routing && step.setCanaryScale && step.setWeight !== undefined) {
    yield problem([], 'has setWeight and setCanaryScale, which both size a canary without a router; give each a step');
  }
}

function* checkWeight(weight: number, total: number): Problems {
  // A total below 1 is reported where it is written.
  if (total < 1 || (weight >= 0 && weight <= total)) return;
  const cause = weight < 0 ? 'below zero' : `above the total of ${total}`;
  yield problem([], `is ${weight}, ${cause}; use a weight from 0 to ${total}`);
}

function* checkScale(scale: SetCanaryScale, routing: TrafficRouting | undefined): Problems {
  for (const field of ['replicas', 'weight', 'minReplicas'] as const) {
    if ((scale[field] ?? 0) < 0) yield problem([field], `is ${scale[field]}, below zero; use 0 or more`);
  }
  // Behind a router the canary may be larger than spec.replicas.
  if (!routing && scale.weight !== undefined && scale.weight > 0)
    yield* under(['weight'], checkWeight(scale.weight, 100));
  if (scale.minReplicas === undefined) return;
  if (scale.replicas !== undefined) {
    yield problem(['minReplicas'], 'cannot go with replicas, which is an exact count; remove one of the two');
  } else if (scale.weight === undefined && !scale.matchTrafficWeight) {
    yield problem(['minReplicas'], 'has no size to put a floor under; add weight, or `matchTrafficWeight: true`');
  }
}

/** `canaryWeight` is the one that earlier steps have left. */
export function* checkExperimentStep(
  { templates }: ExperimentStep,
  routing: TrafficRouting | undefined,
  canaryWeight: number,
): Problems {
  const total = routing?.maxTrafficWeight ?? 100;
  let left = total - canaryWeight;
  for (const [index, { specRef, weight }] of templates.entries()) {
    if (specRef !== 'stable' && specRef !== 'canary')
      yield problem(['templates', index, 'specRef'], `is ${quoted(specRef)}, not a revision; use stable or canary`);
    if (weight === undefined) continue;
    const path = ['templates', index, 'weight'];
    if (!routing) yield problem(path, 'works only with a router; remove it, or add trafficRouting');
    else if (weight < 0) yield problem(path, `is ${weight}, below zero; use 0 or more`);
    else if (weight > left)
      yield problem(
        path,
        `is ${weight}, but the canary and the other templates leave ${left} of ${total}; lower a weight`,
      );
    else left -= weight;
  }
}

function* checkHeaderRoute({ name, match = [] }: SetHeaderRoute, routing: TrafficRouting | undefined): Problems {
  yield* checkManaged(name, routing);
  for (const [index, { headerName, headerValue }] of match.entries()) {
    if (!headerName) yield problem(['match', index, 'headerName'], 'is empty; name the header to test');
    yield* under(['match', index, 'headerValue'], checkMatch(headerValue));
  }
}

function* checkMirrorRoute(route: SetMirrorRoute, routing: TrafficRouting | undefined): Problems {
  const { name, match = [], percentage = 100 } = route;
  yield* checkManaged(name, routing);
  if (percentage < 0 || percentage > 100) yield problem(['percentage'], `is ${percentage}, out of range; use 0 to 100`);
  for (const [index, { method, path, headers = {} }] of match.entries()) {
    if (method) yield* under(['match', index, 'method'], checkMatch(method));
    if (path) yield* under(['match', index, 'path'], checkMatch(path));
    // With no form at all, a header need only be present.
    for (const [header, value] of Object.entries(headers)) {
      if (formsOf(value).length > 0) yield* under(['match', index, 'headers', header], checkMatch(value));
    }
  }
}

function* checkManaged(name: string | undefined, routing: TrafficRouting | undefined): Problems {
  if (!routing) {
    yield problem([], 'works only with a router; remove the step, or add trafficRouting');
  } else if (!name) {
    yield problem(['name'], 'is missing; name the route, and list it in trafficRouting.managedRoutes');
  } else if (!routing.managedRoutes?.some((route) => route.name === name)) {
    yield problem(['name'], `is ${quoted(name)}, which trafficRouting.managedRoutes does not list; add it there`);
  }
}

function* checkMatch(match: StringMatch): Problems {
  const forms = formsOf(match);
  if (forms.length === 0) yield problem([], 'has nothing to match; set one of exact, prefix and regex');
  if (forms.length > 1) yield problem([], `has ${forms.join(' and ')} together; keep one`);
}

function formsOf(match: StringMatch): string[] {
  return (['exact', 'prefix', 'regex'] as const).filter((form) => match[form]);
}
