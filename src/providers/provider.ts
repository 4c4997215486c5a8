import type { AnalysisRun, Measurement, Metric } from '../api/analysis.ts';
import type { Problem } from '../api/problem.ts';
import type { Clock } from '../cluster/clock.ts';
import type { Cluster } from '../cluster/port.ts';
import type { Observation } from '../core/analysis/observation.ts';
import type { Pace } from '../http/pace.ts';

/** A source of measurements. It keeps nothing between calls that it could not do without. */
export interface Provider {
  /**
   * Takes a measurement, or looks again at one that is pending. A controller that is killed calls it again with the same
   * task, so whatever it starts must be named after `task.serial`. To throw is to report an error, in the error's message.
   * Once the call has used a secret, only the error's `safeMessage` is stored, which must have no text from a reply.
   */
  measure(task: Task, tools: Tools): Promise<Observation>;
  /** Ends a pending measurement that is no longer wanted. */
  cancel?(task: Task, tools: Tools): Promise<void>;
  /**
   * The settings with which no measurement could be taken, by paths that start at the metric. It is pure, and is given
   * the metric as written, so it must not judge a field that still has a placeholder.
   */
  check?(metric: Metric): Problem[];
}

/** By the key under a metric's `provider`. */
export type Providers = Readonly<Record<string, Provider>>;

export interface Task {
  /** As stored. */
  run: AnalysisRun;
  /** With its arguments filled in, secret ones too. */
  metric: Metric;
  /** The measurement's number among the metric's, from 1. */
  serial: number;
  pending: Measurement | undefined;
  /** The metric's `metadata`, with the `state` of every earlier observation. */
  state: Readonly<Record<string, string>>;
}

export interface Tools {
  cluster: Cluster;
  clock: Clock;
  /** Aborts at the time limit, and when the measurement is no longer wanted. */
  signal: AbortSignal;
  /**
   * A Secret's decoded data, concealed from then on but for the `plain` keys. Undefined if there is no such Secret. In the
   * controller's namespace, it rejects unless the name is the provider's default or the Secret has the label of a profile.
   */
  secret(
    name: string,
    from: 'run' | 'controller',
    plain?: readonly string[],
  ): Promise<Record<string, string> | undefined>;
  /** Keeps a credential, such as a token, and any text from a reply, out of whatever is stored or logged of this call. */
  conceal(secret: string): void;
  /** Lets other namespaces' calls have their share of the thread. Serin's HTTP client uses it. */
  pace?: Pace;
}
