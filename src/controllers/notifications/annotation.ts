import type { ObjectMeta } from '../../api/objects.ts';
import { NOTIFIED, type Notified, readNotified, writeNotified } from '../../notifications/notified.ts';
import type { Findings, Notice } from '../../notifications/triggers.ts';
import { backoffMs } from '../../runtime/runtime.ts';

/** Before a condition that still holds is tried again, after its notification was given up. */
const REST_MS = 900_000;
/** Between writes that are accepted and not stored. */
const [FIRST_REWRITE_MS, LONGEST_REWRITE_MS] = [2000, 300_000];

const NOT_STORED = `the annotation ${NOTIFIED} was not stored as it was sent, so the next controller may repeat notifications; look for a mutating webhook or policy that changes it`;

/** One Rollout's `notified` annotation, with the changes that have yet to be written. It decides what would be a repeat. */
export class Annotation {
  /** By entry: when it was sent, or null if it is to be removed. */
  readonly #unwritten = new Map<string, number | null>();
  /** The entries of what was given up, with the end of their rest. */
  readonly #resting = new Map<string, number>();
  /** The entries of the conditions that are true. */
  #holding: ReadonlySet<string> = new Set();
  /** The writes in a row that were not stored, and the time before which no other follows. */
  #lost = { count: 0, until: 0 };
  readonly #warn: (message: string) => void;

  constructor(lapsed: readonly string[], warn: (message: string) => void) {
    this.#warn = warn;
    for (const key of lapsed) this.#unwritten.set(key, null);
  }

  /** These are stored with the status meanwhile, or a condition that came true again before a kill would count as sent. */
  get lapsed(): string[] {
    return [...this.#unwritten].flatMap(([key, at]) => (at === null ? key : []));
  }

  get nextRetryAt(): number {
    return [...this.#resting.values()].reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  }

  /** When to save again what a write has failed to store. */
  get rewriteAt(): number {
    return this.#lost.count > 0 && this.#unwritten.size > 0 ? this.#lost.until : Number.POSITIVE_INFINITY;
  }

  /** Takes the outcome of the conditions at a status. A notice whose condition is false by now is sent, but leaves no entry. */
  follow(metadata: ObjectMeta, { due, lapsed }: Pick<Findings, 'due' | 'lapsed'>, waiting: readonly Notice[]): void {
    const [notified, isFalse] = [this.#entries(metadata), new Set(lapsed)];
    for (const key of lapsed) {
      if (notified.has(key)) this.#unwritten.set(key, null);
      this.#resting.delete(key);
    }
    for (const notice of waiting) if (isFalse.has(notice.key ?? '')) notice.key = undefined;
    this.#holding = new Set(due.flatMap(({ key }) => key ?? []));
  }

  /** Those that are neither sent nor waiting already. */
  unsent(metadata: ObjectMeta, due: Findings['due'], waiting: readonly Notice[], atEvent: boolean): Notice[] {
    const taken = new Set([...this.#entries(metadata).keys(), ...waiting.map(({ key }) => key)]);
    return due.flatMap(({ isOnce, key, ...notice }) => {
      if (!key) return notice;
      if (taken.has(key)) return isOnce ? [] : notice;
      return !atEvent && this.#resting.has(key) ? [] : { ...notice, key };
    });
  }

  sent({ key }: Notice, now: number): void {
    if (key) this.#unwritten.set(key, Math.floor(now / 1000));
  }

  gaveUp({ key }: Notice, now: number): void {
    if (key) this.#resting.set(key, now + REST_MS);
  }

  /** Whether any rest was over by then. */
  endRests(by: number): boolean {
    const { size } = this.#resting;
    for (const [key, until] of this.#resting) if (until <= by) this.#resting.delete(key);
    return this.#resting.size < size;
  }

  /** Calls `write` if the stored value must change. Null removes the annotation. `write` gives what is stored afterwards. */
  async save(metadata: ObjectMeta, now: number, write: (value: string | null) => Promise<ObjectMeta>): Promise<void> {
    const changes = [...this.#unwritten];
    if (this.#settle(changes, metadata) || now < this.#lost.until) return;
    const needed = new Set([...this.#holding, ...changes.map(([key]) => key)]);
    const isStored = this.#settle(changes, await write(writeNotified(this.#entries(metadata), needed)));
    const count = isStored ? 0 : this.#lost.count + 1;
    this.#lost = { count, until: count && now + backoffMs(count, FIRST_REWRITE_MS, LONGEST_REWRITE_MS) };
    if (count === 1) this.#warn(NOT_STORED);
  }

  /** Forgets the changes if the metadata has them all, and says whether it has. */
  #settle(changes: [key: string, at: number | null][], metadata: ObjectMeta): boolean {
    const stored = readNotified(metadata);
    if (changes.some(([key, at]) => (stored.get(key) ?? null) !== at)) return false;
    for (const [key, at] of changes) if (this.#unwritten.get(key) === at) this.#unwritten.delete(key);
    return true;
  }

  #entries(metadata: ObjectMeta): Notified {
    const entries = new Map(readNotified(metadata));
    for (const [key, at] of this.#unwritten) {
      if (at === null) entries.delete(key);
      else entries.set(key, at);
    }
    return entries;
  }
}
