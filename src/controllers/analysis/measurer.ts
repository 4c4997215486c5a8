import pLimit, { type LimitFunction } from 'p-limit';
import type { AnalysisRun } from '../../api/analysis.ts';
import type { Progress } from '../../core/analysis/decide.ts';
import { type Reading, turnOf } from '../../core/analysis/results.ts';
import { metricPluginsOf } from '../../core/model/plugins.ts';
import type { Provider, Providers } from '../../providers/provider.ts';
import { fieldFor } from '../../runtime/log.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { cancel, type Errand, measure } from './measure.ts';

/** What all runs measure with. */
export interface Instruments {
  providers: Providers;
  /** The controller's own. */
  namespace: string;
  /** By provider or plugin, so that one that hangs holds up only its own runs. */
  slots: Map<string, LimitFunction>;
}

interface Call {
  turn: string;
  stop: AbortController;
  reading?: Reading;
}

const CALLS_PER_PROVIDER = 256;
/** Few, so that a run whose source hangs leaves room for the others. */
const CALLS_PER_RUN = 8;

export function instrumentsOf(providers: Providers, namespace: string): Instruments {
  return { providers, namespace, slots: new Map() };
}

/** Takes one run's measurements beside its passes, and holds each reading until the status has it. */
export class Measurer {
  readonly #runtime: Runtime;
  readonly #instruments: Instruments;
  readonly #onReading: () => void;
  readonly #slots = pLimit(CALLS_PER_RUN);
  /** By the metric's name. */
  readonly #calls = new Map<string, Call>();

  constructor(runtime: Runtime, instruments: Instruments, onReading: () => void) {
    this.#runtime = runtime;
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
    void this.#inSlot(progress, () => measure(this.#errand(run, progress, call.stop.signal))).then((reading) => {
      if (call.stop.signal.aborted) return;
      call.reading = reading;
      const { phase, message } = reading.measurement;
      const level = phase === 'Error' ? 'warn' : 'debug';
      this.#runtime.log[level]({ ...fieldFor(run), metric: name, phase, detail: message }, 'measured');
      this.#onReading();
    });
    return true;
  }

  cancel(run: AnalysisRun, progress: Progress): void {
    void this.#inSlot(progress, () => cancel(this.#errand(run, progress, this.#runtime.signal)));
  }

  #inSlot<T>({ item }: Progress, work: () => Promise<T>): Promise<T> {
    const source = [item.provider, ...metricPluginsOf(item.metric)].join('/');
    const shared = this.#instruments.slots.get(source) ?? pLimit(CALLS_PER_PROVIDER);
    this.#instruments.slots.set(source, shared);
    return this.#slots(() => shared(work));
  }

  #errand(run: AnalysisRun, { item, result }: Progress, signal: AbortSignal): Errand {
    const { providers, namespace } = this.#instruments;
    const provider = providers[item.provider] as Provider;
    return { runtime: { ...this.#runtime, signal }, run, item, result, provider, namespace };
  }
}
