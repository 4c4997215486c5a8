// The first step that needs approval. The controller decides that from a running update, which is too slow to play for each of a
// repository's Rollouts, so this works it out from the steps. A test keeps it equal to what `serin plan` finds.

import { limitsOf } from '../api/limits.ts';
import type { ExperimentStep, Rollout } from '../api/rollout.ts';
import { experimentSize } from '../core/checks/specs.ts';
import { clamp, type Share, sum } from '../core/model/limits.ts';
import { basicSplit, cappedSplit } from '../core/model/pod-split.ts';
import { settingsAt } from '../core/model/steps.ts';
import type { Range } from './capacity.ts';

export interface FirstApproval {
  index: number;
  /** Only where the step's weight would need none, but the rounded pods do. */
  rounded?: { replicas: number; share: Share } | undefined;
}

/** Rounding repeats itself after so many sizes, with ever less effect. */
const MOST_SIZES = 100;

/** The earliest at any size in the range. Undefined if only the promotion needs approval. */
export function firstApproval(
  rollout: Rollout,
  aboveWeight: number,
  range: Range | undefined,
): FirstApproval | undefined {
  const { steps = [] } = rollout.spec.strategy?.canary ?? {};
  const exceeds = ({ weight, total }: Share): boolean => weight * 100 > aboveWeight * total;
  const least = Math.max(range?.min ?? 1, 1);
  const length = range ? clamp(range.max - least + 1, 0, MOST_SIZES) : 0;
  for (const index of steps.keys()) {
    const isAsked = exceeds(askedAt(rollout, index));
    if (length === 0 && isAsked) return { index };
    const rounded = Array.from({ length }, (_, i) => least + i)
      .map((replicas) => ({ replicas, share: podsAt(rollout, index, replicas) }))
      .find(({ share }) => exceeds(share));
    if (rounded) return { index, rounded: isAsked ? undefined : rounded };
  }
  return undefined;
}

function askedAt(rollout: Rollout, index: number): Share {
  const canary = rollout.spec.strategy?.canary ?? {};
  const { traffic, pin, routes } = settingsAt(canary, index);
  const { weight, total } = pin && 'weight' in pin && !canary.trafficRouting ? pin : traffic;
  return {
    weight: routes.length > 0 ? total : weight + sum(experimentsAt(rollout, index), (each) => each.weight ?? 0),
    total,
  };
}

function podsAt(rollout: Rollout, index: number, replicas: number): Share {
  const canary = rollout.spec.strategy?.canary ?? {};
  const [limits, settings] = [limitsOf(canary, replicas), settingsAt(canary, index)];
  if (canary.trafficRouting) {
    // Behind a router the pods matter only where maxSurge leaves the stable none.
    const capped = canary.dynamicStableScale && canary.maxSurge !== undefined && cappedSplit(limits, settings);
    return capped && capped.stable === 0 ? { weight: capped.canary, total: capped.canary } : askedAt(rollout, index);
  }
  const pods = basicSplit(limits, settings);
  const sized = { ...rollout, spec: { ...rollout.spec, replicas } };
  const extra = sum(experimentsAt(rollout, index), (template) => experimentSize(sized, template) ?? 1);
  return { weight: pods.canary + extra, total: pods.canary + pods.stable + extra };
}

function experimentsAt({ spec }: Rollout, index: number): ExperimentStep['templates'] {
  const templates = spec.strategy?.canary?.steps?.[index]?.experiment?.templates ?? [];
  return templates.filter(({ specRef }) => specRef !== 'stable');
}
