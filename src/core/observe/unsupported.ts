import type { Problem } from '../../api/problem.ts';
import type { RolloutSpec } from '../../api/rollout.ts';
import { isBuiltIn, ROUTERS } from '../../routers/built-in/index.ts';
import { ROUTING } from '../../routers/checks.ts';
import { type Installed, NO_PLUGINS, notInstalled } from '../model/plugins.ts';

const ROUTER_NAMES = `use one of these routers: ${ROUTERS.map((router) => router.name).join(', ')}`;
const APP_MESH = `is not supported by Serin, since AWS ended App Mesh on 30 September 2026; ${ROUTER_NAMES}`;
/** For a caller that has no plugins to go by, unlike a controller. */
export const ONLY_IN_CONTROLLER = 'is a router plugin, which only a controller loads; its routes cannot be read here';

/** What the CRD accepts and Serin cannot run. Running a Rollout without one of its routers would be worse than refusing it. */
export function unsupportedFeatures(spec: RolloutSpec, installed: Installed): Problem[] {
  const lacking = routerPluginsOf(spec).filter(
    (name) => !installed.routers.some((each) => each.configPath[1] === name),
  );
  return [
    ...(spec.strategy?.canary?.trafficRouting?.appMesh ? [{ path: [...ROUTING, 'appMesh'], message: APP_MESH }] : []),
    ...lacking.map((name) => ({
      path: [...ROUTING, 'plugins', name],
      message: installed === NO_PLUGINS ? ONLY_IN_CONTROLLER : notInstalled(installed, 'router', name),
    })),
  ];
}

/** Those that are not built in. */
export function routerPluginsOf({ strategy }: RolloutSpec): string[] {
  return Object.keys(strategy?.canary?.trafficRouting?.plugins ?? {}).filter((name) => !isBuiltIn(name));
}
