import type { KubeObject } from '../../api/objects.ts';
import type { Problem } from '../../api/problem.ts';
import type { Rollout, RolloutSpec } from '../../api/rollout.ts';
import { parseRollout } from '../../api/validation.ts';
import { routersOf } from '../../routers/index.ts';
import { routingOf } from '../traffic/routing.ts';
import { unsupportedFeatures } from './unsupported.ts';

const problemsBySpec = new WeakMap<RolloutSpec, Problem[]>();

/** The Rollout, if Serin can run it as written. Objects that it refers to are not looked at. */
export function checkRollout(object: KubeObject): { rollout: Rollout } | { problems: Problem[] } {
  const parsed = parseRollout(object);
  if ('problems' in parsed) return parsed;
  const { rollout } = parsed;
  const problems = problemsBySpec.get(rollout.spec) ?? [
    ...unsupportedFeatures(rollout.spec),
    ...routerProblems(rollout),
  ];
  problemsBySpec.set(rollout.spec, problems);
  return problems.length > 0 ? { problems } : parsed;
}

function routerProblems(rollout: Rollout): Problem[] {
  const routing = routingOf(rollout, 'ping', false);
  if (!routing) return [];
  const steps = rollout.spec.strategy?.canary?.steps ?? [];
  return routersOf(routing.config).flatMap((router) => router.check(routing, steps));
}
