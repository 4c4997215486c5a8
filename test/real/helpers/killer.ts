// Kills the controller process, again and again, while it is updating Rollouts.
import { setTimeout as delay } from 'node:timers/promises';
import { ROLLOUT } from '../../../src/api/kinds.ts';
import { isUpdating } from '../../checker/manifest.ts';
import type { Child, Rig } from '../../rig/index.ts';
import type { Random } from '../../simulation/random.ts';

// A pass saves the status and then makes its moves, so a short delay ends it between two writes, and a long one in a wait.
const DELAYS_MS = [0, 0, 2, 5, 10, 20, 50, 100, 300, 1000];
const PATIENCE_MS = 120_000;

export class Killer {
  /** Those that fell during an update, and after that process had made a write. */
  kills = 0;
  /** Any others. */
  misses = 0;
  apiServerRestarts = 0;
  readonly #rig: Rig;
  readonly #random: Random;
  readonly #mostPasses: number;
  #controller: Child;

  /** It strikes within `mostPasses` passes of the last time. */
  constructor(rig: Rig, random: Random, mostPasses: number) {
    this.#mostPasses = mostPasses;
    this.#rig = rig;
    this.#random = random;
    this.#controller = this.#start();
  }

  /** Leaves a controller running. */
  async run(kills: number, apiServerRestarts: number, signal: AbortSignal): Promise<void> {
    while (this.kills < kills) {
      if ((this.apiServerRestarts + 0.5) * kills <= (this.kills + 0.5) * apiServerRestarts) {
        await this.#randomMoment(signal);
        await this.#rig.restartApiServer(this.#random.pick(['SIGKILL', 'SIGKILL', 'SIGTERM']));
        this.apiServerRestarts++;
      }
      await this.#randomMoment(signal);
      await this.#kill();
    }
  }

  #start(): Child {
    return this.#rig.startController({ settleSeconds: 1 });
  }

  async #kill(): Promise<void> {
    const victim = this.#controller;
    const { signal } = await victim.stop('SIGKILL');
    // Nothing ends an update while no controller runs.
    const { items } = await this.#rig.cluster.list<any>(ROLLOUT);
    if (signal === 'SIGKILL' && items.some(isUnderWay) && this.#hasWritten(victim)) this.kills++;
    else this.misses++;
    this.#controller = this.#start();
  }

  #hasWritten(controller: Child): boolean {
    const startedAt = Date.parse(/"time":"([^"]+)"/.exec(controller.logs())?.[1] ?? '');
    return this.#rig
      .writes()
      .some(({ at, resource, code }) => Date.parse(at) > startedAt && resource !== 'events' && code < 300);
  }

  /** Comes soon after one of the controller's next few passes over an update. */
  async #randomMoment(signal: AbortSignal): Promise<void> {
    let passes = this.#random.between(1, this.#mostPasses);
    const delayMs = this.#random.pick(DELAYS_MS);
    const { cluster } = this.#rig;
    const reached = new AbortController();
    const timeout = AbortSignal.timeout(PATIENCE_MS);
    const either = AbortSignal.any([signal, reached.signal, timeout]);
    // Only the controller writes status.serin.
    const memoryOf = (rollout: any) => JSON.stringify(rollout.status?.serin);
    while (!either.aborted) {
      const { items, resourceVersion } = await cluster.list<any>(ROLLOUT);
      const memories = new Map(items.map((rollout) => [rollout.metadata.uid, memoryOf(rollout)]));
      await cluster.watch<any>(ROLLOUT, { resourceVersion, signal: either }, (event) => {
        if (event.type === 'BOOKMARK') return;
        const { object } = event;
        const isNew = memories.get(object.metadata.uid) !== memoryOf(object);
        memories.set(object.metadata.uid, memoryOf(object));
        if (isNew && isUnderWay(object) && --passes === 0) reached.abort();
      });
    }
    signal.throwIfAborted();
    if (timeout.aborted) throw new Error(`The updates have stalled:\n${this.#controller.logs().slice(-3000)}`);
    if (delayMs > 0) await delay(delayMs);
  }
}

/** A first deploy is not an update. */
function isUnderWay({ status }: any): boolean {
  return Boolean(status?.stableRS) && isUpdating(status);
}
