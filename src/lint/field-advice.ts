// Unknown fields for which "remove it" or a likely spelling would be the wrong advice.
import type { Problem } from '../api/problem.ts';
import { isBuiltIn } from '../routers/built-in/index.ts';
import { respelling } from './guesses.ts';
import { NOT_ROUTERS } from './no-effect.ts';

const STRATEGIES = ['canary', 'blueGreen'];
const ROUTER_PLUGINS = ['gatewayAPI', 'contour', 'openshift'];

/** For what is left over when a Deployment is turned into a Rollout. Undefined for any other key. */
export function adviceOnStrategy(key: string, strategy: Record<string, unknown>): string | undefined {
  if (key !== 'type' && key !== 'rollingUpdate') return undefined;
  const written = STRATEGIES.find((name) => name in strategy);
  const cause = "is a Deployment's field";
  if (key === 'rollingUpdate' && written === 'canary')
    return `${cause}; remove it, and put any maxSurge and maxUnavailable under \`canary:\``;
  if (written) return `${cause}; remove it, since \`${written}:\` already chooses the strategy`;
  const named = respelling(String(strategy.type), STRATEGIES);
  if (named === 'blueGreen') return `${cause}; write \`blueGreen:\` with an activeService in its place`;
  if (named === 'canary') return `${cause}; write \`canary:\` with its steps in its place`;
  return `${cause}; for a rolling update, write \`canary:\` with any maxSurge and maxUnavailable`;
}

/** For a metric provider or a router that Serin does not know. `names` are the fields of its parent. */
export function adviceOnIntegration(key: string, parent: Problem['path'], names: string[]): string | undefined {
  if (parent.at(-1) === 'provider') {
    const providers = names.filter((name) => name !== 'plugin').join(', ');
    return `is not a metric provider; use one of ${providers}, or name a plugin under \`plugin:\``;
  }
  if (parent.at(-1) !== 'trafficRouting') return undefined;
  const plugin = `argoproj-labs/${respelling(key, ROUTER_PLUGINS)}`;
  if (isBuiltIn(plugin)) return `is not a field; put its settings under \`plugins: {${plugin}: ...}\``;
  const routers = names.filter((name) => ![...NOT_ROUTERS, 'plugins', 'appMesh'].includes(name)).join(', ');
  return `is not a router or a setting; use one of ${routers}, or name a plugin under \`plugins:\``;
}
