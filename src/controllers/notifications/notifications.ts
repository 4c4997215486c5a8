// Tells subscribers of what has been saved. It has a queue of its own, so no pass over a Rollout ever waits for it.

import { type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { ROLLOUT, refTo } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { sleep } from '../../cluster/clock.ts';
import type { Courier } from '../../notifications/courier.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { addressOf, keyOf } from '../../runtime/keys.ts';
import { fieldFor } from '../../runtime/log.ts';
import type { Observer } from '../../runtime/observer.ts';
import { type Outcome, Queue } from '../../runtime/queue.ts';
import { Configs, type Places } from './configs.ts';
import { NOTIFICATION_FAILED, Notifier } from './notifier.ts';
import { type Delivery, Outbox } from './outbox.ts';
import { Pacer } from './pacer.ts';

export interface NotificationSettings extends Places {
  courier: Courier;
  isOurs(rollout: KubeObject): boolean;
  observer?: Observer | undefined;
}

export type StartNotifications = (
  dependencies: Dependencies,
  rest: Omit<NotificationSettings, 'courier' | 'selfService'>,
) => Notifications;

export function notifyingBy(courier: Courier, selfService = false): StartNotifications {
  return (dependencies, rest) => new Notifications(dependencies, { ...rest, courier, selfService });
}

export class Notifications {
  readonly #dependencies: Dependencies;
  readonly #settings: NotificationSettings;
  readonly #configs: Configs;
  readonly #outbox: Outbox;
  readonly #pacer: Pacer;
  readonly #queue: Queue;
  /** By `namespace/name`, and only for Rollouts that some config serves. */
  readonly #notifiers = new Map<string, Notifier>();

  constructor(dependencies: Dependencies, settings: NotificationSettings) {
    const { runtime } = dependencies;
    this.#dependencies = dependencies;
    this.#settings = settings;
    this.#queue = new Queue(runtime, dependencies.scheduler, (key) => this.#pass(key), {
      workers: 'notification_workers',
    });
    this.#pacer = new Pacer(runtime.clock);
    this.#outbox = new Outbox(runtime, settings.courier, this.#pacer, (delivery) => this.#ended(delivery));
    this.#configs = new Configs(runtime, settings, this.#pacer, (namespace) => this.#reconfigured(namespace));
  }

  changed(rollout: KubeObject): void {
    const isKnown = this.#notifiers.has(keyFor(rollout));
    if (isKnown || this.#configs.serve(rollout.metadata.namespace)) this.#queue.add(keyFor(rollout));
  }

  /** `subject` is as it was saved with the event. */
  recorded(subject: KubeObject, event: RolloutEvent): void {
    if (subject.kind !== ROLLOUT.kind || event.reason === NOTIFICATION_FAILED) return;
    if (this.#configs.areListed && !this.#configs.serve(subject.metadata.namespace)) return;
    this.#notifierOf(subject).hear(subject, event);
    this.#queue.add(keyFor(subject));
  }

  async stopped(): Promise<void> {
    await Promise.all([this.#queue.stopped(), this.#configs.stopped(), this.#outbox.stopped()]);
  }

  #reconfigured(namespace: string | undefined): void {
    for (const rollout of this.#dependencies.cache.known(ROLLOUT))
      if (namespace === undefined || rollout.metadata.namespace === namespace) this.changed(rollout);
  }

  async #pass(key: string): Promise<Outcome> {
    if (!this.#configs.areListed) return {};
    const { clock } = this.#dependencies.runtime;
    // Most passes do no I/O, so a new config would otherwise hold the event loop for all the Rollouts in one go.
    await sleep(clock, 0);
    const { namespace, name } = addressOf(key);
    const restMs = this.#pacer.restMs(namespace);
    if (restMs > 0) return { wakeAt: clock.now() + restMs };
    const rollout = this.#dependencies.cache.get({ kind: ROLLOUT, namespace, name });
    const sources = this.#configs.for(namespace);
    if (rollout && this.#settings.isOurs(rollout) && sources.length > 0)
      return this.#notifierOf(rollout).pass(rollout, sources);
    this.#notifiers.delete(key);
    return {};
  }

  #notifierOf(rollout: KubeObject): Notifier {
    const known = this.#notifiers.get(keyFor(rollout));
    if (known && known.uid === rollout.metadata.uid) return known;
    const notifier = new Notifier(rollout.metadata.uid, this.#dependencies, this.#outbox, this.#pacer);
    this.#notifiers.set(keyFor(rollout), notifier);
    return notifier;
  }

  #ended({ notice, failure, seconds }: Delivery): void {
    const { trigger, service, recipient, variables } = notice;
    const { rollout, event } = variables;
    this.#settings.observer?.notified(refTo(ROLLOUT, rollout), { event, failed: failure !== undefined, seconds });
    if (failure === undefined) {
      this.#dependencies.runtime.log.info({ ...fieldFor(rollout), trigger, service, recipient }, 'notification sent');
      return;
    }
    const message = `${trigger} was not sent to ${service}${recipient && `:${recipient}`}: ${failure}`;
    this.#dependencies.recorder.record(rollout, warningEvent(NOTIFICATION_FAILED, message));
    const notifier = this.#notifiers.get(keyFor(rollout));
    if (!notifier || notifier.uid !== rollout.metadata.uid || !notice.key) return;
    notifier.gaveUp(notice);
    this.#queue.add(keyFor(rollout));
  }
}

function keyFor({ metadata: { namespace, name } }: KubeObject): string {
  return keyOf({ kind: ROLLOUT.kind, namespace, name });
}
