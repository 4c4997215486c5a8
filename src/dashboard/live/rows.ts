import { isDeepStrictEqual } from 'node:util';
import type { Rollout } from '../../api/rollout.ts';
import { rowsOf } from '../../operate/listing.ts';
import type { SeenWorkload } from '../../operate/state/pod-owner.ts';
import { outlineOf } from '../../operate/view/summary.ts';
import type { Row } from '../protocol/messages.ts';
import type { Subject } from './streams.ts';

/** The Rollouts of one namespace, or of all. After the first event, only the rows that look different are sent. */
export function listOf(namespace: string | undefined): Subject {
  let sent: Map<string, Row> | undefined;
  const read = rowsOf({ namespace }, entryOf);
  return async (reader) => {
    const now = new Map(await read(reader));
    const before = sent;
    const rows = [...now].filter(([key, row]) => !isDeepStrictEqual(row, before?.get(key))).map(([, row]) => row);
    const removed = [...(before?.keys() ?? [])].filter((key) => !now.has(key));
    sent = now;
    return before && rows.length + removed.length === 0 ? undefined : { type: 'rows', rows, removed };
  };
}

function entryOf(rollout: Rollout, workload?: SeenWorkload): [string, Row] {
  const { createdAt: _createdAt, ...row } = outlineOf(rollout, workload);
  return [`${row.namespace}/${row.name}`, row];
}
