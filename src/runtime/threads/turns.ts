import { setTimeout as delay, setImmediate as nextTurnOfTheLoop } from 'node:timers/promises';

/** A pause of this part of the last turn lets other calls connect, send and read before the thread is busy again. */
const PAUSE_PER_MS = 0.1;

/** A worker thread's side of the turns that the scheduler grants. */
export class Turns {
  #lastMs = 0;

  /**
   * Resolves when the work may begin, and calls `end` once that has given the event loop back. Node delivers one message
   * after another without looking at its sockets, so turns that began with their grants could starve all I/O.
   */
  async begin(end: () => void): Promise<void> {
    const pauseMs = this.#lastMs * PAUSE_PER_MS;
    await (pauseMs >= 1 ? delay(pauseMs) : nextTurnOfTheLoop());
    const began = performance.now();
    setImmediate(() => {
      this.#lastMs = performance.now() - began;
      end();
    });
  }
}
