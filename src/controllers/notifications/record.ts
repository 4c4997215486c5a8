// `status.serin.notifications`, from which the next controller sends what this one has not.

import type { RolloutEvent } from '../../api/changes.ts';
import { REVISION } from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import type { Memory } from '../../api/schema/memory.ts';
import type { Notice } from '../../notifications/triggers.ts';

export type NotificationRecord = NonNullable<Memory['notifications']>;

/** An event, or without one a status, of which subscribers may have yet to be told. */
export interface Item {
  id: string;
  at: string;
  event?: RolloutEvent | undefined;
  revision?: string | undefined;
  /** As JSON. */
  status: string;
  /** What is still to be sent. Absent until the triggers have run. */
  notices?: Notice[] | undefined;
}

/** In bytes. A status takes about 2 KiB, and a notice a tenth of that. */
export const LARGEST_RECORD = 64 * 1024;
/** Entries of the annotation are short, unless a recipient's name is not. */
const LARGEST_LAPSED = LARGEST_RECORD / 4;

/** Without the parts of Serin's record that are large, and tell of nothing that happened. */
export const textOf = memoise(({ serin, ...status }: RolloutStatus): string => {
  const { notifications, journal, strategy, ...rest } = serin ?? {};
  return JSON.stringify({ ...status, serin: rest });
});

const fits = memoise((record: NotificationRecord): boolean => sizeOf(record) <= LARGEST_RECORD);

/** Whoever may write the status may write the record too, and only Serin keeps to its size. */
export function hasOversizedRecord({ status }: Rollout): boolean {
  const record = status?.serin?.notifications;
  return record !== undefined && !fits(record);
}

/** A Rollout that was restored from a backup has another uid, and none. */
export function recordIn({ metadata, status }: Rollout): NotificationRecord | undefined {
  const record = status?.serin?.notifications;
  return record && record.uid === metadata.uid && fits(record) ? record : undefined;
}

/** Oldest first. */
export function itemsIn(rollout: Rollout): Item[] {
  const record = recordIn(rollout);
  if (!record) return [];
  let text = '';
  return record.pending
    .toReversed()
    .map((item) => {
      text = item.status ?? text;
      return { ...item, status: text } as Item;
    })
    .reverse();
}

/** The Rollout with an item's status, or nothing if that has been spoilt by an edit. */
export function withStatus(rollout: Rollout, text: string): Rollout | undefined {
  try {
    const status: unknown = JSON.parse(text);
    return isRecord(status) ? { ...rollout, status } : undefined;
  } catch {
    return undefined;
  }
}

export function withRevision(rollout: Rollout, revision: string | undefined): Rollout {
  const { metadata } = rollout;
  if (!revision || revision === metadata.annotations?.[REVISION]) return rollout;
  return { ...rollout, metadata: { ...metadata, annotations: { ...metadata.annotations, [REVISION]: revision } } };
}

/** It has the newest items that fit, and is absent if there is nothing to keep. */
export function recordOf(
  uid: string,
  items: readonly Item[],
  lapsed: string[],
): { record: NotificationRecord | undefined; isWhole: boolean } {
  const keptLapsed = lapsed.length > 0 && sizeOf(lapsed) <= LARGEST_LAPSED ? lapsed : undefined;
  const pending: NotificationRecord['pending'] = [];
  let size = sizeOf({ uid, pending, lapsed: keptLapsed });
  let next: string | undefined;
  for (const { id, at, event, revision, status, notices } of items.toReversed()) {
    const text = JSON.stringify({ id, at, event, revision, status: status === next ? undefined : status, notices });
    size += Buffer.byteLength(text) + 1;
    if (size > LARGEST_RECORD) break;
    // A copy has no undefined fields, so it compares equal to what is stored.
    pending.unshift(JSON.parse(text));
    next = status;
  }
  return {
    record: pending.length > 0 || keptLapsed ? { uid, pending, lapsed: keptLapsed } : undefined,
    isWhole: pending.length === items.length && (lapsed.length === 0 || keptLapsed !== undefined),
  };
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
