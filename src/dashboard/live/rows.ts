import { isDeepStrictEqual } from 'node:util';
import type { UserInfo } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { timestamp } from '../../api/time.ts';
import type { Clock } from '../../cluster/clock.ts';
import { rowsOf } from '../../operate/listing.ts';
import { outlineOf } from '../../operate/view/summary.ts';
import type { SeenWorkload } from '../../status/pod-owner.ts';
import type { NamespaceFreeze, Row } from '../protocol/messages.ts';
import { readFreezes } from './freezes.ts';
import { type Caller, grantsOf } from './grants.ts';
import type { Subject } from './streams.ts';
import { onceSeen } from './unseen.ts';

type Entry = [string, Row];

/** The Rollouts of one namespace, or of all. After the first event, only the rows that look different are sent. */
export function listOf(namespace: string | undefined, caller: Caller, clock: Clock): Subject {
  let sent: { rows: Map<string, Row>; freezes: NamespaceFreeze[] } | undefined;
  const read = rowsOf({ namespace }, entryOf);
  const isNewlyUnseen = ([key, row]: Entry): boolean =>
    sent !== undefined && row.standing.state === 'unseen' && sent.rows.get(key)?.standing.state !== 'unseen';
  // No object says when a change was made, so it counts from when this stream first found it unseen.
  const dated = ([key, row]: Entry): Entry => {
    if (row.standing.state !== 'unseen' || row.standing.since) return [key, row];
    const last = sent?.rows.get(key)?.standing;
    const since = last?.state === 'unseen' ? last.since : timestamp(clock.now());
    return [key, { ...row, standing: { ...row.standing, since } }];
  };
  return async (reader) => {
    const [entries, freezes] = await Promise.all([
      onceSeen(
        clock,
        () => read(reader),
        (all) => all.some(isNewlyUnseen),
      ),
      readFreezes(reader, namespace, clock.now()),
    ]);
    const user = entries.some(([, row]) => row.heldByPolicy) ? await caller() : undefined;
    const now = new Map(entries.map((entry) => dated(awaits(entry[1], user) ? marked(entry) : entry)));
    const before = sent;
    const rows = [...now].filter(([key, row]) => !isDeepStrictEqual(row, before?.rows.get(key))).map(([, row]) => row);
    const removed = [...(before?.rows.keys() ?? [])].filter((key) => !now.has(key));
    sent = { rows: now, freezes };
    const isSame = rows.length + removed.length === 0 && isDeepStrictEqual(freezes, before?.freezes);
    return isSame ? undefined : { type: 'rows', rows, removed, freezes };
  };
}

function entryOf(rollout: Rollout, workload?: SeenWorkload): Entry {
  const { createdAt: _createdAt, ...row } = outlineOf(rollout, workload);
  return [`${row.namespace}/${row.name}`, row];
}

function awaits({ heldByPolicy, policy }: Row, user: UserInfo | undefined): boolean {
  return heldByPolicy && grantsOf(policy, user).approve.some(({ approval }) => approval?.awaited);
}

function marked([key, row]: Entry): Entry {
  return [key, { ...row, awaitsVisitor: true }];
}
