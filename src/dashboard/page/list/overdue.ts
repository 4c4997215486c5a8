// A change that no controller has answered for long needs a person, and no event from the cluster will say so.
import { useMemo } from 'react';
import type { Row } from '../../protocol/messages.ts';
import { useAtNow } from '../parts/time.tsx';

const PATIENCE_MS = 30_000;

/** The rows, with those marked as needing a person. The list is drawn again only when another is. */
export function useOverdue(rows: ReadonlyMap<string, Row> | undefined): Row[] {
  const unseen = useMemo(
    () => [...(rows?.values() ?? [])].filter(({ standing }) => standing.state === 'unseen'),
    [rows],
  );
  const latestOverdue = useAtNow((now) =>
    unseen.map(sinceOf).reduce((latest, since) => (since <= now - PATIENCE_MS ? Math.max(latest, since) : latest), 0),
  );
  return useMemo(
    () =>
      [...(rows?.values() ?? [])].map((row) =>
        row.standing.state === 'unseen' && sinceOf(row) <= latestOverdue
          ? { ...row, standing: { ...row.standing, needsPerson: true } }
          : row,
      ),
    [rows, latestOverdue],
  );
}

function sinceOf({ standing }: Row): number {
  return Date.parse(standing.since ?? '');
}
