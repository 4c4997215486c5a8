// What an update waits for, so that a rehearsal can tell a long wait from a stall.
import type { AnalysisRun } from '../api/analysis.ts';
import { durationMs } from '../api/duration.ts';
import type { Experiment } from '../api/experiment.ts';
import { ANALYSIS_RUN, EXPERIMENT } from '../api/kinds.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Store } from '../cluster/embedded/store.ts';
import { agendaOf } from '../core/analysis/agenda.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { CANDIDATE_CRASHING, CRASHING, GUARD_PAUSE, guardSettingsOf } from '../core/model/guard.ts';
import { commonSettings, pauseReason, recordedStep, stepsOf } from '../core/model/strategy.ts';
import { isManual } from './steps.ts';

// Longer than any wait that a manifest does not spell out.
const PATIENCE_MS = 3_600_000;

export function isPausedByGuard({ status }: Rollout): boolean {
  return status?.pauseConditions?.some(({ reason }) => reason === GUARD_PAUSE) ?? false;
}

export function isHeldByGuard({ status }: Rollout): boolean {
  return conditionOf(status?.conditions, CRASHING)?.reason === CANDIDATE_CRASHING;
}

/** The change of status with which a person would promote the update now. Undefined unless it waits for one. */
export function promotionOf(rollout: Rollout): { pauseConditions: null } | { currentStepIndex: number } | undefined {
  // A promote would overrule the guard, which is no part of the update as it was written.
  if (isPausedByGuard(rollout) || isHeldByGuard(rollout)) return undefined;
  const { pauseConditions = [], serin } = rollout.status ?? {};
  const isUntimed = (reason: string): boolean => reason !== pauseReason(rollout) || pauseMs(rollout) === undefined;
  if (pauseConditions.some(({ reason }) => isUntimed(reason))) return { pauseConditions: null };
  if (serin?.experimentPhase !== 'Running') return undefined;
  const index = recordedStep(rollout);
  return isManual(stepsOf(rollout)[index] ?? {}) ? { currentStepIndex: index + 1 } : undefined;
}

export function longestWaitMs(rollout: Rollout, store: Store): number {
  const { minReadySeconds, progressDeadlineSeconds, strategy, config } = rollout.spec;
  const { scaleDownDelaySeconds, abortScaleDownDelaySeconds } = commonSettings(rollout);
  const experiments = store.list<Experiment>(EXPERIMENT).map(({ spec }) => spec);
  const seconds = [
    minReadySeconds,
    progressDeadlineSeconds,
    scaleDownDelaySeconds,
    abortScaleDownDelaySeconds,
    strategy?.canary?.trafficRouting?.settleSeconds,
    config?.settleSeconds,
    ...experiments.map((spec) => spec.scaleDownDelaySeconds),
  ];
  const waits = [
    pauseMs(rollout),
    guardSettingsOf(rollout)?.upMs,
    ...seconds.map((amount = 0) => amount * 1000),
    ...experiments.map(({ duration }) => durationMs(duration ?? 0)),
    ...store.list<AnalysisRun>(ANALYSIS_RUN).flatMap(gapsIn),
  ];
  return PATIENCE_MS + Math.max(...waits.map((ms) => ms ?? 0));
}

/** Undefined unless the update is at a pause that has a duration. */
function pauseMs(rollout: Rollout): number | undefined {
  const step = stepsOf(rollout)[recordedStep(rollout)];
  return step?.pause?.duration === undefined ? undefined : durationMs(step.pause.duration);
}

function gapsIn({ spec }: AnalysisRun): number[] {
  const agenda = agendaOf(spec);
  return 'items' in agenda ? agenda.items.map(({ limits }) => limits.initialDelayMs + (limits.intervalMs ?? 0)) : [];
}
