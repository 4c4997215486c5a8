import { patchOf, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { ROLLOUT, refTo } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { hasStatus } from '../../cluster/port.ts';
import { bookkeeping } from '../../core/gate/gate.ts';
import { NOTIFIED, type Notified, readNotified, writeNotified } from '../../notifications/notified.ts';
import { servedBy } from '../../notifications/routing.ts';
import { examine, type Findings, type Notice, type Source } from '../../notifications/triggers.ts';
import type { Variables } from '../../notifications/variables.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { fieldFor, messageOf } from '../../runtime/log.ts';
import type { Outcome } from '../../runtime/queue.ts';
import { isAfter, versionOf } from '../../runtime/store.ts';
import type { Outbox } from './outbox.ts';
import type { Pacer } from './pacer.ts';
import { variablesFrom } from './variables.ts';

export const NOTIFICATION_FAILED = 'NotificationFailed';

/** Of events, and of their notices, while the annotation cannot be written. */
const MOST_HELD = 250;
/** Before a condition that still holds is tried again, after its notification was given up. */
const REST_MS = 900_000;

/**
 * Decides one Rollout's notifications. An entry goes into the annotation, under a precondition, before its notification is
 * sent, so no two controllers both send it. It comes out again if the notification is given up.
 */
export class Notifier {
  readonly uid: string | undefined;
  readonly #dependencies: Dependencies;
  readonly #outbox: Outbox;
  readonly #pacer: Pacer;
  #heard: Variables[] = [];
  /** What events have called for, until the annotation is written. */
  #held: Notice[] = [];
  /** The entries of what was given up, until they have been removed. */
  readonly #withdrawn = new Set<string>();
  /** By entry. Another config ends the rest, since it may be the fix. */
  readonly #resting = new Map<string, { until: number; source: Source }>();
  /** The version at which each condition was last sent for having come true. Its event may be heard a moment later. */
  readonly #sentAt = new Map<string, string>();
  #told: string[] = [];

  constructor(uid: string | undefined, dependencies: Dependencies, outbox: Outbox, pacer: Pacer) {
    this.uid = uid;
    this.#dependencies = dependencies;
    this.#outbox = outbox;
    this.#pacer = pacer;
  }

  hear(saved: KubeObject, event: RolloutEvent): void {
    this.#heard = [...this.#heard, variablesFrom(this.#dependencies.cache, saved, event)].slice(-MOST_HELD);
  }

  gaveUp({ key = '', source }: Notice): void {
    this.#withdrawn.add(key);
    this.#resting.set(key, { until: this.#dependencies.runtime.clock.now() + REST_MS, source });
  }

  async pass(rollout: KubeObject, sources: Source[]): Promise<Outcome> {
    const now = this.#dependencies.runtime.clock.now();
    const { namespace = '' } = rollout.metadata;
    const paced = (variables: Variables): Findings =>
      this.#pacer.timed(namespace, () => this.#examine(variables, sources, now));
    const held = [...this.#held];
    while (this.#heard.length > 0 && this.#pacer.restMs(namespace) === 0)
      held.push(...paced(this.#heard.shift() as Variables).due);
    const state = paced(variablesFrom(this.#dependencies.cache, rollout, null));
    this.#forgetWhatLapsed(state, now);

    const before = readNotified(rollout.metadata);
    const withdrawn = [...this.#withdrawn];
    const after = new Map(before);
    for (const key of [...state.lapsed, ...withdrawn]) after.delete(key);
    const due = [...held, ...state.due].filter((notice) => this.#claim(notice, after, state, now));
    const needed = new Set([...due, ...state.due].flatMap(({ key }) => key ?? []));
    const isSaved = await this.#save(rollout, before, after, needed);

    this.#held = isSaved ? [] : held.filter(({ key }) => key).slice(-MOST_HELD);
    if (isSaved) for (const key of withdrawn) this.#withdrawn.delete(key);
    for (const notice of due) if (isSaved || !notice.key) this.#send(notice);
    const wakeAt = this.#heard.length > 0 ? now : Math.min(...[...this.#resting.values()].map(({ until }) => until));
    return { failed: !isSaved, wakeAt };
  }

  #examine(variables: Variables, sources: Source[], now: number): Findings {
    const { rollout, event } = variables;
    const { served, problems } = servedBy(sources, rollout.metadata);
    const all = served.map(({ source, subscriptions }) => examine(source, subscriptions, variables, now));
    this.#tell(rollout, [...(event ? this.#told : problems), ...all.flatMap(({ overrun }) => overrun ?? [])]);
    // Fields come and go in a status, so a condition that cannot be evaluated is everyday.
    for (const problem of all.flatMap((each) => each.problems))
      this.#dependencies.runtime.log.debug({ ...fieldFor(rollout), problem }, 'a trigger cannot be evaluated');
    return { due: all.flatMap(({ due }) => due), lapsed: all.flatMap(({ lapsed }) => lapsed), problems };
  }

  /** Each problem once, for as long as it lasts. */
  #tell(rollout: KubeObject, problems: string[]): void {
    for (const problem of problems)
      if (!this.#told.includes(problem))
        this.#dependencies.recorder.record(rollout, warningEvent(NOTIFICATION_FAILED, problem));
    this.#told = problems;
  }

  #forgetWhatLapsed({ due }: Findings, now: number): void {
    const holding = new Map(due.map(({ key, source }) => [key, source]));
    for (const [key, { until, source }] of this.#resting)
      if (now >= until || holding.get(key) !== source) this.#resting.delete(key);
    for (const key of this.#sentAt.keys()) if (!holding.has(key)) this.#sentAt.delete(key);
  }

  /** Whether it is to be sent. If so, `notified` now has its entry. */
  #claim({ key, isOnce, variables }: Notice, notified: Map<string, number>, state: Findings, now: number): boolean {
    if (!key) return true;
    const sentAt = this.#sentAt.get(key);
    const isRepeat = isOnce
      ? notified.has(key)
      : sentAt !== undefined && !isAfter(versionOf(variables.rollout), sentAt);
    if (isRepeat || (!variables.event && this.#resting.has(key))) return false;
    if (!notified.has(key) && !state.lapsed.includes(key)) notified.set(key, Math.floor(now / 1000));
    return true;
  }

  async #save(rollout: KubeObject, before: Notified, after: Notified, needed: Set<string>): Promise<boolean> {
    if (before.size === after.size && [...after].every(([key, at]) => before.get(key) === at)) return true;
    const patch = { metadata: { annotations: { [NOTIFIED]: writeNotified(after, needed) } } };
    try {
      await this.#dependencies.executor.write(bookkeeping(patchOf(refTo(ROLLOUT, rollout), rollout, patch)));
      return true;
    } catch (error) {
      const fields = { ...fieldFor(rollout), error: messageOf(error) };
      this.#dependencies.runtime.log[hasStatus(error, 404, 409) ? 'debug' : 'warn'](
        fields,
        'cannot record notifications',
      );
      return false;
    }
  }

  #send(notice: Notice): void {
    const { key, variables } = notice;
    if (key && !variables.event) this.#sentAt.set(key, versionOf(variables.rollout));
    this.#outbox.add(notice);
  }
}
