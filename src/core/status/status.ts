// The status, in Argo Rollouts' fields, reasons and phases, because Argo CD, Kargo and people's scripts read them.

import type { RolloutStatus } from '../../api/rollout.ts';
import type { Memory } from '../../api/schema/memory.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import type { BackendName } from '../../routers/router.ts';
import { sum } from '../capacity/limits.ts';
import { merged } from '../merged.ts';
import { isMetadataInUse } from '../pods/metadata.ts';
import { isRestarting } from '../pods/pods.ts';
import { isStableShrunk } from '../rollout/advance.ts';
import { sealOf } from '../rollout/handover.ts';
import type { Outlook } from '../rollout/outlook.ts';
import { podsOf } from '../rollout/revisions.ts';
import { countedRevisions, type Scene, yieldsToWorkload } from '../rollout/scene.ts';
import { currentStepHash, formatStrategy, pauseReason } from '../rollout/strategy.ts';
import { inconclusiveReason } from '../rollout/trials/roles.ts';
import { inconclusiveOf } from '../rollout/trials/trials.ts';
import { generationOf } from '../rollout/workload.ts';
import { mayBeRouted } from '../traffic/arms.ts';
import { canaryWeight, selectorsOf } from '../traffic/shares.ts';
import { albFields } from './alb.ts';
import { dated } from './conditions.ts';
import { durationOf } from './duration.ts';
import { nextEntry } from './trials.ts';
import { findingsOf, verdictOf } from './verdict.ts';

/** Fields that Serin does not know are kept. An undefined field is removed. */
export function statusOf(outlook: Outlook, failure: string | undefined): RolloutStatus {
  const { scene } = outlook;
  const { rollout, revisions, current } = scene;
  const verdict = verdictOf(outlook, failure);
  const memory = memoryOf(outlook);
  const conditions = dated(rollout.status?.conditions, findingsOf(outlook, verdict), scene.now);
  return merged(rollout.status, {
    phase: verdict.phase,
    message: verdict.message,
    ...courseFields(scene),
    ...albFields(scene),
    conditions,
    observedGeneration: String(rollout.metadata.generation),
    replicas: sum(revisions, podsOf),
    updatedReplicas: podsOf(current),
    readyReplicas: sum(countedRevisions(scene), ({ replicaSet }) => replicaSet?.status?.readyReplicas ?? 0),
    availableReplicas: sum(countedRevisions(scene), ({ replicaSet }) => replicaSet?.status?.availableReplicas ?? 0),
    canary: merged(rollout.status?.canary, {
      weights: scene.canary.trafficRouting && weightsOf(scene),
      stablePingPong: scene.canary.pingPong && scene.course.stableSide,
      currentStepAnalysisRunStatus: nextEntry(scene, 'Step'),
      currentBackgroundAnalysisRunStatus: nextEntry(scene, 'Background'),
      stepPluginStatuses: ledgerOf(scene)?.entries,
      currentExperiment: nextEntry(scene, 'Experiment')?.name,
    }),
    blueGreen: merged(rollout.status?.blueGreen, blueGreenFields(scene)),
    workloadObservedGeneration:
      scene.problems.length > 0 ? rollout.status?.workloadObservedGeneration : generationOf(scene.workload),
    restartedAt:
      isRestarting(rollout, scene.now) && !scene.restart ? rollout.spec.restartAt : rollout.status?.restartedAt,
    duration: durationOf(scene, outlook.awaited === undefined),
    serin: merged(memory, { adopted: adoptedOf(scene), seal: sealOf({ currentPodHash: current.hash, conditions }) }),
  });
}

function courseFields(scene: Scene): RolloutStatus {
  const { course, rollout, steps } = scene;
  const pauseConditions = pauseConditionsOf(scene);
  const abortedAt =
    course.abort?.at ?? (course.abortedTemplate ? (parseTime(rollout.status?.abortedAt) ?? scene.now) : undefined);
  const isPromoted = steps[course.step]?.pause && course.pause?.state === 'promoted';
  return {
    currentPodHash: scene.current.hash,
    stableRS: scene.stable.hash,
    currentStepHash: currentStepHash(rollout),
    currentStepIndex: steps.length > 0 && !scene.blueGreen ? course.step : undefined,
    controllerPause: pauseConditions || isPromoted ? true : undefined,
    pauseConditions,
    abort: abortedAt === undefined ? undefined : true,
    abortedAt: abortedAt === undefined ? undefined : keep(rollout.status?.abortedAt, abortedAt),
    promoteFull: course.promoteFull,
  };
}

function pauseConditionsOf({ rollout, course, steps, trials, now }: Scene): RolloutStatus['pauseConditions'] {
  const condition = (reason: string, since?: number): { reason: string; startTime: string } => {
    const stored = rollout.status?.pauseConditions?.find((other) => other.reason === reason)?.startTime;
    return { reason, startTime: keep(stored, since ?? parseTime(stored) ?? now) };
  };
  const reasons = new Set(inconclusiveOf(trials).map(({ request }) => inconclusiveReason(request.role)));
  const conditions = [...reasons].map((reason) => condition(reason));
  if (steps[course.step]?.pause && course.pause?.state === 'waiting')
    conditions.push(condition(pauseReason(rollout), course.pause.since));
  return conditions.length > 0 ? conditions : undefined;
}

function blueGreenFields(scene: Scene): NonNullable<RolloutStatus['blueGreen']> {
  const { blueGreen, traffic, updating, promoting } = scene;
  return {
    activeSelector: blueGreen && selectedBy(traffic, 'stable'),
    previewSelector: blueGreen && selectedBy(traffic, 'canary'),
    scaleUpPreviewCheckPoint: blueGreen && updating && promoting ? true : undefined,
    prePromotionAnalysisRunStatus: nextEntry(scene, 'PrePromotion'),
    postPromotionAnalysisRunStatus: nextEntry(scene, 'PostPromotion'),
  };
}

function selectedBy(traffic: Scene['traffic'], lane: BackendName): string | undefined {
  return selectorsOf(traffic, lane)[0]?.hashes[lane] ?? undefined;
}

/** The same instant in another spelling is no reason for a write. */
function keep(stored: string | undefined, ms: number): string {
  return stored !== undefined && parseTime(stored) === ms ? stored : timestamp(ms);
}

function weightsOf({ traffic }: Scene): NonNullable<RolloutStatus['canary']>['weights'] {
  const weight = Math.round(canaryWeight(traffic));
  const destination = (lane: BackendName): { serviceName?: string; podTemplateHash?: string } => ({
    serviceName: traffic.services[lane],
    podTemplateHash: selectedBy(traffic, lane),
  });
  const additional = traffic.arms.flatMap(({ service, hash }) => {
    const share = Math.max(0, ...traffic.splitters.map(({ arms }) => arms?.[service] ?? 0));
    return share > 0 ? [{ serviceName: service, podTemplateHash: hash, weight: Math.round(share) }] : [];
  });
  const confirming = traffic.splitters.filter((splitter) => splitter.confirmation);
  return {
    canary: { ...destination('canary'), weight },
    stable: {
      ...destination('stable'),
      weight: Math.max(0, traffic.total - weight - sum(additional, (arm) => arm.weight)),
    },
    additional: additional.length > 0 ? additional : undefined,
    verified: confirming.length > 0 ? confirming.every(({ stamp }) => stamp?.pending === false) : undefined,
  };
}

function ledgerOf({ plugins: { ledger } }: Scene): Scene['plugins']['ledger'] {
  return ledger?.entries.length ? ledger : undefined;
}

function adoptedOf(scene: Scene): string[] | undefined {
  const { selectors, lost } = scene.traffic;
  if (yieldsToWorkload(scene)) return undefined;
  const remembered = lost.filter(({ ref }) => scene.rollout.status?.serin?.adopted?.includes(ref.name));
  const names = [...selectors.filter((selector) => selector.adopted), ...remembered].map(({ ref }) => ref.name);
  return names.length > 0 ? names : undefined;
}

function memoryOf({ scene, intent, progress }: Outlook): Memory {
  const { serin, stableRS } = scene.rollout.status ?? {};
  const wasStable = [...(serin?.formerStables ?? []), stableRS];
  const formerStables = scene.old
    .filter(({ hash, size }) => size > 0 && wasStable.includes(hash))
    .map(({ hash }) => hash);
  return merged(serin, {
    strategy: scene.problems.length > 0 ? serin?.strategy : formatStrategy(scene.rollout.spec.strategy ?? {}),
    abortedTemplate: scene.course.abortedTemplate,
    attempt: scene.course.attempt,
    stepPlugins: ledgerOf(scene)?.owner,
    fastTrack: scene.course.fastTrack,
    experimentPhase: nextEntry(scene, 'Experiment')?.status || undefined,
    arms: armsToRemember(scene),
    progress,
    stableShrunk: isStableShrunk(scene, intent) || undefined,
    stableAiling: scene.course.stableAiling,
    formerStables: scene.blueGreen && formerStables.length > 0 ? formerStables : undefined,
    podMetadata: isMetadataInUse(scene) || undefined,
  });
}

function armsToRemember({ traffic, arms: running }: Scene): Memory['arms'] {
  const arms = traffic.arms.filter(
    ({ service }) => mayBeRouted(traffic, service) || running.some((arm) => arm.service === service),
  );
  return arms.length > 0 ? arms : undefined;
}
