// Which keys changed between revisions, from their copies.

import pLimit from 'p-limit';
import type { ConfigName } from '../../api/config.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Cluster } from '../../cluster/port.ts';
import { hasValues, type KeyChange, keyChanges } from '../../workloads/config/difference.ts';
import { type LineChange, lineChanges } from './lines.ts';
import type { CopyPair } from './pairs.ts';
import { readConfig } from './read.ts';

/** A ConfigMap or Secret whose content differs from that of the revision before. */
export interface ConfigChange extends ConfigName {
  /** The name that it had there, if that was another. */
  formerName?: string | undefined;
  /** The copies that have the two contents in full. */
  copies: { before: string; after: string };
  keys?: ChangedKey[] | undefined;
  /** How many more keys changed. */
  omittedKeys?: number | undefined;
  /** Why there are no `keys`. */
  unread?: string | undefined;
}

export interface ChangedKey extends Pick<KeyChange, 'key' | 'change'> {
  /** Only a ConfigMap's `data` has them. */
  lines?: LineChange[] | undefined;
  /** More lines differ than are given. */
  truncated?: true | undefined;
}

/** How many keys and lines may still be shown. */
interface Room {
  keys: number;
  lines: number;
}

const FOR_ONE_OBJECT: Readonly<Room> = { keys: 50, lines: 200 };
const FOR_ALL: Readonly<Room> = { keys: 500, lines: 1000 };
const READS_AT_ONCE = 4;

export function configChangeOf({ before, after }: CopyPair): ConfigChange {
  const { kind, name } = after;
  const formerName = before.name === name ? undefined : before.name;
  return { kind, name, formerName, copies: { before: before.copy, after: after.copy } };
}

/** Copies are immutable, so they need no watch, and each pair is compared once. Only the outcome is kept. */
export class KeyReader {
  readonly #reader: Pick<Cluster, 'get'>;
  #known = new Map<string, ConfigChange>();

  constructor(reader: Pick<Cluster, 'get'>) {
    this.#reader = reader;
  }

  /** Gives the entries with their changes' keys. The first entries get the room if there is not enough for all. */
  async withKeys<T extends { config?: ConfigChange[] | undefined }>(rollout: Rollout, entries: T[]): Promise<T[]> {
    const wanted = new Map(entries.flatMap(({ config = [] }) => config.map((each) => [idOf(each), each] as const)));
    const known = new Map<string, ConfigChange>();
    const compared = new Map(
      await pLimit(READS_AT_ONCE).map(wanted, async ([id, change]) => {
        const { outcome, isFinal = true } = this.#known.has(id)
          ? { outcome: this.#known.get(id) }
          : await this.#compare(rollout, change);
        if (outcome && isFinal) known.set(id, outcome);
        return [id, outcome] as const;
      }),
    );
    this.#known = known;
    const room = { ...FOR_ALL };
    return entries.map((entry) => {
      // Two copies can have one content: a Secret's are not named by it, and an object may have been renamed.
      const config = (entry.config ?? [])
        .flatMap((each) => compared.get(idOf(each)) ?? [])
        .filter(({ keys }) => keys?.length !== 0)
        .map((each) => within(room, each));
      return { ...entry, config: config.length > 0 ? config : undefined };
    });
  }

  async #compare(rollout: Rollout, change: ConfigChange): Promise<{ outcome: ConfigChange; isFinal?: boolean }> {
    const { kind, copies } = change;
    const contents = [];
    for (const name of [copies.before, copies.after]) {
      const found = await readConfig(this.#reader, rollout, { kind, name });
      if (found === 'denied') return { outcome: { ...change, unread: `you may not read its copy ${name}` } };
      // The controller makes a copy again if it can.
      if (found === 'gone') return { outcome: { ...change, unread: `its copy ${name} is gone` }, isFinal: false };
      contents.push(found);
    }
    const all = keyChanges(contents[0], contents[1]);
    const keys = all.slice(0, FOR_ONE_OBJECT.keys).map(changedKeyOf);
    return { outcome: within({ ...FOR_ONE_OBJECT }, { ...change, keys, omittedKeys: all.length - keys.length }) };
  }
}

function idOf({ kind, copies }: ConfigChange): string {
  return `${kind}/${copies.before}/${copies.after}`;
}

function changedKeyOf(changed: KeyChange): ChangedKey {
  const { key, change, before, after } = changed;
  if (!hasValues(changed)) return { key, change };
  const { lines, truncated } = lineChanges(before, after);
  return { key, change, lines, truncated: truncated || undefined };
}

/** Cuts the change down to the room, and takes what is left of it from the room. */
function within(room: Room, change: ConfigChange): ConfigChange {
  if (!change.keys) return change;
  const keys = change.keys.slice(0, room.keys).map((key): ChangedKey => {
    if (!key.lines) return key;
    const lines = key.lines.slice(0, room.lines);
    room.lines -= lines.length;
    return lines.length < key.lines.length ? { ...key, lines, truncated: true } : key;
  });
  room.keys -= keys.length;
  return { ...change, keys, omittedKeys: (change.omittedKeys ?? 0) + change.keys.length - keys.length || undefined };
}
