import { type ReactNode, useEffect, useMemo } from 'react';
import { ALL, type NamespaceFreeze, type Row, type StreamEvent, type Visit } from '../../protocol/messages.ts';
import { Empty, Stale, Unavailable } from '../parts/states.tsx';
import { Link, pathOf, setQuery, useLocation } from '../state/location.tsx';
import { useStream } from '../state/server.ts';
import { Awaiting } from './awaiting.tsx';
import { type Filter, Filters } from './filters.tsx';
import { Freezes } from './freezes.tsx';
import { byUrgency, keyOf } from './order.ts';
import { useOverdue } from './overdue.ts';
import { Table } from './table.tsx';

interface Listing {
  rows: ReadonlyMap<string, Row>;
  freezes: NamespaceFreeze[];
}

/** Shown on the way back from a Rollout, until the stream has the list again. */
let lastSeen: { whose: string; listing: Listing | undefined } | undefined;

export function ListPage({ visit, namespace }: { visit: Visit; namespace: string }): ReactNode {
  const { data, problem, isBroken } = useStream(
    namespace === ALL ? '/rollouts' : pathOf('rollouts', namespace),
    withChanges,
  );
  const whose = `${namespace}/${visit.user}`;
  const known = data ?? (!isBroken && lastSeen?.whose === whose ? lastSeen.listing : undefined);
  useEffect(() => {
    lastSeen = { whose, listing: known };
  }, [whose, known]);

  const { q = '', phase = '', strategy = '' } = Object.fromEntries(useLocation().query);
  const filter: Filter = { q, phase, strategy };
  const rows = useOverdue(known?.rows);
  const all = useMemo(() => rows.toSorted(byUrgency), [rows]);
  const found = all.filter(matcher(filter));
  const shown = found.filter((row) => !phase || row.phase === phase);
  return (
    <>
      <title>Rollouts · Serin</title>
      <Freezes namespace={namespace} freezes={known?.freezes ?? []} connected={!isBroken}>
        <div>
          <h1>Rollouts</h1>
          {visit.demo && (
            <p className="muted lead">
              Open one, ship a good release or a broken one, and watch what the controller does.
            </p>
          )}
        </div>
      </Freezes>
      <Awaiting rows={all} />
      <Filters filter={filter} namespace={namespace} all={all} found={known && found} best={bestOf(shown, q)} />
      {known && <Stale problem={problem} />}
      {shown.length > 0 && <Table rows={shown} namespace={namespace} />}
      {known && shown.length === 0 && <NoRows namespace={namespace} filtered={all.length > 0} />}
      {!known && (
        <Unavailable problem={problem}>
          {problem?.status === 403 && namespace === ALL && (
            <p>
              If your roles are for one namespace, enter it above, or try{' '}
              <Link to={pathOf(visit.usualNamespace)}>{visit.usualNamespace}</Link>.
            </p>
          )}
        </Unavailable>
      )}
    </>
  );
}

function NoRows({ namespace, filtered }: { namespace: string; filtered: boolean }): ReactNode {
  const where = namespace === ALL ? 'this cluster' : `namespace ${namespace}`;
  return filtered ? (
    <Empty icon="search" title="No Rollout matches">
      <button type="button" onClick={() => setQuery({ q: '', phase: '', strategy: '' })}>
        Clear the filters
      </button>
    </Empty>
  ) : (
    <Empty
      icon="pending"
      title={`No Rollouts in ${where}`}
      text="Give a Deployment the annotation serin.dev/canary, or apply a Rollout, and it appears here at once."
    />
  );
}

function withChanges(last: Listing | undefined, event: StreamEvent): Listing | undefined {
  if (event.type !== 'rows') return last;
  const next = new Map(last?.rows);
  for (const key of event.removed) next.delete(key);
  for (const row of event.rows) next.set(keyOf(row), row);
  return { rows: next, freezes: event.freezes };
}

/** Every word must be in a name or an image. The phase is left to the caller, which counts each. */
function matcher({ q, strategy }: Filter): (row: Row) => boolean {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return (row) =>
    (!strategy || row.strategy === strategy) &&
    words.every((word) => textsOf(row).some((text) => text.toLowerCase().includes(word)));
}

function textsOf(row: Row): string[] {
  return [keyOf(row), row.workload?.name ?? '', ...row.images, ...(row.stableImages ?? [])];
}

/** The row that Enter opens. `web` is also a part of `web-admin`, which may be higher in the list. */
function bestOf(shown: Row[], query: string): Row | undefined {
  const name = query.trim().toLowerCase();
  return shown.find((row) => row.name === name || keyOf(row) === name) ?? shown[0];
}
