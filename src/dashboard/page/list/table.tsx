import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useCallback,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import type { Row } from '../../protocol/messages.ts';
import { forgetPlace, leave, leftAt } from './left.ts';
import { GROUPS, groupOf, keyOf } from './order.ts';
import { TableRow } from './row.tsx';

/** Rows are drawn this many at a time, as the end of the table comes near. */
const BATCH = 60;

export function Table({ rows, namespace }: { rows: Row[]; namespace: string }): ReactNode {
  const [left] = useState(() => leftAt(namespace));
  const [drawn, setDrawn] = useState(left?.drawn ?? BATCH);
  const table = useRef<HTMLTableElement>(null);
  useLayoutEffect(() => {
    if (!left) return;
    forgetPlace();
    scrollTo(0, left.scrollY);
    linksIn(table.current)
      .find(({ href }) => href === left.opened)
      ?.focus({ preventScroll: true });
  }, [left]);
  const growWhenNear = useCallback((end: HTMLElement | null) => {
    const grow = (entries: IntersectionObserverEntry[]): void => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) setDrawn((count) => count + BATCH);
    };
    const observer = new IntersectionObserver(grow, { rootMargin: '600px' });
    if (end) observer.observe(end);
    return () => observer.disconnect();
  }, []);
  const notePlace = ({ target }: MouseEvent): void => {
    if (target instanceof HTMLAnchorElement) leave(namespace, { drawn, opened: target.href });
  };
  const visible = rows.slice(0, drawn);
  return (
    <div className="card flush">
      <table ref={table} className="rollouts" onKeyDown={moveFocus} onClickCapture={notePlace}>
        {/* All rows share one parent, so that one which changes its group keeps its element, and with it the focus. */}
        <tbody>
          {GROUPS.flatMap((group) => {
            const members = visible.filter((row) => groupOf(row) === group);
            if (members.length === 0) return [];
            return [
              <tr key={group} className="rubric">
                <th colSpan={5}>
                  {group} <span className="muted">{rows.filter((row) => groupOf(row) === group).length}</span>
                </th>
              </tr>,
              ...members.map((row) => <TableRow key={keyOf(row)} row={row} />),
            ];
          })}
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

function linksIn(table: Element | null): HTMLAnchorElement[] {
  return [...(table?.querySelectorAll('a') ?? [])];
}

function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const links = linksIn(event.currentTarget);
  const next = step && links[links.indexOf(event.target as HTMLAnchorElement) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
