// The status, in Argo Rollouts' fields, reasons and phases, because Argo CD, Kargo and people's scripts read them.
import type { Memory } from '../../api/memory.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import type { Lane } from '../../routers/router.ts';
import { sum } from '../capacity/limits.ts';
import { isPaused, isStableShrunk } from '../rollout/advance.ts';
import { currentStepHash, STEP_PAUSE } from '../rollout/course.ts';
import type { Outlook } from '../rollout/outlook.ts';
import { podsOf } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import { parseTime, timestamp } from '../time.ts';
import { canaryWeight, selectorsOf } from '../traffic/shares.ts';
import { dated } from './conditions.ts';
import { findingsOf, verdictOf } from './verdict.ts';

/** Fields that Serin does not know are kept. An undefined field is removed. */
export function statusOf(outlook: Outlook, failure: string | undefined): RolloutStatus {
  const { scene } = outlook;
  const { rollout, revisions, current } = scene;
  const verdict = verdictOf(outlook, failure);
  return {
    ...rollout.status,
    ...courseFields(scene),
    phase: verdict.phase,
    message: verdict.message,
    conditions: dated(rollout.status?.conditions, findingsOf(outlook, verdict), scene.now),
    observedGeneration: String(rollout.metadata.generation),
    replicas: sum(revisions, podsOf),
    updatedReplicas: podsOf(current),
    readyReplicas: sum(revisions, ({ replicaSet }) => replicaSet?.status?.readyReplicas ?? 0),
    availableReplicas: sum(revisions, ({ replicaSet }) => replicaSet?.status?.availableReplicas ?? 0),
    canary: {
      ...rollout.status?.canary,
      weights: scene.routed ? weightsOf(scene) : undefined,
      stablePingPong: scene.canary.pingPong && scene.course.stableSide,
    },
    serin: memoryOf(outlook),
  };
}

function courseFields(scene: Scene): RolloutStatus {
  const { course, rollout, steps } = scene;
  const pause = steps[course.step]?.pause && course.pause;
  const waiting = pause?.state === 'waiting' && isPaused(scene);
  return {
    currentPodHash: scene.current.hash,
    stableRS: scene.stable.hash,
    currentStepHash: currentStepHash(rollout),
    currentStepIndex: steps.length > 0 ? course.step : undefined,
    controllerPause: pause ? true : undefined,
    pauseConditions: waiting
      ? [{ reason: STEP_PAUSE, startTime: keep(rollout.status?.pauseConditions?.[0]?.startTime, pause.since) }]
      : undefined,
    abort: course.abort && true,
    abortedAt: course.abort && keep(rollout.status?.abortedAt, course.abort.at),
    promoteFull: course.promoteFull,
  };
}

/** The same instant in another spelling is no reason for a write. */
function keep(stored: string | undefined, ms: number): string {
  return stored !== undefined && parseTime(stored) === ms ? stored : timestamp(ms);
}

function weightsOf({ traffic }: Scene): NonNullable<RolloutStatus['canary']>['weights'] {
  const weight = Math.round(canaryWeight(traffic));
  const destination = (lane: Lane): { serviceName?: string; podTemplateHash?: string } => ({
    serviceName: traffic.services[lane],
    podTemplateHash: selectorsOf(traffic, lane)[0]?.hashes[lane] ?? undefined,
  });
  const confirming = traffic.splitters.filter((splitter) => splitter.confirmation);
  return {
    canary: { ...destination('canary'), weight },
    stable: { ...destination('stable'), weight: traffic.total - weight },
    verified: confirming.length > 0 ? confirming.every(({ stamp }) => stamp?.pending === false) : undefined,
  };
}

function memoryOf({ scene, intent, progress }: Outlook): Memory | undefined {
  const stableShrunk = isStableShrunk(scene, intent) || undefined;
  const { stableAiling } = scene.course;
  const stored = scene.rollout.status?.serin;
  return stored || progress || stableShrunk || stableAiling
    ? { ...stored, progress, stableShrunk, stableAiling }
    : undefined;
}
