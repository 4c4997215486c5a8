// One pass over an AnalysisRun: it takes in the readings, judges, and says what to measure next.

import { type AnalysisRun, isOutcome, type MetricResult, OUTCOMES, type RunStatus } from '../../api/analysis.ts';
import { normalEvent, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { problem, under } from '../../api/checks/problems.ts';
import { describeProblem, type Problem } from '../../api/problem.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import { quoted } from '../../api/words.ts';
import { type Installed, lackingMetricPlugins, NO_PLUGINS } from '../model/plugins.ts';
import { agendaOf, type Item } from './agenda.ts';
import { literalValues, withSettingsFilled } from './arguments.ts';
import { describeOutcome } from './outcome-words.ts';
import { compact, dueAt, pendingOf, type Reading, turnOf, withReading } from './results.ts';
import { type Verdict, verdictOn, verdictWhenCutShort } from './verdict.ts';

export interface RunSnapshot {
  now: number;
  /** As stored, and so not yet known to be valid. */
  run: AnalysisRun;
  /** Those that this controller has taken and not yet seen stored. */
  readings: readonly Reading[];
  /** The keys of the providers that it has. */
  providers: readonly string[];
  /** Default: none. */
  plugins?: Installed | undefined;
}

/** A metric and where it stands. */
export interface Progress {
  item: Item;
  result: MetricResult;
}

export interface RunDecision {
  status: RunStatus;
  /** They follow a saved status, as does all below. */
  events: RolloutEvent[];
  /** The metrics that go on, each with the time of its next turn. */
  open: (Progress & { dueAt: number })[];
  /** The metrics whose pending measurement is no longer wanted, as they stood before. */
  cancelled: Progress[];
  deleteAt: number | undefined;
}

export function decideRun(snapshot: RunSnapshot): RunDecision {
  const { run, now } = snapshot;
  if (isOutcome(run.status?.phase)) return ended(run, run.status);
  const agenda = agendaOf(run.spec ?? {});
  if ('problems' in agenda) return refused(snapshot, agenda.problems);
  const lacking = lackingProviders(agenda.items, snapshot);
  if (lacking.length > 0) return refused(snapshot, lacking);

  const startedAt = parseTime(run.status?.startedAt) ?? now;
  const progress = agenda.items.map((item) => ({ item, result: advanced(item, snapshot) }));
  const open = progress.filter(({ result }) => !isOutcome(result.phase));
  if (open.length === 0 || run.spec.terminate || worstOf(progress)) return concluded(snapshot, progress);
  return {
    status: { phase: 'Running', startedAt: run.status?.startedAt ?? timestamp(now), ...reportOf(progress) },
    events: metricEvents(run, progress),
    open: open.map((each) => ({ ...each, dueAt: dueAt(each.result, each.item.limits, startedAt) })),
    cancelled: [],
    deleteAt: undefined,
  };
}

function lackingProviders(items: Item[], { providers, plugins = NO_PLUGINS }: RunSnapshot): Problem[] {
  return items.flatMap(({ provider, metric }, i) =>
    providers.includes(provider)
      ? [...under(['spec', 'metrics', i], lackingMetricPlugins(metric, plugins))]
      : [problem(['spec', 'metrics', i, 'provider', provider], 'is not among the providers of this controller')],
  );
}

/** The metric's result with its reading, if there is one for this turn, and with its verdict, if it has reached one. */
function advanced({ name, metric, dryRun, limits, retention }: Item, { run, readings }: RunSnapshot): MetricResult {
  const stored = storedResult(run, name) ?? { name, phase: 'Running', ...(dryRun && { dryRun }) };
  if (isOutcome(stored.phase)) return stored;
  const reading = readings.find(({ metric, turn }) => metric === name && turn === turnOf(stored));
  const result = reading ? withReading(stored, reading, retention) : stored;
  const { phase, message } = reading?.measurement ?? {};
  const conditions = withSettingsFilled(metric, literalValues(run.spec.args));
  const verdict = reading?.final && isOutcome(phase) ? { phase, message } : verdictOn(result, limits, conditions);
  return verdict ? compact({ ...result, ...verdict }) : result;
}

/** Ends the run, and with it any metric that is still open. */
function concluded({ run, now }: RunSnapshot, before: Progress[]): RunDecision {
  const after = before.map((each) => (isOutcome(each.result.phase) ? each : cutShort(each, run, now)));
  // A metric that ended the run is the cause, rather than one that was cut short by it.
  const cause = worstOf(before) ?? worstOf(after);
  const reasons = [
    ...(run.spec.terminate && !worstOf(before) ? ['The run was terminated'] : []),
    ...(cause
      ? [describeOutcome(withSettingsFilled(cause.item.metric, literalValues(run.spec.args)), cause.result)]
      : []),
  ];
  const verdict = { phase: cause?.result.phase ?? 'Successful', message: reasons.join('; ') || undefined } as Verdict;
  const decision = ended(run, { ...finalStatus(run, verdict, now), ...reportOf(after) });
  return {
    ...decision,
    events: [...metricEvents(run, after), runEvent(verdict)],
    cancelled: before.filter(({ result }) => !isOutcome(result.phase) && pendingOf(result)),
  };
}

/** A measurement that is pending is closed without being counted. */
function cutShort({ item, result }: Progress, run: AnalysisRun, now: number): Progress {
  const closed = { phase: 'Inconclusive', message: 'the run ended first', finishedAt: timestamp(now) };
  const measurements = result.measurements?.map((measurement) =>
    measurement.finishedAt ? measurement : compact({ ...measurement, ...closed, resumeAt: undefined }),
  );
  return { item, result: compact({ ...result, ...verdictWhenCutShort(result, item, run), measurements }) };
}

function refused({ run, now }: RunSnapshot, problems: Problem[]): RunDecision {
  const message = `The AnalysisRun is invalid: ${problems.map(describeProblem).join('; ')}`;
  const verdict: Verdict = { phase: 'Error', message };
  return { ...ended(run, { ...run.status, ...finalStatus(run, verdict, now) }), events: [runEvent(verdict)] };
}

function finalStatus(run: AnalysisRun, verdict: Verdict, now: number): RunStatus {
  return compact({ ...verdict, startedAt: run.status?.startedAt ?? timestamp(now), completedAt: timestamp(now) });
}

function ended({ spec }: AnalysisRun, status: RunStatus): RunDecision {
  const { secondsAfterCompletion, secondsAfterSuccess, secondsAfterFailure } = spec?.ttlStrategy ?? {};
  const particular = { Successful: secondsAfterSuccess, Failed: secondsAfterFailure }[status.phase];
  const seconds = particular ?? secondsAfterCompletion;
  const completedAt = parseTime(status.completedAt);
  const deleteAt = seconds === undefined || completedAt === undefined ? undefined : completedAt + seconds * 1000;
  return { status, events: [], open: [], cancelled: [], deleteAt };
}

/** Of the metrics that count and have ended without success, the first with the gravest outcome. */
function worstOf(progress: Progress[]): Progress | undefined {
  return OUTCOMES.filter((phase) => phase !== 'Successful')
    .reverse()
    .flatMap((phase) => progress.filter(({ item, result }) => !item.dryRun && result.phase === phase))[0];
}

function reportOf(progress: Progress[]): Partial<RunStatus> {
  const summary = (dryRun: boolean): RunStatus['runSummary'] => {
    const phases = progress.filter(({ item }) => item.dryRun === dryRun).map(({ result }) => result.phase);
    const tallies = OUTCOMES.map((phase) => [phase.toLowerCase(), phases.filter((each) => each === phase).length]);
    return compact({ count: phases.length, ...Object.fromEntries(tallies) });
  };
  return {
    metricResults: progress.map(({ result }) => result),
    runSummary: summary(false),
    dryRunSummary: summary(true),
  };
}

function storedResult({ status }: AnalysisRun, name: string): MetricResult | undefined {
  return status?.metricResults?.find((result) => result.name === name);
}

function describe({ name, phase, message, dryRun }: MetricResult): string {
  return `${dryRun ? 'Dry-run metric' : 'Metric'} ${quoted(name)} ended ${phase}${message ? `: ${message}` : ''}`;
}

function metricEvents(run: AnalysisRun, progress: Progress[]): RolloutEvent[] {
  return progress
    .filter(({ result }) => isOutcome(result.phase) && !isOutcome(storedResult(run, result.name)?.phase))
    .map(({ result }) => eventFor('Metric', result.phase, describe(result)));
}

function runEvent({ phase, message }: Verdict): RolloutEvent {
  return eventFor('AnalysisRun', phase, `The analysis ended ${phase}${message ? `: ${message}` : ''}`);
}

function eventFor(subject: string, phase: string, message: string): RolloutEvent {
  return (phase === 'Failed' || phase === 'Error' ? warningEvent : normalEvent)(subject + phase, message);
}
