import type { RolloutEvent } from '../../api/changes.ts';
import { REVISION } from '../../api/labels.ts';
import type { Rollout } from '../../api/rollout.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import type { Clock } from '../../cluster/clock.ts';
import { isAfter, versionOf } from '../../cluster/resource-version.ts';
import type { Notice } from '../../notifications/triggers.ts';
import {
  hasOversizedRecord,
  type Item,
  itemsIn,
  LARGEST_RECORD,
  type NotificationRecord,
  recordOf,
  textOf,
  withStatus,
} from './record.ts';

export interface Held extends Item {
  /** With the status of the time. Items share it, so each gets its revision only when it is taken. */
  rollout: Rollout;
  /** Its triggers are running, or its notices are in the outbox. */
  isTaken?: boolean;
}

/** Of the items whose triggers have yet to run. The outbox limits the others. */
const MOST_UNEXAMINED = 250;
/** An older item comes from a backup of etcd, or from before another program's turn, and is no longer news. */
const OLDEST_HOURS = 24;

const TOO_LARGE = `more is waiting to be sent than fits in ${LARGEST_RECORD / 1024} KiB of the status, so a restart of the controller would lose the oldest; check the receivers`;
const TOO_MANY = `more than ${MOST_UNEXAMINED} changes are waiting for their triggers, so the oldest are passed over; simplify the conditions`;
const OVERSIZED = `status.serin.notifications is larger than the ${LARGEST_RECORD / 1024} KiB that Serin writes, so it is ignored and cleared; do not edit it`;
const TOO_OLD = `notifications that had waited for more than ${OLDEST_HOURS} hours were dropped`;

/** What one Rollout's subscribers have yet to be told of, in order. The record in its status is a copy of this. */
export class Pending {
  readonly #clock: Clock;
  readonly #warn: (message: string) => void;
  #items: Held[] = [];
  /**
   * The items that the record has, or may get from a write that is under way, and that must not be taken from it again. Each
   * has the last version of the Rollout at which that was so.
   */
  readonly #known = new Map<string, string>();
  /** The ids of the events that went into the last write of the status. */
  #announced = new Map<RolloutEvent, string>();
  #serial = 0;
  #isOversized = false;
  /** Each is told once, until nothing is pending. */
  readonly #told = new Set<string>();

  constructor(clock: Clock, warn: (message: string) => void) {
    this.#clock = clock;
    this.#warn = warn;
  }

  get items(): readonly Held[] {
    return this.#items;
  }

  get notices(): Notice[] {
    return this.#items.flatMap(({ notices }) => notices ?? []);
  }

  /** Takes what is new in the record: what another controller left, and the events that were saved with the status. */
  adopt(rollout: Rollout): void {
    const version = versionOf(rollout);
    const isOversized = hasOversizedRecord(rollout);
    if (isOversized && !this.#isOversized) this.#warn(OVERSIZED);
    this.#isOversized = isOversized;
    // Any number of items can share one text, so it is parsed only once.
    const byText = new Map<string, Rollout | undefined>();
    for (const item of itemsIn(rollout)) {
      const isKnown = this.#known.has(item.id);
      this.#known.set(item.id, version);
      if (isKnown) continue;
      if (!byText.has(item.status)) byText.set(item.status, withStatus(rollout, item.status));
      const then = byText.get(item.status);
      if (!then) continue;
      const notices = item.notices?.map((notice) => ({ ...notice }));
      if (this.#clock.now() - (parseTime(item.at) ?? 0) > OLDEST_HOURS * 3_600_000) this.#tell(TOO_OLD);
      else this.#push({ ...item, notices, rollout: then });
    }
    for (const [id, last] of this.#known) if (isAfter(version, last)) this.#known.delete(id);
  }

  /** For an event that was not saved with a status, as one that follows a write is not. */
  addEvent(saved: Rollout, event: RolloutEvent): void {
    if (this.#known.has(this.#announced.get(event) ?? '')) return;
    const item = this.#itemOf(saved, event);
    this.#push({ ...item, rollout: withStatus(saved, item.status) ?? saved });
  }

  /** It replaces an earlier version with the same status, whose triggers have yet to run. */
  addStatus(rollout: Rollout): void {
    const item = this.#itemOf(rollout);
    const last = this.#items.at(-1);
    if (last && isBareStatus(last) && !last.isTaken && last.status === item.status) this.#items.pop();
    this.#push({ ...item, rollout });
  }

  /** Keeps only these of the item's notices, and with none the item goes. */
  keep(item: Held, notices: Notice[]): void {
    item.notices = notices;
    if (notices.length === 0) this.#items = this.#items.filter((each) => each !== item);
    if (this.#items.length === 0) this.#told.clear();
  }

  /** The record to save with this Rollout's status. The events become items only once they are seen to have been saved. */
  recordFor(rollout: Rollout, lapsed: string[], events: readonly RolloutEvent[] = []): NotificationRecord | undefined {
    const added = events.map((event) => this.#itemOf(rollout, event));
    if (added.length > 0) this.#announced = new Map(added.map(({ event, id }) => [event as RolloutEvent, id]));
    for (const { id } of this.#items) this.#known.set(id, versionOf(rollout));
    // The next controller runs the triggers on the stored status in any case.
    const status = textOf(rollout.status ?? {});
    const end = this.#items.findLastIndex((item) => !isBareStatus(item) || item.status !== status) + 1;
    const { record, isWhole } = recordOf(rollout.metadata.uid ?? '', [...this.#items.slice(0, end), ...added], lapsed);
    if (!isWhole) this.#tell(TOO_LARGE);
    return record;
  }

  /** Storing an item moves the version on, so no later controller comes to the same id. */
  #itemOf(rollout: Rollout, event?: RolloutEvent): Item {
    return {
      id: `${versionOf(rollout)}.${++this.#serial}`,
      at: timestamp(this.#clock.now()),
      event,
      revision: rollout.metadata.annotations?.[REVISION],
      status: textOf(rollout.status ?? {}),
    };
  }

  #push(item: Held): void {
    this.#items.push(item);
    const waiting = this.#items.filter(({ isTaken }) => !isTaken);
    if (waiting.length <= MOST_UNEXAMINED) return;
    const dropped = waiting.find(isBareStatus) ?? waiting[0];
    this.#items = this.#items.filter((each) => each !== dropped);
    this.#tell(TOO_MANY);
  }

  #tell(message: string): void {
    if (!this.#told.has(message)) this.#warn(message);
    this.#told.add(message);
  }
}

function isBareStatus({ event, notices }: Item): boolean {
  return !event && !notices;
}
