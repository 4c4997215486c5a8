import { sleep } from '../../cluster/clock.ts';
import type { Notice } from '../../notifications/triggers.ts';
import type { Variables } from '../../notifications/variables.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { fieldFor, messageOf } from '../../runtime/log.ts';
import { backoffMs } from '../../runtime/runtime.ts';
import { Seats } from '../../runtime/scheduler/seats.ts';
import { holding } from '../../runtime/scheduler/waiting.ts';
import type { Configs } from './configs.ts';
import type { Failure } from './work.ts';

export const MOST_WAITING = 2000;

const [RETRIES, FIRST_WAIT_MS, LONGEST_WAIT_MS] = [8, 1000, 60_000];
/** No retry begins later than this after a notice was handed in. */
const PATIENCE_MS = 600_000;

export interface Delivery {
  notice: Notice;
  variables: Variables;
  /** Once it is not, no attempt begins, and nothing more is reported. */
  isOurs(): boolean;
  /** An attempt has failed, and another will follow. */
  delayed(): void;
  /** It has been sent, or else given up for this reason. A stop ends nothing. */
  ended(failure: string | undefined, seconds: number): void;
}

/** Sends notices beside the passes, and tries again. Those for one recipient go in order, one at a time. */
export class Outbox {
  readonly #dependencies: Dependencies;
  readonly #configs: Configs;
  /** Shared between namespaces, so that one whose server is dead leaves room for the others. */
  readonly #backlog: Seats;
  /** The end of the work for each recipient. */
  readonly #lanes = new Map<string, Promise<void>>();

  constructor(dependencies: Dependencies, configs: Configs) {
    this.#dependencies = dependencies;
    this.#configs = configs;
    this.#backlog = new Seats(dependencies.runtime.clock, MOST_WAITING);
  }

  add(delivery: Delivery): void {
    const { clock, signal, log } = this.#dependencies.runtime;
    const { trigger, selfService, service, recipient } = delivery.notice;
    const { rollout } = delivery.variables;
    const { namespace = '' } = rollout.metadata;
    const leaveBacklog = this.#backlog.tryFor(namespace);
    if (!leaveBacklog) {
      delivery.ended('too many notifications are waiting to be sent', 0);
      return;
    }
    const key = JSON.stringify([namespace, Boolean(selfService), service, recipient]);
    const since = clock.now();
    const done = Promise.resolve(this.#lanes.get(key)).then(async () => {
      const failure = await this.#deliver(delivery, since + PATIENCE_MS);
      leaveBacklog();
      if (this.#lanes.get(key) === done) this.#lanes.delete(key);
      if (!delivery.isOurs()) return;
      if (failure === undefined || !signal.aborted) delivery.ended(failure, (clock.now() - since) / 1000);
      else log.warn({ ...fieldFor(rollout), trigger, service, recipient }, 'stopping with a notification unsent');
    });
    this.#lanes.set(key, done);
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#lanes.values());
  }

  /** Gives the failure, if it ends in one. */
  async #deliver(delivery: Delivery, deadline: number): Promise<string | undefined> {
    const { clock, signal, log } = this.#dependencies.runtime;
    for (let failures = 1; !signal.aborted; failures++) {
      const failure = await this.#attempt(delivery);
      if (!failure?.retry) return failure?.message;
      const { most = RETRIES, firstWaitMs = FIRST_WAIT_MS, longestWaitMs = LONGEST_WAIT_MS, afterMs } = failure.retry;
      const waitMs = Math.max(afterMs, backoffMs(failures, Math.max(firstWaitMs, 100), Math.max(longestWaitMs, 100)));
      if (failures > most || clock.now() + waitMs > deadline) return failure.message;
      log.debug({ service: delivery.notice.service, error: failure.message }, 'notification will be tried again');
      delivery.delayed();
      await sleep(clock, waitMs, signal);
    }
    return 'the controller stopped';
  }

  async #attempt({ notice, variables, isOurs }: Delivery): Promise<Failure | undefined> {
    const { scheduler, runtime } = this.#dependencies;
    const seat = scheduler.seat('notifications', variables.rollout.metadata.namespace ?? '');
    try {
      return await holding(seat, runtime.signal, async () =>
        isOurs()
          ? this.#configs.send(notice, variables)
          : { message: 'another controller has the Rollout', retry: undefined },
      );
    } catch (error) {
      // The worker thread has ended, which another call may have caused, or the controller is stopping.
      return { message: messageOf(error), retry: { afterMs: 0 } };
    }
  }
}
