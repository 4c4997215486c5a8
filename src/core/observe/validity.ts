import { parseRollout } from '../../api/checks/validation.ts';
import { memoise } from '../../api/memoise.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Problem } from '../../api/problem.ts';
import type { Rollout, RolloutSpec } from '../../api/rollout.ts';
import { routersOf } from '../../routers/built-in/index.ts';
import { type Installed, NO_PLUGINS } from '../model/plugins.ts';
import { routingOf } from '../model/routing.ts';
import { unsupportedFeatures } from './unsupported.ts';

const knownProblems = memoise((_: Installed) => new WeakMap<RolloutSpec, Problem[]>());

/** The Rollout, if Serin can run it as written. Objects that it refers to are not looked at. */
export function checkRollout(
  object: KubeObject,
  installed = NO_PLUGINS,
): { rollout: Rollout } | { problems: Problem[] } {
  const parsed = parseRollout(object);
  if ('problems' in parsed) return parsed;
  const { rollout } = parsed;
  const problemsBySpec = knownProblems(installed);
  const problems = problemsBySpec.get(rollout.spec) ?? [
    ...unsupportedFeatures(rollout.spec, installed),
    ...routerProblems(rollout, installed),
  ];
  problemsBySpec.set(rollout.spec, problems);
  return problems.length > 0 ? { problems } : parsed;
}

/** The routers' settings that are passed over. The Rollout's fields must have the right types. */
export function routerWarnings(rollout: Rollout): Problem[] {
  const routing = routingOf(rollout, 'ping', false);
  return routing ? routersOf(routing.config).flatMap((router) => router.warnings?.(routing) ?? []) : [];
}

function routerProblems(rollout: Rollout, { routers }: Installed): Problem[] {
  const routing = routingOf(rollout, 'ping', false);
  if (!routing) return [];
  const steps = rollout.spec.strategy?.canary?.steps ?? [];
  return routersOf(routing.config, routers).flatMap((router) => router.check(routing, steps));
}
