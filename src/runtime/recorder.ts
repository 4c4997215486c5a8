import type { RolloutEvent } from '../api/changes.ts';
import { EVENT } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { timestampInSeconds } from '../api/time.ts';
import { fieldFor, messageOf } from './log.ts';
import type { Runtime } from './runtime.ts';
import type { Scheduler } from './scheduler/scheduler.ts';
import { Seats } from './scheduler/seats.ts';
import { holding } from './scheduler/waiting.ts';

const MOST_WAITING = 2000;
const LONGEST_MESSAGE = 1024;

type Listener = (subject: KubeObject, event: RolloutEvent) => void;

/** Logs events and sends them to the cluster a few at a time, beside the passes. Events are a courtesy: none is retried. */
export class Recorder {
  readonly #runtime: Runtime;
  readonly #listener: Listener | undefined;
  readonly #scheduler: Scheduler;
  /** Shared between namespaces, so that one whose events hang or flood leaves room for the others'. */
  readonly #backlog: Seats;
  readonly #sending = new Set<Promise<void>>();
  #serial = 0;

  constructor(runtime: Runtime, scheduler: Scheduler, listener?: Listener) {
    this.#scheduler = scheduler;
    this.#backlog = new Seats(runtime.clock, MOST_WAITING);
    this.#runtime = runtime;
    this.#listener = listener;
  }

  record(subject: KubeObject, event: RolloutEvent): void {
    const { cluster, log, signal } = this.#runtime;
    const fields = { ...fieldFor(subject), reason: event.reason };
    log[event.type === 'Warning' ? 'warn' : 'info']({ ...fields, detail: event.message }, 'event');
    this.#listener?.(subject, event);
    const { namespace = '' } = subject.metadata;
    const leaveBacklog = this.#backlog.tryFor(namespace);
    if (!leaveBacklog) return;
    const object = this.#objectFor(subject, event);
    const sent = holding(this.#scheduler.seat('events', namespace), signal, () => cluster.create(EVENT, object))
      .catch((error) => signal.aborted || log.warn({ ...fields, error: messageOf(error) }, 'event not sent'))
      .then(() => {
        leaveBacklog();
        this.#sending.delete(sent);
      });
    this.#sending.add(sent);
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#sending);
  }

  #objectFor({ apiVersion, kind, metadata }: KubeObject, { type, reason, message }: RolloutEvent): KubeObject {
    const { name, namespace, uid } = metadata;
    const now = this.#runtime.clock.now();
    // Names sort in the order of the events, which their times, in whole seconds, cannot give.
    this.#serial = Math.max(this.#serial + 1, Math.floor(now) * 1000);
    const event = {
      apiVersion: EVENT.apiVersion,
      kind: EVENT.kind,
      metadata: { name: `${name.slice(0, 200).replace(/\W+$/, '')}.${this.#serial.toString(16)}`, namespace },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type,
      reason,
      message: message.slice(0, LONGEST_MESSAGE),
      source: { component: 'serin' },
      count: 1,
      firstTimestamp: timestampInSeconds(now),
      lastTimestamp: timestampInSeconds(now),
    };
    return event;
  }
}
