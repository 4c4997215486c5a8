import { type AnalysisRun, isOutcome, type MetricResult } from '../../api/analysis.ts';
import type { Experiment } from '../../api/experiment.ts';
import { parseTime } from '../../api/time.ts';
import { quoted } from '../../api/words.ts';
import { agendaOf } from '../analysis/agenda.ts';
import { isMeasured, pendingOf } from '../analysis/results.ts';
import type { Check, Checks } from '../model/checks.ts';
import { sum } from '../model/limits.ts';
import type { ObservedState } from '../model/state.ts';

/** How far a check has come, in words that change seldom, since each change costs a write of the Rollout's status. */
export function describeProgress({ request, object }: Check): string {
  if (request.role !== 'Experiment') return ofRun(object as AnalysisRun);
  const experiment = object as Experiment | undefined;
  return [ofExperiment(experiment), obstacleIn(experiment)].filter(Boolean).join('; ');
}

/** Why the background analysis has yet to begin watching: a metric that counts still awaits the start of its first Job. */
export function whyUnwatched({ background }: Checks): string | undefined {
  const results = (background?.object as AnalysisRun | undefined)?.status?.metricResults ?? [];
  return whyPending(results.filter(({ count, dryRun }) => !count && !dryRun));
}

/** The same, unless the next move only starts an analysis step, which gives the canary nothing. */
export function whyUnstarted({ checks, strategy: { steps }, update }: ObservedState): string | undefined {
  const startsAnalysis = steps[update.step]?.analysis ? !checks.step : steps[update.step + 1]?.analysis;
  return startsAnalysis ? undefined : whyUnwatched(checks);
}

/** Why an update that is past its last step cannot be promoted: a background metric is due, and has shown nothing. */
export function whyUnmeasured({
  checks: { background },
  strategy: { steps },
  update,
  now,
}: ObservedState): string | undefined {
  const run = background?.object as AnalysisRun | undefined;
  if (!background || update.step < steps.length || isOutcome(background.phase)) return undefined;
  const agenda = run && agendaOf(run.spec);
  if (!agenda || !('items' in agenda)) return 'it has not started';
  const startedAt = parseTime(run.status?.startedAt) ?? now;
  const resultOf = (name: string): MetricResult | undefined =>
    run.status?.metricResults?.find((each) => each.name === name);
  const unmeasured = agenda.items.find((item) => {
    const isDue = item.limits.initialDelayMs === 0 || now >= startedAt + item.limits.initialDelayMs;
    return isDue && !item.dryRun && !isMeasured(item.provider, resultOf(item.name));
  });
  if (!unmeasured) return undefined;
  const cause = resultOf(unmeasured.name)?.error ? 'has had only errors' : 'has not answered yet';
  return `metric ${quoted(unmeasured.name)} ${cause}, and the promotion needs a measurement`;
}

function ofRun({ spec, status }: Partial<AnalysisRun> = {}): string {
  const results = status?.metricResults ?? [];
  const passed = results.filter(({ phase }) => phase === 'Successful');
  const obstacle = whyPending(results);
  return `${passed.length} of ${spec?.metrics?.length ?? 0} metrics have passed${obstacle ? `; ${obstacle}` : ''}`;
}

function whyPending(results: MetricResult[]): string | undefined {
  const unstarted = results.map(pendingOf).find((measurement) => measurement?.phase === 'Pending');
  return unstarted && (unstarted.message ?? 'a measurement has not started');
}

function ofExperiment({ spec, status }: Partial<Experiment> = {}): string {
  if (!status?.availableAt) {
    const available = sum(status?.templateStatuses ?? [], ({ availableReplicas }) => availableReplicas);
    return `${available} of ${sum(spec?.templates ?? [], ({ replicas = 1 }) => replicas)} pods are available`;
  }
  const required = (spec?.analyses ?? []).filter(({ requiredForCompletion }) => requiredForCompletion);
  const ends = [
    ...(spec?.duration ? [`for ${spec.duration}`] : []),
    ...(required.length > 0
      ? [`until the end of analysis ${required.map(({ name }) => quoted(name)).join(', ')}`]
      : []),
  ];
  return `it has run since ${status.availableAt}, ${ends.join(' and ') || 'until it is promoted or terminated'}`;
}

/** What keeps a group from its pods or its Service, such as a quota. Its own count of pods is left out. */
function obstacleIn({ status }: Partial<Experiment> = {}): string | undefined {
  return status?.templateStatuses
    ?.filter((group) => group.status === 'Progressing')
    .map(({ message }) => message?.replace(/^\d+ of \d+ pods are available(; )?/, ''))
    .find(Boolean);
}
