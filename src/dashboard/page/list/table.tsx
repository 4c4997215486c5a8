import { type KeyboardEvent, memo, type ReactNode, useCallback, useState } from 'react';
import { percent } from '../../../api/words.ts';
import type { Row } from '../../protocol/messages.ts';
import { Images } from '../parts/image.tsx';
import { Phase } from '../parts/phase.tsx';
import { Link, pathOf } from '../state/location.tsx';

/** Rows are drawn this many at a time, as the end of the table comes near. */
const BATCH = 60;
const MOST_PIPS = 16;

export function keyOf({ namespace, name }: Row): string {
  return `${namespace}/${name}`;
}

export function Table({ rows }: { rows: Row[] }): ReactNode {
  const [drawn, setDrawn] = useState(BATCH);
  const growWhenNear = useCallback((end: HTMLElement | null) => {
    const grow = (entries: IntersectionObserverEntry[]): void => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) setDrawn((count) => count + BATCH);
    };
    const observer = new IntersectionObserver(grow, { rootMargin: '600px' });
    if (end) observer.observe(end);
    return () => observer.disconnect();
  }, []);
  return (
    <div className="card flush">
      <table className="rollouts" onKeyDown={moveFocus}>
        <thead>
          <tr>
            <th>Name</th>
            <th>Status</th>
            <th>Image</th>
            <th>Update</th>
            <th>Available</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, drawn).map((row) => (
            <TableRow key={keyOf(row)} row={row} />
          ))}
        </tbody>
      </table>
      {rows.length > drawn && (
        <p key={drawn} ref={growWhenNear} className="muted more">
          {rows.length - drawn} more
        </p>
      )}
    </div>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const row = (event.target as HTMLElement).closest('tr');
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector('a')?.focus();
}

const TableRow = memo(({ row }: { row: Row }): ReactNode => {
  const { name, namespace, phase, strategy, revision, replicas } = row;
  return (
    <tr>
      <td>
        <Link to={pathOf('rollout', namespace, name)}>{name}</Link>
        <span className="below">
          {namespace}
          {row.workload && ` · ${row.workload.kind} ${row.workload.name}`}
        </span>
      </td>
      <td>
        <Phase phase={phase} />
        <span className="below">{noteOn(row)}</span>
      </td>
      <td>
        <Images images={row.images} />
        <span className="below">
          {strategy === 'canary' ? 'Canary' : 'Blue-green'}
          {revision && ` · revision ${revision}`}
        </span>
      </td>
      <td>{row.updating && <Progress row={row} />}</td>
      <td>
        {replicas.available}
        <span className="muted"> / {replicas.desired}</span>
      </td>
    </tr>
  );
});

/** The status's message, less the reason that is there for programs. */
function noteOn({ message = '', cause }: Row): string {
  if (cause) return cause;
  return /^(CanaryPauseStep|BlueGreenPause)$/.test(message)
    ? ''
    : message.replace(/^[A-Z]\w+: (Rollout aborted update to revision \d+[:;]? ?)?/, '');
}

function Progress({ row }: { row: Row }): ReactNode {
  const { step, aborted, replicas, onAbort } = row;
  // A policy keeps the update from the weight that its step asks for.
  const setWeight = row.heldByPolicy ? undefined : row.setWeight;
  if (aborted) return <span className="muted">Aborted</span>;
  if (!step)
    return (
      <span className="muted">
        {replicas.updated} of {replicas.desired} pods updated
      </span>
    );
  const pips = Math.min(step.count, MOST_PIPS);
  const reached = Math.floor((pips * step.index) / step.count);
  return (
    <>
      <span className="pips new">
        {[...Array(pips).keys()].map((pip) => (
          <span key={pip} className={pip < reached ? 'done' : pip === reached ? 'current' : undefined} />
        ))}
      </span>
      <span className="below">
        {step.index < step.count ? `Step ${step.index + 1} of ${step.count}` : 'Finishing'}
        {onAbort
          ? ` · ${replicas.updated} of ${replicas.desired} pods`
          : setWeight !== undefined && ` · weight ${percent(setWeight)}`}
      </span>
    </>
  );
}
