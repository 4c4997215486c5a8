// A blue-green update has no steps, so a plan shows its stages as if it had.
import { POD_HASH } from '../api/labels.ts';
import type { Service } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Store } from '../cluster/embedded/store.ts';
import { serviceRef } from '../core/traffic/routing.ts';
import type { Step } from './report.ts';

/** A canary's steps, or the stages of a blue-green update. */
export function stepsOf({ spec: { strategy } }: Rollout): Step[] {
  if (!strategy?.blueGreen) return strategy?.canary?.steps ?? [];
  const { activeService, previewService, autoPromotionEnabled = true, autoPromotionSeconds = 0 } = strategy.blueGreen;
  const pause = autoPromotionEnabled ? { duration: autoPromotionSeconds } : {};
  return [
    { preview: { service: previewService || null } },
    ...(autoPromotionEnabled && autoPromotionSeconds <= 0 ? [] : [{ pause }]),
    { switch: { service: activeService } },
    { scaleDown: {} },
  ];
}

/** How many stages of the update away from the old revision are complete. */
export function stagesCompleted(rollout: Rollout, old: { hash?: string; size: number }, store: Store): number {
  const { spec, status } = rollout;
  const all = stepsOf(rollout).length;
  const active = store.get<Service>(serviceRef(rollout, spec.strategy?.blueGreen?.activeService ?? ''));
  if (active?.spec?.selector?.[POD_HASH] !== old.hash) return old.size === 0 ? all : all - 1;
  if (status?.blueGreen?.scaleUpPreviewCheckPoint) return all - 2;
  return status?.pauseConditions?.length ? 1 : 0;
}

export function isManual({ pause }: Step): boolean {
  return pause !== undefined && pause.duration === undefined;
}
