import type { Clock } from '../../src/cluster/clock.ts';
import type { Fault, Kinds, Span } from './case.ts';

export type Lasting = Extract<Fault, { forMs: number }>;
type OfType<T> = Lasting & { type: T };

const OWN_KINDS = [
  'Rollout',
  'ReplicaSet',
  'Service',
  'Pod',
  'Deployment',
  'PodDisruptionBudget',
  'Event',
  'Lease',
  'AnalysisRun',
  'Experiment',
  'AnalysisTemplate',
  'ClusterAnalysisTemplate',
];

export function includesKind(kinds: Kinds, kind: string): boolean {
  return kinds === 'all' || kinds === kind || (kinds === 'routers' && !OWN_KINDS.includes(kind));
}

/** The faults that are in force, and what ends each. */
export class Weather {
  readonly #clock: Clock;
  readonly #reached: Set<string>;
  readonly #faults = new Set<Lasting>();
  readonly #endings = new Set<() => void>();
  /** What mends each fault that stays into the calm. */
  readonly unmended: (() => void)[] = [];

  constructor(clock: Clock, reached: Set<string>) {
    this.#clock = clock;
    this.#reached = reached;
  }

  begin(fault: Lasting): void {
    this.#faults.add(fault);
    this.endAfter(fault.forMs, () => this.#faults.delete(fault));
    // What it delayed last is still on its way for a while.
    if ('byMs' in fault && 'kinds' in fault) this.endAfter(fault.forMs + fault.byMs, () => {});
  }

  endAfter(ms: number, end: () => void): void {
    this.#endings.add(end);
    this.#clock.after(ms, () => this.#endings.delete(end) && end());
  }

  mendAfter({ forMs, stays }: Span, mend: () => void): void {
    if (stays) this.unmended.push(mend);
    else this.endAfter(forMs, mend);
  }

  /** A fault of this type that is in force for the kind. It counts as reached, so ask only when it would bite. */
  strikes<T extends Lasting['type']>(type: T, kind = ''): OfType<T> | undefined {
    for (const fault of this.#faults) {
      if (fault.type !== type || ('kinds' in fault && !includesKind(fault.kinds, kind))) continue;
      this.#reached.add(`fault ${type}`);
      return fault as OfType<T>;
    }
    return undefined;
  }

  get isClear(): boolean {
    return this.#endings.size === 0;
  }
}
