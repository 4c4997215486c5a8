// Whether Consul has an object as it stands. Its status names no generation: `Synced` stays true across a change, and only
// `lastSyncedTime` moves on, in whole seconds, and only if Consul's entry had to be written.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { parseAnnotation } from '../../../api/annotation.ts';
import { CONSUL_SYNC, TRAFFIC_STAMP } from '../../../api/labels.ts';
import type { KubeObject } from '../../../api/objects.ts';
import { parseTime } from '../../../api/time.ts';
import { keyOf, withMetadata } from '../../objects.ts';
import { conditions, describeCondition, rejected, statusReader, type Verdict } from '../../rejection.ts';
import type { Routing } from '../../router.ts';

/** A sync that follows another this closely may leave the same time in the status. */
const SAME_TIME_MS = 2000;

const readStatus = statusReader(z.object({ conditions, lastSyncedTime: z.string().optional() }));
const stamps = z.record(z.string(), z.object({ at: z.string(), pending: z.boolean().optional() }));
/**
 * Serin's last change: the `lastSyncedTime` that it found, when it saw the change before it confirmed, and digests of what Consul
 * had then, if that is known, and is to have.
 */
const change = z.object({
  after: z.string(),
  seenAt: z.string().optional(),
  from: z.string().optional(),
  to: z.string(),
});

type Change = z.infer<typeof change>;

/** `meaning` is the part of the spec that Serin writes, in a form that is equal when Consul would take it as equal. */
export function verdictOn(routing: Routing, object: KubeObject, meaning: unknown): Verdict {
  const synced = readStatus(object)?.conditions.find(({ type }) => type === 'Synced');
  if (!synced) return {};
  if (synced.status === 'True') return { confirmed: !awaitedChange(routing, object, meaning) };
  // A write that Consul has refused is reported as Unknown with a reason, and a first sight as Unknown without one.
  return synced.status === 'False' || synced.reason
    ? rejected(`Consul reports ${describeCondition(synced)}`)
    : { confirmed: false };
}

/** The changed object, with the record by which its sync will be known. */
export function withChange(routing: Routing, changed: KubeObject, before: unknown, after: unknown): KubeObject {
  // A change before the first sync awaits nothing, but the next must know what it was.
  const lastSyncedTime = readStatus(changed)?.lastSyncedTime ?? '';
  const [stamp, last] = [stampOn(routing, changed), changeOf(changed)];
  // Consul may never see a version that is replaced at once, be it Serin's or another's, and then has no change to sync.
  const from = awaitedChange(routing, changed, before)?.from ?? last?.to ?? digestOf(before);
  // With no record, as after `kubectl replace`, Consul may have any earlier version, and the next changes may restore just that.
  const isForgotten = stamp && last ? stamp.pending && !last.from : (changed.metadata.generation ?? 1) > 1;
  const seenAt = stamp?.pending ? last?.seenAt : stamp?.at;
  const record: Change = { after: lastSyncedTime, seenAt, from: isForgotten ? undefined : from, to: digestOf(after) };
  return withMetadata(changed, 'annotations', { [CONSUL_SYNC]: JSON.stringify(record) });
}

/** Serin's last change, for as long as the status must yet move on to show it. */
function awaitedChange(routing: Routing, object: KubeObject, meaning: unknown): Change | undefined {
  const last = changeOf(object);
  const stamp = stampOn(routing, object);
  if (!last || !stamp?.pending || last.after !== readStatus(object)?.lastSyncedTime) return undefined;
  // The last sync is dated by both clocks, since Consul's may be off.
  const isTooClose = [last.after, last.seenAt].some(
    (synced) => Math.abs((parseTime(stamp.at) ?? 0) - (parseTime(synced) ?? 0)) < SAME_TIME_MS,
  );
  return isTooClose || !last.from || last.from === last.to || last.to !== digestOf(meaning) ? undefined : last;
}

function stampOn(routing: Routing, { metadata }: KubeObject): z.infer<typeof stamps>[string] | undefined {
  return parseAnnotation(stamps, metadata.annotations?.[TRAFFIC_STAMP])?.[keyOf(routing)];
}

function changeOf({ metadata }: KubeObject): Change | undefined {
  return parseAnnotation(change, metadata.annotations?.[CONSUL_SYNC]);
}

function digestOf(meaning: unknown): string {
  return createHash('sha256').update(JSON.stringify(meaning)).digest('hex').slice(0, 10);
}
