import { isDeepStrictEqual } from 'node:util';
import { patchOf, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { ROLLOUT, refTo } from '../../api/kinds.ts';
import { diff } from '../../api/merge-patch.ts';
import type { ObjectMeta } from '../../api/objects.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { isObserved } from '../../api/status-format.ts';
import { hasStatus } from '../../cluster/port.ts';
import { versionOf } from '../../cluster/resource-version.ts';
import { bookkeeping } from '../../core/gate/gate.ts';
import { NOTIFIED } from '../../notifications/notified.ts';
import { subscribingAnnotations } from '../../notifications/subscriptions.ts';
import { type Notice, triggerOf } from '../../notifications/triggers.ts';
import type { Variables } from '../../notifications/variables.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import type { Executor } from '../../runtime/executor.ts';
import { fieldFor, messageOf } from '../../runtime/log.ts';
import type { Observer } from '../../runtime/observer.ts';
import type { Outcome } from '../../runtime/queue.ts';
import { Annotation } from './annotation.ts';
import type { Configs } from './configs.ts';
import type { Outbox } from './outbox.ts';
import { type Held, Pending } from './pending.ts';
import { hasOversizedRecord, recordIn, textOf, withRevision } from './record.ts';
import { variablesFrom } from './variables.ts';

export const NOTIFICATION_FAILED = 'NotificationFailed';

/** Between two saves, so that the Rollout's own passes, whose writes these can make conflict, always get through. */
const SAVE_INTERVAL_MS = 1000;
const NEVER = Number.POSITIVE_INFINITY;

/** What all Rollouts' notifiers share. */
export interface Surroundings {
  dependencies: Dependencies;
  configs: Configs;
  outbox: Outbox;
  observer: Observer | undefined;
}

/**
 * Decides one Rollout's notifications. What they are about is saved in the same write as the status, and stays there until it
 * has been sent or given up. Only then does the annotation get an entry.
 */
export class Notifier {
  readonly #surroundings: Surroundings;
  readonly #wake: () => void;
  readonly #pending: Pending;
  readonly #annotation: Annotation;
  /** The last version that it has seen. */
  #rollout: Rollout;
  /** What the Rollout is subscribed to, for as long as `basis` stays the same. It spares storing and examining the rest. */
  #subscribed: { basis: unknown; triggers: Set<string>; hasWhen: boolean } | undefined;
  #saveAt = NEVER;
  #savedAt = -NEVER;
  #told: string[] = [];
  #isReleased = false;

  constructor(rollout: Rollout, surroundings: Surroundings, wake: () => void) {
    const warn = (message: string): void => this.#warn(message);
    this.#surroundings = surroundings;
    this.#wake = wake;
    this.#rollout = rollout;
    this.#pending = new Pending(surroundings.dependencies.runtime.clock, warn);
    this.#annotation = new Annotation(recordIn(rollout)?.lapsed ?? [], warn);
    if (rollout.status?.serin?.notifications) this.#saveWithin(SAVE_INTERVAL_MS);
    this.#pending.adopt(rollout);
    this.#noteStatus();
  }

  get uid(): string | undefined {
    return this.#rollout.metadata.uid;
  }

  get isIdle(): boolean {
    return this.#pending.items.length === 0 && this.#saveAt === NEVER;
  }

  /** Whether the Rollout has all that the next controller needs. */
  get isSaved(): boolean {
    return this.#saveAt === NEVER && !this.#pending.items.some(({ event, isTaken }) => event && !isTaken);
  }

  see(rollout: Rollout): void {
    const isSameStatus = textOf(rollout.status ?? {}) === textOf(this.#rollout.status ?? {});
    this.#rollout = rollout;
    this.#pending.adopt(rollout);
    if (hasOversizedRecord(rollout)) this.#saveWithin(SAVE_INTERVAL_MS);
    // A new spec is about to get a status of its own. Beside the old one, it could make a condition true that never was.
    if (!isSameStatus || isObserved(rollout) || rollout.metadata.deletionTimestamp) this.#noteStatus();
  }

  /** The Rollout is another controller's now, which sends what is in the record. */
  release(): void {
    this.#isReleased = true;
  }

  /** Another config may be the fix for what was given up. */
  reconfigured(): void {
    this.#annotation.endRests(NEVER);
    this.#noteStatus();
  }

  hear(saved: Rollout, event: RolloutEvent): void {
    if (this.#mayCallFor(saved.metadata, event)) this.#pending.addEvent(saved, event);
  }

  /** `next` is the Rollout as it is about to be saved, with these events. */
  statusToSave(next: Rollout, events: readonly RolloutEvent[]): RolloutStatus {
    const wanted = events.filter((event) => this.#mayCallFor(next.metadata, event));
    const notifications = this.#pending.recordFor(next, this.#annotation.lapsed, wanted);
    return { ...next.status, serin: { ...next.status?.serin, notifications } };
  }

  async pass(): Promise<Outcome> {
    const {
      runtime: { clock },
      executor,
    } = this.#surroundings.dependencies;
    if (this.#annotation.endRests(clock.now())) this.#noteStatus();
    for (const item of this.#pending.items.filter(({ isTaken }) => !isTaken)) await this.#take(item);
    const isDue = clock.now() >= Math.max(this.#saveAt, this.#savedAt + SAVE_INTERVAL_MS);
    const failed = isDue && !(await this.save(executor));
    const saveAt = failed ? NEVER : Math.max(this.#saveAt, this.#savedAt + SAVE_INTERVAL_MS);
    return { failed, wakeAt: Math.min(saveAt, this.#annotation.nextRetryAt) };
  }

  /** An annotation that cannot be written does not keep the record from being saved. */
  async save(executor: Executor): Promise<boolean> {
    this.#saveAt = NEVER;
    const saved = [
      await this.#tried(() => this.#saveAnnotation(executor)),
      await this.#tried(() => this.#saveRecord(executor)),
    ];
    if (saved.includes(false)) this.#saveWithin(0);
    this.#saveAt = Math.min(this.#saveAt, this.#annotation.rewriteAt);
    return !saved.includes(false);
  }

  /** The outbox logs the notices that it has. */
  logUnsent(): void {
    const { log } = this.#surroundings.dependencies.runtime;
    for (const { event } of this.#pending.items.filter(({ isTaken }) => !isTaken))
      if (event && this.#mayCallFor(this.#rollout.metadata, event))
        log.warn(
          { ...fieldFor(this.#rollout), trigger: triggerOf(event.reason) },
          'stopping with a notification unsent',
        );
  }

  /** Without a status, as after a restore from a backup, every condition would lapse, and then be sent again. */
  #noteStatus(): void {
    if (this.#rollout.status?.phase && this.#mayCallFor(this.#rollout.metadata)) this.#pending.addStatus(this.#rollout);
  }

  /** False only if the event, or without one a change of status, is known to call for no notification. */
  #mayCallFor(metadata: ObjectMeta, event?: RolloutEvent): boolean {
    if (!this.#surroundings.configs.mayServe(metadata)) return false;
    const subscribed = this.#subscribed;
    if (!subscribed || !isDeepStrictEqual(subscribed.basis, this.#basisOf(metadata))) return true;
    return event ? subscribed.triggers.has(triggerOf(event.reason)) : subscribed.hasWhen;
  }

  #basisOf(metadata: ObjectMeta): unknown {
    const configs = this.#surroundings.configs.versionFor(metadata.namespace ?? '');
    return [configs, metadata.labels, subscribingAnnotations(metadata)];
  }

  async #take(item: Held): Promise<void> {
    // A later version may have replaced it while an earlier item was examined.
    if (!this.#pending.items.includes(item)) return;
    const rollout = withRevision(item.rollout, item.revision);
    const variables = variablesFrom(this.#surroundings.dependencies.cache, rollout, item.event ?? null);
    item.isTaken = true;
    try {
      this.#pending.keep(item, item.notices ?? (await this.#examine(variables)));
    } catch (error) {
      item.isTaken = false;
      throw error;
    }
    // Most are sent at once, and then one write does for both.
    this.#saveWithin(SAVE_INTERVAL_MS);
    for (const notice of item.notices ?? []) {
      this.#surroundings.outbox.add({
        notice,
        variables,
        isOurs: () => !this.#isReleased,
        delayed: () => this.#saveSoon(),
        ended: (failure, seconds) => this.#ended(item, notice, failure, seconds),
      });
    }
  }

  async #examine(variables: Variables): Promise<Notice[]> {
    const { configs, dependencies } = this.#surroundings;
    const { rollout, event } = variables;
    if (!this.#mayCallFor(rollout.metadata, event ?? undefined)) return [];
    const basis = this.#basisOf(rollout.metadata);
    const found = await configs.examine(variables);
    this.#subscribed = { basis, triggers: new Set(found.triggers), hasWhen: found.hasWhen };
    // Each problem is told once, for as long as it lasts.
    for (const problem of found.unserved) if (!this.#told.includes(problem)) this.#warn(problem);
    this.#told = event ? [...new Set([...this.#told, ...found.unserved])] : found.unserved;
    // Fields come and go in a status, so a condition that cannot be evaluated is everyday.
    for (const problem of found.problems)
      dependencies.runtime.log.debug({ ...fieldFor(rollout), problem }, 'a trigger cannot be evaluated');
    const [{ metadata }, waiting] = [this.#rollout, this.#pending.notices];
    if (!event) this.#annotation.follow(metadata, found, waiting);
    return this.#annotation.unsent(metadata, found.due, waiting, event !== null);
  }

  #ended(item: Held, notice: Notice, failure: string | undefined, seconds: number): void {
    const { dependencies, observer } = this.#surroundings;
    const { clock, log } = dependencies.runtime;
    const { trigger, service, recipient } = notice;
    const { rollout, event = null } = item;
    observer?.notified(refTo(ROLLOUT, rollout), { event, failed: failure !== undefined, seconds });
    if (failure === undefined) {
      log.info({ ...fieldFor(rollout), trigger, service, recipient }, 'notification sent');
      this.#annotation.sent(notice, clock.now());
    } else {
      this.#warn(`${trigger} was not sent to ${service}${recipient && `:${recipient}`}: ${failure}`);
      this.#annotation.gaveUp(notice, clock.now());
    }
    this.#pending.keep(item, item.notices?.filter((each) => each !== notice) ?? []);
    this.#saveSoon();
  }

  #saveWithin(ms: number): void {
    const { clock } = this.#surroundings.dependencies.runtime;
    this.#saveAt = Math.min(this.#saveAt, clock.now() + ms);
  }

  #saveSoon(): void {
    this.#saveWithin(0);
    this.#wake();
  }

  async #saveAnnotation(executor: Executor): Promise<void> {
    const { runtime } = this.#surroundings.dependencies;
    const rollout = this.#rollout;
    await this.#annotation.save(rollout.metadata, runtime.clock.now(), async (value) => {
      const patch = { metadata: { annotations: { [NOTIFIED]: value } } };
      await executor.write(bookkeeping(patchOf(refTo(ROLLOUT, rollout), rollout, patch)));
      this.#savedAt = runtime.clock.now();
      // The answer has gone into the cache, and from there to `see`.
      return this.#rollout.metadata;
    });
  }

  async #saveRecord(executor: Executor): Promise<void> {
    const { runtime } = this.#surroundings.dependencies;
    const rollout = this.#rollout;
    // A status without Serin's record is another controller's, and must go on looking so until a pass has taken it over.
    if (!rollout.status?.serin) return;
    const patch = diff(rollout.status, this.statusToSave(rollout, []));
    if (!patch) return;
    await executor.saveStatus(refTo(ROLLOUT, rollout), patch, versionOf(rollout));
    this.#savedAt = runtime.clock.now();
  }

  async #tried(write: () => Promise<void>): Promise<boolean> {
    const { log, signal } = this.#surroundings.dependencies.runtime;
    try {
      await write();
      return true;
    } catch (error) {
      const fields = { ...fieldFor(this.#rollout), error: messageOf(error) };
      log[signal.aborted || hasStatus(error, 404, 409) ? 'debug' : 'warn'](fields, 'cannot record notifications');
      return false;
    }
  }

  #warn(message: string): void {
    this.#surroundings.dependencies.recorder.record(this.#rollout, warningEvent(NOTIFICATION_FAILED, message));
  }
}
