// Fields that are valid, and that the controller never reads in this kind of Rollout.
import { inPlaceKindOf, isInPlace, replacesPods } from '../api/in-place/rollout.ts';
import { DAEMON_SET } from '../api/kinds.ts';
import type { BlueGreenStrategy, CanaryStrategy, Rollout, SetCanaryScale } from '../api/rollout.ts';
import { guardSettingsOf } from '../core/model/guard.ts';
import { CANARY, ROUTING } from '../routers/checks.ts';
import { type Remark, remark } from './rules.ts';
import type { Subject } from './subject.ts';

export const NOT_ROUTERS = ['managedRoutes', 'maxTrafficWeight', 'settleSeconds'];

export function namesNoRouter({ trafficRouting }: CanaryStrategy): boolean {
  if (!trafficRouting) return false;
  const { plugins, ...routing } = trafficRouting;
  return Object.keys({ ...routing, ...plugins }).every((key) => NOT_ROUTERS.includes(key));
}

/** Only what is `written` can be removed, but in place a default may be what makes it count. */
export function* checkEffects({ written, rollout }: Subject): Generator<Remark> {
  const { canary, blueGreen } = written.spec.strategy ?? {};
  yield* checkGuard(written);
  if (blueGreen) yield* checkBlueGreen(blueGreen);
  if (!canary) return;
  yield* canary.trafficRouting ? checkRouted(canary, rollout) : checkBasic(canary, written);
  if (replacesPods(written)) yield* checkLowerWeights(canary, written);
  const { steps = [], analysis } = canary;
  for (const [index, { setCanaryScale }] of steps.entries()) {
    if (setCanaryScale) yield* checkScale(setCanaryScale, [...CANARY, 'steps', index, 'setCanaryScale']);
  }
  if (analysis?.startingStep && analysis.startingStep >= steps.length) {
    const cause = `is ${analysis.startingStep}, past the last step, since they count from 0, so the analysis guards none of them`;
    yield remark('no-effect', [...CANARY, 'analysis', 'startingStep'], `${cause}; lower it`);
  }
}

function* checkGuard(rollout: Rollout): Generator<Remark> {
  if (guardSettingsOf(rollout)) return;
  for (const field of ['restarts', 'upSeconds'] as const) {
    if (rollout.spec.guard?.[field] === undefined) continue;
    yield remark('no-effect', ['spec', 'guard', field], 'has no effect while action is Off; remove one of the two');
  }
}

function* checkBlueGreen({ autoPromotionEnabled, autoPromotionSeconds }: BlueGreenStrategy): Generator<Remark> {
  if (autoPromotionEnabled !== false || !autoPromotionSeconds) return;
  yield remark(
    'no-effect',
    ['spec', 'strategy', 'blueGreen', 'autoPromotionSeconds'],
    'has no effect while autoPromotionEnabled is false, so the update waits for a person; remove one of the two',
  );
}

function checkBasic(canary: CanaryStrategy, rollout: Rollout): Remark[] {
  const cause = `has no effect ${replacesPods(rollout) ? `with a ${rollout.spec.workloadRef?.kind}` : 'without trafficRouting'}`;
  return [
    ...idle(canary, ['minPodsPerReplicaSet'], `${cause}; remove it, or use setCanaryScale's minReplicas`),
    ...idle(
      canary,
      ['abortScaleDownDelaySeconds', 'scaleDownDelayRevisionLimit', 'scaleSelector'],
      `${cause}; remove it`,
    ),
  ];
}

/** Only a StatefulSet that may be downgraded gives pods back to the stable during an update. */
function* checkLowerWeights({ steps = [] }: CanaryStrategy, rollout: Rollout): Generator<Remark> {
  const isDaemonSet = inPlaceKindOf(rollout) === DAEMON_SET;
  if (!isDaemonSet && rollout.spec.workloadRef?.onAbort !== 'Hold') return;
  const reason = isDaemonSet ? "a DaemonSet's pod goes back only in an abort" : 'under onAbort: Hold no pod goes back';
  let highest = 0;
  for (const [index, { setWeight, setCanaryScale }] of steps.entries()) {
    // Under a pin, the weights say nothing of the pods.
    if (setCanaryScale) return;
    if (setWeight !== undefined && setWeight < highest) {
      const cause = `lowers the weight from ${highest} to ${setWeight}, which has no effect, since ${reason}`;
      yield remark('no-effect', [...CANARY, 'steps', index, 'setWeight'], `${cause}; raise it, or remove the step`);
    }
    highest = Math.max(highest, setWeight ?? 0);
  }
}

function* checkRouted(canary: CanaryStrategy, running: Rollout): Generator<Remark> {
  if (namesNoRouter(canary)) {
    const cause = 'names no router, so traffic follows the pods and not the weights';
    yield remark('no-effect', ROUTING, `${cause}; add one, or remove it`);
  }
  if (running.spec.strategy?.canary?.dynamicStableScale) {
    const message = 'has no effect with dynamicStableScale; remove it';
    yield* idle(canary, ['scaleDownDelayRevisionLimit', 'scaleSelector'], message);
  } else if (canary.maxSurge !== undefined) {
    const cause = 'is ignored: behind a router the stable keeps all its pods, so up to twice spec.replicas run';
    yield remark('ignored-cap', [...CANARY, 'maxSurge'], `${cause}; set dynamicStableScale: true, or remove it`);
  }
  // In place, Stable is refused.
  if (isInPlace(running) && !running.spec.strategy?.canary?.dynamicStableScale && canary.scaleSelector !== 'Stable')
    yield* idle(
      canary,
      ['scaleSelector'],
      "has no effect in place, where an autoscaler uses the Deployment's selector; remove it",
    );
}

function checkScale({ matchTrafficWeight, replicas, weight }: SetCanaryScale, path: Remark['path']): Remark[] {
  const [winner, ...losers] = Object.entries({ matchTrafficWeight: matchTrafficWeight || undefined, replicas, weight })
    .filter(([, value]) => value !== undefined)
    .map(([field]) => field);
  return losers.map((field) => remark('no-effect', [...path, field], `has no effect beside ${winner}; keep one`));
}

function idle(canary: CanaryStrategy, fields: (keyof CanaryStrategy)[], message: string): Remark[] {
  return fields
    .filter((field) => canary[field] !== undefined)
    .map((field) => remark('no-effect', [...CANARY, field], message));
}
