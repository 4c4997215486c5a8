// What one process does next, so that every shard is held and no process holds two more than another.
import type { Timing } from '../leader/term.ts';

/** A shard, as one process sees its Lease. */
export interface Seat {
  /** Undefined if the Lease is free or has run out. */
  holder: string | undefined;
  wantedBy: string | undefined;
  /** How long it has had no holder. */
  freeMs: number;
}

export type Move = { type: 'take' | 'ask'; shard: number } | { type: 'wait'; ms: number };

export function nextMove(self: string, seats: readonly Seat[], timing: Timing): Move {
  const held = seats.filter(({ holder }) => holder === self).length;
  const waits = seats.map(({ holder, wantedBy, freeMs }) => {
    if (holder) return Infinity;
    if (wantedBy === self) return 0;
    // Those that hold fewer go first, and all leave time for one that has asked.
    return (wantedBy ? timing.renewDeadlineMs : 0) + Math.ceil((timing.retryPeriodMs * held) / seats.length) - freeMs;
  });
  const ms = Math.min(...waits);
  if (ms <= 0) return { type: 'take', shard: waits.indexOf(ms) };
  const shard = ms === Infinity ? shardToAskFor(self, seats) : undefined;
  return shard === undefined ? { type: 'wait', ms } : { type: 'ask', shard };
}

/** One at a time, from whoever holds most. A shard that has been asked for counts as the asker's. */
function shardToAskFor(self: string, seats: readonly Seat[]): number | undefined {
  if (seats.some(({ wantedBy }) => wantedBy === self)) return undefined;
  const loadOf = (who: string | undefined): number =>
    seats.filter(({ holder, wantedBy }) => (wantedBy ?? holder) === who).length;
  const loads = seats.map(({ holder, wantedBy }) => (wantedBy ? 0 : loadOf(holder)));
  const most = Math.max(...loads);
  return most >= loadOf(self) + 2 ? loads.lastIndexOf(most) : undefined;
}
