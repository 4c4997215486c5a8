import pLimit, { type LimitFunction } from 'p-limit';
import { sleep } from '../../cluster/clock.ts';
import { hasStatus } from '../../cluster/port.ts';
import { SECRET_NAME } from '../../notifications/config.ts';
import { type Courier, type SecretData, Undelivered, usesSecrets } from '../../notifications/courier.ts';
import type { Notice } from '../../notifications/triggers.ts';
import { messageOf } from '../../runtime/log.ts';
import { backoffMs, type Runtime } from '../../runtime/runtime.ts';
import { Secrets } from '../../runtime/secrets.ts';
import type { Pacer } from './pacer.ts';

export const MOST_WAITING = 2000;
/** So that one namespace's dead server leaves room for the others. */
export const MOST_WAITING_IN_A_NAMESPACE = 500;
const AT_ONCE_IN_A_NAMESPACE = 8;

const [RETRIES, FIRST_WAIT_MS, LONGEST_WAIT_MS] = [8, 1000, 60_000];
/** No retry begins later than this after a notice was handed in. */
const PATIENCE_MS = 600_000;

export interface Delivery {
  notice: Notice;
  /** Why it was given up, if it was. */
  failure: string | undefined;
  seconds: number;
}

/** Sends notices beside the passes, and tries again. Those for one recipient go in order, one at a time. */
export class Outbox {
  readonly #runtime: Runtime;
  readonly #courier: Courier;
  readonly #pacer: Pacer;
  readonly #ended: (delivery: Delivery) => void;
  /** The end of the work for each recipient. */
  readonly #lanes = new Map<string, Promise<void>>();
  readonly #namespaces = new Map<string, { waiting: number; limit: LimitFunction }>();
  #waiting = 0;

  constructor(runtime: Runtime, courier: Courier, pacer: Pacer, ended: (delivery: Delivery) => void) {
    this.#runtime = runtime;
    this.#courier = courier;
    this.#pacer = pacer;
    this.#ended = ended;
  }

  add(notice: Notice): void {
    const { clock, signal } = this.#runtime;
    const { namespace = '' } = notice.variables.rollout.metadata;
    const share = this.#namespaces.get(namespace) ?? { waiting: 0, limit: pLimit(AT_ONCE_IN_A_NAMESPACE) };
    if (this.#waiting >= MOST_WAITING || share.waiting >= MOST_WAITING_IN_A_NAMESPACE) {
      this.#ended({ notice, failure: 'too many notifications are waiting to be sent', seconds: 0 });
      return;
    }
    this.#namespaces.set(namespace, share);
    this.#waiting++;
    share.waiting++;
    const key = JSON.stringify([namespace, notice.source.namespace, notice.service, notice.recipient]);
    const since = clock.now();
    const done = Promise.resolve(this.#lanes.get(key)).then(async () => {
      const failure = await this.#deliver(notice, since + PATIENCE_MS, share.limit);
      this.#waiting--;
      if (--share.waiting === 0) this.#namespaces.delete(namespace);
      if (this.#lanes.get(key) === done) this.#lanes.delete(key);
      if (!signal.aborted) this.#ended({ notice, failure, seconds: (clock.now() - since) / 1000 });
    });
    this.#lanes.set(key, done);
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#lanes.values());
  }

  /** Gives the failure, if it ends in one. */
  async #deliver(notice: Notice, deadline: number, limit: LimitFunction): Promise<string | undefined> {
    const { clock, signal, log } = this.#runtime;
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        await limit(() => this.#attempt(notice));
        return undefined;
      } catch (error) {
        const { message, retry } = error as Undelivered;
        const {
          most = RETRIES,
          firstWaitMs = FIRST_WAIT_MS,
          longestWaitMs = LONGEST_WAIT_MS,
          afterMs = 0,
        } = retry ?? {};
        const waitMs = Math.max(afterMs, backoffMs(failures, Math.max(firstWaitMs, 100), Math.max(longestWaitMs, 100)));
        if (!retry || failures > most || clock.now() + waitMs > deadline) return message;
        log.debug({ service: notice.service, error: message, waitMs }, 'notification will be tried again');
        await sleep(clock, waitMs, signal);
      }
    }
    return 'the controller stopped';
  }

  /** The Secret is read for each attempt, so that a key that was rotated counts at once and none stays in memory. */
  async #attempt(notice: Notice): Promise<void> {
    const order = { ...notice, config: notice.source.config };
    const secrets = usesSecrets(order) ? await this.#secretsIn(notice.source.namespace) : {};
    const { clock, signal } = this.#runtime;
    const { namespace = '' } = notice.variables.rollout.metadata;
    while (!signal.aborted && this.#pacer.restMs(namespace) > 0)
      await sleep(clock, this.#pacer.restMs(namespace), signal);
    if (signal.aborted) return;
    await this.#pacer.timed(namespace, () => this.#courier.send({ ...order, secrets }, this.#runtime));
  }

  async #secretsIn(namespace: string): Promise<SecretData> {
    try {
      const secrets = new Secrets(this.#runtime.cluster, { run: namespace, controller: namespace });
      return (await secrets.whole(SECRET_NAME, 'controller')) ?? {};
    } catch (error) {
      throw new Undelivered(messageOf(error), hasStatus(error, 403) ? undefined : { afterMs: 0 });
    }
  }
}
