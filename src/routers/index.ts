import type { Kind } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { TrafficRouting } from '../api/rollout.ts';
import { alb } from './alb/index.ts';
import { gateway } from './gateway/index.ts';
import { ROUTE_KINDS } from './gateway/settings.ts';
import { INGRESS } from './ingress.ts';
import { istio } from './istio/index.ts';
import { DESTINATION_RULE, VIRTUAL_SERVICE } from './istio/settings.ts';
import { nginx } from './nginx/index.ts';
import type { Router } from './router.ts';
import { TRAEFIK_SERVICE, traefik } from './traefik.ts';

export const ROUTERS: readonly Router[] = [gateway, istio, nginx, alb, traefik];

/** Every kind of object that a router reads and writes. */
export const ROUTER_KINDS: readonly Kind[] = [
  ...Object.values(ROUTE_KINDS),
  VIRTUAL_SERVICE,
  DESTINATION_RULE,
  INGRESS,
  TRAEFIK_SERVICE,
];

/** The routers in use. */
export function routersOf(config: TrafficRouting): Router[] {
  const below = (value: unknown, key: string): unknown => (isRecord(value) ? value[key] : undefined);
  return ROUTERS.filter(({ configPath }) => configPath.reduce(below, config) !== undefined);
}
