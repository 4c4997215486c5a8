// The kinds of autoscaler, and what one in a file targets.

import { z } from 'zod';
import { inPlaceRefOf } from '../api/in-place/rollout.ts';
import { HORIZONTAL_POD_AUTOSCALER, type Kind, ROLLOUT, VERTICAL_POD_AUTOSCALER } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';

export const SCALED_OBJECT: Kind = { apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject', plural: 'scaledobjects' };
export const HORIZONTAL_AUTOSCALERS: readonly Kind[] = [HORIZONTAL_POD_AUTOSCALER, SCALED_OBJECT];
export const AUTOSCALERS: readonly Kind[] = [...HORIZONTAL_AUTOSCALERS, VERTICAL_POD_AUTOSCALER];

const reference = z.object({ kind: z.string().default('Deployment'), name: z.string() });
const measured = z.object({ metrics: z.array(z.object({})).optional() });
const triggered = z.object({ triggers: z.array(z.object({ type: z.string(), metricType: z.string().optional() })) });

/** `Rollout/web`, by which an autoscaler is looked up. Undefined for any other object. */
export function scaleTargetOf({ kind, spec }: { kind?: unknown; spec?: unknown }): string | undefined {
  if (!AUTOSCALERS.some((each) => each.kind === kind) || !isRecord(spec)) return undefined;
  const target = reference.safeParse(spec.scaleTargetRef ?? spec.targetRef).data;
  return target && `${target.kind}/${target.name}`;
}

/** What an autoscaler must target to size the Rollout's pods, in the same form. */
export function scaledAs(rollout: KubeObject): string {
  const { kind, name } = inPlaceRefOf(rollout) ?? { kind: ROLLOUT, name: rollout.metadata.name };
  return `${kind.kind}/${name}`;
}

/** For a ScaledObject, the HorizontalPodAutoscaler that KEDA makes of it. None if the metrics cannot be read. */
export function asHorizontal(object: KubeObject): KubeObject[] {
  if (object.kind !== SCALED_OBJECT.kind) return measured.safeParse(object.spec).success ? [object] : [];
  const metrics = triggered
    .safeParse(object.spec)
    .data?.triggers.map(({ type, metricType }) =>
      type === 'cpu' || type === 'memory'
        ? { resource: { name: type } }
        : { external: { target: { type: metricType } } },
    );
  const scaleTargetRef = reference.safeParse(isRecord(object.spec) && object.spec.scaleTargetRef).data;
  const { apiVersion, kind } = HORIZONTAL_POD_AUTOSCALER;
  return metrics?.length ? [{ ...object, apiVersion, kind, spec: { scaleTargetRef, metrics } }] : [];
}
