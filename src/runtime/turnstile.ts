// Kubernetes' ReplicaSet controller works first come, first served. Handing it a whole fleet's changes at once would make none
// of them quicker, and an abort's pods would queue behind them all. So the line forms here, where an abort can pass it.
import { REPLICA_SET } from '../api/kinds.ts';
import type { ReplicaSet } from '../api/objects.ts';
import type { Clock } from '../cluster/clock.ts';
import type { Snapshot } from '../core/model/snapshot.ts';
import type { Decision } from '../core/report/decision.ts';
import { isMereStep } from './urgency.ts';

/** Kubernetes' own default is five workers, which these keep busy. */
const PLACES = 6;
/** So that the line still moves when Kubernetes does not, or the watch on it lags. */
const LONGEST_STAY_MS = 2000;

/** Lets a few updates at a time change their ReplicaSets. Each stays inside until Kubernetes has acted on the change. */
export class Turnstile {
  readonly #clock: Clock;
  readonly #wake: (key: string) => void;
  readonly #inside = new Map<string, { barged: boolean; cancelExpiry(): void }>();
  readonly #line = new Set<string>();
  /** Woken, but yet to get a pass. Their turn stands, even if a long queue outlasts their stay. */
  readonly #called = new Set<string>();

  constructor(clock: Clock, wake: (key: string) => void) {
    this.#clock = clock;
    this.#wake = wake;
  }

  /** One that is held back keeps its place in the line, and is woken once it is inside. */
  holdsBack(key: string, snapshot: Snapshot, decision: Decision, urgent: boolean): boolean {
    const wasCalled = this.#called.delete(key);
    const resizes = decision.chains.some((chain) => chain.some(({ ref }) => ref.kind === REPLICA_SET));
    if (!resizes && (snapshot.children as ReplicaSet[]).every(isObserved)) this.leave(key);
    else if (!resizes) this.#line.delete(key);
    if (!resizes || this.#inside.has(key)) return false;
    const barges = urgent || !isMereStep(snapshot, decision);
    if (barges || wasCalled || this.#hasRoom()) this.#admit(key, barges);
    else this.#line.add(key);
    return !this.#inside.has(key);
  }

  leave(key: string): void {
    this.#line.delete(key);
    this.#called.delete(key);
    this.#vacate(key);
  }

  stop(): void {
    this.#line.clear();
    for (const key of this.#inside.keys()) this.leave(key);
  }

  #vacate(key: string): void {
    this.#inside.get(key)?.cancelExpiry();
    this.#inside.delete(key);
    for (const next of this.#line) {
      if (!this.#hasRoom()) return;
      this.#admit(next, false);
      this.#called.add(next);
      this.#wake(next);
    }
  }

  /** Those that barge in slow the line, but never stop it. */
  #hasRoom(): boolean {
    return this.#inside.size < PLACES || [...this.#inside.values()].every(({ barged }) => barged);
  }

  #admit(key: string, barged: boolean): void {
    this.#line.delete(key);
    this.#inside.set(key, { barged, cancelExpiry: this.#clock.after(LONGEST_STAY_MS, () => this.#vacate(key)) });
  }
}

function isObserved({ metadata, status }: ReplicaSet): boolean {
  return (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);
}
