// The kinds of autoscaler, and what one in a file targets.
import { z } from 'zod';
import { HORIZONTAL_POD_AUTOSCALER, type Kind, VERTICAL_POD_AUTOSCALER } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { Manifest } from './manifests.ts';

export const SCALED_OBJECT: Kind = { apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject', plural: 'scaledobjects' };
export const HORIZONTAL_AUTOSCALERS: readonly Kind[] = [HORIZONTAL_POD_AUTOSCALER, SCALED_OBJECT];
export const AUTOSCALERS: readonly Kind[] = [...HORIZONTAL_AUTOSCALERS, VERTICAL_POD_AUTOSCALER];

const reference = z.object({ kind: z.string().default('Deployment'), name: z.string() });

/** `Rollout/web`, by which an autoscaler is looked up. Undefined for any other object. */
export function scaleTargetOf({ object: { kind, spec } }: Manifest): string | undefined {
  if (!AUTOSCALERS.some((each) => each.kind === kind) || !isRecord(spec)) return undefined;
  const target = reference.safeParse(spec.scaleTargetRef ?? spec.targetRef).data;
  return target && `${target.kind}/${target.name}`;
}
