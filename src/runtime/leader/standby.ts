// A controller starts before it has a term, so that its cache is warm when it gets one. It writes nothing until then.

import { setMaxListeners } from 'node:events';
import type { Cluster } from '../../cluster/port.ts';
import type { Election } from './election.ts';
import { guarded, type Term } from './term.ts';

/** The next term that this process wins, if it wins one. */
export class NextTerm {
  /** Resolves when it begins. */
  readonly begun: Promise<void>;
  readonly #ending = new AbortController();
  #term: Term | undefined;
  #announce!: () => void;

  constructor() {
    setMaxListeners(0, this.signal);
    this.begun = new Promise((resolve) => {
      this.#announce = resolve;
    });
  }

  /** Aborts when it ends. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  begin(term: Term): void {
    this.#term = term;
    term.signal.addEventListener('abort', () => this.#ending.abort());
    this.#announce();
  }

  writeWindowMs(): number {
    if (!this.#term) throw new Error('this controller does not lead');
    return this.#term.writeWindowMs();
  }

  guard(cluster: Cluster): Cluster {
    return guarded(cluster, this);
  }
}

/**
 * Runs one controller for each term, and starts the next as soon as one has ended. A controller must resolve once `stop` or its
 * term's signal has aborted and its writes have ended.
 */
export function runStandingBy(
  election: Election,
  stop: AbortSignal,
  run: (term: NextTerm) => Promise<void>,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const start = (): { term: NextTerm; ended: Promise<void> } => {
      const term = new NextTerm();
      const ended = run(term);
      ended.catch(reject);
      return { term, ended };
    };
    let controller = start();
    const lead = async (term: Term): Promise<void> => {
      controller.term.begin(term);
      await controller.ended;
      if (!stop.aborted) controller = start();
    };
    election
      .run(lead)
      .then(() => controller.ended)
      .then(resolve, reject);
  });
}
