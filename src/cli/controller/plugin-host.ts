import { reasonOf } from '../../api/plugin-values.ts';
import type { PluginThreads } from '../../controllers/plugins/plugin-calls.ts';
import type { RouterFields } from '../../controllers/plugins/stand-in-router.ts';
import type { Absence } from '../../core/model/plugins.ts';
import type { Entry } from '../../plugins/config.ts';
import { notImported, type Source } from '../../plugins/import.ts';
import { sourceOf, wantedAmong } from '../../plugins/load.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { Scheduler } from '../../runtime/scheduler/scheduler.ts';
import { calledFor, ThreadEnded } from '../../runtime/threads/ended.ts';
import { Quarantine } from '../../runtime/threads/quarantine.ts';
import type { Program } from '../../runtime/threads/thread.ts';
import type { PluginFunctions } from './plugin-thread.ts';

interface Loaded {
  thread: Quarantine<PluginFunctions>;
  /** A router's. */
  fields: RouterFields | undefined;
}

/** The threads of a process's plugins. Its terms and shards share them, so a module is loaded once and keeps its state. */
export class PluginHost {
  readonly #program: Pick<Program, 'entry' | 'stallMs'>;
  readonly #loads = new Map<string, Promise<Loaded>>();

  constructor(program: Pick<Program, 'entry' | 'stallMs'>) {
    this.#program = program;
  }

  /** One that fails is left out, with the reason. The thread of one that is no longer named is ended. */
  async load(entries: readonly Entry[], runtime: Runtime): Promise<PluginThreads> {
    const wanted = wantedAmong(entries);
    const named = new Set<string>();
    const results = await Promise.allSettled(
      wanted.map(async (entry) => {
        const source = sourceOf(entry);
        const key = JSON.stringify(source);
        named.add(key);
        if (!this.#loads.has(key)) this.#loads.set(key, this.#start(source, runtime));
        return this.#loads.get(key) as Promise<Loaded>;
      }),
    );
    // It stays known, since a shard that began earlier may still call it, and that starts it again.
    for (const [key, load] of this.#loads) if (!named.has(key)) void load.then(({ thread }) => thread.stop(), ignore);

    const threads = { routers: new Map(), metrics: new Map(), steps: new Map() };
    const absent: Absence[] = [];
    for (const [index, result] of results.entries()) {
      const { type, name, disabled } = wanted[index] as Entry;
      if (result.status === 'rejected') absent.push({ type, name, disabled, reason: reasonOf(result.reason) });
      else if (type === 'router') threads.routers.set(name, result.value);
      else threads[`${type}s`].set(name, result.value.thread);
    }
    return { threads, absent };
  }

  async #start(source: Source, { cluster, clock, log }: Runtime): Promise<Loaded> {
    const { type, name } = source;
    // The scheduler is its own, so that a plugin which loops holds no seat that anything else waits for.
    const thread = new Quarantine<PluginFunctions>(new Scheduler(clock), clock, {
      ...this.#program,
      data: source,
      onEnd: ({ cause, culprit }) =>
        log.warn({ type, plugin: name, cause, calledFor: calledFor(culprit) }, 'plugin thread ended'),
    });
    // The load outlasts the term that asked for it.
    const caller = { namespace: '', cluster, signal: new AbortController().signal };
    try {
      return { thread, fields: await thread.call('load', undefined, caller) };
    } catch (error) {
      thread.stop();
      throw error instanceof ThreadEnded ? notImported(source.path, error) : error;
    }
  }
}

const ignore = (): void => {};
