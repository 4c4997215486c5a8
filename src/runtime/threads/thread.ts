import { Worker } from 'node:worker_threads';
import type { BirpcReturn } from 'birpc';
import { messageOf } from '../log.ts';
import type { Resource, Scheduler } from '../scheduler/scheduler.ts';
import { grant, type Release } from '../scheduler/waiting.ts';
import type { Callee, Caller, Functions } from './calls.ts';
import { channelTo, type MainSide, type WorkerSide } from './channel.ts';

/** A call that is under way, and what it holds of the scheduler's. */
interface Call extends Caller {
  endTurn?: Release;
  giveRoomBack?: Release;
}

interface Running {
  worker: Worker;
  channel: BirpcReturn<WorkerSide, MainSide>;
}

export interface Program {
  /** A module that calls `serve`. */
  entry: URL;
  /** Its `workerData`. */
  data: unknown;
}

/** The thread ended before the call did, which need not be that call's fault. */
export class ThreadEnded extends Error {}

/**
 * V8 sizes a heap by the machine's memory, and would let garbage pile up far past a pod's limit. The largest reply that is
 * allowed takes about 100 MiB while it is parsed.
 */
const LIMITS = { maxOldGenerationSizeMb: 256, maxYoungGenerationSizeMb: 12 };

/** Runs functions on a worker thread, which starts with the first call, and again after it has ended. */
export class Thread<F extends Functions> implements Callee<F> {
  readonly #scheduler: Scheduler;
  readonly #program: Program;
  readonly #calls = new Map<number, Call>();
  #running: Running | undefined;
  #lastId = 0;

  constructor(scheduler: Scheduler, program: Program) {
    this.#scheduler = scheduler;
    this.#program = program;
  }

  call<Name extends keyof F & string>(name: Name, input: Parameters<F[Name]>[0], caller: Caller): ReturnType<F[Name]> {
    return this.#call(name, input, caller) as ReturnType<F[Name]>;
  }

  async #call(name: string, input: unknown, caller: Caller): Promise<unknown> {
    caller.signal.throwIfAborted();
    this.#running ??= this.#start();
    const { worker, channel } = this.#running;
    const id = ++this.#lastId;
    const ended = new AbortController();
    const call: Call = { ...caller, signal: ended.signal };
    const abort = (): void => void (channel.$closed || channel.abort.asEvent(id));
    caller.signal.addEventListener('abort', abort);
    this.#calls.set(id, call);
    worker.ref();
    try {
      return await channel.call(id, name, input);
    } finally {
      caller.signal.removeEventListener('abort', abort);
      this.#calls.delete(id);
      ended.abort(CALL_ENDED);
      call.endTurn?.();
      call.giveRoomBack?.();
      // An idle thread must not keep the process alive.
      if (this.#calls.size === 0) this.#running?.worker.unref();
    }
  }

  #start(): Running {
    const { entry, data } = this.#program;
    const worker = new Worker(entry, { workerData: data, resourceLimits: LIMITS });
    const channel = channelTo<WorkerSide, MainSide>(worker, {
      request: (id, verb, args) => {
        const { cluster } = this.#callOf(id);
        return Reflect.apply(cluster[verb], cluster, args);
      },
      takeTurn: (id) => this.#hold(id, 'worker_thread', 'endTurn'),
      endTurn: (id) => this.#calls.get(id)?.endTurn?.(),
      takeRoom: (id) => this.#hold(id, 'large_replies', 'giveRoomBack'),
    });
    let cause = 'it exited';
    worker.on('error', (error) => {
      cause = messageOf(error);
    });
    worker.on('exit', () => {
      this.#running = undefined;
      channel.$close(new ThreadEnded(`the worker thread ended: ${cause}`));
    });
    return { worker, channel };
  }

  async #hold(id: number, resource: Resource, as: 'endTurn' | 'giveRoomBack'): Promise<void> {
    const call = this.#callOf(id);
    const release = await grant(this.#scheduler.seat(resource, call.namespace), call.signal);
    if (call.signal.aborted) release();
    else call[as] = release;
  }

  #callOf(id: number): Call {
    const call = this.#calls.get(id);
    if (!call) throw CALL_ENDED;
    return call;
  }
}

const CALL_ENDED = new Error('the call has ended');
