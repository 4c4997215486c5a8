// A deleted Rollout cannot say which routes were its own, so each Service that it claims carries that knowledge.
import { z } from 'zod';
import { ROUTING_RECORD } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { CanaryStrategy, Rollout } from '../../api/rollout.ts';
import { withMetadata } from '../../routers/objects.ts';
import { parseAnnotation } from '../annotation.ts';
import type { StableSide } from './routing.ts';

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
