import type { Clock } from '../../cluster/clock.ts';
import { Scheduler } from '../scheduler/scheduler.ts';
import type { Callee, Caller, Functions } from './calls.ts';
import type { Ending } from './ended.ts';
import { type Program, Thread } from './thread.ts';

/** Otherwise a namespace could stall the others once with each of its objects. */
const OBJECTS_PER_NAMESPACE = 3;
const IDLE_MS = 60 * 60_000;

/**
 * A program on two threads. An object whose call has ended the first is called on the second from then on, where it can hold
 * up only others that have done the same. Once the second has had no call for an hour, the next call ends it and all go back.
 */
export class Quarantine<F extends Functions> implements Callee<F> {
  readonly #clock: Clock;
  readonly #first: Thread<F>;
  readonly #second: Thread<F>;
  /** The names of the objects, by namespace. */
  readonly #moved = new Map<string, Set<string>>();
  #lastUsedAt = 0;

  /** The second thread has a scheduler of its own, since a seat that they shared would let it hold up the first. */
  constructor(scheduler: Scheduler, clock: Clock, program: Program) {
    const onEnd = (ending: Ending): void => {
      this.#move(ending.culprit);
      program.onEnd?.(ending);
    };
    this.#clock = clock;
    this.#first = new Thread(scheduler, { ...program, onEnd });
    this.#second = new Thread(new Scheduler(clock), program);
  }

  call<Name extends keyof F & string>(name: Name, input: Parameters<F[Name]>[0], caller: Caller): ReturnType<F[Name]> {
    const now = this.#clock.now();
    if (this.#moved.size > 0 && now - this.#lastUsedAt >= IDLE_MS) {
      this.#moved.clear();
      this.#second.stop();
    }
    if (!this.#hasMoved(caller)) return this.#first.call(name, input, caller);
    this.#lastUsedAt = now;
    return this.#second.call(name, input, caller);
  }

  stop(): void {
    this.#first.stop();
    this.#second.stop();
  }

  #hasMoved({ namespace, name = '' }: Caller): boolean {
    const names = this.#moved.get(namespace);
    return names !== undefined && (names.has(name) || names.size >= OBJECTS_PER_NAMESPACE);
  }

  #move(culprit: Ending['culprit']): void {
    if (!culprit?.name) return;
    this.#moved.set(culprit.namespace, (this.#moved.get(culprit.namespace) ?? new Set<string>()).add(culprit.name));
    this.#lastUsedAt = this.#clock.now();
  }
}
