// The status, in Argo Rollouts' fields, reasons and phases, because Argo CD, Kargo and people's scripts read them.

import type { RolloutStatus } from '../../api/rollout.ts';
import type { Memory } from '../../api/schema/memory.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import type { BackendName } from '../../routers/router.ts';
import { generationOf } from '../../workloads/referenced.ts';
import { imagesOf } from '../../workloads/template.ts';
import { inconclusiveReason } from '../checks/roles.ts';
import type { PluginSteps } from '../model/checks.ts';
import { dated } from '../model/conditions.ts';
import { GUARD_PAUSE } from '../model/guard.ts';
import { inconclusiveChecks } from '../model/holds.ts';
import { deploymentOf } from '../model/in-place.ts';
import { sum } from '../model/limits.ts';
import { countedRevisions } from '../model/selection.ts';
import { canaryWeight, mayBeRouted, selectorsOf } from '../model/shares.ts';
import {
  abortOf,
  isPromoting,
  isUpdating,
  type ObservedState,
  oldRevisions,
  updating,
  yieldsToWorkload,
} from '../model/state.ts';
import { currentStepHash, formatStrategy, pauseReason } from '../model/strategy.ts';
import { sealOf } from '../observe/handover.ts';
import { isMetadataInUse, isRestarting } from '../observe/pods.ts';
import { isStableShrunk } from '../progress/deadline.ts';
import { albFields } from './alb.ts';
import { nextEntry } from './checks.ts';
import { configRecordOf } from './config.ts';
import type { Evaluation } from './decision.ts';
import { durationOf } from './duration.ts';
import { policyRecordOf } from './policies.ts';
import { findingsOf, verdictOf } from './verdict.ts';

/** Fields that Serin does not know are kept. An undefined field is removed. */
export function statusOf(evaluation: Evaluation, failure: string | undefined): RolloutStatus {
  const { state } = evaluation;
  const { rollout, revisions, current } = state;
  const verdict = verdictOf(evaluation, failure);
  const memory = memoryOf(evaluation);
  const conditions = dated(rollout.status?.conditions, findingsOf(evaluation, verdict), state.now);
  return {
    ...rollout.status,
    phase: verdict.phase,
    message: verdict.message,
    ...updateFields(state),
    ...albFields(state),
    conditions,
    observedGeneration: state.isSettling
      ? (rollout.status?.observedGeneration ?? '0')
      : String(rollout.metadata.generation),
    replicas: sum(revisions, ({ reported }) => reported.pods),
    updatedReplicas: current.reported.pods,
    readyReplicas: sum(countedRevisions(state), ({ reported }) => reported.ready),
    availableReplicas: sum(countedRevisions(state), ({ reported }) => reported.available),
    canary: {
      ...rollout.status?.canary,
      weights: state.strategy.canary.trafficRouting && weightsOf(state),
      stablePingPong: state.strategy.canary.pingPong && state.update.stableSide,
      currentStepAnalysisRunStatus: nextEntry(state, 'Step'),
      currentBackgroundAnalysisRunStatus: nextEntry(state, 'Background'),
      stepPluginStatuses: ledgerOf(state)?.entries,
      currentExperiment: nextEntry(state, 'Experiment')?.name,
    },
    blueGreen: { ...rollout.status?.blueGreen, ...blueGreenFields(state) },
    workloadObservedGeneration:
      state.faults.spec.length > 0 || state.isSettling
        ? rollout.status?.workloadObservedGeneration
        : generationOf(state.referenced),
    restartedAt:
      isRestarting(rollout, state.now) && !state.restart ? rollout.spec.restartAt : rollout.status?.restartedAt,
    duration: durationOf(state, evaluation.blocker === undefined),
    serin: {
      ...memory,
      cause: verdict.cause,
      adopted: adoptedOf(state),
      seal: sealOf({ currentPodHash: current.hash, conditions }),
    },
  };
}

function updateFields(state: ObservedState): RolloutStatus {
  const {
    update,
    rollout,
    strategy: { steps },
  } = state;
  const pauseConditions = pauseConditionsOf(state);
  const abortedAt =
    abortOf(state)?.at ?? (update.abortedTemplate ? (parseTime(rollout.status?.abortedAt) ?? state.now) : undefined);
  const isPromoted = updating(state)?.atStep.state === 'promoted';
  return {
    currentPodHash: state.current.hash,
    stableRS: state.stable.hash,
    currentStepHash: currentStepHash(rollout),
    currentStepIndex: steps.length > 0 && !state.strategy.blueGreen ? update.step : undefined,
    // Left behind by a promote of the guard's pause, it would read as a promote of the step's.
    controllerPause: pauseConditions?.some(({ reason }) => reason !== GUARD_PAUSE) || isPromoted || undefined,
    pauseConditions,
    abort: abortedAt === undefined ? undefined : true,
    abortedAt: abortedAt === undefined ? undefined : keep(rollout.status?.abortedAt, abortedAt),
    promoteFull: updating(state)?.promoteFull,
  };
}

function pauseConditionsOf(state: ObservedState): RolloutStatus['pauseConditions'] {
  const { rollout, now } = state;
  const condition = (reason: string, since?: number): { reason: string; startTime: string } => {
    const stored = rollout.status?.pauseConditions?.find((other) => other.reason === reason)?.startTime;
    return { reason, startTime: keep(stored, since ?? parseTime(stored) ?? now) };
  };
  const reasons = new Set(inconclusiveChecks(state).map(({ request }) => inconclusiveReason(request.role)));
  const conditions = [...reasons].map((reason) => condition(reason));
  if (isUpdating(state) && state.guard.record?.paused) conditions.push(condition(GUARD_PAUSE));
  const atStep = updating(state)?.atStep;
  if (atStep?.state === 'paused') conditions.push(condition(pauseReason(rollout), atStep.since));
  return conditions.length > 0 ? conditions : undefined;
}

function blueGreenFields(state: ObservedState): NonNullable<RolloutStatus['blueGreen']> {
  const {
    traffic,
    strategy: { blueGreen },
  } = state;
  return {
    activeSelector: blueGreen && selectedBy(traffic, 'stable'),
    previewSelector: blueGreen && selectedBy(traffic, 'canary'),
    scaleUpPreviewCheckPoint: blueGreen && isUpdating(state) && isPromoting(state) ? true : undefined,
    prePromotionAnalysisRunStatus: nextEntry(state, 'PrePromotion'),
    postPromotionAnalysisRunStatus: nextEntry(state, 'PostPromotion'),
  };
}

function selectedBy(traffic: ObservedState['traffic'], backend: BackendName): string | undefined {
  return selectorsOf(traffic, backend)[0]?.hashes[backend] ?? undefined;
}

/** The same instant in another spelling is no reason for a write. */
function keep(stored: string | undefined, ms: number): string {
  return stored !== undefined && parseTime(stored) === ms ? stored : timestamp(ms);
}

function weightsOf({ traffic }: ObservedState): NonNullable<RolloutStatus['canary']>['weights'] {
  const weight = Math.round(canaryWeight(traffic));
  const destination = (backend: BackendName): { serviceName?: string; podTemplateHash?: string } => ({
    serviceName: traffic.services[backend],
    podTemplateHash: selectedBy(traffic, backend),
  });
  const additional = traffic.experimentBackends.flatMap(({ service, hash }) => {
    const share = Math.max(0, ...traffic.splitters.map(({ arms }) => arms?.[service] ?? 0));
    return share > 0 ? [{ serviceName: service, podTemplateHash: hash, weight: Math.round(share) }] : [];
  });
  const confirming = traffic.splitters.filter((splitter) => splitter.confirmation);
  return {
    canary: { ...destination('canary'), weight },
    stable: {
      ...destination('stable'),
      weight: Math.max(0, traffic.total - weight - sum(additional, (each) => each.weight)),
    },
    additional: additional.length > 0 ? additional : undefined,
    verified: confirming.length > 0 ? confirming.every(({ stamp }) => stamp?.pending === false) : undefined,
  };
}

function ledgerOf({ checks }: ObservedState): PluginSteps['ledger'] {
  const { ledger } = checks.plugins;
  return ledger?.entries.length ? ledger : undefined;
}

function adoptedOf(state: ObservedState): string[] | undefined {
  const { selectors, lost } = state.traffic;
  if (yieldsToWorkload(state)) return undefined;
  const remembered = lost.filter(({ ref }) => state.rollout.status?.serin?.adopted?.includes(ref.name));
  const names = [...selectors.filter((selector) => selector.adopted), ...remembered].map(({ ref }) => ref.name);
  return names.length > 0 ? names : undefined;
}

function memoryOf({ state, progress }: Evaluation): Memory {
  const { serin, stableRS } = state.rollout.status ?? {};
  const wasStable = [...(serin?.formerStables ?? []), stableRS];
  const formerStables = oldRevisions(state)
    .filter(({ hash, size }) => size > 0 && wasStable.includes(hash))
    .map(({ hash }) => hash);
  return {
    ...serin,
    strategy: state.faults.spec.length > 0 ? serin?.strategy : formatStrategy(state.rollout.spec.strategy ?? {}),
    replicas: state.referenced?.ref.kind.inPlace && state.limits.replicas,
    stableDigest: deploymentOf(state) && (state.stable.digest ?? serin?.stableDigest),
    stableImages: state.current === state.stable ? undefined : imagesOf(state.stable.template),
    abortedTemplate: state.update.abortedTemplate,
    attempt: state.update.attempt,
    guard: isUpdating(state) ? state.guard.record : undefined,
    config: configRecordOf(state),
    policy: policyRecordOf(state),
    stepPlugins: ledgerOf(state)?.owner,
    fastTrack: updating(state)?.fastTrack || undefined,
    experimentPhase: nextEntry(state, 'Experiment')?.status || undefined,
    arms: backendsToRemember(state),
    progress,
    stableShrunk: isStableShrunk(state, state.intent) || undefined,
    stableAiling: updating(state)?.stableUnhealthy,
    formerStables: state.strategy.blueGreen && formerStables.length > 0 ? formerStables : undefined,
    podMetadata: isMetadataInUse(state) || undefined,
  };
}

function backendsToRemember({ traffic, checks }: ObservedState): Memory['arms'] {
  const backends = traffic.experimentBackends.filter(
    ({ service }) => mayBeRouted(traffic, service) || checks.backends.some((running) => running.service === service),
  );
  return backends.length > 0 ? backends : undefined;
}
