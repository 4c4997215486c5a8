import pLimit from 'p-limit';
import type { AnalysisRun } from '../../api/analysis.ts';
import type { Item } from '../../core/analysis/agenda.ts';
import type { Progress } from '../../core/analysis/decide.ts';
import { type Reading, turnOf } from '../../core/analysis/results.ts';
import { metricPluginsOf } from '../../core/model/plugins.ts';
import type { Provider } from '../../providers/provider.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { fieldFor, messageOf } from '../../runtime/log.ts';
import { holding, inOrder } from '../../runtime/scheduler/waiting.ts';
import { type Callee, type Caller, onThisThread } from '../../runtime/threads/calls.ts';
import { despiteOthers } from '../../runtime/threads/ended.ts';
import { type Errand, errandOf, isLarge } from './errand.ts';
import { errorReading, type Measuring, measuringWith } from './measure.ts';

/** By the key under a metric's `provider`: a provider to call on this thread, or the thread that has it. */
export type Sources = Readonly<Record<string, Provider | Callee<Measuring>>>;

/** What all runs measure with. */
export interface Instruments {
  providers: Sources;
  /** The controller's own. */
  namespace: string;
}

interface Call {
  turn: string;
  stop: AbortController;
  reading?: Reading;
}

/** Few, so that a run whose source hangs leaves room for the other runs of its namespace. */
const CALLS_PER_RUN = 8;

/** Takes one run's measurements beside its passes, and holds each reading until the status has it. */
export class Measurer {
  readonly #dependencies: Dependencies;
  readonly #instruments: Instruments;
  readonly #onReading: () => void;
  readonly #slots = pLimit(CALLS_PER_RUN);
  /** By the metric's name. */
  readonly #calls = new Map<string, Call>();

  constructor(dependencies: Dependencies, instruments: Instruments, onReading: () => void) {
    this.#dependencies = dependencies;
    this.#instruments = instruments;
    this.#onReading = onReading;
  }

  readings(): Reading[] {
    return [...this.#calls.values()].flatMap(({ reading }) => reading ?? []);
  }

  /** Keeps only the calls that the stored status still awaits. It has taken in the `used` readings. */
  keep(open: readonly Progress[], used: readonly Reading[] = []): void {
    for (const [name, { turn, stop, reading }] of this.#calls) {
      const isAwaited = open.some(({ result }) => result.name === name && turnOf(result) === turn);
      if (isAwaited && !(reading && used.includes(reading))) continue;
      if (!reading) stop.abort();
      this.#calls.delete(name);
    }
  }

  /** False if the metric has a call already. */
  start(run: AnalysisRun, progress: Progress): boolean {
    const { name } = progress.item;
    if (this.#calls.has(name)) return false;
    const call: Call = { turn: turnOf(progress.result), stop: new AbortController() };
    this.#calls.set(name, call);
    void this.#measure(run, progress, call.stop.signal).then((reading) => {
      if (call.stop.signal.aborted) return;
      call.reading = reading;
      const { phase, message } = reading.measurement;
      const level = phase === 'Error' ? 'warn' : 'debug';
      this.#dependencies.runtime.log[level]({ ...fieldFor(run), metric: name, phase, detail: message }, 'measured');
      this.#onReading();
    });
    return true;
  }

  cancel(run: AnalysisRun, progress: Progress): void {
    const { log, signal } = this.#dependencies.runtime;
    const errand = this.#errand(run, progress);
    void this.#inTurn(errand, signal, (callee, caller) => callee.call('cancel', errand, caller))
      .catch(messageOf)
      .then((error) => {
        if (error === undefined || signal.aborted) return;
        log.warn({ ...fieldFor(run), metric: progress.item.name, error }, 'measurement not cancelled');
      });
  }

  #measure(run: AnalysisRun, progress: Progress, signal: AbortSignal): Promise<Reading> {
    const { clock } = this.#dependencies.runtime;
    const [errand, startedAt] = [this.#errand(run, progress), clock.now()];
    return this.#inTurn(errand, signal, (callee, caller) => callee.call('measure', errand, caller)).catch((error) =>
      errorReading(errand, messageOf(error), startedAt, clock.now()),
    );
  }

  #inTurn<T>(
    errand: Errand,
    signal: AbortSignal,
    call: (callee: Callee<Measuring>, caller: Caller) => Promise<T>,
  ): Promise<T> {
    const { runtime, scheduler, clusterFor } = this.#dependencies;
    const { run, item } = errand;
    const { namespace = '', name } = run.metadata;
    const seat = inOrder([
      ...(isLarge(errand) ? [scheduler.seat('large_metrics', namespace)] : []),
      scheduler.metricCall(namespace, [item.provider, ...metricPluginsOf(item.metric)].join('/')),
    ]);
    const caller = { namespace, name, cluster: clusterFor(namespace), signal };
    const onRetry = ({ message }: Error): void =>
      runtime.log.warn({ ...fieldFor(run), metric: item.name, error: message }, 'measurement interrupted');
    const work = (): Promise<T> => despiteOthers(() => call(this.#calleeFor(item), caller), onRetry);
    return this.#slots(() => holding(seat, signal, work));
  }

  #calleeFor({ provider }: Item): Callee<Measuring> {
    const source = this.#instruments.providers[provider] as Sources[string];
    if ('call' in source) return source;
    return onThisThread(
      measuringWith(() => source),
      this.#dependencies.runtime.clock,
    );
  }

  #errand(run: AnalysisRun, progress: Progress): Errand {
    return errandOf(run, progress, this.#instruments.namespace);
  }
}
