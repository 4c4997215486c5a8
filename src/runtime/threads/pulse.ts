// What a worker thread shows of itself in shared memory, which the main thread can read even while the worker loops.

import { AsyncResource, createHook, executionAsyncResource } from 'node:async_hooks';
import { readlinkSync } from 'node:fs';

export interface Pulse {
  /** Its one element changes whenever the thread gets on with its work. */
  beats: Int32Array;
  /** Its one element is the number of the call whose code is running or ran last, or 0 for the code of no call. */
  running: Float64Array;
  /** The file in which Linux says what the thread is doing. */
  statFile: string | undefined;
}

const CALL = Symbol('call');

interface Resource {
  [CALL]?: number;
}

/** The worker thread's side. A promise, timer or socket belongs to the call whose code made it. */
export class Heart {
  readonly pulse: Pulse = {
    beats: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
    running: new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT)),
    statFile: ownStatFile(),
  };

  constructor() {
    const { running } = this.pulse;
    const entered: number[] = [];
    const enter = (): void => {
      running[0] = (executionAsyncResource() as Resource)[CALL] ?? 0;
      entered.push(running[0]);
    };
    // AsyncLocalStorage follows calls in the same way, but does not say when it goes from one to another.
    const hook = createHook({
      init(_id, _type, _trigger, resource: Resource) {
        resource[CALL] = entered.at(-1) ?? 0;
      },
      before: enter,
      after() {
        entered.pop();
        // A loop of awaits spends much of its time between callbacks, and must be known by its call there too.
        running[0] = entered.at(-1) ?? (running[0] as number);
      },
    }).enable();
    // A rejection is found to be unhandled only after the code that made it has returned.
    process.on('uncaughtExceptionMonitor', enter);
    process.on('exit', () => hook.disable());
  }

  /** A long line of short calls can keep the watchdog's question waiting, so each call beats too. */
  async during<T>(id: number, work: () => Promise<T>): Promise<T> {
    this.beat();
    try {
      return await Object.assign(new AsyncResource('call'), { [CALL]: id }).runInAsyncScope(work);
    } finally {
      this.beat();
    }
  }

  beat(): void {
    Atomics.add(this.pulse.beats, 0, 1);
  }
}

function ownStatFile(): string | undefined {
  try {
    return `/proc/${readlinkSync('/proc/thread-self')}/stat`;
  } catch {
    return undefined;
  }
}
