import { HTTPException } from 'hono/http-exception';
import { ApiError } from '../../cluster/port.ts';
import { Refusal } from '../../operate/state/refusal.ts';
import { messageOf } from '../../runtime/log.ts';
import type { Problem } from '../protocol/messages.ts';
import type { Visitor } from './visitor.ts';

const STATUSES: Record<Refusal['reason'], number> = { missing: 404, 'not-installed': 404, moved: 409, invalid: 422 };

/** What to tell the visitor of an error. One whose token the cluster no longer accepts is signed out. */
export function problemFor(visitor: Visitor | undefined, cause: unknown): Problem {
  const status = statusOf(cause);
  if (status === 401) visitor?.signOut();
  return { status, error: messageOf(cause) };
}

function statusOf(cause: unknown): number {
  if (cause instanceof Refusal) return STATUSES[cause.reason];
  if (cause instanceof HTTPException) return cause.status;
  return cause instanceof ApiError && cause.status >= 400 && cause.status < 500 ? cause.status : 502;
}
