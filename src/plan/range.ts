// The sizes that an autoscaler may give a Rollout.
import { inPlaceKindOf } from '../api/in-place/rollout.ts';
import { DAEMON_SET } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';
import { SCALED_OBJECT, scaledAs, scaleTargetOf } from '../manifests/autoscalers.ts';
import type { Range } from './report.ts';

export type Bounds = Omit<Range, 'sizes'>;

const MOST_SIZES = 5;
const KEDA_MAX_REPLICAS = 100;

/** Those of the first autoscaler that targets the Rollout, or the workload that it releases in place, and has any. */
export function boundsFor(rollout: KubeObject, autoscalers: readonly KubeObject[]): Bounds | undefined {
  if (inPlaceKindOf(rollout) === DAEMON_SET) return undefined;
  for (const { kind, metadata, spec } of autoscalers) {
    if (!isRecord(spec) || scaleTargetOf({ kind, spec }) !== scaledAs(rollout)) continue;
    const [min = 1, max] =
      kind === SCALED_OBJECT.kind
        ? [spec.minReplicaCount, spec.maxReplicaCount ?? KEDA_MAX_REPLICAS]
        : [spec.minReplicas, spec.maxReplicas];
    // An update of no pods has nothing to show.
    if (isCount(min) && isCount(max) && Math.max(min, 1) <= max) {
      return { min: Math.max(min, 1), max, autoscaler: { kind, name: metadata.name } };
    }
  }
  return undefined;
}

/** The part of the bounds that is within a limit, if any. */
export function boundsUpTo(most: number, bounds: Bounds | undefined): Bounds | undefined {
  return bounds && bounds.min <= most ? { ...bounds, max: Math.min(bounds.max, most) } : undefined;
}

/** The bounds, and sizes in even ratios between them, since rounding matters most to the small ones. */
export function sizesWithin({ min, max }: Bounds): number[] {
  if (max - min < MOST_SIZES) return Array.from({ length: max - min + 1 }, (_, i) => min + i);
  const from = Math.max(min, 1);
  const between = Array.from({ length: MOST_SIZES - 2 }, (_, i) => from * (max / from) ** ((i + 1) / (MOST_SIZES - 1)));
  return [...new Set([min, ...between.map(Math.round), max])];
}

function isCount(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < 2 ** 31;
}
