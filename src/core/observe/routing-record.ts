// A deleted Rollout cannot say which routes were its own, so each Service that it claims carries that knowledge.
import { z } from 'zod';
import { parseAnnotation } from '../../api/annotation.ts';
import { checkCanary } from '../../api/checks/canary.ts';
import { nestsDeeperThan } from '../../api/checks/shape.ts';
import { LIMITS } from '../../api/checks/validation.ts';
import { ROLLOUT } from '../../api/kinds.ts';
import { MANAGED_BY, ROUTING_RECORD } from '../../api/labels.ts';
import type { KubeObject, ObjectMeta } from '../../api/objects.ts';
import type { CanaryStrategy, Rollout } from '../../api/rollout.ts';
import { canaryStrategy } from '../../api/schema/strategy.ts';
import { routersOf } from '../../routers/built-in/index.ts';
import { withMetadata } from '../../routers/objects.ts';
import type { Routing } from '../../routers/router.ts';
import { type Installed, NO_PLUGINS } from '../model/plugins.ts';
import { routingOf, type StableSide } from '../model/routing.ts';

const settingsSchema = canaryStrategy.pick({
  stableService: true,
  canaryService: true,
  pingPong: true,
  trafficRouting: true,
});
const recordSchema = z.object({ canary: z.looseObject({}), stableSide: z.enum(['ping', 'pong']) });

export interface RoutingRecord {
  /** Anybody can edit an annotation, so this is not known to be valid. */
  canary: CanaryStrategy;
  stableSide: StableSide;
}

/** The object itself if its record is up to date. Without a router it has none. */
export function withRoutingRecord(object: KubeObject, { spec }: Rollout, stableSide: StableSide): KubeObject {
  const { stableService, canaryService, pingPong, trafficRouting } = spec.strategy?.canary ?? {};
  const record: RoutingRecord = { canary: { canaryService, pingPong, stableService, trafficRouting }, stableSide };
  return withMetadata(object, 'annotations', { [ROUTING_RECORD]: trafficRouting && JSON.stringify(record) });
}

export function routingRecordOf({ metadata }: KubeObject): RoutingRecord | undefined {
  return parseAnnotation(recordSchema, metadata.annotations?.[ROUTING_RECORD]);
}

/** How the Rollout that claimed this object routed its traffic. Undefined if the record is missing or not valid. */
export function recordedRouting(object: KubeObject, installed?: Installed): Routing | undefined {
  const { metadata } = object;
  const name = metadata.annotations?.[MANAGED_BY];
  const record = routingRecordOf(object);
  if (!name || !record) return undefined;
  // The namespace is never the record's to say, so it cannot pass for a Rollout of another tenant.
  return checkedRouting({ name, namespace: metadata.namespace }, record.canary, record.stableSide, installed);
}

/** For settings that anybody may have written. Undefined unless a Rollout could run with them, and they have a router. */
export function checkedRouting(
  { name, namespace }: Pick<ObjectMeta, 'name' | 'namespace'>,
  settings: CanaryStrategy,
  stableSide: StableSide,
  { routers }: Installed = NO_PLUGINS,
): Routing | undefined {
  const { stableService, canaryService, pingPong, trafficRouting } = settings;
  const canary = { stableService, canaryService, pingPong, trafficRouting };
  if (nestsDeeperThan(LIMITS.depth, canary) || !settingsSchema.safeParse(canary).success) return undefined;
  if ([...checkCanary(canary)].length > 0) return undefined;
  const { apiVersion, kind } = ROLLOUT;
  const rollout = { apiVersion, kind, metadata: { name, namespace }, spec: { strategy: { canary } } } as Rollout;
  const routing = routingOf(rollout, stableSide, false);
  const isSound =
    routing && routersOf(routing.config, routers).every((router) => router.check(routing, []).length === 0);
  return isSound ? routing : undefined;
}
