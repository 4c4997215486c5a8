import type { Kind } from '../../api/kinds.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { TrafficRouting } from '../../api/rollout.ts';
import { INGRESS } from '../ingress.ts';
import type { PluginSettings } from '../plugin-settings.ts';
import type { Router } from '../router.ts';
import { alb } from './alb/index.ts';
import { ambassador, MAPPING } from './ambassador.ts';
import { apisix } from './apisix/index.ts';
import { APISIX_ROUTE } from './apisix/route.ts';
import { consul } from './consul/index.ts';
import { PLUGIN as CONSUL_PLUGIN, SERVICE_RESOLVER, SERVICE_SPLITTER } from './consul/settings.ts';
import { PLUGIN as CONTOUR_PLUGIN, contour, HTTP_PROXY } from './contour.ts';
import { gateway } from './gateway/index.ts';
import { PLUGIN as GATEWAY_PLUGIN, ROUTE_KINDS } from './gateway/settings.ts';
import { istio } from './istio/index.ts';
import { DESTINATION_RULE, VIRTUAL_SERVICE } from './istio/settings.ts';
import { nginx } from './nginx/index.ts';
import { PLUGIN as OPENSHIFT_PLUGIN, openshift, ROUTE } from './openshift.ts';
import { smi, TRAFFIC_SPLIT } from './smi.ts';
import { TRAEFIK_SERVICE, traefik } from './traefik.ts';

export const ROUTERS: readonly Router[] = [
  gateway,
  istio,
  nginx,
  alb,
  traefik,
  smi,
  ambassador,
  apisix,
  openshift,
  contour,
  consul,
];

/** The settings of the routers that Argo Rollouts has as plugins. */
export const PLUGIN_SETTINGS: readonly Pick<PluginSettings<unknown>, 'name' | 'schema'>[] = [
  GATEWAY_PLUGIN,
  OPENSHIFT_PLUGIN,
  CONTOUR_PLUGIN,
  CONSUL_PLUGIN,
];

/** Every kind of object that a router reads and writes. */
export const ROUTER_KINDS: readonly Kind[] = [
  ...Object.values(ROUTE_KINDS),
  VIRTUAL_SERVICE,
  DESTINATION_RULE,
  INGRESS,
  TRAEFIK_SERVICE,
  TRAFFIC_SPLIT,
  MAPPING,
  APISIX_ROUTE,
  ROUTE,
  HTTP_PROXY,
  SERVICE_SPLITTER,
  SERVICE_RESOLVER,
];

/** The routers in use, among those built in and these plugins. */
export function routersOf(config: TrafficRouting, plugins: readonly Router[] = []): Router[] {
  const below = (value: unknown, key: string): unknown => (isRecord(value) ? value[key] : undefined);
  return [...ROUTERS, ...plugins].filter(({ configPath }) => configPath.reduce(below, config) !== undefined);
}

export function isBuiltIn(plugin: string): boolean {
  return ROUTERS.some(({ configPath }) => configPath[0] === 'plugins' && configPath[1] === plugin);
}
