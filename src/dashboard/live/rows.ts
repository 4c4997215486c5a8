import { isDeepStrictEqual } from 'node:util';
import { ROLLOUT } from '../../api/kinds.ts';
import { memoise } from '../../api/memoise.ts';
import type { Rollout } from '../../api/rollout.ts';
import { readAll } from '../../operate/read.ts';
import { outlineOf } from '../../operate/view/summary.ts';
import type { Row } from '../protocol/messages.ts';
import type { Subject } from './streams.ts';

/** The Rollouts of one namespace, or of all. After the first event, only the rows that look different are sent. */
export function listOf(namespace: string | undefined): Subject {
  let sent: Map<string, Row> | undefined;
  return async (reader) => {
    const rollouts = await readAll<Rollout>(reader, ROLLOUT, { namespace });
    const before = sent;
    const now = new Map(rollouts.map(entryOf));
    const rows = [...now].filter(([key, row]) => !isDeepStrictEqual(row, before?.get(key))).map(([, row]) => row);
    const removed = [...(before?.keys() ?? [])].filter((key) => !now.has(key));
    sent = now;
    return before && rows.length + removed.length === 0 ? undefined : { type: 'rows', rows, removed };
  };
}

const entryOf = memoise((rollout: Rollout): [string, Row] => {
  const { createdAt: _createdAt, ...row } = outlineOf(rollout);
  return [`${row.namespace}/${row.name}`, row];
});
