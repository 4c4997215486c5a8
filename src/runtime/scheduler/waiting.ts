// What the scheduler's limits have in common. They call back, since a promise and a signal for each wait would cost every pass.

import { memoise } from '../../api/memoise.ts';

/** Gives back what was granted, or stops waiting for it. Calling it again does nothing. */
export type Release = () => void;

/** Asks for something, and calls back once it has been granted, which may be at once. */
export type Ask = (granted: () => void) => Release;

/** One namespace's part of something that is limited. */
export interface Usage {
  namespace: string;
  held: number;
  waiting: number;
  /** When the longest wait began. */
  since: number | undefined;
}

/** Asks for each when the one before has been granted, and holds them all until the end. */
export function inOrder(asks: readonly Ask[]): Ask {
  return (granted) => {
    const releases: Release[] = [];
    let asked = 0;
    let isReleased = false;
    const next = (): void => {
      // Giving back the first may let the second be granted before that has been withdrawn.
      if (isReleased) return;
      const ask = asks[asked++];
      if (ask) releases.push(ask(next));
      else granted();
    };
    next();
    return () => {
      isReleased = true;
      for (const release of releases.splice(0)) release();
    };
  };
}

/** A signal searches its listeners whenever one is added or removed, and thousands of events may be waiting. So all share one. */
const waitingOn = memoise((signal: AbortSignal) => {
  const waiting = new Set<() => void>();
  signal.addEventListener('abort', () => {
    for (const giveUp of waiting) giveUp();
    waiting.clear();
  });
  return waiting;
});

/** Rejects, and holds nothing, if the signal aborts first. */
export function grant(ask: Ask, signal: AbortSignal): Promise<Release> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let isGranted = false;
    let waiting: Set<() => void> | undefined;
    const giveUp = (): void => {
      release();
      reject(signal.reason);
    };
    const release = ask(() => {
      isGranted = true;
      waiting?.delete(giveUp);
      resolve(() => release());
    });
    if (!isGranted) waiting = waitingOn(signal).add(giveUp);
  });
}

/** Does the work once it has been granted, and holds what it was granted for that long. */
export async function holding<T>(ask: Ask, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const release = await grant(ask, signal);
  try {
    return await work();
  } finally {
    release();
  }
}

/** Lets all who have joined go together. The first to join starts the wait. */
export class Batch {
  readonly #wait: Ask;
  readonly #members = new Set<() => void>();
  #cancel: Release | undefined;

  constructor(wait: Ask) {
    this.#wait = wait;
  }

  readonly join: Ask = (granted) => {
    this.#members.add(granted);
    this.#cancel ??= this.#wait(() => this.#go());
    return () => {
      if (!this.#members.delete(granted) || this.#members.size > 0) return;
      this.#cancel?.();
      this.#cancel = undefined;
    };
  };

  #go(): void {
    this.#cancel = undefined;
    for (const granted of [...this.#members]) if (this.#members.delete(granted)) granted();
  }
}
