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
  'StatefulSet',
  'DaemonSet',
  'ControllerRevision',
  'Node',
  'PodDisruptionBudget',
  'Event',
  'Lease',
  'RolloutPolicy',
  'ConfigMap',
  'Secret',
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
  /** What mends each fault that is in the cluster's objects, and so comes and goes with a restore of etcd. */
  #damages = new Set<Span & { mend(): void }>();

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
    const damage = { forMs, stays, mend };
    this.#damages.add(damage);
    if (!stays) this.endAfter(forMs, () => this.#damages.delete(damage) && mend());
  }

  /** Whether a fault has stayed into the calm. */
  get hasDamage(): boolean {
    return this.#damages.size > 0;
  }

  mendAll(): void {
    for (const damage of [...this.#damages]) if (this.#damages.delete(damage)) damage.mend();
  }

  /** The result goes back to the faults that the objects have now. */
  snapshot(): () => void {
    const damages = [...this.#damages];
    return () => {
      this.#damages = new Set();
      for (const damage of damages) this.mendAfter(damage, damage.mend);
    };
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
