// Tells subscribers of what has been saved. It has a queue of its own, so no pass over a Rollout ever waits for it.

import type { RolloutEvent } from '../../api/changes.ts';
import { ROLLOUT, refTo } from '../../api/kinds.ts';
import { diff } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { withinTimeLimit } from '../../cluster/clock.ts';
import type { Cluster } from '../../cluster/port.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { Executor } from '../../runtime/executor.ts';
import { addressOf, keyOf } from '../../runtime/keys.ts';
import { messageOf } from '../../runtime/log.ts';
import type { Observer } from '../../runtime/observer.ts';
import { type Outcome, Queue } from '../../runtime/queue.ts';
import { type Callee, onThisThread } from '../../runtime/threads/calls.ts';
import { Configs, type Places } from './configs.ts';
import { NOTIFICATION_FAILED, Notifier, type Surroundings } from './notifier.ts';
import { Outbox } from './outbox.ts';
import { areVariablesReady } from './variables.ts';
import { type Notifying, notifyingWith, type Sender } from './work.ts';

/** Between looks at whether the cache has finished its lists. */
const LISTING_MS = 250;
/** A stop saves so many Rollouts' deliveries, for so long. What it leaves costs a repeat. */
const [MOST_LAST_SAVES, LAST_SAVES_MS] = [50, 1000];

export interface NotificationSettings extends Places {
  callee: Callee<Notifying>;
  /** Outside the request budget, which refuses everything once the controller is stopping. */
  cluster: Cluster;
  isOurs(rollout: KubeObject): boolean;
  observer?: Observer | undefined;
}

export type StartNotifications = (
  dependencies: Dependencies,
  rest: Omit<NotificationSettings, 'callee' | 'selfService'>,
) => Notifications;

/** By a sender to call on this thread, or by the thread that has one. */
export function notifyingBy(by: Sender | Callee<Notifying>, selfService = false): StartNotifications {
  return (dependencies, rest) => {
    const callee = 'call' in by ? by : onThisThread(notifyingWith(by), dependencies.runtime.clock);
    return new Notifications(dependencies, { ...rest, callee, selfService });
  };
}

export class Notifications {
  readonly #settings: NotificationSettings;
  readonly #surroundings: Surroundings;
  readonly #queue: Queue;
  /** By key, and only for Rollouts that may have a subscription or have something pending. */
  readonly #notifiers = new Map<string, Notifier>();

  constructor(dependencies: Dependencies, settings: NotificationSettings) {
    const { runtime, scheduler } = dependencies;
    this.#settings = settings;
    this.#queue = new Queue(runtime, scheduler, (key) => this.#pass(key), { workers: 'notification_workers' });
    const configs = new Configs(dependencies, settings, settings.callee, (namespace) => this.#reconfigured(namespace));
    const outbox = new Outbox(dependencies, configs);
    this.#surroundings = { dependencies, configs, outbox, observer: settings.observer };
  }

  /** It is told of every version that the cache gets, so that no status passes unseen. */
  changed(rollout: KubeObject): void {
    if (!this.#settings.isOurs(rollout)) this.#release(rollout);
    this.#notifierOf(rollout)?.see(rollout as Rollout);
    if (this.#notifiers.has(keyFor(rollout))) this.#queue.add(keyFor(rollout));
  }

  /** `subject` is as it was saved with the event. */
  recorded(subject: KubeObject, event: RolloutEvent): void {
    const notifier = event.reason === NOTIFICATION_FAILED ? undefined : this.#notifierOf(subject);
    if (!notifier) return;
    notifier.hear(subject as Rollout, event);
    this.#queue.add(keyFor(subject));
  }

  /** The status of `next` with what is pending, if it is to be written in any case and anything may be. */
  statusToSave(stored: KubeObject, next: KubeObject, events: readonly RolloutEvent[]): RolloutStatus | undefined {
    const notifier = this.#notifierOf(stored);
    const { status } = next as Rollout;
    if (!notifier || !status?.serin || !diff(stored.status ?? {}, status)) return undefined;
    return notifier.statusToSave(next as Rollout, events);
  }

  async stopped(): Promise<void> {
    const { configs, outbox } = this.#surroundings;
    await Promise.all([this.#queue.stopped(), configs.stopped()]);
    await outbox.stopped();
    for (const notifier of this.#notifiers.values()) notifier.logUnsent();
    await this.#saveLast();
  }

  /** The next controller would otherwise repeat what was delivered in the last second. */
  async #saveLast(): Promise<void> {
    const { runtime, cache } = this.#surroundings.dependencies;
    const unsaved = [...this.#notifiers.values()].filter(({ isSaved }) => !isSaved).slice(0, MOST_LAST_SAVES);
    if (unsaved.length === 0) return;
    const executor = new Executor({ ...runtime, cluster: this.#settings.cluster }, cache);
    const limit = { clock: runtime.clock, signal: new AbortController().signal };
    await withinTimeLimit(limit, LAST_SAVES_MS, 'the API server did not answer in time', () =>
      Promise.all(unsaved.map((notifier) => notifier.save(executor))),
    ).catch((error) => runtime.log.warn({ error: messageOf(error) }, 'cannot record notifications'));
  }

  /** What a deleted Rollout had waiting is still sent, even if another controller's has taken its name. */
  #release(rollout: KubeObject): void {
    const notifier = this.#notifiers.get(keyFor(rollout));
    if (notifier?.uid === rollout.metadata.uid) notifier?.release();
    this.#notifiers.delete(keyFor(rollout));
  }

  #reconfigured(namespace: string | undefined): void {
    for (const rollout of this.#surroundings.dependencies.cache.known(ROLLOUT)) {
      if (namespace !== undefined && rollout.metadata.namespace !== namespace) continue;
      const notifier = this.#notifierOf(rollout);
      notifier?.reconfigured();
      if (notifier) this.#queue.add(keyFor(rollout));
    }
  }

  async #pass(key: string): Promise<Outcome> {
    const { configs, dependencies } = this.#surroundings;
    const { namespace, name } = addressOf(key);
    const rollout = dependencies.cache.get({ kind: ROLLOUT, namespace, name });
    const notifier = rollout && this.#notifierOf(rollout);
    if (!notifier) {
      this.#notifiers.delete(key);
      return {};
    }
    if (!configs.areListed(namespace)) return {};
    if (!areVariablesReady(dependencies.cache, rollout as Rollout))
      return { wakeAt: dependencies.runtime.clock.now() + LISTING_MS };
    if (configs.mayServe(rollout.metadata)) await configs.read(namespace);
    const outcome = await notifier.pass();
    // If the Rollout has subscribed meanwhile, that change has asked for another pass, which makes another notifier.
    if (notifier.isIdle && !configs.mayServe(rollout.metadata)) this.#notifiers.delete(key);
    return outcome;
  }

  /** A new one starts from the cached Rollout, which `subject` may be behind or ahead of. */
  #notifierOf(subject: KubeObject): Notifier | undefined {
    if (subject.kind !== ROLLOUT.kind || !this.#settings.isOurs(subject)) return undefined;
    const key = keyFor(subject);
    const known = this.#notifiers.get(key);
    if (known && known.uid === subject.metadata.uid) return known;
    const { configs, dependencies } = this.#surroundings;
    if (!configs.mayServe(subject.metadata) && !(subject as Rollout).status?.serin?.notifications) return undefined;
    const rollout = dependencies.cache.get(refTo(ROLLOUT, subject)) as Rollout | undefined;
    if (!rollout || rollout.metadata.uid !== subject.metadata.uid) return undefined;
    const notifier = new Notifier(rollout, this.#surroundings, () => this.#queue.add(key));
    this.#notifiers.set(key, notifier);
    return notifier;
  }
}

function keyFor({ metadata: { namespace, name } }: KubeObject): string {
  return keyOf({ kind: ROLLOUT.kind, namespace, name });
}
