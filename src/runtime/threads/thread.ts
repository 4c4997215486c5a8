import { Worker } from 'node:worker_threads';
import type { BirpcReturn } from 'birpc';
import { messageOf } from '../log.ts';
import type { Resource, Scheduler } from '../scheduler/scheduler.ts';
import { grant, type Release } from '../scheduler/waiting.ts';
import type { Callee, Caller, Functions } from './calls.ts';
import { channelTo, type MainSide, type WorkerSide } from './channel.ts';
import { type Blame, causeOfCrash, type Ending, ThreadEnded } from './ended.ts';
import type { Pulse } from './pulse.ts';
import { Recent } from './recent.ts';
import { Requests } from './requests.ts';
import { watchOver } from './watchdog.ts';

/** A call that is under way, and what it holds of the scheduler's. */
interface Call extends Caller {
  fail(error: ThreadEnded): void;
  endTurn?: Release;
  giveRoomBack?: Release;
}

interface Running {
  worker: Worker;
  channel: BirpcReturn<WorkerSide, MainSide>;
  calls: Map<number, Call>;
  requests: Requests;
  /** From when it has begun to serve. */
  pulse?: Pulse;
  stopWatching?: () => void;
}

export interface Program {
  /** A module that calls `serve`. */
  entry: URL;
  /** Its `workerData`. */
  data: unknown;
  /** For how long it may compute or block without a break. Default: 5 seconds. */
  stallMs?: number | undefined;
  /** V8 would size the heap by the machine's memory, and let garbage pile up far past a pod's limit. Default: 256. */
  heapMiB?: number | undefined;
  /** Told of every end but a `stop`, and before the calls are. */
  onEnd?: ((ending: Ending) => void) | undefined;
}

const HEAP_MIB = 256;
const YOUNG_GENERATION_MIB = 12;
const STALL_MS = 5000;
const CALLERS_REMEMBERED = 1000;

/** Runs functions on a worker thread, which starts with the first call, and again after it has ended. */
export class Thread<F extends Functions> implements Callee<F> {
  readonly #scheduler: Scheduler;
  readonly #program: Program;
  /** A timer can outlast the call that set it. */
  readonly #formerCallers = new Recent<number, Ending['culprit']>(CALLERS_REMEMBERED);
  #running: Running | undefined;
  #lastId = 0;

  constructor(scheduler: Scheduler, program: Program) {
    this.#scheduler = scheduler;
    this.#program = program;
  }

  call<Name extends keyof F & string>(name: Name, input: Parameters<F[Name]>[0], caller: Caller): ReturnType<F[Name]> {
    return this.#call(name, input, caller) as ReturnType<F[Name]>;
  }

  /** Ends the thread, if it is running. The next call starts another. */
  stop(): void {
    if (this.#running) this.#close(this.#running, () => new ThreadEnded('the worker thread was stopped', 'other'));
  }

  async #call(name: string, input: unknown, caller: Caller): Promise<unknown> {
    const { namespace, signal } = caller;
    signal.throwIfAborted();
    this.#running ??= this.#start();
    const { worker, channel, calls, requests } = this.#running;
    const id = ++this.#lastId;
    const ended = new AbortController();
    const abort = (): void => void (channel.$closed || channel.abort.asEvent(id));
    signal.addEventListener('abort', abort);
    requests.note(caller);
    worker.ref();
    try {
      return await new Promise((resolve, fail) => {
        calls.set(id, { ...caller, signal: ended.signal, fail });
        channel.call({ id, namespace }, name, input).then(resolve, fail);
      });
    } finally {
      const call = calls.get(id);
      signal.removeEventListener('abort', abort);
      calls.delete(id);
      this.#formerCallers.set(id, { namespace, name: caller.name });
      ended.abort(CALL_ENDED);
      call?.endTurn?.();
      call?.giveRoomBack?.();
      // An idle thread must not keep the process alive.
      if (calls.size === 0) worker.unref();
    }
  }

  #start(): Running {
    const { entry, data, stallMs = STALL_MS, heapMiB = HEAP_MIB } = this.#program;
    const resourceLimits = { maxOldGenerationSizeMb: heapMiB, maxYoungGenerationSizeMb: YOUNG_GENERATION_MIB };
    const worker = new Worker(entry, { workerData: data, resourceLimits });
    const calls = new Map<number, Call>();
    const requests = new Requests(calls);
    const channel: Running['channel'] = channelTo<WorkerSide, MainSide>(worker, {
      started: (pulse) => {
        if (channel.$closed) return;
        running.pulse = pulse;
        running.stopWatching = watchOver(pulse, stallMs, {
          askForBeat: () => void channel.beat.asEvent(),
          onStall: () => this.#end(running, `it computed for ${stallMs / 1000}s without returning`, true),
        });
      },
      request: (origin, verb, args) => requests.send(origin, verb, args),
      watch: (origin, watchId, args) =>
        requests.watch(origin, watchId, args, (event) => {
          if (!channel.$closed) void channel.watched.asEvent(watchId, event);
        }),
      endWatch: (watchId) => requests.endWatch(watchId),
      takeTurn: (id) => this.#hold(calls.get(id), 'worker_thread', 'endTurn'),
      endTurn: (id) => calls.get(id)?.endTurn?.(),
      takeRoom: (id) => this.#hold(calls.get(id), 'large_replies', 'giveRoomBack'),
    });
    const running: Running = { worker, channel, calls, requests };
    let crash: { thrown: unknown } | undefined;
    worker.on('error', (thrown) => {
      crash = { thrown };
    });
    // Until it serves, it has seen nothing that could be secret.
    worker.on('exit', () => {
      const describe = running.pulse ? causeOfCrash : messageOf;
      // Node may deliver its last messages in this same tick, and an answer among them has yet to settle its call.
      setImmediate(() => this.#end(running, crash ? describe(crash.thrown) : 'it exited', false));
    });
    return running;
  }

  #end(running: Running, cause: string, stalled: boolean): void {
    if (running !== this.#running) return;
    const runningId = running.pulse?.running[0] ?? 0;
    const culprit = running.calls.get(runningId) ?? this.#formerCallers.get(runningId);
    const blameOf = (call: Call): Blame => {
      if (call === culprit) return 'own';
      if (running.calls.has(runningId)) return 'other';
      return culprit && (culprit.namespace !== call.namespace || culprit.name !== call.name) ? 'other' : 'none';
    };
    this.#close(running, (call) => new ThreadEnded(`the worker thread ended: ${cause}`, blameOf(call), stalled));
    this.#program.onEnd?.({ cause, stalled, culprit: culprit && { namespace: culprit.namespace, name: culprit.name } });
  }

  /** It does not wait for the thread to exit, which one that is blocked in a system call cannot do yet. */
  #close({ worker, channel, calls, requests, stopWatching }: Running, errorFor: (call: Call) => ThreadEnded): void {
    this.#running = undefined;
    for (const call of calls.values()) call.fail(errorFor(call));
    stopWatching?.();
    channel.$close();
    requests.endWatches();
    void worker.terminate();
  }

  async #hold(call: Call | undefined, resource: Resource, as: 'endTurn' | 'giveRoomBack'): Promise<void> {
    if (!call) throw CALL_ENDED;
    const release = await grant(this.#scheduler.seat(resource, call.namespace), call.signal);
    if (call.signal.aborted) release();
    else call[as] = release;
  }
}

const CALL_ENDED = new Error('the call has ended');
