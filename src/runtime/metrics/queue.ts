import { Counter, exponentialBuckets, Gauge, Histogram, type Registry } from 'prom-client';
import { type Ref, refKey } from '../../api/kinds.ts';
import type { Clock } from '../../cluster/clock.ts';

type Entries = Map<string, { ref: Ref; since: number }>;

const NAMES = ['Rollouts', 'AnalysisRuns', 'Experiments', 'Services'];

/** Kubernetes' usual `workqueue_` series. Serin has one queue, which is reported as one for each kind. */
export class QueueMetrics {
  readonly #clock: Clock;
  readonly #waiting: Entries = new Map();
  readonly #running: Entries = new Map();
  readonly #adds: Counter;
  readonly #retries: Counter;
  readonly #waits: Histogram;
  readonly #work: Histogram;

  constructor(registry: Registry, clock: Clock) {
    this.#clock = clock;
    const named = (
      name: string,
      help: string,
    ): { name: string; help: string; labelNames: string[]; registers: Registry[] } => ({
      name: `workqueue_${name}`,
      help,
      labelNames: ['name'],
      registers: [registry],
    });
    const buckets = exponentialBuckets(0.001, 10, 6);
    this.#adds = new Counter(
      named('adds_total', 'Reconciles that were asked for. name is Rollouts, AnalysisRuns, Experiments or Services.'),
    );
    this.#retries = new Counter(named('retries_total', 'Reconciles that failed, and will be tried again.'));
    this.#waits = new Histogram({
      ...named('queue_duration_seconds', 'How long reconciles waited to begin.'),
      buckets,
    });
    this.#work = new Histogram({ ...named('work_duration_seconds', 'How long reconciles took.'), buckets });
    for (const name of NAMES) for (const counter of [this.#adds, this.#retries]) counter.inc({ name }, 0);

    const gauge = (title: string, help: string, entries: Entries, fold: (sum: number, age: number) => number): Gauge =>
      new Gauge({
        ...named(title, help),
        collect() {
          for (const name of NAMES) {
            const ages = [...entries.values()]
              .filter((each) => nameOf(each.ref) === name)
              .map(({ since }) => clock.now() - since);
            this.set(
              { name },
              ages.reduce((sum, ms) => fold(sum, ms / 1000), 0),
            );
          }
        },
      });
    gauge('depth', 'Reconciles that are waiting to begin.', this.#waiting, (sum) => sum + 1);
    gauge(
      'unfinished_work_seconds',
      'The ages of the reconciles under way, summed.',
      this.#running,
      (sum, age) => sum + age,
    );
    gauge('longest_running_processor_seconds', 'The age of the oldest reconcile under way.', this.#running, Math.max);
  }

  queued(ref: Ref): void {
    this.#adds.inc({ name: nameOf(ref) });
    this.#waiting.set(refKey(ref), { ref, since: this.#clock.now() });
  }

  /** The result ends the pass, and gives its length in seconds. */
  passing(ref: Ref): (failed: boolean) => number {
    const [key, name, since] = [refKey(ref), nameOf(ref), this.#clock.now()];
    this.#waits.observe({ name }, (since - (this.#waiting.get(key)?.since ?? since)) / 1000);
    this.#waiting.delete(key);
    this.#running.set(key, { ref, since });
    return (failed) => {
      const seconds = (this.#clock.now() - since) / 1000;
      this.#running.delete(key);
      this.#work.observe({ name }, seconds);
      if (failed) this.#retries.inc({ name });
      return seconds;
    };
  }

  /** The other passes will never begin, since their controller has stopped. */
  keepWaiting(isKept: (ref: Ref) => boolean): void {
    for (const [key, { ref }] of this.#waiting) if (!isKept(ref)) this.#waiting.delete(key);
  }
}

function nameOf({ kind }: Ref): string {
  return `${kind.kind}s`;
}
