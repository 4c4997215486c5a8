// A Rollout's AnalysisRuns and Experiments, and which run through the steps each belongs to.
import { POD_HASH } from '../../src/api/labels.ts';
import { controllerOf, type KubeObject } from '../../src/api/objects.ts';
import type { Change } from './change.ts';
import { backFrom, type Version } from './history.ts';
import { isPausedByCheck, pauseMs, type Status } from './manifest.ts';
import type { ObservedState } from './observed-state.ts';
import { recordsBefore } from './recorded.ts';

export const CHECK_KINDS: ReadonlySet<string> = new Set(['AnalysisRun', 'Experiment']);
const OUTCOMES = ['Successful', 'Failed', 'Error', 'Inconclusive'];

export interface Check {
  name: string;
  /** `Background`, `PrePromotion`, `PostPromotion`, or the index of a step. */
  gate: string;
  hash: string | undefined;
  created: Version;
  /** Undefined while it runs. */
  outcome: string | undefined;
  /** Undefined once deleted. */
  object: KubeObject | undefined;
}

export function outcomeOf(object: KubeObject | undefined): string | undefined {
  const phase = (object?.status as { phase?: string } | undefined)?.phase;
  return OUTCOMES.find((outcome) => outcome === phase);
}

/** Deleted ones too, oldest first. */
export function checksOf(state: ObservedState): Check[] {
  const checks = [...CHECK_KINDS]
    .flatMap((kind) => state.all(kind))
    .flatMap((version) => {
      const life = lifeOf(version);
      const created = life.at(-1) as Version;
      const { name, labels = {} } = (created.object as KubeObject).metadata;
      if (!life.some(({ object }) => object && controllerOf(object)?.name === state.rollout.metadata.name)) return [];
      const gate = labels['step-index'] ?? labels['rollout-type'] ?? /-(\d+)(\.\d+)?$/.exec(name)?.[1] ?? '';
      const outcome = life.map(({ object }) => outcomeOf(object)).find(Boolean);
      return [{ name, gate, hash: labels[POD_HASH], created, outcome, object: version.object }];
    });
  return checks.sort((a, b) => a.created.resourceVersion - b.created.resourceVersion);
}

/** The versions since the name was last free. */
function lifeOf(latest: Version): Version[] {
  const versions = [...backFrom(latest)];
  const freed = versions.findIndex(({ object }, index) => index > 0 && !object);
  return freed < 0 ? versions : versions.slice(0, freed);
}

/** The record with which the steps last started: for a new template, new steps or a retry. */
export function attemptStart(state: ObservedState): Version | undefined {
  const { currentPodHash, currentStepHash } = state.status;
  let start: Version | undefined;
  for (const record of recordsBefore(state)) {
    const status = record.object.status ?? {};
    if (status.currentPodHash !== currentPodHash || status.currentStepHash !== currentStepHash || status.abort) break;
    start = record;
  }
  return start;
}

/** Those that were made since then, for the current revision. */
export function attemptChecks(state: ObservedState): Check[] {
  const since = attemptStart(state)?.resourceVersion ?? Number.POSITIVE_INFINITY;
  return checksOf(state).filter(
    ({ hash, created }) => hash === state.status.currentPodHash && created.resourceVersion > since,
  );
}

/** Those of them that the status points to. */
export function namedChecks(state: ObservedState): Check[] {
  const names = namesIn(state.status);
  return attemptChecks(state).filter(({ name }) => names.includes(name));
}

function namesIn({ canary = {}, blueGreen = {} }: Status): (string | undefined)[] {
  return [
    canary.currentExperiment,
    canary.currentStepAnalysisRunStatus?.name,
    canary.currentBackgroundAnalysisRunStatus?.name,
    blueGreen.prePromotionAnalysisRunStatus?.name,
    blueGreen.postPromotionAnalysisRunStatus?.name,
  ];
}

/** Whether a person has ended a pause for an inconclusive check while the status pointed to this one. */
export function isOverruled(state: ObservedState, check: Check): boolean {
  if (check.outcome !== 'Inconclusive') return false;
  // A promote of a step's pause says nothing of background analysis that was still running then.
  const life = lifeOf(state.find(check.created.kind, check.name) ?? check.created);
  const ended = check.gate === 'Background' ? life.findLast(({ object }) => outcomeOf(object)) : undefined;
  for (const { object, previous, bySerin, resourceVersion } of backFrom(state.version)) {
    if (resourceVersion < (ended ?? check.created).resourceVersion) break;
    const was = previous?.object?.status;
    const cleared = isPausedByCheck(was) && !isPausedByCheck(object?.status);
    if (cleared && !bySerin && namesIn(was ?? {}).includes(check.name)) return true;
  }
  return false;
}

interface Run {
  spec?: {
    metrics?: { name: string; initialDelay?: string; provider?: { job?: object } }[];
    dryRun?: { metricName: string }[];
  };
  status?: {
    startedAt?: string;
    metricResults?: { name: string; measurements?: { phase?: string }[]; count?: number }[];
  };
}

/** The background metrics that count, whose first measurement is due, and that have none but errors. */
export function unmeasured(state: ObservedState): string[] {
  const run = namedChecks(state).find(({ gate }) => gate === 'Background');
  const { spec, status } = (run?.object ?? {}) as Run;
  const { toleranceMs, clockBehindMs = 0 } = state.settings;
  const ranMs = state.now - Date.parse(status?.startedAt ?? '') - toleranceMs - clockBehindMs - 1000;
  return (spec?.metrics ?? []).flatMap(({ name, initialDelay, provider }) => {
    const isDry = spec?.dryRun?.some(({ metricName }) => new RegExp(metricName).test(name));
    const isDue = initialDelay === undefined || ranMs > pauseMs({ duration: initialDelay });
    // The count leaves out errors, and outlasts the measurements that are kept.
    const { count = 0, measurements = [] } = status?.metricResults?.find((result) => result.name === name) ?? {};
    const runsJob = provider?.job !== undefined && measurements.some(({ phase }) => phase === 'Running');
    return isDry || !isDue || count > 0 || runsJob ? [] : [name];
  });
}

export function hasFailed({ outcome }: Check): boolean {
  return outcome === 'Failed' || outcome === 'Error';
}

/** A run that goes on measuring beside a paused update disturbs nobody's rest. */
export function isMeasuring({ before, after }: Change): boolean {
  return (
    after?.kind === 'AnalysisRun' && before?.status !== undefined && before.spec === after.spec && !outcomeOf(after)
  );
}
