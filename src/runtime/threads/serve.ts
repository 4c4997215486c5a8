// The worker thread's side of a Thread.

import { getPriority, setPriority } from 'node:os';
import { type MessagePort, parentPort } from 'node:worker_threads';
import type { BirpcReturn } from 'birpc';
import type { Kind } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { systemClock } from '../../cluster/clock.ts';
import { type Cluster, kept, type Listing, type ListOptions } from '../../cluster/port.ts';
import type { Pace } from '../../http/pace.ts';
import type { Context, Functions } from './calls.ts';
import { channelTo, type MainSide, type Verb, type WorkerSide } from './channel.ts';
import { PausingClock } from './pausing-clock.ts';

/** Where cores are short, the Lease, the probes and aborts get them first. */
const NICENESS = 10;

/** Answers the main thread's calls for as long as the thread lives. */
export function serve(functions: Functions): void {
  // Only Linux gives each thread a priority of its own. One that is lower already cannot be raised.
  if (process.platform === 'linux') setPriority(Math.max(NICENESS, getPriority()));
  const stops = new Map<number, AbortController>();
  const main: Main = channelTo<MainSide, WorkerSide>(parentPort as MessagePort, {
    async call(id, name, input) {
      const stop = new AbortController();
      stops.set(id, stop);
      try {
        return await functions[name]?.(input as never, contextFor(main, id, stop.signal));
      } finally {
        stops.delete(id);
      }
    },
    abort: (id) => stops.get(id)?.abort(),
  });
}

type Main = BirpcReturn<MainSide, WorkerSide>;

function contextFor(main: Main, id: number, signal: AbortSignal): Context {
  const clock = new PausingClock(systemClock);
  let turn: Promise<void> | undefined;
  let room: Promise<void> | undefined;
  const endTurn = (): void => {
    turn = undefined;
    void main.endTurn.asEvent(id);
  };
  const pace: Pace = {
    turn: () => (turn ??= clock.pausedFor(main.takeTurn(id)).then(() => void setImmediate(endTurn))),
    roomForLargeReply: () => (room ??= clock.pausedFor(main.takeRoom(id))),
  };
  return { cluster: clusterOf(main, id), clock, signal, pace };
}

/** The main thread sends the requests, so they are within its budget and end with its Lease. */
function clusterOf(main: Main, id: number): Cluster {
  const request = <T>(verb: Verb, ...args: unknown[]): Promise<T> => main.request(id, verb, args) as Promise<T>;
  return {
    async list<T extends KubeObject>(kind: Kind, { keep, ...scope }: ListOptions = {}) {
      const listing = await request<Listing<T>>('list', kind, scope);
      return { ...listing, items: kept(listing.items, { keep }) };
    },
    watch: () => Promise.reject(new Error('a call on a worker thread cannot watch')),
    get: (ref) => request('get', ref),
    create: (kind, object) => request('create', kind, object),
    patch: (ref, patch, subresource) => request('patch', ref, patch, subresource),
    delete: (ref, preconditions) => request('delete', ref, preconditions),
    evict: (ref, preconditions) => request('evict', ref, preconditions),
  };
}
